package chart

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"scaup/display"
	"scaup/display/plot"
	"scaup/internal/table"
	"scaup/internal/table/cellfmt"
	"scaup/internal/text/lazy"
	"scaup/internal/text/suggest"
)

// largest is the size past which a number counts as infinite, so that sums and spans cannot overflow.
const largest = 1e290

// column is a column of the source, or one made from several.
type column struct {
	table.Column
	sql   string
	scale plot.Scale
	// listed says that the values are names that the user gave, in the user's order.
	listed bool
	// heading and format are how it reads, and labelled says that the user chose the heading.
	heading, format string
	labelled        bool
	// condition, if set, is SQL that holds for the rows in which the value has a place on its axis.
	condition string
	// log says that its axis is logarithmic.
	log bool
}

// rename gives the source's columns plain names, so that no name of the user's can clash with one of the chart's.
func rename(source string, described []table.Column, formats cellfmt.Set) (columns []*column, from string) {
	names := make([]string, len(described))
	for i, d := range described {
		names[i] = fmt.Sprintf("c%d", i)
		c := &column{Column: d, sql: names[i], scale: plot.Category}
		c.heading, c.format, c.labelled = formats.Heading(d.Name), formats.Spec(d), formats.Rule(d.Name).Label != ""
		switch {
		case d.Numeric():
			c.scale = plot.Number
		case d.Type == "DATE" || strings.HasPrefix(d.Type, "TIMESTAMP") && !strings.HasSuffix(d.Type, "]"):
			c.scale = plot.Time
		}
		columns = append(columns, c)
	}
	return columns, fmt.Sprintf("%s AS charted(%s)", source, strings.Join(names, ", "))
}

// find returns the column with this name in any case, or nil for no name.
func (j *job) find(flag, name string) (*column, error) {
	var names []string
	var found *column
	for _, c := range j.columns {
		if c.Name == name || strings.EqualFold(c.Name, name) && found == nil {
			found = c
		}
		names = append(names, c.Name)
	}
	if found != nil || name == "" {
		return found, nil
	}
	const maxNamed = 30
	hint := cmp.Or(aggregateHint(flag, name), suggest.Hint(name, names))
	if len(names) > maxNamed {
		names = append(names[:maxNamed], "…")
	}
	return nil, fmt.Errorf("there is no column %q for --%s.%s The columns are %s", name, flag, hint, strings.Join(names, ", "))
}

var aggregateCall = lazy.Regexp(`(?i)^(` + aggregates + `)\((.*)\)$`)

// aggregateHint rewrites --y avg(price), which habit from SQL writes.
func aggregateHint(flag, name string) string {
	switch call := aggregateCall().FindStringSubmatch(name); {
	case call == nil:
		return ""
	case call[2] == "*":
		return " Write --agg count in its place."
	default:
		return fmt.Sprintf(" Write --%s %s --agg %s.", flag, call[2], strings.ToLower(call[1]))
	}
}

func (c *column) is(scale plot.Scale) bool { return c != nil && c.scale == scale }

func (c *column) floating() bool {
	return c.Type == "DOUBLE" || c.Type == "FLOAT" || c.Type == "BIGNUM"
}

// clock is SQL for a time on the session's clock, and NULL if it is infinite or out of range.
func (c *column) clock() string {
	return fmt.Sprintf("CASE WHEN isfinite(TRY_CAST(%s AS TIMESTAMP)) THEN TRY_CAST(%[1]s AS TIMESTAMP) END", c.sql)
}

func (c *column) whole() bool {
	return c.Type == "DATE" || c.scale == plot.Number && (strings.Contains(c.Type, "INT") || strings.HasSuffix(c.Type, ",0)"))
}

// named reports whether the last word of an integer column's name is one of these.
func (c *column) named(words ...string) bool {
	parts := strings.FieldsFunc(strings.ToLower(c.Name), func(r rune) bool { return !unicode.IsLetter(r) })
	return c.scale == plot.Number && c.whole() && len(parts) > 0 && slices.Contains(words, parts[len(parts)-1])
}

func (c *column) identifier() bool { return c.named("id", "key", "code", "zip") }

func (c *column) temporal() bool {
	return c.scale == plot.Time || c.named("year", "yr", "quarter", "month", "week", "day", "hour")
}

// measure reports whether the column looks like something to add up or compare.
func (c *column) measure() bool { return c.scale == plot.Number && !c.identifier() && !c.temporal() }

// raw is SQL for a number or time as package scale holds it.
func (c *column) raw() string {
	if c.scale == plot.Time {
		return "(epoch_us(" + c.clock() + ") / 1000)"
	}
	return c.sql + "::DOUBLE"
}

// position is raw, and NULL for what has no place on an axis.
func (c *column) position() string {
	if c.condition != "" {
		return fmt.Sprintf("CASE WHEN %s THEN %s END", c.condition, c.raw())
	}
	if !c.floating() {
		return c.raw()
	}
	// DuckDB holds NaN to be the greatest number.
	return fmt.Sprintf("CASE WHEN abs(%s) < %s THEN %[1]s END", c.raw(), double(largest))
}

// within returns a copy of the column whose values have a place only from lo to hi.
func (c *column) within(lo, hi float64) *column {
	bounded := *c
	bounded.condition = fmt.Sprintf("%s BETWEEN %s AND %s", c.raw(), double(lo), double(hi))
	return &bounded
}

// onLogAxis returns a copy of the column whose values have a place only above zero.
func (c *column) onLogAxis() *column {
	positive := c.within(1/largest, largest)
	positive.log = true
	return positive
}

// level is SQL for the column as a category. What has an order of its own keeps it.
func (c *column) level() string {
	if c.scale != plot.Category || c.enum() {
		return c.sql
	}
	return c.sql + "::VARCHAR"
}

func (c *column) enum() bool { return strings.HasPrefix(c.Type, "ENUM") }

func (c *column) field() plot.Field {
	return plot.Field{
		Name: label(c.Name), Title: label(c.heading), Format: c.format, Scale: c.scale,
		Listed: c.listed, Whole: c.whole(), Years: c.named("year", "yr") || c.identifier(), Log: c.log,
	}
}

// label makes text fit to stand on one line of a chart.
func label(text string) string { return oneLine(text, maxLabel) }

func oneLine(text string, length int) string {
	return display.Ellipsis(strings.Join(strings.FieldsFunc(text, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }), " "), length)
}
