package answer

import (
	"cmp"
	"fmt"
	"hash/fnv"
	"slices"
	"strings"

	"scaup/internal/table"
)

// Prose is Markdown with the origin of each value in it, and the doubts about what it says.
type Prose struct {
	Text    string   `json:"text"`
	Numbers []Number `json:"numbers"`
	// Names are the other values of a result that the text quotes, such as the top region.
	Names    []Mention `json:"names,omitempty"`
	Warnings []Warning `json:"warnings"`
	// Unchecked lists the figures that the results allow, but that no named cell or arithmetic gives.
	Unchecked []string `json:"unchecked,omitempty"`
	// Conditions are those that the model itself attached to its sentences.
	Conditions []Condition `json:"conditions,omitempty"`
	// Checked counts the directions, ranks and comparisons that the results bear out.
	Checked int `json:"checked,omitempty"`
}

// Condition is a formula that must hold for the sentence which ends at or after a byte offset.
type Condition struct {
	At      int    `json:"at"`
	Formula string `json:"formula"`
}

// Kinds of Warning that are shown in a way of their own. The others name the check that failed.
const (
	// Untraced is a number that no result gives.
	Untraced = "untraced"
	// Outdated is a passage of a report that the data no longer bears out.
	Outdated = "outdated"
)

// Warning is a doubt about a claim or a query that the reader is shown.
type Warning struct {
	Kind  string `json:"kind"`
	Text  string `json:"text"`
	Query string `json:"query"`
	// Start and End are the byte offsets of the claim. End is 0 if the doubt has no place in this prose.
	Start int `json:"start,omitempty"`
	End   int `json:"end,omitempty"`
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
	// Cited is set if the model named the cell, and not if the kernel matched it.
	Cited bool `json:"cited"`
	// Formula is the citation as the model wrote it, or the arithmetic that gives Value. For arithmetic,
	// Query, Row and Column are those of its first cell.
	Formula string `json:"formula,omitempty"`
	// Ambiguous is set, with no Row or Column, if several cells fit alike.
	Ambiguous bool `json:"ambiguous,omitempty"`
}

// End is the byte offset just past the mention.
func (m Mention) End() int { return m.Start + len(m.Text) }

// Number is a figure in a model's prose. If it is not traced, only its text and start are set.
type Number struct {
	Mention
	Traced bool `json:"traced"`
}

// Quoted returns the traced numbers and the names.
func (p Prose) Quoted() []Mention {
	quoted := slices.Clone(p.Names)
	for _, n := range p.Numbers {
		if n.Traced {
			quoted = append(quoted, n.Mention)
		}
	}
	return quoted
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
	// Anchor starts the HTML ids by which values link to the cells of Result. It is empty where those are not shown.
	Anchor string `json:"-"`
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
	// Limited says that a LIMIT may have left rows out.
	Limited bool `json:"limited,omitempty"`
	// Traits says in a few words what the SQL shows of each column, such as "percent change".
	Traits []string `json:"traits,omitempty"`
	// Constants are the query's own thresholds, filter values and names.
	Constants []string `json:"constants,omitempty"`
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
	// Title is the chart's title as it was checked.
	Title *Prose `json:"title,omitempty"`
}

// Anchor returns a Query.Anchor that is the same for the same texts, and all but unique in a page.
func Anchor(texts ...string) string {
	hash := fnv.New32a()
	for _, text := range texts {
		hash.Write([]byte(text))
	}
	return fmt.Sprintf("scaup-%08x", hash.Sum32())
}
