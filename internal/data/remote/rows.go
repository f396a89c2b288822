package remote

import (
	"context"
	"strings"
	"sync/atomic"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"scaup/internal/duck"
)

// NewReader makes an engine's result from next, which gives a batch or nil at the end, and end, which runs at
// release. Unlike Arrow's own ReaderFromIter it uses no coroutine, so DuckDB's threads may read it.
func NewReader(schema *arrow.Schema, next func() (arrow.RecordBatch, error), end func()) array.RecordReader {
	r := &reader{schema: schema, next: next, end: end}
	r.Retain()
	return r
}

type reader struct {
	schema *arrow.Schema
	next   func() (arrow.RecordBatch, error)
	end    func()
	batch  arrow.RecordBatch
	err    error
	ended  bool
	refs   atomic.Int64
}

func (r *reader) Schema() *arrow.Schema          { return r.schema }
func (r *reader) RecordBatch() arrow.RecordBatch { return r.batch }
func (r *reader) Record() arrow.RecordBatch      { return r.batch }
func (r *reader) Err() error                     { return r.err }
func (r *reader) Retain()                        { r.refs.Add(1) }

func (r *reader) Next() bool {
	r.dropBatch()
	if !r.ended {
		r.batch, r.err = r.next()
		r.ended = r.batch == nil
	}
	return r.batch != nil
}

func (r *reader) Release() {
	if r.refs.Add(-1) == 0 {
		r.dropBatch()
		r.end()
	}
}

func (r *reader) dropBatch() {
	if r.batch != nil {
		r.batch.Release()
		r.batch = nil
	}
}

// Texts runs a small query on an engine and returns its values as text, with "" for NULL.
func Texts(ctx context.Context, engine Engine, q Query) ([][]string, error) {
	rows, err := engine.Query(ctx, q)
	if err != nil {
		return nil, err
	}
	defer rows.Release()
	var texts [][]string
	for rows.Next() {
		for i := range int(rows.RecordBatch().NumRows()) {
			var row []string
			for _, column := range rows.RecordBatch().Columns() {
				text := ""
				if column.IsValid(i) {
					text = strings.Clone(column.ValueStr(i))
				}
				row = append(row, text)
			}
			texts = append(texts, row)
		}
	}
	return texts, rows.Err()
}

// GroupColumns makes a listing from one row for each column, in the order of their tables. A row holds the
// parts of its table's name, then the column's name and its type.
func GroupColumns(rows [][]string, quote func(name string) string) []duck.Relation {
	var tables []duck.Relation
	for _, row := range rows {
		names := make([]string, len(row)-1)
		for i := range names {
			names[i] = quote(row[i])
		}
		if row[0] == "" {
			// The database has no schemas.
			names = names[1:]
		}
		name := strings.Join(names[:len(names)-1], ".")
		if len(tables) == 0 || tables[len(tables)-1].SQL != name {
			tables = append(tables, duck.Relation{SQL: name})
		}
		last := &tables[len(tables)-1]
		last.Columns = append(last.Columns, duck.RelationColumn{Name: names[len(names)-1], Type: row[len(row)-1]})
	}
	return tables[:min(len(tables), MaxTables)]
}

// NoResult is the reader for a statement that returns no table. changed only counts after an UPDATE or a DELETE.
func NoResult(changed int64) array.RecordReader {
	return noResult{NewReader(arrow.NewSchema(nil, nil), func() (arrow.RecordBatch, error) { return nil, nil }, func() {}), changed}
}

type noResult struct {
	array.RecordReader
	changed int64
}

// Signature spells a listed table as name(column type, ...).
func Signature(table duck.Relation) string {
	columns := make([]string, len(table.Columns))
	for i, column := range table.Columns {
		columns[i] = column.Name + " " + column.Type
	}
	return table.SQL + "(" + strings.Join(columns, ", ") + ")"
}
