package complete

import (
	"slices"
	"strings"

	"scaup/internal/duck"
	"scaup/internal/sql"
	"scaup/internal/sql/sqltext"
)

// Among is SQL for a statement that runs elsewhere, on relations of which only a listing is at hand.
func Among(relations []duck.Relation, statement string, cursor int) (matches []Match, start int) {
	at := typingAt(statement, cursor)
	if at.typed.Kind != sqltext.Word && at.typed.Kind != sqltext.End {
		return nil, cursor
	}
	s := at.site(statement)
	qualifier, nameStart := s.qualifier()
	if s.Scope().ExpectsTable(nameStart) {
		for _, r := range relations {
			matches = append(matches, As("table", endings(r.SQL)...)...)
		}
		return Filter(statement[nameStart:cursor], matches), nameStart
	}
	for _, ref := range s.refs() {
		if qualifier != nil && !sql.SameName(qualifier.Name(), ref.Alias) {
			continue
		}
		for _, r := range relations {
			if slices.Contains(endings(strings.ToLower(r.SQL)), strings.ToLower(ref.Text)) {
				for _, column := range r.Columns {
					matches = append(matches, Match{Text: column.Name, Kind: "column"})
				}
			}
		}
	}
	return Filter(at.typed.Text, matches), at.start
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
