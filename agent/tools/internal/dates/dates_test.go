package dates

import (
	"testing"
	"time"
)

// A Monday at the end of a month and of a quarter, late in a zone whose UTC date is the next day.
var today = time.Date(2025, 3, 31, 23, 30, 0, 0, time.FixedZone("", -5*3600))

func TestResolve(t *testing.T) {
	for phrase, want := range map[string]string{
		"today":                    "2025-03-31 2025-03-31",
		"the day before yesterday": "2025-03-29 2025-03-29",
		"last week":                "2025-03-24 2025-03-30",
		"this week":                "2025-03-31 2025-04-06",
		"Last Month":               "2025-02-01 2025-02-28",
		"last quarter":             "2024-10-01 2024-12-31",
		"next year":                "2026-01-01 2026-12-31",
		"last Monday":              "2025-03-24 2025-03-24",
		"this Friday":              "2025-04-04 2025-04-04",
		"last March":               "2024-03-01 2024-03-31",
		"this February":            "2025-02-01 2025-02-28",
		"a month ago":              "2025-02-28 2025-02-28",
		"13 months ago":            "2024-02-29 2024-02-29",
		"in two weeks":             "2025-04-14 2025-04-14",
		"past 30 days":             "2025-03-02 2025-03-31",
		"the past week":            "2025-03-25 2025-03-31",
		"last 3 months":            "2025-01-01 2025-03-31",
		"next 2 days":              "2025-04-01 2025-04-02",
		"year-to-date":             "2025-01-01 2025-03-31",
		"Q2":                       "2025-04-01 2025-06-30",
		"2024-Q4":                  "2024-10-01 2024-12-31",
		"Q1 of last year":          "2024-01-01 2024-03-31",
		"february 2024":            "2024-02-01 2024-02-29",
		"March 14, 2025":           "2025-03-14 2025-03-14",
		"2023":                     "2023-01-01 2023-12-31",
	} {
		span, err := Resolve(phrase, today)
		if got := span.First.Format(time.DateOnly) + " " + span.Last.Format(time.DateOnly); err != nil || got != want {
			t.Errorf("%s: got %s, %v; want %s", phrase, got, err, want)
		}
	}
}

func TestResolveRefusesToGuess(t *testing.T) {
	for _, phrase := range []string{"", "03/04/2025", "friday", "Q5 2025", "Q1 last month", "2025-02-30", "last 0 days", "recently"} {
		if span, err := Resolve(phrase, today); err == nil {
			t.Errorf("%q gave %v", phrase, span)
		}
	}
}

func FuzzResolve(f *testing.F) {
	for _, seed := range []string{"last month", "past 30 days", "q1 last year", "9999 years ago", "2025-03"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, phrase string) {
		if span, err := Resolve(phrase, today); err == nil && span.Last.Before(span.First) {
			t.Errorf("%q ends before it begins: %v", phrase, span)
		}
	})
}
