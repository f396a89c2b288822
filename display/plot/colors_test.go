package plot

import (
	"fmt"
	"strings"
	"testing"
)

func TestACategoryKeepsItsColor(t *testing.T) {
	var colors Colors
	for _, c := range [][3]string{
		{"region", "West East North", "[2 0 1]"},
		{"area", "North West", "[1 2]"},
		{"region", "South North", "[3 1]"},
		{"channel", "Online Retail", "[0 1]"},
		// Two that have had the same colour must still be told apart, and get theirs back afterwards.
		{"mixed", "East Online", "[0 1]"},
		{"channel", "Online", "[0]"},
	} {
		if got := fmt.Sprint(colors.assign(Field{Name: c[0], Levels: strings.Fields(c[1])})); got != c[2] {
			t.Errorf("%s of %s got %s, not %s", c[1], c[0], got, c[2])
		}
	}
}
