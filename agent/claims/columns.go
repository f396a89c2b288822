package claims

import (
	"slices"
	"strconv"
	"strings"

	"scaup/internal/data/report/formula"
	"scaup/internal/table"
	"scaup/internal/text/lazy"
)

// checkColumn doubts a figure whose cell is in one column while the words beside it name another.
func (t *reader) checkColumn(p *Passage, f *claim) {
	c := f.match
	if c.calc != nil || c.row < 0 || c.columnInfo().Label || c.overview || len(f.alike) > 0 {
		return
	}
	for _, j := range c.measures() {
		other := cell{c.Result, c.row, j}
		stated := slices.ContainsFunc(p.claims, func(g *claim) bool { return g.match != nil && g.match.calc == nil && g.match.cell == other })
		if j == c.column || stated || !other.valid() || other.number() == c.number() {
			continue
		}
		if f.expected == other.in(0) || f.couldBe(other) && (t.namesYearOf(p, f, other) || t.namesColumn(p, f, other.columnInfo())) {
			p.doubt("column", c.Result, f.start, f.end, t.fact(other.expr())+"; "+formula.Brief(table.Cell{Text: c.text()})+" is "+c.columnInfo().Name)
			f.match, f.untraced = nil, true
			return
		}
	}
}

// couldBe reports whether a figure is written as one of that column would be.
func (f *claim) couldBe(c cell) bool {
	column := c.columnInfo()
	if column.whole() && len(f.spellings) > 0 && f.spellings[0].format.Places > 0 && f.unit == "" {
		return false
	}
	return column.isShare() == (f.percent() || f.points) && (column.unitMismatch(f, f.shifts()[0]) == "" || f.percent())
}

// namesYearOf reports whether the clause gives the year of another column, in a result that has a column for each.
func (t *reader) namesYearOf(p *Passage, f *claim, other cell) bool {
	own := f.match.columnInfo().Name
	var named bool
	for _, n := range slices.Concat(p.names, f.headerNames) {
		if year := strconv.Itoa(n.period.year); n.period.year > 0 && (n.clause == f.clause || slices.Contains(f.headerNames, n)) {
			if strings.Contains(own, year) || f.baseline {
				return false
			}
			named = named || !n.baseline && yearIn().MatchString(own) && yearIn().ReplaceAllString(own, year) == other.columnInfo().Name
		}
	}
	return named
}

var yearIn = lazy.Regexp(year)

func (t *reader) namesColumn(p *Passage, f *claim, other *Column) bool {
	const links wordSet = "of is was are were at about around roughly a an the"
	const statistics wordSet = "averag median min max"
	own := f.match.columnInfo()
	beside := f.header
	// Columns such as revenue_ha and cost_ha share a unit, and differ in one word.
	alike := len(own.words) > 1 && len(own.words) == len(other.words) && own.words[len(own.words)-1] == other.words[len(own.words)-1]
	if p.Layout != TableRow {
		at := p.wordAt(f.start) - 1
		for links.has(p.word(at)) {
			at--
		}
		next := p.wordAt(f.end)
		for _, i := range []int{at - 1, at, next, next + 1} {
			if p.word(i) != "" && p.words[i].clause == f.clause && (p.word(next) != "per" && p.word(next+1) != "per" || alike && i < next) {
				beside = append(beside, stem(p.word(i)))
			}
		}
	}
	// A column that is only called "total" has no other word to be known by.
	if len(other.words) == 0 && strings.EqualFold(other.Name, "total") && p.Layout != TableRow && !own.traits.has(isRatio|isPercent|isCount) {
		return slices.Contains(beside, "total") && p.says(f.clause, "is was") && !slices.ContainsFunc(own.words, func(w string) bool { return slices.Contains(p.stems(anyClause), w) })
	}
	// Of median_hours and p90_hours, "the median" names one wherever in the clause it stands.
	if p.says(f.clause, "median") && slices.Contains(other.words, "median") && !slices.Contains(own.words, "median") && p.Layout != TableRow &&
		slices.ContainsFunc(own.words, func(w string) bool { return slices.Contains(other.words, w) }) && !p.figureBetween(p.clauses[f.clause], f.start) {
		return true
	}
	telling := func(a, b *Column) []string {
		return slices.DeleteFunc(slices.Clone(a.words), func(w string) bool { return slices.Contains(b.words, w) })
	}
	in := func(among []string) func(string) bool {
		return func(w string) bool { return slices.Contains(among, w) }
	}
	if slices.ContainsFunc(telling(own, other), in(slices.Concat(p.stems(anyClause), f.header))) || !slices.ContainsFunc(telling(other, own), in(beside)) {
		return false
	}
	if alike && !own.traits.has(isSubset|isDifference) && len(telling(other, own)) == 1 {
		return true
	}
	if slices.ContainsFunc(own.words, statistics.has) && slices.ContainsFunc(other.words, func(w string) bool { return statistics.has(w) && in(beside)(w) }) {
		return true
	}
	// A count of some rows takes the noun of the count of all: 85 flights may be the cancelled ones.
	return !slices.ContainsFunc(other.words, func(w string) bool { return !in(beside)(w) }) && !own.traits.has(isSubset|isDifference|isRatio) &&
		(own.traits.has(isCount|isAmount) || p.Layout == TableRow)
}
