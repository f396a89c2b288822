package claims

import (
	"math"
	"slices"

	"scaup/internal/data/report/formula"
)

// Which way a word points. A judgement, such as "better", points up or down by what the column measures.
const (
	up            = 1
	down          = -1
	towardsBetter = 2
	towardsWorse  = -2
)

func (p *Passage) directionOf(i int) int {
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
		return towardsBetter
	case worse.has(w):
		return towardsWorse
	}
	return 0
}

func moves(word string) bool { return wordSet("went goes edged moved ticked crept").has(word) }

// directionNear returns which way the words beside a figure point, and the index of the word that says so.
func (p *Passage) directionNear(f *claim) (direction, at int) {
	const units wordSet = "percentage percent points point pts pp minutes hours days times x"
	next := p.wordAt(f.end)
	for units.has(p.word(next)) {
		next++
	}
	for _, i := range []int{next, next + 1} {
		w := p.word(i)
		trailing := above.has(w) || below.has(w) || better.has(w) || worse.has(w) || i == next && wordSet("increase decrease drop decline rise fall gain jump dip growth").has(w)
		if trailing && p.words[i].clause == f.clause && !p.figureBetween(f.end, p.words[i].start) && (i == next || !neutral.has(p.word(next))) {
			return p.directionOf(i), i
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
		if direction := p.directionOf(i); direction != 0 && (!above.has(p.word(i)) && !below.has(p.word(i)) || p.word(i+1) == "by") {
			return direction, i
		}
	}
	return 0, -1
}

func (p *Passage) figureBetween(start, end int) bool {
	return slices.ContainsFunc(p.claims, func(f *claim) bool { return f.role <= fromQuestionOrSQL && start <= f.start && f.end <= end })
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

// upOrDown turns a judgement into up or down, or into 0 if the column does not say which is better.
func upOrDown(direction int, c *Column) int {
	if direction == towardsBetter || direction == towardsWorse {
		return direction / 2 * c.polarity()
	}
	return direction
}

func compared(direction int, a, b formula.Expr) formula.Expr {
	if direction < 0 {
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

// confirm records a condition that words state, and accounts for those words.
func (p *Passage) confirm(condition formula.Expr, words ...int) {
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
		if !w.used && (rises.has(w.text) || falls.has(w.text) || w.text == "improved" || w.text == "worsened") && p.directionOf(i) != 0 {
			t.checkMovement(p, i)
		}
	}
}

// checkSign holds "fell 8.8" against the sign of the change.
func (t *reader) checkSign(p *Passage, f *claim) {
	c := f.match
	direction, at := p.directionNear(f)
	if direction == 0 {
		if c.value < 0 && f.sign == "" && c.calc == nil && f.cited == nil && t.english && !c.columnInfo().traits.has(isDifference) && p.onlyNeutral(f.clause, c.columnInfo()) {
			p.doubt("direction", c.Result, f.start, f.end, t.fact(c.expr))
		}
		return
	}
	sign := up
	if c.value < 0 {
		sign = down
	}
	knowsSign := c.calc == nil && (c.columnInfo().traits.has(isChange) || c.columnInfo().signed && !c.columnInfo().nameHas(fallName) && c.columnInfo().traits.has(isDifference) ||
		c.value < 0 && !c.columnInfo().traits.has(isDifference)) || c.calc != nil && c.calc.oriented
	// "3 more than the runner-up" compares two rows, whichever came first.
	if c.calc != nil && c.calc.byTime && !rises.has(p.word(at)) && !falls.has(p.word(at)) && p.word(at+1) != "by" {
		knowsSign = false
	}
	// In "33% against 23%, 10 points fewer", either may be the subject.
	if next := p.wordAt(f.end); c.calc != nil && !c.calc.byTime && at >= next && (at+1 == len(p.words) || p.words[at+1].clause != f.clause) &&
		len(p.namesIn(f.clause)) == 0 && !slices.ContainsFunc(p.claims, func(g *claim) bool { return g.start > f.start }) && len(p.claims) > 2 {
		knowsSign = false
	}
	if direction = upOrDown(direction, c.columnInfo()); c.calc != nil && c.calc.reversed {
		direction = -direction
	}
	switch {
	case direction == -sign && knowsSign && c.value != 0 && !p.says(f.clause, "not no never t"):
		p.doubt("direction", c.Result, min(f.start, p.words[at].start), max(f.end, p.words[at].end), t.fact(c.expr))
	case direction == sign && knowsSign:
		p.confirm(compared(sign, c.signedExpr(), formula.Number(0)), at)
	case c.calc != nil || c.columnInfo().traits.has(isDifference):
		p.require(compared(sign, c.signedExpr(), formula.Number(0)))
		p.words[at].used = c.calc != nil && c.value != 0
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
	direction, at := p.directionNear(f)
	var starts []formula.Expr
	for _, j := range []int{i - 1, i + 1} {
		if j >= 0 && j < len(p.claims) && p.claims[j].match != nil && p.leadWord(p.claims[j]) == "from" && len(starts) == 0 {
			if starts = append(starts, p.claims[j].match.expr); direction == 0 {
				direction, at = p.directionNear(p.claims[j])
			}
		}
	}
	explicit := len(starts) > 0
	if !explicit && c.calc == nil && c.row >= 0 {
		if before := c.cell.in(c.rowBefore(c.row)); before.valid() {
			starts = append(starts, before.expr())
			explicit = i > 0 && p.claims[i-1].match != nil && p.claims[i-1].match.calc == nil && p.claims[i-1].match.cell == before
		} else if before = c.yearBefore(); before.valid() {
			starts = append(starts, before.expr())
		}
	}
	if direction = upOrDown(direction, c.columnInfo()); direction == 0 || len(starts) == 0 || c.value < 0 {
		return
	}
	condition := compared(direction, c.expr, starts[0])
	facts := t.contradiction(condition)
	switch {
	case facts == "":
		p.confirm(condition, at)
	case p.says(f.clause, "not no never t"):
	case explicit || len(p.names) <= len(c.by)+1 && len(c.by) > 0 && !p.says(anyClause, "by since over from") && len(p.claims) == 1:
		p.doubt("direction", c.Result, p.words[at].start, f.end, facts)
	}
}

// yearBefore returns the cell of the nearest earlier year, in a result that has a column for each.
func (c cell) yearBefore() (before cell) {
	own := c.columnInfo().Name
	for j, other := range c.Columns {
		if yearIn().ReplaceAllString(other.Name, "") == yearIn().ReplaceAllString(own, "") && other.Name < own && (before.Result == nil || other.Name > before.columnInfo().Name) {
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
			condition, ok := movement(p.directionOf(at), cell{r, rows[0].row, j})
			if found := t.contradiction(condition); ok && found == "" {
				held, rows[0].by.used = append(held, condition), true
			} else if ok {
				against, facts = r, found
			}
		}
	}
	switch {
	case len(held) > 0:
		p.confirm(held[0])
		p.words[at].used = facts == "" && sure
	case facts != "" && len(p.namesIn(w.clause)) > 0 && p.onlyNeutralBut(w.clause, at, against):
		p.doubt("direction", against, w.start, p.clauseEnd(w.clause), facts)
	}
}

func movement(direction int, c cell) (formula.Expr, bool) {
	if direction = upOrDown(direction, c.columnInfo()); !c.valid() || direction == 0 {
		return formula.Expr{}, false
	}
	if c.columnInfo().traits.has(isChange) {
		return compared(direction, c.expr(), formula.Number(0)), true
	}
	before := c.in(c.rowBefore(c.row))
	return compared(direction, c.expr(), before.expr()), before.valid() && !c.columnInfo().traits.has(isDifference)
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
