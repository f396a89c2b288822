package load

import (
	"math/bits"
	"slices"
	"strconv"
	"strings"
)

// A plain value is of its column's usual kind and is written just as DuckDB reads it, so that it can change nothing
// but the width of the column's numbers. Nearly all values of a large file are plain: this file decides the loader's speed.

// addPlain profiles c if it is plain.
func (p *profile) addPlain(c cell) bool {
	switch {
	case p.usual == kindText:
		return c.typ != errorCell && isUnpadded(c.text) && plainText(c.text, 0x7f, 0x7f) == len(c.text) && !p.isFirstNullWord(c.text)
	case p.usual == kindNumber && c.typ == numberCell:
		return p.numbers.unquoted && p.plainNumber(c.text, true) == len(c.text)
	case p.usual == kindDate && c.typ == stringCell, c.typ <= quotedCell:
		return p.plainValue(c.text) == len(c.text)
	}
	return false
}

// skim profiles the rows at the start of the splitter's text for as long as they hold only plain values and cannot
// be a total. It does what readBody would, without making records of them.
func (b *body) skim(s *splitter) {
	columns, lineEnd := b.columns[:b.width], "\n"
	if s.lineEnds.crlf {
		lineEnd = "\r\n"
	}
	numeric := make([]*column, 0, 16)
	for i, c := range columns {
		if c.usual != b.kinds[i] && c.usual != kindMissing && b.kinds[i] > kindText {
			return
		}
		if c.usual == kindNumber {
			numeric = append(numeric, c)
		}
	}
	for {
		text, label, count := b.plainRow(s.text, s.delimiter[0])
		if !strings.HasPrefix(text, lineEnd) || !b.isFull(count, b.kinds[b.lead] > kindText) || label == "" || mayNameTotal(label) || label == b.firstName ||
			slices.ContainsFunc(numeric, func(c *column) bool { return c.latest == kindNumber && c.sums.has(&c.value) }) {
			return
		}
		for _, c := range columns {
			if c.latest == kindNumber {
				c.sums.add(&c.value)
			}
			if c.latest != kindMissing {
				c.kinds[c.latest].count++
			}
		}
		b.rows, b.seen, b.last, b.lastLine, b.thinnest = b.rows+1, b.seen+1, s.line, s.line, min(b.thinnest, count)
		b.lastLabel, s.text, s.line = append(b.lastLabel[:0], label...), text[len(lineEnd):], s.line+1
	}
}

// plainRow reads a plain value or none for each column, and returns what follows them, the row's label and how many there were.
func (b *body) plainRow(text string, separator byte) (rest, label string, count int) {
	for i, c := range b.columns[:b.width] {
		if i > 0 {
			if text == "" || text[0] != separator {
				return "", "", 0
			}
			text = text[1:]
		}
		var value string
		if value, text = c.plainField(text, separator); i == b.lead {
			label = value
		}
		if c.latest = kindMissing; value != "" {
			c.latest, count = c.usual, count+1
		}
	}
	return text, label, count
}

// plainField returns the plain value that starts text, which may be "", and what follows it.
func (p *profile) plainField(text string, separator byte) (value, rest string) {
	quoted := text != "" && text[0] == '"'
	if quoted {
		separator, text = '"', text[1:]
	}
	n := 0
	if p.usual != kindText {
		n = p.plainValue(text)
	} else if n = plainText(text, separator, '"'); n > 0 && (text[0] == ' ' || text[n-1] == ' ' || p.isFirstNullWord(text[:n])) {
		return "", ""
	}
	if !quoted {
		return text[:n], text[n:]
	}
	if n == len(text) || text[n] != '"' {
		return "", ""
	}
	return text[:n], text[n+1:]
}

// plainText returns how many bytes at the start of text are printable ASCII, and neither a nor b. It looks at eight at a time.
func plainText(text string, a, b byte) int {
	const ones, highs = 0x0101010101010101, 0x8080808080808080
	i := 0
	for ; i+8 <= len(text); i += 8 {
		t := text[i : i+8]
		w := uint64(t[0]) | uint64(t[1])<<8 | uint64(t[2])<<16 | uint64(t[3])<<24 | uint64(t[4])<<32 | uint64(t[5])<<40 | uint64(t[6])<<48 | uint64(t[7])<<56
		if found := (w | (w - ones*' ') | ((w ^ ones*uint64(a)) - ones) | ((w ^ ones*uint64(b)) - ones)) & highs; found != 0 {
			return i + bits.TrailingZeros64(found)/8
		}
	}
	for i < len(text) && text[i]-' ' < 0x80-' ' && text[i] != a && text[i] != b {
		i++
	}
	return i
}

