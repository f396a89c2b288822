package duck

import (
	"context"
	"slices"
	"strings"

	"scaup/internal/sqltext"
)

// View is a view that someone defined. SQL is its CREATE statement.
type View struct {
	Database, Schema, Name, SQL string
}

type macro struct {
	// query is the macro's body as a query.
	query string
	// shadows is set if a function of DuckDB's own has the same name.
	shadows bool
}

// definitions are the views and macros in the catalog, by their name in lower case.
type definitions struct {
	views  map[string][]View
	macros map[string][]macro
}

func (d definitions) bodies(name string) []string {
	var bodies []string
	for _, view := range d.views[name] {
		bodies = append(bodies, viewQuery(view.SQL))
	}
	for _, m := range d.macros[name] {
		bodies = append(bodies, m.query)
	}
	return bodies
}

// viewQuery cuts the query from a CREATE VIEW statement.
func viewQuery(create string) string {
	for _, t := range sqltext.Tokens(create) {
		if t.Is("AS") {
			return create[t.End:]
		}
	}
	return create
}

// definitionCache spares queries the tens of milliseconds that listing functions takes. A new database in
// memory has no definitions, and only a statement with one of a few words in it can change them.
type definitionCache struct {
	definitions
	staleViews, staleMacros bool
}

func (c *definitionCache) forgetIfChanged(tokens []sqltext.Token) {
	has := func(words ...string) bool {
		return slices.ContainsFunc(tokens, func(t sqltext.Token) bool { return t.Is(words...) })
	}
	arrives := has("ATTACH", "DATABASE", "EXECUTE")
	shifts := has("ROLLBACK", "ABORT", "COMMIT", "DETACH", "DROP", "ALTER")
	c.staleViews = c.staleViews || arrives || has("VIEW") || shifts && c.views != nil
	c.staleMacros = c.staleMacros || arrives || has("MACRO", "FUNCTION") || shifts && c.macros != nil
}

// macrosQuery calls no function by a bare name, which a macro could take.
const macrosQuery = `
WITH f AS MATERIALIZED (SELECT function_name, function_type, macro_definition, internal FROM system.main.duckdb_functions())
SELECT function_name, function_type, macro_definition,
	system.main.lower(function_name) IN (SELECT system.main.lower(function_name) FROM f WHERE internal)
FROM f WHERE NOT internal AND macro_definition IS NOT NULL`

func (db *DB) loadDefinitions(ctx context.Context) (definitions, error) {
	c := &db.definitions
	if c.staleViews {
		found, err := db.query(ctx, `SELECT database_name, schema_name, view_name, sql FROM system.main.duckdb_views() WHERE NOT internal`)
		if err != nil {
			return c.definitions, err
		}
		c.views, c.staleViews = map[string][]View{}, false
		for _, row := range found.Cells {
			name := strings.ToLower(row[2].Text)
			c.views[name] = append(c.views[name], View{Database: row[0].Text, Schema: row[1].Text, Name: row[2].Text, SQL: row[3].Text})
		}
	}
	if c.staleMacros {
		found, err := db.query(ctx, macrosQuery)
		if err != nil {
			return c.definitions, err
		}
		c.macros, c.staleMacros = map[string][]macro{}, false
		for _, row := range found.Cells {
			name, query := strings.ToLower(row[0].Text), row[2].Text
			if row[1].Text == "macro" {
				query = "SELECT " + query
			}
			c.macros[name] = append(c.macros[name], macro{query: query, shadows: row[3].Text == "true"})
		}
	}
	return c.definitions, nil
}
