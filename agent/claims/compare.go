package claims

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"scaup/internal/data/report/formula"
	"scaup/internal/table"
	"scaup/internal/text/lazy"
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

var (
	wordedRatio = lazy.Regexp(`(?i)\b(?:(twice|double|triple|(?:two|three|four|five|six|seven|eight|nine|ten)(?: and a half)? times)(?: (?:as|the|that|what)\b| (?-i:\p{Lu}))|` +
		`(half|(?:a|one|two|three|four)[ -](?:third|quarter|fifth|tenth)s?) of (?:all |the |our |total )*(\pL+(?: \pL+)?))`)
	ratioWords = map[string]float64{
		"twice": 2, "double": 2, "triple": 3, "time": 1, "half": 0.5, "third": 1.0 / 3, "quarter": 0.25, "fifth": 0.2, "tenth": 0.1,
	}
)

func ratioOf(phrase string) float64 {
	if whole := strings.Replace(phrase, " and a half", "", 1); whole != phrase {
		return ratioOf(whole) + 0.5
	}
	if count, part, found := strings.Cut(strings.TrimSuffix(phrase, "s"), " "); found && ratioWords[part] > 0 {
		return float64(max(1, numberWords[count])) * ratioWords[part]
	}
	return ratioWords[phrase]
}

// checkWordedRatios holds "twice as many" and "a third of revenue" against the rows that the sentence names.
func (t *reader) checkWordedRatios(p *Passage) {
	for _, m := range wordedRatio().FindAllStringSubmatchIndex(t.wording[p.Start:p.End], -1) {
		group := 4
		if m[2] >= 0 {
			group = 2
		}
		start, end := p.Start+m[group], p.Start+m[group+1]
		f := t.newClaim(figure{start: start, digitsEnd: end, end: end}, nil, false)
		f.clause = p.clauseAt(start)
		ratio := ratioOf(fold(t.wording[start:end]))
		var noun string
		if group == 4 {
			// Of "extras revenue", the noun is the word that names a column.
			for _, w := range strings.Fields(strings.ToLower(t.wording[p.Start+m[6] : p.Start+m[7]])) {
				if noun == "" || !neutral.has(w) || measures.has(w) {
					noun = stem(w)
				}
			}
		}
		calcs := t.ratiosMeant(p, f, noun)
		holds := slices.ContainsFunc(calcs, func(o calc) bool {
			if f.side != 0 {
				return (o.value-ratio)*float64(f.side) >= -ratio/50
			}
			return math.Abs(o.value-ratio) <= ratio/5
		})
		if holds {
			p.checked++
		} else if len(calcs) > 0 && !p.says(f.clause, "not no never t if would could per") &&
			(noun != "" || slices.ContainsFunc(calcs, func(o calc) bool { return p.isPlainRatio(f, o.first) })) {
			value := formula.Brief(table.Cell{Text: fmt.Sprintf("%.3f", calcs[0].value)})
			p.doubt("ratio", calcs[0].first.Result, start, end, t.scope.Describe(calcs[0].expr)+" is "+value)
		}
	}
}

// ratiosMeant lists the quotients of two named rows or, given the noun after "a third of", a named row's shares of that.
func (t *reader) ratiosMeant(p *Passage, f *claim, noun string) []calc {
	if len(p.names) == 0 {
		return nil
	}
	var calcs []calc
	for _, o := range t.calcsFor(p, f) {
		switch {
		case o.tier > tierNamed || o.first.Result == nil || o.value <= 0:
		case noun == "" && o.operation == quotient && len(o.cells) == 2 && o.cells[0].columnInfo().Name == o.cells[1].columnInfo().Name && o.value > 1:
			calcs = append(calcs, o)
		case noun != "" && o.operation == quotient && o.value < 1 && (len(o.cells) != 2 || o.cells[0].in(0) != o.cells[1].in(0) || o.summed) && slices.Contains(o.first.columnInfo().words, noun) && o.first.Complete() && !o.first.columnInfo().isShare():
			calcs = append(calcs, o)
		}
	}
	// A sentence that quotes one of the two values is about that column.
	quoted := slices.DeleteFunc(slices.Clone(calcs), func(o calc) bool {
		return !slices.ContainsFunc(p.claims, func(g *claim) bool {
			return g.match != nil && g.match.calc == nil && f.clause-g.clause <= 2 && g.clause <= f.clause+1 && slices.Contains(o.cells, g.match.cell)
		})
	})
	if noun == "" && len(quoted) > 0 && p.isPlainRatio(f, quoted[0].first) {
		return quoted
	}
	if len(calcs) == 0 || noun == "" {
		return calcs
	}
	// A share that the query worked out may be of a larger whole than its rows.
	for _, r := range t.results {
		for _, row := range p.subjectRows(f.clause, r) {
			for _, j := range r.measures() {
				if c := (cell{r, row.row, j}); c.valid() && c.columnInfo().isShare() && (c.columnInfo().nameHas("share") || len(c.columnInfo().words) == 0 || slices.Contains(c.columnInfo().words, noun)) {
					share := cellOperand(c, false).calc
					if !c.columnInfo().IsFraction() {
						share.value /= 100
					}
					calcs = append(calcs, share)
				}
			}
		}
	}
	return calcs
}

// isPlainRatio reports whether the words after "twice" name nothing but a cell's own column.
func (p *Passage) isPlainRatio(f *claim, c cell) bool {
	return !slices.ContainsFunc(p.words, func(w word) bool {
		known := w.used || neutral.has(w.text) && !measures.has(w.text) || wordSet("many much high what figure").has(w.text) || slices.Contains(c.columnInfo().words, stem(w.text))
		return w.start >= f.end && (w.clause == p.clauseAt(f.end) && !known || w.text == "per")
	})
}

// checkConditions tests the conditions that the model attached to a passage.
func (t *reader) checkConditions(p *Passage) {
	for _, c := range t.conditions {
		placeholder, _, err := formula.Parse("while " + c.Formula + "}}")
		if c.At <= p.Start || c.At > p.End || err != nil || placeholder.While[0].Op == formula.Unchanged {
			continue
		}
		t.scope.Lenient = true
		condition, err := t.results.resolve(placeholder.While[0], t.scope)
		if t.scope.Lenient = false; err != nil {
			p.doubt("condition", nil, p.Start, p.End, err.Error())
		} else if facts := t.contradiction(condition); facts != "" {
			p.doubt("condition", nil, p.Start, p.End, facts)
		} else {
			p.require(condition)
		}
	}
}
