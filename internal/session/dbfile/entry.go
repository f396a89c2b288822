package dbfile

import (
	"context"
	"strings"

	"scaup/internal/duck"
	"scaup/internal/sql/sqltext"
)

// Kinds of catalog entry, as DROP spells them. The others are sequence and type.
const (
	Schema     = "schema"
	Table      = "table"
	View       = "view"
	Index      = "index"
	Trigger    = "trigger"
	Macro      = "macro"
	TableMacro = "macro table"
)

// Entry is something that was created in a database.
type Entry struct {
	Kind, Name string
	// Schemas lead to the entry, the outermost first. Of a macro DuckDB tells only the last.
	Schemas []string
	// Table is that of an index or a trigger.
	Table string
	// SQL is the CREATE statement, for the kinds that have one.
	SQL string
	// Unbound marks a view that has no stored columns, as after DEFER_BINDING.
	Unbound bool
	oid     string
}

// String names the entry for the user, as in "view sales.recent".
func (e Entry) String() string {
	name := e.Name
	if path := strings.Join(e.Schemas, "."); path != "main" && path != "" {
		name = path + "." + name
	}
	kind, _, _ := strings.Cut(e.Kind, " ")
	return kind + " " + name
}

// In returns the full SQL name of name, in the entry's schema of database.
func (e Entry) In(database, name string) string {
	return e.schemaIn(database) + "." + sqltext.Ident(name)
}

func (e Entry) schemaIn(database string) string {
	path := sqltext.Ident(database)
	for _, schema := range e.Schemas {
		path += "." + sqltext.Ident(schema)
	}
	return path
}

// Functions are called by their full names here and below, since a user's macro could take a bare one.
const entriesQuery = `
SELECT kind, database_name, name, oid, parent, parent_name, on_table, sql, internal FROM (
	SELECT 'schema', database_name, schema_name, oid, parent_schema_oid, NULL, NULL, NULL, internal FROM system.main.duckdb_schemas()
	UNION ALL SELECT 'table', database_name, table_name, table_oid, schema_oid, schema_name, NULL, sql, internal FROM system.main.duckdb_tables()
	UNION ALL SELECT CASE WHEN is_bound THEN 'view' ELSE 'unbound view' END, database_name, view_name, view_oid,
		schema_oid, schema_name, NULL, sql, internal FROM system.main.duckdb_views()
	UNION ALL SELECT 'index', database_name, index_name, index_oid, schema_oid, schema_name, table_name, sql, false FROM system.main.duckdb_indexes()
	UNION ALL SELECT 'trigger', database_name, trigger_name, trigger_oid, schema_oid, schema_name, table_name, sql, false FROM system.main.duckdb_triggers()
	UNION ALL SELECT 'sequence', database_name, sequence_name, sequence_oid, schema_oid, schema_name, NULL, sql, false FROM system.main.duckdb_sequences()
	UNION ALL SELECT 'type', database_name, type_name, type_oid, schema_oid, schema_name, NULL, NULL, internal FROM system.main.duckdb_types()
	UNION ALL SELECT DISTINCT CASE function_type WHEN 'macro' THEN 'macro' ELSE 'macro table' END, database_name, function_name, function_oid,
		NULL, schema_name, NULL, NULL, internal FROM system.main.duckdb_functions() WHERE NOT internal AND macro_definition IS NOT NULL
) entries(kind, database_name, name, oid, parent, parent_name, on_table, sql, internal)
WHERE database_name = ? AND (NOT internal OR kind = 'schema') ORDER BY oid ASC`

// Entries lists all that was created in a database, the oldest first.
func Entries(ctx context.Context, db *duck.DB, database string) ([]Entry, error) {
	found, err := db.Query(ctx, entriesQuery, database)
	if err != nil {
		return nil, err
	}
	type schema struct{ name, parent string }
	schemas := map[string]schema{}
	for _, row := range found.Cells {
		if row[0].Text == Schema {
			schemas[row[3].Text] = schema{row[2].Text, row[4].Text}
		}
	}
	var entries []Entry
	for _, row := range found.Cells {
		e := Entry{Kind: row[0].Text, Name: row[2].Text, oid: row[3].Text, Table: row[6].Text, SQL: row[7].Text}
		for s, nested := schemas[row[4].Text]; nested; s, nested = schemas[s.parent] {
			e.Schemas = append([]string{s.name}, e.Schemas...)
		}
		switch e.Kind {
		case Macro, TableMacro:
			e.Schemas = []string{row[5].Text}
		case "unbound view":
			e.Kind, e.Unbound = View, true
		}
		if row[8].Text != "true" {
			entries = append(entries, e)
		}
	}
	return entries, nil
}
