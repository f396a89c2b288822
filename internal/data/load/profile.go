package load

import (
	"math"
	"net/netip"
	"slices"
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
	settings *settings
	verbatim bool // named by --text
	// usual is the kind whose plainest values need only a quick check, once the column has shown many.
	usual kind
	// value is that of the latest number.
	value   figure
	kinds   [kindCount]tally
	numbers numberProfile
	dates   dateProfile
	shape   *shape

	markers, declared  tally // n/a and its like, and what --null names
	markerTexts        []string
	nullWord           tally // the first NA or NULL, which stays if the column is text
	errors             tally // of a spreadsheet
	padded, decomposed tally
	hardSpaces         tally
	restyled           bool // some number, date or time is not written as DuckDB reads it
	variedText         bool // its words are not all the same
	unquoted           bool // some value is not a JSON string
}

// evidence is what a column's values say of the two conventions.
type evidence struct {
	only   [2]tally // values that can be read under one alone
	either tally    // values that read differently under the two
}

func (e *evidence) add(ok [2]bool, differ bool, line int, text string) {
	switch {
	case !ok[1]:
		e.only[0].add(line, text)
	case !ok[0]:
		e.only[1].add(line, text)
	case differ:
		e.either.add(line, text)
	}
}

type numberProfile struct {
	evidence
	extents    [2]extent
	plain      extent // of the numbers that need no convention
	grouped    [2]tally
	units      []tally // the first two that differ
	codes      tally   // 01067, +4930123456
	accounting tally
	infinite   tally
	spellings  spellings
	addresses  int64 // 192.168.100.200
	// Whether some number is text in its file, is text with no unit, or is not a JSON string.
	written, unitless, unquoted bool
}

func (p *numberProfile) extent(w convention) *extent {
	all := p.extents[w]
	all.merge(p.plain)
	return &all
}

type dateProfile struct {
	evidence
	shapes        [formattedDate + 1]tally
	zoned, local  tally
	short         shortYears
	timed         bool
	fractionWidth int
}

func (d *dateProfile) yearInDoubt() bool {
	return d.shapes[shortYearDate].seen() && !d.short.endInYear()
}

func (p *profile) count() int64 {
	n := p.markers.count + p.declared.count + p.errors.count
	for _, t := range p.kinds {
		n += t.count
	}
	return n
}

func (p *profile) empty() bool { return p.count() == 0 }

// add profiles one cell and returns its kind.
func (p *profile) add(c cell, line int) kind {
	if c.text == "" {
		p.restyled = p.restyled || c.typ == stringCell && p.usual != kindText
		return kindMissing
	}
	if p.unquoted = p.unquoted || c.typ != stringCell; p.usual != kindMissing && p.addPlain(c) {
		p.kinds[p.usual].count++
		return p.usual
	}
	return p.addAny(c, line)
}

func (p *profile) addAny(c cell, line int) kind {
	text := c.value()
	if len(text) != len(c.text) {
		p.padded.add(line, c.text)
	}
	switch {
	case text == "":
		return kindMissing
	case c.typ == errorCell:
		p.errors.add(line, text)
		return kindMissing
	case !p.verbatim && slices.Contains(p.settings.nulls, text):
		p.declared.add(line, text)
		return kindMissing
	}
	if p.isFirstNullWord(text) {
		p.nullWord.add(line, text)
	}
	k := kindText
	if trimmed := strings.TrimSpace(text); !p.verbatim && !p.plainlyText() {
		p.restyled = p.restyled || trimmed != text
		k = p.classify(trimmed, c.typ, line)
	}
	switch k {
	case kindMissing:
		if p.markers.add(line, text); len(p.markerTexts) <= maxDirectMarkers && !slices.Contains(p.markerTexts, text) {
			p.markerTexts = append(p.markerTexts, strings.Clone(text))
		}
		return k
	case kindText:
		p.addText(text, line)
	}
	const enough = 200
	if p.kinds[k].add(line, text); p.kinds[k].count > enough && p.settings.dateLayout == "" && len(p.settings.nulls) == 0 && (k != kindText || p.plainlyText()) {
		p.usual = k
	}
	return k
}

