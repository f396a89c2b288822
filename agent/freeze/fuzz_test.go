package freeze_test

import (
	"fmt"
	"strings"
	"testing"
)

// Whatever a model writes, its frozen form runs, and on the same data nothing in it is outdated.
func FuzzAnyAnswerFreezesAndHolds(f *testing.F) {
	f.Add("**North** leads with $1,500.25, 85% more than South (811).\n\n| Region | Total |\n|-|-:|\n| North | 1,500 |\n| South | 811 |\n| West | 90 |")
	f.Add("1. {{q1[1].region}}: {{q1[1].total / sum(q1.total):.1%}}\n2. South, second, fell 46%\n\n{{q1}}\n\n```sql x\nSELECT 1\n```\n> West is lowest, under a tenth.")
	b := newBench(f)
	b.fill(before)
	f.Fuzz(func(t *testing.T, text string) {
		b.failer = t
		if strings.TrimSpace(text) == "" {
			return
		}
		cell := b.freeze(b.answer("Who sold most?", nil, text, top)).Cell
		if result, _ := b.report(cell); len(result.Outdated) > 0 {
			t.Errorf("%+v in\n%s", result.Outdated, cell)
		}
	})
}

// BenchmarkCheckFreezeAndRerun shows how the cost grows with the length of an answer.
func BenchmarkCheckFreezeAndRerun(b *testing.B) {
	for _, sentences := range []int{20, 200} {
		b.Run(fmt.Sprint(sentences), func(b *testing.B) {
			shops := newBench(b)
			shops.exec("CREATE TABLE shops AS SELECT 'Shop' || chr(65 + range::INT // 26) || chr(97 + range::INT % 26) AS shop, 1000 + 37 * range AS total FROM range(100)")
			var text strings.Builder
			for i := range sentences {
				row := i % 99
				name := func(row int) string { return fmt.Sprintf("Shop%c%c", 'A'+row/26, 'a'+row%26) }
				fmt.Fprintf(&text, "%s had a total of %d, which is less than %s.\n\n", name(row), 1000+37*row, name(row+1))
			}
			for b.Loop() {
				shops.report(shops.freeze(shops.answer("How did the shops do?", nil, text.String(), "FROM shops ORDER BY total")).Cell)
			}
		})
	}
}
