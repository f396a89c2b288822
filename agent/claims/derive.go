package claims

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"scaup/internal/data/report/formula"
)

// operation is the kind of arithmetic that a model may have done in its head.
type operation int

const (
	total operation = iota
	subtraction
	relativeChange
	quotient
	product
	otherOperation
)

// How plainly the words name a form's operands. The vaguer they are, the more digits must agree.
const (
	stated = iota
	named
	implied
)

// form is arithmetic on cells.
type form struct {
	operation
	expr  formula.Expr
	value float64
	// first is the cell that it starts with, and rows are all those that it reads one by one.
	first cell
	cells []cell
	tier  int
	// oriented is set if the words say which operand is the baseline, so that the sign is a direction.
	oriented bool
	// reversed is set if it takes the later period from the earlier, and summed if it adds rows up.
	reversed, summed bool
	// byTime is set if only the order of two periods orients it.
	byTime bool
	// ofShares is set for a sum or difference of percentages.
	ofShares bool
}

// operand is a cell, or a sum of cells, with what the sentence says of it.
type operand struct {
	form
	baseline bool
	// earlier is set if it is the baseline only for being the earlier period.
	earlier bool
}

func single(c cell, baseline bool) operand {
	return operand{form{expr: c.expr(), value: c.number(), first: c, cells: []cell{c}, ofShares: c.kind().isShare()}, baseline, false}
}

// formOf describes arithmetic that the model cited.
func (t *reader) formOf(e formula.Expr) *form {
	f := &form{operation: otherOperation, expr: e, tier: stated}
	for _, ref := range e.Refs() {
		if c := t.results.cellOf(formula.Expr{Ref: ref}); c.Result != nil {
			f.cells = append(f.cells, c)
		}
	}
	switch {
	case e.Op == "-" && len(f.cells) == 2 && e.Args[0].IsRef() && e.Args[1].IsRef():
		f.operation, f.ofShares = subtraction, f.cells[0].kind().isShare() && f.cells[1].kind().isShare()
		if a, b := f.cells[0], f.cells[1]; a.in(0) == b.in(0) && a.timeColumn >= 0 {
			periods := a.Columns[a.timeColumn].periods
			f.oriented, f.byTime, f.reversed = true, true, periods[a.row].before(periods[b.row])
		}
	case e.Op == "-" && e.Args[0].Op == "/" && e.Args[1].Constant == "1", e.Op == "/" && e.Args[0].Op == "-":
		f.operation, f.oriented = relativeChange, len(f.cells) >= 2 && (e.Op == "-" || f.cells[len(f.cells)-1] == f.cells[1])
	}
	return f
}

func (f *form) misfit(c *claim) string {
	if f.operation == subtraction && f.ofShares && c.percent() && !c.points {
		return "a difference of two percentages is in points, not percent"
	}
	if f.operation == relativeChange && c.points {
		return "a relative change is in percent, not points"
	}
	return ""
}

// deriver lists the arithmetic that a figure could be.
type deriver struct {
	*reader
	p     *Passage
	f     *claim
	forms []form
}

func (t *reader) formsFor(p *Passage, f *claim) []form {
	d := &deriver{reader: t, p: p, f: f}
	var own []operand
	for _, g := range p.claims {
		if m := g.match; g != f && m != nil && m.form == nil && m.valid() && !m.kind().Label && len(own) < maxOperands {
			own = append(own, single(m.cell, g.baseline))
		}
	}
	d.pairs(own, stated)
	d.sum(own, stated)
	for _, a := range own {
		if f.hedged || f.side != 0 {
			d.add(quotient, stated, constant(1), a)
		}
		for _, b := range t.bound[max(0, len(t.bound)-3*maxOperands):] {
			d.against(a, single(b, true), named)
		}
	}
	for _, r := range slices.Backward(t.results) {
		if !r.overview {
			d.within(r, own)
		}
	}
	for i, a := range own {
		for _, b := range own[i+1:] {
			d.add(product, named, a, b)
		}
		d.scale(a)
	}
	var recent []operand
	for _, c := range t.bound[max(0, len(t.bound)-maxOperands):] {
		recent = append(recent, single(c, false))
	}
	if len(p.names) == 0 {
		d.pairs(recent, implied)
	}
	return d.forms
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
		if g != d.f && g.role >= given && g.amount() > 0 {
			factors = append(factors, g.amount()/map[bool]float64{true: 100, false: 1}[g.percent()])
			d.against(a, constant(g.amount()), named)
		}
	}
	for _, factor := range factors[:min(len(factors), maxOperands)] {
		d.add(product, implied, a, constant(factor))
		d.add(quotient, implied, a, constant(factor))
	}
}

