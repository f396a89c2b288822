package plot

import (
	"math"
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

// ticked reports whether short marks tie the labels to their places.
func (a axis) ticked() bool {
	return !a.gridded && (a.Scale != Category || len(a.ticks) < len(a.Levels))
}

// share returns how far along the axis v lies, from 0 to 1.
func (a axis) share(v float64) float64 { return (v - a.lo) / (a.hi - a.lo) }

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

// padded returns e with a share of its length added at each end, or some room if it has no length.
func (e extent) padded(f Field, share float64) extent {
	room := (e.hi - e.lo) * share
	switch {
	case !scale.Flat(e.lo, e.hi):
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
	if across {
		room = l.fonts.widest(f.Levels, labelStyle) + 8
		if a.slanted = room > band && (!f.Sequence || room > maxSlantedWidth); a.slanted {
			room, width = lineHeight, maxSlantedWidth
		}
	}
	for i := 0; i < len(f.Levels); i += int(math.Ceil(room / band)) {
		a.ticks = append(a.ticks, scale.Tick{At: a.centre(float64(i)), Label: l.fonts.fit(f.Levels[i], labelStyle, width)})
	}
	return a
}

// continuousAxis puts round ticks along e. If rounded, a number axis grows to end on ticks.
func (l *layout) continuousAxis(f Field, e extent, length float64, across, rounded bool) axis {
	e = e.padded(f, 0)
	for room := 32.0; ; room *= 1.2 {
		a := tickedAxis(f, e, (e.hi-e.lo)*room/length, rounded)
		if !across || len(a.ticks) <= 2 {
			return a
		}
		if gap := length * a.share(a.lo+a.ticks[1].At-a.ticks[0].At); gap >= max(l.fonts.widest(a.labels(), labelStyle)+18, 44) {
			return a
		}
	}
}

func tickedAxis(f Field, e extent, size float64, rounded bool) axis {
	a := axis{Field: f, lo: e.lo, hi: e.hi}
	if f.Scale == Time {
		if f.Whole {
			size = max(size, oneDay)
		}
		a.ticks = scale.TimeTicks(scale.Calendar(size), a.lo, a.hi)
		return a
	}
	if f.Whole {
		size = max(size, 1)
	}
	step := scale.Round(size)
	if rounded {
		a.lo, a.hi = step.At(step.Index(e.lo)), step.At(-step.Index(-e.hi))
	}
	a.ticks = scale.NumberTicks(step, a.lo, a.hi, f.Years)
	return a
}
