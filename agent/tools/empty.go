package tools

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"

	"scaup/agent"
	"scaup/internal/duck"
	"scaup/internal/sql"
	"scaup/internal/sql/sqltext"
	"scaup/internal/table"
)

// hintTime is short, because nobody asked for these searches.
const hintTime = 2 * time.Second

// whyEmpty gives hints about a query that found nothing. It reads no view, which may be slow.
func whyEmpty(ctx context.Context, t *agent.Turn, s *sql.Statement) string {
	all, _ := t.Catalog.Relations(ctx, "") // Without them there is merely no hint.
	tables := slices.DeleteFunc(relationsOf(s.Scope().Refs, all), func(r duck.Relation) bool { return r.View })
	return unmetFilters(ctx, t.DB, s, tables) + respellings(ctx, t, s, tables)
}

// unmetFilters tells which of the conditions COLUMN = VALUE, in a query that found nothing, no row meets.
func unmetFilters(ctx context.Context, db *duck.DB, s *sql.Statement, tables []duck.Relation) (hints string) {
	ctx, cancel := context.WithTimeout(ctx, hintTime)
	defer cancel()
	tokens := s.Tokens()
	for i := 2; i+1 < len(tokens) && ctx.Err() == nil; i++ {
		column, value := tokens[i-1], tokens[i+1]
		if !tokens[i].Is("=") || value.Kind != sqltext.String && value.Kind != sqltext.Number {
			continue
		}
		lead := tokens[i-2]
		if i > 3 && lead.Is(".") {
			lead = tokens[i-4]
		}
		// Either side may be only part of an expression.
		goesOn := i+2 < len(tokens) && tokens[i+2].Kind == sqltext.Symbol && !tokens[i+2].Is(")", ";")
		if goesOn || !lead.Is("WHERE", "AND", "OR", "ON", "(") {
			continue
		}
		if names := holders(column.Name(), ownersOf(s, i-1, tables)); len(names) == 1 {
			hints += unmet(ctx, db, names[0], column.Text, value.Text)
		}
	}
	return hints
}

func unmet(ctx context.Context, db *duck.DB, table, column, value string) string {
	found, err := db.Guarded(ctx, fmt.Sprintf("SELECT bool_or(%[1]s = %[2]s), min(%[1]s), max(%[1]s), approx_top_k(%[1]s, 5) FROM %[3]s",
		column, value, table), 1)
	if err != nil || found.Cells[0][0].Text != "false" {
		return ""
	}
	cell := func(i int) string { return cellText(found.Cells[0][i], maxSearchLength) }
	hint := fmt.Sprintf("\nNo row of %s has %s = %s.", table, column, value)
	switch columnType := found.Columns[1].Type; {
	case columnType == "VARCHAR":
		return hint + " Its commonest values are " + cell(3) + "."
	case strings.HasPrefix(columnType, "TIMESTAMP"):
		hint += fmt.Sprintf(" A whole day is %s::DATE.", column)
	}
	return hint + fmt.Sprintf(" It runs from %s to %s.", cell(1), cell(2))
}

// respellings looks up the strings of a query that found nothing. A filter on a value that is spelt
// otherwise in the data is the commonest way for a model to get a wrong answer with no error.
func respellings(ctx context.Context, t *agent.Turn, s *sql.Statement, tables []duck.Relation) string {
	const mostStrings, mostMatches = 3, 3
	var texts []string
	for _, token := range s.Tokens() {
		text := token.Value()
		if token.Kind == sqltext.String && len(text) <= maxSearchLength && strings.ContainsFunc(text, unicode.IsLetter) && !slices.Contains(texts, text) {
			texts = append(texts, strings.Trim(text, "%"))
		}
	}
	hints := ""
	for _, text := range texts[:min(len(texts), mostStrings)] {
		matches, _ := search(ctx, t, tables, text, hintTime)
		if len(matches) == 0 || matches[0].value == text {
			continue
		}
		hints += fmt.Sprintf("\nNo value is exactly %s. The data has:", cellText(table.Cell{Text: sqltext.Literal(text)}, maxSearchLength))
		for _, m := range matches[:min(len(matches), mostMatches)] {
			hints += "\n" + m.String()
		}
	}
	if hints != "" && s.Has("LIKE") {
		hints += "\nLIKE tells capitals from small letters, and ILIKE does not."
	}
	return hints
}
