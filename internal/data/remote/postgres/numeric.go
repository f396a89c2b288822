package postgres

import (
	"strconv"

	"scaup/internal/data/remote/internal/batch"
)

// numericColumn keeps a declared precision and scale. Without one that DuckDB has, as after sum(), the values decide.
func numericColumn(modifier int32) batch.Column {
	var speller numericSpeller
	precision, scale := int(modifier-4)>>16, int(modifier-4)&0xffff
	if modifier >= 4 && precision <= batch.MaxDigits && scale <= precision {
		return batch.Column{Decoder: batch.Decimal(precision, scale).After(speller.spell)}
	}
	return batch.Column{Inferrer: &anyNumeric{digits: batch.AnyDecimal()}}
}

type anyNumeric struct {
	numericSpeller
	digits batch.Inferrer
}

func (n *anyNumeric) Observe(value []byte)   { n.digits.Observe(n.spell(value)) }
func (n *anyNumeric) Decoder() batch.Decoder { return n.digits.Decoder().After(n.spell) }

type numericSpeller struct{ text []byte }

// spell gives the text of a numeric, whose binary form is a count of digits in base 10,000, the power of the
// first, a sign, the number of decimals and then the digits. The text lasts until the next call.
func (s *numericSpeller) spell(v []byte) []byte {
	if len(v) < 8 {
		return nil
	}
	power, decimals, digits := int(int16At(v[2:])), int(uint16(int16At(v[6:]))), v[8:]
	text := s.text[:0]
	switch uint16(int16At(v[4:])) {
	case 0xC000:
		return []byte("NaN")
	case 0xD000:
		return []byte("Infinity")
	case 0xF000:
		return []byte("-Infinity")
	case 0x4000:
		text = append(text, '-')
	}
	digit := func(i int) int16 {
		if i < 0 || 2*i+2 > len(digits) {
			return 0
		}
		return int16At(digits[2*i:])
	}
	if power < 0 {
		text = append(text, '0')
	} else {
		text = strconv.AppendInt(text, int64(digit(0)), 10)
	}
	for i := 1; i <= power; i++ {
		text = appendFour(text, digit(i))
	}
	if decimals > 0 {
		text = append(text, '.')
	}
	end := len(text) + decimals
	for i := power + 1; len(text) < end; i++ {
		text = appendFour(text, digit(i))
	}
	s.text = text
	return text[:end]
}

func appendFour(text []byte, n int16) []byte {
	return append(text, byte('0'+n/1000), byte('0'+n/100%10), byte('0'+n/10%10), byte('0'+n%10))
}
