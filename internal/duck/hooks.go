package duck

import (
	"context"
	"errors"
	"slices"
	"strings"

	"scaup/internal/sql/sqltext"
)

// hooks are set by the database's owner before it is shared.
type hooks struct {
	schema     string
	refresh    func(context.Context) error
	distrusted func(View) bool
	// functions names the SQL functions that are written in Go.
	functions []string
}

// RefreshBefore has refresh run before any statement that names schema, so that tables which mirror
// something else are current when read and cost nothing when not. refresh may use db with the context it is given.
func (db *DB) RefreshBefore(schema string, refresh func(context.Context) error) {
	db.hooks.schema, db.hooks.refresh = schema, refresh
}

// DistrustViews makes the guard check the body of each view for which distrusted is true, as if a model had
// written it. Other views count as granted by the user. distrusted may not use db.
func (db *DB) DistrustViews(distrusted func(View) bool) {
	db.hooks.distrusted = distrusted
}

type refreshingKey struct{}

// enter takes the connection for sql. Unless it fails, the caller unlocks db.mu.
func (db *DB) enter(ctx context.Context, sql string) error {
	if db.hooks.refresh != nil && ctx.Value(refreshingKey{}) == nil && namesSchema(sql, db.hooks.schema) {
		if err := db.hooks.refresh(context.WithValue(ctx, refreshingKey{}, true)); err != nil {
			return err
		}
	}
	db.mu.Lock()
	if db.conn.Ptr == nil {
		db.mu.Unlock()
		return errors.New("the database is closed")
	}
	return nil
}

func namesSchema(sql, schema string) bool {
	return strings.Contains(strings.ToLower(sql), schema) && slices.ContainsFunc(sqltext.Tokens(sql), func(t sqltext.Token) bool {
		return strings.EqualFold(t.Name(), schema) && sqltext.Next(sql, t.End).Is(".")
	})
}
