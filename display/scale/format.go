package scale

import (
	"math"
	"slices"
	"strconv"

	"scaup/internal/table/cellfmt"
)

// Formatted writes a number or a time in a format of package cellfmt.
func Formatted(v float64, spec string, times bool) string {
	if times {
		return cellfmt.Lenient(spec)(Time(v).Format("2006-01-02 15:04:05"))
	}
	return cellfmt.Lenient(spec)(strconv.FormatFloat(v, 'g', -1, 64))
}

// Relabel writes ticks in a format. Numbers keep its signs and units, with the decimals that the ticks need.
// The labels stay as they are if the format would make two alike.
func Relabel(ticks []Tick, spec string, times bool) []Tick {
	if spec == "" {
		return ticks
	}
	relabelled := make([]Tick, len(ticks))
	for i, tick := range ticks {
		label := Formatted(tick.At, tickSpec(spec, ticks, tick.At), times)
		if slices.ContainsFunc(relabelled[:i], func(t Tick) bool { return t.Label == label }) {
			return ticks
		}
		relabelled[i] = Tick{At: tick.At, Label: label}
	}
	return relabelled
}

func tickSpec(spec string, ticks []Tick, at float64) string {
	n, ok := cellfmt.ParseNumber(spec)
	if !ok || len(ticks) < 2 {
		return spec
	}
	if n.Sign == "" || at == 0 {
		n.Sign = "−"
	}
	if n.Compact {
		shortest, _ := cellfmt.ParseNumber("compact")
		n.Places, n.Point = shortest.Places, ""
		return n.String()
	}
	// On a log axis, the first tick is smaller than the first gap.
	size := ticks[1].At - ticks[0].At
	if first := math.Abs(ticks[0].At); first > 0 {
		size = min(size, first)
	}
	if size *= math.Pow10(n.Shift); n.Percent {
		size *= 100
	}
	n.Places = min(decimals(size*(1+1e-6)), 20)
	return n.String()
}
