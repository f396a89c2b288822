package words

import (
	"slices"
	"strings"
	"testing"
)

func TestSplit(t *testing.T) {
	for line, want := range map[string]string{
		`a  "b c" 'd ''e''' ""`:        `a|b c|d 'e'|`,
		`C:\data\O'Neil.csv my\ file`:  `C:\data\O'Neil.csv|my file`,
		`--title="a b" main."my t"`:    `--title=a b|main."my t"`,
		`sales_{{ year }}.csv -- note`: `sales_{{ year }}.csv`,
	} {
		if got, err := Split(line); err != nil || strings.Join(got, "|") != want {
			t.Errorf("%s: %q, %v", line, got, err)
		}
	}
	if _, err := Split(`a "b`); err == nil {
		t.Error("an open quote was accepted")
	}
}

func TestExpand(t *testing.T) {
	got, err := Expand(`{{a}} \{{a}} {{{ b }}} {{"k": 1}} {{`, func(name string) (string, error) { return "{{" + name + name + "}}", nil })
	if want := `{{aa}} {{a}} {{{bb}}} {{"k": 1}} {{`; err != nil || got != want {
		t.Errorf("%s, %v", got, err)
	}
}

func FuzzJoinThenSplit(f *testing.F) {
	f.Add(`a "b"`, `c\`)
	f.Add("", "--")
	f.Add("{{", "x}}")
	f.Fuzz(func(t *testing.T, a, b string) {
		if got, err := Split(Join([]string{a, b})); err != nil || !slices.Equal(got, []string{a, b}) {
			t.Errorf("%q, %v", got, err)
		}
	})
}
