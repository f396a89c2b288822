package duck

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/arrow/memory"
	capi "github.com/duckdb/duckdb-go-bindings"

	"scaup/internal/sql/sqltext"
	"scaup/internal/table"
)

// converter turns chunks of given types into Arrow batches.
type converter struct {
	options capi.ArrowOptions
	schema  *arrow.Schema
}

func (db *DB) newConverter(sh shape) (*converter, error) {
	c := &converter{}
	capi.ConnectionGetArrowOptions(db.conn, &c.options)
	names := make([]string, len(sh.columns))
	for i, column := range sh.columns {
		names[i] = column.Name
	}
	schema, failure := capi.NewArrowSchema(c.options, sh.types, names)
	if err := errorOf(failure); err != nil {
		c.release()
		return nil, err
	}
	c.schema = schema
	return c, nil
}

func (c *converter) convert(chunk capi.DataChunk) (arrow.RecordBatch, error) {
	batch, failure := capi.DataChunkToArrowArray(c.options, c.schema, chunk)
	return batch, errorOf(failure)
}

func (c *converter) release() { capi.DestroyArrowOptions(&c.options) }

func errorOf(failure capi.ErrorData) error {
	defer capi.DestroyErrorData(&failure)
	if capi.ErrorDataHasError(failure) {
		return parseError(capi.ErrorDataMessage(failure), "")
	}
	return nil
}

// EachArrow streams every row of a query to fn, in at least one batch. A column whose type Arrow cannot
// hold comes as text. fn may not use db, and retains what it keeps.
func (db *DB) EachArrow(ctx context.Context, query string, fn func(arrow.RecordBatch) error) error {
	return db.eachChunk(ctx, query, lacksArrowType, func(_ []table.Column, s *stream) error {
		sh := s.shape()
		defer sh.release()
		c, err := db.newConverter(sh)
		if err != nil {
			return err
		}
		defer c.release()
		sent := false
		var intervals []int
		for i, column := range sh.columns {
			if typeHas(column, "INTERVAL") {
				intervals = append(intervals, i)
			}
		}
		err = s.each(func(chunk capi.DataChunk) error {
			for _, i := range intervals {
				if hasLongInterval(capi.DataChunkGetVector(chunk, capi.IdxT(i)), rowsIn(chunk)) {
					return fmt.Errorf("The column %s holds an interval of over 2,562,047 hours, which Arrow cannot. Cast it to VARCHAR.", sh.columns[i].Name)
				}
			}
			batch, err := c.convert(chunk)
			if err != nil {
				return err
			}
			defer batch.Release()
			sent = true
			return fn(batch)
		})
		if err != nil || sent {
			return err
		}
		empty := emptyBatch(c.schema)
		defer empty.Release()
		return fn(empty)
	})
}

// hasLongInterval finds what DuckDB's conversion to nanoseconds would overflow, at any depth.
func hasLongInterval(v capi.Vector, rows int) bool {
	type interval struct{ _, micros int64 } // Months and days come first.
	logical := capi.VectorGetColumnType(v)
	defer capi.DestroyLogicalType(&logical)
	switch capi.GetTypeId(logical) {
	case capi.TypeInterval:
		view := viewOf(v)
		for row := range rows {
			if micros := at[interval](view, row).micros; micros*1000/1000 != micros && !view.isNull(row) {
				return true
			}
		}
	case capi.TypeList, capi.TypeMap:
		return hasLongInterval(capi.ListVectorGetChild(v), int(capi.ListVectorGetSize(v)))
	case capi.TypeArray:
		return hasLongInterval(capi.ArrayVectorGetChild(v), rows*int(capi.ArrayTypeArraySize(logical)))
	case capi.TypeStruct:
		for i := range capi.StructTypeChildCount(logical) {
			if hasLongInterval(capi.StructVectorGetChild(v, i), rows) {
				return true
			}
		}
	}
	return false
}

func emptyBatch(schema *arrow.Schema) arrow.RecordBatch {
	builder := array.NewRecordBuilder(memory.DefaultAllocator, schema)
	defer builder.Release()
	return builder.NewRecordBatch()
}

