// Package freeze turns an answer into the text of a report that reruns with no model.
//
// It reads the answer's prose again with package claims. Each value becomes a placeholder that finds its row by key,
// each claim becomes a condition on its line, and a line with words that no check understands is tied to a baseline
// of the results, so that it is marked once they have changed.
package freeze

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"scaup/agent/claims"
	"scaup/display"
	"scaup/internal/answer"
	"scaup/internal/data/report/formula"
	"scaup/internal/sql"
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
	// result is nil for a saved table, and for a query whose rows the answer did not keep.
	result *claims.Result
	// name is what the report calls it.
	name string
	// needs lists the queries whose values its SQL now takes.
	needs []*query
	// sorted holds the orders in which the report reads it anew.
	sorted []order
	// words holds, by column and label, how the prose writes a label in other words.
	words map[int]map[string]string
	// used is set once the report refers to it, and watched once a passage holds only while it is unchanged.
	used, watched bool
}

// text is the prose of the answer, of a report, of a finding or of a chart's title.
type text struct {
	*claims.Text
	// fence holds the words that open a finding's block, and plot is the chart of a title.
	fence []string
	plot  *answer.Plot
}

type freezer struct {
	answer answer.Answer
	// queries has the saved tables first.
	queries []*query
	loads   []answer.Source
	texts   []text
	// variables gives the variable that stands for a value throughout the report, and files those that name a file.
	variables, files map[string]string
	// leaders gives the cell that stands for a name which is meant by its place, such as the top region.
	leaders map[string]leader
	// repeated lists the passages that one repeating line stands for.
	repeated []*claims.Passage
	remarks  []string
}

// Answer freezes an answer, as its JSON form gives it.
func Answer(a answer.Answer) (Frozen, error) {
	if a.Version > answer.AnswerVersion {
		return Frozen{}, fmt.Errorf("the answer has format %d, and this scaup reads up to %d. Upgrade scaup", a.Version, answer.AnswerVersion)
	}
	if err := checkWhole(a); err != nil {
		return Frozen{}, fmt.Errorf("the saved answer is damaged: %w. Run the question again", err)
	}
	f := &freezer{answer: a, variables: map[string]string{}, files: map[string]string{}, leaders: map[string]leader{}}
	f.collectQueries()
	if err := f.readTexts(); err != nil {
		return Frozen{}, err
	}
	f.keepVariables()
	f.followLeaders()
	f.followMeasures()
	shown, err := f.shownBlocks()
	if err != nil {
		return Frozen{}, err
	}
	blocks := slices.Concat(f.sourceBlocks(), shown, []string{display.Fence("note", f.credit()), f.baseline()})
	return Frozen{Cell: "%%report\n" + strings.Join(blocks, "\n\n"), Remarks: f.remarks}, nil
}

// checkWhole makes sure that every quoted cell is there: a notebook can be edited by hand.
func checkWhole(a answer.Answer) error {
	excerpts := map[string]*answer.Excerpt{}
	for _, q := range a.Queries {
		misshapen := func(row []*string) bool { return len(row) != len(q.Excerpt.Columns) }
		if !formula.IsName(q.ID) || q.Excerpt != nil && (len(q.Excerpt.Columns) == 0 || slices.ContainsFunc(q.Excerpt.Cells, misshapen)) {
			return fmt.Errorf("the query %q is malformed", q.ID)
		}
		excerpts[q.ID] = q.Excerpt
	}
	for _, p := range a.AllProse() {
		for _, m := range p.Quoted() {
			if x := excerpts[m.Query]; x == nil || m.Row < 0 || m.Row > len(x.Cells) {
				return fmt.Errorf("it lacks the result that gave %q", m.Text)
			}
		}
	}
	return nil
}

func (f *freezer) collectQueries() {
	a := f.answer
	for i, s := range a.Sources {
		switch {
		case slices.ContainsFunc(a.Sources[i+1:], func(later answer.Source) bool { return strings.EqualFold(later.Table, s.Table) }):
		case s.File != "":
			f.loads = append(f.loads, s)
		case formula.IsName(s.Table) && !mentions(s.SQL, s.Table):
			f.queries = append(f.queries, &query{Query: answer.Query{SQL: s.SQL}, name: s.Table})
		default:
			f.remark("The report cannot rebuild the table %s, and reads it as it finds it.", s.Table)
		}
	}
	for _, q := range a.Queries {
		f.queries = append(f.queries, &query{Query: q, name: f.freeName(q.ID), words: map[int]map[string]string{}})
	}
}

func (f *freezer) readTexts() error {
	a := f.answer
	results := claims.Results(a.Queries)
	for _, r := range results {
		f.query(r.ID).result = r
	}
	read := func(p answer.Prose) *claims.Text { return claims.Reread(a.Question, p, results) }
	for _, p := range append([]answer.Prose{a.Prose}, a.Reports...) {
		f.texts = append(f.texts, text{Text: read(p)})
	}
	for _, plot := range a.Charts {
		spec, err := parseChart(plot)
		if err != nil {
			return err
		}
		title := read(*cmp.Or(plot.Title, &answer.Prose{Text: spec.Title})).AsTitle()
		// The model may have copied a reference line's value from a result.
		if len(spec.Rules) > 0 {
			f.remark("The reference line at %s stays where it is on any data.", spec.Rules[0])
			for _, p := range title.Passages {
				p.Understood, p.RestsOn = false, nil
			}
		}
		f.texts = append(f.texts, text{Text: title, plot: &plot})
	}
	for _, finding := range a.Findings {
		fence := append([]string{"finding", cmp.Or(finding.Severity, answer.Severities[0])}, finding.Tags...)
		f.texts = append(f.texts, text{Text: read(finding.Prose()), fence: fence})
	}
	return nil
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

func mentions(query, name string) bool {
	return slices.ContainsFunc(sql.Analyze(query).Tokens(), func(t sqltext.Token) bool { return strings.EqualFold(t.Name(), name) })
}

func (f *freezer) query(id string) *query {
	if i := slices.IndexFunc(f.queries, func(q *query) bool { return q.ID == id }); i >= 0 && id != "" {
		return f.queries[i]
	}
	return nil
}

// passages lists those of every text.
func (f *freezer) passages() []*claims.Passage {
	var all []*claims.Passage
	for _, t := range f.texts {
		all = append(all, t.Passages...)
	}
	return all
}

func (f *freezer) remark(format string, args ...any) {
	f.remarks = append(f.remarks, fmt.Sprintf(format, args...))
}