const maxOperands = 8

func constant(value float64) operand {
	return operand{form: form{expr: formula.Number(value), value: value}}
}

func (d *deriver) add(op operation, tier int, a, b operand) {
	f := form{operation: op, tier: tier, first: cmp.Or(a.first, b.first), cells: slices.Concat(a.cells, b.cells), summed: a.summed || b.summed}
	switch op {
	case subtraction:
		f.expr, f.value, f.ofShares = formula.Call("-", a.expr, b.expr), a.value-b.value, a.ofShares && b.ofShares
	case product:
		f.expr, f.value = formula.Call("*", a.expr, b.expr), a.value*b.value
	case relativeChange:
		f.expr, f.value = formula.Call("-", formula.Call("/", a.expr, b.expr), formula.Number(1)), a.value/b.value-1
	default:
		f.expr, f.value = formula.Call("/", a.expr, b.expr), a.value/b.value
	}
	f.oriented, f.byTime = b.baseline && !a.baseline && b.value > 0, b.earlier
	// Taking a trifle from a value would let a slip in its last digit pass for arithmetic.
	trifling := op == subtraction && min(math.Abs(a.value), math.Abs(b.value)) < math.Abs(f.value)/1000
	if !math.IsNaN(f.value) && !math.IsInf(f.value, 0) && f.value != 0 && f.value != 1 && !trifling {
		d.forms = append(d.forms, f)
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
			sum.expr, sum.value, sum.cells = formula.Call("+", sum.expr, o.expr), sum.value+o.value, slices.Concat(sum.cells, o.cells)
		}
	}
	if sum.tier, sum.summed = tier, true; len(sum.cells) > 1 {
		d.forms = append(d.forms, sum.form)
	}
	return sum, len(sum.cells) > 1
}

