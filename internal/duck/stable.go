package duck

import (
	"context"
	"errors"
	"fmt"
	"strconv"

	"scaup/internal/sql"
	"scaup/internal/sql/sqltext"
)

// maxCopiedRows is the most rows that are copied merely to save time.
const maxCopiedRows = 200_000

// StableRows returns SQL to follow FROM, for a caller that reads the rows of query several times and then calls release.
// Rows that differ from run to run are copied, and so are a few rows that take a join, sort or grouping to find.
func (db *DB) StableRows(ctx context.Context, query string) (from string, release func() error, err error) {
	traits, err := db.traitsOf(ctx, query)
	if err != nil {
		return "", nil, err
	}
	var table string
	switch {
	case traits.SideEffects || traits.Volatile:
		if db.InTransaction() {
			return "", nil, errors.New("its rows differ from run to run, so they must be copied first. COMMIT or ROLLBACK, then try again")
		}
		if table, err = db.CopyAside(ctx, query); err != nil {
			return "", nil, err
		}
	case traits.Blocking && !db.InTransaction():
		table = db.copyIfSmall(ctx, query)
	}
	if table == "" {
		return sqltext.Subquery(query), func() error { return nil }, ctx.Err()
	}
	return table, func() error { return db.DropAside(ctx, table) }, nil
}

func (db *DB) traitsOf(ctx context.Context, query string) (sql.Traits, error) {
	statement := sql.Analyze(query)
	if err := db.enter(ctx, statement); err != nil {
		return sql.Traits{}, err
	}
	defer db.mu.Unlock()
	return db.traits(ctx, statement)
}

// copyIfSmall returns the name of a whole copy, or "". It reports no error: a table cannot hold
// every type, and a fault in the query shows again when the query itself is read.
func (db *DB) copyIfSmall(ctx context.Context, query string) string {
	table, err := db.CopyAside(ctx, fmt.Sprintf("FROM %s LIMIT %d", sqltext.Subquery(query), maxCopiedRows))
	if err != nil {
		return ""
	}
	if count, err := db.Query(ctx, "SELECT count(*) FROM "+table); err == nil && count.Cells[0][0].Text != strconv.Itoa(maxCopiedRows) {
		return table
	}
	_ = db.DropAside(ctx, table)
	return ""
}
