package duck

import (
	"context"
	"strings"

	"scaup/internal/sql/sqltext"
)

// View is a view that someone defined. SQL is its CREATE statement.
type View struct {
	Database, Schema, Name, SQL string
}

type macro struct {
	database, schema string
	givesTable       bool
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

// Query returns the query that defines the view.
func (v View) Query() string { return viewQuery(v.SQL) }

// CreatesView reports whether sql is a CREATE VIEW statement.
func CreatesView(sql string) bool {
	first := sqltext.Next(sqltext.Trim(sql), 0)
	if !first.Is("CREATE") {
		return false
	}
	head := until(sqltext.Tokens(sql), "TABLE", "MACRO", "FUNCTION", "AS", "(")
	return sqltext.Has(head, "VIEW")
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
	// hadMacros is set once there may be a macro for a DROP to remove, or a ROLLBACK to bring back.
	hadMacros bool
}

func (c *definitionCache) forgetIfChanged(tokens []sqltext.Token) {
	arrives := sqltext.Has(tokens, "ATTACH", "DATABASE", "EXECUTE")
	shifts := sqltext.Has(tokens, "ROLLBACK", "ABORT", "COMMIT", "DETACH", "DROP", "ALTER", "LOAD")
	namesMacro := sqltext.Has(tokens, "MACRO", "FUNCTION")
	c.hadMacros = c.hadMacros || namesMacro || len(c.macros) > 0
	c.staleViews = c.staleViews || arrives || sqltext.Has(tokens, "VIEW") || shifts && c.views != nil
	c.staleMacros = c.staleMacros || arrives || namesMacro || shifts && c.hadMacros
}

// macrosQuery calls no function by a bare name, which a macro could take.
const macrosQuery = `
WITH f AS MATERIALIZED (SELECT function_name, function_type, macro_definition, internal, database_name, schema_name FROM system.main.duckdb_functions())
SELECT function_name, function_type, macro_definition,
	system.main.lower(function_name) IN (SELECT system.main.lower(function_name) FROM f WHERE internal), database_name, schema_name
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
			m := macro{database: row[4].Text, schema: row[5].Text, givesTable: row[1].Text != "macro", query: row[2].Text, shadows: row[3].Text == "true"}
			if !m.givesTable {
				m.query = "SELECT " + m.query
			}
			name := strings.ToLower(row[0].Text)
			c.macros[name] = append(c.macros[name], m)
		}
	}
	return c.definitions, nil
}
