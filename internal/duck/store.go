package duck

import (
	"context"
	"errors"
	"strings"

	"github.com/apache/arrow-go/v18/arrow/array"

	"scaup/internal/sql/sqltext"
)

var errStoredAsLast = errors.New("_ always means the last result. Store this one under another name")

// Store replaces the named table of the opened database with a query's rows, and returns SQL that names it.
func (db *DB) Store(ctx context.Context, name, query string) (table string, err error) {
	if name == LastResult {
		return "", errStoredAsLast
	}
	table = OwnTable(name)
	if err := db.Exec(ctx, replaceTable(table, sqltext.Subquery(query))); err != nil {
		return "", err
	}
	return table, db.KeepInPath(ctx)
}

// StoreArrow is Store for the rows of r. If r fails, nothing changes.
func (db *DB) StoreArrow(ctx context.Context, name string, r array.RecordReader) (table string, err error) {
	if name == LastResult {
		return "", errStoredAsLast
	}
	table = OwnTable(name)
	if err := db.ExecArrow(ctx, r, func(from string) string { return replaceTable(table, from) }); err != nil {
		return "", err
	}
	return table, db.KeepInPath(ctx)
}

// OwnTable is SQL for the table in which a result of that name is stored.
func OwnTable(name string) string {
	return sqltext.Ident(OwnDatabase) + ".main." + sqltext.Ident(name)
}

func replaceTable(table, from string) string {
	return "CREATE OR REPLACE TABLE " + table + " AS FROM " + from
}

// KeepInPath lets bare names find the opened database's tables after USE has made another one current.
func (db *DB) KeepInPath(ctx context.Context) error {
	found, err := db.Query(ctx, "SELECT system.main.in_search_path(?, 'main'), system.main.current_setting('search_path')", OwnDatabase)
	if err != nil || found.Cells[0][0].Text == "true" {
		return err
	}
	path := strings.TrimPrefix(found.Cells[0][1].Text+","+sqltext.Ident(OwnDatabase)+".main", ",")
	return db.Exec(WithoutLineage(ctx), "SET search_path = "+sqltext.Literal(path))
}
