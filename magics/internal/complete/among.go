package complete

import (
	"slices"
	"strings"

	"scaup/internal/duck"
	"scaup/internal/sql/sqltext"
)

// Among is SQL for a statement that runs elsewhere, on relations of which only a listing is at hand.
func Among(relations []duck.Relation, statement string, cursor int) (matches []Match, start int) {
	before, typed := splitAtCursor(statement[:cursor])
	if typed.Kind != sqltext.Word && typed.Kind != sqltext.End {
		return nil, cursor
	}
	qualifier := ""
	for last(before, 0).Is(".") {
		qualifier, before = last(before, 1).Text+"."+qualifier, before[:max(0, len(before)-2)]
	}
	if introducesRelation(before) {
		for _, r := range relations {
			matches = append(matches, As("table", endings(r.SQL)...)...)
		}
		return Filter(qualifier+typed.Text, matches), cursor - len(qualifier+typed.Text)
	}
	for _, from := range scopeOf(statement).sources {
		if qualifier != "" && !strings.EqualFold(qualifier, from.alias+".") {
			continue
		}
		for _, r := range relations {
			if slices.Contains(endings(strings.ToLower(r.SQL)), strings.ToLower(from.sql)) {
				for _, column := range r.Columns {
					matches = append(matches, Match{Text: column.Name, Kind: "column"})
				}
			}
		}
	}
	return Filter(typed.Text, matches), cursor - len(typed.Text)
}

// endings gives a.b.c, b.c and c, any of which may name the table, as the engine's defaults have it.
func endings(name string) []string {
	all := []string{name}
	for _, t := range sqltext.Tokens(name) {
		if t.Is(".") {
			all = append(all, name[t.End:])
		}
	}
	return all
}
