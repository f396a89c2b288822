package report

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"scaup/display"
	"scaup/internal/answer"
	"scaup/internal/data/report/formula"
	"scaup/internal/table"
)

const (
	// driftShare is how far a number may move and count as the same.
	driftShare = 0.05
	// driftDays is the same for a date, within its month.
	driftDays = 3
	// tieShare is the gap below which two rows may swap places.
	tieShare = 0.01
	// keptPlaces is how many leading rows of a ranking must stay in their order.
	keptPlaces = 3
)

// drift is a result beside its baseline.
type drift struct {
	name string
	now  *table.Table
	// series are the baseline's columns, and columns their places in the result.
	series  []Series
	columns []int
	// rows holds, for each row of the baseline, its place in the result, or -1.
	rows []int
}

// change is one way in which a result differs materially from its baseline.
type change struct {
	text string
	// row, from 1, and column are those of a number that has moved. size is by how many times what it may.
	row    int
	column string
	size   float64
}

// bearing scores a change as a reason: a quoted number first, then a change of shape or of a label, then any other number.
func (c change) bearing(query string, quoted []answer.Number) float64 {
	score := 2.0
	if c.row > 0 {
		score = 1 - 1/(1+c.size)
	}
	bonus := 0.0
	for _, n := range quoted {
		switch {
		case !strings.EqualFold(n.Query, query):
		case n.Row == c.row && n.Column == c.column:
			bonus = max(bonus, 8)
		case n.Row == c.row || n.Column == c.column:
			bonus = max(bonus, 4)
		default:
			bonus = max(bonus, 3)
		}
	}
	return score + bonus
}

// compare lists how a query's result has changed since the baseline.
func (r *run) compare(name string) ([]change, error) {
	now, err := r.scope.Table(name)
	if err != nil {
		return nil, err
	}
	d := drift{name: name, now: now}
	for _, s := range r.baseline.series {
		if s.query() != name {
			continue
		}
		if !s.IsRef() {
			v, err := r.scope.Eval(s.Expr)
			if err != nil || s.moved(s.Values[0], v.Cell, v.Column) {
				return []change{{text: r.scope.Describe(s.Expr) + " has changed to " + formula.Brief(v.Cell)}}, err
			}
			continue
		}
		column, err := formula.ColumnOf(s.Ref, now)
		if err != nil {
			return nil, err
		}
		if len(d.series) > 0 && len(s.Values) != len(d.series[0].Values) {
			return nil, errors.New("the baseline's columns of " + name + " differ in length")
		}
		d.series, d.columns = append(d.series, s), append(d.columns, column)
	}
	if len(d.series) == 0 {
		return nil, nil
	}
	reshaped := d.matchRows()
	changes := d.movedValues()
	if reshaped == "" && len(changes) == 0 {
		reshaped = d.compareOrder()
	}
	if reshaped != "" {
		changes = append(changes, change{text: reshaped})
	}
	return changes, nil
}

// moved reports whether a value differs materially from what it was.
func (s Series) moved(was, now table.Cell, column table.Column) bool {
	if was == now || was.Null && now.Null {
		return false
	}
	old, current := was.Float(), now.Float()
	if s.IsLabel || math.IsNaN(old) || math.IsNaN(current) {
		return !sameDays(was.Text, now.Text)
	}
	// "None" and "every" turn on a count being zero, and "grew" on a sign.
	if (old == 0) != (current == 0) && strings.HasSuffix(column.Type, "INT") || old*current < 0 && (len(s.Values) == 1 || math.Abs(old) > s.Margin/2) {
		return true
	}
	return math.Abs(current-old) > max(s.Margin, driftShare*math.Abs(old))
}

func sameDays(a, b string) bool {
	day := func(text string) (time.Time, error) {
		return time.Parse(time.DateOnly, text[:min(len(text), len(time.DateOnly))])
	}
	x, errX := day(a)
	y, errY := day(b)
	return errX == nil && errY == nil && x.Month() == y.Month() && x.Sub(y).Abs() <= driftDays*24*time.Hour
}

// key returns the fewest leading labels that tell the baseline's rows apart.
func (d *drift) key() []int {
	keys := make([]string, len(d.series[0].Values))
	var columns []int
	for j, s := range d.series {
		if !s.IsLabel || len(keys) < 2 {
			continue
		}
		columns = append(columns, j)
		for i, v := range s.Values {
			keys[i] += strconv.Quote(v.Text)
		}
		if len(slices.Compact(slices.Sorted(slices.Values(keys)))) == len(keys) {
			return columns
		}
	}
	return nil
}

