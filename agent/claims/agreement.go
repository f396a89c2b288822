package claims

import (
	"slices"
	"strconv"
	"strings"
)

// agreement is how well a cell's row and column agree with the words around a figure.
type agreement struct {
	score float64
	// by holds the names that mean the cell's row, and rowNamed is set if they leave no other row.
	by       []*name
	rowNamed bool
	// otherRow is a name that means another row. inherited is set if it stands in an earlier clause.
	otherRow  *name
	inherited bool
	// columnNamed is set if the clause has a word of the column's name.
	columnNamed bool
}

// What each kind of agreement counts for.
const (
	inClause    = 8
	inSubject   = 5
	inSentence  = 3
	inContext   = 2
	onlyRow     = 3
	perWord     = 2
	tableColumn = 6
	sameRow     = 2
	// tie is the difference below which two cells fit alike.
	tie = 0.75
)

// dimension is one way of telling rows apart. Names on one are alternatives, and names on two narrow each other down.
type dimension struct{ column, grain int }

func (n *name) means(r *Result, d dimension) (rows []int, found bool) {
	for _, p := range n.picks {
		if p.Result == r && p.column == d.column && p.grain == d.grain {
			return p.rows, true
		}
	}
	return nil, false
}

func dimensions(r *Result, groups ...[]*name) []dimension {
	var all []dimension
	for _, n := range slices.Concat(groups...) {
		for _, p := range n.in(r) {
			if d := (dimension{p.column, p.grain}); !slices.Contains(all, d) {
				all = append(all, d)
			}
		}
	}
	return all
}

// identifiesRows reports whether a name on this column can rule a row out. A date beside the key, or in the only row, is just a value.
func (r *Result) identifiesRows(column int) bool {
	return slices.Contains(r.Key, column) || r.Columns[column].unique || r.Key == nil && (len(r.Table.Cells) > 1 || r.Columns[column].periods == nil)
}

// context returns the names of the passage before, which a pronoun or a heading carries over.
func (p *Passage) context() []*name {
	for at, steps := p.before, 0; at != nil && p.Layout != TableRow && steps < 3; at, steps = at.before, steps+1 {
		if len(at.names) > 0 && at.Layout != TableRow {
			return at.names
		}
	}
	return nil
}

// subjects returns the names on a dimension that a clause is about: its own, and those of the last clause before it that has any.
func (t *reader) subjects(p *Passage, clause int, r *Result, d dimension) (own, earlier []*name) {
	for _, n := range p.names {
		_, found := n.means(r, d)
		switch {
		case !found || n.clause > clause:
		case n.clause == clause:
			own = append(own, n)
		case n.baseline && len(earlier) > 0 && !p.says(n.clause, "followed"):
		case len(earlier) > 0 && earlier[0].clause < n.clause:
			earlier = []*name{n}
		default:
			earlier = append(earlier, n)
		}
	}
	return own, earlier
}

// rowNames returns the names in those cells of a table's row that hold no figure, and in the heading above a figure.
func (t *reader) rowNames(p *Passage, f *claim) []*name {
	names := slices.Clone(f.headerNames)
	for _, n := range p.names {
		at := p.CellAt(t.wording, n.start)
		if at < p.CellAt(t.wording, f.start) && !slices.ContainsFunc(p.claims, func(g *claim) bool { return g.role <= fromTool && p.CellAt(t.wording, g.start) == at }) {
			names = append(names, n)
		}
	}
	return names
}

func (t *reader) agreementOf(p *Passage, f *claim, c cell) agreement {
	var s agreement
	left := len(c.Table.Cells)
	rows := make([]bool, left)
	context := p.context()
	for _, d := range dimensions(c.Result, p.names, f.headerNames, context) {
		n, points := t.agreementOn(p, f, c, d, &s, context)
		if n == nil {
			continue
		}
		if !c.identifiesRows(d.column) {
			points = min(points, inContext)
		}
		s.score, s.by = s.score+points, append(s.by, n)
		meant, _ := n.means(c.Result, d)
		for i := range rows {
			if !rows[i] && !slices.Contains(meant, i) {
				rows[i], left = true, left-1
			}
		}
	}
	if s.rowNamed = left == 1; len(rows) == 1 && !c.overview {
		s.score = max(s.score, onlyRow)
	}
	t.weighWords(p, f, c, &s)
	return s
}

