package remote

import (
	"context"
	"sync/atomic"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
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
	refs   atomic.Int64
}

func (r *reader) Schema() *arrow.Schema          { return r.schema }
func (r *reader) RecordBatch() arrow.RecordBatch { return r.batch }
func (r *reader) Record() arrow.RecordBatch      { return r.batch }
func (r *reader) Err() error                     { return r.err }
func (r *reader) Retain()                        { r.refs.Add(1) }

func (r *reader) Next() bool {
	r.dropBatch()
	if r.err == nil {
		r.batch, r.err = r.next()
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

// Texts runs a small query on an engine and returns its values as text.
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
				row = append(row, column.ValueStr(i))
			}
			texts = append(texts, row)
		}
	}
	return texts, rows.Err()
}
