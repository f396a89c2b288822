package report

import (
	"context"
	"slices"
	"strings"

	"scaup/internal/answer"
)

// proseBuilder notes where each value lies in the Markdown, so that it is shown as text whatever it holds.
type proseBuilder struct {
	text   strings.Builder
	values []answer.Number
}

func (b *proseBuilder) finish() answer.Prose {
	prose := answer.Prose{Text: b.text.String(), Numbers: b.values}
	*b = proseBuilder{}
	return prose
}

func (r *run) write(ctx context.Context, b *proseBuilder, p piece) error {
	b.text.WriteString(p.markdown)
	if p.value == nil {
		return nil
	}
	v, err := r.fill(ctx, p.value)
	if err != nil {
		return atLine(p.line, err)
	}
	v.Start = b.text.Len()
	b.text.WriteString(v.Text)
	b.values = append(b.values, v)
	return nil
}

// prose fills in a block in which no table can stand.
func (r *run) prose(ctx context.Context, b block) (answer.Prose, error) {
	all, err := pieces(b)
	if err != nil {
		return answer.Prose{}, err
	}
	var prose proseBuilder
	for _, p := range all {
		if err := r.write(ctx, &prose, p); err != nil {
			return answer.Prose{}, err
		}
	}
	return prose.finish(), nil
}

// cited returns the queries whose values the prose holds.
func (r *run) cited(prose answer.Prose) []answer.Query {
	var queries []answer.Query
	for _, q := range r.queries {
		if slices.ContainsFunc(prose.Numbers, func(n answer.Number) bool { return n.Query == q.name }) {
			queries = append(queries, answer.Query{ID: q.name, SQL: q.sql, Rows: q.result.Rows})
		}
	}
	return queries
}
