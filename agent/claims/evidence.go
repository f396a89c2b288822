// Package claims matches the numbers and names in a model's prose to the query results that it saw.
package claims

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"scaup/internal/answer"
	"scaup/internal/sql"
	"scaup/internal/table"
)

// Bounds on how much of earlier turns a follow-up can rest on.
const (
	keptQueries       = 50
	keptQuestionBytes = 4000
)

// Parser gives a query's parse tree. The session's database is one.
type Parser interface {
	ParseTree(ctx context.Context, query string) (sql.Query, error)
}

// Evidence is what the tools of one conversation have recorded. It is safe for concurrent use.
type Evidence struct {
	parser Parser
	// studied is shared with forks.
	studied *atomic.Pointer[studies]

	mu       sync.Mutex
	question string
	// asked holds this question and the earlier ones, whose numbers a follow-up may repeat.
	asked     []question
	variables map[string]string
	lastID    int
	queries   []answer.Query
	sources   []answer.Source
	charts    []answer.Plot
	findings  []answer.Finding
	reports   []answer.Prose
	doubted   []string
}

type question struct {
	text    string
	figures []figure
}

// NewEvidence starts the record of a conversation.
func NewEvidence(parser Parser) *Evidence {
	return &Evidence{parser: parser, studied: &atomic.Pointer[studies]{}}
}

// Begin starts a turn. The question has its variables filled in; variables holds the text of each.
func (e *Evidence) Begin(text string, variables map[string]string) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.question, e.variables = text, variables
	first := len(e.asked)
	for kept := 0; first > 0 && kept < keptQuestionBytes; first-- {
		kept += len(e.asked[first-1].text) + 1
	}
	e.asked = slices.Concat(e.asked[first:], []question{{text, figures(text, text)}})
	e.charts, e.findings, e.reports, e.doubted = nil, nil, nil, nil
	e.queries = slices.Clone(e.queries[max(0, len(e.queries)-keptQueries):])
	for i := range e.queries {
		e.queries[i].Earlier = true
	}
}

// Expire forgets the results of earlier turns, once the data may have changed. A number repeated from one is then untraced.
func (e *Evidence) Expire() {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.queries = nil
}

// Empty is true if no query is recorded.
func (e *Evidence) Empty() bool {
	e.mu.Lock()
	defer e.mu.Unlock()
	return len(e.queries) == 0
}

// Fork returns a copy that records apart from e, as each candidate of a vote must.
func (e *Evidence) Fork() *Evidence {
	e.mu.Lock()
	defer e.mu.Unlock()
	return &Evidence{
		parser: e.parser, studied: e.studied, question: e.question, asked: e.asked, variables: e.variables, lastID: e.lastID,
		queries: slices.Clone(e.queries), sources: slices.Clone(e.sources),
		charts: slices.Clone(e.charts), findings: slices.Clone(e.findings), reports: slices.Clone(e.reports),
	}
}

// AddQuery records a query with the rows that the model is shown, and returns its id.
func (e *Evidence) AddQuery(sql string, result *table.Table) string {
	return e.AddRemoteQuery("", sql, result)
}

// AddRemoteQuery is AddQuery for a query that ran on the named engine.
func (e *Evidence) AddRemoteQuery(engine, sql string, result *table.Table) string {
	e.mu.Lock()
	defer e.mu.Unlock()
	q := e.thisTurn(engine, sql)
	q.Result, q.Rows = result, result.Rows
	return q.ID
}

// AddChart records a chart of a query. spec gives its %chart words for a relation of that name.
func (e *Evidence) AddChart(sql string, spec func(relation string) string) {
	e.mu.Lock()
	defer e.mu.Unlock()
	id := e.thisTurn("", sql).ID
	e.charts = append(e.charts, answer.Plot{Query: id, Spec: spec(id)})
}

// thisTurn returns this turn's record of sql, adding one if there is none.
func (e *Evidence) thisTurn(engine, sql string) *answer.Query {
	sql = strings.TrimSpace(sql)
	i := slices.IndexFunc(e.queries, func(q answer.Query) bool { return !q.Earlier && q.SQL == sql && q.Engine == engine })
	if i < 0 {
		e.lastID++
		i = len(e.queries)
		e.queries = append(e.queries, answer.Query{ID: fmt.Sprintf("q%d", e.lastID), SQL: sql, Engine: engine})
	}
	return &e.queries[i]
}

