package display

import (
	"cmp"
	"fmt"
	"html"
	"math"
	"slices"
	"strings"

	"scaup/internal/table"
)

// profileValueLength is the number of characters that a profile shows of one value.
const profileValueLength = 32

// Share writes part of whole as a percentage that never rounds to none or to all.
func Share[N int64 | float64](part, whole N) string {
	percent := 100 * float64(part) / float64(cmp.Or(whole, 1))
	switch {
	case part > 0 && percent < 0.1:
		return "<0.1%"
	case part < whole && percent > 99.9:
		return ">99.9%"
	default:
		return strings.TrimSuffix(fmt.Sprintf("%.1f", percent), ".0") + "%"
	}
}

// DistinctText is the distinct count, with a tilde if it is an estimate.
func DistinctText(c table.ColumnProfile) string {
	if c.Estimated {
		return "~" + Thousands(c.Distinct)
	}
	return Thousands(c.Distinct)
}

// RangeText is "least to greatest", or empty.
func RangeText(c table.ColumnProfile) string {
	if c.Min.Null {
		return ""
	}
	return profileValue(c.Min.Text) + " to " + profileValue(c.Max.Text)
}

// TopText lists the most frequent values with their shares of rows.
func TopText(c table.ColumnProfile, rows int64) string {
	parts := make([]string, len(c.Top))
	for i, top := range c.Top {
		parts[i] = profileValue(top.Value) + " (" + Share(top.Count, rows) + ")"
	}
	return strings.Join(parts, ", ")
}

func profileValue(value string) string {
	text := oneLine(Ellipsis(value, profileValueLength))
	if text == "" || needsQuotes(text) {
		return "'" + text + "'"
	}
	return text
}

// Profile shows a row for each column.
func Profile(p *table.Profile) Bundle {
	drawn := profileSheet(p, func([]int64) string { return "" })
	drawn.lastCellHTML = func(row int) string { return distributionHTML(p.Columns[row], p.Rows) }
	return Bundle{Data: map[string]any{
		"text/html": drawn.html(),
		// LaTeX's fonts lack the blocks of a sparkline.
		"text/markdown": profileSheet(p, binCounts).spell().markdown(),
		"text/plain":    profileSheet(p, sparkline).spell().plain(),
	}}
}

func profileSheet(p *table.Profile, histogram func([]int64) string) sheet {
	s := listingSheet([]string{"column", "type", "missing", "distinct", "range", "distribution"}, nil)
	s.numeric[2], s.numeric[3] = true, true
	s.footer = Count(p.Rows, "row") + separator + Count(len(p.Columns), "column")
	for _, c := range p.Columns {
		distribution := TopText(c, p.Rows)
		if len(c.Bins) > 0 {
			distribution = histogram(c.Bins)
		}
		s.addRow(c.Name, Ellipsis(c.Type, 2*maxTypeLength), Share(c.Missing, p.Rows), DistinctText(c), RangeText(c), distribution)
	}
	return s
}

func binCounts(bins []int64) string { return "histogram " + fmt.Sprint(bins) }

// barHeight scales a count to steps, and keeps one that is not zero visible.
func barHeight(count int64, bins []int64, steps int) int {
	return int(math.Ceil(float64(count) / float64(max(slices.Max(bins), 1)) * float64(steps)))
}

func sparkline(bins []int64) string {
	blocks := []rune("·▁▂▃▄▅▆▇█")
	line := make([]rune, len(bins))
	for i, count := range bins {
		line[i] = blocks[barHeight(count, bins, len(blocks)-1)]
	}
	return string(line)
}

// distributionHTML draws with plain boxes, because an untrusted notebook drops SVG.
func distributionHTML(c table.ColumnProfile, rows int64) string {
	const width, height = 168, 26
	var b strings.Builder
	if len(c.Bins) > 0 {
		fmt.Fprintf(&b, `<div style="display:flex;width:%dpx;height:%dpx">`, width, height)
		for _, count := range c.Bins {
			fmt.Fprintf(&b, `<div title="%s" style="width:100%%;margin:%dpx 1px 0 0;background-color:%s"></div>`,
				Count(count, "row"), height-barHeight(count, c.Bins, height), accentColor)
		}
		b.WriteString(`</div>`)
	}
	for _, top := range c.Top {
		fmt.Fprintf(&b, `<div title="%s" style="font-size:11px;white-space:pre">`+
			`<div style="display:inline-block;width:50px;background-color:%s">`+
			`<div style="width:%dpx;height:7px;background-color:%s"></div></div> %s <span style="%s">%s</span></div>`,
			Count(top.Count, "row"), borderColor, barHeight(top.Count, []int64{rows}, 50), accentColor,
			html.EscapeString(profileValue(top.Value)), mutedStyle, html.EscapeString(Share(top.Count, rows)))
	}
	return b.String()
}
