package report

import (
	"strings"
	"testing"

	"scaup/internal/data/report/formula"
)

func pieces(b block) (all []piece, err error) {
	parsed, err := lines(b)
	for _, l := range parsed {
		all = append(all, l.pieces...)
	}
	return all, err
}

func FuzzParse(f *testing.F) {
	f.Add("```sql top\nSELECT 1\n```\n{{top[2].total:,.2f}} \\{{ {{top}} {{count(top)}} {{untraced \"4\"}}")
	f.Add("~~~finding high\n{{ q[a='b', \"c d\"=$r[-1].2].x for k=1:%B }}\n~~~")
	f.Add("{{q[a=$q[a=$q[a=$q[")
	f.Add(`{{q[''].1}} {{q["", a=""].x}}`)
	f.Add("| {{row(q[*].a)}} | {{abs(q[1..3].x - -2) / (sum(q.x) - 1):.1%}} {{while highest(q[\"N\"].x, 2, \"g\"), q.x >= 0, unchanged}} {{doubt \"a\"}}")
	f.Fuzz(func(t *testing.T, source string) {
		blocks, _ := split(source)
		for _, b := range blocks {
			all, _ := pieces(b)
			for _, p := range all {
				if p.value == nil {
					continue
				}
				if again, _, err := formula.Parse(p.value.String() + "}}"); err != nil || again.String() != p.value.String() {
					t.Errorf("{{%s}} reads back as {{%s}}: %v", p.value, again, err)
				}
			}
		}
	})
}

func FuzzEscapedTextStaysProse(f *testing.F) {
	f.Add("```sql x\nSELECT 1\n```\n\\{{a}} {{{", "\\")
	f.Add("a\\", "}}\n \\~~~load")
	f.Add("\\{", "{{{{{\r```")
	f.Fuzz(func(t *testing.T, before, after string) {
		var w Writer
		w.Markdown(before)
		w.Value(formula.Placeholder{Expr: formula.Expr{Ref: formula.Ref{Name: "v"}}})
		w.Markdown(after)
		blocks, err := split(w.String())
		if err != nil || len(blocks) != 1 {
			t.Fatalf("%q has blocks: %v", w.String(), err)
		}
		all, err := pieces(blocks[0])
		var got string
		for _, p := range all {
			if got += p.markdown; p.value != nil {
				got += "<" + p.value.Name + ">"
			}
		}
		if want := strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(before + "<v>" + after); got != want {
			t.Errorf("%q reads as %q, not %q: %v", w.String(), got, want, err)
		}
	})
}
