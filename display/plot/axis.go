package plot

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"time"

	"scaup/display/scale"
)

const (
	maxLabelWidth   = 230
	maxSlantedWidth = 130
	lineHeight      = 14
	oneDay          = float64(24 * time.Hour / time.Millisecond)
)

// axis maps a field onto a length. Level i of a category covers i to i+1.
type axis struct {
	Field
	lo, hi float64
	ticks  []scale.Tick
	// slanted labels are turned by 45 degrees.
	slanted bool
	// gridded axes have lines across the panel in place of a rule with tick marks.
	gridded bool
}

func (a axis) title() string {
	if a.Log && a.AxisTitle == "" {
		return a.Title + " (log scale)"
	}
	return cmp.Or(a.AxisTitle, a.Title)
}

// ticked reports whether short marks tie the labels to their places.
func (a axis) ticked() bool {
	return !a.gridded && (a.Scale != Category || len(a.ticks) < len(a.Levels))
}

// share returns how far along the axis v lies, from 0 to 1.
func (a axis) share(v float64) float64 {
	if a.Log {
		return (math.Log(v) - math.Log(a.lo)) / (math.Log(a.hi) - math.Log(a.lo))
	}
	return (v - a.lo) / (a.hi - a.lo)
}

func (a axis) clamp(v float64) float64 { return min(max(v, a.lo), a.hi) }

// centre returns where a point with the value v goes.
func (a axis) centre(v float64) float64 {
	if a.Scale == Category || !a.used() {
		return v + 0.5
	}
	return v
}

// span returns the interval that a mark with the value v fills.
func (a axis) span(v, end float64) (from, to float64) {
	if a.Binned {
		return v, end
	}
	return v, v + 1
}

func (a axis) labels() []string {
	var labels []string
	for _, tick := range a.ticks {
		labels = append(labels, tick.Label)
	}
	return labels
}

// extent is the least and the greatest of some values.
type extent struct {
	lo, hi float64
	seen   bool
}

func (e *extent) add(values ...float64) {
	for _, v := range values {
		if !e.seen {
			*e = extent{v, v, true}
		}
		e.lo, e.hi = min(e.lo, v), max(e.hi, v)
	}
}

// grown returns e with shares of its length, as f's axis measures it, added below and above.
func (e extent) grown(f Field, below, above float64) extent {
	if f.Log {
		return extent{e.lo / math.Pow(e.hi/e.lo, below), e.hi * math.Pow(e.hi/e.lo, above), true}
	}
	return extent{e.lo - (e.hi-e.lo)*below, e.hi + (e.hi-e.lo)*above, true}
}

// onSideOf keeps e from crossing zero where inner does not.
func (e extent) onSideOf(inner extent) extent {
	if inner.lo >= 0 {
		e.lo = max(e.lo, 0)
	} else if inner.hi <= 0 {
		e.hi = min(e.hi, 0)
	}
	return e
}

// padded returns e with a share of its length added at each end, or some room if it has no length.
func (e extent) padded(f Field, share float64) extent {
	var room float64
	switch {
	case !scale.Flat(e.lo, e.hi):
		return e.grown(f, share, share)
	case f.Scale == Time:
		room = oneDay
	case e.lo == 0:
		return extent{0, 1, true}
	case f.Years:
		room = 1
	default:
		room = math.Abs(e.lo) / 10
	}
	return extent{e.lo - room, e.hi + room, true}
}

// categoryAxis labels the levels along an axis of the given length, as many as have room.
func (l *layout) categoryAxis(f Field, length float64, across bool) axis {
	a := axis{Field: f, hi: float64(max(len(f.Levels), 1))}
	band := length / a.hi
	room, width := float64(lineHeight-1), float64(maxLabelWidth)
	names := f.Levels
	if across && f.Calendar && l.fonts.widest(names, labelStyle)+8 > band {
		names = abbreviated(names)
	}
	if across {
		room = l.fonts.widest(names, labelStyle) + 8
		if a.slanted = room > band && (!f.Sequence || room > maxSlantedWidth); a.slanted {
			room, width = lineHeight, maxSlantedWidth
		}
	}
	for i := 0; i < len(f.Levels); i += int(math.Ceil(room / band)) {
		a.ticks = append(a.ticks, scale.Tick{At: a.centre(float64(i)), Label: l.fonts.fit(names[i], labelStyle, width)})
	}
	return a
}