// agreementOn returns the name on one dimension that means the cell's row, if any does, and notes one that means another.
func (t *reader) agreementOn(p *Passage, f *claim, c cell, d dimension, s *agreement, context []*name) (*name, float64) {
	on := func(n *name) bool { _, found := n.means(c.Result, d); return found }
	agrees := func(n *name) bool { rows, _ := n.means(c.Result, d); return slices.Contains(rows, c.row) }
	own, earlier := t.subjects(p, f.clause, c.Result, d)
	if p.Layout == TableRow && len(own) == 0 {
		own, earlier = slices.DeleteFunc(t.rowNames(p, f), func(n *name) bool { return !on(n) }), nil
	}
	nearest := own
	if len(own) == 0 {
		nearest = earlier
	}
	if paired := p.pairedName(f, c, nearest); paired != nil && !agrees(paired) && slices.ContainsFunc(nearest, agrees) {
		s.otherRow = paired
		return nil, 0
	}
	if i := slices.IndexFunc(own, agrees); i >= 0 {
		return own[i], inClause
	}
	// "Up 10.6 points on August" is not about August, and a name that the result lacks may be about something else.
	stated := slices.IndexFunc(own, func(n *name) bool {
		rows, _ := n.means(c.Result, d)
		// In "its 500 is twice South's", the pronoun has named the row.
		if n.start > f.start && slices.ContainsFunc(slices.Concat(earlier, context), agrees) &&
			slices.ContainsFunc(p.words, func(w word) bool { return w.clause == f.clause && w.end <= f.start && pronouns.has(w.text) }) {
			return false
		}
		return (!n.baseline || n.start < f.start && !f.changes(c)) && (len(rows) > 0 || !slices.ContainsFunc(p.names, agrees))
	})
	if stated >= 0 && c.identifiesRows(d.column) {
		s.otherRow = own[stated]
		return nil, 0
	}
	for tier, names := range [][]*name{earlier, p.names, context} {
		if i := slices.IndexFunc(names, agrees); i >= 0 {
			return names[i], []float64{inSubject, inSentence, inContext}[tier]
		}
		if tier == 1 && len(earlier) > 0 && !earlier[0].baseline && c.identifiesRows(d.column) && s.otherRow == nil && t.continuesSubject(p, f) {
			s.otherRow, s.inherited = earlier[0], true
			return nil, 0
		}
	}
	return nil, 0
}

// changes reports whether a figure is a change, so that a period named with "from" or "since" is only where it started.
func (f *claim) changes(c cell) bool { return c.columnInfo().traits.has(isDifference) }

// pairedName returns the name that has a figure's place in "North and South sold 500 and 300".
func (p *Passage) pairedName(f *claim, c cell, names []*name) *name {
	var figures []*claim
	for _, g := range p.claims {
		if g.clause == f.clause && slices.ContainsFunc(g.candidates, func(o *candidate) bool { return o.Result == c.Result && o.column == c.column && !o.loose }) {
			figures = append(figures, g)
		}
	}
	if i := slices.Index(figures, f); i >= 0 && len(names) > 1 && len(figures) == len(names) && !p.says(f.clause, "between") && p.Layout != TableRow {
		return names[i]
	}
	return nil
}

// continuesSubject reports whether a clause that names no row is surely still about the one named before it.
func (t *reader) continuesSubject(p *Passage, f *claim) bool {
	const others wordSet = "next other others second third runner previous prior earlier ago before last rest overall all every each any " +
		"average while whereas but highest lowest best worst peak low high elsewhere"
	if !t.english || p.says(f.clause, baselines) {
		return false
	}
	return !slices.ContainsFunc(p.words, func(w word) bool {
		unknownName := !w.used && t.wording[w.start:w.end] != w.text && w.start > p.words[0].start
		return w.clause == f.clause && (others.has(w.text) || unknownName)
	})
}

// weighWords adds what the clause says of the cell's column, of a label that is a phrase, and of the query's filter.
func (t *reader) weighWords(p *Passage, f *claim, c cell, s *agreement) {
	near, all := slices.Concat(p.stems(f.clause), f.header), p.stems(anyClause)
	count := func(words, among []string) (n float64) {
		for _, w := range words {
			if slices.Contains(among, w) {
				n++
			}
		}
		return n
	}
	own := c.columnInfo().words
	matched := count(own, near)
	s.columnNamed = matched > 0
	s.score += perWord*min(matched, 2) + min(count(own, all), 2)/2
	if len(own) > 0 && int(matched) == len(own) {
		s.score++
	}
	for _, j := range c.Key {
		if label := nameWords(c.Table.Cells[c.row][j].Text); len(s.by) == 0 && len(label) > 1 {
			s.score += min(count(label, all), 4)
		}
	}
	for _, n := range slices.Concat(p.names, f.headerNames) {
		mine := n.clause == f.clause || slices.Contains(f.headerNames, n)
		if n.period.year > 0 && mine && strings.Contains(c.columnInfo().Name, strconv.Itoa(n.period.year)) {
			s.score, s.columnNamed = s.score+2*perWord, true
		} else if n.period == (period{}) && slices.Contains(c.Excerpt.Constants, t.wording[n.start:n.end]) && len(n.in(c.Result)) == 0 {
			s.score += perWord
		}
	}
	if !c.Earlier {
		s.score++
	}
}
