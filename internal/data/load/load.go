// Package load reads files into tables.
//
// Text in rows and columns (CSV, sheets, JSON) is surveyed: its head gives the table's shape, and one pass checks every
// value and finds headings, totals and notes. DuckDB reads a clean file itself with every type stated, and does so during
// the survey if the file is large. Any other file is converted here. Parquet, Arrow and SQLite carry their own types.
package load

import (
	"cmp"
	"context"
	"slices"

	"scaup/internal/duck"
	"scaup/internal/stale"
)

// Load reads a file, a link or all the files that a glob matches into a table. If it fails, nothing has changed.
func Load(ctx context.Context, db *duck.DB, pattern string, options Options) (*Report, error) {
	l, err := newLoader(db, options)
	if err != nil {
		return nil, err
	}
	defer l.cleanUp()
	target, err := l.claim(ctx, cmp.Or(options.Origin, pattern))
	if err != nil {
		return nil, err
	}
	// Its statements name scratch tables, so the load is recorded as a whole.
	made := stale.Write{Object: stale.Object{Kind: stale.Table, Name: target.name}, Recipe: target.comment, Volatile: true}
	if !IsLink(pattern) && options.Origin == "" {
		made.From, made.Volatile = []stale.Object{{Kind: stale.File, Name: pattern}}, false
		db.Lineage().Read(made.From...)
	}
	ctx = duck.WithoutLineage(ctx)
	if kept, err := l.keeps(ctx, target, ""); kept != nil || err != nil {
		return kept, err
	}
	rows, err := l.read(ctx, pattern)
	if err != nil {
		return nil, err
	}
	report, err := l.install(ctx, target, rows)
	if err == nil && report.Kept == "" {
		db.Lineage().Write(made)
	}
	return report, err
}

// Read reads a file as Load does, and lends use a query for its rows. It leaves no table.
func Read(ctx context.Context, db *duck.DB, pattern string, options Options, use func(query string, report *Report) error) error {
	l, err := newLoader(db, options)
	if err != nil {
		return err
	}
	defer l.cleanUp()
	if !IsLink(pattern) {
		db.NoteFiles(pattern)
	}
	ctx = duck.WithoutLineage(ctx)
	rows, err := l.read(ctx, pattern)
	if err != nil {
		return err
	}
	report := &Report{}
	report.Notes, report.Warnings = l.lines()
	return use(rows.query, report)
}

// loader is one load in progress.
type loader struct {
	remarks
	db       *duck.DB
	settings *settings
	files    []file
	ahead    *engineRead
	cleanups []func()
}

func newLoader(db *duck.DB, options Options) (*loader, error) {
	s, err := options.parse()
	return &loader{db: db, settings: s}, err
}

func (l *loader) cleanUp() {
	for _, cleanup := range slices.Backward(l.cleanups) {
		cleanup()
	}
}

var textReaders = map[format]func(context.Context, file, *settings, area) (*block, error){delimitedFormat: readDelimited, jsonFormat: readJSON}

// read returns the rows of all the files.
func (l *loader) read(ctx context.Context, pattern string) (part, error) {
	if err := l.findFiles(ctx, pattern); err != nil {
		return part{}, err
	}
	var blocks []*block
	var parts []part
	for _, f := range l.files {
		var b *block
		var p part
		var err error
		switch f.format {
		case delimitedFormat, jsonFormat:
			l.readAhead(ctx, f)
			b, err = textReaders[f.format](ctx, f, l.settings, l.settings.area)
		case workbookFormat:
			b, err = l.readWorkbook(ctx, f)
		default:
			p, err = l.readTyped(ctx, f)
			parts = append(parts, p)
		}
		if err != nil {
			return part{}, cmp.Or(ctx.Err(), err)
		}
		if b != nil {
			blocks = append(blocks, b)
		}
	}
	if len(blocks) > 0 {
		table, err := l.readBlocks(ctx, blocks)
		if err != nil {
			return part{}, err
		}
		parts = append(parts, tablePart(blocks[0].file, table))
	}
	if len(parts) == 1 {
		return parts[0], nil
	}
	return l.unite(ctx, parts)
}

func (l *loader) readBlocks(ctx context.Context, blocks []*block) (string, error) {
	fields, err := plan(blocks, &l.remarks)
	if err != nil {
		return "", err
	}
	for _, b := range blocks {
		if l.settings.Encoding != "" && b.source.format != workbookFormat {
			b.note("Read as %s, unless it starts with a byte-order mark.", l.settings.Encoding)
		}
		if b.rows == 0 {
			b.warn("There is a header and no rows.")
		}
		l.adopt(b.remarks, b.file, len(l.files) > 1)
	}
	return l.store(ctx, blocks, fields)
}
