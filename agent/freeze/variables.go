package freeze

import (
	"maps"
	"slices"
	"strings"

	"scaup/internal/answer"
	"scaup/internal/data/report/formula"
	"scaup/internal/sql"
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
		bound := slices.ContainsFunc(f.queries, func(q *query) bool {
			return slices.ContainsFunc(sql.Analyze(q.SQL).Parameters(), func(t sqltext.Token) bool { return t.Name() == name })
		})
		loaded := slices.ContainsFunc(f.loads, func(s answer.Source) bool { return s.File == value })
		inPath := slices.ContainsFunc(f.loads, func(s answer.Source) bool { return s.File != value && strings.Contains(s.File, value) })
		holders, clean := constant{value: value}.heldBy(f.queries)
		switch {
		case !bound && !loaded && len(holders) == 0:
			f.remark("No query holds the value of {{%s}}, so the report does not follow that variable.", name)
		case !clean || inPath && len(value) > 2 || shared && len(holders) > 0 || !formula.IsName(name):
			f.remark("The SQL uses the value of {{%s}} in a way that cannot safely be replaced, so the report keeps %q. Put $%[1]s in by hand.", name, value)
		default:
			for _, q := range holders {
				q.SQL, _ = constant{value: value}.replace(q.SQL, "$"+name)
			}
			if loaded {
				f.files[value] = name
			}
			if !shared {
				f.variables[value] = name
			}
		}
	}
}
