package claims

import (
	"cmp"
	"slices"
	"strings"

	"scaup/internal/data/report/formula"
)

// superlative is a claim on a row's place.
type superlative struct {
	// first and last are the indexes of its words.
	first, last int
	// direction is up for the highest and down for the lowest, a judgement, or 0 if either may be meant.
	direction int
	place     int
	// inTime is set for the latest and the earliest.
	inTime bool
}

var ordinals = strings.Fields("first second third fourth fifth")

func (p *Passage) superlativeAt(i int) (s superlative, found bool) {
	const others wordSet = "interest test rest west request guest forest suggest invest harvest contest modest honest digest manifest protest nest arrest"
	w, lead, next := p.word(i), p.word(i-1), p.word(i+1)
	s = superlative{first: i, last: i, place: 1}
	switch {
	case p.words[i].used || lead == "at" && (w == "most" || w == "least" || w == "best") || w == "most" && (next == "of" || i == 0):
		return s, false
	case w == "latest" || w == "most" && next == "recent":
		s.inTime, s.direction = true, up
	case w == "earliest":
		s.inTime, s.direction = true, down
	case highest.has(w):
		s.direction = up
	case lowest.has(w):
		s.direction = down
	case best.has(w):
		s.direction = towardsBetter
	case worst.has(w):
		s.direction = towardsWorse
	case slices.Contains(ordinals, w) && (wordSet("ranks ranked rank comes came is").has(lead) || next == "place") && !highest.has(next) && !lowest.has(next) && !strings.HasSuffix(next, "st"):
		s.direction, s.place = towardsBetter, 1+slices.Index(ordinals, w)
		return s, lead != "is" || next == "" || p.words[i+1].clause != p.words[i].clause || wordSet("with at in place").has(next)
	case !strings.HasSuffix(w, "est") || others.has(w) || len(w) < 6:
		return s, false
	}
	if s.inTime && next == "recent" {
		s.last++
	}
	if place := slices.Index(ordinals, lead); place > 0 {
		s.first, s.place = i-1, place+1
	}
	return s, true
}

// countsRows is true of "top 5" and "top three", which name a group and rank no row.
func (t *reader) countsRows(p *Passage, i int) bool {
	return topCount().MatchString(t.wording[p.words[i].start:min(p.End, p.words[i].end+len(" three"))])
}

func (t *reader) checkRanks(p *Passage) {
	for i := range p.words {
		s, found := p.superlativeAt(i)
		switch {
		case !found:
		case t.countsRows(p, i):
			p.words[i].used = len(p.names) == 0
		case !t.checkRank(p, s):
			p.unresolved = true
		}
	}
	t.implyRanks(p)
}

// checkRank reports whether a superlative is borne out.
func (t *reader) checkRank(p *Passage, s superlative) bool {
	clause := p.words[s.last].clause
	var against *Result
	var facts string
	for _, r := range t.quotedFirst(p) {
		if len(r.Table.Cells) == 1 && t.ranksItself(p, s, r) {
			return true
		}
		rows := p.rankedRows(s, r)
		if len(rows) == 0 {
			continue
		}
		columns, sure := p.columnsMeant(r, rows[0].row, clause)
		if s.inTime {
			columns, sure = slices.DeleteFunc([]int{r.timeColumn}, func(j int) bool { return j < 0 }), true
		}
		for _, j := range columns {
			conditions, found := t.places(p, s, rows, cell{r, 0, j})
			if found == "" {
				t.acceptRank(p, s, rows, conditions, cell{r, 0, j})
				return sure
			}
			// Of days_2022 and days_2024, "saved the most days" ranks neither.
			several := len(columns) > 1 && yearIn().MatchString(r.Columns[j].Name) && !p.onlyNeutralBut(clause, s.last, r)
			if facts == "" && sure && !several && (!p.says(clause, "per rate share") || r.Columns[j].isShare() || r.Columns[j].nameHas("per rate share avg average")) {
				against, facts = r, found
			}
		}
		// "Best" beside one figure may be about a column that the sentence does not quote.
		if s.direction != up && s.direction != down && !p.namesAnyColumn(r, clause) && r.SortedBy >= 0 && !s.inTime {
			if _, found := t.places(p, s, rows, cell{r, 0, r.SortedBy}); found == "" {
				return false
			}
		}
	}
	if facts != "" && t.isPlainRank(p, s, against) {
		p.doubt("rank", against, p.words[s.first].start, p.clauseEnd(clause), facts)
	}
	return false
}

