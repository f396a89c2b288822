package duck

import (
	"context"
	"strconv"
	"strings"

	"scaup/internal/sql/sqltext"
)

// tempDatabase holds temporary tables and views.
const tempDatabase = "temp"

// Relation is a table or view that the user can query.
type Relation struct {
	Database, Schema, Name string
	// SQL is the shortest text that names it in a query, quoted only where it must be.
	SQL     string
	View    bool
	Comment string
	// Rows is DuckDB's estimate, which deletions do not lower. It is -1 for a view.
	Rows    int64
	Columns []RelationColumn
	// inPath is set if its bare name finds it.
	inPath            bool
	inCurrentDatabase bool
}

// RelationColumn is a column of a Relation.
type RelationColumn struct {
	Name, Type, Comment string
}

// catalogCache holds listings, each with the count of changes at which it was read.
type catalogCache struct {
	relations   []Relation
	relationsAt int64
	variables   Variables
	variablesAt int64
	keywords    map[string]bool
	systemViews map[string]bool
	// madeTemp is set once a temporary table or view may exist.
	madeTemp bool
}

// Relations lists the tables and views of every attached database, in order of name. Callers do not modify it.
func (db *DB) Relations(ctx context.Context) ([]Relation, error) {
	if err := db.enter(ctx, ""); err != nil {
		return nil, err
	}
	defer db.mu.Unlock()
	return db.relations(ctx)
}

const relationsQuery = `
SELECT r.database_name, r.schema_name, r.name, r.is_view, r.comment, coalesce(r.size, -1),
	r.database_name = 'temp' OR r.database_name = system.main.current_database() AND r.schema_name = system.main.current_schema() AS in_path,
	r.database_name = system.main.current_database(), c.column_name, c.data_type, c.comment
FROM (
	SELECT database_name, schema_name, table_name AS name, false AS is_view, comment, estimated_size AS size
	FROM system.main.duckdb_tables() WHERE NOT internal
	UNION ALL
	SELECT database_name, schema_name, view_name, true, comment, NULL FROM system.main.duckdb_views() WHERE NOT internal
) r LEFT JOIN system.main.duckdb_columns() c
	ON c.database_name = r.database_name AND c.schema_name = r.schema_name AND c.table_name = r.name
ORDER BY in_path DESC, r.database_name, r.schema_name, r.name, c.column_index`

func (db *DB) relations(ctx context.Context) ([]Relation, error) {
	if db.catalog.relations != nil && db.catalog.relationsAt == db.Changes() {
		return db.catalog.relations, nil
	}
	found, err := db.query(ctx, relationsQuery)
	if err != nil {
		return nil, err
	}
	if err := db.loadKeywords(ctx); err != nil {
		return nil, err
	}
	relations := []Relation{}
	for _, row := range found.Cells {
		r := Relation{Database: row[0].Text, Schema: row[1].Text, Name: row[2].Text, View: row[3].Text == "true",
			Comment: row[4].Text, inPath: row[6].Text == "true", inCurrentDatabase: row[7].Text == "true"}
		if n := len(relations) - 1; n < 0 || relations[n].Name != r.Name || relations[n].Schema != r.Schema || relations[n].Database != r.Database {
			r.Rows, _ = strconv.ParseInt(row[5].Text, 10, 64)
			r.SQL = db.shortestName(r)
			relations = append(relations, r)
		}
		if last := &relations[len(relations)-1]; !row[8].Null {
			last.Columns = append(last.Columns, RelationColumn{Name: row[8].Text, Type: row[9].Text, Comment: row[10].Text})
		}
	}
	db.qualifyHidden(relations)
	db.catalog.relations, db.catalog.relationsAt = relations, db.Changes()
	return relations, nil
}

// qualifyHidden spells out the name of each relation in whose place DuckDB finds a temporary one, as it does even for main.name.
func (db *DB) qualifyHidden(relations []Relation) {
	temporary := map[string]bool{}
	for _, r := range relations {
		if r.Database == tempDatabase {
			temporary[strings.ToLower(r.Name)] = true
		}
	}
	for i, r := range relations {
		if r.Database != tempDatabase && r.inCurrentDatabase && temporary[strings.ToLower(r.Name)] {
			relations[i].SQL = db.fullName(r)
			relations[i].inPath = false
		}
	}
}

func (db *DB) fullName(r Relation) string {
	return db.quote(r.Database) + "." + db.quote(r.Schema) + "." + db.quote(r.Name)
}

func (db *DB) shortestName(r Relation) string {
	var parts []string
	switch {
	case r.inPath:
	case r.inCurrentDatabase:
		parts = []string{r.Schema}
	case r.Schema == "main":
		parts = []string{r.Database}
	default:
		parts = []string{r.Database, r.Schema}
	}
	parts = append(parts, r.Name)
	for i, part := range parts {
		parts[i] = db.quote(part)
	}
	return strings.Join(parts, ".")
}

func (db *DB) loadKeywords(ctx context.Context) error {
	if db.catalog.keywords != nil {
		return nil
	}
	var err error
	db.catalog.keywords, err = db.nameSet(ctx,
		"SELECT keyword_name FROM system.main.duckdb_keywords() WHERE keyword_category IN ('reserved', 'type_function')")
	return err
}

// nameSet returns the values of a query's first column, in lower case.
func (db *DB) nameSet(ctx context.Context, query string) (map[string]bool, error) {
	found, err := db.query(ctx, query)
	if err != nil {
		return nil, err
	}
	names := map[string]bool{}
	for _, row := range found.Cells {
		names[strings.ToLower(row[0].Text)] = true
	}
	return names, nil
}

// Quote spells a name for people and models: quoted only where SQL needs it.
func (db *DB) Quote(ctx context.Context, name string) string {
	if db.enter(ctx, "") != nil {
		return sqltext.Ident(name)
	}
	defer db.mu.Unlock()
	if db.loadKeywords(ctx) != nil {
		return sqltext.Ident(name)
	}
	return db.quote(name)
}

func (db *DB) quote(name string) string {
	if sqltext.IsWord(name) && !db.catalog.keywords[strings.ToLower(name)] {
		return name
	}
	return sqltext.Ident(name)
}
