package claims

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"scaup/agent/claims/querycheck"
	"scaup/internal/answer"
	"scaup/internal/sql"
	"scaup/internal/sql/sqltext"
	"scaup/internal/table"
	"scaup/internal/table/cellfmt"
)

// Bounds on how much of earlier turns a follow-up can rest on.
const (
	keptQueries       = 50
	keptQuestionBytes = 4000
	keptFigures       = 5000
)

// Parser gives a query's parse tree. The session's database is one.
type Parser interface {
	ParseTree(ctx context.Context, query string) (sql.Query, error)
}

// Evidence is what the tools of one conversation have recorded. It is safe for concurrent use.
type Evidence struct {
	parser Parser
	// formatOf gives the format that the user has set for a column, or "".
	formatOf func(table.Column) string
	// cache is shared with forks.
	cache *atomic.Pointer[resultCache]

	mu       sync.Mutex
	question string
	// asked holds this question and the earlier ones, whose numbers a follow-up may repeat.
	asked                []question
	variables            map[string]string
	lastID, lastOverview int
	queries              []answer.Query
	// doubts holds, by id, what is suspect about a query.
	doubts    map[string][]querycheck.Doubt
	overviews []overview
	// toolFigures holds the figures that other tools gave.
	toolFigures []figure
	sources     []answer.Source
	charts      []answer.Plot
	findings    []answer.Finding
	reports     []answer.Prose
	doubted     []string
}

type question struct {
	text    string
	figures []figure
}

func newQuestion(text string) question { return question{text, figures(text, text)} }

// NewEvidence starts the record of a conversation.
func NewEvidence(parser Parser) *Evidence {
	return &Evidence{parser: parser, cache: &atomic.Pointer[resultCache]{}}
}

// Begin starts a turn. The question has its variables filled in; variables holds the text of each.
func (e *Evidence) Begin(text string, variables map[string]string, formats cellfmt.Set) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.question, e.variables, e.formatOf = text, variables, formats.Spec
	first := len(e.asked)
	for kept := 0; first > 0 && kept < keptQuestionBytes; first-- {
		kept += len(e.asked[first-1].text) + 1
	}
	e.asked = slices.Concat(e.asked[first:], []question{newQuestion(text)})
	e.charts, e.findings, e.reports, e.doubted = nil, nil, nil, nil
	e.queries = slices.Clone(e.queries[max(0, len(e.queries)-keptQueries):])
	for i := range e.queries {
		e.queries[i].Earlier = true
	}
	e.doubts = maps.Clone(e.doubts)
	maps.DeleteFunc(e.doubts, func(id string, _ []querycheck.Doubt) bool {
		return !slices.ContainsFunc(e.queries, func(q answer.Query) bool { return q.ID == id })
	})
}

// Expire forgets the results of earlier turns, once the data may have changed. A number repeated from one is then untraced.
func (e *Evidence) Expire() {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.queries, e.overviews, e.toolFigures = nil, nil, nil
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
		parser: e.parser, cache: e.cache, question: e.question, asked: e.asked, variables: e.variables, lastID: e.lastID, lastOverview: e.lastOverview,
		formatOf: e.formatOf, doubts: maps.Clone(e.doubts), overviews: slices.Clone(e.overviews), toolFigures: slices.Clip(e.toolFigures),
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
func (e *Evidence) AddChart(sql string, title answer.Prose, spec func(relation string) string) {
	e.mu.Lock()
	defer e.mu.Unlock()
	id := e.thisTurn("", sql).ID
	e.charts = append(e.charts, answer.Plot{Query: id, Spec: spec(id), Title: &title})
}

// thisTurn returns this turn's record of sql, adding one if there is none.
func (e *Evidence) thisTurn(engine, sql string) *answer.Query {
	sql = strings.TrimSpace(sql)
	bare := sqltext.Trim(sql)
	i := slices.IndexFunc(e.queries, func(q answer.Query) bool { return !q.Earlier && q.Engine == engine && sqltext.Trim(q.SQL) == bare })
	if i < 0 {
		e.lastID++
		i = len(e.queries)
		id := fmt.Sprintf("q%d", e.lastID)
		e.queries = append(e.queries, answer.Query{ID: id, SQL: sql, Engine: engine, Anchor: answer.Anchor(e.question, id, sql)})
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

// AddDoubts records what is suspect about a query, for the reader of an answer that rests on it.
func (e *Evidence) AddDoubts(id string, doubts []querycheck.Doubt) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.doubts == nil {
		e.doubts = map[string][]querycheck.Doubt{}
	}
	e.doubts[id] = doubts
}

// AddToolOutput records the numbers that a tool gave, less those that the model passed to it.
func (e *Evidence) AddToolOutput(output, arguments string) {
	passed := figures(arguments, arguments)
	found := slices.DeleteFunc(figures(output, output), func(f figure) bool {
		return slices.ContainsFunc(passed, func(own figure) bool { return sameAmount(own, f) })
	})
	e.mu.Lock()
	defer e.mu.Unlock()
	e.toolFigures = append(e.toolFigures, found...)
	e.toolFigures = e.toolFigures[max(0, len(e.toolFigures)-keptFigures):]
}

// Queries returns this turn's queries in the order that they ran.
func (e *Evidence) Queries() []answer.Query {
	return slices.DeleteFunc(e.Fork().queries, func(q answer.Query) bool { return q.Earlier })
}

// FirstDoubt reports whether this is the first time in the turn that it is asked about a kind of text.
// Doubts go back to the model once, and after that are only marked.
func (e *Evidence) FirstDoubt(kind string) bool {
	e.mu.Lock()
	defer e.mu.Unlock()
	first := !slices.Contains(e.doubted, kind)
	e.doubted = append(e.doubted, kind)
	return first
}
