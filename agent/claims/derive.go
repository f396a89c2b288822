package claims

import (
	"math"
	"slices"
	"strings"

	"scaup/internal/text/lazy"
)

const summing wordSet = "total totals totalling totaling together combined overall altogether all average sum"

// vaguestTier returns the vaguest tier of arithmetic that may stand for a figure.
func (t *reader) vaguestTier(p *Passage, f *claim, asked bool) int {
	digits := f.digitCount()
	// A figure that is exactly another row's cell is far likelier a slip than a coincidence.
	misplaced := slices.ContainsFunc(f.candidates, func(c *candidate) bool { return !c.loose && digits >= 2 && (c.exact || digits >= 3) && !c.sound() })
	vague := f.hedged || f.side != 0 || !t.english
	switch {
	case f.match != nil && !asked && len(f.alike) == 0:
		return tierQuoted
	case f.match == nil && misplaced && asked:
		return tierNamed
	case f.match == nil && misplaced:
		return tierQuoted
	case f.match == nil && (digits >= 3 || vague || f.percent() || digits == 2 && (asked || f.physical != "")):
		return tierImplied
	case digits >= 2 || f.times || f.outOf > 0 || f.percent() || f.points || asked:
		return tierNamed
	default:
		return tierQuoted
	}
}

// derive binds a figure to arithmetic on the cells that its sentence is about.
func (t *reader) derive(p *Passage, f *claim) {
	direction, _ := p.directionNear(f)
	next := p.word(p.wordAt(f.end))
	asked := direction != 0 || f.times || p.says(anyClause, summing) || p.leadWord(f) == "of" || p.says(f.clause, "gap difference margin") || f.percent() && strings.HasSuffix(next, "er")
	weakest, directed := t.vaguestTier(p, f, asked), direction != 0 && p.isChange(f)
	calcs := t.calcsFor(p, f)
	calcs = t.pinToSums(p, f, calcs, directed)
	if directed && p.pinToChange(f, calcs) && f.digitCount() < 3 {
		weakest = min(weakest, tierNamed)
	}
	changes := asked || f.sign != "" || p.Layout == TableRow || !t.english || p.hasDirection() || p.says(anyClause, "change changed")
	var found *candidate
	for _, calc := range calcs {
		if calc.operation == relativeChange && !changes && calc.tier > tierQuoted {
			calc.tier = tierImplied
		}
		if calc.tier > weakest || found != nil && found.rank() <= 2*calc.tier {
			continue
		}
		// A fall is measured from the higher value, and a rise from the lower.
		if calc.operation == relativeChange && directed && !calc.oriented && (direction == up || direction == down) && calc.value*float64(direction) < 0 {
			f.calcCertain = f.calcCertain || calc.tier <= tierNamed && t.fitCalc(p, f, calc, directed) != nil
			continue
		}
		if c := t.fitCalc(p, f, calc, directed); c != nil && (found == nil || c.rank() < found.rank()) {
			found = c
		}
	}
	t.chooseCellOrCalc(p, f, found)
}

// pinToSums keeps only the arithmetic that "together" or "of total revenue" can mean.
func (t *reader) pinToSums(p *Passage, f *claim, calcs []calc, directed bool) []calc {
	if p.addsUp(f) && slices.ContainsFunc(calcs, func(o calc) bool { return o.summed && len(o.cells) > 1 && o.tier <= tierNamed }) {
		f.calcSuggested, f.calcCertain = true, !p.says(f.clause, "other others rest remaining")
		return slices.DeleteFunc(calcs, func(o calc) bool { return !o.summed || len(o.cells) == 1 || o.tier > tierNamed })
	}
	if shares := t.sharesMeant(p, f); len(shares) > 0 && !directed {
		f.calcSuggested, f.calcCertain = true, true
		return slices.DeleteFunc(calcs, func(o calc) bool { return o.operation == quotient && !slices.ContainsFunc(shares, o.readsColumnOf) })
	}
	return calcs
}

// pinToChange reports whether a short sentence names the two cells between which a figure is the change.
func (p *Passage) pinToChange(f *claim, calcs []calc) bool {
	if len(p.claims) > 3 || p.says(anyClause, "would could if might") || !f.percent() && !f.points && len(p.names) == 0 ||
		!slices.ContainsFunc(calcs, func(o calc) bool { return o.tier <= tierNamed && len(o.cells) == 2 && len(o.shiftsFor(f, true)) > 0 }) {
		return false
	}
	f.calcSuggested = true
	f.calcCertain = f.calcCertain || slices.ContainsFunc(calcs, func(o calc) bool {
		return o.tier == tierQuoted && o.operation == relativeChange && o.oriented && o.cells[0].in(0) == o.cells[1].in(0)
	})
	return true
}

// chooseCellOrCalc weighs the arithmetic that was found, if any, against the cell that a figure had.
func (t *reader) chooseCellOrCalc(p *Passage, f *claim, found *candidate) {
	// A cell that is merely near the figure is no excuse for a sum that is wrong.
	if found == nil && f.calcSuggested && f.match != nil && !f.match.exact && len(f.match.by) == 0 {
		f.match, f.alike = nil, nil
	}
	switch {
	case found == nil && (f.match != nil || !t.isEstimate(p, f)):
	case f.match != nil && f.match.rowNamed && (found.loose || found.plausible) && found.calc.tier > tierQuoted:
	case found == nil, found.plausible && found.unitMismatch == "":
		if t.quoted() > 0 {
			f.role, f.unchecked = max(f.role, fromTool), true
		}
		if found != nil && (found.calc.operation == subtraction || found.calc.operation == relativeChange) {
			f.change = found.calc
		}
	case found.unitMismatch == "":
		f.match, f.alike = found, nil
	case f.match == nil && found.calc.tier < tierImplied:
		f.candidates = append(f.candidates, found)
	}
}

