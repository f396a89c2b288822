package duck

import (
	"context"
	"errors"
	"fmt"
	"time"
)

// guardedTimeout bounds a query that a model wrote.
const guardedTimeout = 2 * time.Minute

// The comments tell these from a user's statements, since they change nothing.
const (
	beginReadOnly = "BEGIN TRANSACTION READ ONLY -- guard"
	endReadOnly   = "ROLLBACK -- guard"
)

// Guard refuses any SQL but a single query that reads the session's relations and nothing else. It runs none of it.
func (db *DB) Guard(ctx context.Context, sql string) error {
	if err := db.enter(ctx, sql); err != nil {
		return err
	}
	defer db.mu.Unlock()
	return db.guard(ctx, sql)
}

// Guarded is Page for SQL that must pass Guard. It runs with a time limit, and read-only unless
// the user's own transaction is open.
func (db *DB) Guarded(ctx context.Context, sql string, limit int) (result *Result, err error) {
	if err := db.enter(ctx, sql); err != nil {
		return nil, err
	}
	defer db.mu.Unlock()
	if err := db.guard(ctx, sql); err != nil {
		return nil, err
	}
	if !db.inTransaction {
		// An interrupt must not leave this transaction open.
		steady := context.WithoutCancel(ctx)
		if err := db.exec(steady, beginReadOnly); err != nil {
			return nil, err
		}
		db.readOnly = true
		defer func() {
			db.readOnly = false
			err = errors.Join(err, db.exec(steady, endReadOnly))
		}()
	}
	return Bounded(ctx, func(ctx context.Context) (*Result, error) { return db.page(ctx, sql, limit, false) })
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
	steady := context.WithoutCancel(ctx)
	return errors.Join(db.exec(steady, endReadOnly), db.exec(steady, beginReadOnly))
}
