package display

import (
	"slices"
	"strings"

	"scaup/internal/answer"
	"scaup/internal/table"
	"scaup/internal/table/cellfmt"
)

// ReaderMIME is the type under which a report's output holds its Part.
const ReaderMIME = "application/vnd.scaup.reader+json"

// ReaderVersion is the version of a Part's JSON.
const ReaderVersion = 1

// Part is what a published page takes from one output of a report. A chart's has only its queries.
type Part struct {
	Version int           `json:"version"`
	Prose   *answer.Prose `json:"prose,omitempty"`
	Table   *Rows         `json:"table,omitempty"`
	Tiles   []Tile        `json:"tiles,omitempty"`
	Note    string        `json:"note,omitempty"`
	// Warnings are shown after the rest.
	Warnings []string `json:"warnings,omitempty"`
	// Queries gave the figures.
	Queries []answer.Query `json:"queries,omitempty"`
}

// ForReaders returns the bundle with the part that a page shows for it.
func (b Bundle) ForReaders(p Part) Bundle {
	p.Version = ReaderVersion
	b.Data[ReaderMIME] = p
	return b
}

// ReaderProse is prose as HTML that keeps its marks and says nothing of where its values came from.
func ReaderProse(p answer.Prose) string {
	p.Numbers, p.Names = slices.Clone(p.Numbers), slices.Clone(p.Names)
	for i := range p.Numbers {
		p.Numbers[i].Query = ""
	}
	for i := range p.Names {
		p.Names[i].Query = ""
	}
	return renderProse(p, nil).html
}

// Rows is a table with every value written as a reader sees it.
type Rows struct {
	Title    string   `json:"title,omitempty"`
	Headings []string `json:"headings"`
	Numeric  []bool   `json:"numeric"`
	// Cells is nil where a value is NULL.
	Cells [][]*string `json:"cells"`
	Total []string    `json:"total,omitempty"`
	// Footer says what was left out, if anything.
	Footer string `json:"footer,omitempty"`
}

// TableFinish is what a report adds to a table.
type TableFinish struct {
	Title string
	// Total has a cell for each column, which is NULL where the column has no total.
	Total []table.Cell
}

// ReaderTable is a table as a report prints it: with no types, time or controls, and a footer only if it is cut.
// A column with no format of its own gets one that suits its values.
func ReaderTable(t *table.Table, formats cellfmt.Set, finish TableFinish) (Bundle, Rows) {
	untimed := *t
	untimed.Elapsed = 0
	s := tableSheet(&untimed)
	withTotal := *t
	if finish.Total != nil {
		withTotal.Cells = append(slices.Clone(t.Cells), finish.Total)
		s.rows = withTotal.Cells
	}
	var specs, headings []string
	for i, column := range s.columns {
		specs, headings = append(specs, formats.ReaderSpec(&withTotal, i)), append(headings, formats.Heading(column.Name))
		s.capitalized = append(s.capitalized, formats.Rule(column.Name).Label == "")
	}
	s.format(specs, headings)
	for i := range s.columns {
		s.columns[i].Type = ""
	}
	if t.Whole() && t.Rows > 0 && len(t.Columns) <= maxColumns {
		s.footer = ""
	} else if finish.Total != nil {
		s.footer += separator + "the total is of all rows"
	}
	rows := s.readerRows(len(t.Cells))
	rows.Title = finish.Title
	if finish.Total != nil {
		rows.Total = s.finishTotal()
	}
	shown := s.forms()
	if last := strings.LastIndex(shown.html, "<tr>"); finish.Total != nil {
		shown.html = shown.html[:last] + `<tr style="font-weight:bold;border-top:1px solid">` + shown.html[last+len("<tr>"):]
	}
	if title := oneLine(finish.Title); title != "" {
		shown = stack(forms{div("font-weight:bold;margin:4px 0", escapeHTML(title)), "**" + escapeInline(title) + "**", title}, shown)
	}
	return Bundle{Data: map[string]any{"text/html": shown.html, "text/markdown": shown.markdown, "text/plain": shown.plain}}, rows
}

// readerRows copies the first n rows.
func (s sheet) readerRows(n int) Rows {
	rows := Rows{Numeric: s.numeric, Footer: s.footer, Cells: make([][]*string, n)}
	for i, column := range s.columns {
		heading := oneLine(Ellipsis(column.Name, maxCellLength))
		if s.capitalized[i] {
			heading = Capitalized(heading)
		}
		rows.Headings = append(rows.Headings, heading)
	}
	for r, row := range s.rows[:n] {
		rows.Cells[r] = make([]*string, len(s.columns))
		for i := range s.columns {
			if kept, mark := Shorten(row[i].Text); !row[i].Null {
				rows.Cells[r][i] = new(kept + mark)
			}
		}
	}
	return rows
}

// finishTotal blanks what the last row lacks, names the row in its first free cell, and returns its texts.
func (s sheet) finishTotal() []string {
	row, texts := s.rows[len(s.rows)-1], make([]string, len(s.columns))
	named := false
	for i := range s.columns {
		if row[i].Null {
			row[i] = table.Cell{}
			if !named && (i == 0 || !s.numeric[i]) {
				row[i].Text, named = "Total", true
			}
		}
		texts[i] = row[i].Text
	}
	return texts
}

// Capitalized starts text with a capital.
func Capitalized(text string) string {
	first := firstRunes(text, 1)
	return strings.ToUpper(first) + text[len(first):]
}
