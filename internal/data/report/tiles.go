package report

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"scaup/display"
	"scaup/internal/answer"
	"scaup/internal/data/report/formula"
	"scaup/internal/table"
	"scaup/internal/table/cellfmt"
)

var tileFlags = []string{"--from", "--label", "--note", "--change", "--good"}

// tileSet is a tiles block in the making.
type tileSet struct {
	tiles   []display.Tile
	queries []answer.Query
	// filled is set once a tile has a value.
	filled bool
}

func (r *run) showTiles(ctx context.Context, b block) error {
	sound := len(r.outdated)
	var set tileSet
	if err := eachLine(b, func(line string, number int) error { return r.addTiles(ctx, &set, line, number) }); err != nil {
		return err
	}
	switch {
	case len(set.tiles) == 0:
		return errors.New("give each tile a line, as in: now.revenue --from before.revenue")
	case !set.filled:
		r.showEmpty(noData)
	default:
		r.add(display.Tiles(set.tiles).ForReaders(display.Part{Tiles: set.tiles, Queries: set.queries}))
	}
	r.warnOutdated("tile", sound)
	return nil
}

// addTiles reads one line. A query's name alone stands for each column of its first row.
func (r *run) addTiles(ctx context.Context, set *tileSet, line string, number int) error {
	o, err := parseOptions(line, tileFlags)
	switch {
	case err != nil:
		return err
	case len(o.plain) != 1:
		return errors.New(`a tile is one value and its flags, as in: {{now.sales - now.costs}} --label "Net sales"`)
	case !slices.Contains([]string{"", "up", "down"}, o.value("--good")):
		return errors.New("--good takes up or down")
	case !slices.Contains([]string{"", "percent", "amount"}, o.value("--change")):
		return errors.New("--change takes percent or amount")
	case !o.has("--from") && (o.has("--good") || o.has("--change")):
		return errors.New("a change needs --from and the earlier value")
	}
	value, err := tileValue(o.plain[0])
	if err != nil {
		return err
	}
	values := []*formula.Placeholder{value}
	if q := r.tableOf(value); q != nil {
		result, err := r.result(ctx, q)
		if err != nil {
			return err
		}
		if values = nil; o.has("--label") && len(result.Columns) > 1 {
			return fmt.Errorf("--label is for one value, and %s has several columns. Name one, as in %[1]s.%s", q.name, result.Columns[0].Name)
		}
		for _, column := range result.Columns {
			values = append(values, &formula.Placeholder{Expr: formula.Expr{Ref: formula.Ref{Name: q.name, Row: value.Row, Where: value.Where, Column: column.Name}}})
		}
	}
	for _, value := range values {
		if err := r.addTile(ctx, set, value, o, number); err != nil {
			return err
		}
	}
	return nil
}

// tileValue reads a placeholder, whose braces may be left out.
func tileValue(word string) (*formula.Placeholder, error) {
	inner, braced := strings.CutPrefix(word, "{{")
	if !braced {
		inner += "}}"
	}
	p, rest, err := formula.Parse(inner)
	if err == nil && (rest != "" || p.Untraced != "" || p.Doubt != "" || p.While != nil || p.For != nil) {
		err = fmt.Errorf("%.60s is not one value. Put units into its format, as in {{now.mass:,.0f kg}}", word)
	}
	return p, err
}

func (r *run) addTile(ctx context.Context, set *tileSet, p *formula.Placeholder, o options, line int) error {
	now, err := r.figure(ctx, set, p)
	if err != nil {
		return err
	}
	name := now.Column.Name
	if p.IsRef() {
		name = cmp.Or(name, p.Column, p.Name)
	} else if !p.IsAggregate() {
		name = ""
	}
	tile := display.Tile{Label: cmp.Or(r.Formats.Rule(name).Label, display.Capitalized(r.Formats.Heading(name))), Value: noValue}
	if tile.Label, err = r.optionalText(ctx, o.value("--label"), line, tile.Label); err != nil {
		return err
	}
	if tile.Label == "" && !o.has("--label") && !now.Null {
		return fmt.Errorf("give {{%s}} a --label", p)
	}
	if tile.Note, err = r.optionalText(ctx, o.value("--note"), line, ""); err != nil {
		return err
	}
	format := cmp.Or(p.Format, r.tileFormat(name, now))
	if !now.Null {
		if tile.Value, err = now.Format(format); err != nil {
			return err
		}
		set.filled = true
	}
	if o.has("--from") {
		if err := r.compareTile(ctx, set, &tile, now, format, o); err != nil {
			return err
		}
	}
	set.tiles = append(set.tiles, tile)
	return nil
}