func (p *profile) addText(text string, line int) {
	if compose(text) != text {
		p.decomposed.add(line, text)
	}
	if strings.Contains(text, "\u00a0") {
		p.hardSpaces.add(line, text)
	}
	p.variedText = p.variedText || p.kinds[kindText].seen() && text != p.kinds[kindText].text
}

// plainlyText reports whether text so outweighs the rest that further parsing could change only a warning.
func (p *profile) plainlyText() bool {
	words := p.kinds[kindText].count
	return words > 1000 && words > 10*(p.kinds[kindNumber].count+p.kinds[kindDate].count)
}

func (p *profile) classify(text string, typ cellType, line int) kind {
	layout := p.settings.dateLayout
	switch {
	case typ == nestedCell:
		p.shape = p.shape.withJSON(text)
		return kindNested
	case typ == durationCell:
		return kindDuration
	case layout != "" && p.addDate(text, line, layout):
		return kindDate
	case typ == numberCell:
		return p.addNative(text)
	case p.kinds[kindDate].seen() && p.addDate(text, line, ""): // the likeliest first
		return kindDate
	case typ != stringCell && (strings.EqualFold(text, "true") || strings.EqualFold(text, "false")):
		return kindBoolean
	case p.addNumber(text, typ, line):
		return kindNumber
	case isMarker(text):
		return kindMissing
	case p.addDate(text, line, ""):
		return kindDate
	case isInfinity(text):
		p.numbers.infinite.add(line, text)
		p.numbers.plain.fractional, p.numbers.written, p.value = true, true, figure{}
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
	p.numbers.plain.add(&n)
	p.numbers.unquoted, p.restyled, p.value = true, p.restyled || n.restyled, figure{n.approximate(), n.approximate()}
	return kindNumber
}

func (p *profile) addNumber(text string, typ cellType, line int) bool {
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
		if p.value[w] = math.NaN(); ok[w] {
			p.value[w] = read[w].approximate()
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
	numbers.addStyle(n, text, typ, line)
	numbers.spellings.add(n, text, line)
	p.restyled = p.restyled || n.restyled
	return true
}

func (p *numberProfile) addStyle(n *number, text string, typ cellType, line int) {
	const shortestPhoneNumber = 8
	if typ == codeCell || len(n.whole) > 1 && n.whole[0] == '0' || text[0] == '+' && n.isInteger() && n.unit == "" && len(n.whole) >= shortestPhoneNumber {
		if p.codes.add(line, text); text[0] == '0' && p.codes.text[0] != '0' { // the better example
			p.codes.line, p.codes.text = line, strings.Clone(text)
		}
	}
	p.written, p.unitless, p.unquoted = true, p.unitless || n.unit == "", p.unquoted || typ != stringCell
	if n.accounting {
		p.accounting.add(line, text)
	}
	if n.grouped {
		if _, err := netip.ParseAddr(text); err == nil {
			p.addresses++
		}
	}
	if n.unit != "" && len(p.units) < 2 && (len(p.units) == 0 || p.units[0].text != n.unit) {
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
		p.dates.add([2]bool{ok, otherOK}, m.day != other.day, line, text)
		if !ok {
			m = other
		}
	} else if !ok {
		return false
	}
	if p.dates.shapes[m.shape].add(line, text); m.shape == shortYearDate {
		p.dates.short.add(text, m.year, !ok)
	}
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

// isMarker reports whether text is a usual way to write that a value is missing: a known word, a few
// marks such as : or ***, or a letter in brackets. It counts only in a column of numbers, dates or the
// like: among words, NA is Namibia.
func isMarker(text string) bool {
	if isNullWord(text) {
		return true
	}
	switch text {
	case "na", "n.a.", "(NA)", "NaT", "Null", "None", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!":
		return true
	}
	if len(text) == 3 && text[1]|0x20-'a' < 26 {
		return text[0] == '[' && text[2] == ']' || text[0] == '(' && text[2] == ')'
	}
	return len(text) <= 6 && strings.Trim(text, "-–—.…:*?/") == ""
}

// isNullWord finds the markers that programs write for a missing value in text too.
func isNullWord(text string) bool {
	switch text {
	case `\N`, "NA", "N/A", "n/a", "NaN", "nan", "NULL", "null", "#N/A", "<NA>":
		return true
	}
	return false
}

func (p *profile) isFirstNullWord(text string) bool { return isNullWord(text) && !p.nullWord.seen() }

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
