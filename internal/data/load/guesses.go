package load

import (
	"strconv"
	"strings"

	"scaup/display"
)

// explain notes each way in which the column's values will differ from what the file shows.
func (g *grid) explain(c *column) {
	if c.verbatim {
		return
	}
	if c.errors.seen() {
		g.warn("%s: read %s as NULL, the first %s.", c.name, display.Count(c.errors.count, "error cell"), g.cite(c.errors))
	}
	if c.reading.kind == kindText {
		if c.padded.seen() {
			g.noteColumn(c.name, "trimmed the spaces around values such as %s. --text keeps them.", quote(c.padded.text))
		}
		if c.hardSpaces.seen() {
			g.noteColumn(c.name, "values such as %s keep their no-break spaces, chr(160), which do not equal a typed space.", quote(c.hardSpaces.text))
		}
		if c.decomposed.seen() {
			g.noteColumn(c.name, "joined letters and their separate accents (NFC), as in %s. --text keeps them apart.", quote(c.decomposed.text))
		}
		return
	}
	if c.markers.seen() {
		g.note("%s: read %s%s as NULL.", c.name, g.cite(c.markers), andMore(c.markers.count-1))
	}
	switch c.reading.kind {
	case kindNumber:
		g.explainNumbers(c)
	case kindDate:
		g.explainDates(c)
	default:
	}
}

// example shows how a value of the column is read.
func (g *grid) example(c *column, from ...tally) string {
	for _, t := range from {
		if t.seen() {
			text, _ := c.convert(cell{text: t.text}, g.settings)
			if c.reading.kind == kindNumber && strings.Contains(text, "e") {
				value, _ := strconv.ParseFloat(text, 64)
				text = strconv.FormatFloat(value, 'g', -1, 64)
			}
			return quote(t.text) + " is " + text
		}
	}
	return ""
}

func (r reading) because() string {
	if r.basis == "" {
		return ""
	}
	return ", " + r.basis
}

func (g *grid) explainNumbers(c *column) {
	n, w := &c.numbers, c.reading.way
	switch example := g.example(c, n.grouped[w], n.only[w], n.either); {
	case w == decimalComma && example != "":
		g.noteColumn(c.name, "decimal comma"+escapePercent(c.reading.because())+", so %s.", example)
	case n.grouped[w].seen():
		g.noteColumn(c.name, "thousands marks"+escapePercent(c.reading.because())+", so %s.", example)
	case c.reading.basis != "":
		g.noteColumn(c.name, "decimal point"+escapePercent(c.reading.because())+", so %s.", example)
	}
	switch {
	case len(n.units) == 0:
	case n.units[0].text == "%":
		g.noteColumn(c.name, "percentages are fractions, so %s.", `"12%" is 0.12`)
	default:
		g.noteTopic(c.name, n.units[0].text, "amounts in "+n.units[0].text+", read without the sign.")
	}
	if n.accounting.seen() {
		g.noteColumn(c.name, "negative as in accounts, so %s.", g.example(c, n.accounting))
	}
	if count := c.kinds[kindNumber].count; g.splitter == nil && n.native < count && !c.restyled {
		g.noteColumn(c.name, "numbers stored as text were read as numbers. --text keeps them as text.")
	}
	if looksLikeSerialDates(c) {
		g.noteColumn(c.name, "numbers such as %s may be spreadsheet dates. If so, add them to DATE '1899-12-30'.", c.kinds[kindNumber].text)
	}
}

func escapePercent(text string) string { return strings.ReplaceAll(text, "%", "%%") }

func looksLikeSerialDates(c *column) bool {
	const year1954, year2064 = 20000, 60000
	name := strings.ToLower(c.name)
	value, err := strconv.ParseFloat(c.kinds[kindNumber].text, 64)
	return err == nil && value > year1954 && value < year2064 && c.numbers.extents[0].whole == 5 &&
		(name == "day" || strings.HasPrefix(name, "date") || strings.HasSuffix(name, "date") || strings.HasSuffix(name, "datum"))
}

func (g *grid) explainDates(c *column) {
	d, w := &c.dates, c.reading.way
	if d.shapes[formattedDate].seen() {
		g.noteColumn(c.name, "read by --date-format, so %s.", g.example(c, d.shapes[formattedDate]))
	}
	if example := g.example(c, d.either, d.only[w], d.shapes[slashedDate], d.shapes[dottedDate]); example != "" {
		g.noteColumn(c.name, [2]string{"day", "month"}[w]+" first"+escapePercent(c.reading.because())+", so %s.", example)
	}
}
