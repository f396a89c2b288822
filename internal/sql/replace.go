package sql

import (
	"strings"

	"scaup/internal/sql/sqltext"
)

// ReplaceTables returns the text with each bare table name that it reads replaced by what source gives for it,
// unless that is "". Columns can still be qualified by the old name.
func (s *Statement) ReplaceTables(source func(name string) string) string {
	var out strings.Builder
	done := 0
	for _, ref := range s.Scope().Refs {
		if ref.Kind != NameRef || len(ref.Path) != 1 || ref.IsCTE || ref.Target {
			continue
		}
		name, next := ref.Path[0], s.Token(ref.last+1)
		text := source(name)
		if text == "" {
			continue
		}
		hasAlias := !SameName(ref.Alias, name) || next.Is("AS") || isName(next) && SameName(next.Name(), name)
		if !hasAlias && s.Token(ref.first-1).Is("FROM", "JOIN", "USING", ",") {
			text += " AS " + sqltext.Ident(name)
		}
		out.WriteString(s.Text[done:s.Token(ref.first).Start] + text)
		done = s.Token(ref.last).End
	}
	return out.String() + s.Text[done:]
}
