package load

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"scaup/internal/text/lazy"
	"scaup/internal/text/words"
)

// column is one column of one file.
type column struct {
	name  string
	index int // of its cell in a record
	profile
	decision
	// latest is the kind of the value in the row that is being read.
	latest kind
	sums   sums
}

// decision is how a column is to be read.
type decision struct {
	kind       kind
	convention convention
	// basis says what settled the convention, if the column's own values did not.
	basis string
}

var asText = decision{kind: kindText}

// Text that a reader would take for a number, a date or a code. Shift JIS has \ for the yen sign.
var (
	withUnit = lazy.Regexp(`^-?(\d[\d.,]*( \D{1,3}|[円元원])|(\\|[A-Z]{3} -?)\d+([.,]\d+)+)$`)
	likeDate = lazy.Regexp(`^(\d\d?[-/. ]+\pL{3,9}[-/. ]+\d{4}|\d{4}[-/.年]\d\d?[-/.月]\d\d?日?)([- T][\d:. ]*)?$`)
	likeCode = lazy.Regexp(`^(\d+-\d+|[^a-z]*[A-Z][^a-z]*)$`)
)

// decide picks how to read c, and says why if values that look typed stay text.
// Its namesakes are the columns of the same name in the other files of a glob.
func (b *block) decide(c *column, namesakes []*column) decision {
	main, odd := c.mainKind()
	switch {
	case c.verbatim:
		return asText
	case main == kindText:
		if text := c.kinds[kindText].text; withUnit().MatchString(text) {
			b.noteColumn(c.name, "text, because values such as %s carry a unit.", quote(text))
		} else if likeDate().MatchString(text) {
			b.noteColumn(c.name, "text, because dates such as %s are in no known form. --date-format names one, if the months are numbers or English.", quote(text))
		}
		return asText
	case odd.seen():
		b.explainMixed(c, main, odd)
		return asText
	case main == kindNumber:
		return b.decideNumbers(c, namesakes)
	case main == kindDate:
		return b.decideDates(c, namesakes)
	}
	return decision{kind: main}
}

