package load

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"scaup/display"
)

// grid is a file whose values are text in rows and columns: delimited text, a sheet or JSON.
// A survey reads all of it to find the table and what each column holds.
type grid struct {
	place
	remarks
	source   file
	settings *settings
	records  records
	splitter *splitter // nil unless the file is delimited text
	ragged   bool      // rows may differ in length
	keyed    bool      // JSON: there is no header, and every record is a row

	header      record
	width       int // of the header
	first, last int // the lines between which the data lies
	subheader   int // the first line of data, if that holds only words
	rows        int64
	columns     []*column

	blanks, comments, repeats, resized, totals tally
	// trimmed is set if the file holds anything but one header and its rows.
	trimmed bool
}

// column is one column of one file.
type column struct {
	name  string
	index int // of its cell in a record
	profile
	reading reading
}

// sample returns the first filled rows, and the fault that cut them short, if any.
func (g *grid) sample(ctx context.Context) ([]row, error) {
	var sample []row
	gap := false
	for r, err := range g.records(ctx) {
		switch {
		case err != nil:
			return sample, err
		case len(sample) == sampleRows:
			return sample, nil
		case r.first() < 0:
			gap = true
		default:
			sample, gap = append(sample, row{r.clone(), gap}), false
		}
	}
	return sample, nil
}

func (g *grid) survey(ctx context.Context) error {
	if err := g.readHeader(ctx); err != nil {
		return err
	}
	return g.readTable(ctx)
}

// readTable surveys what follows the header.
func (g *grid) readTable(ctx context.Context) error {
	if err := g.readBody(ctx); err != nil {
		return err
	}
	g.columns = slices.DeleteFunc(g.columns, func(c *column) bool { return c.name == "" && c.empty() })
	nameColumns(g.columns, g.header.line > 0, &g.remarks)
	g.reportSkipped()
	return nil
}

func (g *grid) readHeader(ctx context.Context) error {
	sample, err := g.sample(ctx)
	if err != nil {
		return err
	}
	if len(sample) == 0 {
		return &refusal{g.file, "there is no data in it", "Check the export that made it, and any --skip or --range."}
	}
	if g.splitter != nil && slices.ContainsFunc(sample[0].cells, func(c cell) bool { return strings.Contains(c.text, "\x00") }) {
		return g.refuse(sample[0].line, "NUL bytes, so this is not UTF-8 text", "If it is UTF-16 with no byte-order mark, pass --encoding utf-16le.")
	}
	start := g.settings.headerIndex(sample)
	if start > 0 {
		g.note("Skipped %s above the table, from %s on %s. --skip or --range chooses another start.",
			display.Count(int64(start), g.unit), sample[0].record, g.at(sample[0].line))
	}
	table, headerRows := sample[start:], g.settings.headerRows
	if g.settings.Header == "" && isData(table) {
		headerRows = 0
		g.note("Found no header: %s looks like data. Pass --header 1 if it names the columns.", g.at(table[0].line))
	}
	g.first, g.width, g.trimmed = table[0].line, len(table[0].cells), table[0].line > 1 || headerRows != 1
	if headerRows = min(headerRows, len(table)); headerRows > 0 {
		g.header = table[headerRows-1].record
		g.first = g.header.line + 1
		for _, name := range joinHeader(table[:headerRows]) {
			g.addColumn(name)
		}
		g.width = len(g.columns)
	}
	return nil
}

func (g *grid) addColumn(name string) {
	c := &column{name: name, index: len(g.columns)}
	c.verbatim = slices.ContainsFunc(g.settings.textColumns, func(n string) bool {
		return strings.EqualFold(n, name) || name == "" && n == fmt.Sprintf("column%d", c.index+1)
	})
	g.columns = append(g.columns, c)
}

// readBody profiles every row. Rows that could be a footer are held until data follows them or the file ends.
func (g *grid) readBody(ctx context.Context) error {
	var held []row
	gap := false
	for r, err := range g.records(ctx) {
		if err != nil {
			return err
		}
		if r.line < g.first {
			continue
		}
		if skipped := g.skips(r); skipped != nil {
			skipped.add(r.line, "")
			gap, g.trimmed = gap || skipped == &g.blanks, true
			continue
		}
		if len(held) < maxFooterRows && g.couldBeFooter(row{r, gap}, len(held) > 0) {
			held, gap = append(held, row{r.clone(), gap}), false
			continue
		}
		if err := g.acceptAll(held); err != nil {
			return err
		}
		if err := g.accept(r); err != nil {
			return err
		}
		held, gap = held[:0], false
	}
	return g.settleFooter(held)
}

