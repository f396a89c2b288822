package trino

import (
	"context"
	"database/sql"
	"fmt"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"scaup/internal/data/remote"
)

const batchRows = 2048

func (e *engine) Query(ctx context.Context, q remote.Query) (array.RecordReader, error) {
	endTransaction := func() {}
	if q.ReadOnly {
		endTransaction = e.beginReadOnly(ctx)
	}
	rows, err := e.session.QueryContext(ctx, q.SQL, q.Args...)
	if err != nil {
		endTransaction()
		return nil, plainError(err)
	}
	end := func() {
		// Closing early cancels the query.
		_ = rows.Close()
		endTransaction()
	}
	schema, err := schemaOf(rows)
	if err != nil {
		end()
		return nil, plainError(err)
	}
	size := batchRows
	if q.Limit > 0 {
		size = min(size, q.Limit)
	}
	builder := array.NewRecordBuilder(memory.DefaultAllocator, schema)
	return remote.NewReader(schema, func() (arrow.RecordBatch, error) { return readBatch(rows, builder, size) }, end), nil
}

func schemaOf(rows *sql.Rows) (*arrow.Schema, error) {
	columns, err := rows.ColumnTypes()
	if err != nil {
		return nil, err
	}
	fields := make([]arrow.Field, len(columns))
	for i, column := range columns {
		// The driver gives a nested type whole, in capitals, and a simple one without its precision.
		name := strings.ToLower(column.DatabaseTypeName())
		if precision, scale, ok := column.DecimalSize(); ok {
			name += fmt.Sprintf("(%d, %d)", precision, scale)
		}
		fields[i] = parseField(column.Name(), name)
	}
	return arrow.NewSchema(fields, nil), nil
}

func readBatch(rows *sql.Rows, builder *array.RecordBuilder, size int) (arrow.RecordBatch, error) {
	values := make([]any, builder.Schema().NumFields())
	targets := make([]any, len(values))
	for i := range values {
		targets[i] = &values[i]
	}
	count := 0
	for ; count < size && rows.Next(); count++ {
		if err := rows.Scan(targets...); err != nil {
			return nil, err
		}
		for i, value := range values {
			if err := appendValue(builder.Field(i), value); err != nil {
				return nil, fmt.Errorf("the column %s: %w", builder.Schema().Field(i).Name, err)
			}
		}
	}
	if count == 0 || rows.Err() != nil {
		return nil, plainError(rows.Err())
	}
	return builder.NewRecordBatch(), nil
}
