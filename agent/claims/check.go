package claims

import (
	"context"
	"slices"
	"strings"

	"scaup/internal/answer"
	"scaup/internal/text/lazy"
)

// Check fills in the citations of a model's Markdown, ties each number and name in it to the cell that gave it,
// and holds each sentence against the results.
func (e *Evidence) Check(ctx context.Context, markdown string) answer.Prose {
	seen := e.Fork()
	return seen.check(markdown, seen.results(ctx))
}

func (e *Evidence) check(markdown string, all results) answer.Prose {
	filled := fillIn(markdown, all, e.formatOf)
	t := &reader{results: all, citations: filled.citations, conditions: filled.conditions, question: e.question, asked: e.asked, toolFigures: e.toolFigures}
	prose := t.read(filled.out.String()).Prose()
	prose.Conditions = filled.conditions
	return prose
}

// Restate checks other wording for a saved answer against that answer's results.
func Restate(a answer.Answer, markdown string) answer.Prose {
	e := &Evidence{question: a.Question, asked: []question{newQuestion(a.Question)}}
	return e.check(markdown, Results(a.Queries))
}

// Preview fills in the citations of a text that is still being written, and holds back one that is unfinished.
// It does not wait for the database.
func (e *Evidence) Preview(soFar string) string {
	if !strings.Contains(soFar, "{") {
		return soFar
	}
	seen := e.Fork()
	var all results
	for _, q := range seen.queries {
		if q.Result != nil && strings.Contains(strings.ToLower(soFar), q.ID) {
			q.Excerpt = excerpt(q.Result)
			q.Excerpt.Ordered = true
			all = append(all, newResult(q, nil))
		}
	}
	return fillIn(unfinished().ReplaceAllString(soFar, ""), all, seen.formatOf).out.String()
}

// Complete checks the answer's text and fills in the question and all that the answer rests on.
func (e *Evidence) Complete(ctx context.Context, a *answer.Answer) {
	seen := e.Fork()
	all := seen.results(ctx)
	a.Prose = seen.withUndone(seen.check(a.Text, all))
	a.Question, a.Variables, a.Sources = seen.question, seen.variables, seen.sources
	a.Charts, a.Findings, a.Reports = seen.charts, seen.findings, seen.reports
	prose := a.AllProse()
	for _, other := range prose[1:] {
		for _, w := range other.Warnings {
			w.Start, w.End = 0, 0
			a.Warnings = append(a.Warnings, w)
		}
	}
	quoted := quotedQueries(prose...)
	for _, q := range seen.queries {
		if r := all.find(q.ID); r != nil {
			q.Excerpt = r.Excerpt
		}
		if !q.Earlier || quoted[q.ID] {
			a.Queries = append(a.Queries, q)
		}
	}
	a.Warnings = append(a.Warnings, seen.queryWarnings(a, all)...)
	alone := len(a.Queries) == 0
	for _, o := range seen.overviews {
		if q, used := o.quotedIn(prose, alone); used {
			a.Queries = append(a.Queries, q)
		}
	}
}

func quotedQueries(prose ...answer.Prose) map[string]bool {
	quoted := map[string]bool{}
	for _, p := range prose {
		for _, m := range p.Quoted() {
			quoted[m.Query] = true
			for _, id := range queryIDs().FindAllString(m.Formula, -1) {
				quoted[strings.ToLower(id)] = true
			}
		}
	}
	return quoted
}

var queryIDs = lazy.Regexp(`(?i)\bq\d+\b`)

// Finding checks a finding's content and gives it the queries that support it.
func (e *Evidence) Finding(ctx context.Context, content string) answer.Finding {
	prose := e.Check(ctx, content)
	return answer.Finding{Content: prose.Text, Numbers: prose.Numbers, Names: prose.Names, Warnings: prose.Warnings, Queries: e.Support(prose)}
}

// Support returns the queries that the prose quotes or, if it quotes none, this turn's.
func (e *Evidence) Support(prose answer.Prose) []answer.Query {
	quoted := quotedQueries(prose)
	if len(quoted) == 0 {
		return e.Queries()
	}
	seen := e.Fork()
	queries := slices.DeleteFunc(seen.queries, func(q answer.Query) bool { return !quoted[q.ID] })
	for _, o := range seen.overviews {
		if q, used := o.quotedIn([]answer.Prose{prose}, false); used {
			queries = append(queries, q)
		}
	}
	return queries
}
