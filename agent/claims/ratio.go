package claims

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"scaup/internal/data/report/formula"
	"scaup/internal/table"
	"scaup/internal/text/lazy"
)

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
