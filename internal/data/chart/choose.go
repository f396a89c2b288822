package chart

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"scaup/display/plot"
	"scaup/internal/sql/sqltext"
	"scaup/internal/table"
)

// peekRows is how many rows are read to judge what a column is like.
const peekRows = 5000

// choose finds the columns that the spec names, and picks the kind and the columns that it leaves open.
func (j *job) choose(ctx context.Context) error {
	if err := j.findColumns(); err != nil {
		return err
	}
	open := j.x == nil && j.y == nil
	if j.spec.Kind = cmp.Or(j.spec.Kind, j.spec.impliedKind()); j.spec.Kind == "" {
		if err := j.chooseKind(ctx); err != nil {
			return err
		}
	}
	if err := j.chooseColumns(ctx); err != nil {
		return err
	}
	if open && j.color == nil && j.x != nil && slices.Contains([]plot.Kind{plot.Bar, plot.Line, plot.Area, plot.Scatter}, j.spec.Kind) {
		if err := j.chooseColor(ctx); err != nil {
			return err
		}
	}
	if err := j.check(); err != nil {
		return err
	}
	return j.checkOptions()
}

func (j *job) findColumns() (err error) {
	if j.x, err = j.find("x", j.spec.X); err != nil {
		return err
	}
	if j.color, err = j.find("color", j.spec.Color); err != nil {
		return err
	}
	if j.facet, err = j.find("facet", j.spec.Facet); err != nil {
		return err
	}
	if err := j.findLayerColumns(); err != nil {
		return err
	}
	if j.y, err = j.find("y", j.spec.Y); err != nil && strings.Contains(j.spec.Y, ",") {
		return j.unpivot(strings.Split(j.spec.Y, ","))
	}
	return err
}

// unpivot turns several value columns into one, with a colour for each.
func (j *job) unpivot(names []string) error {
	if j.color != nil || j.spec.Kind == plot.Heatmap || j.spec.Kind == plot.Pie {
		return errors.New("several --y columns are told apart by colour, so they go with no --color, heatmap or pie. Use --facet, or one column")
	}
	var values, labels, headings []string
	for i, name := range names {
		c, err := j.find("y", cmp.Or(strings.TrimSpace(name), ","))
		if err != nil {
			return err
		}
		if c.scale != plot.Number {
			return notNumeric("y", c)
		}
		names[i], values, labels = c.Name, append(values, c.raw()), append(labels, sqltext.Literal(c.heading))
		j.listed, headings = append(j.listed, c), append(headings, c.heading)
	}
	j.from = fmt.Sprintf("(SELECT *, unnest([%s]) AS measured, unnest([%s]) AS series FROM %s)", strings.Join(values, ", "), strings.Join(labels, ", "), j.from)
	j.y = &column{Column: table.Column{Name: strings.Join(names, ", "), Type: "DOUBLE"}, sql: "measured", scale: plot.Number, heading: strings.Join(headings, ", ")}
	if !slices.ContainsFunc(j.listed, func(c *column) bool { return c.format != j.listed[0].format }) {
		j.y.format = j.listed[0].format
	}
	j.color = &column{Column: table.Column{Name: "Series", Type: "VARCHAR"}, sql: "series", scale: plot.Category, listed: true, heading: "Series"}
	return nil
}

// free returns the columns of some sort that have no part in the chart yet.
func (j *job) free(sort func(*column) bool) []*column {
	return slices.DeleteFunc(slices.Clone(j.columns), func(c *column) bool {
		return !sort(c) || slices.Contains([]*column{j.x, j.y, j.color, j.facet, j.line, j.size, j.low, j.high}, c)
	})
}

// first returns the first free column of the first sort that has one.
func (j *job) first(sorts ...func(*column) bool) *column {
	for _, sort := range sorts {
		if found := j.free(sort); len(found) > 0 {
			return found[0]
		}
	}
	return nil
}

func categorical(c *column) bool { return c.scale == plot.Category }
func numeric(c *column) bool     { return c.scale == plot.Number }
func anything(*column) bool      { return true }

// peek returns the number of rows at the top of the source, and of different values of c among them.
func (j *job) peek(ctx context.Context, c *column) (rows, distinct int, err error) {
	counts, err := j.numbers(ctx, "SELECT count(*), count(DISTINCT hash(v)) FROM (SELECT %s AS v FROM %s LIMIT %d)", c.level(), j.from, peekRows)
	if err != nil {
		return 0, 0, err
	}
	return int(counts[0][0]), int(counts[0][1]), nil
}

func (j *job) chooseKind(ctx context.Context) error {
	x := cmp.Or(j.x, j.first((*column).temporal, categorical))
	values := len(j.free((*column).measure))
	if j.y != nil {
		values++
	}
	if x == nil && values == 1 && len(j.columns) == 2 {
		x = j.first((*column).identifier)
	}
	if x == nil && values > 1 {
		x = j.first((*column).measure)
		values--
	} else if x == nil || j.spec.Bins > 0 || x == j.x && j.y == nil && x.measure() && j.spec.Agg == "" {
		j.spec.Kind = plot.Histogram
		return nil
	}
	rows, distinct, err := j.peek(ctx, x)
	switch {
	case j.spec.Stack != "":
		j.spec.Kind = plot.Bar
	case x.temporal() && values > 0 && distinct > 2:
		j.spec.Kind = plot.Line
	case x.scale == plot.Time && values == 0:
		j.spec.Kind = plot.Histogram
	case x.measure() && j.spec.Agg == "" && (!x.whole() || distinct < rows || rows > maxCategories):
		j.spec.Kind = plot.Scatter
	default:
		j.spec.Kind = plot.Bar
	}
	return err
}

