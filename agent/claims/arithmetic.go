package claims

import (
	"cmp"
	"math"
	"slices"
	"strconv"

	"scaup/internal/data/report/formula"
	"scaup/internal/text/lazy"
)

// deriver lists the arithmetic that a figure could be.
type deriver struct {
	*reader
	p     *Passage
	f     *claim
	calcs []calc
}

func (t *reader) calcsFor(p *Passage, f *claim) []calc {
	d := &deriver{reader: t, p: p, f: f}
	var own []operand
	for _, g := range p.claims {
		if m := g.match; g != f && m != nil && m.calc == nil && m.valid() && !m.columnInfo().Label && len(own) < maxOperands {
			own = append(own, cellOperand(m.cell, g.baseline))
		}
	}
	d.pairs(own, tierQuoted)
	d.sum(own, tierQuoted)
	d.sumAbove()
	for _, a := range own {
		if f.hedged || f.side != 0 {
			d.add(quotient, tierQuoted, operand{calc: constant(1)}, a)
		}
		for _, j := range a.first.measures() {
			if b := (cell{a.first.Result, a.first.row, j}); b.valid() && !a.first.overview && math.Abs(a.value) < b.number() {
				d.add(quotient, tierNamed, a, cellOperand(b, false))
			}
		}
		for _, b := range t.bound[max(0, len(t.bound)-3*maxOperands):] {
			d.against(a, cellOperand(b, true), tierNamed)
		}
	}
	for _, r := range slices.Backward(t.results) {
		if !r.overview {
			d.within(r, own)
		}
	}
	for i, a := range own {
		for _, b := range own[i+1:] {
			d.add(product, tierNamed, a, b)
		}
		d.scale(a)
	}
	var recent []operand
	for _, c := range t.bound[max(0, len(t.bound)-maxOperands):] {
		recent = append(recent, cellOperand(c, false))
	}
	if len(p.names) == 0 {
		d.pairs(recent, tierImplied)
	}
	return d.calcs
}

// sumAbove adds up the figures that stand above this one in a Markdown table.
func (d *deriver) sumAbove() {
	if d.p.Layout != TableRow {
		return
	}
	var sum calc
	count, column := 0, d.p.CellAt(d.wording, d.f.start)
	for _, row := range d.passages {
		for _, g := range row.claims {
			if m := g.match; row.header == d.p.header && row.Start < d.p.Start && m != nil && m.valid() && row.CellAt(d.wording, g.start) == column {
				if count++; count == 1 {
					sum = calc{expr: m.expr, value: m.value, first: m.cell, ofShares: m.columnInfo().isShare(), summed: true, tier: tierQuoted}
				} else {
					sum = sum.apply("+", calc{expr: m.expr, value: m.value})
				}
				sum.cells = append(sum.cells, m.cell)
			}
		}
	}
	// The total of a whole column is better written as one, so that it takes in new rows.
	if whole := count > 1 && count == len(sum.first.numbers) && !slices.ContainsFunc(sum.cells, func(c cell) bool { return c.in(0) != sum.first.in(0) }); count > 1 && count <= maxOperands && !whole {
		d.calcs = append(d.calcs, sum)
	}
}

var perPeriod = map[string][]float64{
	"half": {2}, "day": {7, 30, 365, 24}, "daily": {7, 30, 365}, "week": {7, 52}, "weekly": {52}, "month": {12, 3}, "monthly": {12},
	"year": {12}, "annual": {12}, "annualised": {12, 4}, "annualized": {12, 4}, "hours": {60, 24}, "minutes": {60}, "days": {24}, "weeks": {7},
}

