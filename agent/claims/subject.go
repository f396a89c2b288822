package claims

import (
	"slices"
)

// subject is a row that a clause is about.
type subject struct {
	row int
	by  *name
}

func (p *Passage) namesIn(clause int) []*name {
	return slices.DeleteFunc(slices.Clone(p.names), func(n *name) bool { return n.clause != clause })
}

// clauseEnd is the end of a clause's last word, name or figure.
func (p *Passage) clauseEnd(clause int) int {
	end := p.clauses[clause]
	for _, w := range p.words {
		if w.clause == clause {
			end = max(end, w.end)
		}
	}
	for _, n := range p.namesIn(clause) {
		end = max(end, n.end)
	}
	for _, f := range p.claims {
		if f.clause == clause {
			end = max(end, f.end)
		}
	}
	return end
}

// subjectRows returns the rows of a result that a clause names, or else that the last clause with a name does.
// It returns none unless each name means exactly one row.
func (p *Passage) subjectRows(clause int, r *Result) []subject {
	if len(r.Table.Cells) < 2 {
		return nil
	}
	for ; clause >= 0; clause-- {
		names := slices.DeleteFunc(p.namesIn(clause), func(n *name) bool { return n.baseline || len(n.in(r)) == 0 })
		if len(names) > 0 {
			return rowsNamed(names, r, p.names)
		}
	}
	// "It" is the row that the sentence before was about, if that named no other.
	if before := p.before; p.Continues && before != nil && wordSet("it its").has(p.word(0)) && !wordSet("is s was").has(p.word(1)) {
		if rows := before.subjectRows(len(before.clauses), r); len(rows) == 1 && len(before.names) <= 1 {
			return rows
		}
	}
	return nil
}

func rowsNamed(names []*name, r *Result, all []*name) []subject {
	var rows []subject
	for _, n := range names {
		meant := rowsMeant(n, r, names)
		if len(meant) > 1 {
			meant = rowsMeant(n, r, all)
		}
		if len(meant) != 1 {
			return nil
		}
		if !slices.ContainsFunc(rows, func(s subject) bool { return s.row == meant[0] }) {
			rows = append(rows, subject{meant[0], n})
		}
	}
	return rows
}

// columnsMeant lists the measures that a clause may be about, the likeliest first. sure is set if it can be no other.
func (p *Passage) columnsMeant(r *Result, row, clause int) (columns []int, sure bool) {
	// In "the most expensive per claim", claims are not what is ranked.
	var stems []string
	for i, w := range p.words {
		if w.clause == clause && p.word(i-1) != "per" {
			stems = append(stems, stem(w.text))
		}
	}
	most := 0
	all := r.measures()
	for _, j := range all {
		switch matched := len(slices.DeleteFunc(slices.Clone(r.Columns[j].words), func(w string) bool { return !slices.Contains(stems, w) })); {
		case matched > most:
			columns, most = []int{j}, matched
		case matched == most && most > 0:
			columns = append(columns, j)
		}
	}
	var quoted []int
	for _, f := range p.claims {
		if m := f.match; m != nil && m.calc == nil && m.Result == r && m.row == row && !m.columnInfo().Label && !slices.Contains(quoted, m.column) {
			quoted = append(quoted, m.column)
		}
	}
	if both := slices.DeleteFunc(slices.Clone(quoted), func(j int) bool { return !slices.Contains(columns, j) }); len(both) > 0 {
		columns = slices.Concat(both, slices.DeleteFunc(columns, func(j int) bool { return slices.Contains(both, j) }))
	} else {
		columns = append(columns, quoted...)
	}
	if len(columns) > 0 {
		return columns, true
	}
	if r.SortedBy >= 0 {
		all = append([]int{r.SortedBy}, slices.DeleteFunc(all, func(j int) bool { return j == r.SortedBy })...)
	}
	return all, len(all) == 1 || r.SortedBy >= 0
}

// rowsMeant returns the rows that a name means, less those that the only name on another dimension rules out.
func rowsMeant(n *name, r *Result, names []*name) []int {
	picks := slices.DeleteFunc(n.in(r), func(p pick) bool { return !r.identifiesRows(p.column) })
	if len(picks) == 0 {
		return nil
	}
	rows := slices.Clone(picks[0].rows)
	for _, dim := range dimensions(r, names) {
		var allowed []int
		for _, other := range names {
			meant, _ := other.means(r, dim)
			allowed = append(allowed, meant...)
		}
		if dim != (dimension{picks[0].column, picks[0].grain}) && r.identifiesRows(dim.column) && len(allowed) > 0 {
			rows = slices.DeleteFunc(rows, func(row int) bool { return !slices.Contains(allowed, row) })
		}
	}
	return rows
}
