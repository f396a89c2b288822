package duck

import (
	"context"
	"errors"

	"scaup/internal/sql"
)

// Option is a choice that Open takes.
type Option func(*DB)

// WithUntrustedViews has the guard check each view for which untrusted is true as if a model had written it.
// Other views count as granted by the user. untrusted may not use the DB.
func WithUntrustedViews(untrusted func(View) bool) Option {
	return func(db *DB) { db.untrusted = untrusted }
}

// WithLazySchema has prepare run before any statement that names a schema or database, so that it costs nothing
// until it is used. prepare may use the DB with the context that it is given.
func WithLazySchema(name string, prepare func(context.Context) error) Option {
	return func(db *DB) { db.lazy = lazySchema{name, prepare} }
}

type lazySchema struct {
	name    string
	prepare func(context.Context) error
}

type preparingKey struct{}

// enter takes the connection for the SQL in text, and records what that reads. Unless it fails, the caller unlocks db.mu.
func (db *DB) enter(ctx context.Context, text string) error {
	statement := sql.Analyze(text)
	if db.lazy.prepare != nil && ctx.Value(preparingKey{}) == nil && statement.Qualifies(db.lazy.name) {
		if err := db.lazy.prepare(context.WithValue(ctx, preparingKey{}, true)); err != nil {
			return err
		}
	}
	db.mu.Lock()
	if db.conn.Ptr == nil {
		db.mu.Unlock()
		return errors.New("the database is closed")
	}
	if text != "" {
		db.noteReads(ctx, statement)
	}
	return nil
}