// scale multiplies and divides a value by the numbers that the sentence gives, and by those of the calendar.
func (d *deriver) scale(a operand) {
	var factors []float64
	for _, w := range d.p.words {
		factors = append(factors, perPeriod[w.text]...)
	}
	for _, g := range d.p.claims {
		if g != d.f && g.role >= fromQuestionOrSQL && g.amount() > 0 {
			factor := g.amount()
			if g.percent() {
				factor /= 100
			}
			factors = append(factors, factor)
			d.against(a, operand{calc: constant(g.amount())}, tierNamed)
		}
	}
	for _, factor := range factors[:min(len(factors), maxOperands)] {
		d.add(product, tierImplied, a, operand{calc: constant(factor)})
		d.add(quotient, tierImplied, a, operand{calc: constant(factor)})
	}
}

const maxOperands = 8

func (d *deriver) add(op operation, tier int, a, b operand) {
	f := calc{operation: op, expr: a.expr, value: a.value, tier: tier, first: cmp.Or(a.first, b.first), cells: slices.Concat(a.cells, b.cells), summed: a.summed || b.summed}
	switch op {
	case subtraction:
		f = f.apply("-", b.calc)
		f.ofShares = a.ofShares && b.ofShares
	case product:
		f = f.apply("*", b.calc)
	case relativeChange:
		f = f.changeFrom(b.calc)
	default:
		f = f.apply("/", b.calc)
	}
	f.oriented, f.byTime = b.baseline && !a.baseline && b.value > 0, b.earlier
	// Taking a trifle from a value would let a slip in its last digit pass for arithmetic.
	trifling := op == subtraction && min(math.Abs(a.value), math.Abs(b.value)) < math.Abs(f.value)/1000
	if !math.IsNaN(f.value) && !math.IsInf(f.value, 0) && (op == subtraction && tier == tierQuoted || f.value != 0 && f.value != 1) && !trifling {
		d.calcs = append(d.calcs, f)
	}
}

// against compares a value with a baseline.
func (d *deriver) against(a, b operand, tier int) {
	if a.expr.String() == b.expr.String() {
		return
	}
	if a.ofShares == b.ofShares || b.cells == nil && b.first.Result == nil {
		d.add(subtraction, tier, a, b)
		d.add(relativeChange, tier, a, b)
		d.add(quotient, tier, a, b)
	}
}

// pairs compares every two operands, the later period or the subject with the other.
func (d *deriver) pairs(operands []operand, tier int) {
	for i, a := range operands {
		for _, b := range operands[i+1:] {
			x, y := a, b
			if r := a.first.Result; a.baseline == b.baseline && r == b.first.Result && r.timeColumn >= 0 && a.first.row != b.first.row {
				periods := r.Columns[r.timeColumn].periods
				x.baseline = periods[a.first.row].before(periods[b.first.row])
				y.baseline, x.earlier, y.earlier = !x.baseline, true, true
			}
			if x.baseline && !y.baseline {
				x, y = y, x
			}
			d.against(x, y, tier)
			if x.baseline == y.baseline {
				d.against(y, x, tier)
			} else {
				d.add(quotient, tier, y, x)
			}
		}
	}
}

// sum adds operands of one column, and returns the sum.
func (d *deriver) sum(operands []operand, tier int) (sum operand, ok bool) {
	for i, o := range operands {
		if i == 0 {
			sum = o
		} else if o.first.Result == sum.first.Result && (o.first.column == sum.first.column || o.first.row == sum.first.row && o.ofShares == sum.ofShares) {
			sum.calc = sum.apply("+", o.calc)
			sum.cells = slices.Concat(sum.cells, o.cells)
		}
	}
	if sum.tier, sum.summed = tier, true; len(sum.cells) > 1 {
		d.calcs = append(d.calcs, sum.calc)
	}
	return sum, len(sum.cells) > 1
}

