package duck

import (
	"context"
	"fmt"

	"github.com/apache/arrow-go/v18/arrow/array"

	"scaup/internal/sql"
	"scaup/internal/sql/sqltext"
)

// asideDatabase holds working copies. It is hidden from the catalog, and spills like any other.
const asideDatabase = "scaup_aside"

// aside is the state of asideDatabase.
type aside struct {
	attached bool
	tables   int
	// writing is set while a statement touches nothing else, and so is no change to the user's data.
	writing bool
}

// CopyAside stores the rows of query, in order, in a table that no listing shows, and returns its name.
// It needs the connection to be outside a transaction, which could write to only one database.
func (db *DB) CopyAside(ctx context.Context, query string) (table string, err error) {
	if err := db.enter(ctx, sql.Analyze(query)); err != nil {
		return "", err
	}
	defer db.mu.Unlock()
	return db.copyAside(ctx, query)
}

// CopyArrowAside is CopyAside for the rows of r.
func (db *DB) CopyArrowAside(ctx context.Context, r array.RecordReader) (table string, err error) {
	err = db.feedArrow(ctx, r, func(from string) (err error) {
		table, err = db.copyAside(ctx, "FROM "+from)
		return err
	})
	return table, err
}

func (db *DB) copyAside(ctx context.Context, query string) (table string, err error) {
	if !db.aside.attached {
		if err := db.execAside(ctx, "ATTACH IF NOT EXISTS ':memory:' AS "+asideDatabase+" (HIDDEN true, READ_WRITE)"); err != nil {
			return "", err
		}
		db.aside.attached = true
	}
	db.aside.tables++
	table = fmt.Sprintf("%s.main.copy%d", asideDatabase, db.aside.tables)
	return table, db.execAside(ctx, "CREATE TABLE "+table+" AS "+sqltext.Trim(query))
}

// DropAside frees a table that CopyAside made, even if ctx has ended.
func (db *DB) DropAside(ctx context.Context, table string) error {
	if err := db.enter(ctx, nil); err != nil {
		return err
	}
	defer db.mu.Unlock()
	return db.execAside(context.WithoutCancel(ctx), "DROP TABLE IF EXISTS "+table)
}

func (db *DB) execAside(ctx context.Context, sql string) error {
	db.aside.writing = true
	defer func() { db.aside.writing = false }()
	return db.exec(ctx, sql)
}
