package profile

import (
	"fmt"
	"strconv"
	"strings"
)

// Number is a quantity that may be written with or without quotes, as container tools accept it.
type Number float64

// UnmarshalText implements encoding.TextUnmarshaler.
func (n *Number) UnmarshalText(text []byte) error {
	value, err := strconv.ParseFloat(string(text), 64)
	if err != nil {
		return fmt.Errorf("%q is not a number", text)
	}
	*n = Number(value)
	return nil
}

// Size is a count of bytes, written as a number or as "512m", "2GB" or "8MiB". Units are powers of 1,024.
type Size int64

// UnmarshalText implements encoding.TextUnmarshaler.
func (s *Size) UnmarshalText(text []byte) error {
	digits := strings.TrimSuffix(strings.TrimSuffix(strings.ToLower(string(text)), "b"), "i")
	scale := 1.0
	for i, unit := range []string{"k", "m", "g", "t"} {
		if rest, ok := strings.CutSuffix(digits, unit); ok {
			digits, scale = rest, float64(int64(1)<<(10*(i+1)))
			break
		}
	}
	value, err := strconv.ParseFloat(strings.TrimSpace(digits), 64)
	if bytes := value * scale; err == nil && bytes >= 0 && bytes < 1<<62 {
		*s = Size(bytes)
		return nil
	}
	return fmt.Errorf(`%q is not a size such as "512m" or "2g"`, text)
}
