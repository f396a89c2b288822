package claims

import (
	"math"
	"slices"
	"strings"

	"scaup/internal/text/lazy"
)

const summing wordSet = "total totals totalling totaling together combined overall altogether all average sum"

// credible returns the vaguest tier of arithmetic that may stand for a figure.
func (t *reader) credible(p *Passage, f *claim, asked bool) int {
	digits := f.digitCount()
	// A figure that is exactly another row's cell is far likelier a slip than a coincidence.
	misplaced := slices.ContainsFunc(f.candidates, func(c *candidate) bool { return !c.loose && digits >= 2 && (c.exact || digits >= 3) && !c.sound() })
	vague := f.hedged || f.side != 0 || !t.english
	switch {
	case f.match != nil && !asked && len(f.alike) == 0:
		return stated
	case f.match == nil && misplaced && asked:
		return named
	case f.match == nil && misplaced:
		return stated
	case f.match == nil && (digits >= 3 || vague || f.percent() || digits == 2 && (asked || f.physical != "")):
		return implied
	case digits >= 2 || f.times || f.outOf > 0 || f.percent() || f.points || asked:
		return named
	default:
		return stated
	}
}

// derive binds a figure to arithmetic on the cells that its sentence is about.
func (t *reader) derive(p *Passage, f *claim) {
	way, _ := p.direction(f)
	next := p.word(p.wordAt(f.end))
	asked := way != 0 || f.times || p.says(-1, summing) || p.leadWord(f) == "of" || p.says(f.clause, "gap difference margin") || f.percent() && strings.HasSuffix(next, "er")
	weakest, directed := t.credible(p, f, asked), way != 0 && p.isChange(f)
	forms := t.formsFor(p, f)
	forms = t.pinToSums(p, f, forms, directed)
	if directed && p.pinToChange(f, forms) && f.digitCount() < 3 {
		weakest = min(weakest, named)
	}
	changes := asked || f.sign != "" || p.Layout == TableRow || !t.english || p.points() || p.says(-1, "change changed")
	var found *candidate
	for _, form := range forms {
		if form.operation == relativeChange && !changes && form.tier > stated {
			form.tier = implied
		}
		if form.tier > weakest || found != nil && found.rank() <= 2*form.tier {
			continue
		}
		// A fall is measured from the higher value, and a rise from the lower.
		if form.operation == relativeChange && directed && !form.oriented && (way == up || way == down) && form.value*float64(way) < 0 {
			f.spelledOut = f.spelledOut || form.tier <= named && t.fitForm(p, f, form, directed) != nil
			continue
		}
		if c := t.fitForm(p, f, form, directed); c != nil && (found == nil || c.rank() < found.rank()) {
			found = c
		}
	}
	t.settle(p, f, found)
}

// pinToSums keeps only the arithmetic that "together" or "of total revenue" can mean.
func (t *reader) pinToSums(p *Passage, f *claim, forms []form, directed bool) []form {
	if p.addsUp(f) && slices.ContainsFunc(forms, func(o form) bool { return o.summed && len(o.cells) > 1 && o.tier <= named }) {
		f.pinned, f.spelledOut = true, !p.says(f.clause, "other others rest remaining")
		return slices.DeleteFunc(forms, func(o form) bool { return !o.summed || len(o.cells) == 1 || o.tier > named })
	}
	if shares := t.sharesMeant(p, f); len(shares) > 0 && !directed {
		f.pinned, f.spelledOut = true, true
		return slices.DeleteFunc(forms, func(o form) bool { return o.operation == quotient && !slices.ContainsFunc(shares, o.readsColumnOf) })
	}
	return forms
}

// pinToChange reports whether a short sentence names the two cells between which a figure is the change.
func (p *Passage) pinToChange(f *claim, forms []form) bool {
	if len(p.claims) > 3 || p.says(-1, "would could if might") || !f.percent() && !f.points && len(p.names) == 0 ||
		!slices.ContainsFunc(forms, func(o form) bool { return o.tier <= named && len(o.cells) == 2 && len(o.shiftsFor(f, true)) > 0 }) {
		return false
	}
	f.pinned = true
	f.spelledOut = f.spelledOut || slices.ContainsFunc(forms, func(o form) bool {
		return o.tier == stated && o.operation == relativeChange && o.oriented && o.cells[0].in(0) == o.cells[1].in(0)
	})
	return true
}

// settle weighs the arithmetic that was found, if any, against the cell that a figure had.
func (t *reader) settle(p *Passage, f *claim, found *candidate) {
	// A cell that is merely near the figure is no excuse for a sum that is wrong.
	if found == nil && f.pinned && f.match != nil && !f.match.exact && len(f.match.by) == 0 {
		f.match, f.alike = nil, nil
	}
	switch {
	case found == nil && (f.match != nil || !t.isEstimate(p, f)):
	case f.match != nil && f.match.named && (found.loose || found.plausible) && found.form.tier > stated:
	case found == nil, found.plausible && found.misfit == "":
		if t.quoted() > 0 {
			f.role, f.unchecked = max(f.role, told), true
		}
		if found != nil && (found.form.operation == subtraction || found.form.operation == relativeChange) {
			f.change = found.form
		}
	case found.misfit == "":
		f.match, f.alike = found, nil
	case f.match == nil && found.form.tier < implied:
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

func (f form) readsColumnOf(c cell) bool {
	return f.first.Result != c.Result || f.first.column == c.column || slices.ContainsFunc(f.cells, func(own cell) bool { return own.in(0) == c.in(0) })
}

// quoted counts the figures of the text that some cell gives. With none, a rough figure gets no credit.
func (t *reader) quoted() (count int) {
	for _, p := range t.passages {
		for _, f := range p.claims {
			if f.match != nil || f.leader() != nil {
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
	if digits > 1 || !f.hedged && f.side == 0 && (t.quoted() < many || !f.percent()) || f.pinned || slices.ContainsFunc(f.candidates, func(c *candidate) bool { return c.exact || c.named }) {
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
	rank := 2 * c.form.tier
	if c.value < 0 && !c.form.oriented || c.loose {
		rank++
	}
	if c.misfit != "" {
		rank += 10
	}
	return rank
}

func (t *reader) fitForm(p *Passage, f *claim, form form, directed bool) *candidate {
	text := func() string {
		v, _ := t.scope.Eval(form.expr) // Its cells are numbers.
		return v.Text
	}
	for _, shift := range form.shiftsFor(f, directed) {
		c, ok := f.fits(form.value, text, shift)
		// Arithmetic on rounded figures may be off in its last digit.
		if !ok && form.tier == stated && len(f.spellings) > 0 && f.digitCount() >= 2 && f.side == 0 {
			s := f.spellings[0]
			c.loose, ok = true, math.Abs(math.Abs(form.value)*math.Pow10(shift)-s.value) <= 1.01*math.Pow10(-s.format.Places) && s.format.Places > 0
		}
		if ok && (form.value > 0 || form.operation == subtraction || form.operation == relativeChange || f.sign != "") {
			c.expr, c.value, c.cell, c.form, c.misfit = form.expr, form.value, form.first, &form, form.misfit(f)
			c.named = form.tier == stated || f.digitCount() >= 3 || form.oriented && form.tier == named
			// So much arithmetic gives a digit or two that this is only a sign that the figure is plausible.
			c.plausible = form.tier == implied && f.digitCount() < 3 && (len(form.cells) > 0 || !p.says(-1, summing) && p.leadWord(f) != "of")
			c.plausible = c.plausible || form.tier > stated && f.digitCount() < 2 && p.says(-1, "would could if might")
			return &c
		}
	}
	return nil
}
