package load

import (
	"strconv"
	"strings"
	"time"

	"scaup/display"
	"scaup/internal/text/words"
)

// explain notes each way in which the column's values will differ from what the file shows.
func (b *block) explain(c *column) {
	if c.verbatim {
		return
	}
	if c.errors.seen() {
		b.warn("%s: read %s as NULL, the first %s.", c.name, display.Count(c.errors.count, "error cell"), b.cite(c.errors))
	}
	if c.declared.seen() {
		b.noteColumn(c.name, "read values such as %s as NULL, as --null says.", quote(c.declared.text))
	}
	if c.kind == kindText {
		if c.padded.seen() {
			b.noteColumn(c.name, "trimmed the spaces around values such as %s. --text keeps them.", quote(c.padded.text))
		}
		if word := c.nullWord.text; c.nullWord.seen() {
			text := "kept " + quote(word) + " as text. Pass --null " + words.Quote(word) + " if it means a missing value."
			b.noteTopic(c.name, text, text)
		}
		if c.hardSpaces.seen() {
			b.noteColumn(c.name, "values such as %s keep their no-break spaces, chr(160), which do not equal a typed space.", quote(c.hardSpaces.text))
		}
		if c.decomposed.seen() {
			b.noteColumn(c.name, "joined letters and their separate accents (NFC), as in %s. --text keeps them apart.", quote(c.decomposed.text))
		}
		return
	}
	if c.markers.seen() {
		text := "read " + b.cite(c.markers) + andMore(c.markers.count-1) + " as NULL."
		b.noteTopic(c.name, text, text)
	}
	switch c.kind {
	case kindNumber:
		b.explainNumbers(c)
	case kindDate:
		b.explainDates(c)
	default:
	}
}

// example shows how a value of the column is read.
func (b *block) example(c *column, from ...tally) string {
	for _, t := range from {
		if t.seen() {
			text, _ := c.convert(cell{text: t.text})
			if c.kind == kindNumber && strings.ContainsAny(text, "eE") {
				value, _ := strconv.ParseFloat(text, 64)
				text = strconv.FormatFloat(value, 'g', -1, 64)
			}
			return quote(t.text) + " is " + text
		}
	}
	return ""
}

func (r decision) because() string {
	if r.basis == "" {
		return ""
	}
	return ", " + r.basis
}

func (b *block) explainNumbers(c *column) {
	n, w := &c.numbers, c.convention
	switch example := b.example(c, n.grouped[w], n.only[w], n.either); {
	case w == decimalComma && example != "":
		b.noteColumn(c.name, "decimal comma"+escapePercent(c.because())+", so %s.", example)
	case n.grouped[w].seen():
		b.noteColumn(c.name, "thousands marks"+escapePercent(c.because())+", so %s.", example)
	case c.basis != "":
		b.noteColumn(c.name, "decimal point"+escapePercent(c.because())+", so %s.", example)
	}
	switch {
	case len(n.units) == 0:
	case n.units[0].text == "%":
		b.noteColumn(c.name, "percentages are fractions, so %s.", `"12%" is 0.12`)
	default:
		b.noteTopic(c.name, n.units[0].text, "amounts in "+n.units[0].text+", read without the symbol.")
	}
	if n.accounting.seen() {
		b.noteColumn(c.name, "negative as in accounts, so %s.", b.example(c, n.accounting))
	}
	if n.spellings.lossy() && !b.settings.decimal.made {
		b.noteColumn(c.name, "read as numbers, so %s. --text keeps them as written.", b.example(c, n.spellings.exponent, n.spellings.padded))
	}
	if b.delimiter == "" && n.written && !c.restyled {
		b.noteColumn(c.name, "numbers stored as text were read as numbers. --text keeps them as text.")
	}
	if looksLikeSerialDates(c) {
		b.noteColumn(c.name, "numbers such as %s may be spreadsheet dates. If so, add them to DATE '1899-12-30'.", c.kinds[kindNumber].text)
	}
	if day, err := time.Parse("20060102", c.kinds[kindNumber].text); err == nil && day.Year() > 1950 && day.Year() < 2050 && n.extent(w).whole == 8 {
		b.noteColumn(c.name, "numbers such as %s may be dates. If so, pass --date-format %%Y%%m%%d.", c.kinds[kindNumber].text)
	}
}

func escapePercent(text string) string { return strings.ReplaceAll(text, "%", "%%") }

func looksLikeSerialDates(c *column) bool {
	const year1954, year2064 = 20000, 60000
	name := strings.ToLower(c.name)
	value, err := strconv.ParseFloat(c.kinds[kindNumber].text, 64)
	return err == nil && value > year1954 && value < year2064 && c.numbers.extent(0).whole == 5 &&
		(name == "day" || strings.HasPrefix(name, "date") || strings.HasSuffix(name, "date") || strings.HasSuffix(name, "datum"))
}

func (b *block) explainDates(c *column) {
	d, w := &c.dates, c.convention
	if d.shapes[formattedDate].seen() {
		b.noteColumn(c.name, "read by --date-format, so %s.", b.example(c, d.shapes[formattedDate]))
	}
	if d.shapes[shortYearDate].seen() && !b.settings.shortYears {
		b.noteColumn(c.name, "two-digit years, so %s. --date-format reads them another way.", b.example(c, d.shapes[shortYearDate]))
	}
	if example := b.example(c, d.either, d.only[w], d.shapes[slashedDate], d.shapes[dottedDate]); example != "" {
		b.noteColumn(c.name, [2]string{"day", "month"}[w]+" first"+escapePercent(c.because())+", so %s.", example)
	}
}
