package claims

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"scaup/internal/answer"
	"scaup/internal/sql/sqltext"
	"scaup/internal/table"
)

const (
	// overviewPrefix starts the id of an overview, as q does that of a query.
	overviewPrefix     = "table"
	maxOverviews       = 10
	maxOverviewColumns = 60
)

// overview is what a tool told of a table, as a one-row result. Each fact has the SQL that gives it,
// so that a frozen answer which quotes one can work it out again.
type overview struct {
	relation string
	facts    []fact
	result   *Result
}

type fact struct {
	table.Column
	// subject is the table's column that it is about.
	subject, sql, traits string
	value                table.Cell
}

// AddOverview records a table's number of rows and, if they are known, what its columns hold.
func (e *Evidence) AddOverview(relation string, profile *table.Profile) {
	count := func(name, subject, sql string, n int64) fact {
		return fact{table.Column{Name: name, Type: "BIGINT"}, subject, sql, isCount.String(), table.Cell{Text: strconv.FormatInt(n, 10)}}
	}
	o := overview{relation: relation, facts: []fact{count("rows", "", "count(*)", profile.Rows)}}
	for _, c := range profile.Columns[:min(len(profile.Columns), maxOverviewColumns)] {
		name := sqltext.Ident(c.Name)
		if !c.Estimated {
			o.facts = append(o.facts, count("distinct_"+c.Name, c.Name, "count(DISTINCT "+name+")", c.Distinct))
		}
		o.facts = append(o.facts, count("missing_"+c.Name, c.Name, "count(*) - count("+name+")", c.Missing))
		if c.Missing > 0 {
			share := table.Cell{Text: strconv.FormatFloat(float64(c.Missing)/float64(profile.Rows), 'f', -1, 64)}
			o.facts = append(o.facts, fact{table.Column{Name: "missing_share_" + c.Name, Type: "DOUBLE"}, c.Name, "1 - count(" + name + ") / count(*)", isRatio.String(), share})
		}
		if !c.Min.Null && (c.Numeric() || dateLike().MatchString(c.Min.Text)) {
			o.facts = append(o.facts, fact{table.Column{Name: "min_" + c.Name, Type: c.Type}, c.Name, "min(" + name + ")", isExtreme.String(), c.Min},
				fact{table.Column{Name: "max_" + c.Name, Type: c.Type}, c.Name, "max(" + name + ")", isExtreme.String(), c.Max})
		}
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	e.overviews = slices.DeleteFunc(slices.Clone(e.overviews), func(old overview) bool { return old.relation == relation })
	e.lastOverview++
	q := o.query(fmt.Sprint(overviewPrefix, e.lastOverview), func(fact) bool { return true })
	o.result = newResult(q, nil)
	o.result.overview = true
	e.overviews = append(e.overviews[max(0, len(e.overviews)-maxOverviews):], o)
}

// query returns the query that gives some of the facts.
func (o overview) query(id string, wanted func(fact) bool) answer.Query {
	t := &table.Table{Cells: [][]table.Cell{nil}, Rows: 1, Exact: true}
	var items, traits []string
	for _, f := range o.facts {
		if wanted(f) {
			t.Columns, t.Cells[0] = append(t.Columns, f.Column), append(t.Cells[0], f.value)
			items, traits = append(items, f.sql+" AS "+sqltext.Ident(f.Name)), append(traits, f.traits)
		}
	}
	q := answer.Query{ID: id, SQL: "SELECT " + strings.Join(items, ", ") + " FROM " + o.relation, Rows: 1, Result: t, Excerpt: excerpt(t)}
	q.Excerpt.Traits, q.Anchor = traits, answer.Anchor(id, o.relation)
	return q
}

// quotedIn returns the query for the facts that some prose quotes. With no query to rest on instead,
// the prose rests on the size of the table and the gaps in the columns that it names.
func (o overview) quotedIn(prose []answer.Prose, alone bool) (answer.Query, bool) {
	id, used := o.result.ID, alone
	q := o.query(id, func(f fact) bool {
		quoted := slices.ContainsFunc(prose, func(p answer.Prose) bool {
			return alone && strings.HasPrefix(f.Name, "missing_") && strings.Contains(p.Text, f.subject) ||
				slices.ContainsFunc(p.Quoted(), func(m answer.Mention) bool {
					return m.Query == id && m.Column == f.Name || strings.Contains(m.Formula, id+"."+f.Name)
				})
		})
		used = used || quoted
		return quoted || f.subject == ""
	})
	return q, used
}
