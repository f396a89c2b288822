package scale

import (
	"math"
	"strconv"
	"strings"

	"scaup/display"
)

// Tick is a labelled place on an axis.
type Tick struct {
	At    float64
	Label string
	// Context is a second line, such as the year under a month. It is given where it changes.
	Context string
}

// within returns the starts of the intervals that lie from lo to hi.
func (s Step) within(lo, hi float64) []float64 {
	var starts []float64
	first := s.Index(lo)
	for i := range int(s.Index(hi)-first) + 1 {
		if v := s.At(first + float64(i)); v >= lo {
			starts = append(starts, v)
		}
	}
	return starts
}

// NumberTicks labels the round step's multiples from lo to hi, all in one form: 1,500, or 1.5M, or 1.5e+18.
// Years get no thousands mark.
func NumberTicks(step Step, lo, hi float64, years bool) []Tick {
	var ticks []Tick
	for _, v := range step.within(lo, hi) {
		label := tickLabel(v, step.Size, max(-lo, hi))
		if years {
			label = strings.ReplaceAll(label, ",", "")
		}
		ticks = append(ticks, Tick{At: v, Label: label})
	}
	return ticks
}

func tickLabel(v, size, largest float64) string {
	if v == 0 {
		return "0"
	}
	if largest >= 1e15 || largest < 1e-5 {
		return minus(strconv.FormatFloat(v, 'g', 15, 64))
	}
	for i, unit := range []float64{1e12, 1e9, 1e6} {
		if largest >= unit && size >= unit/100 {
			return fixed(v/unit, decimals(size/unit)) + "TBM"[i:i+1]
		}
	}
	return fixed(v, decimals(size))
}

// LogTicks labels round numbers from lo to hi, which are positive: at most about n powers of ten, with
// their doubles and fives if there is room. It returns nil if that gives too few.
func LogTicks(lo, hi, n float64) []Tick {
	first, last := math.Floor(math.Log10(lo)), math.Ceil(math.Log10(hi))
	factors, decades := []float64{1}, math.Log10(hi/lo)
	if 3*decades <= n || decades < 2 {
		factors = []float64{1, 2, 5}
	}
	var ticks []Tick
	for power := first; power <= last; power += math.Ceil(decades / max(n, 2)) {
		for _, factor := range factors {
			if v := roundNumber(factor, power); v >= lo && v <= hi {
				ticks = append(ticks, Tick{At: v, Label: tickLabel(v, v, v)})
			}
		}
	}
	if len(ticks) < 3 && decades < 2 {
		return nil
	}
	return ticks
}

// LogBounds widens lo and hi, which are positive, to 1, 2 or 5 times a power of ten.
func LogBounds(lo, hi float64) (from, to float64) {
	power := math.Floor(math.Log10(lo) + Slack)
	for _, factor := range []float64{1, 2, 5} {
		if v := roundNumber(factor, power); v <= lo || factor == 1 {
			from = min(v, lo)
		}
	}
	return from, max(hi, Round(hi).Size)
}

// roundNumber is factor × 10^power without the error of a multiplication.
func roundNumber(factor, power float64) float64 {
	v, _ := strconv.ParseFloat(strconv.Itoa(int(factor))+"e"+strconv.Itoa(int(power)), 64)
	return v
}

// TimeTicks labels the calendar step's starts from lo to hi.
func TimeTicks(step Step, lo, hi float64) []Tick {
	label, context := "15:04:05.000", "Jan 2, 2006"
	switch {
	case step.Months >= 12:
		label, context = "2006", ""
	case step.Months > 0:
		label, context = "Jan", "2006"
	case step.Size >= day:
		label, context = "Jan 2", "2006"
	case step.Size >= minute:
		label = "15:04"
	case step.Size >= second:
		label = "15:04:05"
	}
	var ticks []Tick
	var previous string
	for _, v := range step.within(lo, hi) {
		tick := Tick{At: v, Label: Time(v).Format(label)}
		if current := Time(v).Format(context); current != previous {
			tick.Context, previous = current, current
		}
		ticks = append(ticks, tick)
	}
	return ticks
}

// TimeLayout returns the shortest layout for time.Format that tells these times apart.
// The first or last days of several months stand for their months.
func TimeLayout(values []float64) string {
	switch several := len(values) > 1; {
	case several && allStart(Step{Months: 12}, values):
		return "2006"
	case several && (allStart(Step{Months: 1}, values) || allStart(Step{Months: 1, Day: 31}, values)):
		return "Jan 2006"
	case allStart(Step{Size: day}, values):
		return "2006-01-02"
	case allStart(Step{Size: minute}, values):
		return "2006-01-02 15:04"
	default:
		return "2006-01-02 15:04:05.999999"
	}
}

// Number writes v for prose, with thousands marks: to six significant digits, or to the hundredth if that is finer.
func Number(v float64) string {
	size := math.Abs(v)
	if size == 0 {
		return "0"
	}
	if size >= 1e15 || size < 1e-5 {
		return strconv.FormatFloat(v, 'g', 6, 64)
	}
	text := strconv.FormatFloat(v, 'f', max(2, decimals(size/1e5)), 64)
	return display.Grouped(strings.TrimSuffix(strings.TrimRight(text, "0"), "."))
}

func fixed(v float64, digits int) string {
	return minus(display.Grouped(strconv.FormatFloat(v, 'f', digits, 64)))
}

func minus(text string) string {
	if rest, negative := strings.CutPrefix(text, "-"); negative {
		return "−" + rest
	}
	return text
}
