package chart

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"scaup/display/scale"
)

// calendar is how a column of text spells months, weekdays or dates. A nil one stands for any other column.
type calendar struct {
	// names is the cycle of months or weekdays, or else layout is that of the dates.
	names  []string
	layout string
	// short names have three letters.
	short bool
}

var (
	monthNames   = strings.Fields("January February March April May June July August September October November December")
	weekdayNames = strings.Fields("Monday Tuesday Wednesday Thursday Friday Saturday Sunday")
)

// readCalendar finds the calendar that all the levels are in, if any, and gives them their places in it.
func readCalendar(levels []level) *calendar {
	for _, c := range []*calendar{{names: monthNames}, {names: weekdayNames}, {layout: "2006-01"}, {layout: time.DateOnly}, {layout: "Jan 2006"}, {layout: "January 2006"}} {
		if slices.ContainsFunc(levels, func(l level) bool { return !l.text.Null && math.IsNaN(c.place(l.text.Text)) }) {
			continue
		}
		for i, l := range levels {
			if levels[i].rank = math.Inf(1); !l.text.Null {
				levels[i].rank = c.place(l.text.Text)
				c.short = c.short || c.named() && len(l.text.Text) < len(c.names[int(levels[i].rank)])
			}
			// A weekday with no rows is most often a day off, and no gap.
			if len(c.names) != len(weekdayNames) && !l.text.Null {
				levels[i].position = levels[i].rank
			}
		}
		return c
	}
	return nil
}

// place returns the number of a name, which may be cut to three letters or more, or the time of a date. It is NaN for other text.
func (c *calendar) place(text string) float64 {
	if t, err := time.Parse(c.layout, text); err == nil && !c.named() {
		return float64(t.UnixMilli())
	}
	text = strings.ToLower(strings.Trim(text, " ."))
	for i, name := range c.names {
		if len(text) >= 3 && strings.HasPrefix(strings.ToLower(name), text) {
			return float64(i)
		}
	}
	return math.NaN()
}

// text spells a place that no row has.
func (c *calendar) text(place float64) string {
	switch {
	case c == nil:
		return fmt.Sprintf("%.0f", place)
	case !c.named():
		return scale.Time(place).Format(c.layout)
	case c.short:
		return c.names[int(place)][:3]
	default:
		return c.names[int(place)]
	}
}

func (c *calendar) named() bool { return c != nil && c.names != nil }

// alphabetical reports whether names came sorted as text, which says nothing of how they should be drawn.
func (c *calendar) alphabetical(levels []level, order []int) bool {
	return c != nil && slices.IsSortedFunc(order, func(a, b int) int { return strings.Compare(levels[a].text.Text, levels[b].text.Text) })
}

// wraps reports whether names come in calendar order from another start, as in a week from Sunday or a fiscal year.
func (c *calendar) wraps(levels []level, order []int) bool {
	if !c.named() || len(order) == 0 || slices.ContainsFunc(levels, func(l level) bool { return l.text.Null }) {
		return false
	}
	var ranks []float64
	var length float64
	for i, index := range order {
		if ranks = append(ranks, levels[index].rank); i > 0 {
			length += math.Mod(ranks[i]-ranks[i-1]+float64(len(c.names)), float64(len(c.names)))
		}
	}
	// GROUP BY often gives weekdays in the order of the data's first week, which may start on any day.
	const saturday = 5
	if len(c.names) == len(weekdayNames) && ranks[0] < saturday {
		return false
	}
	unbroken := int(length) == len(order)-1
	return !slices.IsSorted(ranks) && length <= slices.Max(ranks)-slices.Min(ranks) && (unbroken || !c.alphabetical(levels, order))
}
