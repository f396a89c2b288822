package load

import (
	"context"
	"fmt"
	"hash/crc32"
	"strings"

	"scaup/display"
	"scaup/internal/duck"
)

// maxChecksumCells keeps the checksum of a plain load to a few milliseconds.
const maxChecksumCells = 1_000_000

// checksum stands for a table's columns and rows, in any order of rows.
func checksum(ctx context.Context, db *duck.DB, table string) (string, error) {
	columns, err := db.Columns(ctx, "FROM "+table)
	if err != nil {
		return "", err
	}
	sums, err := db.Query(ctx, "SELECT count(*), sum(hash(*COLUMNS(*))) FROM "+table)
	if err != nil {
		return "", err
	}
	text := sums.Cells[0][0].Text + " " + sums.Cells[0][1].Text
	for _, c := range columns {
		text += " " + c.Name + " " + c.Type
	}
	return fmt.Sprintf("%08x", crc32.ChecksumIEEE([]byte(text))), nil
}

// edits reports whether a table has been changed since it was loaded, if its comment can tell.
func edits(ctx context.Context, db *duck.DB, table *duck.Relation) (edited, known bool, err error) {
	if !strings.HasPrefix(table.Comment, loadMark) || table.Checksum == "" {
		return false, false, nil
	}
	now, err := checksum(ctx, db, duck.OwnTable(table.Name))
	return now != table.Checksum, true, err
}

// Replaces says what a load would replace, or returns "" if nothing. It reads no file.
func Replaces(ctx context.Context, db *duck.DB, pattern string, options Options) (string, error) {
	l, err := newLoader(db, options)
	if err != nil {
		return "", err
	}
	t, err := l.claim(ctx, pattern)
	if err != nil || t.old == nil {
		return "", err
	}
	rows, err := countRows(ctx, db, duck.OwnTable(t.name))
	if err != nil {
		return "", err
	}
	edited, known, err := edits(ctx, db, t.old)
	loss := "Any changes made to it since it was loaded will be lost."
	if edited {
		loss = "It has been changed since it was loaded, and those changes will be lost."
	} else if known {
		loss = "It has not been changed since it was loaded."
	}
	return fmt.Sprintf("This replaces the table %s, which has %s. %s", t.sql, display.Count(rows, "row"), loss), err
}

// keeps reports whether the old table must stay, since it may hold edits. A table with no checksum
// is proved unchanged if it equals what has just been read, whose checksum is given.
func (l *loader) keeps(ctx context.Context, t target, fresh string) (*Report, error) {
	if t.old == nil || !l.settings.KeepEdits || l.settings.Replace {
		return nil, nil
	}
	edited, known, err := edits(ctx, l.db, t.old)
	reason := "has been changed since it was loaded"
	if !known && fresh != "" {
		var now string
		now, err = checksum(ctx, l.db, duck.OwnTable(t.name))
		edited, reason = now != fresh, "differs from the file, and may hold your changes"
	}
	if err != nil || !edited {
		return nil, err
	}
	flag := " with --replace"
	if strings.HasPrefix(t.old.Comment, loadMark) {
		flag = ""
	}
	return &Report{Table: t.name, SQL: t.sql, Kept: fmt.Sprintf("%s %s, so it was not loaded again. To reload it, run %%load%s in a cell of its own.", t.sql, reason, flag)}, nil
}
