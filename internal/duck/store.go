package duck

import (
	"context"
	"strings"

	"scaup/internal/sqltext"
)

// Store replaces the named table of the opened database with a query's rows, and returns SQL that names it.
func (db *DB) Store(ctx context.Context, name, query string) (table string, err error) {
	table = sqltext.Ident(db.name) + ".main." + sqltext.Ident(name)
	if err := db.Exec(ctx, "CREATE OR REPLACE TABLE "+table+" AS FROM "+sqltext.Subquery(query)); err != nil {
		return "", err
	}
	return table, db.KeepInPath(ctx)
}

// KeepInPath lets bare names find the opened database's tables after USE has made another one current.
func (db *DB) KeepInPath(ctx context.Context) error {
	found, err := db.Query(ctx, "SELECT system.main.in_search_path(?, 'main'), system.main.current_setting('search_path')", db.name)
	if err != nil || found.Cells[0][0].Text == "true" {
		return err
	}
	path := strings.TrimPrefix(found.Cells[0][1].Text+","+sqltext.Ident(db.name)+".main", ",")
	return db.Exec(ctx, "SET search_path = "+sqltext.Literal(path))
}
