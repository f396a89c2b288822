package jupysql

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"scaup/internal/sql"
	"scaup/internal/sql/sqltext"
	"scaup/internal/text/suggest"
)

// Snippets are the queries that --save has named on one connection, by folded name.
type Snippets map[string]snippet

type snippet struct{ name, query string }

// Save keeps a query, in place of any that had the name.
func (s Snippets) Save(name, query string) {
	s[sql.Fold(name)] = snippet{name, sqltext.Trim(query)}
}

// Expand puts each snippet that a query reads before it as a CTE. In the query of the snippet
// named own, that name means a table.
func (s Snippets) Expand(query, own string) string {
	statement := sql.Analyze(query)
	if len(s) == 0 || !statement.IsQuery() {
		return query
	}
	ctes := s.needed(statement, map[string]bool{sql.Fold(own): true})
	if len(ctes) == 0 {
		return query
	}
	list := strings.Join(ctes, ",\n")
	if !statement.Begins("WITH") {
		return "WITH " + list + "\n" + query
	}
	opening := statement.Token(0)
	if statement.Token(1).Is("RECURSIVE") {
		opening = statement.Token(1)
	}
	return query[:opening.End] + " " + list + "," + query[opening.End:]
}

// needed lists each CTE after those that it reads.
func (s Snippets) needed(statement *sql.Statement, seen map[string]bool) (ctes []string) {
	for _, path := range statement.Reads(nil).Tables {
		key := sql.Fold(path.String())
		if found, saved := s[key]; saved && !seen[key] {
			seen[key] = true
			ctes = append(ctes, s.needed(sql.Analyze(found.query), seen)...)
			ctes = append(ctes, quoteIfNeeded(found.name)+" AS (\n"+found.query+"\n)")
		}
	}
	return ctes
}

// describe gives the whole SQL of a snippet or, with no name, lists them.
func (s Snippets) describe(name string) (Translation, error) {
	names := slices.Sorted(maps.Keys(s))
	found, saved := s[sql.Fold(name)]
	switch {
	case len(s) == 0 && name == "":
		return Translation{Hint: "No query has been saved with --save."}, nil
	case name == "":
		return Translation{Hint: "Saved queries: " + strings.Join(names, ", ")}, nil
	case !saved:
		return Translation{}, fmt.Errorf("no query has been saved as %s.%s", name, suggest.Hint(name, names))
	}
	return Translation{Hint: s.Expand(found.query, name)}, nil
}

// quoteIfNeeded leaves a plain name bare, so that each database folds its case as it does where the name is used.
func quoteIfNeeded(name string) string {
	if sqltext.IsWord(name) {
		return name
	}
	return sqltext.Ident(name)
}