// abbreviated cuts the names of months or weekdays to three letters, and leaves "(null)" alone.
func abbreviated(names []string) []string {
	short := slices.Clone(names)
	for i, name := range names {
		if len(name) > 3 && !strings.Contains(name, "(") {
			short[i] = name[:3]
		}
	}
	return short
}

// continuousAxis puts round ticks along e. If rounded, a number axis grows to end on ticks.
func (l *layout) continuousAxis(f Field, e extent, length float64, across, rounded bool) axis {
	e = e.padded(f, 0)
	for room := 32.0; ; room *= 1.2 {
		a := l.tickedAxis(f, e, room/length, rounded)
		a.ticks = scale.Relabel(a.ticks, f.Format, f.Scale == Time)
		if !across || len(a.ticks) <= 2 || room > length {
			return a
		}
		if gap := length * (a.share(a.ticks[1].At) - a.share(a.ticks[0].At)); gap >= max(l.fonts.widest(a.labels(), labelStyle)+18, 44) {
			return a
		}
	}
}

// tickedAxis sets its ticks at least a share of its length apart.
func (l *layout) tickedAxis(f Field, e extent, share float64, rounded bool) axis {
	a, size := axis{Field: f, lo: e.lo, hi: e.hi}, (e.hi-e.lo)*share
	if f.Scale == Time {
		a.ticks = scale.TimeTicks(l.timeStep(f, size), a.lo, a.hi)
		return a
	}
	if f.Log {
		if rounded && e.hi > 3*e.lo {
			a.lo, a.hi = scale.LogBounds(e.lo, e.hi)
		}
		if a.ticks = scale.LogTicks(a.lo, a.hi, 1/share); a.ticks != nil {
			return a
		}
		size *= 2 // even steps crowd together at the top
	}
	if f.Whole {
		size = max(size, 1)
	}
	step := scale.Round(size)
	if rounded && !f.Log {
		a.lo, a.hi = step.At(step.Index(e.lo)), step.At(-step.Index(-e.hi))
	}
	a.ticks = scale.NumberTicks(step, a.lo, a.hi, f.Years)
	return a
}

// timeStep keeps the ticks of a monthly series on its own dates, so that January's last day does not stand over "Feb".
func (l *layout) timeStep(f Field, size float64) scale.Step {
	if f.Whole {
		size = max(size, oneDay)
	}
	if f.Name == l.X.Name && !f.Binned {
		var times []float64
		for _, m := range l.Marks {
			times = append(times, m.X)
		}
		slices.Sort(times)
		if series, ok := scale.Through(slices.Compact(times), true); ok && series.Months > 0 {
			return series.Multiple(size)
		}
	}
	return scale.Calendar(size)
}

// alignedAxis covers e with as many round steps as beside has, so that both share their grid lines.
func alignedAxis(f Field, e extent, beside axis) axis {
	e = e.padded(f, 0)
	steps := float64(max(len(beside.ticks)-1, 2))
	size := (e.hi - e.lo) / steps
	if f.Whole {
		size = max(size, 1)
	}
	for step := scale.Round(size); ; step = scale.Round(step.Size * 1.5) {
		first := step.Index(e.lo)
		if a := (axis{Field: f, lo: step.At(first), hi: step.At(first + steps)}); a.hi >= e.hi {
			a.ticks = scale.Relabel(scale.NumberTicks(step, a.lo, a.hi, f.Years), f.Format, false)
			return a
		}
	}
}
