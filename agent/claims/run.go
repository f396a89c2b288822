package claims

import (
	"cmp"
	"slices"

	"scaup/internal/text/lazy"
)

var everyPeriod = lazy.Regexp(`(?i)\b(?:every|each) (?:single )?(?:day|week|month|quarter|year)\b`)

// checkRun holds "rose every month" against each step between the periods that the sentence names, or else all of them.
// It reports whether the direction at a word is such a claim.
func (t *reader) checkRun(p *Passage, at int) bool {
	w := p.words[at]
	if !everyPeriod().MatchString(t.wording[p.clauses[w.clause]:p.clauseEnd(w.clause)]) {
		return false
	}
	if p.says(anyClause, qualifiers) || p.says(anyClause, "but about average by same earlier compared") || p.figureBetween(w.end, p.clauseEnd(w.clause)) {
		return true
	}
	var against *Result
	var facts string
	for _, r := range t.results {
		rows := p.runRows(r)
		if len(rows) == 0 {
			continue
		}
		columns, sure := p.columnsMeant(r, rows[0], w.clause)
		for _, j := range columns {
			var found string
			for _, row := range rows {
				if condition, ok := movement(p.directionOf(at), cell{r, row, j}); ok {
					found = cmp.Or(found, t.contradiction(condition))
				}
			}
			if found == "" {
				return true
			}
			if sure || len(r.measures()) == len(columns) {
				against, facts = cmp.Or(against, r), cmp.Or(facts, found)
			}
		}
	}
	if against != nil {
		p.doubt("direction", against, w.start, p.clauseEnd(w.clause), facts)
	}
	return true
}

// runRows returns the rows of a time series that a run takes in, apart from the one that it starts from.
func (p *Passage) runRows(r *Result) []int {
	if r.timeColumn < 0 || len(r.Key) != 1 {
		return nil
	}
	periods := r.Columns[r.timeColumn].periods
	var ends, rows []int
	for _, n := range p.names {
		ends = append(ends, rowsMeant(n, r, p.names)...)
	}
	if len(p.names) > 0 && len(ends) < 2 {
		return nil
	}
	for i, own := range periods {
		if len(ends) == 0 || slices.ContainsFunc(ends, func(j int) bool { return periods[j].before(own) }) &&
			slices.ContainsFunc(ends, func(j int) bool { return !periods[j].before(own) }) {
			rows = append(rows, i)
		}
	}
	return rows
}
