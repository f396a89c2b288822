package session

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"scaup/internal/duck"
	"scaup/internal/sql/sqltext"
)

// importedView identifies a view that came from an archive. Its name holds if a later DuckDB prints
// the query differently, and the digest of its query holds if it is renamed.
type importedView struct {
	Name   string `json:"name"`
	SHA256 string `json:"sha256"`
}

func identify(view duck.View) importedView {
	return importedView{strings.ToLower(view.Name), digest([]byte(view.Query()))}
}

func (s *Session) isImported(view duck.View) bool {
	this := identify(view)
	return view.Database == duck.OwnDatabase && slices.ContainsFunc(s.meta.Get().ImportedViews, func(other importedView) bool {
		return other.Name == this.Name || other.SHA256 == this.SHA256
	})
}

// vetDatabase looks at a stranger's database file from an engine that can reach no other file. It
// returns the views, for the guard to check, and remarks for the user. A missing file becomes an empty database.
func vetDatabase(ctx context.Context, path string) (views []importedView, notes []string, err error) {
	db, err := duck.Open()
	if err != nil {
		return nil, nil, err
	}
	defer func() { err = errors.Join(err, db.Close()) }()
	if _, err := os.Stat(path); err != nil {
		return nil, nil, db.Snapshot(ctx, path)
	}
	// The checks below must know the notebook's own functions by name.
	for _, name := range []string{"llm", storesFunction} {
		if err := db.RegisterText(name, func(context.Context, []string) ([]string, error) { return nil, errors.ErrUnsupported }); err != nil {
			return nil, nil, err
		}
	}
	literal := sqltext.Literal(path)
	for _, sql := range []string{
		fmt.Sprintf("SET allowed_paths = [%s, %[1]s || '.wal', %[1]s || '.wal.checkpoint', %[1]s || '.wal.recovery']", literal),
		"SET enable_external_access = false",
		"ATTACH " + literal + " AS imported (TYPE duckdb)",
	} {
		if err := db.Exec(ctx, sql); err != nil {
			return nil, nil, fmt.Errorf("its database cannot be read: %w", err)
		}
	}
	macroNotes, err := dropImpostors(ctx, db)
	if err != nil {
		return nil, nil, err
	}
	if views, notes, err = vetViews(ctx, db); err != nil {
		return nil, nil, err
	}
	if err := checkGeneratedColumns(ctx, db); err != nil {
		return nil, nil, err
	}
	return views, append(notes, macroNotes...), db.Exec(ctx, "CHECKPOINT imported")
}

// vetViews removes the views that have no stored columns. Merely listing the catalog would bind
// them, and so open whatever file or address they name.
func vetViews(ctx context.Context, db *duck.DB) (kept []importedView, notes []string, err error) {
	found, err := db.Query(ctx, "SELECT schema_name, view_name, sql, is_bound FROM duckdb_views() WHERE database_name = 'imported' ORDER BY ALL")
	if err != nil {
		return nil, nil, err
	}
	for _, row := range found.Cells {
		view := duck.View{Schema: row[0].Text, Name: row[1].Text, SQL: row[2].Text}
		if row[3].Text == "true" {
			kept = append(kept, identify(view))
			continue
		}
		if err := db.Exec(ctx, "DROP VIEW imported."+sqltext.Ident(view.Schema)+"."+sqltext.Ident(view.Name)); err != nil {
			return nil, nil, err
		}
		notes = append(notes, fmt.Sprintf("The view %s was left out, because its binding is deferred, so listing the tables would run it. It was: %.1000s", view.Name, view.SQL))
	}
	return kept, notes, nil
}

// dropImpostors removes macros with the name of a built-in function, such as sum. They would run,
// unseen and unguarded, in the user's own queries.
func dropImpostors(ctx context.Context, db *duck.DB) (notes []string, err error) {
	found, err := db.Query(ctx, `WITH f AS MATERIALIZED (FROM duckdb_functions())
		SELECT DISTINCT schema_name, function_name, if(function_type = 'table_macro', 'TABLE', '') FROM f
		WHERE database_name = 'imported' AND lower(function_name) IN (SELECT function_name FROM f WHERE database_name = 'system')
		ORDER BY ALL`)
	if err != nil {
		return nil, err
	}
	for _, row := range found.Cells {
		if err := db.Exec(ctx, fmt.Sprintf("DROP MACRO %s imported.%s.%s", row[2].Text, sqltext.Ident(row[0].Text), sqltext.Ident(row[1].Text))); err != nil {
			return nil, err
		}
		notes = append(notes, fmt.Sprintf("The macro %s was left out, because it would take the place of the built-in function.", row[1].Text))
	}
	return notes, nil
}

// checkGeneratedColumns applies the guard now to code that runs whenever a table is read, where the guard cannot see it.
func checkGeneratedColumns(ctx context.Context, db *duck.DB) error {
	found, err := db.Query(ctx, `SELECT table_name, column_name, generation_expression FROM duckdb_columns()
		WHERE database_name = 'imported' AND is_generated`)
	if err != nil {
		return err
	}
	for _, row := range found.Cells {
		if err := db.Guard(ctx, "SELECT "+row[2].Text); err != nil {
			return fmt.Errorf("the generated column %s.%s is not safe to read. %w", row[0].Text, row[1].Text, err)
		}
	}
	return nil
}
