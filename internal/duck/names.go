package duck

import (
	"context"
	"slices"
	"strings"

	"scaup/internal/sql"
	"scaup/internal/sql/sqltext"
	"scaup/internal/stale"
)

// searchPath gives each table one name, however a statement spells it. Listing the catalog would take milliseconds
// after every write, so it goes by the tables that have been seen to be written.
type searchPath struct {
	// schemas are a database and a schema each, the current one first. It is nil until something may have changed it.
	schemas   []sql.Path
	databases []string
	changed   bool
}

var defaultPath = searchPath{schemas: []sql.Path{{OwnDatabase, "main"}}, databases: []string{OwnDatabase, "temp", "system"}}

func (db *DB) searchPath(ctx context.Context) searchPath {
	if db.path.changed {
		// In an aborted transaction this fails, and so does the statement that asked.
		if found, err := db.query(ctx, `SELECT database_name, system.main.current_database(), system.main.current_schema(),
			system.main.current_setting('search_path') FROM system.main.duckdb_databases()`); err == nil && len(found.Cells) > 0 {
			row := found.Cells[0]
			db.path = searchPath{schemas: []sql.Path{{row[1].Text, row[2].Text}}}
			for _, database := range found.Cells {
				db.path.databases = append(db.path.databases, sql.Fold(database[0].Text))
			}
			for entry := range strings.SplitSeq(row[3].Text+",main", ",") {
				if schema, ok := sqltext.QualifiedName(entry); ok {
					db.path.schemas = append(db.path.schemas, db.path.schema(schema))
				}
			}
		}
	}
	if db.path.schemas == nil {
		return defaultPath
	}
	return db.path
}

// schema puts the database before a schema's name, or the usual schema after a database's.
func (p searchPath) schema(name sql.Path) sql.Path {
	if !slices.Contains(p.databases, sql.Fold(name[0])) {
		return slices.Concat(p.schemas[0][:1], name)
	}
	if len(name) > 1 {
		return name
	}
	if i := slices.IndexFunc(p.schemas, func(s sql.Path) bool { return sql.SameName(s[0], name[0]) }); i >= 0 {
		return p.schemas[i]
	}
	return sql.Path{name[0], "main"}
}

// tableIn leaves out the own database and the schema main, as people do.
func tableIn(schema sql.Path, name string) stale.Object {
	if len(schema) == 2 && sql.SameName(schema[1], "main") {
		schema = schema[:1]
	}
	if sql.SameName(schema[0], OwnDatabase) {
		schema = schema[1:]
	}
	return stale.Object{Kind: stale.Table, Name: append(slices.Clip(schema), name).String()}
}

var tempSchema = sql.Path{"temp", "main"}

// schemasFor returns where DuckDB looks for a table, in order, after the temporary tables if temporary is set.
func (p searchPath) schemasFor(name sql.Path) (schemas []sql.Path, temporary bool) {
	if len(name) == 1 {
		return p.schemas, true
	}
	return []sql.Path{p.schema(name[:len(name)-1])}, len(name) == 2 && sql.SameName(name[0], "main")
}

// locate returns the schema of the table that a name finds, and those that would come first if they had such a table.
func (db *DB) locate(ctx context.Context, name sql.Path) (schema sql.Path, before []sql.Path) {
	schemas, temporary := db.searchPath(ctx).schemasFor(name)
	usual := 0
	if temporary {
		schemas, usual = append([]sql.Path{tempSchema}, schemas...), 1
	}
	i := slices.IndexFunc(schemas, func(s sql.Path) bool { return db.lineage.Exists(tableIn(s, name.Name())) })
	if i < 0 {
		i = usual
	}
	return schemas[i], schemas[:i]
}

// existingTable is the table that a statement reads, changes or drops by that name.
func (db *DB) existingTable(ctx context.Context, name sql.Path) stale.Object {
	schema, _ := db.locate(ctx, name)
	table := tableIn(schema, name.Name())
	db.lineage.Assume(table)
	return table
}

// defined is the table, view or macro that a CREATE statement makes.
func (db *DB) defined(ctx context.Context, d sql.Definition) stale.Object {
	switch {
	case d.Kind == "macro":
		return stale.Object{Kind: stale.Macro, Name: d.Path.Name()}
	case d.Temporary:
		return tableIn(tempSchema, d.Path.Name())
	}
	schemas, _ := db.searchPath(ctx).schemasFor(d.Path)
	return tableIn(schemas[0], d.Path.Name())
}
