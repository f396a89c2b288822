package chart

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"

	"scaup/display"
	"scaup/display/plot"
	"scaup/internal/duck"
	"scaup/internal/sys/folder"
	"scaup/internal/table/cellfmt"
)

const (
	// maxPoints is what a line or scatter is thinned to, and about the most cells in a heatmap.
	maxPoints = 2000
	// maxMarks is the most that any chart holds.
	maxMarks = 3000
	// maxTitle is the number of characters past which a title is cut.
	maxTitle = 300
)

// Options are what a chart takes from the notebook.
type Options struct {
	Formats cellfmt.Set
	Colors  *plot.Colors
	// MaySave says that the user wrote the spec, which may therefore name a file to write.
	MaySave bool
}

// Draw charts the rows of the query source.
func Draw(ctx context.Context, db *duck.DB, source string, spec Spec, options Options) (display.Bundle, error) {
	if spec.Save != "" && !options.MaySave {
		return display.Bundle{}, errors.New("--save writes a file, so it must be typed in the cell itself")
	}
	figure, err := build(ctx, db, source, spec, options.Formats)
	if err != nil {
		return display.Bundle{}, err
	}
	drawing, err := figure.Draw(options.Colors)
	if err != nil {
		return display.Bundle{}, err
	}
	if spec.Save != "" {
		if err := save(drawing, spec); err != nil {
			return display.Bundle{}, err
		}
	}
	return drawing.Bundle()
}

// save replaces the file only once the new one is whole.
func save(drawing plot.Drawing, spec Spec) (err error) {
	var content []byte
	if spec.extension() == ".svg" {
		content = []byte(drawing.SVG())
	} else if content, err = drawing.SlidePNG(); err != nil {
		return err
	}
	path := folder.ExpandTilde(spec.Save, os.Getenv)
	err = folder.WriteFile(path, content, 0o666)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return fmt.Errorf("the chart was not saved: there is no folder %s", filepath.Dir(spec.Save))
	case err != nil:
		// The outer error names the temporary file.
		return fmt.Errorf("the chart was not saved to %s: %w", spec.Save, cmp.Or(errors.Unwrap(err), err))
	}
	return nil
}

// DrawGuarded is Draw for SQL that a model or a report gave.
func DrawGuarded(ctx context.Context, db *duck.DB, source string, spec Spec, options Options) (display.Bundle, error) {
	if err := db.Guard(ctx, source); err != nil {
		return display.Bundle{}, err
	}
	return duck.Bounded(ctx, func(ctx context.Context) (display.Bundle, error) { return Draw(ctx, db, source, spec, options) })
}

// job is one chart on its way from a spec to a figure.
type job struct {
	db   *duck.DB
	spec Spec
	// from is the source, with its columns renamed c0, c1 and so on.
	// Several --y columns make from longer, by a row for each. rows is always the source itself.
	from, rows string
	columns    []*column
	// x, y, color and facet are nil where the chart has none.
	x, y, color, facet *column
	// line, size, low and high are the columns of --line, --size and --band, and listed those of --y if it has several.
	line, size, low, high *column
	listed                []*column
	figure                plot.Figure
	// holes are the places of a series that have rows but no value to draw.
	holes []plot.Mark
	// xLevels are the categories along X, as they are drawn, and xOrdered says that they follow one another.
	xLevels  []level
	xOrdered bool
	// stretch is the length of X in which a thinned line keeps two points, or 0.
	stretch float64
	// trendRows is SQL for the x, y, c and f of all the points, if the marks are only some of them.
	trendRows string
	// used and leftOut count rows, and combined says that some mark stands for several.
	used, leftOut int64
	// nonPositive counts the marks that a log axis cannot show.
	nonPositive int64
	combined    bool
}

func build(ctx context.Context, db *duck.DB, source string, spec Spec, formats cellfmt.Set) (_ plot.Figure, err error) {
	if err := spec.validate(); err != nil {
		return plot.Figure{}, err
	}
	described, err := db.Columns(ctx, source)
	if err != nil {
		return plot.Figure{}, err
	}
	rows, release, err := db.StableRows(ctx, source)
	if err != nil {
		return plot.Figure{}, err
	}
	defer func() { err = errors.Join(err, release()) }()
	j := &job{db: db, spec: spec}
	j.columns, j.from = rename(rows, described, formats)
	j.rows = j.from
	if err := j.choose(ctx); err != nil {
		return plot.Figure{}, err
	}
	j.figure.Kind = j.spec.Kind
	read := map[plot.Kind]func(context.Context) error{
		plot.Bar: j.bars, plot.Line: j.lines, plot.Area: j.lines, plot.Scatter: j.scatter,
		plot.Histogram: j.histogram, plot.Box: j.boxes, plot.Heatmap: j.heatmap, plot.Pie: j.pie,
	}[j.spec.Kind]
	if err := read(ctx); err != nil {
		return plot.Figure{}, err
	}
	if err := j.countLeftOut(ctx); err != nil {
		return plot.Figure{}, err
	}
	if err := j.finishLayers(); err != nil {
		return plot.Figure{}, err
	}
	j.finish()
	return j.figure, nil
}

func (j *job) notef(format string, args ...any) {
	j.figure.Notes = append(j.figure.Notes, fmt.Sprintf(format, args...))
}

// numbers runs a query whose values are all numbers. NULL becomes NaN.
func (j *job) numbers(ctx context.Context, format string, args ...any) ([][]float64, error) {
	table, err := j.db.Query(ctx, fmt.Sprintf(format, args...))
	if err != nil {
		return nil, err
	}
	rows := make([][]float64, len(table.Cells))
	for i, cells := range table.Cells {
		rows[i] = make([]float64, len(cells))
		for k, cell := range cells {
			rows[i][k] = cell.Float()
		}
	}
	return rows, nil
}

// double writes v as SQL. Without an exponent it would be read as a DECIMAL.
func double(v float64) string { return "(" + strconv.FormatFloat(v, 'e', -1, 64) + ")" }
