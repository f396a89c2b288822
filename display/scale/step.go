// Package scale divides numbers and times into round steps, for ticks and for bins, and labels them.
// A time is a wall-clock reading, held as milliseconds since 1970 as if it were UTC.
package scale

import (
	"fmt"
	"math"
	"strconv"
	"time"
)

const (
	second = 1000.0
	minute = 60 * second
	hour   = 60 * minute
	day    = 24 * hour
	week   = 7 * day
	month  = 30.436875 * day
	monday = 4 * day // 5 January 1970
)

// Slack is added to a quotient before it is rounded down: in binary, 0.3 / 0.1 falls just short of 3.
const Slack = 1e-9

// Step cuts an axis into numbered intervals.
type Step struct {
	// Origin is where interval 0 starts, and Size the length of each.
	Origin, Size float64
	// Months, if not 0, makes the intervals that many calendar months, counted from year 0.
	Months int
	// Such an interval starts Phase months late, on that Day of the month or else its last, and Origin after midnight.
	Phase, Day int
}

// Round returns the least step of 1, 2 or 5 times a power of ten that is at least size.
func Round(size float64) Step {
	power := math.Pow10(int(math.Floor(math.Log10(size))))
	for _, factor := range []float64{1, 2, 5} {
		if factor*power >= size*(1-Slack) {
			return Step{Size: factor * power}
		}
	}
	return Step{Size: 10 * power}
}

// Calendar returns the least step of the clock or calendar that is about size milliseconds or longer.
func Calendar(size float64) Step {
	if size <= second/2 {
		return Round(max(size, 1))
	}
	for _, length := range []float64{
		second, 2 * second, 5 * second, 15 * second, 30 * second,
		minute, 2 * minute, 5 * minute, 15 * minute, 30 * minute,
		hour, 2 * hour, 3 * hour, 6 * hour, 12 * hour, day, 2 * day,
	} {
		if length >= size {
			return Step{Size: length}
		}
	}
	for _, length := range []float64{week, 2 * week} {
		if length >= size {
			return Step{Origin: monday, Size: length}
		}
	}
	for _, months := range []int{1, 2, 3, 6} {
		if float64(months)*month >= size {
			return Step{Months: months}
		}
	}
	return Step{Months: 12 * int(Round(max(size/month/12, 1)).Size)}
}

// Bins returns a step that cuts a span of time into at most about n intervals, and is one that
// people count in: days, weeks, months, quarters or years, never two days or two months.
func Bins(span float64, n int, dates bool) Step {
	size := span / float64(n)
	if dates {
		size = max(size, day)
	}
	switch step := Calendar(size); {
	case step.Size == 2*day:
		return Calendar(week)
	case step.Size == 2*week:
		return Step{Months: 1}
	case step.Months == 2:
		return Step{Months: 3}
	case step.Months == 6:
		return Step{Months: 12}
	default:
		return step
	}
}

// Index returns the number of the interval that holds v.
func (s Step) Index(v float64) float64 {
	if s.Months > 0 {
		i := math.Floor(float64(monthNumber(v)-s.Phase) / float64(s.Months))
		if s.At(i) > v {
			i--
		}
		return i
	}
	return math.Floor((v-s.Origin)/s.Size + Slack)
}

// At returns the start of interval i.
func (s Step) At(i float64) float64 {
	if s.Months > 0 {
		first := time.Date(0, time.Month(1+int(i)*s.Months+s.Phase), 1, 0, 0, 0, 0, time.UTC)
		days := min(max(s.Day, 1), first.AddDate(0, 1, -1).Day()) - 1
		return float64(first.UnixMilli()) + float64(days)*day + s.Origin
	}
	// Rounding turns 3 × 0.1 back into 0.3, and adding zero turns -0 into 0.
	v, _ := strconv.ParseFloat(strconv.FormatFloat(s.Origin+i*s.Size, 'f', decimals(s.Size/1e9), 64), 64)
	return v + 0
}

func monthNumber(v float64) int {
	t := Time(v)
	return 12*t.Year() + int(t.Month()) - 1
}

// Period names a step of time, as in "week" or "15 minutes".
func (s Step) Period() string {
	count, unit := s.Size, "millisecond"
	switch {
	case s.Months == 3:
		return "quarter"
	case s.Months >= 12:
		count, unit = float64(s.Months/12), "year"
	case s.Months > 0:
		count, unit = float64(s.Months), "month"
	case s.Size >= week:
		count, unit = s.Size/week, "week"
	case s.Size >= day:
		count, unit = s.Size/day, "day"
	case s.Size >= hour:
		count, unit = s.Size/hour, "hour"
	case s.Size >= minute:
		count, unit = s.Size/minute, "minute"
	case s.Size >= second:
		count, unit = s.Size/second, "second"
	}
	if count == 1 {
		return unit
	}
	return fmt.Sprintf("%.0f %ss", count, unit)
}

// Time returns the wall-clock time that v stands for.
func Time(v float64) time.Time {
	seconds := math.Floor(v / second)
	return time.Unix(int64(seconds), int64(math.Round((v-seconds*second)*1e3))*1e3).UTC()
}

// Flat reports whether lo and hi are too close for floating point to place steps between them.
func Flat(lo, hi float64) bool {
	return hi-lo <= max(math.Abs(lo)*1e-14, 1e-290)
}

// decimals returns the number of digits after the point that a round step needs.
func decimals(size float64) int {
	return max(0, -int(math.Floor(math.Log10(size)+Slack)))
}
