// Package dates turns English phrases such as "last quarter" into calendar days.
package dates

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Span is a run of whole days. Both ends belong to it.
type Span struct{ First, Last time.Time }

const maxCount = 9999

// unit is a length of calendar time, in months or in days.
type unit struct{ months, days int }

var (
	day     = unit{days: 1}
	week    = unit{days: 7}
	month   = unit{months: 1}
	quarter = unit{months: 3}
	year    = unit{months: 12}
)

// Resolve returns the days that phrase means on the day today. Weeks begin on Monday, and quarters in January.
func Resolve(phrase string, today time.Time) (Span, error) {
	today = date(today.Year(), today.Month(), today.Day())
	words := strings.Fields(strings.ToLower(strings.NewReplacer(",", " ", "_", " ", "-to-", " to ").Replace(phrase)))
	words = slices.DeleteFunc(words, func(w string) bool { return w == "the" || w == "of" })
	for _, form := range []func([]string, time.Time) (Span, bool){namedDay, toDate, relative, counted, absolute} {
		if span, ok := form(words, today); ok {
			return span, nil
		}
	}
	return Span{}, fmt.Errorf("cannot read %q as a date. Use a form such as yesterday, last Friday, last month, "+
		"past 30 days, 3 weeks ago, in 2 days, year to date, Q2 2025, March 2025 or 2025-03-14", phrase)
}

func namedDay(words []string, today time.Time) (Span, bool) {
	offset, ok := map[string]int{
		"today": 0, "now": 0, "yesterday": -1, "tomorrow": 1, "day before yesterday": -2, "day after tomorrow": 2,
	}[strings.Join(words, " ")]
	return day.around(day.add(today, offset)), ok
}

func toDate(words []string, today time.Time) (Span, bool) {
	u, ok := map[string]unit{
		"wtd": week, "mtd": month, "qtd": quarter, "ytd": year,
		"week to date": week, "month to date": month, "quarter to date": quarter, "year to date": year,
	}[strings.Join(words, " ")]
	if !ok {
		return Span{}, false
	}
	return Span{u.around(today).First, today}, true
}

// relative reads "last month", "next Friday" and "last March".
func relative(words []string, today time.Time) (Span, bool) {
	if len(words) != 2 {
		return Span{}, false
	}
	step, ok := direction(words[0])
	if !ok {
		return Span{}, false
	}
	if u, ok := parseUnit(words[1]); ok {
		return u.around(u.add(today, step)), true
	}
	for _, cycle := range []struct {
		of, within unit
		layout     string
	}{{day, week, "Monday"}, {month, year, "January"}} {
		from, by := cycle.of.add(today, step), step
		if step == 0 {
			from, by = cycle.within.around(today).First, 1
		}
		for i := range 12 {
			if t := cycle.of.add(from, i*by); strings.EqualFold(t.Format(cycle.layout), words[1]) {
				return cycle.of.around(t), true
			}
		}
	}
	return Span{}, false
}

// counted reads "3 weeks ago", "in 2 days" and "past 30 days", which ends today.
func counted(words []string, today time.Time) (Span, bool) {
	if len(words) == 2 && words[0] == "past" {
		words = []string{"past", "1", words[1]}
	}
	if len(words) == 3 && (words[2] == "ago" || words[2] == "later") {
		words = []string{words[2], words[0], words[1]}
	}
	if len(words) != 3 {
		return Span{}, false
	}
	n, isCount := parseCount(words[1])
	u, isUnit := parseUnit(words[2])
	if !isCount || !isUnit {
		return Span{}, false
	}
	switch words[0] {
	case "ago":
		return day.around(u.add(today, -n)), true
	case "in", "later":
		return day.around(u.add(today, n)), true
	case "last", "past", "previous":
		return Span{day.add(u.add(today, -n), 1), today}, true
	case "next":
		return Span{day.add(today, 1), u.add(today, n)}, true
	}
	return Span{}, false
}

// absolute reads a stated day, month, quarter or year.
func absolute(words []string, today time.Time) (Span, bool) {
	text := strings.Join(words, " ")
	for u, layouts := range map[unit][]string{
		day:   {time.DateOnly, "2 January 2006", "January 2 2006", "2 Jan 2006", "Jan 2 2006"},
		month: {"2006-01", "January 2006", "Jan 2006"},
		year:  {"2006"},
	} {
		for _, layout := range layouts {
			if t, err := time.Parse(layout, text); err == nil {
				return u.around(t), true
			}
		}
	}
	words = strings.Fields(strings.ReplaceAll(text, "-", " "))
	if len(words) == 0 {
		return Span{}, false
	}
	if len(words) > 1 && strings.HasPrefix(words[1], "q") {
		slices.Reverse(words)
	}
	q := slices.Index([]string{"q1", "q2", "q3", "q4"}, words[0])
	if q < 0 {
		return Span{}, false
	}
	within := year.around(today)
	if len(words) > 1 {
		var err error
		if within, err = Resolve(strings.Join(words[1:], " "), today); err != nil || within != year.around(within.First) {
			return Span{}, false
		}
	}
	return quarter.around(quarter.add(within.First, q)), true
}

func direction(word string) (int, bool) {
	step, ok := map[string]int{"last": -1, "previous": -1, "prior": -1, "this": 0, "current": 0, "next": 1}[word]
	return step, ok
}

func parseUnit(word string) (unit, bool) {
	u, ok := map[string]unit{"day": day, "week": week, "month": month, "quarter": quarter, "year": year}[strings.TrimSuffix(word, "s")]
	return u, ok
}

func parseCount(word string) (int, bool) {
	if i := slices.Index(strings.Fields("a one two three four five six seven eight nine ten eleven twelve"), word); i >= 0 {
		return max(i, 1), true
	}
	n, err := strconv.Atoi(word)
	return n, err == nil && n > 0 && n <= maxCount
}

// add moves t by n units. A month before 31 March is the end of February, where time.AddDate would give March.
func (u unit) add(t time.Time, n int) time.Time {
	first := date(t.Year(), t.Month()+time.Month(n*u.months), 1)
	return date(first.Year(), first.Month(), min(t.Day(), first.AddDate(0, 1, -1).Day())+n*u.days)
}

// around returns the calendar unit that holds t.
func (u unit) around(t time.Time) Span {
	first := t
	switch {
	case u == week:
		first = day.add(t, -(int(t.Weekday())+6)%7)
	case u.months > 0:
		first = date(t.Year(), t.Month()-(t.Month()-1)%time.Month(u.months), 1)
	}
	return Span{first, day.add(u.add(first, 1), -1)}
}

func date(y int, m time.Month, d int) time.Time { return time.Date(y, m, d, 0, 0, 0, 0, time.UTC) }
