package claims

import (
	"math"
	"slices"
	"strconv"

	"scaup/internal/answer"
	"scaup/internal/data/report/formula"
)

// collectValues lists a passage's figures and names with the cells that give them.
func (t *reader) collectValues(p *Passage, markdown string) {
	for _, f := range p.claims {
		if f.match != nil || f.untraced {
			p.Values = append(p.Values, t.valueOf(p, f))
		} else if f.change != nil && f.change.value != 0 && f.digitCount() > 1 && len(f.change.expr.Refs()) <= maxOperands {
			p.keepNear(f, f.change.expr, f.change.value)
		}
	}
	for _, n := range p.names {
		if v, found := t.nameValue(p, n); found {
			v.Text = markdown[n.start:n.end]
			p.Values = append(p.Values, v)
		}
	}
	for _, c := range t.citations {
		if c.problem != "" && p.Start <= c.Start && c.Start < p.End {
			p.Values = append(p.Values, Value{Number: answer.Number{Mention: c.Mention}})
			p.doubt("citation", nil, c.Start, c.End(), c.problem)
		}
	}
	slices.SortFunc(p.Values, func(a, b Value) int { return a.Start - b.Start })
}

func (t *reader) valueOf(p *Passage, f *claim) Value {
	if f.cited != nil {
		// The value is the cell's whatever the sentence says of it, and a doubt stands beside it.
		v := Value{Number: answer.Number{Mention: f.cited.Mention, Traced: true}, Expr: f.cited.expr, Live: true}
		if f.match != nil {
			p.useNames(f.match)
		}
		return v
	}
	v := Value{Number: answer.Number{Mention: answer.Mention{Text: f.text, Start: f.start}}}
	c := f.match
	if c == nil {
		return v
	}
	p.useNames(c)
	value, _ := t.scope.Eval(c.expr) // It has been matched.
	v.Mention, v.Traced, v.Expr, v.Live = t.results.mention(c.expr, value), true, c.expr, !c.loose
	v.Text, v.Start, v.Format, v.Unit = f.text, f.start, c.format, c.unit
	if c.loose {
		p.keepNear(f, c.expr, c.value)
	}
	for _, other := range f.alike[:min(len(f.alike), 3)] {
		op := "~"
		if other.value == c.value {
			op = "="
		}
		p.require(formula.Call(op, c.expr, other.expr))
		v.Ambiguous, v.Row, v.Column, v.Position = true, 0, "", 0
	}
	return v
}

func (p *Passage) useNames(c *candidate) {
	for _, n := range c.by {
		n.used = true
	}
	if c.calc != nil {
		p.useNamesOf(c.calc.cells...)
	}
}

// keepNear adds the conditions under which a figure that stays as written, such as "nearly 8", is still fair.
func (p *Passage) keepNear(f *claim, size formula.Expr, value float64) {
	stated := f.amount()
	if value < 0 {
		size = formula.Call(formula.Abs, size)
	}
	if f.outOf > 0 {
		stated *= 100 / f.outOf
	}
	// The cell may be a fraction, or in thousands.
	stated *= math.Pow10(int(math.Round(math.Log10(math.Abs(value) / stated))))
	limit := func(share float64) formula.Expr {
		value, _ := strconv.ParseFloat(strconv.FormatFloat(stated*(1+share), 'g', max(4, f.digitCount()+1), 64), 64) // It is a number.
		return formula.Number(value)
	}
	low, high := -boundShare, boundShare
	if f.side > 0 {
		low, high = 0, 2*boundShare
	} else if f.side < 0 {
		low, high = -1.5*boundShare, 0
	}
	for _, condition := range []formula.Expr{formula.Call(">=", size, limit(low)), formula.Call("<=", size, limit(high))} {
		p.require(condition)
	}
}

// nameValue returns the cell that a name quotes. Of several, it is the one whose row the passage says something of.
func (t *reader) nameValue(p *Passage, n *name) (Value, bool) {
	if c := n.cited; c != nil {
		return Value{Number: answer.Number{Mention: c.Mention, Traced: true}, Expr: c.expr, IsName: true, Live: true}, true
	}
	var at cell
	var top int
	for _, k := range n.picks {
		for _, row := range k.rows {
			c := cell{k.Result, row, k.column}
			if score := p.rowRelevance(c); score >= top && (len(k.rows) == 1 || c.columnInfo().periods == nil && c.text() == c.in(k.rows[0]).text()) {
				at, top = c, score
			}
		}
	}
	if at.Result == nil {
		return Value{}, false
	}
	value, _ := t.scope.Eval(at.expr()) // The cell is there.
	v := Value{Number: answer.Number{Mention: t.results.mention(at.expr(), value), Traced: true}, Expr: at.expr(), IsName: true}
	v.Start = n.start
	v.Format, v.Live = FormatOf(at.text(), t.text[n.start:n.end])
	// A part of a date, such as its year, says less than the cell does.
	if periods := at.columnInfo().periods; periods != nil && periods[at.row].day > 0 && (n.period.day == 0 || n.period.year == 0) && !slices.Contains(at.Key, at.column) {
		return Value{}, false
	}
	return v, true
}

// rowRelevance scores how much of a passage is about a cell's row.
func (p *Passage) rowRelevance(c cell) (score int) {
	for _, f := range p.claims {
		if f.match != nil && f.match.Result == c.Result && f.match.row == c.row {
			score += 2
		}
	}
	for _, condition := range p.Conditions {
		if IsPlace(condition) && condition.Args[0].Name == c.ID && condition.Args[0].Row == c.row+1 {
			score += 4
		}
	}
	if c.identifiesRows(c.column) {
		score++
	}
	return score
}
