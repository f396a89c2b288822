package claims

import (
	"math"
	"slices"

	"scaup/internal/data/report/formula"
)

// maxCandidates bounds the cells that are weighed for one figure. A result may hold thousands of zeros.
const maxCandidates = 400

// findCandidates lists the cells that could give each figure, and weighs them.
func (t *reader) findCandidates(p *Passage) {
	for _, f := range p.claims {
		if t.searched++; f.cited != nil {
			t.takeCitation(f)
		} else if f.role != ignored && t.searched <= maxFigures {
			for _, r := range slices.Backward(t.results) {
				t.search(p, f, r)
			}
		}
	}
	for _, f := range p.claims {
		for _, c := range f.candidates {
			if c.expr.IsRef() || c.expr.Op == formula.Abs && c.expr.Args[0].IsRef() {
				c.agreement = t.agreementOf(p, f, c.cell)
			}
			if c.exact {
				c.score++
			} else if c.loose {
				c.score--
			}
		}
	}
}

func (t *reader) search(p *Passage, f *claim, r *Result) {
	for i, row := range r.numbers {
		if len(f.candidates) > maxCandidates && !slices.ContainsFunc(p.names, func(n *name) bool {
			return slices.ContainsFunc(n.in(r), func(p pick) bool { return slices.Contains(p.rows, i) })
		}) {
			continue
		}
		for j := range row {
			if c, ok := f.inCell(cell{r, i, j}); ok {
				f.candidates = append(f.candidates, c)
			}
		}
	}
	if f.role == rankOrID || !f.bare() || !r.Table.Exact || !r.countable || f.amount() != float64(r.Rows) || r.overview {
		return
	}
	c := &candidate{expr: formula.Call(formula.Count, formula.Expr{Ref: formula.Ref{Name: r.ID}}), cell: cell{r, -1, 0}, value: f.amount(), exact: true}
	c.format = formula.ReadableFormat(f.digits)
	if c.columnNamed = r.isCountedBy(p, f); c.columnNamed {
		c.score, c.rowNamed = inSubject, true
	} else if r.Rows == 1 {
		return
	}
	f.candidates = append(f.candidates, c)
}

// isCountedBy reports whether the noun after a figure is what the result has a row for.
func (r *Result) isCountedBy(p *Passage, f *claim) bool {
	at := p.wordAt(f.end)
	for _, noun := range []string{stem(p.word(at)), stem(p.word(at + 1))} {
		if noun == "row" || slices.ContainsFunc(r.Columns, func(c Column) bool { return c.Label && slices.Contains(c.words, noun) }) {
			return true
		}
	}
	return false
}

func (f *claim) inCell(at cell) (*candidate, bool) {
	column := at.columnInfo()
	if column.Label || !column.Numeric() {
		// A label, or a number that the query has formatted, is quoted as it is.
		same := at.text() == f.text && at.fromData(at.column, f.text) && (f.role != rankOrID || column.Label)
		if same || column.Label || !at.valid() {
			return &candidate{expr: at.expr(), cell: at, value: at.number(), exact: true}, same
		}
	}
	if f.role == rankOrID || !at.valid() {
		return nil, false
	}
	var unitMismatch *candidate
	shifts := f.shifts()
	if f.outOf > 0 {
		if shifts = []int{0, 2}; !column.isShare() {
			return nil, false
		}
	}
	for _, shift := range shifts {
		c, ok := f.fits(at.number(), at.text, shift)
		if !ok {
			continue
		}
		c.expr, c.cell = at.expr(), at
		if c.unitMismatch = column.unitMismatch(f, shift); c.unitMismatch == "" {
			return &c, true
		}
		if unitMismatch == nil && !c.loose {
			unitMismatch = &c
		}
	}
	return unitMismatch, unitMismatch != nil
}

// takeCitation makes the cited cell a figure's one candidate, so that its sentence is checked like any other.
func (t *reader) takeCitation(f *claim) {
	v, err := t.scope.Eval(f.cited.expr)
	if err != nil || f.cited.problem != "" {
		return
	}
	c := &candidate{expr: f.cited.expr, value: v.Float(), format: f.cited.Format, exact: true}
	inner := c.expr
	if inner.Op == formula.Abs {
		inner = inner.Args[0]
		signed, _ := t.scope.Eval(inner) // Its absolute value has just been worked out.
		c.value = signed.Float()
	}
	c.cell = cell{t.results.find(v.From.Name), v.From.Row - 1, max(v.From.Position-1, 0)}
	if inner.IsRef() {
		shift := 0
		if ratio := f.amount() / math.Pow10(powers[f.unit]) / math.Abs(c.value); ratio > 0 && !math.IsInf(ratio, 0) {
			shift = int(math.Round(math.Log10(ratio)))
		}
		c.unitMismatch = c.columnInfo().unitMismatch(f, shift)
	} else {
		c.calc, c.rowNamed = t.calcOf(inner), true
		c.unitMismatch = c.calc.unitMismatch(f)
	}
	f.candidates = []*candidate{c}
}

func (c *candidate) sound() bool { return c.unitMismatch == "" && c.otherRow == nil }

// bestCandidate returns the sound candidate with the highest score. Of equals, it is the one from the latest query.
func (f *claim) bestCandidate() *candidate {
	var top *candidate
	for _, c := range f.candidates {
		if c.sound() && (top == nil || c.score > top.score) {
			top = c
		}
	}
	return top
}
