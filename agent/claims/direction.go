package claims

import (
	"math"
	"slices"

	"scaup/internal/data/report/formula"
)

// Which way a word points. A judgement, such as "better", points up or down by what the column measures.
const (
	up       = 1
	down     = -1
	forGood  = 2
	forWorse = -2
)

func (p *Passage) wayOf(i int) int {
	const particles wordSet = "make makes made making add adds added adding take takes took sum sums break breaks broken drill narrow"
	w := p.word(i)
	switch {
	case w == "" || p.inName(p.words[i].start):
		return 0
	case (w == "up" || w == "down") && (particles.has(p.word(i-1)) || w == "up" && p.word(i+1) == "to" && !moves(p.word(i-1))):
		return 0
	case rises.has(w), above.has(w):
		return up
	case falls.has(w), below.has(w):
		return down
	case better.has(w):
		return forGood
	case worse.has(w):
		return forWorse
	}
	return 0
}

func moves(word string) bool { return wordSet("went goes edged moved ticked crept").has(word) }

// direction returns which way the words beside a figure point, and the index of the word that says so.
func (p *Passage) direction(f *claim) (way, at int) {
	const units wordSet = "percentage percent points point pts pp minutes hours days times x"
	next := p.wordAt(f.end)
	for units.has(p.word(next)) {
		next++
	}
	for _, i := range []int{next, next + 1} {
		w := p.word(i)
		trailing := above.has(w) || below.has(w) || better.has(w) || worse.has(w) || i == next && wordSet("increase decrease drop decline rise fall gain jump dip growth").has(w)
		if trailing && p.words[i].clause == f.clause && !p.figureBetween(f.end, p.words[i].start) && (i == next || !neutral.has(p.word(next))) {
			return p.wayOf(i), i
		}
	}
	const farthest = 5
	first := p.wordAt(f.start) - 1
	for i := first; i >= 0 && i > first-farthest && !p.figureBetween(p.words[i].end, f.start); i-- {
		// "From" starts a clause of its own.
		if p.words[i].clause != f.clause && !wordSet("from by to").has(p.word(i+1)) {
			break
		}
		// In "more than 500" the word only bounds the figure.
		if way := p.wayOf(i); way != 0 && (!above.has(p.word(i)) && !below.has(p.word(i)) || p.word(i+1) == "by") {
			return way, i
		}
	}
	return 0, -1
}

func (p *Passage) figureBetween(start, end int) bool {
	return slices.ContainsFunc(p.claims, func(f *claim) bool { return f.role <= given && start <= f.start && f.end <= end })
}

// leadWord returns the word before a figure and any hedge.
func (p *Passage) leadWord(f *claim) string {
	const hedges wordSet = "about around roughly nearly almost just only over under approximately"
	at := p.wordAt(f.start) - 1
	for hedges.has(p.word(at)) {
		at--
	}
	if at < 0 || p.figureBetween(p.words[at].end, f.start) {
		return ""
	}
	return p.word(at)
}

// isChange tells "fell 5%" from "fell to 5%".
func (p *Passage) isChange(f *claim) bool { return !wordSet("to at from").has(p.leadWord(f)) }

// oriented turns a judgement into up or down, or into 0 if the column does not say which is better.
func oriented(way int, c *Column) int {
	if way == forGood || way == forWorse {
		return way / 2 * c.polarity()
	}
	return way
}

func compared(way int, a, b formula.Expr) formula.Expr {
	if way < 0 {
		return formula.Call("<", a, b)
	}
	return formula.Call(">", a, b)
}

// contradiction returns the facts that speak against a condition, or "".
func (t *reader) contradiction(condition formula.Expr) string {
	facts, err := t.scope.Check(condition)
	if err != nil {
		return err.Error()
	}
	return facts
}

// state records a condition that words state, and accounts for those words.
func (p *Passage) state(condition formula.Expr, words ...int) {
	p.require(condition)
	p.checked++
	for _, i := range words {
		p.words[i].used = true
	}
}

func (c *candidate) signedExpr() formula.Expr {
	if c.expr.Op == formula.Abs {
		return c.expr.Args[0]
	}
	return c.expr
}

