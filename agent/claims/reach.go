package claims

import (
	"fmt"
	"maps"
	"math"
	"slices"
)

// mostReachedRows bounds the rows that are compared pair by pair.
const mostReachedRows = 40

// isReachable reports whether ordinary arithmetic on some result gives a figure whose words do not say which.
// That is too weak to bind it, so the figure is left unchecked: neither traced nor doubted.
func (t *reader) isReachable(p *Passage, f *claim) bool {
	if t.quoted() == 0 && f.digitCount() < 3 || f.outOf > 0 || len(f.digits) < 2 && f.bare() && !f.hedged && !f.times && !f.points {
		return false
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
		} else if len(about) > 0 || r.overview {
			continue
		}
		if r.reaches(f, subject) {
			return true
		}
	}
	return false
}

// reaches compares the sums of a result's groups of rows, down a column and across columns.
func (r *Result) reaches(f *claim, subject int) bool {
	groups, measures := r.groups(), r.measures()
	sums := make([][]float64, len(groups))
	for g, rows := range groups {
		sums[g] = make([]float64, len(measures))
		for m, j := range measures {
			for _, row := range rows {
				sums[g][m] += cell{r, row, j}.number()
			}
		}
	}
	for g, rows := range groups {
		if subject >= 0 && !slices.Equal(rows, []int{subject}) {
			continue
		}
		for m, j := range measures {
			a, share := sums[g][m], r.Columns[j].isShare()
			if len(rows) > 1 && share == f.percent() && (f.isNear(a) || f.isNear(a/float64(len(rows)))) {
				return true
			}
			for h, others := range groups {
				b := sums[h][m]
				if h != g && f.compares(a, b, share) || len(rows)+len(others) == 2 && h != g && subject < 0 && f.addsUp(a+b, sums[0][m], share) {
					return true
				}
			}
			for n, k := range measures {
				if n != m && r.Columns[k].isShare() == share && f.compares(a, sums[g][n], share) {
					return true
				}
			}
		}
	}
	return false
}

// groups lists all rows together, each row, and the rows of each label and of each year.
func (r *Result) groups() [][]int {
	groups := [][]int{nil}
	shared := map[string][]int{}
	for i, row := range r.Table.Cells {
		if groups[0] = append(groups[0], i); len(r.Table.Cells) <= mostReachedRows {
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
	for _, key := range slices.Sorted(maps.Keys(shared)) {
		if len(shared[key]) > 1 && len(groups) < 2*mostReachedRows {
			groups = append(groups, shared[key])
		}
	}
	return groups
}

// compares reports whether a figure is the difference, the ratio or the relative change of two values.
func (f *claim) compares(a, b float64, shares bool) bool {
	switch {
	case f.times:
		return f.isNear(a / b)
	case f.points:
		return shares && f.isNear(a-b)
	case f.percent():
		return f.isNear(100*(a/b-1)) || !shares && f.isNear(100*a/b)
	default:
		return !shares && math.Abs(a-b) < 1000*min(math.Abs(a), math.Abs(b)) && f.isNear(a-b) || f.isNear(a/b)
	}
}

func (f *claim) addsUp(sum, whole float64, shares bool) bool {
	if f.percent() && !shares {
		return f.isNear(100 * sum / whole)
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