// plainValue returns the length of the plain number, date or boolean that starts text, or 0.
func (p *profile) plainValue(text string) int {
	switch p.usual {
	case kindNumber:
		if p.numbers.unitless {
			return p.plainNumber(text, false)
		}
	case kindDate:
		return p.dates.plainDate(text)
	case kindBoolean:
		if strings.HasPrefix(text, "true") || strings.HasPrefix(text, "True") || strings.HasPrefix(text, "TRUE") {
			return len("true")
		}
		if strings.HasPrefix(text, "false") || strings.HasPrefix(text, "False") || strings.HasPrefix(text, "FALSE") {
			return len("false")
		}
	default:
	}
	return 0
}

func (p *profile) plainNumber(text string, native bool) int {
	start := 0
	if text != "" && text[0] == '-' {
		start = 1
	}
	end, mantissa := readDigits(text, start, 0)
	n, whole, scale := &p.numbers, end-start, 0
	if whole == 0 || whole > 1 && text[start] == '0' {
		return 0
	}
	if end < len(text) && text[end] == '.' {
		end, mantissa = readDigits(text, end+1, mantissa)
		scale = end - start - whole - 1
		if s := &n.spellings; scale == 0 || !native && (!n.only[decimalPoint].seen() || !s.measured && (scale > 1 || !s.short || s.padded.seen())) {
			return 0
		}
	}
	value := float64(mantissa*int64(1-2*start)) * tenths[scale&15]
	if whole+scale > 15 { // a DOUBLE holds it only if it prints it the same
		var printed [40]byte
		value, _ = strconv.ParseFloat(text[:end], 64)
		if scale == 0 || string(strconv.AppendFloat(printed[:0], value, 'f', -1, 64)) != text[:end] {
			return 0
		}
	}
	if e := &n.plain; whole > e.whole || scale > e.scale {
		e.fractional, e.whole, e.scale = e.fractional || scale > 0, max(e.whole, whole), max(e.scale, scale)
	}
	p.value[0], p.value[1] = value, value
	return end
}

var tenths = [16]float64{1, 1e-1, 1e-2, 1e-3, 1e-4, 1e-5, 1e-6, 1e-7, 1e-8, 1e-9, 1e-10, 1e-11, 1e-12, 1e-13, 1e-14, 1e-15}

func readDigits(text string, i int, value int64) (int, int64) {
	for ; i < len(text) && isDigit(text[i]); i++ {
		value = value*10 + int64(text[i]-'0')
	}
	return i, value
}

// plainDate takes an ISO date, or a time stamp of a sort that the column has held before.
func (d *dateProfile) plainDate(text string) int {
	if len(text) < 10 || text[4] != '-' || text[7] != '-' {
		return 0
	}
	century, year := twoDigits(text), twoDigits(text[2:])
	if century > 99 || year > 99 || !isDay(century*100+year, twoDigits(text[5:]), twoDigits(text[8:])) {
		return 0
	}
	end := 10
	if len(text) >= 19 && d.timed && (text[10] == ' ' || text[10] == 'T') && text[13] == ':' && text[16] == ':' &&
		twoDigits(text[11:]) < 24 && twoDigits(text[14:]) < 60 && twoDigits(text[17:]) < 60 {
		if end = 19; len(text) > 20 && text[19] == '.' && isDigit(text[20]) {
			end, _ = readDigits(text[:min(len(text), 26)], 20, 0)
		}
		for i := 0; i < len(utcZones) && d.zoned.seen(); i++ {
			if strings.HasPrefix(text[end:], utcZones[i]) {
				return end + len(utcZones[i])
			}
		}
	}
	if !d.local.seen() {
		return 0
	}
	return end
}

var utcZones = [...]string{"Z", "+00:00", "+00"}

// twoDigits reads the start of text, and gives 100 if that is not two digits.
func twoDigits(text string) int {
	if tens, ones := text[0]-'0', text[1]-'0'; tens < 10 && ones < 10 {
		return int(tens)*10 + int(ones)
	}
	return 100
}
