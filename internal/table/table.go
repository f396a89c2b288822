// Package table is the data model that queries fill and outputs show: tables, columns and kinds of type.
package table

import (
	"math"
	"strconv"
	"strings"
	"time"
)

// Column is a column's name and its type as the engine spells it, such as DECIMAL(18,3).
type Column struct {
	Name string `json:"name"`
	Type string `json:"type"`
}

// Numeric reports whether the column holds single numbers.
func (c Column) Numeric() bool {
	name, _, _ := strings.Cut(c.Type, "(")
	switch strings.ToUpper(name) {
	case "TINYINT", "SMALLINT", "INTEGER", "BIGINT", "HUGEINT", "BIGNUM",
		"UTINYINT", "USMALLINT", "UINTEGER", "UBIGINT", "UHUGEINT",
		"FLOAT", "DOUBLE", "DECIMAL", "INT", "REAL":
		return !strings.HasSuffix(c.Type, "]")
	}
	return false
}

// Cell is one value in DuckDB's own text form.
type Cell struct {
	Text string
	Null bool
}

// TextOrNull returns the text, or the word NULL.
func (c Cell) TextOrNull() string {
	if c.Null {
		return "NULL"
	}
	return c.Text
}

// Float returns the value as a number, or NaN if it is none.
func (c Cell) Float() float64 {
	if value, err := strconv.ParseFloat(c.Text, 64); err == nil && !c.Null {
		return value
	}
	return math.NaN()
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
	Rows  int64
	Exact bool
	// Elapsed is left out of the footer when it is zero.
	Elapsed time.Duration
}

// Whole reports whether Cells holds every row of the result.
func (t *Table) Whole() bool { return t.Exact && t.Rows == int64(len(t.Cells)) }

// CutMark ends a value of which only the start was read from the database.
const CutMark = "…(cut)"