// rowsOf returns the rows of a result that the passage means one by one, and the groups that it means together.
func (d *deriver) rowsOf(r *Result, own []operand) (rows []operand, groups [][]int) {
	add := func(row int, baseline bool) {
		if !slices.ContainsFunc(rows, func(o operand) bool { return o.first.row == row }) && len(rows) < maxOperands {
			rows = append(rows, operand{calc: calc{first: cell{r, row, 0}}, baseline: baseline})
		}
	}
	names := slices.Concat(d.p.names, d.f.headerNames)
	if len(dimensions(r, names)) == 0 && (d.p.Continues || d.p.says(anyClause, pronouns) || d.p.says(anyClause, "that this together combined both") || d.p.before != nil && d.p.before.Layout == Heading) {
		names = d.p.context()
	} else if d.p.Continues && (d.p.says(anyClause, pronouns) || d.p.says(anyClause, "that together combined both")) {
		names = slices.Concat(names, d.p.context())
	}
	for _, n := range names {
		switch meant := rowsMeant(n, r, names); {
		case len(meant) == 1:
			add(meant[0], n.baseline)
		case len(meant) > 1 && len(meant) <= 3*maxOperands:
			groups = append(groups, meant)
		}
	}
	for _, o := range own {
		if o.first.Result == r {
			add(o.first.row, o.baseline)
		}
	}
	if len(r.Table.Cells) == 1 {
		add(0, false)
	}
	return rows, groups
}

func (d *deriver) within(r *Result, own []operand) {
	const mostColumns = 16
	rows, groups := d.rowsOf(r, own)
	measures := r.measures()
	measures = measures[:min(len(measures), mostColumns)]
	var totals, subtotals []operand
	for _, j := range measures {
		totals = append(totals, d.inColumn(cell{r, 0, j}, rows, groups)...)
		var members []operand
		for _, row := range rows {
			members = append(members, cellOperand(cell{r, row.first.row, j}, false))
		}
		if sum, ok := d.sum(members, tierNamed); ok {
			subtotals = append(subtotals, sum)
		}
	}
	d.compareColumns(subtotals, subtraction)
	if unnamed := len(d.p.subjectRows(d.f.clause, r)) == 0 || !d.english; unnamed && len(r.numbers) > 1 {
		d.anyRows(r, measures)
	}
	d.pairs(totals, tierImplied)
	for _, row := range rows {
		d.acrossColumns(r, row.first.row, measures)
	}
}

func (d *deriver) acrossColumns(r *Result, row int, measures []int) {
	var across []operand
	for _, j := range measures {
		if c := (cell{r, row, j}); c.valid() {
			across = append(across, cellOperand(c, false))
		}
	}
	likely := otherOperation
	if len(across) <= 3 {
		likely = quotient
	}
	d.compareColumns(across, likely)
	for i, a := range across {
		d.scale(a)
		for _, b := range across[i+1:] {
			d.shareOf(a, b)
		}
	}
}

// compareColumns compares the values of different columns. Only one operation is likely, unless the columns are named alike,
// as those of two years are.
func (d *deriver) compareColumns(operands []operand, likely operation) {
	from := len(d.calcs)
	d.pairs(operands, tierImplied)
	for i := from; i < len(d.calcs); i++ {
		f := &d.calcs[i]
		if f.operation == likely || slices.Equal(f.cells[0].columnInfo().words, f.cells[len(f.cells)-1].columnInfo().words) {
			f.tier = tierNamed
		}
	}
}

// shareOf multiplies a count by a share of it, and by the rest.
func (d *deriver) shareOf(a, b operand) {
	if a.ofShares {
		a, b = b, a
	}
	if a.ofShares || !b.ofShares {
		return
	}
	if !b.first.columnInfo().IsFraction() {
		b.calc = b.apply("/", constant(100))
	}
	d.add(product, tierImplied, a, b)
	b.expr, b.value = formula.Call("-", formula.Number(1), b.expr), 1-b.value
	d.add(product, tierImplied, a, b)
}

