// Package complete finds what may be typed at the cursor of a SQL statement, and explains the name there.
package complete

import (
	"context"
	"maps"
	"slices"
	"strings"

	"scaup/internal/duck"
	"scaup/internal/sql/sqltext"
)

// Match is one completion. Kind is a word such as keyword, table or column.
type Match struct{ Text, Kind string }

// maxMatches is more than anyone scrolls through.
const maxMatches = 300

// Filter keeps, each once, the matches that start with what was typed, in any case and whatever their quotes.
func Filter(typed string, candidates []Match) []Match {
	plain := func(text string) string { return strings.ToLower(strings.TrimPrefix(text, `"`)) }
	var kept []Match
	seen := map[string]bool{}
	for _, m := range candidates {
		if strings.HasPrefix(plain(m.Text), plain(typed)) && !seen[m.Text] && len(kept) < maxMatches {
			kept, seen[m.Text] = append(kept, m), true
		}
	}
	return kept
}

// As makes matches of one kind.
func As(kind string, texts ...string) []Match {
	matches := make([]Match, len(texts))
	for i, text := range texts {
		matches[i] = Match{Text: text, Kind: kind}
	}
	return matches
}

// SQL returns the matches for the text of statement from start up to End. Failures give fewer matches.
func SQL(ctx context.Context, db *duck.DB, statement string, cursor int) (matches []Match, start int) {
	at := typingAt(statement, cursor)
	s, typed := at.site(statement), at.typed.Text
	switch qualifier, _ := s.qualifier(); {
	case at.typed.Kind == sqltext.Comment || at.typed.Kind == sqltext.Number:
		return nil, cursor
	case at.typed.Kind == sqltext.String:
		return Files(typed[1:]), at.start + 1
	case strings.HasPrefix(typed, "$"):
		matches = Variables(ctx, db, "$", "")
	case qualifier != nil:
		matches = s.members(ctx, db, qualifier)
	case s.Scope().ExpectsTable(s.offset):
		matches = slices.Concat(s.cteNames(), Relations(ctx, db), functions(ctx, db, typed, true))
	case at.typed.Kind == sqltext.Quoted:
		matches = slices.Concat(s.columns(ctx, db), s.aliases(), Relations(ctx, db))
	default:
		matches = slices.Concat(s.columns(ctx, db), s.aliases(), keywords(ctx, db, typed, true),
			functions(ctx, db, typed, false), keywords(ctx, db, typed, false), Relations(ctx, db))
	}
	return Filter(typed, matches), at.start
}

// Relations offers the tables and views.
func Relations(ctx context.Context, db *duck.DB) []Match {
	relations, _ := db.Relations(ctx)
	matches := make([]Match, len(relations))
	for i, r := range relations {
		matches[i] = Match{Text: r.SQL, Kind: "table"}
	}
	return matches
}

// Variables offers each variable's name between opening and closing.
func Variables(ctx context.Context, db *duck.DB, opening, closing string) []Match {
	variables, _ := db.Variables(ctx)
	var matches []Match
	for _, name := range slices.Sorted(maps.Keys(variables)) {
		matches = append(matches, Match{Text: opening + name + closing, Kind: "variable"})
	}
	return matches
}

func functions(ctx context.Context, db *duck.DB, typed string, givesTable bool) []Match {
	if typed == "" {
		return nil
	}
	return As("function", firstColumn(ctx, db, `SELECT DISTINCT function_name FROM system.main.duckdb_functions()
		WHERE starts_with(lower(function_name), lower(?)) AND function_type <> 'pragma' AND starts_with(function_type, 'table') = ?
		ORDER BY length(function_name), function_name`, typed, givesTable)...)
}

// keywords follow the case of what was typed. The reserved ones are the common ones.
func keywords(ctx context.Context, db *duck.DB, typed string, reserved bool) []Match {
	if typed == "" {
		return nil
	}
	return As("keyword", firstColumn(ctx, db, `SELECT CASE WHEN ? THEN lower(keyword_name) ELSE upper(keyword_name) END
		FROM system.main.duckdb_keywords() WHERE (keyword_category = 'reserved') = ? ORDER BY 1`, typed == strings.ToLower(typed), reserved)...)
}

func firstColumn(ctx context.Context, db *duck.DB, query string, args ...any) []string {
	found, err := db.Query(ctx, query, args...)
	if err != nil {
		return nil
	}
	texts := make([]string, len(found.Cells))
	for i, row := range found.Cells {
		texts[i] = row[0].Text
	}
	return texts
}
