package magics

import (
	"fmt"
	"testing"
)

func TestProseIsKeptAsTyped(t *testing.T) {
	for line, want := range map[string]string{
		`add Margin = revenue - cost -- never list price`: `["add" "Margin = revenue - cost -- never list price"] map[]`,
		`add Use --force only`:                            `["add" "Use --force only"] map[]`,
		`add --force is dangerous`:                        `["add" "--force is dangerous"] map[]`,
		`add Never pass --global to git`:                  `["add" "Never pass --global to git"] map[]`,
		`add '90s sales don't count`:                      `["add" "'90s sales don't count"] map[]`,
		`add Rows with size="5 are in C:\ only;`:          `["add" "Rows with size=\"5 are in C:\\ only"] map[]`,
		`add "EU" means "not UK"`:                         `["add" "\"EU\" means \"not UK\""] map[]`,
		`add "Say --global" -- a comment`:                 `["add" "Say --global"] map[]`,
		`add 'Net' --global`:                              `["add" "Net"] map[global:[]]`,
		`--global add --replaces m1 a -- b`:               `["add" "a -- b"] map[global:[] replaces:[m1]]`,
		`add Show euros --replaces=g1 --global`:           `["add" "Show euros"] map[global:[] replaces:[g1]]`,
		`forget m1 -- out of date`:                        `["forget" "m1"] map[]`,
	} {
		steps, _, err := parseCell(allMagics(), "%memory "+line)
		if err != nil {
			t.Errorf("%s: %v", line, err)
		} else if got := fmt.Sprintf("%q %v", steps[0].args, steps[0].flags); got != want {
			t.Errorf("%s gives %s", line, got)
		}
	}
	if _, _, err := parseCell(allMagics(), "%memory add --globl Show euros"); err == nil {
		t.Error("a misspelt flag was taken for text")
	}
}
