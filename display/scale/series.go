package scale

import (
	"math"
	"slices"
	"time"
)

// Through returns the longest step that lands on every one of values, which ascend.
// It reports false unless there are several and all are whole.
func Through(values []float64, times bool) (Step, bool) {
	if len(values) < 2 || math.Abs(values[0]) > 1e14 || math.Abs(values[len(values)-1]) > 1e14 {
		return Step{}, false
	}
	step := Step{Size: 1}
	if times {
		step = monthly(values, step)
	}
	if !allStart(step, values) {
		return Step{}, false
	}
	var gap int
	for _, v := range values {
		for rest := int(step.Index(v) - step.Index(values[0])); rest != 0; {
			gap, rest = rest, gap%rest
		}
	}
	switch {
	case gap == 0:
		return Step{}, false
	case step.Months == 0:
		return Step{Origin: values[0], Size: float64(gap)}, true
	}
	step.Months, step.Phase = gap, monthNumber(values[0])%gap
	return step, true
}

// monthly returns the step of one month that lands on all of values, such as each month's last day, or else otherwise.
func monthly(values []float64, otherwise Step) Step {
	clock := values[0] - math.Floor(values[0]/day)*day
	for _, date := range []int{31, Time(values[0]).Day(), Time(values[1]).Day()} {
		if step := (Step{Months: 1, Day: date, Origin: clock}); allStart(step, values) {
			return step
		}
	}
	return otherwise
}

func allStart(s Step, values []float64) bool {
	return !slices.ContainsFunc(values, func(v float64) bool { return s.At(s.Index(v)) != v })
}

// Regular returns the step of a series that ascends, if most of its neighbours are one step apart.
func Regular(values []float64, times bool) (Step, bool) {
	step, ok := Through(values, times)
	if !ok {
		return step, false
	}
	adjacent := 0
	for i, v := range values[1:] {
		if step.Index(v)-step.Index(values[i]) == 1 {
			adjacent++
		}
	}
	// Half is enough for times. Among numbers, 1, 2, 5 is more likely a choice of sizes than a series with a hole.
	return step, 2*adjacent >= len(values) || times && 2*adjacent == len(values)-1
}

// Weekdays reports whether no time falls on a weekend.
func Weekdays(times []float64) bool { return !slices.ContainsFunc(times, weekend) }

func weekend(v float64) bool {
	d := Time(v).Weekday()
	return d == time.Saturday || d == time.Sunday
}

// Skips reports whether a member of the series is missing between from and to.
// In a series of working days, a weekend is not missing.
func (s Step) Skips(from, to float64, workingDays bool) bool {
	for i := s.Index(from) + 1; i < s.Index(to); i++ {
		if !workingDays || s.Size != day || !weekend(s.At(i)) {
			return true
		}
	}
	return false
}

// Multiple returns a step of whole months that is at least size long, and lands only where s does.
func (s Step) Multiple(size float64) Step {
	wanted := max(Calendar(size).Months, 1)
	s.Months *= (wanted + s.Months - 1) / s.Months
	return s
}
