package duck

import (
	"context"
	"errors"

	capi "github.com/duckdb/duckdb-go-bindings"

	"scaup/internal/sql/sqltext"
)

// OwnDatabase names the database that a DB opened in memory starts with. Mount keeps the name, so
// queries and views mean the same before and after.
const OwnDatabase = "memory"

// Mount makes the file at path the own database, in place of the present one. An empty path mounts an
// empty database in memory. The connection, with its variables, settings and temporary tables, stays.
func (db *DB) Mount(ctx context.Context, path string) error {
	source := "':memory:' AS scaup_incoming"
	if path != "" {
		// Without the type, a file that looks like SQLite's would have DuckDB fetch an extension.
		source = sqltext.Literal(path) + " AS scaup_incoming (TYPE duckdb)"
	}
	if err := db.Exec(ctx, "ATTACH "+source); err != nil {
		return err
	}
	steady := context.WithoutCancel(ctx)
	if err := db.Exec(steady, "USE scaup_incoming"); err != nil {
		return err
	}
	// DETACH reports a failed checkpoint, as on a full disk, but detaches. The old file's log keeps what it held.
	_ = db.Exec(steady, "DETACH "+OwnDatabase)
	if err := db.Exec(steady, "ALTER DATABASE scaup_incoming SET ALIAS TO "+OwnDatabase); err != nil {
		return err
	}
	return db.Exec(steady, "USE "+OwnDatabase)
}

// ExecApart runs statements on a connection of their own, so they neither join nor break the user's transaction.
func (db *DB) ExecApart(ctx context.Context, statements ...string) error {
	if err := db.enter(ctx, ""); err != nil {
		return err
	}
	defer db.mu.Unlock()
	side := &DB{database: db.database}
	if capi.Connect(db.database, &side.conn) == capi.StateError {
		return errors.New("DuckDB refused a connection")
	}
	defer capi.Disconnect(&side.conn)
	db.changes.Add(1)
	db.definitions.staleViews = true
	for _, sql := range statements {
		if err := side.exec(ctx, sql); err != nil {
			return err
		}
	}
	return nil
}
