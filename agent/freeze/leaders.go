package freeze

import (
	"slices"
	"strconv"
	"strings"

	"scaup/agent/claims"
	"scaup/internal/data/report/formula"
	"scaup/internal/sql"
	"scaup/internal/sql/sqltext"
)

// leader is a row that the prose means by its place. On fresh data another name may take it, together with its values.
type leader struct {
	*query
	// row and label are its row and the column of its name in the answer's result, from 0.
	row, label int
	// at refers to the row by its place.
	at formula.Ref
	// settled is the condition that the place makes true by itself, if any.
	settled string
}

func (l leader) ref() formula.Ref { return l.column(l.at, l.label) }

// order is a query's result sorted anew by one column.
type order struct {
	column     int
	descending bool
}

func (q *query) sortedName(o order) string {
	name := q.name + "_by_" + strconv.Itoa(o.column+1)
	if column := q.result.Columns[o.column].Name; formula.IsName(column) {
		name = q.name + "_by_" + column
	}
	if o.descending {
		return name
	}
	return name + "_asc"
}

func (q *query) sortedSQL(o order) string {
	column := sqltext.Ident(q.result.Columns[o.column].Name)
	return "FROM " + q.name + " WHERE " + column + " IS NOT NULL ORDER BY " + column + map[bool]string{true: " DESC"}[o.descending]
}

// sortedAs returns the name of the query that has q's rows in an order, or "" if that cannot be had.
func (q *query) sortedAs(o order) string {
	r := q.result
	switch {
	case r.SortedBy == o.column && r.Descending == o.descending:
		return q.name
	case !r.Excerpt.Whole || !r.Nameable(o.column) || formula.IsTotal(r.Table, 0) || formula.IsTotal(r.Table, len(r.Table.Cells)-1):
		return ""
	default:
		return q.sortedName(o)
	}
}

// followLeaders lets a name follow the data where the prose only ranks it, as in "North sold most".
// A name that cannot be followed everywhere stays, and its conditions mark it when it loses its place.
func (f *freezer) followLeaders() {
	for _, t := range f.texts {
		for _, p := range t.Passages {
			if p.Layout == claims.TableRow {
				continue
			}
			for _, condition := range p.Conditions {
				// Of a passage that will be marked anyway, only the query's own ranking is worth following.
				if l, ok := f.leaderOf(condition); ok && (p.Understood || l.at.Name == l.name && l.at.Row == 0) {
					f.follow(l)
				}
			}
			for _, v := range p.Values {
				if l, ok := f.leaderNamedBy(v); ok && (p.Understood || v.Live && l.at.Row == 0 && l.Excerpt.Ordered) {
					f.follow(l)
				}
			}
		}
	}
}

func (f *freezer) leaderOf(condition formula.Expr) (l leader, ok bool) {
	if !claims.IsPlace(condition) || slices.ContainsFunc(condition.Args, func(arg formula.Expr) bool { return arg.IsText }) {
		return l, false
	}
	at := condition.Args[0].Ref
	q := f.query(at.Name)
	o := order{at.Position - 1, condition.Op == formula.Highest || condition.Op == formula.Latest}
	cells, name := q.result.Table.Cells, q.sortedAs(o)
	for i, row := range cells {
		if i != at.Row-1 && row[o.column] == cells[at.Row-1][o.column] {
			return l, false
		}
	}
	if len(q.result.Key) != 1 || name == "" || q.result.Excerpt.Limited && name != q.name || formula.IsTotal(q.result.Table, 0) {
		return l, false
	}
	place := 1 + slices.Index(formula.Ranked(q.result.Table, o.column, o.descending), at.Row-1)
	return leader{q, at.Row - 1, q.result.Key[0], placed(name, place), condition.String()}, true
}

func placed(name string, place int) formula.Ref {
	if place == 1 {
		place = 0
	}
	return formula.Ref{Name: name, Row: place}
}

// leaderNamedBy finds the name of the only row of a result, and one that the model cited by its place.
func (f *freezer) leaderNamedBy(v claims.Value) (l leader, ok bool) {
	if !v.IsName || !v.Expr.IsRef() {
		return l, false
	}
	q := f.query(v.Expr.Name)
	l = leader{query: q, row: v.Expr.Row - 1, label: v.Expr.Position - 1, at: formula.Ref{Name: q.name}}
	if len(q.result.Table.Cells) == 1 {
		return l, q.result.Columns[l.label].Label
	}
	cited, _, _ := formula.ParseRef(v.Formula) // One that does not parse has no place.
	l.at = placed(q.name, cited.Row)
	return l, v.Cited && cited.Name != "" && cited.Where == nil && cited.Row <= len(q.result.Table.Cells) && q.Excerpt.Ordered && slices.Equal(q.result.Key, []int{l.label})
}

