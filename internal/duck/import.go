package duck

import (
	"context"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
	capi "github.com/duckdb/duckdb-go-bindings"
)

// ExecArrow runs the statement that build returns, which scans source, the rows of r, once.
// r is read a batch at a time, and may not use db.
func (db *DB) ExecArrow(ctx context.Context, r array.RecordReader, build func(source string) string) error {
	return db.feedArrow(ctx, r, func(from string) error { return db.exec(ctx, build(from)) })
}

// feedArrow takes the connection, and lends run the SQL that scans the rows of r.
func (db *DB) feedArrow(ctx context.Context, r array.RecordReader, run func(from string) error) error {
	return db.withArrow(ctx, r, func(in *arrowInput) error {
		sh, err := in.shape()
		if err != nil {
			return err
		}
		defer sh.release()
		source, remove := db.addFeed(&feed{shape: sh, rows: -1, open: func() func(capi.DataChunk) error { return in.fill }})
		defer remove()
		if err = run(source); err != nil && r.Err() != nil {
			return r.Err()
		}
		return err
	})
}

// withArrow takes the connection, and lends fn the input that converts the batches of r.
func (db *DB) withArrow(ctx context.Context, r array.RecordReader, fn func(*arrowInput) error) error {
	if err := db.enter(ctx, nil); err != nil {
		return err
	}
	defer db.mu.Unlock()
	converted, failure := capi.SchemaFromArrow(db.conn, r.Schema())
	defer capi.DestroyArrowConvertedSchema(&converted)
	if err := errorOf(failure); err != nil {
		return err
	}
	return fn(&arrowInput{conn: db.conn, converted: converted, reader: r})
}

type arrowInput struct {
	conn      capi.Connection
	converted capi.ArrowConvertedSchema
	reader    array.RecordReader
	// done and total count the rows of the reader's present batch.
	done, total int64
}

// shape converts an empty batch, since the C API does not list a converted schema's types.
func (in *arrowInput) shape() (shape, error) {
	empty := emptyBatch(in.reader.Schema())
	defer empty.Release()
	chunk, err := in.convert(empty)
	if err != nil {
		return shape{}, err
	}
	defer capi.DestroyDataChunk(&chunk)
	var sh shape
	for i, field := range in.reader.Schema().Fields() {
		sh.add(field.Name, capi.VectorGetColumnType(capi.DataChunkGetVector(chunk, capi.IdxT(i))))
	}
	return sh, nil
}

func (in *arrowInput) convert(batch arrow.RecordBatch) (capi.DataChunk, error) {
	chunk, failure := capi.DataChunkFromArrow(in.conn, batch, in.converted)
	return chunk, errorOf(failure)
}

func (in *arrowInput) fill(out capi.DataChunk) error {
	for in.done == in.total {
		if !in.reader.Next() {
			return in.reader.Err()
		}
		in.done, in.total = 0, in.reader.RecordBatch().NumRows()
	}
	end := min(in.done+int64(capi.VectorSize()), in.total)
	slice, err := compactSlice(in.reader.RecordBatch(), in.done, end)
	if err != nil {
		return err
	}
	defer slice.Release()
	in.done = end
	chunk, err := in.convert(slice)
	if err != nil {
		return err
	}
	defer capi.DestroyDataChunk(&chunk)
	copyTop(out, chunk, rowsIn(chunk))
	return nil
}

// compactSlice copies nested columns, since arrow-go exports a sliced struct with its offset applied twice.
func compactSlice(batch arrow.RecordBatch, from, to int64) (arrow.RecordBatch, error) {
	columns := make([]arrow.Array, batch.NumCols())
	for i, column := range batch.Columns() {
		columns[i] = array.NewSlice(column, from, to)
		defer columns[i].Release()
		if arrow.IsNested(column.DataType().ID()) && columns[i].Data().Offset() > 0 {
			copied, err := array.Concatenate(columns[i:i+1], memory.DefaultAllocator)
			if err != nil {
				return nil, err
			}
			defer copied.Release()
			columns[i] = copied
		}
	}
	return array.NewRecordBatch(batch.Schema(), columns, to-from), nil
}
