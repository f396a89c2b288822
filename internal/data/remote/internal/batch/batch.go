// Package batch turns the rows of a database, whose values come as bytes, into Arrow batches.
package batch

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"scaup/internal/data/remote"
)

// A batch ends at either bound.
const (
	maxRows  = 8192
	maxBytes = 4 << 20
)

// Rows is a result as its driver gives it.
type Rows interface {
	// Next returns a row, or nil at the end. A nil value is NULL. The bytes last until the next call.
	Next() ([][]byte, error)
	Close()
}

// Column is a column of a result. It has a Decoder, or else an Inferrer that chooses one.
type Column struct {
	Name     string
	Decoder  Decoder
	Inferrer Inferrer
}

// Inferrer chooses the type of a column for which the database names none that is sure to fit.
type Inferrer interface {
	// Observe sees every value but NULL, before Decoder is called.
	Observe(value []byte)
	Decoder() Decoder
}

// NewReader takes over rows, and reads at most limit of them unless that is 0. If a type must be inferred,
// it first reads them all into a temporary file.
func NewReader(ctx context.Context, columns []Column, rows Rows, limit int) (array.RecordReader, error) {
	if limit > 0 {
		rows = &limited{Rows: rows, left: limit}
	}
	if slices.ContainsFunc(columns, func(c Column) bool { return c.Inferrer != nil }) {
		var err error
		if rows, err = spool(ctx, columns, rows); err != nil {
			return nil, err
		}
	}
	r := &reader{rows: rows, decoders: make([]Decoder, len(columns))}
	fields := make([]arrow.Field, len(columns))
	for i, column := range columns {
		if r.decoders[i] = column.Decoder; column.Inferrer != nil {
			r.decoders[i] = column.Inferrer.Decoder()
		}
		fields[i] = r.decoders[i].Field(column.Name)
	}
	r.builder = array.NewRecordBuilder(memory.DefaultAllocator, arrow.NewSchema(fields, nil))
	return remote.NewReader(r.builder.Schema(), r.next, rows.Close), nil
}

// Limit is the limit for NewReader. A statement that writes is read to its end.
func Limit(d remote.Dialect, q remote.Query) int {
	if d.IsQuery(q.SQL) {
		return q.Limit
	}
	return 0
}

type limited struct {
	Rows
	left int
}

func (l *limited) Next() ([][]byte, error) {
	if l.left == 0 {
		return nil, nil
	}
	l.left--
	return l.Rows.Next()
}

type reader struct {
	rows     Rows
	decoders []Decoder
	builder  *array.RecordBuilder
	ended    bool
}

func (r *reader) next() (arrow.RecordBatch, error) {
	count, size := 0, 0
	builders := r.builder.Fields()
	for ; !r.ended && count < maxRows && size < maxBytes; count++ {
		row, err := r.rows.Next()
		if err != nil {
			return nil, err
		}
		if r.ended = row == nil; r.ended {
			break
		}
		if len(row) != len(builders) {
			return nil, errors.New("a row does not have the columns that were announced")
		}
		for i, value := range row {
			size += len(value) + 8
			if value == nil {
				builders[i].AppendNull()
			} else if err := r.decoders[i].Append(builders[i], value); err != nil {
				return nil, fmt.Errorf("the column %s: %w", r.builder.Schema().Field(i).Name, err)
			}
		}
	}
	if count == 0 {
		return nil, nil
	}
	batch := r.builder.NewRecordBatch()
	if !r.ended {
		r.builder.Reserve(count)
	}
	return batch, nil
}
