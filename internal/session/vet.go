package session

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"scaup/internal/duck"
	"scaup/internal/session/dbfile"
	"scaup/internal/sql/sqltext"
)

// importedDatabase is the name of an archive's database while it is being checked.
const importedDatabase = "imported"

// openScratch returns an engine that holds nothing of the user's. It knows the notebook's own functions by
// name, as definitions that use them need, and cannot run them.
func openScratch() (*duck.DB, error) {
	db, err := duck.Open()
	if err != nil {
		return nil, err
	}
	for _, name := range []string{"llm", storesFunction} {
		if err := db.RegisterText(name, func(context.Context, []string) ([]string, error) { return nil, errors.ErrUnsupported }); err != nil {
			return nil, errors.Join(err, db.Close())
		}
	}
	return db, nil
}

// withImported lends fn a scratch engine that has attached the file at path, and can reach no other.
func withImported(ctx context.Context, path string, fn func(*duck.DB) error) (err error) {
	db, err := openScratch()
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, db.Close()) }()
	literal := sqltext.Literal(path)
	for _, sql := range []string{
		fmt.Sprintf("SET allowed_paths = [%s, %[1]s || '.wal', %[1]s || '.wal.checkpoint', %[1]s || '.wal.recovery']", literal),
		"SET enable_external_access = false",
		"ATTACH " + literal + " AS " + importedDatabase + " (TYPE duckdb)",
	} {
		if err := db.Exec(ctx, sql); err != nil {
			return fmt.Errorf("its database cannot be read: %w", err)
		}
	}
	return fn(db)
}

// checkImportable refuses a database that vetDatabase would refuse.
func checkImportable(ctx context.Context, path string) error {
	return withImported(ctx, path, func(db *duck.DB) error {
		if err := checkGeneratedColumns(ctx, db); err != nil {
			return fmt.Errorf("an import would refuse it, because %w", err)
		}
		return nil
	})
}

// vetDatabase removes from a stranger's database file the definitions that would run unseen. It returns the
// views, for the guard to check, and remarks for the user. A missing file becomes an empty database.
func vetDatabase(ctx context.Context, path string) (views []importedView, notes []string, err error) {
	if _, err := os.Stat(path); err != nil {
		db, err := openScratch()
		if err != nil {
			return nil, nil, err
		}
		return nil, nil, errors.Join(dbfile.Write(ctx, db, path, openScratch), db.Close())
	}
	err = withImported(ctx, path, func(db *duck.DB) error {
		if views, notes, err = dropUnsafeEntries(ctx, db); err != nil {
			return err
		}
		if err := checkGeneratedColumns(ctx, db); err != nil {
			return err
		}
		return db.Exec(ctx, "CHECKPOINT "+importedDatabase)
	})
	return views, notes, err
}

func dropUnsafeEntries(ctx context.Context, db *duck.DB) (kept []importedView, notes []string, err error) {
	entries, err := dbfile.Entries(ctx, db, importedDatabase)
	if err != nil {
		return nil, nil, err
	}
	builtIn, err := builtInFunctions(ctx, db)
	if err != nil {
		return nil, nil, err
	}
	// Triggers go first, since they may depend on the others.
	slices.SortStableFunc(entries, func(a, b dbfile.Entry) int { return dropOrder(a) - dropOrder(b) })
	for _, e := range entries {
		var reason string
		var targets []string
		switch {
		case e.Kind == dbfile.Trigger:
			reason = fmt.Sprintf("it would run unseen when you change the table %s. It was: %.1000s", e.Table, e.SQL)
			targets = []string{sqltext.Ident(e.Name) + " ON " + e.In(importedDatabase, e.Table)}
		case e.Kind == dbfile.View && e.Unbound:
			reason = fmt.Sprintf("its binding is deferred, so listing the tables would run it. It was: %.1000s", e.SQL)
			targets = []string{e.In(importedDatabase, e.Name)}
		case e.Kind == dbfile.View:
			kept = append(kept, identify(duck.View{Name: e.Name, SQL: e.SQL}))
			continue
		case (e.Kind == dbfile.Macro || e.Kind == dbfile.TableMacro) && builtIn[strings.ToLower(e.Name)]:
			reason, targets = "it would take the place of the built-in function.", macroPaths(e, entries)
		default:
			continue
		}
		for _, target := range targets {
			if err := db.Exec(ctx, "DROP "+e.Kind+" IF EXISTS "+target); err != nil {
				return nil, nil, err
			}
		}
		notes = append(notes, fmt.Sprintf("The %s was left out, because %s", e, reason))
	}
	return kept, notes, nil
}

func dropOrder(e dbfile.Entry) int {
	if e.Kind == dbfile.Trigger {
		return 0
	}
	return 1
}

// macroPaths lists where a macro may be, since DuckDB names its schema and not the schemas around that one.
func macroPaths(macro dbfile.Entry, entries []dbfile.Entry) []string {
	paths := []string{macro.In(importedDatabase, macro.Name)}
	for _, e := range entries {
		if e.Kind == dbfile.Schema && e.Name == macro.Schemas[0] && len(e.Schemas) > 0 {
			paths = append(paths, e.In(importedDatabase, e.Name)+"."+sqltext.Ident(macro.Name))
		}
	}
	return paths
}

func builtInFunctions(ctx context.Context, db *duck.DB) (map[string]bool, error) {
	found, err := db.Query(ctx, "SELECT DISTINCT lower(function_name) FROM duckdb_functions() WHERE database_name = 'system'")
	if err != nil {
		return nil, err
	}
	names := map[string]bool{}
	for _, row := range found.Cells {
		names[row[0].Text] = true
	}
	return names, nil
}

// checkGeneratedColumns applies the guard now to code that runs whenever a table is read, where the guard cannot see it.
func checkGeneratedColumns(ctx context.Context, db *duck.DB) error {
	found, err := db.Query(ctx, `SELECT table_name, column_name, generation_expression FROM duckdb_columns()
		WHERE database_name = ? AND is_generated`, importedDatabase)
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