func (j *job) chooseColumns(ctx context.Context) error {
	measure, temporal, identifier := (*column).measure, (*column).temporal, (*column).identifier
	named := j.x != nil
	switch j.spec.Kind {
	case plot.Histogram:
		if j.x == nil {
			j.x, j.y = cmp.Or(j.y, j.first(measure, temporal, numeric, anything)), nil
		}
		return nil
	case plot.Scatter:
		j.x = cmp.Or(j.x, j.first(measure, temporal, anything))
		if j.y = cmp.Or(j.y, j.first(measure)); j.y == nil && !named {
			j.x, j.y = j.first(temporal, anything), j.x
		}
		j.y = cmp.Or(j.y, j.first(anything))
		return nil
	case plot.Heatmap:
		j.x = cmp.Or(j.x, j.first(temporal, categorical, anything))
		j.y = cmp.Or(j.y, j.first(categorical, temporal, anything))
		if values := j.free(measure); j.color == nil && len(values) == 1 && j.spec.Agg != "count" && !j.x.measure() && !j.y.measure() {
			j.color = values[0]
		}
		return nil
	case plot.Box:
		if j.x.is(plot.Number) && (j.y.is(plot.Category) || j.y == nil && j.x.measure()) {
			j.x, j.y = j.y, j.x
		} else if j.x == nil && j.y == nil {
			j.x = j.first(categorical)
		}
		j.y = cmp.Or(j.y, j.first(measure, numeric))
		return nil
	case plot.Line, plot.Area:
		j.x = cmp.Or(j.x, j.first(temporal, categorical, identifier, anything))
	case plot.Bar, plot.Pie:
		if j.spec.Kind == plot.Pie && (j.x == nil || j.x == j.color) {
			j.x, j.color = j.color, nil
		}
		// There is only one way to read a number for the category and a name for the value.
		if j.x.is(plot.Number) && j.y.is(plot.Category) && j.spec.Agg != "count" {
			j.x, j.y = j.y, j.x
		}
		j.x = cmp.Or(j.x, j.first(categorical, temporal, identifier, anything), j.color)
	}
	return j.chooseValue(ctx, named)
}

// chooseValue picks what is added up. Rows are counted if nothing is, or if the user named
// only a category of a table in which several columns might be meant.
func (j *job) chooseValue(ctx context.Context, named bool) error {
	if j.y != nil || j.x == nil || j.spec.Agg == "count" {
		return nil
	}
	values := j.free((*column).measure)
	if len(values) > 1 && named && j.spec.Agg == "" && j.color == nil {
		if rows, distinct, err := j.peek(ctx, j.x); err != nil || distinct < rows {
			return err
		}
	}
	j.y = cmp.Or(values...)
	return nil
}

// chooseColor tells apart the rows that share an x by the next category, if that has few values.
func (j *job) chooseColor(ctx context.Context) error {
	candidate := j.first(categorical)
	if candidate == nil {
		return nil
	}
	rows, places, err := j.peek(ctx, j.x)
	if err != nil || places == rows && j.spec.Kind != plot.Scatter {
		return err
	}
	_, colors, err := j.peek(ctx, candidate)
	if colors > 1 && colors <= plot.MaxColors {
		j.color = candidate
	}
	return err
}

// check refuses what the kind cannot draw, and flags that it would ignore.
func (j *job) check() error {
	kind, agg := j.spec.Kind, j.spec.Agg
	flag, value := "y", j.y
	if kind == plot.Heatmap {
		flag, value = "color", j.color
	}
	switch {
	case j.x == nil && kind != plot.Box:
		return fmt.Errorf("a %s chart needs a column for --x", kind)
	case j.y == nil && (kind == plot.Scatter || kind == plot.Heatmap || kind == plot.Box):
		return fmt.Errorf("a %s chart needs a column for --y", kind)
	case agg != "" && (kind == plot.Scatter || kind == plot.Box):
		return fmt.Errorf("a %s chart takes no --agg. Group the rows in SQL first", kind)
	case j.spec.Bins > 0 && kind != plot.Histogram && kind != plot.Heatmap:
		return fmt.Errorf("--bins is for a histogram or a heatmap, not a %s chart", kind)
	case kind == plot.Histogram && j.x.scale == plot.Category:
		return fmt.Errorf("a histogram needs numbers or dates, and %s is %s. A bar chart counts its values", j.x.Name, j.x.Type)
	case kind == plot.Pie && j.color != nil:
		return errors.New("a pie's colours are its slices, so it takes no other --color. Use --facet for a pie of each")
	case value == nil && agg != "" && agg != "count":
		return fmt.Errorf("--agg %s needs a column of numbers for --%s", agg, flag)
	case value != nil && value.scale != plot.Number && agg != "count" && kind != plot.Scatter:
		return notNumeric(flag, value)
	}
	return nil
}

func notNumeric(flag string, c *column) error {
	return fmt.Errorf("--%s needs numbers, and %s is %s. Cast it in SQL, or count it with --agg count", flag, c.Name, c.Type)
}
