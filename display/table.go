package display

import (
	"encoding/base64"
	"slices"

	"scaup/internal/table"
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

type tableJSON struct {
	Version int            `json:"version"`
	ID      string         `json:"id"`
	Rows    int64          `json:"rows"`
	Exact   bool           `json:"exact"`
	Columns []table.Column `json:"columns"`
}

// Table shows a table as an output of its own.
func Table(t *table.Table) Bundle {
	s := tableSheet(t).spell()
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

// ReaderTable is a table as a report prints it: with no types, time or controls, and a footer only if it is cut.
func ReaderTable(t *table.Table) Bundle {
	untimed := *t
	untimed.Elapsed = 0
	s := tableSheet(&untimed)
	s.columns = slices.Clone(s.columns)
	for i := range s.columns {
		s.columns[i].Type = ""
	}
	if t.Exact && int64(len(t.Cells)) == t.Rows && t.Rows > 0 && len(t.Columns) <= maxColumns {
		s.footer = ""
	}
	return s.bundle()
}

// rowTotal says how much of the result is shown: "3 rows", or "50 of at least 2,048 rows".
func rowTotal(t *table.Table) string {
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

func tableSheet(t *table.Table) sheet {
	s := sheet{columns: t.Columns, rows: t.Cells, footer: rowTotal(t)}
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
