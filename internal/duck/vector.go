package duck

import (
	"strconv"
	"unsafe"

	"scaup/internal/table"

	capi "github.com/duckdb/duckdb-go-bindings"
)

// vector reads one column of a chunk in place.
type vector struct {
	data, validity unsafe.Pointer
}

func viewOf(v capi.Vector) vector {
	return vector{data: capi.VectorGetData(v), validity: capi.VectorGetValidity(v)}
}

func at[T any](v vector, row int) T {
	return unsafe.Slice((*T)(v.data), row+1)[row]
}

func (v vector) isNull(row int) bool {
	return v.validity != nil && at[uint64](vector{data: v.validity}, row/64)&(1<<(row%64)) == 0
}

// stringT is duckdb_string_t: up to 12 bytes follow the length, and a longer string sits behind a pointer.
type stringT struct {
	length uint32
	inline [12]byte
}

func (v vector) text(row int) string { return string(v.bytes(row)) }

// bytes is valid as long as the chunk is.
func (v vector) bytes(row int) []byte {
	s := &unsafe.Slice((*stringT)(v.data), row+1)[row]
	if int(s.length) <= len(s.inline) {
		return s.inline[:s.length]
	}
	return unsafe.Slice(*(**byte)(unsafe.Pointer(&s.inline[4])), s.length)
}

// readerOf returns a function that gives a value's text, or nil for a type that only a cast in SQL spells
// exactly. The common types are read here to spare most results that second statement.
func readerOf(logical capi.LogicalType, text func(vector, int) string) func(vector, int) string {
	switch capi.GetTypeId(logical) {
	case capi.TypeVarchar:
		return text
	case capi.TypeBoolean:
		return func(v vector, row int) string { return strconv.FormatBool(at[bool](v, row)) }
	case capi.TypeInteger:
		return func(v vector, row int) string { return strconv.Itoa(int(at[int32](v, row))) }
	case capi.TypeBigInt:
		return func(v vector, row int) string { return strconv.FormatInt(at[int64](v, row), 10) }
	case capi.TypeHugeInt:
		return spelledBy(capi.CreateHugeInt)
	case capi.TypeDouble:
		return spelledBy(capi.CreateDouble)
	case capi.TypeDate:
		return spelledBy(capi.CreateDate)
	case capi.TypeTimestamp:
		return spelledBy(capi.CreateTimestamp)
	default:
		return nil
	}
}

func spelledBy[T any](create func(T) capi.Value) func(vector, int) string {
	return func(v vector, row int) string {
		value := create(at[T](v, row))
		defer capi.DestroyValue(&value)
		return capi.GetVarchar(value)
	}
}

// readColumn fills one column of rows from the top of a vector.
func readColumn(rows [][]table.Cell, column int, from capi.Vector, read func(vector, int) string) {
	v := viewOf(from)
	for i, row := range rows {
		if v.isNull(i) {
			row[column].Null = true
		} else {
			row[column].Text = read(v, i)
		}
	}
}

func blankRows(count, columns int) [][]table.Cell {
	cells := make([]table.Cell, count*columns)
	rows := make([][]table.Cell, count)
	for i := range rows {
		rows[i] = cells[i*columns : (i+1)*columns : (i+1)*columns]
	}
	return rows
}

func rowsIn(chunk capi.DataChunk) int { return int(capi.DataChunkGetSize(chunk)) }

// chunkBytes estimates the memory that a chunk holds.
func chunkBytes(chunk capi.DataChunk) int {
	total := 0
	for i := range capi.DataChunkGetColumnCount(chunk) {
		total += vectorBytes(capi.DataChunkGetVector(chunk, i), rowsIn(chunk))
	}
	return total
}

func vectorBytes(v capi.Vector, rows int) int {
	logical := capi.VectorGetColumnType(v)
	defer capi.DestroyLogicalType(&logical)
	id := capi.GetTypeId(logical)
	// A vector is allocated whole, however few rows it holds.
	total := max(scalarTypes[id].width, 8) * max(rows, int(capi.VectorSize()))
	switch id {
	case capi.TypeVarchar, capi.TypeBlob, capi.TypeBit, capi.TypeBigNum, capi.TypeGeometry:
		view := viewOf(v)
		for row := range rows {
			if !view.isNull(row) {
				total += int(at[stringT](view, row).length)
			}
		}
	case capi.TypeList, capi.TypeMap:
		total += vectorBytes(capi.ListVectorGetChild(v), int(capi.ListVectorGetSize(v)))
	case capi.TypeArray:
		total += vectorBytes(capi.ArrayVectorGetChild(v), rows*int(capi.ArrayTypeArraySize(logical)))
	case capi.TypeStruct:
		for i := range capi.StructTypeChildCount(logical) {
			total += vectorBytes(capi.StructVectorGetChild(v, i), rows)
		}
	}
	return total
}
