package cellfmt

import (
	"cmp"
	"fmt"
	"math"
	"math/big"
	"strconv"
	"strings"

	"scaup/internal/text/lazy"
)

// Number is a way to write a number. It works on decimal text, so no digit is lost to a float.
type Number struct {
	// Sign is "+" to mark positive numbers too, "−" for a typographic minus, or "".
	Sign string
	// Currency stands between the sign and the digits.
	Currency string
	// Group separates thousands, and Point the fraction.
	Group, Point string
	// Places is the number of decimals. -3 rounds to thousands, and allPlaces does not round.
	Places int
	// Percent multiplies by 100 and adds the sign.
	Percent bool
	// Shift multiplies by that power of ten, and Negate by -1.
	Shift  int
	Negate bool
	// Compact writes thousands, millions, billions and trillions as K, M, B and T.
	// With allPlaces it keeps three significant digits.
	Compact bool
	// Unit follows the number: a currency sign, or a space and a word.
	Unit string
}

// allPlaces keeps the decimals that a value has.
const allPlaces = 1000

var (
	numberFormat = lazy.Regexp(`^([+−]?)((?:[A-Z]{0,2}\p{Sc})?)([,._'’ \x{a0}\x{202f}\x{2009}]?)(?:([.,])(-?\d\d?))?([fds%]?)` +
		`(?:([*/])(-?)(10*|1e\d\d?))?(\p{Sc}| [\pL\p{Sc}°][\pL\pN\p{Sc}°/.]{0,11})?$`)
	decimal = lazy.Regexp(`^[-+]?\d+(?:\.(\d+))?(?:[eE]([-+]?\d{1,3}))?$`)
)

// namedFormats are words that stand for a number format.
var namedFormats = map[string]string{"percent": ".1%", "compact": "s", "integer": ",d"}

// ParseNumber reads a format for numbers, and reports false for any other.
func ParseNumber(format string) (Number, bool) {
	m := numberFormat().FindStringSubmatch(cmp.Or(namedFormats[format], format))
	if m == nil || (m[3] == "." && m[4] != ",") || (m[3] != "" && m[3] == m[4]) || (m[10] != "" && m[6] == "") {
		return Number{}, false
	}
	n := Number{Sign: m[1], Currency: m[2], Group: m[3], Point: m[4], Places: allPlaces, Percent: m[6] == "%", Negate: m[8] != ""}
	n.Compact, n.Unit = m[6] == "s", m[10]
	if places, err := strconv.Atoi(m[5]); err == nil {
		n.Places = places
	} else if m[6] == "d" {
		n.Places = 0
	}
	n.Shift = strings.Count(m[9], "0")
	if exponent, ok := strings.CutPrefix(m[9], "1e"); ok {
		n.Shift, _ = strconv.Atoi(exponent) // two digits at most
	}
	if m[7] == "/" {
		n.Shift = -n.Shift
	}
	return n, true
}

// String is the format as a report spells it.
func (n Number) String() string {
	format := n.Sign + n.Currency + n.Group
	if n.Places != allPlaces {
		format += n.point() + strconv.Itoa(n.Places)
	}
	switch {
	case n.Percent:
		format += "%"
	case n.Compact:
		format += "s"
	default:
		format += "f"
	}
	return format + n.factor() + n.Unit
}

func (n Number) factor() string {
	if n.Shift == 0 && !n.Negate {
		return ""
	}
	operator, shift := "*", n.Shift
	if shift < 0 {
		operator, shift = "/", -shift
	}
	if n.Negate {
		operator += "-"
	}
	if shift > 3 {
		return operator + "1e" + strconv.Itoa(shift)
	}
	return operator + "1" + strings.Repeat("0", shift)
}

func (n Number) point() string {
	if n.Point == "" {
		return "."
	}
	return n.Point
}

// Apply writes a value, rounding halves away from zero as DuckDB's round does.
func (n Number) Apply(value string) (string, error) {
	m := decimal().FindStringSubmatch(value)
	if m == nil {
		if word := strings.TrimPrefix(value, "-"); word == "inf" || word == "nan" {
			return value, nil
		}
		return "", fmt.Errorf("%.40q is not a number", value)
	}
	shift, suffix := n.Shift, ""
	if n.Percent {
		shift, suffix = shift+2, "%"
	}
	places := n.Places
	if places == allPlaces {
		exponent, _ := strconv.Atoi(m[2]) // 0 if there is none
		places = max(0, len(m[1])-exponent-shift)
	}
	exact, _ := new(big.Rat).SetString(value) // the pattern matched
	size := shifted(new(big.Rat).Abs(exact), shift)
	if n.Compact {
		size, places, suffix = n.compact(size)
	}
	digits := shifted(size, places).FloatString(0)
	sign := n.sign(digits != "0" && (exact.Sign() < 0) != n.Negate)
	return sign + n.Currency + n.punctuate(digits, places) + suffix + n.Unit, nil
}

// compact returns size in the least unit that leaves it below 1,000 once it is rounded, with its decimals and that unit.
func (n Number) compact(size *big.Rat) (scaled *big.Rat, places int, unit string) {
	for i, name := range []string{"", "K", "M", "B", "T"} {
		scaled, places, unit = shifted(new(big.Rat).Set(size), -3*i), n.Places, name
		if places == allPlaces {
			places = significantPlaces(scaled)
		}
		if whole, _, _ := strings.Cut(scaled.FloatString(max(places, 0)), "."); len(whole) <= 3 {
			break
		}
	}
	return scaled, places, unit
}

// significantPlaces is the number of decimals that x needs for three significant digits, without trailing zeros.
func significantPlaces(x *big.Rat) int {
	size, _ := x.Float64()
	if size == 0 || size >= 100 {
		return 0
	}
	_, fraction, _ := strings.Cut(x.FloatString(2-int(math.Floor(math.Log10(size)))), ".")
	return len(strings.TrimRight(fraction, "0"))
}

func shifted(x *big.Rat, power int) *big.Rat {
	factor, _ := new(big.Rat).SetString("1e" + strconv.Itoa(power))
	return x.Mul(x, factor)
}

func (n Number) sign(negative bool) string {
	switch {
	case negative && n.Sign == "−":
		return "−"
	case negative:
		return "-"
	case n.Sign == "+":
		return "+"
	default:
		return ""
	}
}

// punctuate writes digits × 10^-places.
func (n Number) punctuate(digits string, places int) string {
	fraction := ""
	if places > 0 {
		digits = strings.Repeat("0", max(0, places+1-len(digits))) + digits
		digits, fraction = digits[:len(digits)-places], n.point()+digits[len(digits)-places:]
	} else if digits != "0" {
		digits += strings.Repeat("0", -places)
	}
	var b strings.Builder
	for i := range len(digits) {
		if i > 0 && (len(digits)-i)%3 == 0 {
			b.WriteString(n.Group)
		}
		b.WriteByte(digits[i])
	}
	return b.String() + fraction
}
