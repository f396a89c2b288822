package answer

import (
	"cmp"
	"slices"
	"strings"

	"scaup/internal/table"
)

// Prose is a model's Markdown and what tracing found in it.
type Prose struct {
	Text    string   `json:"text"`
	Numbers []Number `json:"numbers"`
	// Names are the other values of a result that the text quotes, such as the top region.
	Names []Mention `json:"names,omitempty"`
}

// Mention ties a stretch of prose to a cell of a query's result.
type Mention struct {
	Text string `json:"text"`
	// Start is the byte offset of Text in the prose.
	Start int    `json:"start"`
	Query string `json:"query"`
	// Row counts from 1. It is 0, with no Column, for the number of rows in the result.
	Row    int    `json:"row"`
	Column string `json:"column"`
	// Position is the column's place, from 1. It is set only where two columns share a name.
	Position int `json:"position,omitempty"`
	// Value is the cell as DuckDB wrote it.
	Value string `json:"value,omitempty"`
	// Format is the report format that turns Value into Text, less any Unit such as " million".
	Format string `json:"format,omitempty"`
	Unit   string `json:"unit,omitempty"`
	// Caveat is a warning to show beside the text.
	Caveat string `json:"caveat,omitempty"`
}

// End is the byte offset just past the mention.
func (m Mention) End() int { return m.Start + len(m.Text) }

// Number is a figure in a model's prose. If it is not traced, only its text and start are set.
type Number struct {
	Mention
	Traced bool `json:"traced"`
}

// Cited returns the traced numbers and the names.
func (p Prose) Cited() []Mention {
	cited := slices.Clone(p.Names)
	for _, n := range p.Numbers {
		if n.Traced {
			cited = append(cited, n.Mention)
		}
	}
	return cited
}

// InOrder returns the numbers, and the names as if they were traced numbers, as they come in the text.
// It leaves out any that overlaps another or is not where it claims to be, as in an edited notebook.
func (p Prose) InOrder() []Number {
	all := slices.Clone(p.Numbers)
	for _, name := range p.Names {
		all = append(all, Number{Mention: name, Traced: true})
	}
	slices.SortStableFunc(all, func(a, b Number) int { return cmp.Or(a.Start-b.Start, len(a.Text)-len(b.Text)) })
	var ordered []Number
	end := 0
	for _, n := range all {
		if n.Start >= end && n.Start <= len(p.Text) && strings.HasPrefix(p.Text[n.Start:], n.Text) {
			ordered, end = append(ordered, n), n.End()
		}
	}
	return ordered
}

// Untraced lists the numbers that no query gave.
func (p Prose) Untraced() []string {
	var texts []string
	for _, n := range p.Numbers {
		if !n.Traced {
			texts = append(texts, n.Text)
		}
	}
	return texts
}

// Query is a query that a model ran.
type Query struct {
	ID   string `json:"id"`
	SQL  string `json:"sql"`
	Rows int64  `json:"rows"`
	// Engine names the remote engine that it ran on, if any.
	Engine string `json:"engine,omitempty"`
	// Earlier says that the query ran for an earlier question.
	Earlier bool `json:"earlier,omitempty"`
	// Result is what the model was shown. It is nil for a query that only fed a chart.
	Result *table.Table `json:"-"`
	// Excerpt is set in an answer, for the results that freezing may need.
	Excerpt *Excerpt `json:"excerpt,omitempty"`
}

// Excerpt is what freezing must know of a result to find the same rows in a fresh one.
type Excerpt struct {
	Columns []table.Column `json:"columns"`
	// Cells holds the rows that the model saw. A cell is null if it was NULL or too long to be a name.
	Cells [][]*string `json:"cells"`
	// Whole says that Cells holds every row.
	Whole bool `json:"whole"`
	// Ordered says that the query has an ORDER BY.
	Ordered bool `json:"ordered"`
	// OrderedBy is the column that it sorts by first, from 1, or 0 if it sorts by something else.
	OrderedBy int `json:"ordered_by,omitempty"`
}

// Source is a table that a model made, either from a file or from a query.
type Source struct {
	Table string `json:"table"`
	File  string `json:"file,omitempty"`
	Sheet string `json:"sheet,omitempty"`
	SQL   string `json:"sql,omitempty"`
}

// Plot is a chart that a model drew.
type Plot struct {
	Query string `json:"query"`
	// Spec is the chart in the words of %chart, with the query's id as its relation.
	Spec string `json:"spec"`
}
