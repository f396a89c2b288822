package claims

import (
	"slices"
	"strconv"
	"strings"

	"scaup/internal/table"
	"scaup/internal/text/lazy"
)

// period is a stretch of the calendar. A part that is not given is 0, and hour counts from 1.
type period struct{ year, quarter, month, day, weekday, hour int }

func (p period) parts() [6]int { return [6]int{p.year, p.quarter, p.month, p.day, p.weekday, p.hour} }

func (p period) before(other period) bool {
	a, b := p.parts(), other.parts()
	return slices.Compare(a[:], b[:]) < 0
}

// covers reports whether a row's period lies in p. comparable is false if the row's is too coarse to say.
func (p period) covers(row period) (inside, comparable bool) {
	if row.month > 0 {
		row.quarter = (row.month + 2) / 3
	}
	inside = true
	own, other := p.parts(), row.parts()
	for i := range own {
		if own[i] != 0 && other[i] != 0 {
			inside, comparable = inside && own[i] == other[i], true
		}
	}
	if p.day != 0 && row.day == 0 && row.month != 0 || p.month != 0 && row.month == 0 && row.quarter != 0 {
		comparable = false
	}
	return inside && comparable, comparable
}

// grain tells periods that narrow each other down, such as 2024 and March, from those that are alternatives.
func (p period) grain() int {
	switch {
	case p.quarter+p.month+p.day > 0:
		return 1
	case p.year > 0:
		return 2
	default:
		return 3
	}
}

const (
	weekday = `(?:Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)days?|Mon|Tue|Wed|Thu|Fri|Sat|Sun`
	number  = `(?:3[01]|[12]\d|0?[1-9])(?:st|nd|rd|th)?\b`
)

var (
	periodForms = lazy.Regexp(`\b(?:` + strings.Join([]string{
		year + `-\d\d(?:-\d\d)?\b`, `(?:` + year + `[ -]?)?Q[1-4]\b(?:[ -](?:of )?` + year + `\b)?`,
		number + ` (?:of )?` + month + `(?:,? ` + year + `\b)?`,
		month + `(?:,? ` + year + `\b| ` + number + `(?:,? ` + year + `\b)?)?`,
		`(?:FY ?)?` + year + `\b`, `(?:` + weekday + `)\b`, `(?:\d\d? ?[–-] ?)?\d\d?(?::00)? ?[ap]m\b`, `\d\d?:00\b`,
	}, "|") + `)`)
	periodPart = lazy.Regexp(`\d+|\pL+`)
	monthNames = strings.Fields("jan feb mar apr may jun jul aug sep oct nov dec")
	dayNames   = strings.Fields("mon tue wed thu fri sat sun")
)

// parsePeriod reads a match of periodForms.
func parsePeriod(text string) (p period) {
	parts := periodPart().FindAllString(strings.ToLower(text), -1)
	if last := parts[len(parts)-1]; last == "am" || last == "pm" || strings.Contains(text, ":") {
		p.hour, _ = strconv.Atoi(parts[0])
		switch last {
		case "pm":
			p.hour = p.hour%12 + 12
		case "am":
			p.hour %= 12
		}
		p.hour++
		return p
	}
	for i, part := range parts {
		n, _ := strconv.Atoi(part) // 0 for a word
		switch short := part[:min(3, len(part))]; {
		case len(part) == 4 && n > 0:
			p.year = n
		case n > 0 && i > 0 && parts[i-1] == "q":
			p.quarter = n
		case n > 0 && i == 1 && p.year > 0:
			p.month = n
		case n > 0:
			p.day = n
		case slices.Contains(monthNames, short):
			p.month = 1 + slices.Index(monthNames, short)
		case slices.Contains(dayNames, short):
			p.weekday = 1 + slices.Index(dayNames, short)
		}
	}
	return p
}

var midnight = lazy.Regexp(` 00:00:00(?:[-+][\d:]+)?$`)

// periodsOf reads a column of dates, of their parts or of their names. It returns nil for any other.
func periodsOf(t *table.Table, column int) []period {
	periods := make([]period, len(t.Cells))
	name, found := strings.ToLower(t.Columns[column].Name), 0
	for i, row := range t.Cells {
		text := midnight().ReplaceAllString(row[column].Text, "")
		n, err := strconv.Atoi(text)
		switch {
		case err == nil && n >= 1 && n <= 12 && strings.Contains(name, "month"):
			periods[i].month = n
		case err == nil && n >= 1 && n <= 4 && (strings.Contains(name, "quarter") || strings.Contains(name, "qtr")):
			periods[i].quarter = n
		case err == nil && n >= 0 && n < 24 && strings.Contains(name, "hour"):
			periods[i].hour = n + 1
		case text != "" && periodForms().FindString(text) == text:
			periods[i] = parsePeriod(text)
		case row[column].Null || i == len(t.Cells)-1 && i > 1:
			// A total may close the periods.
			continue
		default:
			return nil
		}
		found++
	}
	if found == 0 {
		return nil
	}
	return coarsen(periods)
}

// coarsen takes dates that are all the first of their month, quarter or year for those periods.
func coarsen(periods []period) []period {
	all := func(holds func(period) bool) bool {
		return len(periods) > 1 && !slices.ContainsFunc(periods, func(p period) bool { return p != period{} && !holds(p) })
	}
	if !all(func(p period) bool { return p.day == 1 }) {
		return periods
	}
	years := all(func(p period) bool { return p.month == 1 })
	quarters := len(periods) > 2 && all(func(p period) bool { return p.month%3 == 1 })
	for i, p := range periods {
		switch {
		case p == period{}:
		case years:
			periods[i] = period{year: p.year}
		case quarters:
			periods[i] = period{year: p.year, quarter: (p.month + 2) / 3}
		default:
			periods[i].day = 0
		}
	}
	return periods
}
