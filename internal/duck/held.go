package duck

import (
	"sync"
	"unsafe"

	capi "github.com/duckdb/duckdb-go-bindings"
)

// heldRows are rows in DuckDB's own chunks, so that every type comes back intact when they are read again.
type heldRows struct {
	shape
	chunks []capi.DataChunk
	rows   int
	bytes  int
	// cut is set if long values are to be cut when they are read as text.
	cut bool
}

// add takes over chunk.
func (h *heldRows) add(chunk capi.DataChunk) {
	h.chunks = append(h.chunks, chunk)
	h.rows += rowsIn(chunk)
	h.bytes += chunkBytes(chunk)
}

// eachTop calls fn for each chunk that holds some of the first limit rows, with the range that it holds.
func (h *heldRows) eachTop(limit int, fn func(chunk capi.DataChunk, from, to int)) {
	from := 0
	for _, chunk := range h.chunks {
		if from >= limit {
			return
		}
		fn(chunk, from, min(from+rowsIn(chunk), limit))
		from += rowsIn(chunk)
	}
}

// feed offers some columns of the first limit rows to SQL, any number of times. nil stands for all columns.
func (h *heldRows) feed(limit int, columns []int) *feed {
	f := &feed{shape: h.shape, rows: limit}
	if columns != nil {
		f.shape = shape{}
		for _, i := range columns {
			f.columns, f.types = append(f.columns, h.columns[i]), append(f.types, h.types[i])
		}
	}
	f.open = func() func(capi.DataChunk) error {
		chunks, left := h.chunks, limit
		return func(out capi.DataChunk) error {
			if len(chunks) == 0 || left <= 0 {
				return nil
			}
			from, rows := chunks[0], min(left, rowsIn(chunks[0]))
			chunks, left = chunks[1:], left-rows
			if columns == nil {
				copyTop(out, from, rows)
				return nil
			}
			for to, i := range columns {
				copyVector(capi.DataChunkGetVector(out, capi.IdxT(to)), capi.DataChunkGetVector(from, capi.IdxT(i)), rows)
			}
			capi.DataChunkSetSize(out, capi.IdxT(rows))
			return nil
		}
	}
	return f
}

// copyTop fills out with the first rows of from.
func copyTop(out, from capi.DataChunk, rows int) {
	for i := range capi.DataChunkGetColumnCount(out) {
		copyVector(capi.DataChunkGetVector(out, i), capi.DataChunkGetVector(from, i), rows)
	}
	capi.DataChunkSetSize(out, capi.IdxT(rows))
}

// copyVector copies, because a vector that only refers to another shares its length, and a LIMIT would cut both.
func copyVector(to, from capi.Vector, rows int) {
	capi.VectorCopySel(from, to, everyRow(), capi.IdxT(rows), 0, 0)
}

var everyRow = sync.OnceValue(func() capi.SelectionVector {
	selection := capi.CreateSelectionVector(capi.VectorSize())
	rows := unsafe.Slice((*uint32)(unsafe.Pointer(capi.SelectionVectorGetDataPtr(selection))), capi.VectorSize())
	for i := range rows {
		rows[i] = uint32(i)
	}
	return selection
})

func (h *heldRows) release() {
	for i := range h.chunks {
		capi.DestroyDataChunk(&h.chunks[i])
	}
	h.shape.release()
}