// anyRows lists the arithmetic on rows that the passage does not name, or names in words that no label has:
// the leading rows, and the last.
func (d *deriver) anyRows(r *Result, measures []int) {
	const leading = 6
	var rows []operand
	for i := range r.numbers {
		if i < leading || i >= len(r.numbers)-2 {
			rows = append(rows, operand{calc: calc{first: cell{r, i, 0}}})
		}
	}
	from := len(d.calcs)
	for _, j := range measures[:min(len(measures), leading)] {
		d.inColumn(cell{r, 0, j}, rows, nil)
		for count := 3; count < min(len(r.numbers), leading) && r.SortedBy >= 0; count++ {
			if top, ok := d.aggregate(formula.Sum, cell{r, 0, j}, count); ok {
				d.calcs = append(d.calcs, top.calc)
				d.againstTotals(cell{r, 0, j}, []operand{top})
			}
		}
	}
	for _, row := range rows {
		d.acrossColumns(r, row.first.row, measures)
	}
	for i := range d.calcs[from:] {
		d.calcs[from+i].tier, d.calcs[from+i].oriented = tierImplied, false
	}
}

// inColumn lists the arithmetic within one column, and returns its total if it has one.
func (d *deriver) inColumn(column cell, rows []operand, groups [][]int) []operand {
	var parts, subjects []operand
	for _, row := range rows {
		if c := column.in(row.first.row); c.valid() {
			parts = append(parts, cellOperand(c, row.baseline))
			if before := c.in(c.rowBefore(c.row)); before.valid() {
				d.against(cellOperand(c, false), operand{cellOperand(before, true).calc, true, true}, tierNamed)
			}
			if first := column.in(0); column.timeColumn >= 0 && first.valid() {
				d.against(cellOperand(c, false), cellOperand(first, false), tierNamed)
			}
			if !row.baseline {
				subjects = append(subjects, cellOperand(c, false))
			}
		}
	}
	d.pairs(parts, tierNamed)
	for i := 0; len(parts) > 1 && column.timeColumn >= 0 && i < min(len(column.numbers), 3*maxOperands); i++ {
		if c, before := column.in(i), column.in(column.rowBefore(i)); c.valid() && before.valid() {
			d.against(cellOperand(c, false), cellOperand(before, false), tierImplied)
		}
	}
	var sums []operand
	for _, group := range groups {
		var members []operand
		for _, row := range group {
			members = append(members, cellOperand(column.in(row), false))
		}
		d.overTime(column, group)
		if sum, ok := d.sum(members, tierNamed); ok {
			sums = append(sums, sum)
			d.calcs = append(d.calcs, sum.apply("/", constant(float64(len(group)))))
		}
	}
	d.pairs(sums, tierNamed)
	for _, group := range [][]operand{subjects, parts[:min(len(parts), 2)], parts[max(0, len(parts)-2):]} {
		if sum, ok := d.sum(group, tierNamed); ok {
			sums = append(sums, sum)
		}
	}
	if top, ok := d.topRows(column); ok {
		sums, d.calcs = append(sums, top), append(d.calcs, top.calc)
	}
	return d.againstTotals(column, append(parts, sums...))
}

// overTime compares a label that has a row for each of two periods with itself.
func (d *deriver) overTime(column cell, rows []int) {
	if len(rows) != 2 || !column.in(rows[0]).valid() || !column.in(rows[1]).valid() {
		return
	}
	if earlier, later, ok := column.inTimeOrder(rows[0], rows[1]); ok {
		d.against(cellOperand(column.in(later), false), operand{cellOperand(column.in(earlier), true).calc, true, true}, tierNamed)
	}
}

