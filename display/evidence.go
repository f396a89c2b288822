package display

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
	// Value is the cell as DuckDB wrote it.
	Value string `json:"value,omitempty"`
	// Placeholder is the report text that gives Text today and the matching value on fresh data.
	Placeholder string `json:"placeholder,omitempty"`
}

// Number is a figure in a model's prose. If it is not traced, only its text and start are set.
type Number struct {
	Mention
	Traced bool `json:"traced"`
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
	// Earlier says that the query ran for an earlier question.
	Earlier bool `json:"earlier,omitempty"`
	// Result is what the model was shown. It is nil for a query that only fed a chart.
	Result *Table `json:"-"`
}

// Source is a table that a model made, either from a file or from a query.
type Source struct {
	Table string `json:"table"`
	File  string `json:"file,omitempty"`
	SQL   string `json:"sql,omitempty"`
}

// Plot is a chart that a model drew.
type Plot struct {
	Query string `json:"query"`
	// Spec is the chart in the words of %chart, with the query's id as its relation.
	Spec string `json:"spec"`
}
