package schema

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"scaup/display"
	"scaup/internal/duck"
	"scaup/internal/llm"
	"scaup/internal/sql/sqltext"
)

const (
	sampledRows    = 500
	maxValueLength = 40
	maxTypeLength  = 200
	maxComment     = 600
	// A text column with no more than allValues values shows them all; any other shows someValues.
	allValues, someValues = 8, 3
)

func (c *Catalog) plain(ctx context.Context, t *table) string {
	if t.plain == "" {
		t.plain = c.definition(ctx, t.Relation, make([]string, len(t.Columns)))
	}
	return t.plain
}

func (c *Catalog) sampled(ctx context.Context, t *table) string {
	if t.sampled == "" {
		text := c.definition(ctx, t.Relation, c.samples(ctx, t.Relation))
		if ctx.Err() != nil {
			return text
		}
		t.sampled = text
	}
	return t.sampled
}

// definition is DDL, the form that models know best. It has no row count, which would change the
// prompt with every insert and tempt the model to quote an estimate.
func (c *Catalog) definition(ctx context.Context, r duck.Relation, samples []string) string {
	var b strings.Builder
	b.WriteString("CREATE TABLE " + r.SQL + " (" + remark(r.Comment, "") + "\n")
	keys := c.foreignKeys[tableName{r.Database, r.Schema, r.Name}]
	for i, column := range r.Columns {
		b.WriteString(" " + c.db.Quote(ctx, column.Name) + " " + shorten(column.Type, maxTypeLength))
		if i < len(r.Columns)-1 || keys != nil {
			b.WriteByte(',')
		}
		b.WriteString(remark(column.Comment, samples[i]) + "\n")
	}
	if keys != nil {
		b.WriteString(" " + strings.Join(keys, ",\n ") + "\n")
	}
	return b.String() + ");\n"
}

// outline defines a table that is too wide for budget by the columns that match text best.
func (c *Catalog) outline(ctx context.Context, t *table, text string, budget int) string {
	asked := words(text)
	matches := func(column duck.RelationColumn) int {
		return len(slices.DeleteFunc(words(column.Name+" "+column.Comment), func(w string) bool { return !slices.Contains(asked, w) }))
	}
	r := t.Relation
	r.Columns = slices.Clone(r.Columns)
	slices.SortStableFunc(r.Columns, func(a, b duck.RelationColumn) int { return matches(b) - matches(a) })
	for {
		r.Columns = r.Columns[:len(r.Columns)*3/4]
		definition := c.definition(ctx, r, make([]string, len(r.Columns))) + fmt.Sprintf(
			"-- %d more columns are in: SELECT column_name FROM (DESCRIBE %s)", len(t.Columns)-len(r.Columns), r.SQL)
		if llm.EstimateTokens(definition) <= budget || len(r.Columns) == 0 {
			return definition
		}
	}
}

func remark(comment, sample string) string {
	text := strings.TrimSpace(shorten(strings.Join(strings.Fields(comment), " "), maxComment) + " " + sample)
	if text == "" {
		return ""
	}
	return " -- " + text
}

// samples gives a few values of each column. A view gets none, because reading one can take minutes or call a model.
func (c *Catalog) samples(ctx context.Context, r duck.Relation) []string {
	samples := make([]string, len(r.Columns))
	if r.View {
		return samples
	}
	// Guarded, since a generated column may call a model too.
	query := fmt.Sprintf("SELECT left(COLUMNS(*)::VARCHAR, %d) FROM (FROM %s LIMIT %d)", maxValueLength+1, r.SQL, sampledRows)
	rows, err := c.db.Guarded(ctx, query, sampledRows)
	if err != nil || len(rows.Columns) != len(r.Columns) {
		// The definition is of use without them, and the model's own query will meet the error.
		return samples
	}
	for i, column := range r.Columns {
		var values []string
		counts := map[string]int{}
		for _, row := range rows.Cells {
			if row[i].Null {
				continue
			}
			if counts[row[i].Text]++; counts[row[i].Text] == 1 {
				values = append(values, row[i].Text)
			}
		}
		slices.SortStableFunc(values, func(a, b string) int { return cmp.Compare(counts[b], counts[a]) })
		samples[i] = sample(column.Type, values)
	}
	return samples
}

// sample shows the commonest values: for text, which a filter must spell exactly, more than for other types.
func sample(columnType string, values []string) string {
	if len(values) == 0 || columnType == "BOOLEAN" || columnType == "BLOB" || strings.HasPrefix(columnType, "ENUM") {
		return ""
	}
	if columnType != "VARCHAR" {
		return "e.g. " + shorten(values[0], maxValueLength)
	}
	if len(values) > allValues {
		values = values[:someValues]
	}
	quoted := make([]string, len(values))
	for i, value := range values {
		quoted[i] = sqltext.Literal(shorten(value, maxValueLength))
	}
	return "e.g. " + strings.Join(quoted, ", ")
}

// shorten puts text on one line of at most length characters.
func shorten(text string, length int) string {
	return strings.NewReplacer("\n", `\n`, "\r", `\r`).Replace(display.Ellipsis(text, length))
}