// quotedFirst orders the results so that those which the passage quotes come first.
func (t *reader) quotedFirst(p *Passage) []*Result {
	var quoted, others []*Result
	for _, r := range slices.Backward(t.results) {
		if slices.ContainsFunc(p.claims, func(f *claim) bool { return f.match != nil && f.match.Result == r }) {
			quoted = append(quoted, r)
		} else {
			others = append(others, r)
		}
	}
	return append(quoted, others...)
}

// ranksItself reports whether the passage quotes a one-row result that its query picked as the greatest or least.
func (t *reader) ranksItself(p *Passage, s superlative, r *Result) bool {
	clause := p.words[s.last].clause
	quoted := slices.ContainsFunc(p.claims, func(f *claim) bool {
		return f.match != nil && f.match.calc == nil && f.match.Result == r && (r.Excerpt.Limited && r.Excerpt.Ordered || f.clause == clause && f.match.columnInfo().traits.has(isExtreme))
	})
	name := slices.IndexFunc(p.names, func(n *name) bool {
		return slices.ContainsFunc(n.in(r), func(k pick) bool {
			return len(k.rows) == 1 && (r.Excerpt.Limited && r.Excerpt.Ordered || r.Columns[k.column].traits.has(isExtreme))
		})
	})
	if s.place != 1 || !quoted && name < 0 || name < 0 && len(p.namesIn(clause)) > 0 && len(t.results) > 1 {
		return false
	}
	for i := s.first; i <= s.last; i++ {
		p.words[i].used = true
	}
	return true
}

// rankedRows returns the rows that a superlative is said of: by name, or else by the figure beside it.
func (p *Passage) rankedRows(s superlative, r *Result) []subject {
	clause := p.words[s.last].clause
	if len(p.namesIn(clause)) == 0 && len(r.Table.Cells) > 1 {
		// "The latest, June, brought in…"
		if next := p.namesIn(clause + 1); len(next) > 0 && clause == 0 {
			return rowsNamed(next, r, p.names)
		}
		for _, f := range p.claims {
			if m := f.match; m != nil && (f.clause == clause || f.clause == clause+1 && len(p.names) == 0 && p.quotesAt(f.clause, r)) && m.calc == nil && m.Result == r && m.row >= 0 {
				return []subject{{m.row, cmp.Or(slices.Concat(m.by, []*name{{}})...)}}
			}
		}
	}
	rows := p.subjectRows(clause, r)
	// In "North leads South", only the first is the leader.
	if lead := slices.DeleteFunc(slices.Clone(rows), func(row subject) bool { return row.by.start > p.words[s.last].start }); len(lead) > 0 {
		return lead
	}
	return rows
}

// places returns the conditions under which rows hold the places that a superlative gives them, or the facts against it.
func (t *reader) places(p *Passage, s superlative, rows []subject, column cell) (conditions []formula.Expr, facts string) {
	directions := []int{upOrDown(s.direction, column.columnInfo())}
	if s.inTime {
		directions = []int{s.direction}
	}
	// "The biggest drop" is the lowest change, and "leads" is whatever the query sorted by.
	follows := p.directionOf(s.last+1) != 0 || p.directionOf(s.last+2) != 0 || p.directionOf(s.first-1) != 0 || p.directionOf(s.first-2) != 0
	if directions[0] == 0 || follows || p.isAdverb(s) && !column.hasWord(p.word(s.last+1)) || column.columnInfo().signed && s.direction == up || s.direction == towardsBetter && !wordSet("best strongest").has(p.word(s.last)) && column.SortedBy == column.column {
		directions = []int{up, down}
		if column.SortedBy == column.column && !column.Descending {
			directions = []int{down, up}
		}
	}
	groups := [][]formula.Expr{nil}
	for _, j := range column.Key {
		if len(column.Key) > 1 {
			groups = append(groups, []formula.Expr{formula.Text(column.Columns[j].Name)})
		}
	}
	for _, direction := range directions {
		for _, group := range groups {
			conditions, found := t.placed(rows, column, placeOp(direction, s.inTime), s.place, group)
			if found == "" {
				return conditions, ""
			}
			facts = cmp.Or(facts, found)
		}
	}
	return nil, facts
}

func placeOp(direction int, inTime bool) string {
	if inTime {
		return map[int]string{up: formula.Latest, down: formula.Earliest}[direction]
	}
	return map[int]string{up: formula.Highest, down: formula.Lowest}[direction]
}

