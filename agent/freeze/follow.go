package freeze

import (
	"maps"
	"slices"
	"strings"

	"scaup/internal/answer"
	"scaup/internal/data/report"
	"scaup/internal/sql/sqltext"
)

// keepVariables puts $name back where the SQL holds the value of a variable in the question.
// It does so everywhere or nowhere: a report that half follows a parameter is wrong.
func (f *freezer) keepVariables() {
	variables := f.answer.Variables
	for _, name := range slices.Sorted(maps.Keys(variables)) {
		value := variables[name]
		shared := slices.ContainsFunc(slices.Collect(maps.Keys(variables)), func(other string) bool {
			return other != name && variables[other] == value
		})
		bound := slices.ContainsFunc(f.queries, func(q *query) bool { return slices.Contains(sqltext.Variables(q.SQL), name) })
		loaded := slices.ContainsFunc(f.loads, func(s answer.Source) bool { return s.File == value })
		inPath := slices.ContainsFunc(f.loads, func(s answer.Source) bool { return s.File != value && strings.Contains(s.File, value) })
		holders, clean := constant{value: value}.heldBy(f.queries)
		switch {
		case !bound && !loaded && len(holders) == 0:
			f.remark("No query holds the value of {{%s}}, so the report does not follow that variable.", name)
		case !clean || inPath && len(value) > 2 || shared && len(holders) > 0 || !report.IsName(name):
			f.remark("The SQL uses the value of {{%s}} in a way that cannot safely be replaced, so the report keeps %q. Put $%[1]s in by hand.", name, value)
		default:
			for _, q := range holders {
				q.SQL, _ = constant{value: value}.replace(q.SQL, "$"+name)
			}
			if loaded {
				f.variables[value] = name
			}
			if !shared {
				f.anchors[value] = &report.Ref{Name: name}
			}
		}
	}
}

// followValues deals with values that the model copied from one result into another query, as when it finds
// the top region and then filters by it. The copy becomes a reference, or else the name is pinned.
func (f *freezer) followValues() {
	for _, t := range f.texts {
		for _, m := range t.Cited() {
			if q := f.query(m.Query); m.Row > 0 {
				f.followRow(q, m.Row)
			}
		}
	}
	for _, q := range f.queries {
		if q.Excerpt != nil && len(q.Excerpt.Cells) == 1 {
			f.followMeasures(q)
		}
	}
}

func (f *freezer) followRow(q *query, row int) {
	if !f.follows(q, row) {
		return
	}
	labels := slices.DeleteFunc(q.labelsOf(row), func(l label) bool { _, anchored := f.anchors[l.value]; return anchored })
	at := slices.Index(f.queries, q)
	for _, l := range labels {
		earlier, _ := l.constant().heldBy(f.quoted(f.queries[:at+1]))
		later, clean := l.constant().heldBy(f.quoted(f.queries[at+1:]))
		// A date may be one end of a range whose other end was worked out by hand.
		if len(earlier) > 0 || len(later) > 0 && (!clean || isDate(l.value)) {
			f.anchors[l.value] = nil
			return
		}
	}
	for _, l := range labels {
		ref := q.cell(f.place(q, row), l.column)
		if later, _ := l.constant().heldBy(f.quoted(f.queries[at+1:])); len(later) > 0 {
			f.anchors[l.value] = &ref
			f.use(ref)
			q.lend(later, l.constant(), ref)
		}
	}
}

// quoted leaves out the queries that the report will not hold, such as a first look at the data.
func (f *freezer) quoted(queries []*query) []*query {
	return slices.DeleteFunc(slices.Clone(queries), func(q *query) bool {
		cites := func(t text) bool {
			return slices.ContainsFunc(t.Cited(), func(m answer.Mention) bool { return m.Query == q.ID })
		}
		return q.ID != "" && !slices.ContainsFunc(f.texts, cites) &&
			!slices.ContainsFunc(f.answer.Charts, func(p answer.Plot) bool { return p.Query == q.ID })
	})
}

// followMeasures replaces copies of an aggregate, such as a total that a later query divides by.
func (f *freezer) followMeasures(q *query) {
	later := f.queries[slices.Index(f.queries, q)+1:]
	for column, cell := range q.Excerpt.Cells[0] {
		if cell == nil || q.labels[column] || len(strings.Trim(*cell, "-0.")) < leastDigits || occursIn(f.answer.Question, *cell) {
			continue
		}
		if holders, clean := (constant{value: *cell}).heldBy(later); clean {
			q.lend(holders, constant{value: *cell}, q.cell(report.Ref{Name: q.name}, column))
		}
	}
}

func (q *query) lend(holders []*query, c constant, ref report.Ref) {
	for _, holder := range holders {
		holder.SQL, _ = c.replace(holder.SQL, "$"+ref.String())
		holder.needs = append(holder.needs, q)
	}
}

func (l label) constant() constant { return constant{value: l.value, isLabel: true} }