func typeHas(column table.Column, words ...string) bool {
	return sqltext.Has(sqltext.Tokens(column.Type), words...)
}

// lacksArrowType is true where DuckDB's conversion fails, or changes ordinary values.
func lacksArrowType(column table.Column) bool {
	return typeHas(column, "UHUGEINT", "BIGNUM", "BIT", "VARIANT", "GEOMETRY", "UNKNOWN") ||
		strings.Contains(column.Type, "TIME WITH TIME ZONE")
}

// exceedsArrow is true where one of the column's values is outside the range of its Arrow type.
func exceedsArrow(column table.Column, index int, rows [][]table.Cell) bool {
	var exceeds func(text string) bool
	switch {
	case typeHas(column, "HUGEINT"):
		exceeds = func(text string) bool { return hasDigitRun(text, 39) }
	case typeHas(column, "INTERVAL"):
		// Nanoseconds overflow at 2,562,047 hours.
		exceeds = func(text string) bool { return hasDigitRun(text, 7) }
	case strings.Contains(column.Type, "TIME"), typeHas(column, "DATE"):
		exceeds = func(text string) bool {
			return strings.Contains(text, "infinity") || strings.Contains(text, "24:00:00")
		}
	default:
		return false
	}
	return slices.ContainsFunc(rows, func(row []table.Cell) bool { return exceeds(row[index].Text) })
}

func hasDigitRun(text string, length int) bool {
	runs := strings.FieldsFunc(text, func(r rune) bool { return r < '0' || r > '9' })
	return slices.ContainsFunc(runs, func(run string) bool { return len(run) >= length })
}

// arrowOf writes the shown rows as an IPC stream. A column that Arrow would change is written as its text,
// as are one with a cut value and a large enum, which would bring all its labels.
func (db *DB) arrowOf(held *heldRows, rows [][]table.Cell) ([]byte, error) {
	text := capi.CreateLogicalType(capi.TypeVarchar)
	defer capi.DestroyLogicalType(&text)
	written := shape{columns: held.columns, types: slices.Clone(held.types)}
	asText := make([]bool, len(held.columns))
	for i, column := range held.columns {
		cut := held.cut && slices.ContainsFunc(rows, func(row []table.Cell) bool { return strings.HasSuffix(row[i].Text, table.CutMark) })
		if asText[i] = cut || lacksArrowType(column) || exceedsArrow(column, i, rows) || column.Type == "ENUM"; asText[i] {
			written.types[i] = text
		}
	}
	c, err := db.newConverter(written)
	if err != nil {
		return nil, err
	}
	defer c.release()
	var out bytes.Buffer
	writer := ipc.NewWriter(&out, ipc.WithSchema(c.schema))
	held.eachTop(len(rows), func(chunk capi.DataChunk, from, to int) {
		page := pageChunk(written.types, asText, chunk, rows[from:to])
		defer capi.DestroyDataChunk(&page)
		batch, failure := c.convert(page)
		if failure == nil {
			failure = writer.Write(batch)
			batch.Release()
		}
		err = errors.Join(err, failure)
	})
	err = errors.Join(err, writer.Close())
	return out.Bytes(), err
}

// pageChunk holds the top of from, with the text of rows in the columns marked asText.
func pageChunk(types []capi.LogicalType, asText []bool, from capi.DataChunk, rows [][]table.Cell) capi.DataChunk {
	page := capi.CreateDataChunk(types)
	for i := range types {
		v := capi.DataChunkGetVector(page, capi.IdxT(i))
		if !asText[i] {
			copyVector(v, capi.DataChunkGetVector(from, capi.IdxT(i)), len(rows))
			continue
		}
		capi.VectorEnsureValidityWritable(v)
		for r, row := range rows {
			capi.VectorAssignStringElement(v, capi.IdxT(r), row[i].Text)
			capi.ValiditySetRowValidity(capi.VectorGetValidity(v), capi.IdxT(r), !row[i].Null)
		}
	}
	capi.DataChunkSetSize(page, capi.IdxT(len(rows)))
	return page
}