func placeOf(op string, c cell, place int, group ...formula.Expr) formula.Expr {
	condition := formula.Call(op, c.expr())
	if place > 1 {
		condition.Args = append(condition.Args, formula.Number(float64(place)))
	}
	condition.Args = append(condition.Args, group...)
	return condition
}

// placed tests that some rows fill as many places from a first one on, in any order.
func (t *reader) placed(rows []subject, column cell, op string, first int, group []formula.Expr) (conditions []formula.Expr, facts string) {
	for _, row := range rows {
		own := column.in(row.row)
		if column.columnInfo().periods != nil && !column.columnInfo().Numeric() && !dateLike().MatchString(own.text()) {
			return t.placedInTime(own, op)
		}
		for place := first; place < first+len(rows); place++ {
			condition := placeOf(op, own, place, group...)
			found := t.contradiction(condition)
			if found == "" {
				conditions = append(conditions, condition)
				break
			}
			if facts = cmp.Or(facts, found); place == first+len(rows)-1 {
				return nil, facts
			}
		}
	}
	return conditions, ""
}

// placedInTime tests a period that is named in words, whose text does not sort, by the order of its rows.
func (t *reader) placedInTime(c cell, op string) ([]formula.Expr, string) {
	end := c.expr()
	if end.Row = 1; op == formula.Latest {
		end.Row = -1
	}
	end.Column, end.Position = c.columnInfo().Name, 0
	condition := formula.Call("=", end, formula.Text(c.text()))
	return []formula.Expr{condition}, t.contradiction(condition)
}

func (t *reader) acceptRank(p *Passage, s superlative, rows []subject, conditions []formula.Expr, column cell) {
	clause := p.words[s.last].clause
	for _, condition := range conditions {
		p.confirm(condition)
	}
	for i := s.first; i <= s.last; i++ {
		p.words[i].used = true
	}
	for _, row := range rows {
		row.by.used = true
	}
	// The last row of a cut result is only the last that was shown.
	fromTop := column.SortedBy == column.column && column.Descending == (conditions[0].Op == formula.Highest)
	cut := !column.Complete() && !fromTop && (column.SortedBy >= 0 || !column.Excerpt.Whole) && (column.SortedBy == column.column || !column.Excerpt.Whole || t.isFirstClaim(p))
	// One claim from the sorted end shows that the writer knows what the rows are.
	t.knowsRanking = t.knowsRanking || fromTop
	if cut && (column.SortedBy == column.column || !t.knowsRanking) && !s.inTime && !p.says(anyClause, qualifiers) && !p.says(anyClause, "top shown listed list here group them") &&
		!topCount().MatchString(fold(t.question+" "+t.wording)) && !strings.ContainsAny(t.question, "0123456789") {
		p.doubt("cut_result", column.Result, p.words[s.first].start, p.clauseEnd(clause), column.ID+" leaves rows out, so this may be true only of those shown")
	}
	if s.place == 1 && len(conditions[0].Args) == 1 && !s.inTime {
		t.checkRunnersUp(p, conditions[0].Op, column, len(rows), p.words[s.last].end)
	}
}

// isFirstClaim reports whether a passage is the first to name a row, and so answers the question itself.
func (t *reader) isFirstClaim(p *Passage) bool {
	return p == t.passages[max(0, slices.IndexFunc(t.passages, func(other *Passage) bool { return len(other.names) > 0 }))]
}

// checkRunnersUp holds "followed by South and West" against the next places.
func (t *reader) checkRunnersUp(p *Passage, op string, column cell, taken, from int) {
	at := slices.IndexFunc(p.words, func(w word) bool {
		return w.start > from && (w.text == "followed" || w.text == "then" || w.text == "ahead")
	})
	if at < 0 {
		return
	}
	for _, n := range p.names {
		rows := rowsMeant(n, column.Result, []*name{n})
		if n.start < p.words[at].start || len(rows) != 1 {
			continue
		}
		taken++
		condition := placeOf(op, column.in(rows[0]), taken)
		if facts := t.contradiction(condition); facts != "" {
			if p.word(at) == "followed" && !p.says(anyClause, "while whereas but") && n.clause <= p.words[at].clause+2 {
				p.doubt("rank", column.Result, n.start, n.end, facts)
			}
			return
		}
		p.confirm(condition, at)
		n.used = true
	}
}

