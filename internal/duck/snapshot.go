package duck

import (
	"context"
	"errors"
	"fmt"
	"os"

	"scaup/internal/sql/sqltext"
)

const (
	// storageVersion is older than the engine's own, so that older DuckDB tools can read the file too.
	storageVersion   = "v1.5.0"
	snapshotDatabase = "scaup_snapshot"
)

// Snapshot copies the own database into a new file, which holds no trace of deleted rows and needs no log.
func (db *DB) Snapshot(ctx context.Context, path string) error {
	err := db.Exec(ctx, fmt.Sprintf("ATTACH %s AS %s (STORAGE_VERSION '%s')", sqltext.Literal(path), snapshotDatabase, storageVersion))
	if err != nil {
		return err
	}
	if err = db.copyToSnapshot(ctx); err == nil {
		err = db.Exec(ctx, "CHECKPOINT "+snapshotDatabase)
	}
	detachErr := db.Exec(context.WithoutCancel(ctx), "DETACH "+snapshotDatabase)
	if err != nil {
		return err
	}
	return errors.Join(detachErr, os.Chmod(path, 0o600))
}

// tablesToCopy lists each table with its stored columns and, if it has foreign keys to itself, the
// condition that a row's parents are in the snapshot. A table is always newer than those it refers to.
const tablesToCopy = `
WITH quoted AS (SELECT *, '"' || replace(schema_name, '"', '""') || '"."' || replace(table_name, '"', '""') || '"' AS path
	FROM system.main.duckdb_tables() WHERE database_name = '` + OwnDatabase + `')
SELECT path,
	(SELECT string_agg('"' || replace(column_name, '"', '""') || '"', ', ' ORDER BY column_index)
	 FROM system.main.duckdb_columns() c WHERE c.table_oid = t.table_oid AND c.database_oid = t.database_oid AND NOT is_generated),
	(SELECT string_agg(format('({} OR EXISTS (FROM ` + snapshotDatabase + `.{} parent WHERE {}))',
		array_to_string([format('child."{}" IS NULL', replace(k, '"', '""')) FOR k IN constraint_column_names], ' OR '), path,
		array_to_string([format('child."{}" = parent."{}"', replace(k[1], '"', '""'), replace(k[2], '"', '""'))
			FOR k IN list_zip(constraint_column_names, referenced_column_names)], ' AND ')), ' AND ')
	 FROM system.main.duckdb_constraints() c
	 WHERE c.table_oid = t.table_oid AND c.database_oid = t.database_oid AND lower(referenced_table) = lower(c.table_name))
FROM quoted t ORDER BY table_oid`

// copyToSnapshot leaves the work to DuckDB unless a table refers to itself. DuckDB checks such a key
// against earlier statements only, so those rows must go in one generation at a time.
func (db *DB) copyToSnapshot(ctx context.Context) error {
	const copyAll = "COPY FROM DATABASE " + OwnDatabase + " TO " + snapshotDatabase
	trees, err := db.Query(ctx, `SELECT 1 FROM system.main.duckdb_constraints()
		WHERE database_name = ? AND lower(referenced_table) = lower(table_name)`, OwnDatabase)
	if err != nil {
		return err
	}
	if len(trees.Cells) == 0 {
		return db.Exec(ctx, copyAll)
	}
	tables, err := db.Query(ctx, tablesToCopy)
	if err != nil {
		return err
	}
	if err := db.Exec(ctx, copyAll+" (SCHEMA)"); err != nil {
		return err
	}
	for _, row := range tables.Cells {
		if err := db.copyRows(ctx, row[0].Text, row[1].Text, row[2].Text); err != nil {
			return err
		}
	}
	return nil
}

func (db *DB) copyRows(ctx context.Context, table, columns, hasParents string) error {
	from, to := OwnDatabase+"."+table, snapshotDatabase+"."+table
	insert := fmt.Sprintf("INSERT INTO %s (%s) SELECT %[2]s FROM %s child", to, columns, from)
	if hasParents == "" {
		return db.Exec(ctx, insert)
	}
	insert += fmt.Sprintf(" WHERE %s EXCEPT ALL SELECT %s FROM %s", hasParents, columns, to)
	for before := ""; ; {
		left, err := db.Query(ctx, fmt.Sprintf("SELECT (SELECT count(*) FROM %s) - (SELECT count(*) FROM %s)", from, to))
		switch {
		case err != nil || left.Cells[0][0].Text == "0":
			return err
		case left.Cells[0][0].Text == before:
			return fmt.Errorf("rows of %s refer to each other in a circle, which DuckDB cannot copy. Break the circle, or copy the table without its key", table)
		}
		before = left.Cells[0][0].Text
		if err := db.Exec(ctx, insert); err != nil {
			return err
		}
	}
}
