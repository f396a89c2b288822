package duck

import (
	"context"
	"errors"
	"fmt"
	"time"

	"scaup/internal/duck/guard"
	"scaup/internal/sql"
)

// guardedTimeout bounds a query that a model wrote.
const guardedTimeout = 2 * time.Minute

const (
	beginReadOnly = "BEGIN TRANSACTION READ ONLY"
	endReadOnly   = "ROLLBACK"
)

// Guard refuses any SQL but a single query that reads the session's relations and nothing else. It runs none of it.
func (db *DB) Guard(ctx context.Context, query string) error {
	statement := sql.Analyze(query)
	if err := db.enter(ctx, statement); err != nil {
		return err
	}
	defer db.mu.Unlock()
	return db.guard(ctx, statement)
}

func (db *DB) guard(ctx context.Context, s *sql.Statement) error {
	err := guard.Guard{Parse: db.parseTree, Catalog: &db.catalog, Untrusted: db.untrusted,
		RefusedFunctions: db.functions, AllowedTableFunctions: []string{feedFunction}}.Check(ctx, s)
	// DuckDB runs such a PIVOT as two statements, and even a mistyped name in the second aborts the transaction.
	if err == nil && db.inTransaction && s.FindsPivotValues() {
		err = &guard.Refusal{Reason: "while a transaction is open, a PIVOT must list its values: ON column IN ('a', 'b')."}
	}
	if _, refused := errors.AsType[*guard.Refusal](err); refused {
		return &Error{Message: err.Error(), Position: -1}
	}
	return err
}

// Guarded is Page for SQL that must pass Guard. It runs with a time limit, and read-only unless the user's own
// transaction is open. A value of more than maxValueBytes is cut, and ends in table.CutMark.
func (db *DB) Guarded(ctx context.Context, query string, limit int) (*Result, error) {
	return db.guarded(ctx, query, pageOptions{limit: limit, cut: true})
}

// GuardedWhole is Guarded for rows that a program reads, whose values must not be cut.
func (db *DB) GuardedWhole(ctx context.Context, query string, limit int) (*Result, error) {
	return db.guarded(ctx, query, pageOptions{limit: limit})
}

func (db *DB) guarded(ctx context.Context, query string, options pageOptions) (result *Result, err error) {
	if err := db.enter(ctx, sql.Analyze(query)); err != nil {
		return nil, err
	}
	defer db.mu.Unlock()
	statement := sql.Analyze(query)
	if err := db.guard(ctx, statement); err != nil {
		return nil, err
	}
	if !db.inTransaction {
		// An interrupt must not leave this transaction open.
		uninterrupted := context.WithoutCancel(ctx)
		if err := db.exec(uninterrupted, beginReadOnly); err != nil {
			return nil, err
		}
		db.readOnly = true
		defer func() {
			db.readOnly = false
			err = errors.Join(err, db.exec(uninterrupted, endReadOnly))
		}()
	}
	return Bounded(ctx, func(ctx context.Context) (*Result, error) { return db.page(ctx, statement, options) })
}

type restrictedKey struct{}

// Restrict returns a context whose statements call no model. SQL that has passed Guard needs it, since the
// guard sees into neither a generated column nor a view of the user's.
func Restrict(ctx context.Context) context.Context {
	return context.WithValue(ctx, restrictedKey{}, true)
}

// Bounded runs the queries of fn restricted, and all within one time limit.
func Bounded[T any](ctx context.Context, fn func(context.Context) (T, error)) (T, error) {
	limited, cancel := context.WithTimeout(Restrict(ctx), guardedTimeout)
	defer cancel()
	result, err := fn(limited)
	if errors.Is(err, context.DeadlineExceeded) && ctx.Err() == nil {
		err = fmt.Errorf("the query was stopped after %s. Filter or aggregate earlier, or store a part with name << QUERY", guardedTimeout)
	}
	return result, err
}

// renewReadOnly replaces the guard's transaction, if that is the open one, after an interrupt has aborted it.
func (db *DB) renewReadOnly(ctx context.Context, interrupted *stream) error {
	if !db.readOnly {
		return nil
	}
	interrupted.close()
	uninterrupted := context.WithoutCancel(ctx)
	return errors.Join(db.exec(uninterrupted, endReadOnly), db.exec(uninterrupted, beginReadOnly))
}
