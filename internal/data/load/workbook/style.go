package workbook

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/xuri/nfp"
)

// numberStyle is what a number format says that a number means.
type numberStyle struct {
	date, clock, elapsed bool
	// zeros is the width of a format such as 00000, which shows a code.
	zeros int
}

// styles are the number formats of an Excel workbook's cells.
type styles struct {
	date1904 bool
	custom   map[int]numberStyle // by format id
	byIndex  []numberStyle
}

func (s *styles) define(id int, code string) {
	if s.custom == nil {
		s.custom = map[int]numberStyle{}
	}
	s.custom[id] = parseNumberFormat(code)
}

func (s *styles) addStyle(id int) {
	style, custom := s.custom[id]
	switch {
	case custom:
	case id == 46:
		style.elapsed = true
	case id >= 18 && id <= 21, id == 45, id == 47, id == 32, id == 33:
		style.clock = true
	case id >= 14 && id <= 22, id >= 27 && id <= 36, id >= 50 && id <= 58, id >= 71 && id <= 81:
		style.date = true
	}
	s.byIndex = append(s.byIndex, style)
}

func parseNumberFormat(code string) (style numberStyle) {
	if len(code) > 1 && strings.Trim(code, "0") == "" {
		return numberStyle{zeros: len(code)}
	}
	parser := nfp.NumberFormatParser()
	month := false
	for _, section := range parser.Parse(code) {
		for _, token := range section.Items {
			letters := strings.ToLower(token.TValue)
			switch {
			case token.TType == nfp.TokenTypeElapsedDateTimes:
				style.elapsed = true
			case token.TType != nfp.TokenTypeDateTimes:
			case strings.ContainsAny(letters, "yd"):
				style.date = true
			case strings.ContainsAny(letters, "hs"):
				style.clock = true
			default:
				month = month || strings.HasPrefix(letters, "m")
			}
		}
	}
	style.date = style.date || month && !style.clock && !style.elapsed
	return style
}

// number reads a stored number in the style at an index.
func (s *styles) number(stored string, index int) (Kind, string) {
	var style numberStyle
	if index >= 0 && index < len(s.byIndex) {
		style = s.byIndex[index]
	}
	if style == (numberStyle{}) && isShortest(stored) {
		return Number, stored
	}
	value, err := strconv.ParseFloat(stored, 64)
	if err != nil {
		return Text, strings.ToValidUTF8(stored, "\uFFFD")
	}
	return style.format(value, s.date1904)
}

// isShortest reports whether a number needs no printing afresh. A long integer keeps digits that a float would lose.
func isShortest(stored string) bool {
	whole, fraction, pointed := strings.Cut(strings.TrimPrefix(stored, "-"), ".")
	notDigit := func(r rune) bool { return r < '0' || r > '9' }
	return whole != "" && !strings.ContainsFunc(whole, notDigit) &&
		(!pointed || len(stored) <= 15 && fraction != "" && fraction[len(fraction)-1] != '0' && !strings.ContainsFunc(fraction, notDigit))
}

func (s numberStyle) format(value float64, date1904 bool) (Kind, string) {
	const lastSerialDay = 2958465 // the end of the year 9999
	switch size := math.Abs(value); {
	case s.elapsed || s.clock && !s.date && value >= 1 && value < 366:
		return Duration, elapsedText(value)
	case (s.date || s.clock) && size <= lastSerialDay:
		return Text, serialText(value, s.date, date1904)
	case s.zeros > 0 && value >= 0 && value == math.Trunc(value):
		return Code, fmt.Sprintf("%0*.0f", s.zeros, value)
	case size < 1e21 && size > 1e-7 || value == 0:
		// Excel stores 0.1 as 0.10000000000000001.
		return Number, strconv.FormatFloat(value, 'f', -1, 64)
	}
	return Number, strconv.FormatFloat(value, 'e', -1, 64)
}

const millisecondsPerDay = 24 * 60 * 60 * 1000

// serialText writes a count of days as a date or time.
func serialText(days float64, isDate, date1904 bool) string {
	epoch := time.Date(1899, time.December, 30, 0, 0, 0, 0, time.UTC)
	switch {
	case date1904:
		epoch = time.Date(1904, time.January, 1, 0, 0, 0, 0, time.UTC)
	case days > 0 && days < 60: // Excel counts a 29 February 1900
		epoch = epoch.AddDate(0, 0, 1)
	}
	milliseconds := int64(math.Round(days * millisecondsPerDay))
	t := time.UnixMilli(epoch.UnixMilli() + milliseconds).UTC()
	switch {
	case !isDate && days < 1:
		return t.Format("15:04:05.999")
	case milliseconds%millisecondsPerDay == 0:
		return t.Format(time.DateOnly)
	}
	return t.Format("2006-01-02 15:04:05.999")
}

func elapsedText(days float64) string {
	sign, milliseconds := "", int64(math.Round(math.Abs(days)*millisecondsPerDay))
	if days < 0 {
		sign = "-"
	}
	return fmt.Sprintf("%s%d:%s", sign, milliseconds/3_600_000, time.UnixMilli(milliseconds).UTC().Format("04:05.999"))
}