func (t *reader) checkDirections(p *Passage) {
	for _, f := range p.claims {
		if c := f.match; c != nil && c.Result != nil && !math.IsNaN(c.value) && c.expr.Op != formula.Count {
			if p.isChange(f) {
				t.checkSign(p, f)
			} else {
				t.checkLevel(p, f)
			}
			// A magnitude hides a change of sign.
			if c.value < 0 && f.sign == "" {
				p.require(compared(down, c.signedExpr(), formula.Number(0)))
			}
		}
	}
	for i, w := range p.words {
		if !w.used && (rises.has(w.text) || falls.has(w.text) || w.text == "improved" || w.text == "worsened") && p.wayOf(i) != 0 {
			t.checkMovement(p, i)
		}
	}
}

// checkSign holds "fell 8.8" against the sign of the change.
func (t *reader) checkSign(p *Passage, f *claim) {
	c := f.match
	way, at := p.direction(f)
	if way == 0 {
		if c.value < 0 && f.sign == "" && c.form == nil && f.cited == nil && t.english && !c.kind().traits.has(isDifference) && p.onlyNeutral(f.clause, c.kind()) {
			p.doubt("direction", c.Result, f.start, f.end, t.fact(c.expr))
		}
		return
	}
	sign := up
	if c.value < 0 {
		sign = down
	}
	knowsSign := c.form == nil && (c.kind().traits.has(isChange) || c.kind().signed && !c.kind().named(fallName) && c.kind().traits.has(isDifference) ||
		c.value < 0 && !c.kind().traits.has(isDifference)) || c.form != nil && c.form.oriented
	// "3 more than the runner-up" compares two rows, whichever came first.
	if c.form != nil && c.form.byTime && !rises.has(p.word(at)) && !falls.has(p.word(at)) && p.word(at+1) != "by" {
		knowsSign = false
	}
	// In "33% against 23%, 10 points fewer", either may be the subject.
	if next := p.wordAt(f.end); c.form != nil && !c.form.byTime && at >= next && (at+1 == len(p.words) || p.words[at+1].clause != f.clause) &&
		len(p.namesIn(f.clause)) == 0 && !slices.ContainsFunc(p.claims, func(g *claim) bool { return g.start > f.start }) && len(p.claims) > 2 {
		knowsSign = false
	}
	if way = oriented(way, c.kind()); c.form != nil && c.form.reversed {
		way = -way
	}
	switch {
	case way == -sign && knowsSign && c.value != 0 && !p.says(f.clause, "not no never t"):
		p.doubt("direction", c.Result, min(f.start, p.words[at].start), max(f.end, p.words[at].end), t.fact(c.expr))
	case way == sign && knowsSign:
		p.state(compared(sign, c.signedExpr(), formula.Number(0)), at)
	case c.form != nil || c.kind().traits.has(isDifference):
		p.require(compared(sign, c.signedExpr(), formula.Number(0)))
		p.words[at].used = c.form != nil && c.value != 0
	}
}

// onlyNeutral reports whether a clause has no word, such as "loss" or "early", that could stand for a minus.
func (p *Passage) onlyNeutral(clause int, c *Column) bool {
	return !slices.ContainsFunc(p.words, func(w word) bool {
		return w.clause == clause && !w.used && !neutral.has(w.text) && !slices.Contains(c.words, stem(w.text))
	})
}

