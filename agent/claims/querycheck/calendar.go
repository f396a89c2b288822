package querycheck

import (
	"fmt"
	"math"
	"slices"
	"time"
)

// unit is the length of a period. A smaller one is finer.
type unit int

const (
	day unit = iota + 1
	week
	month
	quarter
	year
)

var unitNames = []string{day: "day", week: "week", month: "month", quarter: "quarter", year: "year"}

func (u unit) String() string { return unitNames[u] }

// start returns the start of the period that holds t.
func (u unit) start(t time.Time) time.Time {
	y, m, d := t.Date()
	switch u {
	case week:
		d -= (int(t.Weekday()) + 6) % 7
	case month:
		d = 1
	case quarter:
		m, d = m-(m-1)%3, 1
	case year:
		m, d = 1, 1
	}
	return time.Date(y, m, d, 0, 0, 0, 0, time.UTC)
}

// next returns the start of the period after the one that starts at t.
func (u unit) next(t time.Time) time.Time {
	return t.AddDate(0, []int{month: 1, quarter: 3, year: 12}[u], []int{day: 1, week: 7, year: 0}[u])
}

// tick is the step in which a period's coverage is measured.
func (u unit) tick() (name string, length time.Duration) {
	if u == day {
		return "hour", time.Hour
	}
	return "day", 24 * time.Hour
}

// leastMissing is the share of a period that must be missing. Days differ more, by their opening hours.
func (u unit) leastMissing() float64 {
	if u == day {
		return 0.25
	}
	return 0.06
}

func (u unit) label(start time.Time) string {
	switch u {
	case year:
		return start.Format("2006")
	case quarter:
		return fmt.Sprintf("Q%d %d", (start.Month()+2)/3, start.Year())
	case month:
		return start.Format("January 2006")
	case week:
		return "the week of " + start.Format(time.DateOnly)
	default:
		return start.Format(time.DateOnly)
	}
}

// period is one period, with the first and last tick in it that has data.
type period struct{ start, first, last time.Time }

// coverage is how some dates fill their periods.
type coverage struct {
	unit    unit
	periods []period
	// closed marks the weekdays that never have data, and so are never missing.
	closed [7]bool
	// spacing is the longest step between ticks that is no surprise, or 0 if the ticks are too few to tell.
	spacing float64
}

// cover takes distinct ticks in order.
func cover(u unit, ticks []time.Time) *coverage {
	c := &coverage{unit: u}
	const days = 24 * time.Hour
	if n := len(ticks); u != day && n >= 10 && ticks[n-1].Sub(ticks[0]) <= time.Duration(min(n, 10_000))*7*days {
		c.closed = [7]bool{true, true, true, true, true, true, true}
		for _, t := range ticks {
			c.closed[t.Weekday()] = false
		}
	}
	var steps []float64
	for i, t := range ticks {
		if i > 0 {
			steps = append(steps, c.between(ticks[i-1], t))
		}
		if n := len(c.periods); n > 0 && c.periods[n-1].start.Equal(u.start(t)) {
			c.periods[n-1].last = t
		} else {
			c.periods = append(c.periods, period{u.start(t), t, t})
		}
	}
	if len(steps) >= 4 && len(c.periods) < len(ticks) {
		c.spacing = usualSpacing(steps)
	}
	return c
}

func usualSpacing(steps []float64) float64 {
	longest := quantile(steps, 0.98)
	if longest <= 1.15*quantile(steps, 0.02) {
		return longest // As regular as months are.
	}
	// Dates that come at random leave longer gaps than any seen so far. This one comes once in 200 times.
	span := 2.0
	for _, step := range steps {
		span += min(step, longest)
	}
	spacing := max(longest, math.Log(0.005)/math.Log(1-float64(len(steps))/span))
	if len(steps) >= 20 {
		// So many steps show it if the dates are steadier than chance.
		return min(spacing, 1.5*slices.Max(steps))
	}
	return spacing
}

// wraps reports whether some time of the year occurs twice.
func (c *coverage) wraps() bool {
	n := len(c.periods)
	return n > 0 && !c.periods[n-1].start.Before(c.periods[0].start.AddDate(1, 0, 0))
}

// unevenYears returns the whole years in a run of months or quarters that has a part of a year left over.
// It returns 0 for any other, and for so many years that one more hardly shows.
func (c *coverage) unevenYears() int {
	const manyYears = 8
	n, perYear := len(c.periods), []int{month: 12, quarter: 4, year: 0}[c.unit]
	for i := 1; i < n; i++ {
		if !c.unit.next(c.periods[i-1].start).Equal(c.periods[i].start) {
			return 0
		}
	}
	if perYear == 0 || n%perYear == 0 || n/perYear >= manyYears {
		return 0
	}
	return n / perYear
}

func quantile(values []float64, q float64) float64 {
	return slices.Sorted(slices.Values(values))[int(q*float64(len(values)))]
}

// between counts the open ticks from one time up to another.
func (c *coverage) between(from, to time.Time) (n float64) {
	_, tick := c.unit.tick()
	for t := from; t.Before(to); t = t.Add(tick) {
		if !c.closed[t.Weekday()] {
			n++
		}
	}
	return n
}

// split returns the ticks of a period that lie outside its data at one end, and the rest.
func (c *coverage) split(p period, atEnd bool) (outside, rest float64) {
	all := c.between(p.start, c.unit.next(p.start))
	if outside = c.between(p.start, p.first); atEnd {
		outside = all - c.between(p.start, p.last) - 1
	}
	return outside, all - outside
}

// shortfall returns the ticks that a period lacks at one end beyond what the others lack, or 0 if they are few.
func (c *coverage) shortfall(p period, atEnd bool) float64 {
	var outsides, rests []float64
	for _, other := range c.periods {
		if other != p {
			outside, rest := c.split(other, atEnd)
			outsides, rests = append(outsides, outside), append(rests, rest)
		}
	}
	if len(outsides) == 0 {
		return 0
	}
	// Periods differ in length, so those cut alike may agree when measured from either end.
	outside, rest := c.split(p, atEnd)
	missing := min(outside-quantile(outsides, 0.5), quantile(rests, 0.5)-rest)
	if missing < c.unit.leastMissing()*(outside+rest) {
		return 0
	}
	return missing
}

// partial returns the first or last period, and whether it lacks more than the spacing of the dates explains.
func (c *coverage) partial(atEnd bool) (period, bool) {
	if len(c.periods) < 2 || c.spacing == 0 {
		return period{}, false
	}
	p := c.periods[0]
	if atEnd {
		p = c.periods[len(c.periods)-1]
	}
	outside, _ := c.split(p, atEnd)
	return p, outside >= c.spacing && c.shortfall(p, atEnd) >= 0.7*c.spacing
}