func (b *block) explainMixed(c *column, main kind, odd tally) {
	fix, hasDigits := "Fix the value if it is a mistake.", strings.ContainsAny(odd.text, "0123456789")
	switch whole := main == kindNumber && !c.numbers.extent(0).fractional && len(c.numbers.units) == 0 && !c.restyled; {
	case b.headerAdvice != "" && odd.line == b.first:
		b.noteTopic(c.name, b.headerAdvice, fmt.Sprintf("text, because %s stands above %s. %s", b.cite(odd), kindNames[main], b.headerAdvice)).warning = true
		return
	case whole && hasDigits && len(odd.text) > 2 && likeCode().MatchString(odd.text):
		b.noteColumn(c.name, "text, because it holds codes such as %s.", quote(odd.text))
		return
	case !hasDigits && !c.variedText && odd.count == c.kinds[kindText].count && !strings.ContainsAny(odd.text, ",\r\n"):
		fix = "Pass --null " + words.Quote(odd.text) + " if that means a missing value."
	}
	b.warn("%s stays text: it holds %s, and also %s%s. %s", c.name, kindNames[main], b.cite(odd), andMore(odd.count-1), fix)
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

func (b *block) decideNumbers(c *column, namesakes []*column) decision {
	n, count := &c.numbers, c.kinds[kindNumber].count
	switch {
	case n.codes.seen():
		b.noteColumn(c.name, "text, to keep codes such as %s as written.", quote(n.codes.text))
		return asText
	case n.addresses == count, n.infinite.count == count:
		return asText
	case !n.unquoted && !b.settings.decimal.made:
		b.noteColumn(c.name, "text, because the file has strings such as %s. --decimal . reads them as numbers.", quote(c.kinds[kindNumber].text))
		return asText
	case n.spellings.merges() && !b.settings.decimal.made:
		b.warn("%s stays text: as numbers, %s and %s would be the same. Pass --decimal . if they are.", c.name, quote(n.spellings.twin), b.cite(n.spellings.merged))
		return asText
	case len(n.units) > 1:
		b.warn("%s stays text: it mixes %s and %s. Split the unit from the number in SQL.", c.name, b.cite(n.units[0]), b.cite(n.units[1]))
		return asText
	case len(n.units) == 1 && n.units[0].text == "%" && n.unitless:
		b.warn("%s stays text: some numbers have %s and some have none. Write them alike.", c.name, b.cite(n.units[0]))
		return asText
	}
	q := question{
		flagged: b.settings.decimal, ways: [2]string{"a decimal point", "a decimal comma"}, flags: [2]string{"--decimal .", "--decimal ,"},
		evidence: func(c *column) *evidence {
			if main, odd := c.mainKind(); main != kindNumber || odd.seen() || c.numbers.codes.seen() || c.numbers.addresses > 0 {
				return &evidence{}
			}
			return &c.numbers.evidence
		},
	}
	pointed, commaSeparated := strings.Contains(n.either.text, "."), b.delimiter == ","
	switch {
	case pointed && commaSeparated:
		q.usual = "as is usual with commas between fields"
	case !pointed && len(n.units) == 1 && (n.units[0].text == "$" || n.units[0].text == "£"):
		q.usual = "as is usual for this currency"
	}
	return b.settle(c, kindNumber, namesakes, q)
}

func (b *block) decideDates(c *column, namesakes []*column) decision {
	d := &c.dates
	switch {
	case !b.settings.shortYears && (d.yearInDoubt() || d.shapes[shortYearDate].seen() && b.settings.DateFormat != ""):
		example := d.shapes[shortYearDate]
		b.warn("%s stays text: %s has a two-digit year. Pass --date-format, such as --date-format %s.", c.name, b.cite(example), shortYearFormat(example.text, d.only[monthFirst].seen()))
		return asText
	case d.zoned.seen() && d.local.seen():
		b.warn("%s stays text: %s has a time zone and %s has none. Cast it to TIMESTAMPTZ to assume the session's zone.", c.name, b.cite(d.zoned), b.cite(d.local))
		return asText
	}
	year := "%Y"
	if d.shapes[shortYearDate].seen() {
		year = "%y"
	}
	mark := (strings.TrimLeft(d.either.text, "0123456789") + "/")[:1]
	q := question{
		flagged: b.settings.dateOrder, ways: [2]string{"the day first", "the month first"},
		flags: [2]string{"--date-format %d" + mark + "%m" + mark + year, "--date-format %m" + mark + "%d" + mark + year},
		evidence: func(c *column) *evidence {
			if main, odd := c.mainKind(); main != kindDate || odd.seen() || c.dates.yearInDoubt() {
				return &evidence{}
			}
			return &c.dates.evidence
		},
	}
	if mark == "." && !d.shapes[slashedDate].seen() {
		q.usual = "as is usual with dots"
	}
	return b.settle(c, kindDate, namesakes, q)
}

// shortYearFormat is a --date-format that reads a date such as 22.02.18 or 23-Jan-15.
func shortYearFormat(date string, isMonthFirst bool) string {
	parts, next := []string{"%d", "%m", "%y"}, -1
	if strings.ContainsFunc(date[:min(len(date), 6)], unicode.IsLetter) {
		parts[1], isMonthFirst = "%b", !isDigit(date[0])
	}
	if isMonthFirst {
		parts[0], parts[1] = parts[1], parts[0]
	}
	part := regexp.MustCompile(`[0-9A-Za-z]+`)
	return words.Quote(part.ReplaceAllStringFunc(date[:part.FindAllStringIndex(date, 3)[2][1]], func(string) string { next++; return parts[next] }))
}

// question is a choice between two ways to read a column.
type question struct {
	evidence    func(*column) *evidence
	flagged     choice
	ways, flags [2]string
	// usual, if set, is the reason to take the first way when nothing else tells.
	usual string
}

// settle goes by a flag, then the column's own values, then the rest of its file, then the other files.
// Evidence that conflicts, with itself or with usual, settles nothing.
func (b *block) settle(c *column, k kind, namesakes []*column, q question) decision {
	own := q.evidence(c)
	if c.numbers.addresses > 0 {
		own = &c.numbers.evidence
	}
	switch against := own.only[1-q.flagged.convention]; {
	case q.flagged.made && against.seen():
		b.warn("%s stays text: %s cannot be read with %s. Fix the value, or pass %s.", c.name, b.cite(against), q.ways[q.flagged.convention], q.flags[1-q.flagged.convention])
		return asText
	case q.flagged.made:
		return decision{kind: k, convention: q.flagged.convention}
	case own.only[0].seen() && own.only[1].seen():
		b.warn("%s stays text: %s has %s, and %s has %s. Write them alike.", c.name, b.cite(own.only[0]), q.ways[0], b.cite(own.only[1]), q.ways[1])
		return asText
	case own.only[1].seen():
		return decision{kind: k, convention: 1}
	case own.only[0].seen(), !own.either.seen():
		return decision{kind: k}
	}
	inFile, inGlob := q.examples(b.columns), q.examples(namesakes)
	switch {
	case q.usual != "" && inFile[1] == nil && inFile[0] != nil:
		return decision{kind: k}
	case q.usual != "" && inFile[1] == nil && inGlob[1] == nil:
		return decision{k, 0, q.usual}
	}
	for w := range convention(2) {
		switch {
		case q.usual != "", inFile[1-w] != nil:
		case inFile[w] != nil:
			return decision{k, w, "as in " + inFile[w].name}
		case inGlob[w] != nil && inGlob[1-w] == nil:
			return decision{k, w, "as in the other files"}
		}
	}
	b.warn("%s stays text: %s could have %s or %s. Pass %s or %s to say which.", c.name, b.cite(own.either), q.ways[0], q.ways[1], q.flags[0], q.flags[1])
	return asText
}

// examples returns, for each way, a column with a value that can be read in no other.
func (q question) examples(columns []*column) (found [2]*column) {
	for _, c := range columns {
		for w, only := range q.evidence(c).only {
			if only.seen() && found[w] == nil {
				found[w] = c
			}
		}
	}
	return found
}

// convert writes a filled cell as DuckDB reads the column's type. It returns false for NULL.
func (c *column) convert(value cell) (string, bool) {
	switch {
	case c.verbatim:
		return value.text, value.text != "" || value.typ == stringCell
	case value.typ == errorCell, c.declared.seen() && slices.Contains(c.settings.nulls, value.value()):
		return "", false
	case c.kind == kindText && !c.decomposed.seen():
		return value.value(), !value.blank()
	case c.kind == kindText:
		return compose(value.value()), !value.blank()
	}
	text := strings.TrimSpace(value.text)
	if text == "" || c.markers.seen() && isMarker(text) {
		return "", false
	}
	if !c.restyled && c.convention == 0 {
		return text, true
	}
	switch c.kind {
	case kindNumber:
		if n, ok := parseNumber(text, c.convention); ok && value.typ != numberCell {
			return n.String(), true
		}
		if n, ok := parseNumber(text, decimalPoint); ok {
			return n.String(), true
		}
	case kindDate:
		m, _ := parseDate(text, c.convention, c.settings.dateLayout)
		return m.String(), true
	case kindTime:
		t, _ := parseClock(text)
		return t.String(), true
	default:
	}
	return text, true
}