// againstTotals sets parts of a column beside its sum, and beside the values of one-row results.
func (d *deriver) againstTotals(column cell, parts []operand) []operand {
	var wholes []operand
	if sum, ok := d.aggregate(formula.Sum, column, 0); ok && len(column.Table.Cells) > 1 {
		average, _ := d.aggregate(formula.Avg, column, 0)
		// A column has one total, so two digits of it are no accident.
		total := sum.calc
		if d.f.digitCount() >= 2 && !sum.ofShares && !d.f.percent() && len(d.p.subjectRows(d.f.clause, column.Result)) != 1 {
			total.tier = tierNamed
		}
		wholes, d.calcs = append(wholes, sum), append(d.calcs, total, average.calc)
		for _, part := range parts {
			d.against(part, average, tierImplied)
		}
	}
	for _, part := range parts {
		if part.ofShares {
			all := constant(100)
			if column.columnInfo().IsFraction() {
				all = constant(1)
			}
			all.first, all.cells, all.tier, all.ofShares = part.first, part.cells, tierNamed, true
			d.calcs = append(d.calcs, all.apply("-", part.calc))
		}
		for _, whole := range wholes {
			d.add(quotient, tierNamed, part, whole)
			d.add(subtraction, tierImplied, whole, part)
			rest := operand{calc: whole.apply("-", part.calc)}
			rest.cells = part.cells
			d.add(quotient, tierImplied, rest, whole)
		}
		d.againstSingleRows(column, part)
	}
	return wholes
}

// againstSingleRows sets a part of a column beside the values of other results that have one row.
func (d *deriver) againstSingleRows(column cell, part operand) {
	for _, other := range d.results {
		for j := 0; len(other.Table.Cells) == 1 && other != column.Result && j < len(other.Columns); j++ {
			if c := (cell{other, 0, j}); c.valid() && !c.columnInfo().Label && (!other.overview || j == 0) {
				tier := tierImplied
				if c.columnInfo().Name == column.columnInfo().Name {
					tier = tierNamed
				}
				d.against(part, cellOperand(c, true), tier)
			}
		}
	}
}

// aggregate reads a whole column, or its first rows.
func (d *deriver) aggregate(op string, column cell, rows int) (operand, bool) {
	ref := formula.Ref{Name: column.ID, Position: column.column + 1}
	if rows > 0 {
		ref.Each, ref.Row, ref.LastRow = true, 1, rows
	}
	e := formula.Call(op, formula.Expr{Ref: ref})
	value, known := d.aggregates[e.String()]
	typed := func(row int) bool { return !column.in(row).valid() && !column.Table.Cells[row][column.column].Null }
	for row := 0; !known && row < len(column.numbers); row++ {
		if typed(row) {
			value, known = math.NaN(), true
		}
	}
	if !known {
		v, _ := d.scope.Eval(e) // A cut result has no total, and gives NaN.
		value = v.Float()
		d.aggregates[e.String()] = value
	}
	whole := calc{expr: e, value: value, first: column.in(-1), tier: tierImplied, ofShares: column.columnInfo().isShare()}
	if rows > 0 {
		whole.tier = tierNamed
	}
	whole.summed = op == formula.Sum
	return operand{calc: whole}, !math.IsNaN(value)
}

var (
	topCount    = lazy.Regexp(`(?i)\b(?:top|first|these|those)[ -](\d\d?|two|three|four|five|ten)\b|\b(\d|two|three|four|five|ten) (?:largest|biggest|best|leading|top)`)
	numberWords = map[string]int{"two": 2, "three": 3, "four": 4, "five": 5, "six": 6, "seven": 7, "eight": 8, "nine": 9, "ten": 10}
)

// topRows sums the rows that "the top three" means.
func (d *deriver) topRows(column cell) (operand, bool) {
	m := topCount().FindStringSubmatch(fold(d.wording[d.p.Start:d.p.End]))
	if m == nil || !column.Excerpt.Ordered {
		return operand{}, false
	}
	count, _ := strconv.Atoi(m[1] + m[2]) // 0 for a word
	if count = cmp.Or(count, numberWords[m[1]+m[2]]); count > len(column.Table.Cells) {
		return operand{}, false
	}
	return d.aggregate(formula.Sum, column, count)
}
