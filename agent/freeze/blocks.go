package freeze

import (
	"fmt"
	"slices"
	"strings"

	"scaup/display"
	"scaup/internal/answer"
	"scaup/internal/data/chart"
	"scaup/internal/data/report"
	"scaup/internal/sql/sqltext"
	"scaup/internal/text/words"
)

// shownBlocks writes the answer, its reports, its charts and its findings, in that order.
func (f *freezer) shownBlocks() ([]string, error) {
	var prose, charts, findings []string
	var untraced []string
	for _, t := range f.texts {
		untraced = append(untraced, t.Untraced()...)
		if body := f.prose(t); t.fence == nil {
			prose = append(prose, body)
		} else {
			findings = append(findings, "```"+fenceWords(t.fence)+"\n"+body+"\n```")
		}
	}
	for _, plot := range f.answer.Charts {
		line, err := f.chart(plot)
		if err != nil {
			return nil, fmt.Errorf("the saved answer has a chart that cannot be read: %w", err)
		}
		charts = append(charts, display.Fence("chart", line))
	}
	if len(untraced) > 0 {
		f.remark("No query gave these numbers, so they stay as typed and marked: %s.", strings.Join(untraced, "; "))
	}
	return slices.Concat(prose, charts, findings), nil
}

func fenceWords(texts []string) string {
	safe := make([]string, len(texts))
	for i, text := range texts {
		safe[i] = strings.Join(strings.Fields(strings.ReplaceAll(text, "`", "")), "-")
	}
	return strings.Join(safe, " ")
}

func (f *freezer) chart(plot answer.Plot) (string, error) {
	q := f.query(plot.Query)
	if q == nil {
		return "", fmt.Errorf("it has no query %s", plot.Query)
	}
	args, err := words.Split(plot.Spec)
	if err != nil {
		return "", err
	}
	spec, err := chart.Parse(args)
	if err != nil {
		return "", err
	}
	q.used, spec.Relation = true, q.name
	if f.goesStale(spec.Title) {
		f.remark("The chart's title %q quotes a value that can change, so it is left out.", spec.Title)
		spec.Title = ""
	}
	args = spec.Words()
	for i, arg := range args {
		if i > 0 && args[i-1] == "--title" {
			args[i] = f.prose(newText(answer.Prose{Text: arg}))
		} else {
			args[i] = escaped(arg)
		}
	}
	return words.Join(args), nil
}

// goesStale reports whether a title holds a value that the prose gets from a query.
func (f *freezer) goesStale(title string) bool {
	for _, t := range f.texts {
		for _, m := range t.Cited() {
			if anchor := f.anchors[m.Value]; (anchor == nil || anchor.IsCell()) && occursIn(title, m.Text) {
				return true
			}
		}
	}
	return false
}

func escaped(text string) string {
	var w report.Writer
	w.Markdown(text)
	return w.String()
}

// sourceBlocks writes the queries that the report refers to, and the queries and loads that those rest on.
func (f *freezer) sourceBlocks() []string {
	if !slices.ContainsFunc(f.queries, func(q *query) bool { return q.used }) {
		f.remark("The answer quotes no query result, so its wording will not change with the data.")
		if n := len(f.answer.Queries); n > 0 {
			last := f.query(f.answer.Queries[n-1].ID)
			last.used = true
			f.remark("Add {{%s}} to show the result of its last query.", last.name)
		}
	}
	var blocks, loads []string
	var sql string
	for _, q := range slices.Backward(f.queries) {
		if q.usedRanked {
			blocks = append(blocks, display.Fence("sql "+q.rankedName(), q.rankedSQL()))
		}
		if !q.used && (q.ID != "" || !mentions(sql, q.name)) {
			continue
		}
		for _, needed := range q.needs {
			needed.used = true
		}
		blocks, sql = append(blocks, display.Fence(q.fence(), sqltext.Trim(q.SQL))), sql+"\n"+q.SQL
	}
	for _, s := range f.loads {
		if mentions(sql, s.Table) {
			loads = append(loads, f.load(s))
		}
	}
	if len(loads) > 0 {
		blocks = append(blocks, display.Fence("load", strings.Join(loads, "\n")))
	}
	slices.Reverse(blocks)
	return blocks
}

func (f *freezer) load(s answer.Source) string {
	file := escaped(s.File)
	if strings.HasPrefix(file, "-") {
		file = "./" + file
	}
	if name, ok := f.variables[s.File]; ok {
		file = "{{" + name + "}}"
	}
	line := []string{file, "as", escaped(s.Table)}
	if s.Sheet != "" {
		line = append(line, "--sheet", escaped(s.Sheet))
	}
	return words.Join(line)
}

func (f *freezer) credit() string {
	a := f.answer
	return fmt.Sprintf("Wording by the model %s on %s, in answer to: %s\nThe values are computed on every run; the wording around them is not checked again.",
		a.Model, a.Date, strings.Join(strings.Fields(a.Question), " "))
}

func (q *query) fence() string {
	if q.Engine != "" {
		return fenceWords([]string{"sql", q.name, "--on", q.Engine})
	}
	return "sql " + q.name
}
