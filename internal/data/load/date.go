package load

import (
	"fmt"
	"math/bits"
	"strings"
	"time"
)

// moment is a date, perhaps with a time of day.
type moment struct {
	year, month, day int
	clock            clock
	shape            dateShape
	restyled         bool // DuckDB would not read it as it is written
}

type dateShape uint8

const (
	settledDate   dateShape = iota // the year comes first, or the month has a name
	slashedDate                    // 03/04/2025 or 03-04-2025
	dottedDate                     // 03.04.2025, which no country writes month first
	shortYearDate                  // 03/04/25, where even the year's place is in doubt
	formattedDate                  // read by --date-format
)

// clock is a time of day.
type clock struct {
	present              bool
	hour, minute, second int
	fraction, zone       string
	restyled             bool
}

// parseDate reads a date, taking its day or its month first where only that order is in doubt.
func parseDate(text string, w convention, layout string) (moment, bool) {
	if layout != "" {
		if t, err := time.Parse(layout, text); err == nil {
			return formattedMoment(t, layout), true
		}
	}
	m, rest, ok := cutDate(text, w)
	if !ok || !isDay(m.year, m.month, m.day) {
		return m, false
	}
	if rest == "" {
		return m, true
	}
	timeText := strings.TrimLeft(rest, ", T")
	m.clock, ok = parseClock(timeText)
	m.restyled = m.restyled || m.clock.restyled || len(rest)-len(timeText) != 1 || rest[0] == ','
	return m, ok && timeText != rest
}

func formattedMoment(t time.Time, layout string) moment {
	m := moment{year: t.Year(), month: int(t.Month()), day: t.Day(), shape: formattedDate, restyled: true}
	m.clock = clock{present: strings.ContainsAny(layout, "34") || strings.Contains(layout, "15"), hour: t.Hour(), minute: t.Minute(), second: t.Second()}
	m.clock.fraction = strings.TrimPrefix(t.Format(".999999999"), ".")
	if strings.Contains(layout, "Z07") {
		m.clock.zone = t.Format("-07:00")
	}
	return m
}

func cutDate(text string, w convention) (m moment, rest string, ok bool) {
	a, rest := cutDigits(text)
	if len(a) > 4 || len(text) < 6 {
		return m, "", false
	}
	if a == "" || len(rest) < 2 || !isDigit(rest[1]) {
		return cutNamedDate(text)
	}
	separator := rest[0]
	b, rest := cutDigits(rest[1:])
	if separator != '-' && separator != '/' && separator != '.' || len(b) > 2 || rest == "" || rest[0] != separator {
		return m, "", false
	}
	c, rest := cutDigits(rest[1:])
	m = moment{year: atoi(c), month: atoi(b), day: atoi(a), restyled: true}
	switch {
	case len(a) == 4 && len(c) <= 2:
		m.year, m.day, m.restyled = m.day, m.year, separator != '-' || len(b)+len(c) != 4
		return m, rest, true
	case len(a) > 2:
		return m, "", false
	case len(c) == 4 && separator == '.':
		m.shape = dottedDate
	case len(c) == 4:
		m.shape = slashedDate
	case len(c) == 2 && (separator != '.' || len(a)+len(b) == 4):
		m.shape, m.year = shortYearDate, fullYear(m.year)
	default:
		return m, "", false
	}
	if w == monthFirst {
		m.day, m.month = m.month, m.day
	}
	return m, rest, true
}

// cutNamedDate reads 31 Jan 2024, 31-Jan-2024 or Wed, January 31, 2024.
func cutNamedDate(text string) (m moment, rest string, ok bool) {
	const separators = " -.,/"
	if end := strings.IndexAny(text, separators); end >= 3 {
		for weekday := range time.Saturday + 1 {
			if strings.HasPrefix(weekday.String(), text[:end]) {
				text = strings.TrimLeft(text[end:], separators)
				break
			}
		}
	}
	day, rest := cutDigits(text)
	if m.month, rest = cutMonth(strings.TrimLeft(rest, separators)); m.month == 0 {
		return m, "", false
	}
	if day == "" {
		day, rest = cutDigits(strings.TrimLeft(rest, separators))
	}
	year, rest := cutDigits(strings.TrimLeft(rest, separators))
	m.day, m.year, m.restyled = atoi(day), atoi(year), true
	if len(year) == 2 {
		m.shape, m.year = shortYearDate, fullYear(m.year)
	}
	return m, rest, len(day) <= 2 && (len(year) == 4 || len(year) == 2)
}

// shortYears is what dates such as 23/12/24 show of where their year is.
type shortYears struct {
	firsts, lasts uint32 // a bit for each value of the first part, and of the last
	// proved is set by a date that cannot start with its year, and distant by one that could be of either century.
	proved, distant bool
}