// AddLoad records that a file, or a named sheet of it, was loaded into a table.
func (e *Evidence) AddLoad(file, sheet, table string) {
	e.addSource(answer.Source{Table: table, File: file, Sheet: sheet})
}

// AddSaved records that a query's result was stored as a table.
func (e *Evidence) AddSaved(sql, table string) {
	e.addSource(answer.Source{Table: table, SQL: sql})
}

func (e *Evidence) addSource(s answer.Source) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.sources = append(e.sources, s)
}

// AddFinding records a finding of this turn, and reports whether it is new in it.
func (e *Evidence) AddFinding(f answer.Finding) bool {
	e.mu.Lock()
	defer e.mu.Unlock()
	if slices.ContainsFunc(e.findings, func(old answer.Finding) bool { return old.Content == f.Content }) {
		return false
	}
	e.findings = append(e.findings, f)
	return true
}

// AddReport records a report of this turn.
func (e *Evidence) AddReport(report answer.Prose) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.reports = append(e.reports, report)
}

// Queries returns this turn's queries in the order that they ran.
func (e *Evidence) Queries() []answer.Query {
	return e.Fork().restingOn(answer.Prose{})
}

// restingOn returns this turn's queries and the earlier ones that the prose quotes.
func (e *Evidence) restingOn(prose ...answer.Prose) []answer.Query {
	cited := citedQueries(prose...)
	return slices.DeleteFunc(slices.Clone(e.queries), func(q answer.Query) bool { return q.Earlier && !cited[q.ID] })
}

func citedQueries(prose ...answer.Prose) map[string]bool {
	cited := map[string]bool{}
	for _, p := range prose {
		for _, m := range p.Cited() {
			cited[m.Query] = true
		}
	}
	return cited
}

// Complete traces the answer's text and fills in the question and all that the answer rests on.
func (e *Evidence) Complete(ctx context.Context, a *answer.Answer) {
	seen := e.Fork()
	results := seen.results(ctx)
	a.Prose = seen.trace(a.Text, results)
	prose := append([]answer.Prose{a.Prose}, seen.reports...)
	for _, f := range seen.findings {
		prose = append(prose, f.Prose())
	}
	cited := citedQueries(prose...)
	for _, r := range results {
		// A later query may have copied the value of an aggregate.
		if cited[r.ID] || len(r.Result.Cells) == 1 {
			seen.queries[r.order].Excerpt = r.Excerpt
		}
	}
	a.Question, a.Variables = seen.question, seen.variables
	a.Queries, a.Sources = seen.restingOn(prose...), seen.sources
	a.Charts, a.Findings, a.Reports = seen.charts, seen.findings, seen.reports
}

// Finding traces a finding's content and gives it the queries that support it.
func (e *Evidence) Finding(ctx context.Context, content string) answer.Finding {
	prose := e.Trace(ctx, content)
	return answer.Finding{Content: content, Numbers: prose.Numbers, Names: prose.Names, Queries: e.Support(prose)}
}

// Support returns the queries that the prose quotes or, if it quotes none, this turn's.
func (e *Evidence) Support(prose answer.Prose) []answer.Query {
	cited := citedQueries(prose)
	return slices.DeleteFunc(e.Fork().restingOn(prose), func(q answer.Query) bool { return len(cited) > 0 && !cited[q.ID] })
}

// FirstDoubt reports whether this is the first time in the turn that it is asked about a kind of text.
// Untraced numbers go back to the model once, and after that are only marked.
func (e *Evidence) FirstDoubt(kind string) bool {
	e.mu.Lock()
	defer e.mu.Unlock()
	first := !slices.Contains(e.doubted, kind)
	e.doubted = append(e.doubted, kind)
	return first
}

// Correction returns the message that sends untraced numbers back to the model, or "" if there are none.
func Correction(p answer.Prose) string {
	untraced := p.Untraced()
	if len(untraced) == 0 {
		return ""
	}
	const most = 20
	slices.Sort(untraced)
	if untraced = slices.Compact(untraced); len(untraced) > most {
		untraced = append(untraced[:most], "and more")
	}
	return "No query result contains these numbers: " + strings.Join(untraced, "; ") +
		". Compute each from the tables with query_sql, without typing it into the SQL, or leave it out." +
		" Write the whole text again."
}