// skips returns the tally of the rows like r if r is no data, wherever it stands.
func (g *grid) skips(r record) *tally {
	switch {
	case g.keyed:
		return nil
	case r.first() < 0:
		return &g.blanks
	case !g.ragged && len(r.cells) != g.width && r.isComment():
		return &g.comments
	case g.width > 1 && !g.settings.area.given && slices.Equal(r.cells, g.header.cells):
		return &g.repeats
	}
	return nil
}

func (g *grid) acceptAll(rows []row) error {
	for _, r := range rows {
		if isTotal(r.record) {
			g.totals.add(r.line, r.cells[r.first()].value())
		}
		if err := g.accept(r.record); err != nil {
			return err
		}
	}
	return nil
}

// accept counts r as data.
func (g *grid) accept(r record) error {
	if len(r.cells) != g.width && g.splitter != nil {
		if err := g.checkWidth(r); err != nil {
			return err
		}
	}
	for len(g.columns) < len(r.cells) {
		g.addColumn("")
	}
	for i, c := range r.cells {
		g.columns[i].add(c, r.line, g.settings)
	}
	if g.rows == 0 && !g.keyed && isLabels(r) {
		g.subheader = r.line
	}
	g.rows, g.last = g.rows+1, r.line
	return nil
}

// checkWidth lets a row differ from the header only by a separator at the end of every line of either.
// One row with a blank field too many may be a split value that pushed an empty last field out.
func (g *grid) checkWidth(r record) error {
	g.trimmed = true
	rowsEndInSeparator := len(r.cells) == g.width+1 && r.span() <= g.width && g.resized.count == g.rows
	headerEndsInSeparator := len(r.cells) < g.width && len(r.cells) >= g.header.span() && g.header.line > 0
	if !g.ragged && !rowsEndInSeparator && !headerEndsInSeparator {
		fix := "Fix the line, or pass --ragged to pad short rows and add columns for long ones."
		if g.settings.delimiter == "" {
			fix += fmt.Sprintf(" Pass --delimiter if %s is not the separator.", describeDelimiter(g.splitter.delimiter))
		}
		return g.refuse(r.line, fmt.Sprintf("%s where the header has %d", display.Count(int64(len(r.cells)), "field"), g.width), fix)
	}
	g.resized.add(r.line, "")
	return nil
}

func (g *grid) reportSkipped() {
	if g.blanks.seen() && (g.blanks.line < g.last || g.width == 1) {
		g.note("Skipped %s, the first at %s.", display.Count(g.blanks.count, "empty "+g.unit), g.at(g.blanks.line))
	}
	if g.comments.seen() {
		g.note("Skipped %s starting with #, the first at %s.", display.Count(g.comments.count, "comment"), g.at(g.comments.line))
	}
	if g.repeats.seen() {
		g.note("Skipped %s of the header, the first at %s.", display.Count(g.repeats.count, "repeat"), g.at(g.repeats.line))
	}
	if g.resized.seen() && (g.settings.Ragged || g.resized.count < g.rows) && !g.settings.area.given {
		g.warn("Kept %s of another length than the header, the first at %s.", display.Count(g.resized.count, "row"), g.at(g.resized.line))
	}
	if g.totals.seen() {
		g.warn("Kept %s that may be a total and would count twice in a sum: %s. Filter it out, or pass --range.",
			display.Count(g.totals.count, "row"), g.cite(g.totals))
	}
}

// each calls fn with every row that the survey accepted.
func (g *grid) each(ctx context.Context, fn func(record) error) error {
	for r, err := range g.records(ctx) {
		if err != nil || r.line > g.last {
			return err
		}
		if r.line >= g.first && g.skips(r) == nil {
			if err := fn(r); err != nil {
				return err
			}
		}
	}
	return nil
}