func (s *shortYears) add(text string, year int, onlyMonthFirst bool) {
	first, rest := cutDigits(text)
	s.firsts, s.lasts, s.distant = s.firsts|1<<atoi(first), s.lasts|1<<(year%32), s.distant || year > 2035
	// One value proves nothing with dashes or dots: 11-22-33 may be a sort code.
	s.proved = s.proved || first == "" || !isDigit(rest[1]) || rest[0] == '/' && (onlyMonthFirst || len(first) == 1 || year < 2000)
}

// endInYear reports whether the last part is the year. Years are fewer than days, and follow each other with no gap.
func (s *shortYears) endInYear() bool {
	count, run := bits.OnesCount32(s.firsts), bits.Len32(s.firsts)-bits.TrailingZeros32(s.firsts)
	return !s.distant && (s.proved || count > bits.OnesCount32(s.lasts) && (count < run || count > 27))
}

// fullYear reads a two-digit year as %y does.
func fullYear(year int) int { return 1969 + (year+31)%100 }

func cutMonth(text string) (int, string) {
	n := 0
	for n < len(text) && n < 10 && text[n]|0x20-'a' < 26 {
		n++
	}
	for month := time.January; month <= time.December && n >= 3; month++ {
		if name := month.String(); n <= len(name) && strings.EqualFold(text[:n], name[:n]) {
			return int(month), text[n:]
		}
	}
	return 0, text
}

func isDay(year, month, day int) bool {
	return year > 0 && month > 0 && month <= 12 && day > 0 && (day <= 28 || day <= lastDay(year, month))
}

func lastDay(year, month int) int {
	if month == 2 && year%4 == 0 && (year%100 != 0 || year%400 == 0) {
		return 29
	}
	return [...]int{31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31}[month-1]
}

// parseClock reads 14:05, 2:05:09 PM or 14:05:09.123+01:00.
func parseClock(text string) (clock, bool) {
	hour, rest := cutDigits(text)
	if hour == "" || len(hour) > 2 || !strings.HasPrefix(rest, ":") {
		return clock{}, false
	}
	minute, rest := cutDigits(rest[1:])
	second := "00"
	c := clock{present: true, restyled: len(hour) == 1 || !strings.HasPrefix(rest, ":")}
	if strings.HasPrefix(rest, ":") {
		if second, rest = cutDigits(rest[1:]); len(rest) > 1 && rest[0] == '.' && isDigit(rest[1]) {
			c.fraction, rest = cutDigits(rest[1:])
			c.fraction = strings.TrimRight(c.fraction, "0")
		}
	}
	c.hour, c.minute, c.second = atoi(hour), atoi(minute), atoi(second)
	ok := rest == "" || c.readSuffix(rest)
	return c, ok && len(minute) == 2 && len(second) == 2 && c.hour < 24 && c.minute < 60 && c.second < 60
}

func (c *clock) readSuffix(text string) bool {
	suffix := strings.ToUpper(strings.TrimSpace(text))
	c.restyled = c.restyled || suffix != text
	switch suffix {
	case "AM", "PM":
		ok := c.hour >= 1 && c.hour <= 12
		if c.hour, c.restyled = c.hour%12, true; suffix == "PM" {
			c.hour += 12
		}
		return ok
	case "Z", "UTC", "GMT":
		c.zone, c.restyled = "+00", c.restyled || suffix != "Z"
		return true
	}
	if len(suffix) == len("GMT+0100") && strings.HasPrefix(suffix, "GMT") { // as JavaScript writes it
		suffix, c.restyled = suffix[3:], true
	}
	c.zone = suffix
	if len(suffix) < 3 || suffix[0] != '+' && suffix[0] != '-' {
		return false
	}
	digits, rest := cutDigits(strings.Replace(suffix[1:], ":", "", 1))
	wellFormed := len(digits) == 2 && len(suffix) == 3 || len(digits) == 4 && (len(suffix) == 5 || suffix[3] == ':')
	return rest == "" && wellFormed && atoi(digits[:2]) < 16 && atoi(digits[2:]) < 60
}

func atoi(digits string) int {
	n := 0
	for i := range min(len(digits), 9) {
		n = n*10 + int(digits[i]-'0')
	}
	return n
}

// String writes the moment as DuckDB reads it.
func (m *moment) String() string {
	date := fmt.Sprintf("%04d-%02d-%02d", m.year, m.month, m.day)
	if m.clock.present {
		return date + " " + m.clock.String()
	}
	return date
}

func (c *clock) String() string {
	text := fmt.Sprintf("%02d:%02d:%02d", c.hour, c.minute, c.second)
	if c.fraction != "" {
		text += "." + c.fraction
	}
	return text + c.zone
}
