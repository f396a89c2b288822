package scale

import (
	"strings"
	"testing"
	"time"
)

func at(t *testing.T, text string) float64 {
	t.Helper()
	moment, err := time.Parse(time.DateTime, text)
	if err != nil {
		t.Fatal(err)
	}
	return float64(moment.UnixMilli())
}

func joined(ticks []Tick) string {
	labels := make([]string, len(ticks))
	for i, tick := range ticks {
		labels[i] = strings.TrimSpace(tick.Label + " " + tick.Context)
	}
	return strings.Join(labels, " | ")
}

func TestNumberTicks(t *testing.T) {
	for _, c := range []struct {
		size, lo, hi float64
		years        bool
		want         string
	}{
		{0.07, 0, 0.3, false, "0 | 0.1 | 0.2 | 0.3"},
		{900, -1500, 1500, false, "−1,000 | 0 | 1,000"},
		{4e5, 0, 1.5e6, false, "0 | 0.5M | 1.0M | 1.5M"},
		{1, 1e6, 1e6 + 1, false, "1,000,000 | 1,000,001"},
		{2, 2019, 2024, true, "2020 | 2022 | 2024"},
		{1e18, 1e18, 2e18, false, "1e+18 | 2e+18"},
	} {
		if got := joined(NumberTicks(Round(c.size), c.lo, c.hi, c.years)); got != c.want {
			t.Errorf("%v to %v: got %s, want %s", c.lo, c.hi, got, c.want)
		}
	}
}

func TestTimeTicksFollowTheCalendar(t *testing.T) {
	for _, c := range []struct {
		size         float64
		lo, hi, want string
	}{
		{month, "2023-11-15 00:00:00", "2024-03-01 00:00:00", "Dec 2023 | Jan 2024 | Feb | Mar"},
		{week, "2024-02-20 00:00:00", "2024-03-05 00:00:00", "Feb 26 2024 | Mar 4"},
		{12 * hour, "1969-12-31 11:00:00", "1970-01-01 12:00:00", "12:00 Dec 31, 1969 | 00:00 Jan 1, 1970 | 12:00"},
		{4 * 12 * month, "2011-01-01 00:00:00", "2021-01-01 00:00:00", "2015 | 2020"},
	} {
		if got := joined(TimeTicks(Calendar(c.size), at(t, c.lo), at(t, c.hi))); got != c.want {
			t.Errorf("from %s: got %s, want %s", c.lo, got, c.want)
		}
	}
}

func TestBinsArePeriodsThatPeopleCountIn(t *testing.T) {
	for size, want := range map[float64]string{
		10 * minute: "15 minutes", day: "day", 2 * day: "week", 10 * day: "month", 40 * day: "quarter", 100 * day: "year", 500 * day: "2 years",
	} {
		if got := Bins(size, 1, false).Period(); got != want {
			t.Errorf("%v days: got %s, want %s", size/day, got, want)
		}
	}
}

func TestAnIntervalHoldsItsStart(t *testing.T) {
	for _, step := range []Step{Round(0.1), Round(0.002), Round(5e9), Calendar(week), {Months: 3}} {
		for i := -500.0; i <= 500; i++ {
			if got := step.Index(step.At(i)); got != i {
				t.Fatalf("%+v: the start of interval %v lies in %v", step, i, got)
			}
		}
	}
}

func TestNumber(t *testing.T) {
	for v, want := range map[float64]string{0: "0", 100: "100", -123456: "-123,456", 1234567.891: "1,234,567.89", 1.0 / 3: "0.333333", 1e20: "1e+20"} {
		if got := Number(v); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestThrough(t *testing.T) {
	if step, ok := Through([]float64{2000, 2010, 2025}, false); !ok || step != (Step{Origin: 2000, Size: 5}) {
		t.Errorf("years give %+v, %v", step, ok)
	}
	if step, ok := Through([]float64{at(t, "2024-01-01 00:00:00"), at(t, "2024-04-01 00:00:00"), at(t, "2024-10-01 00:00:00")}, true); !ok || step.Months != 3 {
		t.Errorf("quarters give %+v, %v", step, ok)
	}
	if step, ok := Through([]float64{1, 2.5}, false); ok {
		t.Errorf("fractions give %+v", step)
	}
}
