package guard

import (
	"context"
	"slices"
	"strings"

	"scaup/internal/duck/catalog"
	"scaup/internal/sql"
	"scaup/internal/sql/sqltext"
	"scaup/internal/text/suggest"
)

// catalogViews are the system's views that only describe relations.
var catalogViews = []string{"tables", "columns", "views", "schemata", "table_constraints", "key_column_usage",
	"duckdb_tables", "duckdb_columns", "duckdb_views", "duckdb_constraints", "sqlite_master", "sqlite_schema"}

// table checks a name after FROM. DuckDB reads a name that the catalog lacks as a file if it looks like a path,
// quoted or not. Any other unknown name is a CTE, _, or a typo that DuckDB explains best.
func (in *inspection) table(ctx context.Context, path sql.Path) error {
	if len(path) == 0 {
		return refuse("a table has no name.")
	}
	if err := in.untrustedViews(ctx, path.Name()); err != nil {
		return err
	}
	if err := in.hiddenEffects(ctx, path.Name()); err != nil {
		return err
	}
	isSystemView, err := in.Catalog.IsSystemView(ctx, path.Name())
	if err != nil {
		return err
	}
	whole := path.String()
	if !isSystemView && !strings.ContainsAny(whole, `./\:`) || isCatalogView(path) {
		return nil
	}
	relations, err := in.Catalog.Relations(ctx)
	if err != nil {
		return err
	}
	var known []string
	for _, r := range relations {
		if r.AnswersTo(path) {
			return nil
		}
		known = append(known, r.SQL)
	}
	return refuse("%s is not one of the session's tables. A file must be loaded first.%s", whole, suggest.Hint(whole, known))
}

// tableFunction checks a call after FROM. A macro must be the very one that the call finds, or DuckDB would
// load an extension that has a function of that name. The walk reaches its body next.
func (in *inspection) tableFunction(ctx context.Context, path sql.Path) error {
	name := sql.Fold(path.Name())
	if slices.Contains(allowedTableFunctions, name) || slices.Contains(in.AllowedTableFunctions, name) {
		return nil
	}
	for _, m := range in.defined.MacrosNamed(name) {
		if !m.GivesTable || m.Shadows {
			continue
		}
		if found, err := in.Catalog.Finds(ctx, m, path); found || err != nil {
			return err
		}
	}
	return refuse("%s() is not among the table functions that may be used here. Only the session's tables can be read; load a file first.", name)
}

// isCatalogView allows no database before the schema but those that always exist, since DuckDB reads
// "x.csv?".information_schema.tables as a file or a URL.
func isCatalogView(path sql.Path) bool {
	qualifiers := []string{"", "information_schema", "system.information_schema", catalog.OwnDatabase + ".information_schema"}
	return slices.Contains(catalogViews, sql.Fold(path.Name())) && slices.Contains(qualifiers, sql.Fold(path[:len(path)-1].String()))
}

func (in *inspection) untrustedViews(ctx context.Context, name string) error {
	for _, view := range in.defined.ViewsNamed(name) {
		if in.Untrusted != nil && in.Untrusted(view) {
			if err := in.body(ctx, "imported view "+view.Name, sql.Analyze(view.Query())); err != nil {
				return err
			}
		}
	}
	return nil
}

// hiddenEffects refuses a relation whose views or generated columns change something when they are read. A grant
// covers only reading, and no read-only transaction can be begun inside the user's own, or around a working copy.
func (in *inspection) hiddenEffects(ctx context.Context, name string) error {
	key := "FROM " + sqltext.Ident(name)
	if in.checked["effects of "+key] {
		return nil
	}
	in.checked["effects of "+key] = true
	sequences, err := in.Catalog.Sequences(ctx)
	if err != nil {
		return err
	}
	reads := sql.Analyze(key).Reads(withGeneratedColumns{in.defined, sequences})
	for _, function := range reads.Functions {
		if slices.Contains(sql.EffectFunctions, function) {
			return refuse("reading %s calls %s(), which has effects. Store its rows first, with name << QUERY.", name, function)
		}
	}
	if sequences.Exist && reads.Dynamic && (slices.Contains(reads.Functions, "query") || slices.Contains(reads.Functions, "query_table")) {
		return refuse("reading %s runs SQL that is put together as it runs, which could advance a sequence. Store its rows first, with name << QUERY.", name)
	}
	return nil
}

// withGeneratedColumns treats a table's generated columns as views of that name.
type withGeneratedColumns struct {
	catalog.Definitions
	sequences *catalog.Sequences
}

func (d withGeneratedColumns) Views(name string) []*sql.Statement {
	return slices.Concat(d.Definitions.Views(name), d.sequences.GeneratedColumns(name))
}