// optionalText is text, or the fallback if there is none or it quotes a query that has no rows.
func (r *run) optionalText(ctx context.Context, text string, line int, fallback string) (string, error) {
	if text == "" {
		return fallback, nil
	}
	filled, err := r.text(ctx, text, line)
	if _, gone := errors.AsType[*formula.NoRowError](err); gone {
		return fallback, nil
	}
	return filled, err
}

// figure works out a tile's value, which is NULL if its row is missing.
func (r *run) figure(ctx context.Context, set *tileSet, p *formula.Placeholder) (formula.Value, error) {
	_, v, err := r.fill(ctx, &formula.Placeholder{Expr: p.Expr})
	if _, gone := errors.AsType[*formula.NoRowError](err); gone {
		return formula.Value{Cell: table.Cell{Null: true}, Column: table.Column{Name: p.Column}}, nil
	}
	for _, ref := range p.Refs() {
		q := r.find(ref.Name)
		if q != nil && !slices.ContainsFunc(set.queries, func(known answer.Query) bool { return known.ID == q.name }) {
			set.queries = append(set.queries, q.source())
		}
	}
	return v, err
}

// tileFormat is the format that a table would give the value.
func (r *run) tileFormat(name string, v formula.Value) string {
	column := table.Column{Name: name, Type: v.Column.Type}
	if (name == "" || column.Type == "") && !math.IsNaN(v.Float()) {
		column.Type = "DOUBLE"
	}
	return r.Formats.ReaderSpec(&table.Table{Columns: []table.Column{column}, Cells: [][]table.Cell{{v.Cell}}}, 0)
}

func (r *run) compareTile(ctx context.Context, set *tileSet, tile *display.Tile, now formula.Value, format string, o options) error {
	from, err := tileValue(o.value("--from"))
	if err != nil {
		return err
	}
	if r.tableOf(from) != nil {
		from.Column = now.Column.Name
	}
	if now.Null {
		tile.Note = ""
		return nil
	}
	before, err := r.figure(ctx, set, from)
	switch {
	case err != nil:
		return err
	case before.Null:
		tile.Note = "no earlier figure"
		return nil
	case math.IsNaN(now.Float()) || math.IsNaN(before.Float()):
		if now.Column.Numeric() || r.find(o.plain[0]) != nil {
			tile.Note = ""
			return nil
		}
		return fmt.Errorf("--from compares numbers, and these are %.40q and %.40q", now, before)
	}
	difference, err := r.scope.Eval(formula.Call("-", formula.Expr{Constant: now.Text}, formula.Expr{Constant: before.Text}))
	if err != nil {
		return err
	}
	if tile.Change, err = changeText(difference, before.Float(), format, o.value("--change")); err != nil {
		return err
	}
	if good := o.value("--good"); good != "" && difference.Float() != 0 {
		tile.Tone = display.Bad
		if (difference.Float() > 0) == (good == "up") {
			tile.Tone = display.Good
		}
	}
	if !o.has("--note") {
		tile.Note, err = before.Format(format)
		tile.Note = "from " + tile.Note
	}
	return err
}

// changeText writes a change as a share of the earlier value. A percentage changes by points, and a value that
// was not above zero by an amount, since a share of either would mislead.
func changeText(difference formula.Value, before float64, format, unit string) (string, error) {
	n, isNumber := cellfmt.ParseNumber(format)
	if !isNumber {
		n, _ = cellfmt.ParseNumber(",.2f")
	}
	size := strings.TrimPrefix(difference.Text, "-")
	if before > 0 && (unit == "percent" || unit == "" && !n.Percent) {
		n, _ = cellfmt.ParseNumber(",.1%")
		size, unit = strconv.FormatFloat(math.Abs(difference.Float())/before, 'f', 12, 64), "percent"
	} else {
		unit = "amount"
	}
	n.Sign, n.Negate = "", false
	text, err := n.Apply(size)
	if n.Percent && unit == "amount" {
		text = strings.Replace(text, "%", " pts", 1)
	}
	switch {
	case difference.Float() == 0:
		return "No change", nil
	case difference.Float() < 0:
		return "−" + text, err
	default:
		return "+" + text, err
	}
}
