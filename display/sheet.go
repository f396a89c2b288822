package display

import (
	"slices"
	"strings"

	"scaup/internal/table"
)

// sheet is rows and columns on their way to HTML, Markdown and plain text.
type sheet struct {
	columns []table.Column
	numeric []bool
	// rows may be wider than columns.
	rows [][]table.Cell
	// exact, if set, holds the names and values that formats have rewritten, for sorting and copying.
	exact *table.Table
	// capitalized, if set, marks the headings that were made from a column's name.
	capitalized []bool
	// listing marks rows of prose, which have no types and hold no data to quote.
	listing bool
	footer  string
	// lastCellHTML, if set, draws the last cell of each row.
	lastCellHTML func(row int) string
	// targets holds, by row and column, the HTML ids of the cells that prose links to.
	targets map[[2]int]string
	// copyable is set if the HTML has a button that copies the rows.
	copyable bool
}

// Listing shows rows of text that are no query's result, so it has no types and no footer.
// A short row is filled with blanks, and a column of counts is aligned right.
func Listing(headers []string, rows [][]string) Bundle {
	return listingSheet(headers, rows).bundle()
}

func (s sheet) bundle() Bundle {
	t := s.spell()
	return Bundle{Data: map[string]any{"text/html": s.html(), "text/markdown": t.markdown(), "text/plain": t.plain()}}
}

func (s sheet) forms() forms {
	t := s.spell()
	return forms{html: s.html(), markdown: t.markdown(), plain: t.plain()}
}

func (s sheet) typed() bool {
	return slices.ContainsFunc(s.columns, func(c table.Column) bool { return c.Type != "" })
}

func listingSheet(headers []string, rows [][]string) sheet {
	s := sheet{listing: true}
	for _, header := range headers {
		s.columns = append(s.columns, table.Column{Name: header})
	}
	for _, row := range rows {
		s.addRow(row...)
	}
	for i := range headers {
		s.numeric = append(s.numeric, s.holdsCounts(i))
	}
	return s
}

func (s *sheet) addRow(texts ...string) {
	cells := make([]table.Cell, len(s.columns))
	for i := range min(len(texts), len(cells)) {
		cells[i].Text = texts[i]
	}
	s.rows = append(s.rows, cells)
}

func (s sheet) holdsCounts(column int) bool {
	found := false
	for _, row := range s.rows {
		if !isDigits(strings.ReplaceAll(row[column].Text, ",", "")) {
			return false
		}
		found = found || row[column].Text != ""
	}
	return found
}
