package pyliteral

import (
	"slices"
	"strings"
	"testing"

	"scaup/internal/sql/sqltext"
)

func TestParse(t *testing.T) {
	for literal, want := range map[string]string{
		`"S\xfcd \U0001f600 \d 'x'"`: `('Süd 😀 \d ''x''')`,
		`'a\'b"c' # note`:            `('a''b"c')`,
		`"a\x00b"`:                   `('a' || chr(0) || 'b')`,
		`-1_000`:                     `-1_000`,
		`(1,)`:                       `[1]`,
		`{"a\"": [0.5, None]}`:       `{"a""": ['0.5'::DOUBLE, NULL]}`,
	} {
		if got, err := Parse("x = " + literal); err != nil || got[0].SQL != want {
			t.Errorf("%s: %v, %v", literal, got, err)
		}
	}
	for _, bad := range []string{`"open`, `[1 2]`, `{1: 2}`, `1 + 1`, `Trueish`, "", strings.Repeat("[", 1000)} {
		if got, err := Parse("x = " + bad); err == nil {
			t.Errorf("%.20s gave %v", bad, got)
		}
	}
}

// FuzzParse checks that no parameter becomes more than a value.
func FuzzParse(f *testing.F) {
	f.Add(`a = "'; DROP TABLE t; --"`)
	f.Add("# c\nb = {'k\"': (1e3, float('nan'))}")
	f.Fuzz(func(t *testing.T, cell string) {
		assignments, _ := Parse(cell)
		for _, a := range assignments {
			if slices.ContainsFunc(sqltext.Tokens(a.SQL), func(t sqltext.Token) bool {
				return t.Open || t.Is(";") || t.Kind == sqltext.Word && !t.Is("true", "false", "NULL", "DOUBLE", "MAP", "chr")
			}) {
				t.Errorf("%q gave %s", cell, a.SQL)
			}
		}
	})
}
