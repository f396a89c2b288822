package batch

import (
	"bytes"
	"fmt"
	"math/bits"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/decimal128"
)

// MaxDigits is the width of DuckDB's widest DECIMAL.
const MaxDigits = 38

// Decimal decodes text such as -12.50. It fails where it would have to round.
func Decimal(precision, scale int) Decoder {
	t := &arrow.Decimal128Type{Precision: int32(precision), Scale: int32(scale)}
	return Parsed(t, func(text []byte) (decimal128.Num, error) {
		n, fits := ParseDecimal(text, precision, scale)
		if !fits {
			return n, fmt.Errorf("DECIMAL(%d,%d) cannot hold %s. Cast the column to text", precision, scale, text)
		}
		return n, nil
	})
}

// ParseDecimal returns a number times ten to the scale, if a DECIMAL of that precision holds it exactly.
func ParseDecimal(text []byte, precision, scale int) (n decimal128.Num, fits bool) {
	whole, fraction := splitDigits(text)
	if len(fraction) > scale {
		fraction = bytes.TrimRight(fraction, "0")
	}
	if len(text) == 0 || len(whole) > precision-scale || len(fraction) > scale {
		return n, false
	}
	var high, low uint64
	for i := range len(whole) + scale {
		var digit byte
		if i < len(whole) {
			digit = whole[i] - '0'
		} else if i-len(whole) < len(fraction) {
			digit = fraction[i-len(whole)] - '0'
		}
		if digit > 9 {
			return n, false
		}
		overflow, product := bits.Mul64(low, 10)
		sum, carry := bits.Add64(product, uint64(digit), 0)
		high, low = high*10+overflow+carry, sum
	}
	if n = decimal128.New(int64(high), low); text[0] == '-' {
		n = n.Negate()
	}
	return n, true
}

// splitDigits leaves out the sign and leading zeros.
func splitDigits(text []byte) (whole, fraction []byte) {
	for len(text) > 0 && (text[0] == '-' || text[0] == '0') {
		text = text[1:]
	}
	if point := bytes.IndexByte(text, '.'); point >= 0 {
		return text[:point], text[point+1:]
	}
	return text, nil
}

// AnyDecimal infers DECIMAL(38, scale) for numbers of no declared size, or text if no DECIMAL holds them all.
func AnyDecimal() Inferrer { return &anyDecimal{} }

type anyDecimal struct {
	// The most digits seen before the point, after it, and after it without trailing zeros.
	whole, written, needed int
	// special is set by NaN and Infinity.
	special bool
}

func (d *anyDecimal) Observe(text []byte) {
	whole, fraction := splitDigits(text)
	d.special = d.special || len(whole) > 0 && whole[0] > '9'
	d.whole, d.written = max(d.whole, len(whole)), max(d.written, len(fraction))
	if len(fraction) > d.needed {
		d.needed = max(d.needed, len(bytes.TrimRight(fraction, "0")))
	}
}

func (d *anyDecimal) Decoder() Decoder {
	if d.special || d.whole+d.needed > MaxDigits {
		return Text()
	}
	return Decimal(MaxDigits, min(d.written, MaxDigits-d.whole))
}