// rowsOf returns the rows of a result that the passage means one by one, and the groups that it means together.
func (d *deriver) rowsOf(r *Result, own []operand) (rows []operand, groups [][]int) {
	add := func(row int, baseline bool) {
		if !slices.ContainsFunc(rows, func(o operand) bool { return o.first.row == row }) && len(rows) < maxOperands {
			rows = append(rows, operand{form: form{first: cell{r, row, 0}}, baseline: baseline})
		}
	}
	names := slices.Concat(d.p.names, d.f.headerNames)
	if len(dimensions(r, names)) == 0 {
		names = d.p.context()
	} else if d.p.Continues && (d.p.says(-1, pronouns) || d.p.says(-1, "that together combined both")) {
		names = slices.Concat(names, d.p.context())
	}
	for _, n := range names {
		switch meant := narrowed(n, r, names); {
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

// narrowed returns the rows that a name means, less those that the only name on another dimension rules out.
func narrowed(n *name, r *Result, names []*name) []int {
	picks := slices.DeleteFunc(n.in(r), func(p pick) bool { return !r.binding(p.column) })
	if len(picks) == 0 {
		return nil
	}
	rows := slices.Clone(picks[0].rows)
	for _, dim := range dimensions(r, names) {
		var allowed []int
		for _, other := range names {
			meant, _ := other.means(r, dim)
			allowed = append(allowed, meant...)
		}
		if dim != (dimension{picks[0].column, picks[0].grain}) && r.binding(dim.column) && len(allowed) > 0 {
			rows = slices.DeleteFunc(rows, func(row int) bool { return !slices.Contains(allowed, row) })
		}
	}
	return rows
}

func (d *deriver) within(r *Result, own []operand) {
	const mostColumns = 16
	rows, groups := d.rowsOf(r, own)
	measures := r.measures()
	measures = measures[:min(len(measures), mostColumns)]
	var totals []operand
	for _, j := range measures {
		totals = append(totals, d.inColumn(cell{r, 0, j}, rows, groups)...)
	}
	if unnamed := len(d.p.subjectRows(d.f.clause, r)) == 0 || !d.english; unnamed && len(r.numbers) > 1 {
		d.anyRows(r, measures)
	}
	d.pairs(totals, implied)
	for _, row := range rows {
		d.acrossColumns(r, row.first.row, measures)
	}
}

func (d *deriver) acrossColumns(r *Result, row int, measures []int) {
	var across []operand
	for _, j := range measures {
		if c := (cell{r, row, j}); c.valid() {
			across = append(across, single(c, false))
		}
	}
	d.pairs(across, map[bool]int{true: named, false: implied}[len(across) <= 3])
	for i, a := range across {
		d.scale(a)
		for _, b := range across[i+1:] {
			d.shareOf(a, b)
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
	if !b.first.kind().IsFraction() {
		b.expr, b.value = formula.Call("/", b.expr, formula.Number(100)), b.value/100
	}
	d.add(product, implied, a, b)
	b.expr, b.value = formula.Call("-", formula.Number(1), b.expr), 1-b.value
	d.add(product, implied, a, b)
}

// anyRows lists the arithmetic on rows that the passage does not name, or names in words that no label has:
// the leading rows, and the last.
func (d *deriver) anyRows(r *Result, measures []int) {
	const leading = 6
	var rows []operand
	for i := range r.numbers {
		if i < leading || i >= len(r.numbers)-2 {
			rows = append(rows, operand{form: form{first: cell{r, i, 0}}})
		}
	}
	from := len(d.forms)
	for _, j := range measures[:min(len(measures), leading)] {
		d.inColumn(cell{r, 0, j}, rows, nil)
		for count := 3; count < min(len(r.numbers), leading) && r.SortedBy >= 0; count++ {
			if top, ok := d.aggregate(formula.Sum, cell{r, 0, j}, count); ok {
				d.forms = append(d.forms, top.form)
				d.againstTotals(cell{r, 0, j}, []operand{top})
			}
		}
	}
	for _, row := range rows {
		d.acrossColumns(r, row.first.row, measures)
	}
	for i := range d.forms[from:] {
		d.forms[from+i].tier, d.forms[from+i].oriented = implied, false
	}
}

// inColumn lists the arithmetic within one column, and returns its total if it has one.
func (d *deriver) inColumn(column cell, rows []operand, groups [][]int) []operand {
	var parts, subjects []operand
	for _, row := range rows {
		if c := column.in(row.first.row); c.valid() {
			parts = append(parts, single(c, row.baseline))
			if before := c.in(c.rowBefore(c.row)); before.valid() {
				d.against(single(c, false), operand{single(before, true).form, true, true}, named)
			}
			if !row.baseline {
				subjects = append(subjects, single(c, false))
			}
		}
	}
	d.pairs(parts, named)
	for i := 0; len(parts) > 1 && column.timeColumn >= 0 && i < min(len(column.numbers), 3*maxOperands); i++ {
		if c, before := column.in(i), column.in(column.rowBefore(i)); c.valid() && before.valid() {
			d.against(single(c, false), single(before, false), implied)
		}
	}
	var sums []operand
	for _, group := range groups {
		var members []operand
		for _, row := range group {
			members = append(members, single(column.in(row), false))
		}
		if sum, ok := d.sum(members, named); ok {
			sums = append(sums, sum)
			d.forms = append(d.forms, mean(sum, len(group)))
		}
	}
	d.pairs(sums, named)
	for _, group := range [][]operand{subjects, parts[:min(len(parts), 2)], parts[max(0, len(parts)-2):]} {
		if sum, ok := d.sum(group, named); ok {
			sums = append(sums, sum)
		}
	}
	if top, ok := d.topRows(column); ok {
		sums, d.forms = append(sums, top), append(d.forms, top.form)
	}
	return d.againstTotals(column, append(parts, sums...))
}

func mean(sum operand, count int) form {
	sum.expr, sum.value = formula.Call("/", sum.expr, formula.Number(float64(count))), sum.value/float64(count)
	return sum.form
}

// againstTotals sets parts of a column beside its sum, and beside the values of one-row results.
func (d *deriver) againstTotals(column cell, parts []operand) []operand {
	var wholes []operand
	if sum, ok := d.aggregate(formula.Sum, column, 0); ok && len(column.Table.Cells) > 1 {
		average, _ := d.aggregate(formula.Avg, column, 0)
		wholes, d.forms = append(wholes, sum), append(d.forms, sum.form, average.form)
		for _, part := range parts {
			d.against(part, average, implied)
		}
	}
	for _, part := range parts {
		if part.ofShares {
			rest := constant(map[bool]float64{true: 1, false: 100}[column.kind().IsFraction()])
			d.forms = append(d.forms, form{expr: formula.Call("-", rest.expr, part.expr), value: rest.value - part.value, first: part.first, cells: part.cells, tier: named, ofShares: true})
		}
		for _, whole := range wholes {
			d.add(quotient, named, part, whole)
			d.add(subtraction, implied, whole, part)
		}
		for _, other := range d.results {
			for j := 0; len(other.Table.Cells) == 1 && other != column.Result && j < len(other.Columns); j++ {
				if c := (cell{other, 0, j}); c.valid() && !c.kind().Label && (!other.overview || j == 0) {
					d.against(part, single(c, true), map[bool]int{true: named, false: implied}[c.kind().Name == column.kind().Name])
				}
			}
		}
	}
	return wholes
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
	whole := form{expr: e, value: value, first: column.in(-1), tier: implied, ofShares: column.kind().isShare()}
	if rows > 0 {
		whole.tier = named
	}
	whole.summed = op == formula.Sum
	return operand{form: whole}, !math.IsNaN(value)
}

var (
	topCount    = pattern(`(?i)\b(?:top|first|these|those)[ -](\d\d?|two|three|four|five|ten)\b|\b(\d|two|three|four|five|ten) (?:largest|biggest|best|leading|top)`)
	numberWords = map[string]int{"two": 2, "three": 3, "four": 4, "five": 5, "ten": 10}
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

// shiftsFor lists the powers of ten by which a form may be the figure. There are none if the words ask for other arithmetic.
func (f *form) shiftsFor(c *claim, directed bool) []int {
	shares := []int{0}
	if f.first.Result != nil && f.first.kind().IsFraction() {
		shares = []int{2}
	}
	switch {
	case c.times:
		return only(f.operation == quotient, 0)
	case c.outOf > 0:
		return only(f.operation == quotient, 2)
	case c.points:
		return append(only(f.operation == subtraction, shares...), only(f.operation == quotient && len(f.cells) == 1, 2)...)
	case c.percent() && f.ofShares:
		return only(f.operation == total && !directed || f.operation == subtraction, shares...)
	case c.percent():
		return only(f.operation == relativeChange || f.operation == quotient && !directed, 2)
	default:
		return only(f.operation == subtraction || f.operation != relativeChange && !directed, -powers[c.unit])
	}
}

func only(holds bool, shifts ...int) []int {
	if holds {
		return shifts
	}
	return nil
}

const summing wordSet = "total totals totalling totaling together combined overall altogether all average sum"

// credible returns the vaguest tier of arithmetic that may stand for a figure.
func (t *reader) credible(p *Passage, f *claim, asked bool) int {
	digits := f.digitCount()
	// A figure that is exactly another row's cell is far likelier a slip than a coincidence.
	misplaced := slices.ContainsFunc(f.candidates, func(c *candidate) bool { return !c.loose && digits >= 2 && (c.exact || digits >= 3) && !c.sound() })
	vague := f.hedged || f.side != 0 || !t.english
	switch {
	case f.match != nil && !asked && len(f.alike) == 0:
		return stated
	case f.match == nil && misplaced:
		return map[bool]int{true: named, false: stated}[asked]
	case f.match == nil && (digits >= 3 || vague || digits == 2 && (asked || f.percent())):
		return implied
	case digits >= 2 || f.times || f.outOf > 0 || f.percent() || f.points || asked:
		return named
	default:
		return stated
	}
}

// derive binds a figure to arithmetic on the cells that its sentence is about.
func (t *reader) derive(p *Passage, f *claim) {
	way, _ := p.direction(f)
	next := p.word(p.wordAt(f.end))
	asked := way != 0 || f.times || p.says(-1, summing) || p.leadWord(f) == "of" || p.says(f.clause, "gap difference margin") || f.percent() && strings.HasSuffix(next, "er")
	weakest, directed := t.credible(p, f, asked), way != 0 && p.isChange(f)
	forms := t.formsFor(p, f)
	// Where the words say what is added up or compared, no other arithmetic will do.
	if sums := slices.DeleteFunc(slices.Clone(forms), func(o form) bool { return !o.summed || len(o.cells) < 2 || o.tier > named }); len(sums) > 0 && p.addsUp(f) {
		f.pinned = true
		forms = slices.DeleteFunc(forms, func(o form) bool { return !o.summed || len(o.cells) == 1 || o.tier > named })
	}
	if directed && slices.ContainsFunc(forms, func(o form) bool { return o.tier <= named && len(o.cells) == 2 && len(o.shiftsFor(f, true)) > 0 }) &&
		len(p.claims) <= 3 && !p.says(-1, "would could if might") && (f.percent() || f.points || len(p.names) > 0) {
		if f.pinned = true; f.digitCount() < 3 {
			weakest = min(weakest, named)
		}
	}
	changes := asked || f.sign != "" || p.Layout == TableRow || !t.english || p.points() || p.says(-1, "change changed")
	var found *candidate
	for _, form := range forms {
		if form.tier > weakest || found != nil && found.rank() <= 2*form.tier || form.operation == relativeChange && !changes && form.tier > stated {
			continue
		}
		// A fall is measured from the higher value, and a rise from the lower.
		if form.operation == relativeChange && directed && !form.oriented && (way == up || way == down) && form.value*float64(way) < 0 {
			continue
		}
		if c := t.fitForm(p, f, form, directed); c != nil && (found == nil || c.rank() < found.rank()) {
			found = c
		}
	}
	switch {
	case found == nil && (f.match != nil || !t.isEstimate(p, f)):
	case found == nil, found.plausible && found.misfit == "":
		if t.quotesAny() {
			f.role, f.unchecked = max(f.role, told), true
		}
	case found.misfit == "":
		f.match, f.alike = found, nil
	case f.match == nil && found.form.tier < implied:
		f.candidates = append(f.candidates, found)
	}
}

// quotesAny reports whether the text so far has a figure from a result. If it has none, a rough one gets no credit.
func (t *reader) quotesAny() bool {
	return slices.ContainsFunc(t.passages, func(p *Passage) bool {
		return slices.ContainsFunc(p.claims, func(f *claim) bool { return f.leader() != nil || f.match != nil })
	})
}

// isEstimate reports whether a rough figure is of a size that the results allow, and its clause too vague to hold it against one cell.
// It is then left unchecked. An alarm on such figures is wrong far more often than right.
func (t *reader) isEstimate(p *Passage, f *claim) bool {
	if !f.hedged && f.side == 0 || f.digitCount() > 2 || f.pinned {
		return false
	}
	allowed := f.percent() || f.points || f.times || f.outOf > 0
	for _, r := range t.results {
		if rows := p.subjectRows(f.clause, r); len(rows) == 1 && rows[0].by.clause == f.clause && p.onlyNeutralBut(f.clause, -1, r) {
			return false
		}
		allowed = allowed || slices.ContainsFunc(r.Columns, func(c Column) bool { return !c.Label && f.amount() <= c.largest*float64(len(r.numbers)) })
	}
	return allowed
}

// addsUp reports whether a figure is the first after a word such as "together".
func (p *Passage) addsUp(f *claim) bool {
	return slices.ContainsFunc(p.words, func(w word) bool {
		return (w.text == "together" || w.text == "combined") && w.clause == f.clause && !p.figureBetween(min(w.end, f.end), max(w.start, f.start))
	})
}

// rank orders derived candidates, the most credible first.
func (c *candidate) rank() int {
	rank := 2 * c.form.tier
	if c.value < 0 && !c.form.oriented || c.loose {
		rank++
	}
	if c.misfit != "" {
		rank += 10
	}
	return rank
}

func (t *reader) fitForm(p *Passage, f *claim, form form, directed bool) *candidate {
	text := func() string {
		v, _ := t.scope.Eval(form.expr) // Its cells are numbers.
		return v.Text
	}
	for _, shift := range form.shiftsFor(f, directed) {
		c, ok := f.fits(form.value, text, shift)
		// Arithmetic on rounded figures may be off in its last digit.
		if !ok && form.tier == stated && len(f.spellings) > 0 && f.digitCount() >= 2 && f.side == 0 {
			s := f.spellings[0]
			c.loose, ok = true, math.Abs(math.Abs(form.value)*math.Pow10(shift)-s.value) <= 1.01*math.Pow10(-s.format.Places) && s.format.Places > 0
		}
		if ok && (form.value > 0 || form.operation == subtraction || form.operation == relativeChange || f.sign != "") {
			c.expr, c.value, c.cell, c.form, c.misfit = form.expr, form.value, form.first, &form, form.misfit(f)
			c.named = form.tier == stated || f.digitCount() >= 3 || form.oriented && form.tier == named
			// So much arithmetic gives a digit or two that this is only a sign that the figure is plausible.
			c.plausible = form.tier == implied && f.digitCount() < 3 && (len(form.cells) > 0 || !p.says(-1, summing) && p.leadWord(f) != "of")
			return &c
		}
	}
	return nil
}