func (d *drift) matchRows() string {
	count, key := len(d.series[0].Values), d.key()
	taken := make([]bool, len(d.now.Cells))
	for i := range count {
		row := i
		if key != nil {
			row = slices.IndexFunc(d.now.Cells, func(cells []table.Cell) bool {
				return !slices.ContainsFunc(key, func(j int) bool { return cells[d.columns[j]].Text != d.series[j].Values[i].Text })
			})
		}
		if row >= len(taken) {
			row = -1
		}
		if d.rows = append(d.rows, row); row >= 0 {
			taken[row] = true
		}
	}
	added, gone := slices.Index(taken, false), slices.Index(d.rows, -1)
	switch {
	case key == nil && d.now.Rows != int64(count):
		return fmt.Sprintf("%s now has %s", d.name, display.Count(d.now.Rows, "row"))
	case added >= 0 && gone >= 0 && d.now.Rows == int64(count) && d.tiesAtEnd(gone, added):
		return ""
	case added >= 0:
		return "the data now includes " + formula.RowLabel(d.now, added, -1)
	case gone >= 0:
		return "the data no longer includes " + formula.Brief(d.series[key[0]].Values[gone])
	}
	return ""
}

// tiesAtEnd reports whether two rows only swapped at the end of a ranking, where LIMIT picks among equals.
func (d *drift) tiesAtEnd(gone, added int) bool {
	j := d.sortedBy()
	if j < 0 {
		return false
	}
	values := d.series[j].Values
	last := values[len(values)-1].Float()
	return near(values[gone].Float(), last) && near(d.now.Cells[added][d.columns[j]].Float(), last)
}

func near(a, b float64) bool { return math.Abs(a-b) <= tieShare*max(math.Abs(a), math.Abs(b)) }

// sortedBy returns the first series of numbers that only rises or only falls, or -1.
func (d *drift) sortedBy() int {
	return slices.IndexFunc(d.series, func(s Series) bool {
		values := s.numbers()
		rising := slices.IsSorted(values)
		slices.Reverse(values)
		return !s.IsLabel && len(values) >= keptPlaces && !slices.ContainsFunc(values, math.IsNaN) && (rising || slices.IsSorted(values))
	})
}

func (s Series) numbers() []float64 {
	values := make([]float64, len(s.Values))
	for i, v := range s.Values {
		values[i] = v.Float()
	}
	return values
}

func (d *drift) describe(j, row int) string {
	name := d.now.Columns[d.columns[j]].Name
	if label := formula.RowLabel(d.now, row, d.columns[j]); label != "" {
		return name + " for " + label
	}
	return name
}

func (d *drift) movedValues() []change {
	var changes []change
	for j, s := range d.series {
		column := d.now.Columns[d.columns[j]]
		for i, row := range d.rows {
			if row < 0 || !s.moved(s.Values[i], d.now.Cells[row][d.columns[j]], column) {
				continue
			}
			now, old := d.now.Cells[row][d.columns[j]], s.Values[i].Float()
			c := change{text: d.describe(j, row) + " has changed to " + formula.Brief(now)}
			if size := math.Abs(now.Float()-old) / max(s.Margin, driftShare*math.Abs(old)); !math.IsNaN(size) && !s.IsLabel {
				c.row, c.column, c.size = row+1, column.Name, size
			}
			changes = append(changes, c)
		}
	}
	return changes
}

// compareOrder notices a new greatest or least row in any column, and a new order at the head of a ranking.
func (d *drift) compareOrder() string {
	for j, s := range d.series {
		was := s.numbers()
		if s.IsLabel || len(was) < 2 {
			continue
		}
		order := make([]int, 0, len(was))
		for i, value := range was {
			if !math.IsNaN(value) && d.rows[i] >= 0 {
				order = append(order, i)
			}
		}
		watched := order[:0:0]
		if j == d.sortedBy() {
			watched = append(watched, order[:min(len(order), keptPlaces)]...)
		}
		slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(was[a], was[b]) })
		if len(order) > 0 {
			watched = append(watched, order[0], order[len(order)-1])
		}
		now := func(i int) float64 { return d.now.Cells[d.rows[i]][d.columns[j]].Float() }
		for _, a := range watched {
			for _, b := range order {
				if (was[a]-was[b])*(now(a)-now(b)) < 0 && !near(was[a], was[b]) && math.Abs(was[a]-was[b]) > s.Margin/2 {
					return fmt.Sprintf("%s and %s have changed places", d.describe(j, d.rows[a]), formula.RowLabel(d.now, d.rows[b], d.columns[j]))
				}
			}
		}
	}
	return ""
}
