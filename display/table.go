package display

import (
	"encoding/base64"
	"slices"

	"scaup/internal/table"
	"scaup/internal/table/cellfmt"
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
	// Formats and Labels have an entry for each column, if any column has one.
	Formats []string `json:"formats,omitempty"`
	Labels  []string `json:"labels,omitempty"`
}

// Table shows a table as an output of its own, in the notebook's formats. Its Arrow form, and what is copied from it, stay exact.
func Table(t *table.Table, formats cellfmt.Set) Bundle {
	specs := eachColumn(t, formats.Spec)
	labels := eachColumn(t, func(c table.Column) string { return formats.Rule(c.Name).Label })
	shown := tableSheet(t)
	if specs != nil || labels != nil {
		shown.format(specs, labels)
		shown.exact = t
	}
	s := shown.spell()
	data := map[string]any{
		"text/html":     s.htmlWithControls(),
		"text/markdown": s.markdown(),
		"text/plain":    s.plain(),
		TableMIME:       tableJSON{tableVersion, t.ID, t.Rows, t.Exact, t.Columns, specs, labels},
	}
	if len(t.Arrow) > 0 && len(t.Arrow) <= maxArrowBytes {
		data[ArrowMIME] = base64.StdEncoding.EncodeToString(t.Arrow)
	}
	return Bundle{Data: data}
}

// eachColumn returns a text for each of t's columns, or nil if all are empty.
func eachColumn(t *table.Table, text func(table.Column) string) []string {
	var texts []string
	for i, column := range t.Columns {
		if found := text(column); found != "" {
			if texts == nil {
				texts = make([]string, len(t.Columns))
			}
			texts[i] = found
		}
	}
	return texts
}

// format rewrites a copy of the sheet's values and headings. An empty or absent entry changes nothing.
func (s *sheet) format(specs, headings []string) {
	s.columns, s.rows = slices.Clone(s.columns), slices.Clone(s.rows)
	for r, row := range s.rows {
		s.rows[r] = slices.Clone(row)
	}
	for i := range s.columns {
		if headings != nil && headings[i] != "" {
			s.columns[i].Name = headings[i]
		}
		if specs == nil || specs[i] == "" {
			continue
		}
		write := cellfmt.Lenient(specs[i])
		for _, row := range s.rows {
			if !row[i].Null {
				row[i].Text = write(row[i].Text)
			}
		}
	}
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
		s.footer += separator + Thousands(maxColumns) + " of " + Count(len(t.Columns), "column")
	}
	if t.Elapsed > 0 {
		s.footer += separator + Duration(t.Elapsed)
	}
	for _, column := range s.columns {
		s.numeric = append(s.numeric, column.Numeric())
	}
	return s
}
