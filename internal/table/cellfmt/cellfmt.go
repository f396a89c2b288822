// Package cellfmt writes a cell's value in a format such as ,.2f or %B %Y.
// Tables, charts, reports, workbooks and the tracing of answers share it, so a value reads alike in all of them.
package cellfmt

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/text/cases"
	"golang.org/x/text/language"
)

// Format turns a value, in DuckDB's text form, into the text to show.
type Format func(value string) (string, error)

// Parse reads a format. The empty one leaves a value as it is.
func Parse(format string) (Format, error) {
	switch format {
	case "":
		return infallible(func(value string) string { return value }), nil
	case "lower":
		return infallible(strings.ToLower), nil
	case "upper":
		return infallible(strings.ToUpper), nil
	case "title":
		return infallible(func(value string) string { return cases.Title(language.Und).String(value) }), nil
	}
	if n, ok := ParseNumber(format); ok {
		return n.Apply, nil
	}
	if _, ok := strftime(time.Time{}, format); ok {
		return func(value string) (string, error) { return formatTime(value, format) }, nil
	}
	return nil, fmt.Errorf("%.40q is not a format. Try ,.2f, $,.0f, .1%% or compact for a number, or %%Y-%%m-%%d for a date. A unit follows a space, as in \".1f kg\"", format)
}

func infallible(convert func(string) string) Format {
	return func(value string) (string, error) { return convert(value), nil }
}

func formatTime(value, format string) (string, error) {
	// A time zone's offset is cut off: the time is shown as the session's zone has it.
	for _, layout := range []string{time.DateTime, time.DateOnly, "2006-01"} {
		if t, err := time.Parse(layout, value[:min(len(value), len(layout))]); err == nil {
			text, _ := strftime(t, format)
			return text, nil
		}
	}
	return "", fmt.Errorf("%.40q is not a date", value)
}

// timeCode is what follows a % in a date format, with its layout for package time and its code in a spreadsheet.
type timeCode struct{ code, layout, excel string }

// quarter has no layout in package time, and no code in a spreadsheet.
const quarter = "q"

var timeCodes = []timeCode{
	{"Y", "2006", "yyyy"}, {"y", "06", "yy"}, {"m", "01", "mm"}, {"-m", "1", "m"}, {"B", "January", "mmmm"}, {"b", "Jan", "mmm"},
	{"d", "02", "dd"}, {"-d", "2", "d"}, {"A", "Monday", "dddd"}, {"a", "Mon", "ddd"},
	{"H", "15", "hh"}, {"M", "04", "mm"}, {"S", "05", "ss"}, {quarter, "", ""},
}

// strftime reports false if the format has no code, or one that is unknown.
func strftime(t time.Time, format string) (string, bool) {
	return expandTime(format, func(text string) string { return text }, func(c timeCode) string {
		if c.code == quarter {
			return strconv.Itoa((int(t.Month()) + 2) / 3)
		}
		return t.Format(c.layout)
	})
}

// expandTime rewrites the plain text and the codes of a date format.
func expandTime(format string, text func(string) string, code func(timeCode) string) (string, bool) {
	parts := strings.Split(format, "%")
	parts[0] = text(parts[0])
	for i := 1; i < len(parts); i++ {
		found := slices.IndexFunc(timeCodes, func(c timeCode) bool { return strings.HasPrefix(parts[i], c.code) })
		if found < 0 {
			return "", false
		}
		parts[i] = code(timeCodes[found]) + text(parts[i][len(timeCodes[found].code):])
	}
	return strings.Join(parts, ""), len(parts) > 1
}
