package duck

import (
	"cmp"
	"context"
	"errors"

	capi "github.com/duckdb/duckdb-go-bindings"

	"scaup/internal/sql"
)

// Changes grows with each statement that may have altered data, variables or settings.
func (db *DB) Changes() int64 { return db.changes.Load() }

// InTransaction reports whether a BEGIN is waiting for its COMMIT.
func (db *DB) InTransaction() bool {
	db.mu.Lock()
	defer db.mu.Unlock()
	return db.inTransaction
}

// refuseFailedCommit catches the COMMIT that DuckDB would turn into a ROLLBACK in silence.
func (db *DB) refuseFailedCommit(ctx context.Context, s *sql.Statement) error {
	if !db.inTransaction || !s.Begins("COMMIT", "END") {
		return nil
	}
	if _, err := db.query(ctx, "SELECT 1"); err == nil || ctx.Err() != nil {
		return err
	}
	return cmp.Or(db.exec(ctx, "ROLLBACK"), errors.New("a statement of the transaction had failed, so it was rolled back and nothing was committed"))
}

// executed is a statement that DuckDB has begun to run.
type executed struct {
	*sql.Statement
	kind capi.StatementType
	// failed is set if it ended in an error, and noRows if it is an INSERT, UPDATE or DELETE that touched none.
	failed, noRows bool
}

// note keeps what DuckDB's C API does not tell: whether a transaction is open, and what is out of date.
func (db *DB) note(ctx context.Context, e executed) {
	switch {
	case db.aside.writing:
	case e.Begins("BEGIN", "START"):
		if !e.failed {
			db.inTransaction, db.changesAtBegin = true, db.Changes()
			db.lineage.Begin()
		}
	case e.Begins("COMMIT", "END", "ROLLBACK", "ABORT"):
		if db.inTransaction && db.Changes() != db.changesAtBegin {
			db.noteChange(e.Statement)
		}
		db.inTransaction = false
		db.lineage.End(e.Begins("COMMIT", "END") && !e.failed)
	case (e.kind == capi.StatementTypeSelect || e.IsQuery()) && !e.HasSideEffects():
		// A PIVOT makes a temporary type of its values, which changes nothing that a query reads.
	default:
		db.noteChange(e.Statement)
		if !e.failed {
			db.noteWrites(context.WithoutCancel(ctx), e)
		}
	}
}

func (db *DB) noteChange(s *sql.Statement) {
	db.changes.Add(1)
	db.variables = nil
	db.catalog.Invalidate(s)
}
