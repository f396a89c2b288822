package claims

import (
	"cmp"
	"slices"
)

// checkComparisons holds "North sold more than South" and "81% is above the 77% average" against their cells.
func (t *reader) checkComparisons(p *Passage) {
	for i, w := range p.words {
		if direction := p.directionOf(i); !w.used && direction != 0 && !rises.has(w.text) && !falls.has(w.text) {
			t.checkComparison(p, i, direction)
		}
	}
}

// comparedWith returns the offset at which the second thing of a comparison starts, or 0, and the index of the word before it.
func (p *Passage) comparedWith(at int) (offset, link int) {
	const direct wordSet = "above below ahead behind beat beats trails trailed outsold outsells exceeds exceeded outperformed outperforms lags lagged"
	if direct.has(p.word(at)) {
		return p.words[at].end, at
	}
	for i := at + 1; i < min(len(p.words), at+7); i++ {
		if p.word(i) == "than" {
			return p.words[i].end, i
		}
	}
	return 0, at
}

func (t *reader) checkComparison(p *Passage, at, direction int) {
	offset, link := p.comparedWith(at)
	if offset == 0 || p.boundsFigure(offset) {
		return
	}
	clause := p.words[at].clause
	denied := p.says(clause, "not no never t if would could may might nearly almost")
	pairs, sure := t.comparedCells(p, at, offset)
	var against *Result
	var facts string
	for _, pair := range pairs {
		actual := upOrDown(direction, pair[0].columnInfo())
		// One can be ahead in complaints, too.
		if actual == 0 || actual != direction/2 && wordSet("ahead behind").has(p.word(at)) {
			actual = cmp.Compare(pair[0].number(), pair[1].number())
		}
		condition := compared(actual, pair[0].expr(), pair[1].expr())
		found := t.contradiction(condition)
		if found == "" {
			if p.confirm(condition); sure && !denied {
				p.words[at].used, p.words[link].used = true, true
				p.useNamesOf(pair[:]...)
			}
			return
		}
		against, facts = cmp.Or(against, pair[0].Result), cmp.Or(facts, found)
	}
	if facts != "" && sure && !denied && t.isPlainComparison(p, at, link, against) {
		p.doubt("comparison", against, p.words[at].start, p.clauseEnd(p.clauseAt(offset)), facts)
	}
}

// boundsFigure is true after the "above" of "above £300", and the "than" of "more than twice": no two cells are compared.
func (p *Passage) boundsFigure(offset int) bool {
	const amounts wordSet = "twice double doubled triple tripled half a one two three four five six ten"
	next := p.wordAt(offset)
	return amounts.has(p.word(next)) && p.word(next+1) != "year" || slices.ContainsFunc(p.claims, func(f *claim) bool {
		return f.start >= offset && p.wordAt(f.start) == next && (f.match == nil || f.match.loose || f.match.calc != nil)
	})
}

// comparedCells lists the pairs of cells that a comparison may be about. sure is set if it can be no others.
func (t *reader) comparedCells(p *Passage, at, offset int) (pairs [][2]cell, sure bool) {
	clause := p.words[at].clause
	second := slices.IndexFunc(p.names, func(n *name) bool { return n.start >= offset && p.wordAt(n.start)-p.wordAt(offset) <= 2 })
	if next := p.wordAt(offset); pronouns.has(p.word(next)) || p.word(next+1) == "from" || p.word(next) == "them" {
		return nil, false
	}
	sure = true
	for _, r := range t.quotedFirst(p) {
		rows := p.subjectRows(clause, r)
		if second < 0 || len(rows) != 1 {
			continue
		}
		other := rowsNamed(p.names[second:second+1], r, p.names)
		if len(other) != 1 || other[0].row == rows[0].row {
			continue
		}
		columns, plain := p.columnsMeant(r, rows[0].row, clause)
		if quoted, found := p.columnsMeant(r, other[0].row, clause); !plain && found {
			columns, plain = quoted, true
		}
		sure = sure && plain && (rows[0].by.clause == clause || rows[0].by == p.names[0])
		for _, j := range columns {
			if a, b := (cell{r, rows[0].row, j}), (cell{r, other[0].row, j}); a.valid() && b.valid() {
				pairs = append(pairs, [2]cell{a, b})
			}
		}
	}
	if len(pairs) > 0 {
		return pairs, sure
	}
	return p.comparedFigures(at, offset)
}

// comparedFigures returns the cells of the figures on either side of a comparison.
func (p *Passage) comparedFigures(at, offset int) (pairs [][2]cell, sure bool) {
	start, clause := p.words[at].start, p.words[at].clause
	var left, right *claim
	for _, f := range p.claims {
		if m := f.match; m == nil || m.calc != nil || !m.valid() || m.loose {
			continue
		}
		if f.end <= start {
			left = f
		} else if right == nil && f.start >= offset && p.wordAt(f.start)-p.wordAt(offset) <= 5 {
			right = f
		}
	}
	if left == nil || right == nil || left.percent() != right.percent() || left.money != right.money || left.match.value < 0 || right.match.value < 0 ||
		left.match.columnInfo().IsFraction() != right.match.columnInfo().IsFraction() {
		return nil, false
	}
	same := slices.ContainsFunc(left.match.columnInfo().words, func(w string) bool { return slices.Contains(right.match.columnInfo().words, w) })
	return [][2]cell{{left.match.cell, right.match.cell}}, (same || left.match.cell.in(0) == right.match.cell.in(0)) && clause-left.clause <= 1 &&
		!slices.ContainsFunc(p.names, func(n *name) bool {
			return left.end <= n.start && n.start < start && n.clause == clause && clause != left.clause
		})
}

// isPlainComparison reports whether what is compared is surely something that the result measures.
func (t *reader) isPlainComparison(p *Passage, at, link int, r *Result) bool {
	const degrees wordSet = "far well much slightly just still significantly considerably comfortably clearly narrowly which but"
	for i, w := range p.words[:link] {
		if w.clause == p.words[at].clause && i != at && !w.used && !neutral.has(w.text) && !degrees.has(w.text) && !r.hasWord(w.text) || i > at && w.text == "per" {
			return false
		}
	}
	return true
}

func (p *Passage) useNamesOf(cells ...cell) {
	for _, n := range p.names {
		for _, c := range cells {
			if slices.ContainsFunc(n.in(c.Result), func(k pick) bool { return slices.Contains(k.rows, c.row) }) {
				n.used = true
			}
		}
	}
}
