// Package load moves data between files and tables.
//
// Text in rows and columns (CSV, sheets, JSON) is read twice. A survey of the whole file finds the table
// and profiles every value; then DuckDB reads it with every type stated, straight from the file if that
// is clean and from a tidied copy if not. Parquet and Arrow carry their own types.
package load

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"scaup/internal/duck"
)

// Load reads a file, or all the files that a glob matches, into a table. If it fails, nothing has changed.
func Load(ctx context.Context, db *duck.DB, pattern string, options Options) (*Report, error) {
	s, err := options.parse()
	if err != nil {
		return nil, err
	}
	files, err := findFiles(ctx, db, pattern)
	if err != nil {
		return nil, err
	}
	if err := s.checkUse(files); err != nil {
		return nil, err
	}
	l := &loader{db: db, settings: s, files: files, rows: -1}
	defer l.cleanUp()
	target, err := l.claim(ctx, cmp.Or(options.Origin, pattern))
	if err != nil {
		return nil, err
	}
	if kept, err := l.keeps(ctx, target, ""); kept != nil || err != nil {
		return kept, err
	}
	query, err := l.read(ctx)
	if err != nil {
		return nil, err
	}
	report, err := l.install(ctx, target, query)
	if err != nil || report.Kept != "" {
		return report, err
	}
	report.Notes, report.Warnings = l.remarks.lines()
	return report, nil
}

// loader is one load in progress.
type loader struct {
	remarks
	db       *duck.DB
	settings *settings
	files    []file
	// rows is how many rows the surveys found, or -1 if some file has no survey.
	rows     int64
	cleanups []func()
}

func (l *loader) cleanUp() {
	for _, cleanup := range slices.Backward(l.cleanups) {
		cleanup()
	}
}

// read returns a query for the rows of all the files.
func (l *loader) read(ctx context.Context) (string, error) {
	var grids []*grid
	var parts []part
	for _, f := range l.files {
		if read := gridReaders[f.format]; read != nil {
			g, err := read(ctx, f, l.settings)
			if err != nil {
				return "", err
			}
			grids = append(grids, g)
			continue
		}
		p, err := l.readColumnar(ctx, f)
		if err != nil {
			return "", err
		}
		parts = append(parts, p)
	}
	if len(grids) > 0 {
		query, err := l.readGrids(ctx, grids)
		if err != nil || len(parts) == 0 {
			return query, err
		}
		l.rows, parts = -1, append(parts, part{grids[0].file, query})
	}
	return l.unite(ctx, parts)
}

var gridReaders = map[format]func(context.Context, file, *settings) (*grid, error){
	delimitedFormat: readDelimited, workbookFormat: readWorkbook, jsonFormat: readJSON,
}

func (l *loader) readGrids(ctx context.Context, grids []*grid) (string, error) {
	fields, err := plan(grids, &l.remarks)
	if err != nil {
		return "", err
	}
	l.rows = 0
	for _, g := range grids {
		l.rows += g.rows
		if l.settings.Encoding != "" && g.source.format != workbookFormat {
			g.note("Read as %s, unless it starts with a byte-order mark.", l.settings.Encoding)
		}
		if g.rows == 0 {
			g.warn("There is a header and no rows.")
		}
		l.adopt(g.remarks, g.file, len(l.files) > 1)
	}
	if len(grids) == 1 && grids[0].isClean() {
		return grids[0].directQuery(fields), nil
	}
	return l.stage(ctx, grids, fields)
}

// list joins names for a message, and cuts a long list short.
func list(names []string) string {
	const shown = 12
	if len(names) > shown {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:shown], ", "), len(names)-shown)
	}
	return strings.Join(names, ", ")
}