func (f *freezer) follow(l leader) {
	value := l.result.Table.Cells[l.row][l.label].Text
	_, followed := f.leaders[value]
	_, isVariable := f.variables[value]
	at := slices.Index(f.queries, l.query)
	if earlier, _ := (constant{value, true}).heldBy(f.quoted(f.queries[:at+1])); followed || isVariable || len(earlier) > 0 && len(l.result.Table.Cells) > 1 ||
		occursIn(f.answer.Question, value) || !f.namedThroughout(l, value) {
		return
	}
	later := f.quoted(f.queries[at+1:])
	copies := map[int][]*query{}
	for j, column := range l.result.Columns {
		if cell := l.result.Table.Cells[l.row][j]; column.Label && !cell.Null {
			holders, clean := constant{cell.Text, true}.heldBy(later)
			// A date may be one end of a range whose other end was worked out by hand.
			if copies[j] = holders; len(holders) > 0 && (!clean || isDate(cell.Text)) {
				return
			}
		}
	}
	if slices.ContainsFunc(later, func(q *query) bool { return f.filtersByOther(q, l) }) {
		return
	}
	f.leaders[value] = l
	for j := range l.result.Columns {
		if len(copies[j]) > 0 {
			ref := l.column(l.at, j)
			f.use(ref)
			l.lend(copies[j], constant{l.result.Table.Cells[l.row][j].Text, true}, ref)
		}
	}
}

// namedThroughout reports whether every passage that is computed can name a leader's successor, and find its values.
func (f *freezer) namedThroughout(l leader, value string) bool {
	named := false
	for _, p := range f.passages() {
		var names []string
		for _, v := range p.Values {
			if !v.IsName {
				continue
			}
			if names = append(names, v.Value); v.Value != value || p.Layout == claims.TableRow {
				continue
			}
			if named = named || v.Live || p.Understood; p.Understood && !v.Live && !l.reword(l.label, value, v.Text) {
				return false
			}
		}
		// Another result may know the same row by another key, as 7 for July.
		strange := func(ref formula.Ref) bool {
			other := f.query(ref.Name).result
			return ref.Row > 0 && !ref.Each && other != l.result && slices.ContainsFunc(other.KeyOf(ref.Row-1), func(key formula.Filter) bool {
				return key.Text != value && !slices.Contains(names, key.Text)
			})
		}
		if p.Understood && p.Layout != claims.TableRow && slices.ContainsFunc(refsOf(p), strange) {
			return false
		}
	}
	return named
}

func refsOf(p *claims.Passage) []formula.Ref {
	var refs []formula.Ref
	for _, v := range p.Values {
		refs = append(refs, v.Expr.Refs()...)
	}
	for _, condition := range p.Conditions {
		refs = append(refs, condition.Refs()...)
	}
	return refs
}

// filtersByOther reports whether a later query picks rows by a value that may be the leader's in another spelling.
func (f *freezer) filtersByOther(q *query, l leader) bool {
	known := filterValues(l.SQL)
	for _, cell := range l.result.Table.Cells[l.row] {
		known = append(known, strings.ToLower(cell.Text))
	}
	return slices.ContainsFunc(filterValues(q.SQL), func(value string) bool {
		return !slices.Contains(known, value) && !occursIn(f.answer.Question, value)
	})
}

// filterValues lists, in lower case, the constants that a query's rows must equal.
func filterValues(query string) []string {
	var values []string
	tokens := sql.Analyze(query).Tokens()
	for i := 2; i < len(tokens); i++ {
		equated := tokens[i-1].Is("LIKE", "ILIKE") || tokens[i-1].Is("=") && !tokens[i-2].Is("<", ">", "!") || tokens[i-1].Is("(") && tokens[i-2].Is("IN")
		if t := tokens[i]; equated && (t.Kind == sqltext.String || t.Kind == sqltext.Number) {
			values = append(values, strings.ToLower(strings.Trim(t.Text, "'%")))
		}
	}
	return values
}

// reword notes how the prose writes a label. It reports false if the prose has other words for it already.
func (q *query) reword(column int, label, wording string) bool {
	if q.words[column] == nil {
		q.words[column] = map[string]string{}
	}
	if known, found := q.words[column][label]; found || !q.result.Nameable(column) || len(q.result.Table.Cells) > maxBaselineRows {
		return known == wording
	}
	q.words[column][label] = wording
	return true
}

// quoted leaves out the queries whose values the report will not show, such as a first look at the data.
func (f *freezer) quoted(queries []*query) []*query {
	shown := map[string]bool{"": true}
	for _, p := range f.passages() {
		for _, ref := range refsOf(p) {
			shown[ref.Name] = true
		}
	}
	for _, plot := range f.answer.Charts {
		shown[plot.Query] = true
	}
	return slices.DeleteFunc(slices.Clone(queries), func(q *query) bool { return !shown[q.ID] })
}

// followMeasures replaces copies of an aggregate, such as a total that a later query divides by.
func (f *freezer) followMeasures() {
	for i, q := range f.queries {
		if q.result == nil || len(q.result.Table.Cells) != 1 {
			continue
		}
		for j, cell := range q.result.Table.Cells[0] {
			if cell.Null || q.result.Columns[j].Label || len(strings.Trim(cell.Text, "-0.")) < leastDigits || occursIn(f.answer.Question, cell.Text) {
				continue
			}
			if holders, clean := (constant{value: cell.Text}).heldBy(f.queries[i+1:]); clean {
				q.lend(holders, constant{value: cell.Text}, q.column(formula.Ref{Name: q.name}, j))
			}
		}
	}
}

func (q *query) lend(holders []*query, c constant, ref formula.Ref) {
	for _, holder := range holders {
		holder.SQL, _ = c.replace(holder.SQL, "$"+ref.String())
		holder.needs = append(holder.needs, q)
	}
}

func occursIn(text, value string) bool { return len(claims.Occurrences(text, text, value)) > 0 }