// isAdverb is true of the "most" of "most affordable", whose adjective may point either way.
func (p *Passage) isAdverb(s superlative) bool {
	next := s.last + 1
	return wordSet("most least").has(p.word(s.last)) && next < len(p.words) && p.words[next].clause == p.words[s.last].clause && !neutral.has(p.word(next)) && !p.words[next].used
}

// quotesAt reports whether a clause is ", at 350" with a figure of the result.
func (p *Passage) quotesAt(clause int, r *Result) bool {
	return slices.ContainsFunc(p.claims, func(f *claim) bool {
		return f.clause == clause && f.match != nil && f.match.calc == nil && f.match.Result == r && p.leadWord(f) == "at"
	})
}

func (p *Passage) namesAnyColumn(r *Result, clause int) bool {
	return slices.ContainsFunc(r.measures(), func(j int) bool {
		return slices.ContainsFunc(p.stems(clause), func(s string) bool { return slices.Contains(r.Columns[j].words, s) })
	})
}

// isPlainRank reports whether a superlative is surely about all the rows of a result, and about something that it measures.
func (t *reader) isPlainRank(p *Passage, s superlative, r *Result) bool {
	clause := p.words[s.last].clause
	if p.says(clause, qualifiers) || p.comparesWith(p.words[s.first].start) || s.direction == 0 && !p.namesAnyColumn(r, clause) && !p.quotesAt(clause+1, r) {
		return false
	}
	// "The morning peak" is one of several.
	if lead := s.first - 1; lead >= 0 && !p.words[lead].used && p.words[lead].clause == clause && !r.hasWord(p.word(lead)) && strings.HasPrefix(p.word(s.last), "peak") && !neutral.has(p.word(lead)) {
		return false
	}
	// A clause of its own has another subject, unless it only describes the one before: "…, its best month".
	if len(p.namesIn(clause)) == 0 && clause > 0 && (p.says(clause, "is was are were has had") || !p.says(clause, "the its our their a")) {
		return false
	}
	const periods wordSet = "so far date ever record single overall clearly"
	for i := s.last + 1; i < len(p.words) && p.words[i].clause == clause; i++ {
		w := p.words[i]
		// Beside a quoted figure, "most expensive" is about that figure's column.
		if i == s.last+1 && p.isAdverb(s) && p.quotesAt(clause+1, r) {
			continue
		}
		if !w.used && !neutral.has(w.text) && !periods.has(w.text) && !r.hasWord(w.text) && !slices.Contains(nameWords(t.question), stem(w.text)) {
			return false
		}
	}
	// "The best month of 2024" ranks only some rows.
	return !slices.ContainsFunc(p.namesIn(clause), func(n *name) bool {
		meant := rowsMeant(n, r, []*name{n})
		return len(meant) > 1 && len(meant) < len(r.Table.Cells) && len(r.Key) < 2
	})
}

// implyRanks keeps the leader's place where the question asked for it and the answer only names the row.
func (t *reader) implyRanks(p *Passage) {
	asksRank := slices.ContainsFunc(words().FindAllString(strings.ToLower(t.question), -1), func(w string) bool {
		return highest.has(w) || lowest.has(w) || best.has(w) || worst.has(w) || strings.HasSuffix(w, "est") && len(w) > 6
	})
	if !asksRank || !t.isFirstClaim(p) || p.Layout == TableRow || slices.ContainsFunc(p.Conditions, IsPlace) {
		return
	}
	for _, r := range t.quotedFirst(p) {
		rows := p.subjectRows(0, r)
		if len(rows) != 1 || strings.Contains(fold(t.question), fold(t.wording[rows[0].by.start:rows[0].by.end])) {
			continue
		}
		columns, sure := p.columnsMeant(r, rows[0].row, 0)
		if !sure {
			return
		}
		for _, op := range []string{formula.Highest, formula.Lowest} {
			c := cell{r, rows[0].row, columns[0]}
			// The last row of a ranking is not what was asked for.
			if (c.SortedBy != c.column || c.row == 0) && t.contradiction(placeOf(op, c, 1)) == "" {
				p.require(placeOf(op, c, 1))
				rows[0].by.used = true
				t.checkRunnersUp(p, op, c, 1, rows[0].by.end)
				return
			}
		}
		return
	}
}

// IsPlace reports whether a condition is on a row's place in a column.
func IsPlace(condition formula.Expr) bool {
	return slices.Contains([]string{formula.Highest, formula.Lowest, formula.Latest, formula.Earliest}, condition.Op)
}
