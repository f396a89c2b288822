package window

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"scaup/display"
	"scaup/internal/duck"
	"scaup/internal/table"
)

// Document is a text, read line by line.
type Document string

// Read implements Source.
func (d Document) Read(ctx context.Context, from, count int, fn func(string) error) error {
	position := 0
	for line := range strings.Lines(string(d)) {
		if position++; position <= from {
			continue
		}
		if position > from+count || ctx.Err() != nil {
			break
		}
		if err := fn(strings.TrimRight(line, "\r\n")); err != nil {
			return err
		}
	}
	return ctx.Err()
}

// Table is a relation, read row by row: a table in its stored order, and a view sorted by all its columns.
type Table struct {
	DB       *duck.DB
	Relation duck.Relation
}

// maxRows spares a table that no number of windows could hold from being sorted first.
const maxRows = 2_000_000

// CheckSize quickly refuses a relation that is far too large to walk.
func (t Table) CheckSize(ctx context.Context) error {
	beyond, err := t.DB.Guarded(ctx, fmt.Sprintf("SELECT 1 FROM %s LIMIT 1 OFFSET %d", t.Relation.SQL, maxRows), 1)
	if err == nil && len(beyond.Cells) > 0 {
		return fmt.Errorf("%s has more than %s rows. Filter or aggregate it first", t.Relation.SQL, display.Thousands(maxRows))
	}
	return err
}

// SQL is the query for count rows from position from.
func (t Table) SQL(from, count int) string {
	order := "rowid"
	hidesRowID := func(c duck.RelationColumn) bool { return strings.EqualFold(c.Name, "rowid") }
	if t.Relation.View || t.Relation.Database != duck.OwnDatabase || slices.ContainsFunc(t.Relation.Columns, hidesRowID) {
		order = "ALL"
	}
	return fmt.Sprintf("SELECT * FROM %s ORDER BY %s LIMIT %d OFFSET %d", t.Relation.SQL, order, count, from)
}

// Read implements Source. A model chose the relation, so the guard checks it.
func (t Table) Read(ctx context.Context, from, count int, fn func(string) error) error {
	sql := t.SQL(from, count)
	if err := t.DB.Guard(ctx, sql); err != nil {
		return err
	}
	return t.DB.Each(duck.Restrict(ctx), sql, func(columns []table.Column, rows [][]table.Cell) error {
		values := make([]string, len(columns))
		for _, row := range rows {
			for i, cell := range row {
				values[i] = spell(columns[i], cell)
			}
			if err := fn(strings.Join(values, ", ")); err != nil {
				return err
			}
		}
		return nil
	})
}

// spell quotes text, so that a comma or a line end in it cannot pose as another value or row.
func spell(column table.Column, cell table.Cell) string {
	switch {
	case cell.Null:
		return "NULL"
	case column.Numeric():
		return cell.Text
	default:
		return strconv.Quote(cell.Text)
	}
}
