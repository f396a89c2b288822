package load

import (
	"math"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// convention is one of the two ways to write a number, or a date.
type convention uint8

const (
	decimalPoint, decimalComma convention = 0, 1
	dayFirst, monthFirst       convention = 0, 1
)

// number is a numeral taken apart, with every digit kept.
type number struct {
	negative        bool
	whole, fraction string
	exponent        int
	unit            string // a currency, or %
	grouped         bool   // it has thousands marks
	accounting      bool   // its sign is written as (5) or 5-
	restyled        bool   // DuckDB would not read it as it is written
}

// parseNumber reads a numeral as people write them: -1234.5, 1e-3, 1.234,56 €, ($20), 12%.
func parseNumber(text string, w convention) (number, bool) {
	var n number
	if text = n.stripSign(text); text == "" {
		return n, false
	}
	if !isDigit(text[0]) || !isDigit(text[len(text)-1]) {
		text = n.stripAffixes(text)
	}
	mark := ".,"[w]
	rest, ok := n.readWhole(text, ",."[w])
	if rest != "" && rest[0] == mark {
		n.fraction, rest = cutDigits(rest[1:])
		ok = ok && n.fraction != ""
		n.restyled = n.restyled || w == decimalComma
	}
	// 12E3 is more often a code than a number.
	if len(rest) > 1 && rest[0]|0x20 == 'e' && (len(n.whole) == 1 || n.fraction != "" || !isDigit(rest[1])) {
		exponent, err := strconv.Atoi(rest[1:])
		ok = ok && err == nil && -400 < exponent && exponent < 400
		n.exponent, rest = exponent, ""
		n.restyled = n.restyled || n.isInteger()
	}
	if n.unit == "%" {
		n.exponent -= 2
	}
	return n, ok && rest == "" && len(n.whole)+len(n.fraction) > 0
}

func (n *number) stripSign(text string) string {
	switch {
	case strings.HasPrefix(text, "-"):
		n.negative = true
		return text[1:]
	case strings.HasPrefix(text, "+"):
		n.restyled = true
		return text[1:]
	case strings.HasPrefix(text, "−"):
		n.negative, n.restyled = true, true
		return text[len("−"):]
	}
	return text
}

func (n *number) stripAffixes(text string) string {
	bare := n.stripUnit(strings.TrimLeft(text, " \u00a0")) // - $220.00
	switch {
	case n.negative:
	case len(bare) > 2 && bare[0] == '(' && bare[len(bare)-1] == ')':
		n.negative, n.accounting, bare = true, true, n.stripUnit(bare[1:len(bare)-1])
	case strings.HasSuffix(bare, "-"):
		n.negative, n.accounting, bare = true, true, n.stripUnit(bare[:len(bare)-1])
	default:
		bare = strings.TrimLeft(n.stripSign(bare), " ")
	}
	n.restyled = n.restyled || bare != text
	return bare
}

var currencyCodes = []string{"EUR", "USD", "GBP", "CHF", "JPY", "CAD", "AUD", "R$", "US$", "zł", "Kč", "kr"}

func (n *number) stripUnit(text string) string {
	if n.unit != "" {
		return text
	}
	if first, size := utf8.DecodeRuneInString(text); unicode.Is(unicode.Sc, first) {
		n.unit = text[:size]
		return strings.TrimSpace(text[size:])
	}
	for _, code := range currencyCodes {
		// Without the space, CAD100 is a part number.
		if rest, ok := strings.CutPrefix(text, code); ok && (rest != strings.TrimSpace(rest) || strings.HasSuffix(code, "$")) {
			n.unit = code
			return strings.TrimSpace(rest)
		}
		if rest, ok := strings.CutSuffix(text, code); ok && rest != strings.TrimSpace(rest) {
			n.unit = code
			return strings.TrimSpace(rest)
		}
	}
	if last, size := utf8.DecodeLastRuneInString(text); last == '%' || unicode.Is(unicode.Sc, last) {
		n.unit = text[len(text)-size:]
		return strings.TrimSpace(text[:len(text)-size])
	}
	return text
}

// readWhole reads the digits before the decimal mark. Thousands marks must be all alike and part
// groups of three, or of two before the last three as in India.
func (n *number) readWhole(text string, thousands byte) (string, bool) {
	var rest string
	n.whole, rest = cutDigits(text)
	if rest == "" || rest[0] == ',' && thousands == '.' || rest[0] == '.' && thousands == ',' {
		return rest, true
	}
	mark, size := utf8.DecodeRuneInString(rest)
	if mark != rune(thousands) && !strings.ContainsRune(" \u00a0\u202f\u2009'’", mark) {
		return rest, true
	}
	lead := len(n.whole)
	if lead == 0 || lead > 3 || n.whole[0] == '0' {
		return rest, false
	}
	separator, group := rest[:size], ""
	for strings.HasPrefix(rest, separator) {
		group, rest = cutDigits(rest[size:])
		if len(group) != 3 && (len(group) != 2 || mark != ',' || lead > 2) || len(n.whole) > 400 {
			return rest, false
		}
		n.whole += group
	}
	n.grouped, n.restyled = true, true
	return rest, len(group) == 3
}

func isDigit(c byte) bool { return c-'0' < 10 }

func cutDigits(text string) (digits, rest string) {
	i := 0
	for i < len(text) && isDigit(text[i]) {
		i++
	}
	return text[:i], text[i:]
}

func (n *number) isInteger() bool { return n.fraction == "" && n.exponent == 0 && n.unit != "%" }

// String writes the number as DuckDB reads it.
func (n *number) String() string {
	text := n.whole
	if text == "" {
		text = "0"
	}
	if n.negative {
		text = "-" + text
	}
	if n.fraction != "" {
		text += "." + n.fraction
	}
	if n.exponent != 0 {
		text += "e" + strconv.Itoa(n.exponent)
	}
	return text
}

// approximate is close enough to tell whether a total adds up.
func (n *number) approximate() float64 {
	value := 0.0
	for _, digits := range [2]string{n.whole, n.fraction} {
		for i := range len(digits) {
			value = value*10 + float64(digits[i]-'0')
		}
	}
	if n.negative {
		value = -value
	}
	return value * math.Pow10(n.exponent-len(n.fraction))
}

// extent is what it takes to hold a set of numbers.
type extent struct {
	fractional bool
	pastBigint bool
	// pastDouble is set if a DOUBLE would show other digits than the file does, and pastFloat
	// if the digits are not even a DOUBLE's, printed at length.
	pastDouble, pastFloat bool
	whole, scale          int // the most digits before and after the point
}

func (e *extent) add(n *number) {
	e.fractional = e.fractional || !n.isInteger()
	e.whole, e.scale = max(e.whole, len(n.whole)+n.exponent), max(e.scale, len(n.fraction)-n.exponent)
	if len(n.whole)+len(n.fraction) <= 15 && -290 < n.exponent && n.exponent < 290 {
		return
	}
	text := n.String()
	if n.isInteger() {
		_, err := strconv.ParseInt(text, 10, 64)
		e.pastBigint = e.pastBigint || err != nil
	}
	if e.pastFloat {
		return
	}
	digits := strings.Trim(n.whole+n.fraction, "0")
	if value, _ := strconv.ParseFloat(text, 64); significantDigits(value, -1) != digits {
		e.pastDouble = true
		e.pastFloat = n.isInteger() || significantDigits(value, len(digits)-1) != digits
	}
}

func significantDigits(value float64, precision int) string {
	mantissa, _, _ := strings.Cut(strconv.FormatFloat(math.Abs(value), 'e', precision, 64), "e")
	return strings.Trim(strings.Replace(mantissa, ".", "", 1), "0")
}

func (e *extent) merge(other extent) {
	e.fractional, e.pastBigint = e.fractional || other.fractional, e.pastBigint || other.pastBigint
	e.pastDouble, e.pastFloat = e.pastDouble || other.pastDouble, e.pastFloat || other.pastFloat
	e.whole, e.scale = max(e.whole, other.whole), max(e.scale, other.scale)
}

// sqlType is the plainest type that keeps every digit, or "" if none does.
func (e *extent) sqlType() string {
	const maxDecimalDigits = 38
	switch {
	case !e.fractional && e.pastBigint:
		return ""
	case !e.fractional:
		return "BIGINT"
	case !e.pastDouble:
		return "DOUBLE"
	case e.whole+e.scale <= maxDecimalDigits:
		return "DECIMAL(38," + strconv.Itoa(e.scale) + ")"
	case !e.pastFloat:
		return "DOUBLE"
	}
	return ""
}
