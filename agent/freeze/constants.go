package freeze

import (
	"maps"
	"math/big"
	"slices"
	"strings"
	"time"

	"scaup/display"
	"scaup/internal/report"
	"scaup/internal/sqltext"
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
		loaded := slices.ContainsFunc(f.loads, func(s display.Source) bool { return s.File == value })
		inPath := slices.ContainsFunc(f.loads, func(s display.Source) bool { return s.File != value && strings.Contains(s.File, value) })
		holders, clean := holding(f.queries, value)
		switch {
		case !bound && !loaded && len(holders) == 0:
			f.remark("No query holds the value of {{%s}}, so the report does not follow that variable.", name)
		case !clean || inPath && len(value) > 2 || shared && len(holders) > 0 || !report.IsName(name):
			f.remark("The SQL uses the value of {{%s}} in a way that cannot safely be replaced, so the report keeps %q. Put $%[1]s in by hand.", name, value)
		default:
			for _, q := range holders {
				q.SQL, _ = replace(q.SQL, value, "$"+name)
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
		earlier, _ := holding(f.quoted(f.queries[:at+1]), l.value)
		later, clean := holding(f.quoted(f.queries[at+1:]), l.value)
		// A date may be one end of a range whose other end was worked out by hand.
		if len(earlier) > 0 || len(later) > 0 && (!clean || isDate(l.value)) {
			f.anchors[l.value] = nil
			return
		}
	}
	for _, l := range labels {
		ref := q.cell(f.place(q, row), l.column)
		if later, _ := holding(f.quoted(f.queries[at+1:]), l.value); len(later) > 0 {
			f.anchors[l.value] = &ref
			f.use(ref)
			q.lend(later, l.value, ref)
		}
	}
}

// quoted leaves out the queries that the report will not hold, such as a first look at the data.
func (f *freezer) quoted(queries []*query) []*query {
	return slices.DeleteFunc(slices.Clone(queries), func(q *query) bool {
		cites := func(t text) bool {
			return slices.ContainsFunc(t.Cited(), func(m display.Mention) bool { return m.Query == q.ID })
		}
		return q.ID != "" && !slices.ContainsFunc(f.texts, cites) &&
			!slices.ContainsFunc(f.answer.Charts, func(p display.Plot) bool { return p.Query == q.ID })
	})
}

// followMeasures replaces copies of an aggregate, such as a total that a later query divides by.
func (f *freezer) followMeasures(q *query) {
	const leastDigits = 3 // shorter numbers are alike by chance
	later := f.queries[slices.Index(f.queries, q)+1:]
	for column, cell := range q.Excerpt.Cells[0] {
		if cell == nil || q.labels[column] || len(strings.Trim(*cell, "-0.")) < leastDigits || occursIn(f.answer.Question, *cell) {
			continue
		}
		if holders, clean := holding(later, *cell); clean {
			q.lend(holders, *cell, q.cell(report.Ref{Name: q.name}, column))
		}
	}
}

func (q *query) lend(holders []*query, value string, ref report.Ref) {
	for _, holder := range holders {
		holder.SQL, _ = replace(holder.SQL, value, "$"+ref.String())
		holder.needs = append(holder.needs, q)
	}
}

// holding returns the queries with a constant that holds the value, and whether all of those can be replaced.
func holding(queries []*query, value string) (holders []*query, clean bool) {
	clean = true
	for _, q := range queries {
		replaced, ok := replace(q.SQL, value, "$")
		if clean = clean && ok; !ok || replaced != q.SQL {
			holders = append(holders, q)
		}
	}
	return holders, clean
}

// replace puts an expression for each constant that is the value.
// It reports false if the value also stands where it cannot be replaced, or in roles that may be unrelated.
func replace(sql, value, expression string) (string, bool) {
	tokens := sqltext.Tokens(sql)
	var out strings.Builder
	done, clean := 0, true
	roles := map[string]bool{}
	for i, t := range tokens {
		text, ok := constant(tokens, i, value, expression)
		if clean = clean && ok; text == "" {
			continue
		}
		start, before := t.Start, tokens[max(0, i-1)]
		switch {
		case before.Is("DATE", "TIMESTAMP", "TIMESTAMPTZ", "TIME"):
			start, text = before.Start, "CAST("+text+" AS "+before.Text+")"
		case before.Is("INTERVAL"):
			text = "(" + text + ")"
		}
		if t.Kind == sqltext.Number && len(value) < 3 {
			roles[role(tokens, i)] = true
		}
		out.WriteString(sql[done:start] + text)
		done = t.End
	}
	// The values of a PIVOT name its columns.
	pivots := done > 0 && slices.ContainsFunc(tokens, func(t sqltext.Token) bool { return t.Is("PIVOT") })
	return out.String() + sql[done:], clean && len(roles) <= 1 && !pivots
}

// constant returns what to put for a token, or "" to leave it. It reports false if the token holds the value in part.
func constant(tokens []sqltext.Token, i int, value, expression string) (string, bool) {
	t := tokens[i]
	if t.Kind == sqltext.Number && role(tokens, i) != "" {
		if sameNumber(t.Text, value) {
			return expression, true
		}
		// The year of a date, or the 5 of a -5.
		return "", !(isDate(value) && t.Text == value[:4]) && !sameNumber("-"+t.Text, value)
	}
	if t.Kind != sqltext.String || value == "" {
		return "", true
	}
	for _, form := range []struct{ text, expression string }{
		{value, expression}, {strings.ToLower(value), "lower(" + expression + ")"}, {strings.ToUpper(value), "upper(" + expression + ")"},
	} {
		switch t.Text {
		case sqltext.Literal(form.text):
			return form.expression, true
		case sqltext.Literal("%" + form.text + "%"):
			return "('%' || " + form.expression + " || '%')", true
		case sqltext.Literal(form.text + "%"):
			return "(" + form.expression + " || '%')", true
		}
	}
	inner := strings.ReplaceAll(t.Text, "''", "'")
	if isDate(value) {
		return "", !strings.Contains(inner, value[:len("2006-01")])
	}
	if isYear := len(value) == 4 && strings.Trim(value, "0123456789") == ""; isYear {
		return "", !strings.Contains(inner, value)
	}
	return "", !occursIn(inner, value)
}

// role says what a number is compared with or used for. It is "" where it is no value, as in GROUP BY 1 or round(x, 2).
func role(tokens []sqltext.Token, i int) string {
	at := func(i int) sqltext.Token { return tokens[max(0, i)] }
	before := at(i - 1)
	switch {
	case before.Is("LIMIT", "INTERVAL"):
		return strings.ToLower(before.Text)
	case before.Is("*", "/", "+", "-"):
		if sameNumber(tokens[i].Text, "1") || sameNumber(tokens[i].Text, "100") {
			return ""
		}
		return before.Text
	case before.Is("=", "<", ">", "BETWEEN", "AND"):
		for i--; i > 0 && at(i).Is("=", "<", ">", "!", ")", "BETWEEN"); {
			i--
		}
		return strings.ToLower(at(i).Text)
	}
	for i--; i > 0 && (at(i).Is(",") || at(i).Kind == sqltext.Number); {
		i--
	}
	if at(i).Is("(") && at(i-1).Is("IN") {
		return strings.ToLower(at(i - 2).Text)
	}
	return ""
}

func sameNumber(a, b string) bool {
	x, okA := new(big.Float).SetPrec(256).SetString(a)
	y, okB := new(big.Float).SetPrec(256).SetString(b)
	return okA && okB && x.Cmp(y) == 0
}

func isDate(value string) bool {
	_, err := time.Parse("2006-01", value[:min(len(value), len("2006-01"))])
	return err == nil
}
