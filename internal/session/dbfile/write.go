// Package dbfile writes a session's database to a file, and proves that the file opens and holds all of it.
package dbfile

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"scaup/internal/duck"
	"scaup/internal/sql/sqltext"
)

const (
	// storageVersion is the oldest that holds triggers, nested schemas and every type of column.
	storageVersion = "v2.0.0"
	// copyDatabase is the file's name while it is being filled.
	copyDatabase = "scaup_copy"
)

// Write copies the own database of db into a new file, which holds no trace of deleted rows and needs no log.
// It then opens the file in an engine from newEngine, since DuckDB invalidates an engine that opens a bad file.
func Write(ctx context.Context, db *duck.DB, path string, newEngine func() (*duck.DB, error)) error {
	entries, err := Entries(ctx, db, duck.OwnDatabase)
	if err != nil {
		return err
	}
	if err := checkCopyable(entries); err != nil {
		return err
	}
	if err := fill(ctx, db, path, entries); err != nil {
		return err
	}
	other, err := newEngine()
	if err != nil {
		return err
	}
	if err = openCopy(ctx, other, path, entries); err == nil {
		err = verify(ctx, db, other, entries)
	}
	return errors.Join(err, other.Close(), os.Chmod(path, 0o600))
}

// checkCopyable names what would make COPY FROM DATABASE fail with a misleading error.
func checkCopyable(entries []Entry) error {
	for _, e := range entries {
		if e.Kind == Index && len(e.Schemas) > 1 {
			return fmt.Errorf("DuckDB cannot copy the %s, because its schema is nested. Drop the index, and create it again afterwards: %s", e, e.SQL)
		}
	}
	return nil
}

// fill copies everything but the triggers, which COPY FROM DATABASE leaves out.
func fill(ctx context.Context, db *duck.DB, path string, entries []Entry) error {
	// The file counts only once it is whole, so it needs no log.
	err := db.Exec(ctx, fmt.Sprintf("ATTACH %s AS %s (TYPE duckdb, STORAGE_VERSION '%s', RECOVERY_MODE no_wal_writes)", sqltext.Literal(path), copyDatabase, storageVersion))
	if err != nil {
		return err
	}
	if err = db.Exec(ctx, "COPY FROM DATABASE "+duck.OwnDatabase+" TO "+copyDatabase+" (SCHEMA)"); err != nil {
		err = failed(ctx, "its definitions", err)
	} else if err = copyTables(ctx, db, entries); err == nil {
		err = db.Exec(ctx, "CHECKPOINT "+copyDatabase)
	}
	detachErr := db.Exec(context.WithoutCancel(ctx), "DETACH "+copyDatabase)
	if err != nil {
		return err
	}
	return detachErr
}

// openCopy mounts the file in other and adds the triggers: last, so that copying rows does not fire them, and
// there, because their bodies may use the own database's name.
func openCopy(ctx context.Context, other *duck.DB, path string, entries []Entry) error {
	if err := other.Mount(ctx, path); err != nil {
		return unreadable(ctx, err)
	}
	added := false
	for _, e := range entries {
		if e.Kind != Trigger {
			continue
		}
		if err := other.Exec(ctx, "USE "+e.schemaIn(duck.OwnDatabase)+"; "+e.SQL); err != nil {
			return failed(ctx, "the "+e.String(), err)
		}
		added = true
	}
	if !added {
		return nil
	}
	if err := other.Exec(ctx, "CHECKPOINT "+duck.OwnDatabase); err != nil {
		return err
	}
	if err := other.Mount(ctx, ""); err != nil {
		return err
	}
	return unreadable(ctx, other.Mount(ctx, path))
}

// verify compares the entries and the numbers of rows of the original and the copy.
func verify(ctx context.Context, db, other *duck.DB, entries []Entry) error {
	copied, err := Entries(ctx, other, duck.OwnDatabase)
	if err != nil {
		return unreadable(ctx, err)
	}
	key := func(e Entry) string { return fmt.Sprintf("%s %q %q %q", e.Kind, e.Schemas, e.Table, e.Name) }
	found := map[string]int{}
	for _, e := range copied {
		found[key(e)]++
	}
	for _, e := range entries {
		if found[key(e)]--; found[key(e)] < 0 {
			return fmt.Errorf("DuckDB left the %s out of its copy. Drop it, and try again", e)
		}
		if e.Kind != Table {
			continue
		}
		wanted, err := countRows(ctx, db, e.In(duck.OwnDatabase, e.Name))
		if err != nil {
			return err
		}
		got, err := countRows(ctx, other, e.In(duck.OwnDatabase, e.Name))
		if err != nil {
			return unreadable(ctx, err)
		}
		if got != wanted {
			return fmt.Errorf("DuckDB's copy of the %s has %s rows, not %s", e, got, wanted)
		}
	}
	return nil
}

func countRows(ctx context.Context, db *duck.DB, table string) (string, error) {
	count, err := db.Query(ctx, "SELECT system.main.count_star() FROM "+table)
	if err != nil {
		return "", err
	}
	return count.Cells[0][0].Text, nil
}

// failed does not wrap cause, whose position would point into a statement that the user did not write.
func failed(ctx context.Context, what string, cause error) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	reason, _, _ := strings.Cut(cause.Error(), "\n")
	return fmt.Errorf("DuckDB cannot copy %s. %s", what, strings.ReplaceAll(reason, copyDatabase, duck.OwnDatabase))
}

func unreadable(ctx context.Context, cause error) error {
	if cause == nil {
		return nil
	}
	return failed(ctx, "the database to a file that opens again", cause)
}
