package freeze

import (
	"fmt"
	"slices"
	"strings"

	"scaup/agent/claims"
	"scaup/display"
	"scaup/internal/answer"
	"scaup/internal/data/chart"
	"scaup/internal/data/report"
	"scaup/internal/data/report/formula"
	"scaup/internal/sql/sqltext"
	"scaup/internal/text/words"
)

// shownBlocks writes the answer, its reports, its charts and its findings, in that order.
func (f *freezer) shownBlocks() ([]string, error) {
	var blocks, untraced []string
	for i, t := range f.texts {
		untraced = append(untraced, t.Prose().Untraced()...)
		switch {
		case t.plot != nil:
			line, err := f.chart(t)
			if err != nil {
				return nil, err
			}
			blocks = append(blocks, display.Fence("chart", line))
		case t.fence != nil:
			blocks = append(blocks, "```"+fenceWords(t.fence)+"\n"+f.prose(t)+"\n```")
		default:
			blocks = append(blocks, f.prose(t))
		}
		if i == 0 {
			blocks = append(blocks, f.queryDoubts()...)
		}
	}
	if len(untraced) > 0 {
		f.remark("No query gave these numbers, so they stay as typed and marked: %s.", strings.Join(untraced, "; "))
	}
	return blocks, nil
}

// queryDoubts keeps the warnings about queries, which only an edit of the SQL can settle.
func (f *freezer) queryDoubts() []string {
	var blocks []string
	for _, w := range f.answer.Warnings {
		if q := f.query(w.Query); q != nil && claims.IsAboutQuery(w) {
			blocks = append(blocks, "{{"+formula.Placeholder{Doubt: q.name + ", when this was written: " + w.Text}.String()+"}}")
			f.remark("The report keeps the warning about %s. Mend that query, then remove its {{doubt}}.", q.name)
		}
	}
	return blocks
}

func fenceWords(texts []string) string {
	safe := make([]string, len(texts))
	for i, text := range texts {
		safe[i] = strings.Join(strings.Fields(strings.ReplaceAll(text, "`", "")), "-")
	}
	return strings.Join(safe, " ")
}

func parseChart(plot answer.Plot) (spec chart.Spec, err error) {
	args, err := words.Split(plot.Spec)
	if err == nil {
		spec, err = chart.Parse(args)
	}
	if err != nil {
		return spec, fmt.Errorf("the saved answer has a chart that cannot be read: %w", err)
	}
	return spec, nil
}

func (f *freezer) chart(title text) (string, error) {
	q := f.query(title.plot.Query)
	if q == nil {
		return "", fmt.Errorf("the saved answer has a chart of %s, and no such query", title.plot.Query)
	}
	spec, err := parseChart(*title.plot)
	q.used, spec.Relation = true, q.name
	args := spec.Words()
	for i, arg := range args {
		if i > 0 && args[i-1] == "--title" {
			args[i] = f.prose(title)
		} else {
			args[i] = escaped(arg)
		}
	}
	return words.Join(args), err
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
	var read string
	for _, q := range slices.Backward(f.queries) {
		for _, o := range q.sorted {
			blocks = append(blocks, display.Fence("sql "+q.sortedName(o), q.sortedSQL(o)))
		}
		if !q.used && (q.ID != "" || !mentions(read, q.name)) {
			continue
		}
		for _, needed := range q.needs {
			needed.used = true
		}
		blocks, read = append(blocks, display.Fence(q.fence(), sqltext.Trim(q.SQL))), read+"\n"+q.SQL
	}
	for _, s := range f.loads {
		if mentions(read, s.Table) {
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
	if name, ok := f.files[s.File]; ok {
		file = "{{" + name + "}}"
	}
	line := []string{file, "as", escaped(s.Table)}
	if s.Sheet != "" {
		line = append(line, "--sheet", escaped(s.Sheet))
	}
	return words.Join(line)
}

func (f *freezer) credit() string {
	a, promise := f.answer, "Values are computed on every run, and a passage that the data may no longer bear out is marked as outdated."
	if len(a.Queries) == 0 {
		promise = "No query stands behind it, so nothing here is checked against today's data."
	}
	return fmt.Sprintf("Wording by the model %s on %s, in answer to: %s\n%s", a.Model, a.Date, strings.Join(strings.Fields(a.Question), " "), promise)
}

func (q *query) fence() string {
	if q.Engine != "" {
		return fenceWords([]string{"sql", q.name, "--on", q.Engine})
	}
	return "sql " + q.name
}

// IsReportOf reports whether a cell is a frozen report for an answer's question.
func IsReportOf(cell string, a answer.Answer) bool {
	return strings.HasPrefix(cell, "%%report") && strings.Contains(cell, ", in answer to: "+strings.Join(strings.Fields(a.Question), " ")+"\n")
}
