package display

import (
	"encoding/base64"
	"slices"
	"strings"
	"time"
)

// MIME types of a table's machine-readable forms.
const (
	TableMIME = "application/vnd.scaup.table+json"
	ArrowMIME = "application/vnd.apache.arrow.stream"
)

const (
	tableVersion = 1
	// The limits keep a notebook small whatever a query returns. The output names each cut.
	maxColumns    = 100
	maxTypeLength = 32
	maxArrowBytes = 1 << 20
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

type tableJSON struct {
	Version int      `json:"version"`
	ID      string   `json:"id"`
	Rows    int64    `json:"rows"`
	Exact   bool     `json:"exact"`
	Columns []Column `json:"columns"`
}

// Bundle is the table as an output of its own.
func (t *Table) Bundle() Bundle {
	s := t.sheet().spell()
	data := map[string]any{
		"text/html":     s.htmlWithControls(),
		"text/markdown": s.markdown(),
		"text/plain":    s.plain(),
		TableMIME:       tableJSON{tableVersion, t.ID, t.Rows, t.Exact, t.Columns},
	}
	if len(t.Arrow) > 0 && len(t.Arrow) <= maxArrowBytes {
		data[ArrowMIME] = base64.StdEncoding.EncodeToString(t.Arrow)
	}
	return Bundle{Data: data}
}

// ForReaders is the table as a report prints it: with no types, time or controls, and a footer only if it is cut.
func (t *Table) ForReaders() Bundle {
	untimed := *t
	untimed.Elapsed = 0
	s := untimed.sheet()
	s.columns = slices.Clone(s.columns)
	for i := range s.columns {
		s.columns[i].Type = ""
	}
	if t.Exact && int64(len(t.Cells)) == t.Rows && t.Rows > 0 && len(t.Columns) <= maxColumns {
		s.footer = ""
	}
	return s.bundle()
}

// HTML is the table with its footer, on one line and with no script, for use inside another output.
func (t *Table) HTML() string { return t.sheet().html() }

// Markdown is the table with its footer. It needs a blank line before and after it.
func (t *Table) Markdown() string { return t.sheet().spell().markdown() }

// Plain is the table with its footer, in aligned columns.
func (t *Table) Plain() string { return t.sheet().spell().plain() }

// Total says how much of the result is shown: "3 rows", or "50 of at least 2,048 rows".
func (t *Table) Total() string {
	total, shown := Count(t.Rows, "row"), int64(len(t.Cells))
	switch {
	case !t.Exact:
		return Thousands(shown) + " of at least " + total
	case shown < t.Rows:
		return Thousands(shown) + " of " + total
	default:
		return total
	}
}

func (t *Table) sheet() sheet {
	s := sheet{columns: t.Columns, rows: t.Cells, footer: t.Total()}
	if len(t.Columns) > maxColumns {
		s.columns = t.Columns[:maxColumns]
		s.footer += separator + Thousands(maxColumns) + " of " + Count(int64(len(t.Columns)), "column")
	}
	if t.Elapsed > 0 {
		s.footer += separator + Duration(t.Elapsed)
	}
	for _, column := range s.columns {
		s.numeric = append(s.numeric, column.Numeric())
	}
	return s
}
