// Package cellfmt writes a cell's value in a format such as ,.2f or %B %Y.
// Reports and tracing share it, so a frozen answer reads exactly as it did.
package cellfmt

import (
	"fmt"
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
	if n, ok := parseNumber(format); ok {
		return n.Apply, nil
	}
	if _, ok := strftime(time.Time{}, format); ok {
		return func(value string) (string, error) { return formatTime(value, format) }, nil
	}
	return nil, fmt.Errorf("%.40q is not a format. Try ,.2f or .1%% for a number, or %%Y-%%m-%%d for a date", format)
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

var timeCodes = [][2]string{
	{"Y", "2006"}, {"y", "06"}, {"m", "01"}, {"-m", "1"}, {"B", "January"}, {"b", "Jan"}, {"d", "02"}, {"-d", "2"},
	{"A", "Monday"}, {"a", "Mon"}, {"H", "15"}, {"M", "04"}, {"S", "05"},
}

// strftime reports false if the format has no code, or one that is unknown.
func strftime(t time.Time, format string) (string, bool) {
	parts := strings.Split(format, "%")
next:
	for i := 1; i < len(parts); i++ {
		for _, code := range timeCodes {
			if rest, ok := strings.CutPrefix(parts[i], code[0]); ok {
				parts[i] = t.Format(code[1]) + rest
				continue next
			}
		}
		return "", false
	}
	return strings.Join(parts, ""), len(parts) > 1
}
