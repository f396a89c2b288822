package load

import (
	"fmt"
	"strings"
)

// reading is how one column of one file is to be read.
type reading struct {
	kind kind
	way  way
	// basis says what settled the way, if the column's own values did not.
	basis string
}

var asText = reading{kind: kindText}

// decide picks the reading of c, and says why if values that look typed stay text.
// Its namesakes are the columns of the same name in the other files of a glob.
func (g *grid) decide(c *column, namesakes []*column) reading {
	main, odd := c.mainKind()
	switch {
	case c.verbatim:
		return asText
	case main == kindText:
		if text := c.kinds[kindText].text; hasUnit(text) {
			g.noteColumn(c.name, "text, because values such as %s carry a unit.", quote(text))
		}
		return asText
	case odd.seen():
		fix := "Fix the value, or use TRY_CAST."
		if odd.line == g.subheader {
			fix = "Pass --header 2 if that is a second header row, or --skip if the header is lower."
		}
		g.warn("%s stays text: it holds %s, and also %s%s. %s", c.name, kindNames[main], g.cite(odd), andMore(odd.count-1), fix)
		return asText
	case main == kindNumber:
		return g.decideNumbers(c, namesakes)
	case main == kindDate:
		return g.decideDates(c, namesakes)
	}
	return reading{kind: main}
}

// mainKind returns the kind that at least half the values have, or else text, and a tally of the others.
func (p *profile) mainKind() (main kind, odd tally) {
	for k := kindCount - 1; k > kindMissing; k-- {
		if p.kinds[k].count > p.kinds[main].count {
			main = k
		}
	}
	for k, t := range p.kinds {
		if kind(k) != main && t.seen() {
			if !odd.seen() || t.line < odd.line {
				odd.line, odd.text = t.line, t.text
			}
			odd.count += t.count
		}
	}
	return main, odd
}

func andMore(n int64) string {
	if n == 0 {
		return ""
	}
	return fmt.Sprintf(" and %d more", n)
}

func hasUnit(text string) bool {
	amount, unit, found := strings.Cut(text, " ")
	_, ok := parseNumber(amount, decimalPoint)
	return found && ok && len(unit) <= 3 && !strings.ContainsAny(unit, "0123456789")
}

func (g *grid) decideNumbers(c *column, namesakes []*column) reading {
	n, count := &c.numbers, c.kinds[kindNumber].count
	switch {
	case n.codes.seen():
		g.noteColumn(c.name, "text, to keep codes such as %s as written.", quote(n.codes.text))
		return asText
	case n.addresses == count, n.infinite.count == count:
		return asText
	case n.strings == count && !g.settings.decimal.made:
		g.noteColumn(c.name, "text, because the file has strings such as %s. --decimal . reads them as numbers.", quote(c.kinds[kindNumber].text))
		return asText
	case len(n.units) > 1:
		g.warn("%s stays text: it mixes %s and %s. Split the unit from the number in SQL.", c.name, g.cite(n.units[0]), g.cite(n.units[1]))
		return asText
	case len(n.units) == 1 && n.units[0].text == "%" && n.units[0].count+n.native < count:
		g.warn("%s stays text: some numbers have %s and some have none. Write them alike.", c.name, g.cite(n.units[0]))
		return asText
	}
	q := question{
		flagged: g.settings.decimal, ways: [2]string{"a decimal point", "a decimal comma"}, flags: [2]string{"--decimal .", "--decimal ,"},
		ballot: func(c *column) *ballot {
			if main, odd := c.mainKind(); main != kindNumber || odd.seen() || c.numbers.codes.seen() || c.numbers.addresses > 0 {
				return &ballot{}
			}
			return &c.numbers.ballot
		},
	}
	pointed, commaSeparated := strings.Contains(n.either.text, "."), g.splitter != nil && g.splitter.delimiter == ","
	switch {
	case pointed && commaSeparated:
		q.custom = "as is usual with commas between fields"
	case !pointed && len(n.units) == 1 && (n.units[0].text == "$" || n.units[0].text == "£"):
		q.custom = "as is usual for this currency"
	}
	return g.settle(c, kindNumber, namesakes, q)
}

