package page

import (
	"errors"
	"strings"

	"golang.org/x/net/html"

	"scaup/display"
	"scaup/internal/notebook"
	"scaup/internal/table"
	"scaup/internal/table/cellfmt"
)

const (
	// wideColumns is the number of columns from which a table is set smaller, to fit a sheet of paper.
	wideColumns = 8
	// shortRows is the number of rows up to which a table is printed in one piece.
	shortRows = 15
	// phraseLength is the number of bytes up to which a value with no space, such as a date, stays on one line.
	phraseLength = 24
)

func (b *builder) table(t display.Rows) {
	if len(t.Cells) == 0 {
		b.printf("<p class=\"note\">There is no data to show.</p>\n")
		return
	}
	class := "rows"
	if len(t.Headings) >= wideColumns {
		class += " wide"
	}
	if len(t.Cells) <= shortRows {
		class += " short"
	}
	cell := func(tag string, column int, text string) {
		switch {
		case column < len(t.Numeric) && t.Numeric[column]:
			b.printf(`<%s class="right">%s</%[1]s>`, tag, text)
		case len(text) <= phraseLength && strings.Contains(text, "-") && !strings.Contains(text, " "):
			b.printf(`<%s class="whole">%s</%[1]s>`, tag, text)
		default:
			b.printf(`<%s>%s</%[1]s>`, tag, text)
		}
	}
	b.printf(`<div class="%s"><table>`, class)
	if t.Title != "" {
		b.printf(`<caption>%s</caption>`, t.Title)
	}
	b.printf(`<thead><tr>`)
	for i, heading := range t.Headings {
		cell("th", i, heading)
	}
	b.printf("</tr></thead><tbody>\n")
	for _, row := range t.Cells {
		b.printf(`<tr>`)
		for i, text := range row {
			if text == nil {
				text = new("–")
			}
			cell("td", i, *text)
		}
		b.printf("</tr>\n")
	}
	b.printf(`</tbody>`)
	if t.Total != nil {
		b.printf(`<tfoot><tr>`)
		for i, text := range t.Total {
			cell("td", i, text)
		}
		b.printf(`</tr></tfoot>`)
	}
	b.printf("</table></div>\n")
	if t.Footer != "" {
		b.printf("<p class=\"note\">%s</p>\n", t.Footer)
	}
}

// result writes a query's result as a report would. Its JSON form has the columns, and only its HTML the text of each cell.
func (b *builder) result(o notebook.Output) error {
	var saved struct {
		Rows            int64
		Exact           bool
		Columns         []table.Column
		Formats, Labels []string
	}
	if _, err := o.Decode(display.TableMIME, &saved); err != nil {
		return err
	}
	var formats cellfmt.Set
	for i, column := range saved.Columns {
		rule := cellfmt.Rule{Column: column.Name}
		if i < len(saved.Formats) {
			rule.Spec = saved.Formats[i]
		}
		if i < len(saved.Labels) {
			rule.Label = saved.Labels[i]
		}
		formats = formats.With(rule)
	}
	root, err := html.Parse(strings.NewReader(form(o, "text/html")))
	if err != nil {
		return err
	}
	t := &table.Table{Columns: saved.Columns, Rows: saved.Rows, Exact: saved.Exact}
	for n := range root.Descendants() {
		if n.Type == html.ElementNode && n.Data == "tr" && n.Parent.Data == "tbody" {
			t.Cells = append(t.Cells, cellsOf(n, len(t.Columns)))
		}
	}
	if len(t.Cells) == 0 && t.Rows > 0 {
		return errors.New("its table was saved without its rows. Run the notebook again")
	}
	_, rows := display.ReaderTable(t, formats, display.TableFinish{})
	b.table(rows)
	return nil
}

func cellsOf(row *html.Node, columns int) []table.Cell {
	cells := make([]table.Cell, 0, columns)
	for n := range row.ChildNodes() {
		if n.Type != html.ElementNode || len(cells) == columns {
			continue
		}
		cell := table.Cell{Text: textOf(n), Null: n.FirstChild != nil && n.FirstChild.Type == html.ElementNode && n.FirstChild.Data == "i"}
		// A cell that has a format keeps its exact value there.
		if exact := attribute(n, "title"); exact != "" {
			cell.Text = exact
		}
		cells = append(cells, cell)
	}
	return cells[:columns]
}