// checkLevel holds "rose from 5 to 7" against its two figures, and "rose to 7" against the period before.
func (t *reader) checkLevel(p *Passage, f *claim) {
	if p.leadWord(f) != "to" {
		return
	}
	c, i := f.match, slices.Index(p.claims, f)
	way, at := p.direction(f)
	var starts []formula.Expr
	for _, j := range []int{i - 1, i + 1} {
		if j >= 0 && j < len(p.claims) && p.claims[j].match != nil && p.leadWord(p.claims[j]) == "from" && len(starts) == 0 {
			if starts = append(starts, p.claims[j].match.expr); way == 0 {
				way, at = p.direction(p.claims[j])
			}
		}
	}
	explicit := len(starts) > 0
	if !explicit && c.form == nil && c.row >= 0 {
		if before := c.cell.in(c.rowBefore(c.row)); before.valid() {
			starts = append(starts, before.expr())
			explicit = i > 0 && p.claims[i-1].match != nil && p.claims[i-1].match.form == nil && p.claims[i-1].match.cell == before
		} else if before = c.yearBefore(); before.valid() {
			starts = append(starts, before.expr())
		}
	}
	if way = oriented(way, c.kind()); way == 0 || len(starts) == 0 || c.value < 0 {
		return
	}
	condition := compared(way, c.expr, starts[0])
	facts := t.contradiction(condition)
	switch {
	case facts == "":
		p.state(condition, at)
	case p.says(f.clause, "not no never t"):
	case explicit || len(p.names) <= len(c.by)+1 && len(c.by) > 0 && !p.says(-1, "by since over from") && len(p.claims) == 1:
		p.doubt("direction", c.Result, p.words[at].start, f.end, facts)
	}
}

// yearBefore returns the cell of the nearest earlier year, in a result that has a column for each.
func (c cell) yearBefore() (before cell) {
	own := c.kind().Name
	for j, other := range c.Columns {
		if yearIn().ReplaceAllString(other.Name, "") == yearIn().ReplaceAllString(own, "") && other.Name < own && (before.Result == nil || other.Name > before.kind().Name) {
			before = cell{c.Result, c.row, j}
		}
	}
	return before
}

// checkMovement holds a direction that has no figure, as in "revenue fell in March", against the period before.
func (t *reader) checkMovement(p *Passage, at int) {
	w := p.words[at]
	if t.checkRun(p, at) || p.says(w.clause, qualifiers) || p.says(w.clause, baselines) || p.word(at+1) == "from" || p.word(at+1) == "to" ||
		w.text == "growth" || w.text == "loss" || w.text == "lost" || p.says(w.clause, "most least fastest slowest biggest largest by") {
		return
	}
	var held []formula.Expr
	var against *Result
	var facts string
	sure := true
	for _, r := range t.results {
		rows := p.subjectRows(w.clause, r)
		if len(rows) != 1 {
			continue
		}
		columns, plain := p.columnsMeant(r, rows[0].row, w.clause)
		sure = sure && plain
		for _, j := range columns {
			condition, ok := movement(p.wayOf(at), cell{r, rows[0].row, j})
			if found := t.contradiction(condition); ok && found == "" {
				held, rows[0].by.used = append(held, condition), true
			} else if ok {
				against, facts = r, found
			}
		}
	}
	switch {
	case len(held) > 0:
		p.state(held[0])
		p.words[at].used = facts == "" && sure
	case facts != "" && len(p.namesIn(w.clause)) > 0 && p.onlyNeutralBut(w.clause, at, against):
		p.doubt("direction", against, w.start, p.clauseEnd(w.clause), facts)
	}
}

func movement(way int, c cell) (formula.Expr, bool) {
	if way = oriented(way, c.kind()); !c.valid() || way == 0 {
		return formula.Expr{}, false
	}
	if c.kind().traits.has(isChange) {
		return compared(way, c.expr(), formula.Number(0)), true
	}
	before := c.in(c.rowBefore(c.row))
	return compared(way, c.expr(), before.expr()), before.valid() && !c.kind().traits.has(isDifference)
}

// onlyNeutralBut reports whether a clause speaks of nothing but a result's columns, apart from one word.
func (p *Passage) onlyNeutralBut(clause, except int, r *Result) bool {
	const degrees wordSet = "sharply slightly again further significantly steeply strongly modestly actually"
	for i, w := range p.words {
		if w.clause == clause && i != except && !w.used && !degrees.has(w.text) && !r.hasWord(w.text) && (!neutral.has(w.text) || measures.has(w.text) && !r.hasWord(w.text) && len(r.measures()) > 1) {
			return false
		}
	}
	return true
}

// measures are the neutral words that name something to measure, which a result may lack.
const measures wordSet = "revenue orders units customers share"

func (r *Result) hasWord(word string) bool {
	return slices.ContainsFunc(r.Columns, func(c Column) bool { return slices.Contains(c.words, stem(word)) })
}
