package claims

import (
	"fmt"
	"maps"
	"math"
	"slices"

	"scaup/internal/data/report/formula"
)

// mostPairedRows bounds the rows that are compared pair by pair.
const mostPairedRows = 40

// isPossible reports whether ordinary arithmetic on some result gives a figure whose words do not say which.
// That is too weak to bind it, so the figure is left unchecked: neither traced nor doubted. This search is wider and
// rounds more freely than the deriver, whose arithmetic a frozen report must be able to rerun.
func (t *reader) isPossible(p *Passage, f *claim) bool {
	if t.quoted() == 0 && f.digitCount() < 3 || f.outOf > 0 || len(f.digits) < 2 && f.bare() && !f.hedged && !f.times && !f.points {
		return false
	}
	if t.followsFromFigures(p, f) {
		return true
	}
	// If the clause is about one row, so must the arithmetic be.
	var about []*Result
	for _, r := range t.results {
		if rows := p.subjectRows(f.clause, r); len(rows) == 1 && (rows[0].by.clause == f.clause && rows[0].by.start < f.start || p.Layout == TableRow) {
			about = append(about, r)
		}
	}
	for _, r := range t.results {
		subject := -1
		if slices.Contains(about, r) {
			subject = p.subjectRows(f.clause, r)[0].row
		} else if len(about) > 0 || r.overview || len(r.numbers) == 0 {
			continue
		}
		if r.canGive(f, subject) {
			return true
		}
	}
	return false
}

// followsFromFigures reports whether a figure is the distance from a value just stated to a number of the question, such as a target.
func (t *reader) followsFromFigures(p *Passage, f *claim) bool {
	stated := slices.Clone(p.claims)
	if p.Continues && p.before != nil {
		stated = append(stated, p.before.claims...)
	}
	for _, q := range t.asked {
		for _, target := range q.figures {
			if slices.ContainsFunc(stated, func(g *claim) bool { return g.match != nil && f.isNear(target.amount()-g.amount()) }) {
				return true
			}
		}
	}
	return false
}

// groupSum is the sum of a column over some rows.
type groupSum struct {
	column cell
	rows   []int
	value  float64
}

func (r *Result) groupSums() [][]groupSum {
	var all [][]groupSum
	for _, rows := range r.groups() {
		var across []groupSum
		for _, j := range r.measures() {
			sum := groupSum{column: cell{r, 0, j}, rows: rows}
			for _, row := range rows {
				sum.value += sum.column.in(row).number()
			}
			across = append(across, sum)
		}
		all = append(all, across)
	}
	return all
}

func (s groupSum) calc() calc { return calc{expr: s.expr(), value: s.value} }

func (s groupSum) expr() formula.Expr {
	if len(s.rows) > 1 && len(s.rows) == len(s.column.numbers) {
		return formula.Call(formula.Sum, formula.Expr{Ref: formula.Ref{Name: s.column.ID, Position: s.column.column + 1}})
	}
	e := s.column.in(s.rows[0]).expr()
	for _, row := range s.rows[1:] {
		e = formula.Call("+", e, s.column.in(row).expr())
	}
	return e
}

// canGive compares the sums of a result's groups of rows, down a column and across columns.
func (r *Result) canGive(f *claim, subject int) bool {
	all := r.groupSums()
	for g, across := range all {
		for m, a := range across {
			if subject >= 0 && !slices.Equal(a.rows, []int{subject}) {
				break
			}
			if f.isSumOrMean(a) || slices.ContainsFunc(across, func(b groupSum) bool { return b.column != a.column && f.compares(a, b) }) {
				return true
			}
			for h, others := range all {
				if b := others[m]; h != g && (f.compares(a, b) || subject < 0 && f.addsUp(a, b, all[0][m])) {
					return true
				}
			}
		}
	}
	return false
}

func (f *claim) isSumOrMean(s groupSum) bool {
	return len(s.rows) > 1 && s.column.columnInfo().isShare() == f.percent() && (f.isNear(s.value) || f.isNear(s.value/float64(len(s.rows))))
}

// groups lists all rows together, each row, all but each row, and the rows of each label and of each year.
func (r *Result) groups() [][]int {
	groups := [][]int{nil}
	shared := map[string][]int{}
	for i, row := range r.Table.Cells {
		if groups[0] = append(groups[0], i); len(r.Table.Cells) <= mostPairedRows {
			groups = append(groups, []int{i})
		}
		for j, c := range r.Columns {
			if c.Label {
				key := fmt.Sprint(j, " ", row[j].Text)
				shared[key] = append(shared[key], i)
			}
			if c.periods != nil && c.periods[i].year > 0 {
				key := fmt.Sprint(j, " in ", c.periods[i].year)
				shared[key] = append(shared[key], i)
			}
		}
	}
	for i := 0; i < len(r.Table.Cells) && 2 < len(r.Table.Cells) && len(r.Table.Cells) <= maxOperands; i++ {
		groups = append(groups, slices.Delete(slices.Clone(groups[0]), i, i+1))
	}
	for _, key := range slices.Sorted(maps.Keys(shared)) {
		if len(shared[key]) > 1 && len(groups) < 2*mostPairedRows {
			groups = append(groups, shared[key])
		}
	}
	return groups
}

// compares reports whether a figure is the difference, the ratio or the relative change of two sums.
func (f *claim) compares(a, b groupSum) bool {
	shares, gap, ratio := a.column.columnInfo().isShare(), a.value-b.value, a.value/b.value
	switch {
	case shares != b.column.columnInfo().isShare():
		return false
	case f.percent() && !f.points && f.isNear(100*(ratio-1)):
		f.change = new(a.calc().changeFrom(b.calc()))
		return true
	case f.percent() && !f.points:
		return !shares && f.isNear(100*ratio)
	case !f.times && shares == f.points && math.Abs(gap) < 1000*min(math.Abs(a.value), math.Abs(b.value)) && f.isNear(gap):
		f.change = new(a.calc().apply("-", b.calc()))
		return true
	default:
		return !f.points && f.isNear(ratio)
	}
}

// addsUp reports whether a figure is the sum of two rows, or that sum's share of the whole.
func (f *claim) addsUp(a, b, whole groupSum) bool {
	shares, sum := a.column.columnInfo().isShare(), a.value+b.value
	if len(a.rows)+len(b.rows) > 2 {
		return false
	}
	if f.percent() && !shares {
		return f.isNear(100 * sum / whole.value)
	}
	return f.percent() == shares && f.isNear(sum)
}

// isNear reports whether a value rounds to the figure, whose trailing zeros may be rounding too.
func (f *claim) isNear(value float64) bool {
	for _, s := range f.spellings {
		for _, shift := range f.shifts() {
			scaled := math.Abs(value) * math.Pow10(shift)
			if shift == 2 && math.Abs(value) > 1 || shift == 0 && powers[f.unit] > 0 && !f.unitInCaption {
				continue
			}
			places := s.format.Places
			if f.hedged || s.significant >= 2 {
				places -= s.zeros
			}
			if math.Abs(scaled-s.value) <= math.Pow10(-places)/2 || f.side != 0 && f.bounds(scaled, s.value) {
				return true
			}
		}
	}
	return false
}
