package claims

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"scaup/internal/answer"
	"scaup/internal/data/report/formula"
	"scaup/internal/text/lazy"
)

// doubtUnbound raises the doubt about a figure that nothing gives, unless it needs no result.
func (t *reader) doubtUnbound(p *Passage, f *claim) {
	if t.saved != nil && slices.Contains(t.saved.Unchecked, f.text) && f.change == nil && t.isPossible(p, f) {
		return
	}
	if f.cited == nil && !t.savedAsUntraced(f) && (f.role != quantity || t.isExcused(p, f)) {
		return
	}
	slices.SortStableFunc(f.candidates, func(a, b *candidate) int { return cmp.Compare(b.score, a.score) })
	f.untraced = true
	// A figure that is plainly another cell's is a slip, whatever arithmetic may give it too.
	slip := f.calcCertain || slices.ContainsFunc(f.candidates, func(c *candidate) bool { return c.exact && f.digitCount() > 1 || c.rowNamed || c.calc != nil })
	if f.cited == nil && t.saved == nil && !slip && t.isPossible(p, f) {
		f.untraced, f.unchecked = false, true
		return
	}
	for _, c := range f.candidates {
		switch {
		case c.otherRow == nil && (c.rowNamed || c.calc != nil):
			p.doubt("unit", c.Result, f.start, f.end, fmt.Sprintf("%s: %s", t.fact(c.expr), c.unitMismatch))
			return
		case c.otherRow != nil && c.unitMismatch == "" && (len(f.digits) > 1 || f.cited != nil || c.columnNamed):
			p.doubt("row", c.Result, f.start, f.end, t.otherRowFacts(c))
			return
		}
	}
	p.doubt(answer.Untraced, nil, f.start, f.end, "No query result contains "+f.text)
}

// isExcused reports whether a figure that no cell gives raises no alarm all the same.
func (t *reader) isExcused(p *Passage, f *claim) bool {
	if t.saved != nil {
		return true
	}
	next := p.word(p.wordAt(f.end))
	for _, r := range t.results {
		// "4 of the 5 regions" and "for 3 months" count rows that were shown.
		counts := !t.english || next == "of" || next == "out" || r.isCountedBy(p, f) || r.timeColumn >= 0 && periodAfter().MatchString(after(t.wording, f.end))
		if f.bare() && f.amount() == math.Trunc(f.amount()) && f.amount() <= float64(len(r.Table.Cells)) && counts && !statesCount().MatchString(before(t.wording, f.start)) {
			return true
		}
		if f.unchecked = f.side != 0 && f.digitCount() <= 2 && t.boundsSomeCell(p, f, r); f.unchecked {
			return true
		}
	}
	f.unchecked = t.isSupposed(p, f)
	return f.unchecked
}

// isSupposed is true of the round figures in "over 6 months", "I assumed 52 weeks", "no month reached 550" and "another 1,000 would".
func (t *reader) isSupposed(p *Passage, f *claim) bool {
	if f.digitCount() > 2 {
		return false
	}
	if f.bare() && spanBefore().MatchString(before(t.wording, f.start)) && spanAfter().MatchString(after(t.wording, f.end)) {
		return true
	}
	denied := p.says(f.clause, "no none never even") && len(p.namesIn(f.clause)) == 0
	return p.says(f.clause, "assumed assume assuming assumes") || t.quoted() > 1 && (denied || f.digitCount() == 1 && p.says(f.clause, "would could if"))
}

var (
	statesCount = lazy.Regexp(`(?i)\b(?:there (?:are|were)|all)\s+$`)
	spanBefore  = lazy.Regexp(`(?i)\b(?:over|across|during|in|within)(?: the| these| those)?\s+$`)
	spanAfter   = lazy.Regexp(`^ (?:full |complete )?(?:days|weeks|months|quarters|years)\b`)
)

// boundsSomeCell reports whether a round figure after "over" or "under" is true of a cell, if far from it.
func (t *reader) boundsSomeCell(p *Passage, f *claim, r *Result) bool {
	const farthest = 3
	for i := range r.numbers {
		for _, j := range r.measures() {
			c := cell{r, i, j}
			for _, shift := range f.shifts() {
				ratio := math.Pow(math.Abs(c.number())*math.Pow10(shift)/f.spellings[0].value, float64(f.side))
				if ratio >= 1 && ratio <= farthest && c.columnInfo().unitMismatch(f, shift) == "" && t.agreementOf(p, f, c).otherRow == nil {
					return true
				}
			}
		}
	}
	return false
}

// fact says what a value is: "total for North is 500".
func (t *reader) fact(e formula.Expr) string {
	if e.Op == formula.Abs {
		e = e.Args[0]
	}
	v, err := t.scope.Eval(e)
	if err != nil {
		return t.scope.Describe(e)
	}
	return t.scope.Describe(e) + " is " + formula.Brief(v.Cell)
}

func (t *reader) otherRowFacts(c *candidate) string {
	text := t.fact(c.expr)
	for _, p := range c.otherRow.in(c.Result) {
		if len(p.rows) == 1 && c.identifiesRows(p.column) {
			return t.fact(c.cell.in(p.rows[0]).expr()) + "; " + text
		}
	}
	if len(c.Table.Cells) == 1 {
		for j, column := range c.Columns {
			if column.Label {
				return text + ", and " + t.fact(cell{c.Result, 0, j}.expr())
			}
		}
	}
	return text
}
