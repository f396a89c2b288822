package tools

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"scaup/agent"
	"scaup/internal/duck"
	"scaup/internal/sql/sqltext"
)

const (
	maxMatches      = 12
	maxSearchLength = 200
	searchTime      = 15 * time.Second
)

var findValues = agent.Tool{
	Name:        "find_values",
	Description: "Find how a name or value is spelt in the data, and in which column.",
	Default:     agent.Allow, Core: true, ReadOnly: true,
	Handler: agent.Func(runFindValues),
}

type findValuesArgs struct {
	Text      string `json:"text"`
	TableName string `json:"table_name,omitempty"`
}

// match is a stored value that resembles the text searched for.
type match struct {
	column, value string
	score         float64
}

func (m match) String() string {
	if utf8.RuneCountInString(m.value) >= maxSearchLength {
		return "starts_with(" + m.column + ", " + sqltext.Literal(m.value) + ")"
	}
	return m.column + " = " + sqltext.Literal(m.value)
}

func runFindValues(ctx context.Context, t *agent.Turn, a findValuesArgs) (agent.Result, error) {
	text := strings.Trim(a.Text, " %'")
	if text == "" || len(text) > maxSearchLength {
		return agent.Result{}, fmt.Errorf("text must be a value to look for, of at most %d bytes", maxSearchLength)
	}
	relations, err := t.Catalog.Relations(ctx, "")
	if a.TableName != "" {
		relations = make([]duck.Relation, 1)
		relations[0], err = t.Catalog.Find(ctx, a.TableName)
	}
	if err != nil {
		return agent.Result{}, err
	}
	// Tables come before views and small ones first, so that a time limit costs the fewest.
	slices.SortStableFunc(relations, func(a, b duck.Relation) int { return cmp.Compare(uint64(a.Rows), uint64(b.Rows)) }) //nolint:gosec // A view's -1 is meant to wrap.
	matches, missed := search(ctx, t, relations, text, searchTime)
	var lines []string
	for _, m := range matches {
		lines = append(lines, m.String())
	}
	if len(lines) == 0 {
		lines = append(lines, "No text column has a value like that.")
	}
	if len(missed) > 0 {
		lines = append(lines, "These failed or took too long, and were not searched: "+strings.Join(missed, ", "))
	}
	return agent.Result{Text: strings.Join(lines, "\n")}, ctx.Err()
}

// search returns the best matches for text, and the relations that it could not search in time.
func search(ctx context.Context, t *agent.Turn, relations []duck.Relation, text string, limit time.Duration) (matches []match, missed []string) {
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	for _, r := range relations {
		sql := searchSQL(ctx, t.DB, r, text)
		if sql == "" {
			continue
		}
		found, err := t.DB.Guarded(ctx, sql, maxMatches)
		if errors.Join(err, ctx.Err()) != nil {
			missed = append(missed, r.SQL)
			continue
		}
		for _, row := range found.Cells {
			score, _ := strconv.ParseFloat(row[2].Text, 64)
			matches = append(matches, match{r.SQL + "." + row[0].Text, row[1].Text, score})
		}
	}
	slices.SortStableFunc(matches, func(a, b match) int { return cmp.Compare(b.score, a.score) })
	return matches[:min(len(matches), maxMatches)], missed
}

// searchSQL scores the values of r's text columns, ignoring case and accents. A value that holds the text
// outranks one that is merely spelt like it, and the very text outranks all.
func searchSQL(ctx context.Context, db *duck.DB, r duck.Relation, text string) string {
	var columns []string
	for _, c := range r.Columns {
		if c.Type == "VARCHAR" || strings.HasPrefix(c.Type, "ENUM") {
			columns = append(columns, fmt.Sprintf("SELECT DISTINCT %s AS col, %s::VARCHAR AS val FROM %s",
				sqltext.Literal(db.Quote(ctx, c.Name)), sqltext.Ident(c.Name), r.SQL))
		}
	}
	if columns == nil {
		return ""
	}
	return fmt.Sprintf(`SELECT col, left(val, %[3]d), CASE
			WHEN val = %[2]s THEN 3
			WHEN contains(have, want) THEN 1 + length(want) / length(have)
			WHEN length(have) < 2 * length(want) THEN jaro_winkler_similarity(have, want) END AS score
		FROM (SELECT *, lower(strip_accents(val)) AS have, lower(strip_accents(%[2]s)) AS want FROM (%[1]s))
		WHERE score > 0.86 ORDER BY score DESC, col, val LIMIT %[4]d`,
		strings.Join(columns, " UNION ALL "), sqltext.Literal(text), maxSearchLength, maxMatches)
}