func (g *grid) decideDates(c *column, namesakes []*column) reading {
	d := &c.dates
	switch {
	case d.shapes[shortYearDate].seen():
		g.warn("%s stays text: %s has a two-digit year. Pass --date-format, such as --date-format %%d/%%m/%%y.", c.name, g.cite(d.shapes[shortYearDate]))
		return asText
	case d.zoned.seen() && d.local.seen():
		g.warn("%s stays text: %s has a time zone and %s has none. Cast it to TIMESTAMPTZ to assume the session's zone.", c.name, g.cite(d.zoned), g.cite(d.local))
		return asText
	}
	separator := "/"
	if text := strings.TrimLeft(d.either.text, "0123456789"); text != "" {
		separator = text[:1]
	}
	q := question{
		flagged: g.settings.dateOrder, ways: [2]string{"the day first", "the month first"},
		flags: [2]string{strings.ReplaceAll("--date-format %d/%m/%Y", "/", separator), strings.ReplaceAll("--date-format %m/%d/%Y", "/", separator)},
		ballot: func(c *column) *ballot {
			if main, odd := c.mainKind(); main != kindDate || odd.seen() || c.dates.shapes[shortYearDate].seen() {
				return &ballot{}
			}
			return &c.dates.ballot
		},
	}
	if !d.shapes[slashedDate].seen() {
		q.custom = "as is usual with dots"
	}
	return g.settle(c, kindDate, namesakes, q)
}

// question is a choice between two ways to read a column.
type question struct {
	ballot      func(*column) *ballot
	flagged     choice
	ways, flags [2]string
	// custom, if set, is the reason to take the first way when nothing else tells.
	custom string
}

// settle goes by a flag, then the column's own values, then the rest of its file, then the other files.
// Evidence that conflicts, with itself or with custom, settles nothing.
func (g *grid) settle(c *column, k kind, namesakes []*column, q question) reading {
	own := q.ballot(c)
	if c.numbers.addresses > 0 {
		own = &c.numbers.ballot
	}
	switch against := own.only[1-q.flagged.way]; {
	case q.flagged.made && against.seen():
		g.warn("%s stays text: %s cannot be read with %s. Fix the value, or pass %s.", c.name, g.cite(against), q.ways[q.flagged.way], q.flags[1-q.flagged.way])
		return asText
	case q.flagged.made:
		return reading{kind: k, way: q.flagged.way}
	case own.only[0].seen() && own.only[1].seen():
		g.warn("%s stays text: %s has %s, and %s has %s. Write them alike.", c.name, g.cite(own.only[0]), q.ways[0], g.cite(own.only[1]), q.ways[1])
		return asText
	case own.only[1].seen():
		return reading{kind: k, way: 1}
	case own.only[0].seen(), !own.either.seen():
		return reading{kind: k}
	}
	inFile, inGlob := q.witnesses(g.columns), q.witnesses(namesakes)
	switch {
	case q.custom != "" && inFile[1] == nil && inFile[0] != nil:
		return reading{kind: k}
	case q.custom != "" && inFile[1] == nil && inGlob[1] == nil:
		return reading{k, 0, q.custom}
	}
	for w := range way(2) {
		switch {
		case q.custom != "", inFile[1-w] != nil:
		case inFile[w] != nil:
			return reading{k, w, "as in " + inFile[w].name}
		case inGlob[w] != nil && inGlob[1-w] == nil:
			return reading{k, w, "as in the other files"}
		}
	}
	g.warn("%s stays text: %s could have %s or %s. Pass %s or %s to say which.", c.name, g.cite(own.either), q.ways[0], q.ways[1], q.flags[0], q.flags[1])
	return asText
}

// witnesses returns, for each way, a column with a value that can be read in no other.
func (q question) witnesses(columns []*column) (found [2]*column) {
	for _, c := range columns {
		for w, only := range q.ballot(c).only {
			if only.seen() && found[w] == nil {
				found[w] = c
			}
		}
	}
	return found
}

// convert writes a filled cell as DuckDB reads the column's type. It returns false for NULL.
func (c *column) convert(value cell, s *settings) (string, bool) {
	switch {
	case c.verbatim:
		return value.text, value.text != "" || value.origin == stringCell
	case value.origin == errorCell:
		return "", false
	case c.reading.kind == kindText:
		return compose(value.value()), !value.blank()
	}
	text := trim(value.text)
	if isMarker(text) {
		return "", false
	}
	switch c.reading.kind {
	case kindNumber:
		if n, ok := parseNumber(text, c.reading.way); ok && value.origin != numberCell {
			return n.String(), true
		}
		if n, ok := parseNumber(text, decimalPoint); ok {
			return n.String(), true
		}
	case kindDate:
		m, _ := parseDate(text, c.reading.way, s.dateLayout)
		return m.String(), true
	case kindTime:
		t, _ := parseClock(text)
		return t.String(), true
	default:
	}
	return text, true
}