var shareOfTotal = lazy.Regexp(`(?i)^ of (?:all|(?:the |our )?total) (\pL+)`)

// sharesMeant returns the cells whose share "40% of total revenue" is, in a clause that is about one row.
func (t *reader) sharesMeant(p *Passage, f *claim) (cells []cell) {
	m := shareOfTotal().FindStringSubmatch(after(t.wording, f.end))
	for _, r := range t.results {
		if rows := p.subjectRows(f.clause, r); m != nil && f.percent() && len(rows) == 1 && r.Complete() {
			for _, j := range r.measures() {
				if slices.Contains(r.Columns[j].words, stem(strings.ToLower(m[1]))) && !r.Columns[j].isShare() {
					cells = append(cells, cell{r, rows[0].row, j})
				}
			}
		}
	}
	return cells
}

func (f calc) readsColumnOf(c cell) bool {
	return f.first.Result != c.Result || f.first.column == c.column || slices.ContainsFunc(f.cells, func(own cell) bool { return own.in(0) == c.in(0) })
}

// quoted counts the figures of the text that some cell gives. With none, a rough figure gets no credit.
func (t *reader) quoted() (count int) {
	for _, p := range t.passages {
		for _, f := range p.claims {
			if f.match != nil || f.bestCandidate() != nil {
				count++
			}
		}
	}
	return count
}

// isEstimate reports whether a rough figure is of a size that the results allow, and its clause too vague to hold it against one cell.
// It is then left unchecked. An alarm on such figures is wrong far more often than right.
func (t *reader) isEstimate(p *Passage, f *claim) bool {
	// A writer who has got many figures right is trusted with one more digit, or without a hedge.
	const many = 4
	digits := f.digitCount()
	if f.hedged || f.side != 0 {
		digits--
	}
	if t.quoted() >= many {
		digits--
	}
	if digits > 1 || !f.hedged && f.side == 0 && (t.quoted() < many || !f.percent()) || f.calcSuggested || slices.ContainsFunc(f.candidates, func(c *candidate) bool { return c.exact || c.rowNamed }) {
		return false
	}
	allowed := f.percent() || f.points || f.times || f.outOf > 0
	for _, r := range t.results {
		if rows := p.subjectRows(f.clause, r); len(rows) == 1 && rows[0].by.clause == f.clause && p.onlyNeutralBut(f.clause, -1, r) {
			return false
		}
		allowed = allowed || slices.ContainsFunc(r.Columns, func(c Column) bool { return !c.Label && f.amount() <= c.largest*float64(len(r.numbers)) })
	}
	return allowed
}

// addsUp reports whether a figure is the first after a word such as "together".
func (p *Passage) addsUp(f *claim) bool {
	return slices.ContainsFunc(p.words, func(w word) bool {
		return (w.text == "together" || w.text == "combined" || w.text == "between" && p.word(p.wordAt(w.end)) == "them") && w.clause == f.clause && !p.figureBetween(min(w.end, f.end), max(w.start, f.start))
	})
}

// rank orders derived candidates, the most credible first.
func (c *candidate) rank() int {
	rank := 2 * c.calc.tier
	if c.value < 0 && !c.calc.oriented || c.loose {
		rank++
	}
	if c.unitMismatch != "" {
		rank += 10
	}
	return rank
}

func (t *reader) fitCalc(p *Passage, f *claim, calc calc, directed bool) *candidate {
	text := func() string {
		v, _ := t.scope.Eval(calc.expr) // Its cells are numbers.
		return v.Text
	}
	for _, shift := range calc.shiftsFor(f, directed) {
		c, ok := f.fits(calc.value, text, shift)
		// Arithmetic on rounded figures may be off in its last digit.
		if !ok && calc.tier == tierQuoted && len(f.spellings) > 0 && f.digitCount() >= 2 && f.side == 0 {
			s := f.spellings[0]
			c.loose, ok = true, math.Abs(math.Abs(calc.value)*math.Pow10(shift)-s.value) <= 1.01*math.Pow10(-s.format.Places) && s.format.Places > 0
		}
		if ok && (calc.value > 0 || calc.operation == subtraction || calc.operation == relativeChange || f.sign != "") {
			c.expr, c.value, c.cell, c.calc, c.unitMismatch = calc.expr, calc.value, calc.first, &calc, calc.unitMismatch(f)
			c.rowNamed = calc.tier == tierQuoted || f.digitCount() >= 3 || calc.oriented && calc.tier == tierNamed
			// So much arithmetic gives a digit or two that this is only a sign that the figure is plausible.
			c.plausible = calc.tier == tierImplied && f.digitCount() < 3 && (len(calc.cells) > 0 || !p.says(anyClause, summing) && p.leadWord(f) != "of")
			c.plausible = c.plausible || calc.tier > tierQuoted && f.digitCount() < 2 && p.says(anyClause, "would could if might")
			return &c
		}
	}
	return nil
}
