package duck

import (
	"context"
	"slices"
	"strings"

	"scaup/internal/text/suggest"
)

// catalogViews are the system's views that only describe relations.
var catalogViews = []string{"tables", "columns", "views", "schemata", "table_constraints", "key_column_usage",
	"duckdb_tables", "duckdb_columns", "duckdb_views", "duckdb_constraints", "sqlite_master", "sqlite_schema"}

// table checks a name after FROM. DuckDB reads a name that the catalog lacks as a file if it looks like a path,
// quoted or not. Any other unknown name is a CTE, _, or a typo that DuckDB explains best.
func (in *inspection) table(ctx context.Context, path []string) error {
	if len(path) == 0 {
		return refuse("a table has no name.")
	}
	name := strings.ToLower(path[len(path)-1])
	if err := in.distrustedViews(ctx, name); err != nil {
		return err
	}
	systemViews, err := in.db.systemViews(ctx)
	if err != nil {
		return err
	}
	whole := strings.Join(path, ".")
	if !systemViews[name] && !strings.ContainsAny(whole, `./\:`) {
		return nil
	}
	if isCatalogView(path) {
		return nil
	}
	relations, err := in.db.relations(ctx)
	if err != nil {
		return err
	}
	var known []string
	for _, r := range relations {
		if r.answersTo(path) {
			return nil
		}
		known = append(known, r.SQL)
	}
	return refuse("%s is not one of the session's tables. A file must be loaded first.%s", whole, suggest.Hint(whole, known))
}

// tableFunction checks a call after FROM. A macro must be the very one that the call finds, or DuckDB would
// load an extension that has a function of that name. The walk reaches its body next.
func (in *inspection) tableFunction(ctx context.Context, name string, path []string) error {
	if slices.Contains(allowedTableFunctions, name) {
		return nil
	}
	for _, m := range in.defined.macros[name] {
		if !m.givesTable || m.shadows || len(path) == 0 {
			continue
		}
		place, err := in.db.query(ctx, "SELECT system.main.in_search_path($1, $2), $1 = system.main.current_database()", m.database, m.schema)
		if err != nil {
			return err
		}
		r := Relation{Database: m.database, Schema: m.schema, Name: path[len(path)-1],
			inPath: place.Cells[0][0].Text == "true", inCurrentDatabase: place.Cells[0][1].Text == "true"}
		if r.answersTo(path) {
			return nil
		}
	}
	return refuse("%s() is not among the table functions that may be used here. Only the session's tables can be read; load a file first.", name)
}

// isCatalogView allows no database before the schema but those that always exist, since DuckDB reads
// "x.csv?".information_schema.tables as a file or a URL.
func isCatalogView(path []string) bool {
	last := len(path) - 1
	qualifiers := []string{"", "information_schema", "system.information_schema", OwnDatabase + ".information_schema"}
	return slices.ContainsFunc(catalogViews, func(view string) bool { return equalASCIIFold(view, path[last]) }) &&
		slices.ContainsFunc(qualifiers, func(q string) bool { return equalASCIIFold(q, strings.Join(path[:last], ".")) })
}

func (in *inspection) distrustedViews(ctx context.Context, name string) error {
	if in.db.hooks.distrusted == nil {
		return nil
	}
	for _, view := range in.defined.views[name] {
		if in.db.hooks.distrusted(view) {
			if err := in.body(ctx, "imported view "+view.Name, viewQuery(view.SQL)); err != nil {
				return err
			}
		}
	}
	return nil
}

// answersTo reports whether DuckDB finds r by the name with these parts.
func (r Relation) answersTo(path []string) bool {
	is := func(parts ...string) bool { return slices.EqualFunc(path, parts, equalASCIIFold) }
	return is(r.Database, r.Schema, r.Name) ||
		r.inPath && is(r.Name) ||
		r.inCurrentDatabase && is(r.Schema, r.Name) ||
		(r.Schema == "main" || r.inPath) && is(r.Database, r.Name)
}

// equalASCIIFold compares names as DuckDB does: É is not é.
func equalASCIIFold(a, b string) bool {
	lower := func(r rune) rune {
		if 'A' <= r && r <= 'Z' {
			return r + 'a' - 'A'
		}
		return r
	}
	return strings.Map(lower, a) == strings.Map(lower, b)
}

func (db *DB) systemViews(ctx context.Context) (map[string]bool, error) {
	if db.catalog.systemViews == nil {
		names, err := db.nameSet(ctx, "SELECT view_name FROM system.main.duckdb_views() WHERE internal")
		if err != nil {
			return nil, err
		}
		db.catalog.systemViews = names
	}
	return db.catalog.systemViews, nil
}
