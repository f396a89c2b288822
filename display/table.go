package display

import "time"

// Column is a column's name and its type as the engine spells it, such as DECIMAL(18,3).
type Column struct {
	Name string `json:"name"`
	Type string `json:"type"`
}

// Cell is one value in DuckDB's own text form.
type Cell struct {
	Text string
	Null bool
}

// Table is the shown part of a result.
type Table struct {
	// ID names the result while the kernel lives.
	ID      string
	Columns []Column
	// Cells holds the shown rows.
	Cells [][]Cell
	// Arrow holds the same rows as an Arrow IPC stream.
	Arrow []byte
	// Rows is the size of the whole result if Exact, and a lower bound if not.
	Rows    int64
	Exact   bool
	Elapsed time.Duration
}
