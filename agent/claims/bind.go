package claims

import (
	"slices"

	"scaup/internal/answer"
)

// bind ties each figure to the cell that its sentence is about, or else to arithmetic on such cells, or else doubts it.
func (t *reader) bind(p *Passage) {
	p.favourSharedRows()
	for _, f := range p.claims {
		p.choose(f)
	}
	for _, f := range p.claims {
		if f.match == nil {
			p.acceptComparedRow(f)
		}
	}
	for _, f := range p.claims {
		if f.cited == nil && f.role <= fromQuestionOrSQL && t.searched <= maxFigures && (f.match == nil || f.match.byChance(f)) {
			t.derive(p, f)
		}
	}
	for _, f := range p.claims {
		if f.match != nil && f.cited == nil && f.role == fromQuestionOrSQL && !f.match.plainlyMeant() {
			f.match, f.alike = nil, nil
		}
		if f.match != nil && f.cited == nil && p.isFarFetched(f) {
			f.match, f.alike, f.role, f.unchecked = nil, nil, max(f.role, fromTool), true
		}
		if f.match != nil && t.savedAsUntraced(f) {
			f.match = nil
		}
		if f.match == nil {
			t.doubtUnbound(p, f)
			continue
		}
		t.checkColumn(p, f)
		if f.match != nil && f.match.calc == nil && f.match.row >= 0 {
			t.bound = append(t.bound, f.match.cell)
		}
	}
}

// favourSharedRows favours the row that another figure of the clause, or of the table's row, can only be from.
func (p *Passage) favourSharedRows() {
	sure := map[*claim]*candidate{}
	for _, f := range p.claims {
		top := f.bestCandidate()
		if top != nil && top.row >= 0 && f.digitCount() > 1 &&
			!slices.ContainsFunc(f.candidates, func(c *candidate) bool { return c != top && c.sound() && c.score > top.score-tie }) {
			sure[f] = top
		}
	}
	for _, f := range p.claims {
		for _, c := range f.candidates {
			var row, column, same bool
			for g, other := range sure {
				if g != f && other.Result == c.Result {
					row, column, same = row || other.row == c.row, column || other.column == c.column, same || other.cell == c.cell
				}
			}
			switch {
			case same:
				c.score--
			case row && len(c.Table.Cells) > 1:
				c.score += sameRow
			case row || column:
				c.score++
			}
		}
	}
}

func (p *Passage) choose(f *claim) {
	if f.match = f.bestCandidate(); f.match == nil {
		return
	}
	if f.match.overview && !f.match.columnNamed && f.digitCount() < 3 {
		f.match, f.role = nil, max(f.role, fromTool)
		return
	}
	for _, c := range f.candidates {
		if c != f.match && c.sound() && c.score > f.match.score-tie && !c.overview && !f.match.overview && !c.sameFact(f.match) &&
			!slices.ContainsFunc(f.alike, c.sameFact) {
			f.alike = append(f.alike, c)
		}
	}
}

// sameFact reports whether two cells cannot part on other data: one row of two queries, or a total repeated in every row.
func (c *candidate) sameFact(other *candidate) bool {
	if c.row < 0 || other.row < 0 {
		return c.row == other.row && c.SQL == other.SQL
	}
	if c.Result == other.Result {
		return c.column == other.column && len(c.numbers) > 2 &&
			!slices.ContainsFunc(c.numbers, func(row []float64) bool { return row[c.column] != c.value })
	}
	return c.columnInfo().Name == other.columnInfo().Name && (c.SQL == other.SQL || c.Key != nil && slices.Equal(c.KeyOf(c.row), other.KeyOf(other.row)) ||
		c.rowNamed && len(c.by) > 0 && slices.Equal(c.by, other.by))
}

// byChance reports whether nothing but its value speaks for a cell.
func (c *candidate) byChance(f *claim) bool {
	surely := c.exact && (f.digitCount() >= 3 || c.columnNamed && len(c.by) > 0)
	return !surely && c.score < tableColumn+sameRow+perWord && (!c.rowNamed || len(c.by) == 0 && !c.columnNamed || c.loose && !c.columnNamed)
}

// isFarFetched reports whether a figure is one digit of a cell whose row its own sentence does not name.
func (p *Passage) isFarFetched(f *claim) bool {
	c := f.match
	if c.calc != nil || c.exact || f.digitCount() > 1 || len(c.by) == 0 || p.Layout == TableRow || p.rowRelevance(c.cell) > 3 {
		return false
	}
	return !c.rowNamed || slices.ContainsFunc(c.by, func(n *name) bool { return n.start < p.Start }) && !pronouns.has(p.word(0))
}

func (c *candidate) plainlyMeant() bool {
	return c.calc == nil && c.rowNamed && (c.columnNamed || len(c.by) > 0 && !c.loose) || c.score >= tableColumn && c.columnNamed
}

// acceptComparedRow takes a cell of another row than the one named, if the named row's own cell is stated as well:
// "North rose to 500 after 300" compares two rows and names one.
func (p *Passage) acceptComparedRow(f *claim) {
	for _, c := range f.candidates {
		stated := slices.ContainsFunc(p.claims, func(g *claim) bool {
			return g.match != nil && g.match.Result == c.Result && g.match.column == c.column && slices.Contains(g.match.by, c.otherRow)
		})
		if c.unitMismatch == "" && (stated && p.Layout != TableRow || f.baseline && c.otherRow.start < f.start && !c.otherRow.baseline) {
			c.otherRow, f.match = nil, c
			return
		}
	}
}

func (t *reader) savedAsUntraced(f *claim) bool {
	return t.saved != nil && slices.ContainsFunc(t.saved.Numbers, func(n answer.Number) bool { return n.Start == f.start && !n.Traced })
}
