package freeze

import (
	"maps"
	"slices"
	"strings"

	"scaup/agent/claims"
	"scaup/display"
	"scaup/internal/answer"
	"scaup/internal/data/report"
)

// text is the prose of the answer, of a report or of a finding.
type text struct {
	answer.Prose
	wording string
	// fence holds the words that open a finding's block.
	fence []string
}

func newText(p answer.Prose) text { return text{Prose: p, wording: display.Wording(p.Text)} }

// prose writes a text with placeholders for its values.
func (f *freezer) prose(t text) string {
	var w report.Writer
	done := 0
	for _, n := range f.withVariables(t).InOrder() {
		p, live := f.placeholder(t, n)
		if !live {
			continue
		}
		f.use(p.Ref)
		for _, c := range p.For {
			f.useCondition(c)
		}
		w.Markdown(t.Text[done:n.Start])
		w.Value(p)
		w.Markdown(n.Unit)
		done = n.End()
	}
	w.Markdown(t.Text[done:])
	return strings.TrimRight(w.String(), " \n")
}

// withVariables adds as names, with no query, the places where the text quotes a kept variable.
func (f *freezer) withVariables(t text) answer.Prose {
	p := t.Prose
	p.Names = slices.Clone(p.Names)
	for _, value := range slices.Sorted(maps.Keys(f.anchors)) {
		if f.anchors[value] == nil || f.anchors[value].IsCell() {
			continue
		}
		for _, m := range claims.Occurrences(t.Text, t.wording, value) {
			if !slices.ContainsFunc(p.InOrder(), func(n answer.Number) bool { return m.Start < n.End() && n.Start < m.End() }) {
				p.Names = append(p.Names, m)
			}
		}
	}
	return p
}

// placeholder reports false for a name that stays as it is.
func (f *freezer) placeholder(t text, n answer.Number) (report.Placeholder, bool) {
	q, p := f.query(n.Query), report.Placeholder{Format: n.Format}
	switch {
	case !n.Traced:
		p.Untraced = n.Text
	case q == nil:
		p.Ref = *f.anchors[n.Value]
	case n.Row == 0:
		p.Count, p.Name = true, q.name
	case f.namesRow(q, n.Mention):
		ref := f.nameRef(n.Mention)
		if ref == nil {
			return p, false
		}
		p.Ref = *ref
	default:
		p.Ref, p.For = f.valueRef(t, q, n.Mention)
	}
	return p, true
}

// namesRow reports whether a mention says which row is meant. Any other label, such as a region's best day,
// is a fact about that row, like a number.
func (f *freezer) namesRow(q *query, m answer.Mention) bool {
	_, anchored := f.anchors[m.Value]
	key := q.key(m.Row)
	return q.labels[q.column(m)] && (anchored || key == nil || slices.Contains(key, label{q.column(m), m.Value}))
}

func (q *query) cell(row report.Ref, column int) report.Ref {
	// A column with no alias is named by its expression, whose constants may be replaced.
	if name := q.Excerpt.Columns[column].Name; q.nameable(column) && (report.IsName(name) || !strings.ContainsAny(name, "'0123456789")) {
		row.Column = name
	} else {
		row.Position = column + 1
	}
	return row
}

// nameRef returns what gives a name on fresh data, or nil if the name stays.
func (f *freezer) nameRef(m answer.Mention) *report.Ref {
	q := f.query(m.Query)
	column := q.column(m)
	if anchor, anchored := f.anchors[m.Value]; anchored {
		return anchor
	}
	if f.follows(q, m.Row) {
		return new(q.cell(f.place(q, m.Row), column))
	}
	key := q.key(m.Row)
	if len(q.Excerpt.Cells) > 1 && (key == nil || slices.Contains(key, label{column, m.Value})) {
		return nil
	}
	row := report.Ref{Name: q.name}
	for _, l := range key {
		row.Where = append(row.Where, q.condition(l, f.anchors[l.value]))
	}
	return new(q.cell(row, column))
}

func (q *query) condition(l label, ref *report.Ref) report.Condition {
	return report.Condition{Column: q.Excerpt.Columns[l.column].Name, Text: l.value, Ref: ref}
}

// valueRef refers to a number so that on fresh data it is of the row that the prose names beside it.
// Where the report cannot look that row up, the conditions have it say so when the row is another.
func (f *freezer) valueRef(t text, q *query, m answer.Mention) (report.Ref, []report.Condition) {
	place, key := f.place(q, m.Row), q.key(m.Row)
	var where, unnamed, elsewhere []report.Condition
	namedHere := false
	for _, l := range q.labelsOf(m.Row) {
		if l.column == q.column(m) {
			continue
		}
		ref, named := f.naming(t, l, m)
		c := q.condition(l, ref)
		switch {
		case ref != nil && ref.String() == q.cell(place, l.column).String():
			namedHere = namedHere || key == nil || slices.Contains(key, l)
			continue
		case named:
			elsewhere = append(elsewhere, c)
		default:
			unnamed = append(unnamed, c)
		}
		if slices.Contains(key, l) {
			where = append(where, c)
		}
	}
	if len(key) > 0 && len(where) == len(key) && !namedHere && (len(elsewhere) > 0 || !f.follows(q, m.Row)) {
		return q.cell(report.Ref{Name: q.name, Where: where}, q.column(m)), nil
	}
	if namedHere {
		unnamed = slices.DeleteFunc(unnamed, func(c report.Condition) bool { return !likelyReworded(c.Text) })
	}
	return q.cell(place, q.column(m)), append(elsewhere, unnamed...)
}

// likelyReworded is true of codes, ids and dates, which prose tends to put in other words: DE as Germany, 3 as March.
func likelyReworded(value string) bool {
	const longestCode = 3
	return len(value) <= longestCode || value == "true" || value == "false" || strings.IndexAny(value, "0123456789") == 0
}

// naming finds how the prose around a number names a label of its row.
func (f *freezer) naming(t text, l label, number answer.Mention) (ref *report.Ref, named bool) {
	if anchor, anchored := f.anchors[l.value]; anchored {
		return anchor, true
	}
	var closest float64
	for _, m := range t.Cited() {
		q := f.query(m.Query)
		if m.Value != l.value || m.Row == 0 || !q.labels[q.column(m)] {
			continue
		}
		if closeness := claims.Closeness(t.wording, m, number); closeness > closest {
			ref, named, closest = f.nameRef(m), true, closeness
		}
	}
	return ref, named
}

// use notes that the report needs the queries that a reference names.
func (f *freezer) use(ref report.Ref) {
	for _, q := range f.queries {
		ranked := q.rankedBy >= 0 && ref.Name == q.rankedName()
		q.used, q.usedRanked = q.used || ranked || ref.Name == q.name, q.usedRanked || ranked
	}
	for _, c := range ref.Where {
		f.useCondition(c)
	}
}

func (f *freezer) useCondition(c report.Condition) {
	if c.Ref != nil {
		f.use(*c.Ref)
	}
}
