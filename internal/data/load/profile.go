package load

import (
	"net/netip"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// kind is what a value looks like. The kinds after kindText have a SQL type of their own.
type kind uint8

const (
	kindMissing kind = iota
	kindText
	kindNumber
	kindDate
	kindTime
	kindDuration
	kindBoolean
	kindNested
	kindCount
)

var kindNames = [kindCount]string{"missing", "text", "numbers", "dates", "times", "durations", "true or false", "objects or lists"}

// profile is what a pass over every value of a column has shown.
type profile struct {
	verbatim bool // named by --text
	kinds    [kindCount]tally
	numbers  numberProfile
	dates    dateProfile
	shape    *shape

	markers            tally // n/a and its like
	errors             tally // of a spreadsheet
	padded, decomposed tally
	hardSpaces         tally
	restyled           bool // some number, date or time is not written as DuckDB reads it
}

// ballot gathers the evidence for the two ways to read a column.
type ballot struct {
	only   [2]tally // values that can be read in one way alone
	either tally    // values that read differently in the two ways
}

func (b *ballot) add(ok [2]bool, differ bool, line int, text string) {
	switch {
	case !ok[1]:
		b.only[0].add(line, text)
	case !ok[0]:
		b.only[1].add(line, text)
	case differ:
		b.either.add(line, text)
	}
}

type numberProfile struct {
	ballot
	extents    [2]extent
	grouped    [2]tally
	units      []tally // the first two that differ
	codes      tally   // 01067, +4930123456
	accounting tally
	infinite   tally
	addresses  int64 // 192.168.100.200
	native     int64 // typed as numbers by the file
	strings    int64 // typed as strings by JSON
}

type dateProfile struct {
	ballot
	shapes        [formattedDate + 1]tally
	zoned, local  tally
	timed         bool
	fractionWidth int
}

func (p *profile) empty() bool {
	return p.kinds == [kindCount]tally{} && !p.markers.seen() && !p.errors.seen()
}

// add profiles one cell and returns its kind.
func (p *profile) add(c cell, line int, s *settings) kind {
	text := c.value()
	if len(text) != len(c.text) {
		p.padded.add(line, c.text)
	}
	switch {
	case text == "":
		return kindMissing
	case c.origin == errorCell:
		p.errors.add(line, text)
		return kindMissing
	}
	k := kindText
	if !p.verbatim && !p.plainlyText() {
		k = p.classify(trim(text), c.origin, line, s)
	}
	if k == kindMissing {
		p.markers.add(line, text)
		return k
	}
	if k == kindText && compose(text) != text {
		p.decomposed.add(line, text)
	}
	if k == kindText && strings.Contains(text, "\u00a0") {
		p.hardSpaces.add(line, text)
	}
	p.kinds[k].add(line, text)
	return k
}

// plainlyText reports whether text so outweighs the rest that further parsing could change only a warning.
func (p *profile) plainlyText() bool {
	words := p.kinds[kindText].count
	return words > 1000 && words > 10*(p.kinds[kindNumber].count+p.kinds[kindDate].count)
}

func (p *profile) classify(text string, from origin, line int, s *settings) kind {
	switch from {
	case nestedCell:
		p.shape = p.shape.withJSON(text)
		return kindNested
	case durationCell:
		return kindDuration
	case numberCell:
		if s.dateLayout != "" && p.addDate(text, line, s.dateLayout) { // 20250304
			return kindDate
		}
		return p.addNative(text)
	}
	switch {
	case s.dateLayout != "" && p.addDate(text, line, s.dateLayout):
		return kindDate
	case p.kinds[kindDate].seen() && p.addDate(text, line, ""): // the likeliest first
		return kindDate
	case from != stringCell && (strings.EqualFold(text, "true") || strings.EqualFold(text, "false")):
		return kindBoolean
	case p.addNumber(text, from, line):
		return kindNumber
	case isMarker(text):
		return kindMissing
	case p.addDate(text, line, ""):
		return kindDate
	case isInfinity(text):
		p.numbers.infinite.add(line, text)
		p.numbers.extents[0].fractional, p.numbers.extents[1].fractional = true, true
		return kindNumber
	}
	// 3:45 may be a score, or minutes and seconds.
	if c, ok := parseClock(text); ok && c.zone == "" && len(c.fraction) <= 6 && len(text) > 4 {
		p.restyled = p.restyled || c.restyled
		return kindTime
	}
	return kindText
}

func (p *profile) addNative(text string) kind {
	n, ok := parseNumber(text, decimalPoint)
	if !ok {
		return kindText
	}
	p.numbers.native++
	p.numbers.extents[0].add(&n)
	p.numbers.extents[1].add(&n)
	return kindNumber
}

func (p *profile) addNumber(text string, from origin, line int) bool {
	var read [2]number
	var ok [2]bool
	read[0], ok[0] = parseNumber(text, decimalPoint)
	switch {
	case ok[0] && read[0].fraction == "" && !read[0].grouped:
		read[1], ok[1] = read[0], true
	case !ok[0] || read[0].grouped || len(read[0].fraction) == 3:
		read[1], ok[1] = parseNumber(text, decimalComma)
	}
	if !ok[0] && !ok[1] {
		return false
	}
	numbers := &p.numbers
	numbers.add(ok, read[0].fraction != read[1].fraction, line, text)
	for w := range read {
		if ok[w] {
			numbers.extents[w].add(&read[w])
			if read[w].grouped {
				numbers.grouped[w].add(line, text)
			}
		}
	}
	n := &read[0]
	if !ok[0] {
		n = &read[1]
	}
	numbers.addStyle(n, text, from, line)
	p.restyled = p.restyled || n.restyled
	return true
}

func (p *numberProfile) addStyle(n *number, text string, from origin, line int) {
	const shortestPhoneNumber = 8
	if from == codeCell || len(n.whole) > 1 && n.whole[0] == '0' || text[0] == '+' && n.isInteger() && len(n.whole) >= shortestPhoneNumber {
		if p.codes.add(line, text); text[0] == '0' && p.codes.text[0] != '0' { // the better example
			p.codes.line, p.codes.text = line, strings.Clone(text)
		}
	}
	if from == stringCell {
		p.strings++
	}
	if n.accounting {
		p.accounting.add(line, text)
	}
	if n.grouped {
		if _, err := netip.ParseAddr(text); err == nil {
			p.addresses++
		}
	}
	switch {
	case n.unit == "":
	case len(p.units) > 0 && p.units[0].text == n.unit:
		p.units[0].count++
	case len(p.units) < 2:
		p.units = append(p.units, tally{1, line, strings.Clone(n.unit)})
	}
}

func (p *profile) addDate(text string, line int, layout string) bool {
	m, ok := parseDate(text, dayFirst, layout)
	if layout != "" && m.shape != formattedDate {
		return false
	}
	if m.shape == slashedDate || m.shape == dottedDate || m.shape == shortYearDate {
		other, otherOK := parseDate(text, monthFirst, "")
		if !ok && !otherOK {
			return false
		}
		p.dates.add([2]bool{ok, otherOK}, m.day != m.month, line, text)
		if !ok {
			m = other
		}
	} else if !ok {
		return false
	}
	p.dates.shapes[m.shape].add(line, text)
	if m.clock.zone != "" {
		p.dates.zoned.add(line, text)
	} else {
		p.dates.local.add(line, text)
	}
	p.dates.timed = p.dates.timed || m.clock.present
	p.dates.fractionWidth = max(p.dates.fractionWidth, len(m.clock.fraction))
	p.restyled = p.restyled || m.restyled
	return true
}

// isMarker reports whether text is a usual way to write that a value is missing.
// It counts only in a column of numbers, dates or the like: among words, NA is Namibia.
func isMarker(text string) bool {
	switch text {
	case "", "-", "--", "–", "—", ".", "..", "?", `\N`, "NA", "na", "N/A", "n/a", "n.a.", "NaN", "nan", "NaT", "<NA>", "NULL", "null", "Null", "None",
		"#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!":
		return true
	}
	return false
}

func isInfinity(text string) bool {
	text = strings.TrimPrefix(text, "-")
	return strings.EqualFold(text, "inf") || strings.EqualFold(text, "infinity")
}

// compose joins letters and their accents, which macOS stores apart, so that the text equals what a user types.
// It leaves alone text in which NFC would only swap one character for another.
func compose(text string) string {
	if norm.NFC.QuickSpanString(text) == len(text) {
		return text
	}
	if joined := norm.NFC.String(text); utf8.RuneCountInString(joined) < utf8.RuneCountInString(text) {
		return joined
	}
	return text
}
