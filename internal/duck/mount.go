package duck

import (
	"context"
	"errors"

	capi "github.com/duckdb/duckdb-go-bindings"

	"scaup/internal/duck/catalog"
	"scaup/internal/sql/sqltext"
	"scaup/internal/stale"
)

// OwnDatabase names the database that a DB opened in memory starts with. Mount keeps the name, so
// queries and views mean the same before and after.
const OwnDatabase = catalog.OwnDatabase

// Mount makes the file at path the own database, in place of the present one. An empty path mounts an empty
// database in memory. The connection keeps its search path, variables, settings and temporary tables.
func (db *DB) Mount(ctx context.Context, path string) error {
	attach := "ATTACH ':memory:' AS scaup_incoming"
	if path != "" {
		// Without the type, a file that looks like SQLite's would have DuckDB fetch an extension.
		attach = "ATTACH " + sqltext.Literal(path) + " AS scaup_incoming (TYPE duckdb)"
	}
	if err := db.Exec(ctx, attach); err != nil {
		return err
	}
	// A connection cannot detach the database that it uses, and a USE on the user's would lose their search path.
	ctx = context.WithoutCancel(ctx)
	return db.onSideConnection(ctx, func(side *DB) error {
		if err := side.exec(ctx, "USE scaup_incoming"); err != nil {
			return err
		}
		// DETACH reports a failed checkpoint, as on a full disk, but detaches. The old file's log keeps what it held.
		_ = side.exec(ctx, "DETACH "+OwnDatabase)
		return side.exec(ctx, "ALTER DATABASE scaup_incoming SET ALIAS TO "+OwnDatabase)
	})
}

// ExecApart runs statements on a connection of their own, so they neither join nor break the user's transaction.
func (db *DB) ExecApart(ctx context.Context, statements ...string) error {
	return db.onSideConnection(ctx, func(side *DB) error {
		for _, sql := range statements {
			if err := side.exec(ctx, sql); err != nil {
				return err
			}
		}
		return nil
	})
}

// onSideConnection lends fn a second connection, while the user's waits.
func (db *DB) onSideConnection(ctx context.Context, fn func(side *DB) error) error {
	if err := db.enter(ctx, nil); err != nil {
		return err
	}
	defer db.mu.Unlock()
	side := &DB{database: db.database, lineage: stale.New()}
	if capi.Connect(db.database, &side.conn) == capi.StateError {
		return errors.New("DuckDB refused a connection")
	}
	defer capi.Disconnect(&side.conn)
	db.changes.Add(1)
	db.catalog.InvalidateAll()
	return fn(side)
}
