// Package freeze turns an answer into the text of a report that reruns with no model.
package freeze

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"scaup/agent/trace"
	"scaup/display"
	"scaup/internal/chart"
	"scaup/internal/report"
	"scaup/internal/sqltext"
	"scaup/internal/words"
)

// Frozen is an answer as a cell.
type Frozen struct {
	Cell string
	// Remarks say what will not follow fresh data or parameters.
	Remarks []string
}

// query is one of the answer's queries, or a table that the model saved, on its way into the report.
type query struct {
	display.Query
	// name is what the report calls it.
	name   string
	labels []bool
	// rankedBy is the column by which the report sorts it anew, or -1.
	rankedBy int
	// needs lists the queries whose values its SQL now takes.
	needs []*query
	// used and usedRanked are set once the report refers to it, or to its sorted form.
	used, usedRanked bool
}

type freezer struct {
	answer display.Answer
	// queries has the saved tables first.
	queries []*query
	loads   []display.Source
	texts   []text
	// anchors says what stands for a value throughout the report. A nil one keeps the value as it is.
	anchors   map[string]*report.Ref
	variables map[string]string
	remarks   []string
}

// Answer freezes an answer, as its JSON form gives it.
func Answer(a display.Answer) (Frozen, error) {
	if a.Version > display.AnswerVersion {
		return Frozen{}, fmt.Errorf("the answer has format %d, and this scaup reads up to %d. Upgrade scaup", a.Version, display.AnswerVersion)
	}
	f := &freezer{answer: a, anchors: map[string]*report.Ref{}, variables: map[string]string{}}
	f.collect()
	if err := f.validate(); err != nil {
		return Frozen{}, err
	}
	f.keepVariables()
	f.rank()
	f.followValues()
	shown, err := f.shownBlocks()
	if err != nil {
		return Frozen{}, err
	}
	blocks := slices.Concat(f.sourceBlocks(), shown, []string{display.Fence("note", f.credit())})
	return Frozen{Cell: "%%report\n" + strings.Join(blocks, "\n\n"), Remarks: f.remarks}, nil
}

func (f *freezer) collect() {
	a := f.answer
	for i, s := range a.Sources {
		switch {
		case slices.ContainsFunc(a.Sources[i+1:], func(later display.Source) bool { return strings.EqualFold(later.Table, s.Table) }):
		case s.File != "":
			f.loads = append(f.loads, s)
		case report.IsName(s.Table) && !mentions(s.SQL, s.Table):
			f.queries = append(f.queries, &query{Query: display.Query{SQL: s.SQL}, name: s.Table, rankedBy: -1})
		default:
			f.remark("The report cannot rebuild the table %s, and reads it as it finds it.", s.Table)
		}
	}
	for _, q := range a.Queries {
		next := &query{Query: q, name: f.freeName(q.ID), rankedBy: -1}
		if x := q.Excerpt; x != nil {
			next.labels = trace.Labels(x.Columns, len(x.Cells))
		}
		f.queries = append(f.queries, next)
	}
	f.texts = append(f.texts, newText(a.Prose))
	for _, r := range a.Reports {
		f.texts = append(f.texts, newText(r))
	}
	for _, finding := range a.Findings {
		t := newText(finding.Prose())
		t.fence = append([]string{"finding", cmp.Or(finding.Severity, display.Severities[0])}, finding.Tags...)
		f.texts = append(f.texts, t)
	}
}

// freeName keeps a query called q1 from hiding a table, column or variable of that name.
func (f *freezer) freeName(name string) string {
	taken := func() bool {
		_, variable := f.answer.Variables[name]
		return variable || slices.ContainsFunc(f.answer.Queries, func(q display.Query) bool { return mentions(q.SQL, name) }) ||
			slices.ContainsFunc(f.answer.Sources, func(s display.Source) bool { return strings.EqualFold(s.Table, name) })
	}
	for taken() {
		name += "_"
	}
	return name
}

func mentions(sql, name string) bool {
	return slices.ContainsFunc(sqltext.Tokens(sql), func(t sqltext.Token) bool { return strings.EqualFold(t.Name(), name) })
}

// validate makes sure that every cell that the texts cite is there, since a notebook can be edited by hand.
func (f *freezer) validate() error {
	for _, q := range f.queries {
		misshapen := func(row []*string) bool { return len(row) != len(q.Excerpt.Columns) }
		if !report.IsName(q.name) || q.Excerpt != nil && slices.ContainsFunc(q.Excerpt.Cells, misshapen) {
			return fmt.Errorf("the saved answer is damaged: the query %q is malformed. Run the question again", q.name)
		}
	}
	for _, t := range f.texts {
		for _, m := range t.Cited() {
			q := f.query(m.Query)
			if q == nil || q.Excerpt == nil || m.Row < 0 || m.Row > len(q.Excerpt.Cells) || m.Row > 0 && q.column(m) < 0 {
				return fmt.Errorf("the saved answer is damaged: it lacks the result that gave %q. Run the question again", m.Text)
			}
		}
	}
	return nil
}

func (f *freezer) query(id string) *query {
	if i := slices.IndexFunc(f.queries, func(q *query) bool { return q.ID == id }); i >= 0 && id != "" {
		return f.queries[i]
	}
	return nil
}

func (f *freezer) remark(format string, args ...any) {
	f.remarks = append(f.remarks, fmt.Sprintf(format, args...))
}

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

func (f *freezer) chart(plot display.Plot) (string, error) {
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
			args[i] = f.prose(newText(display.Prose{Text: arg}))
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
		blocks, sql = append(blocks, display.Fence("sql "+q.name, sqltext.Trim(q.SQL))), sql+"\n"+q.SQL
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

func (f *freezer) load(s display.Source) string {
	file := escaped(s.File)
	if strings.HasPrefix(file, "-") {
		file = "./" + file
	}
	if name, ok := f.variables[s.File]; ok {
		file = "{{" + name + "}}"
	}
	return words.Join([]string{file, "as", escaped(s.Table)})
}

func (f *freezer) credit() string {
	a := f.answer
	return fmt.Sprintf("Wording by the model %s on %s, in answer to: %s\nThe values are computed on every run; the wording around them is not checked again.",
		a.Model, a.Date, strings.Join(strings.Fields(a.Question), " "))
}
