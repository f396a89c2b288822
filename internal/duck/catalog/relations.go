package catalog

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"scaup/internal/sql"
	"scaup/internal/table"
)

const (
	// OwnDatabase names the database that a connection starts with, where results are stored.
	OwnDatabase = "memory"
	// tempDatabase holds temporary tables and views.
	tempDatabase = "temp"
)

// ChecksumMark stands before a checksum in a table's stored comment. Saved sessions hold it, so it cannot change.
const ChecksumMark = " -- checksum "

// Relation is a table or view that the user can query.
type Relation struct {
	Database, Schema, Name string
	// SQL is the shortest text that names it in a query, quoted only where it must be.
	SQL     string
	View    bool
	Comment string
	// Checksum is what %load recorded of the rows, if anything. It is stored after the comment.
	Checksum string
	// Rows is DuckDB's estimate, which deletions do not lower. It is -1 for a view.
	Rows    int64
	Columns []Column
	// parents are the schemas that Schema is nested in, outermost first.
	parents []string
	// inPath is set if its bare name finds it.
	inPath            bool
	inCurrentDatabase bool
}

// Column is a column of a Relation.
type Column struct {
	Name, Type, Comment string
}

// AnswersTo reports whether DuckDB finds r by that name.
func (r Relation) AnswersTo(name sql.Path) bool {
	is := func(parts ...string) bool { return slices.EqualFunc(name, parts, sql.SameName) }
	local := append(r.SchemaPath(), r.Name)
	return is(append([]string{r.Database}, local...)...) ||
		r.inPath && is(r.Name) ||
		r.inCurrentDatabase && is(local...) ||
		(r.Schema == "main" && len(r.parents) == 0 || r.inPath) && is(r.Database, r.Name)
}

// SchemaPath returns the schema, after any that it is nested in.
func (r Relation) SchemaPath() sql.Path {
	return append(slices.Clone(r.parents), r.Schema)
}

// Find returns the relation that a name stands for. A bare name that the current schema lacks may be
// further along the search path, so any one relation of that name will do.
func Find(relations []Relation, name sql.Path) (Relation, bool) {
	i := slices.IndexFunc(relations, func(r Relation) bool { return r.AnswersTo(name) })
	if i < 0 && len(name) == 1 {
		i = slices.IndexFunc(relations, func(r Relation) bool { return sql.SameName(r.Name, name[0]) })
	}
	if i < 0 {
		return Relation{}, false
	}
	return relations[i], true
}

const relationsQuery = `
SELECT r.database_name, r.schema_name, r.name, r.is_view, r.comment, coalesce(r.size, -1), r.schema_oid,
	r.database_name = system.main.current_database(), c.column_name, c.data_type, c.comment, system.main.current_schema()
FROM (
	SELECT database_name, schema_name, schema_oid, table_name AS name, false AS is_view, comment, estimated_size AS size
	FROM system.main.duckdb_tables() WHERE NOT internal
	UNION ALL
	SELECT database_name, schema_name, schema_oid, view_name, true, comment, NULL FROM system.main.duckdb_views() WHERE NOT internal
) r LEFT JOIN system.main.duckdb_columns() c
	ON c.database_name = r.database_name AND c.schema_name = r.schema_name AND c.schema_oid = r.schema_oid AND c.table_name = r.name
ORDER BY r.database_name, r.schema_name, r.schema_oid, r.name, c.column_index`

// schemaParents gives the names of the schemas around each nested one, by its oid. The listings name only the innermost.
func (c *Catalog) schemaParents(ctx context.Context) (func(oid string) []string, error) {
	found, err := c.query(ctx, "SELECT oid, parent_schema_oid, parent_schema FROM system.main.duckdb_schemas() WHERE parent_schema IS NOT NULL")
	if err != nil {
		return nil, err
	}
	parent := map[string][]table.Cell{}
	for _, row := range found.Cells {
		parent[row[0].Text] = row[1:]
	}
	return func(oid string) (names []string) {
		for p := parent[oid]; p != nil; p = parent[p[0].Text] {
			names = append([]string{p[1].Text}, names...)
		}
		return names
	}, nil
}

