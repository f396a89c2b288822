// Package freeze turns an answer into the text of a report that reruns with no model.
package freeze

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"scaup/agent/claims"
	"scaup/display"
	"scaup/internal/answer"
	"scaup/internal/data/report"
	"scaup/internal/sql/sqltext"
)

// Frozen is an answer as a cell.
type Frozen struct {
	Cell string
	// Remarks say what will not follow fresh data or parameters.
	Remarks []string
}

// query is one of the answer's queries, or a table that the model saved, on its way into the report.
type query struct {
	answer.Query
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
	answer answer.Answer
	// queries has the saved tables first.
	queries []*query
	loads   []answer.Source
	texts   []text
	// anchors says what stands for a value throughout the report. A nil one keeps the value as it is.
	anchors   map[string]*report.Ref
	variables map[string]string
	remarks   []string
}

// Answer freezes an answer, as its JSON form gives it.
func Answer(a answer.Answer) (Frozen, error) {
	if a.Version > answer.AnswerVersion {
		return Frozen{}, fmt.Errorf("the answer has format %d, and this scaup reads up to %d. Upgrade scaup", a.Version, answer.AnswerVersion)
	}
	f := &freezer{answer: a, anchors: map[string]*report.Ref{}, variables: map[string]string{}}
	f.collect()
	if err := f.readResults(); err != nil {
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
		case slices.ContainsFunc(a.Sources[i+1:], func(later answer.Source) bool { return strings.EqualFold(later.Table, s.Table) }):
		case s.File != "":
			f.loads = append(f.loads, s)
		case report.IsName(s.Table) && !mentions(s.SQL, s.Table):
			f.queries = append(f.queries, &query{Query: answer.Query{SQL: s.SQL}, name: s.Table, rankedBy: -1})
		default:
			f.remark("The report cannot rebuild the table %s, and reads it as it finds it.", s.Table)
		}
	}
	for _, q := range a.Queries {
		f.queries = append(f.queries, &query{Query: q, name: f.freeName(q.ID), rankedBy: -1})
	}
	f.texts = append(f.texts, newText(a.Prose))
	for _, r := range a.Reports {
		f.texts = append(f.texts, newText(r))
	}
	for _, finding := range a.Findings {
		t := newText(finding.Prose())
		t.fence = append([]string{"finding", cmp.Or(finding.Severity, answer.Severities[0])}, finding.Tags...)
		f.texts = append(f.texts, t)
	}
}

// freeName keeps a query called q1 from hiding a table, column or variable of that name.
func (f *freezer) freeName(name string) string {
	taken := func() bool {
		_, variable := f.answer.Variables[name]
		return variable || slices.ContainsFunc(f.answer.Queries, func(q answer.Query) bool { return mentions(q.SQL, name) }) ||
			slices.ContainsFunc(f.answer.Sources, func(s answer.Source) bool { return strings.EqualFold(s.Table, name) })
	}
	for taken() {
		name += "_"
	}
	return name
}

func mentions(sql, name string) bool {
	return slices.ContainsFunc(sqltext.Tokens(sql), func(t sqltext.Token) bool { return strings.EqualFold(t.Name(), name) })
}

// readResults finds the labels of each result, and makes sure that every cited cell is there: a notebook can be edited by hand.
func (f *freezer) readResults() error {
	for _, q := range f.queries {
		misshapen := func(row []*string) bool { return len(row) != len(q.Excerpt.Columns) }
		if !report.IsName(q.name) || q.Excerpt != nil && slices.ContainsFunc(q.Excerpt.Cells, misshapen) {
			return fmt.Errorf("the saved answer is damaged: the query %q is malformed. Run the question again", q.name)
		}
		if q.Excerpt != nil {
			q.labels = claims.Labels(q.Excerpt)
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
