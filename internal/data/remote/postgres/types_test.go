package postgres

import (
	"encoding/hex"
	"testing"
)

func TestAnInfiniteIntervalIsNoNumber(t *testing.T) {
	for _, infinity := range []string{"7fffffffffffffff7fffffff7fffffff", "80000000000000008000000080000000"} {
		value, _ := hex.DecodeString(infinity)
		if got, err := interval(value); err == nil {
			t.Errorf("%s gave %v", infinity, got)
		}
	}
}
