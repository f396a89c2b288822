package duck

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"scaup/internal/sql"
	"scaup/internal/sql/sqltext"
	"scaup/internal/table"
)

// DuckDB's memory_limit does not cover the values of a result, and each is copied again as text and as Arrow.
const maxValueBytes = 64 << 10

// withShortValues wraps a query so that DuckDB drops all but the start of each long text, blob or list before it
// copies the result. The start is longer than maxValueBytes, so cutText still marks it.
func (db *DB) withShortValues(ctx context.Context, query *sql.Statement) (*sql.Statement, error) {
	subquery := sqltext.Subquery(query.Text)
	described, err := db.query(ctx, "DESCRIBE "+subquery)
	if err != nil {
		return nil, unwrapped(err, query.Text)
	}
	list, aliases, shortens := make([]string, len(described.Cells)), make([]string, len(described.Cells)), false
	for i, row := range described.Cells {
		aliases[i] = fmt.Sprint("c", i)
		value := aliases[i]
		if kind := row[1].Text; kind == "VARCHAR" || kind == "BLOB" || strings.HasSuffix(kind, "[]") {
			value, shortens = fmt.Sprintf("system.main.array_slice(%s, 1, %d)", value, maxValueBytes+1), true
		}
		list[i] = value + " AS " + sqltext.Ident(row[0].Text)
	}
	if !shortens {
		return query, nil
	}
	return sql.Analyze(fmt.Sprintf("SELECT %s FROM %s scaup_whole(%s)", strings.Join(list, ", "), subquery, strings.Join(aliases, ", "))), nil
}

// unwrapped has an error in SQL that was put around a query point into the query itself.
func unwrapped(err error, query string) error {
	if failure, ok := errors.AsType[*Error](err); ok && failure.Position >= 0 {
		core := sqltext.Trim(query)
		at := strings.Index(failure.SQL, core)
		if within := failure.Position - at; at >= 0 && 0 <= within && within <= len(core) {
			failure.SQL, failure.Position = query, strings.Index(query, core)+within
		}
	}
	return err
}

// cutText is text for a result whose long values are cut.
func (v vector) cutText(row int) string {
	whole := v.bytes(row)
	if len(whole) <= maxValueBytes {
		return string(whole)
	}
	return strings.ToValidUTF8(string(whole[:maxValueBytes]), "") + table.CutMark
}