// Relations lists the tables and views of every attached database, in order of name. Callers do not modify it.
func (c *Catalog) Relations(ctx context.Context) ([]Relation, error) {
	if c.relations != nil {
		return c.relations, nil
	}
	found, err := c.query(ctx, relationsQuery)
	if err != nil {
		return nil, err
	}
	if err := c.loadKeywords(ctx); err != nil {
		return nil, err
	}
	parentsOf, err := c.schemaParents(ctx)
	if err != nil {
		return nil, err
	}
	relations := []Relation{}
	for i, row := range found.Cells {
		if i == 0 || !slices.Equal(row[:7], found.Cells[i-1][:7]) {
			r := Relation{Database: row[0].Text, Schema: row[1].Text, Name: row[2].Text, View: row[3].Text == "true",
				parents: parentsOf(row[6].Text), inCurrentDatabase: row[7].Text == "true"}
			r.Comment, r.Checksum, _ = strings.Cut(row[4].Text, ChecksumMark)
			r.inPath = r.Database == tempDatabase || r.inCurrentDatabase && sql.SameName(r.SchemaPath().String(), row[11].Text)
			r.Rows, _ = strconv.ParseInt(row[5].Text, 10, 64)
			r.SQL = c.shortestName(r)
			relations = append(relations, r)
		}
		if last := &relations[len(relations)-1]; !row[8].Null {
			last.Columns = append(last.Columns, Column{Name: row[8].Text, Type: row[9].Text, Comment: row[10].Text})
		}
	}
	// Those that a bare name finds come first.
	elsewhere := slices.DeleteFunc(slices.Clone(relations), func(r Relation) bool { return r.inPath })
	relations = append(slices.DeleteFunc(relations, func(r Relation) bool { return !r.inPath }), elsewhere...)
	c.qualifyShadowed(relations)
	c.relations = relations
	return relations, nil
}

// qualifyShadowed spells out the name of each relation in whose place DuckDB finds a temporary one, as it does even for main.name.
func (c *Catalog) qualifyShadowed(relations []Relation) {
	temporary := map[string]bool{}
	for _, r := range relations {
		if r.Database == tempDatabase {
			temporary[sql.Fold(r.Name)] = true
		}
	}
	for i, r := range relations {
		if r.Database != tempDatabase && r.inCurrentDatabase && temporary[sql.Fold(r.Name)] {
			relations[i].SQL = c.fullName(r)
			relations[i].inPath = false
		}
	}
}

func (c *Catalog) fullName(r Relation) string {
	return c.quotePath(slices.Concat(sql.Path{r.Database}, r.SchemaPath(), sql.Path{r.Name}))
}

func (c *Catalog) shortestName(r Relation) string {
	switch {
	case r.inPath:
		return c.quote(r.Name)
	case r.inCurrentDatabase:
		return c.quotePath(append(r.SchemaPath(), r.Name))
	case r.Schema == "main" && len(r.parents) == 0:
		return c.quotePath(sql.Path{r.Database, r.Name})
	default:
		return c.fullName(r)
	}
}

func (c *Catalog) quotePath(parts sql.Path) string {
	for i, part := range parts {
		parts[i] = c.quote(part)
	}
	return strings.Join(parts, ".")
}

// ShadowingRelation returns the full name of what a bare name finds in place of the own database's table, or "".
func (c *Catalog) ShadowingRelation(ctx context.Context, name string) (string, error) {
	// Listing the catalog takes time, so it is left out where nothing can come first.
	current, err := c.query(ctx, "SELECT system.main.current_database() = ? AND system.main.current_schema() = 'main'", OwnDatabase)
	if err != nil || current.Cells[0][0].Text == "true" && !c.hadTemporary {
		return "", err
	}
	relations, err := c.Relations(ctx)
	for _, r := range relations {
		if r.inPath && sql.SameName(r.Name, name) && (r.Database != OwnDatabase || r.Schema != "main") {
			return c.fullName(r), nil
		}
	}
	return "", err
}
