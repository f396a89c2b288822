package duck

import (
	"context"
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
