package dbfile

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"scaup/internal/duck"
	"scaup/internal/sql/sqltext"
)

// tableCopy is how to copy the rows of one table.
type tableCopy struct {
	Entry
	// columns are the stored ones, quoted.
	columns []string
	// parents are the other tables that its foreign keys refer to.
	parents []*tableCopy
	// selfKeys holds, for each foreign key to the table itself, the condition that a row's parent has been copied.
	selfKeys []string
	started  bool
}

func copyTables(ctx context.Context, db *duck.DB, entries []Entry) error {
	var tables []*tableCopy
	byOID := map[string]*tableCopy{}
	for _, e := range entries {
		if e.Kind == Table {
			byOID[e.oid] = &tableCopy{Entry: e}
			tables = append(tables, byOID[e.oid])
		}
	}
	if len(tables) == 0 {
		return nil
	}
	if err := errors.Join(readColumns(ctx, db, byOID), readForeignKeys(ctx, db, byOID)); err != nil {
		return err
	}
	for _, t := range tables {
		if err := t.copyAfterParents(ctx, db); err != nil {
			return err
		}
	}
	return nil
}

func readColumns(ctx context.Context, db *duck.DB, tables map[string]*tableCopy) error {
	found, err := db.Query(ctx, `SELECT table_oid, column_name FROM system.main.duckdb_columns()
		WHERE database_name = ? AND NOT is_generated ORDER BY column_index ASC`, duck.OwnDatabase)
	if err != nil {
		return err
	}
	for _, row := range found.Cells {
		if t := tables[row[0].Text]; t != nil {
			t.columns = append(t.columns, sqltext.Ident(row[1].Text))
		}
	}
	return nil
}

// A foreign key never leaves its table's schema. There is a row for each of its columns.
const foreignKeysQuery = `
SELECT c.table_oid, parent.table_oid, constraint_index, unnest(constraint_column_names), unnest(referenced_column_names)
FROM system.main.duckdb_constraints() c JOIN system.main.duckdb_tables() parent
	ON parent.schema_oid = c.schema_oid AND parent.database_oid = c.database_oid
	AND system.main.lower(parent.table_name) = system.main.lower(c.referenced_table)
WHERE c.database_name = ?`

func readForeignKeys(ctx context.Context, db *duck.DB, tables map[string]*tableCopy) error {
	found, err := db.Query(ctx, foreignKeysQuery, duck.OwnDatabase)
	if err != nil {
		return err
	}
	type key struct {
		table *tableCopy
		index string
	}
	isNull, isEqual := map[key][]string{}, map[key][]string{}
	for _, row := range found.Cells {
		child, parent := tables[row[0].Text], tables[row[1].Text]
		if child != parent {
			child.parents = append(child.parents, parent)
			continue
		}
		k, column := key{child, row[2].Text}, "child."+sqltext.Ident(row[3].Text)
		isNull[k] = append(isNull[k], column+" IS NULL")
		isEqual[k] = append(isEqual[k], column+" = parent."+sqltext.Ident(row[4].Text))
	}
	for k := range isNull {
		k.table.selfKeys = append(k.table.selfKeys, fmt.Sprintf("(%s OR EXISTS (FROM %s parent WHERE %s))",
			strings.Join(isNull[k], " OR "), k.table.In(copyDatabase, k.table.Name), strings.Join(isEqual[k], " AND ")))
	}
	return nil
}

func (t *tableCopy) copyAfterParents(ctx context.Context, db *duck.DB) error {
	if t.started {
		return nil
	}
	t.started = true
	for _, parent := range t.parents {
		if err := parent.copyAfterParents(ctx, db); err != nil {
			return err
		}
	}
	if err := t.copyRows(ctx, db); err != nil {
		return failed(ctx, "the "+t.String(), err)
	}
	return nil
}

var errCircle = errors.New("its rows refer to each other in a circle. Break the circle, or copy the table without its key")

func (t *tableCopy) copyRows(ctx context.Context, db *duck.DB) error {
	from, to, columns := t.In(duck.OwnDatabase, t.Name), t.In(copyDatabase, t.Name), strings.Join(t.columns, ", ")
	insert := fmt.Sprintf("INSERT INTO %s (%s) SELECT %[2]s FROM %s child", to, columns, from)
	if t.selfKeys == nil {
		return db.Exec(ctx, insert)
	}
	// DuckDB checks a key against earlier statements only, so the rows go in one generation at a time.
	insert += fmt.Sprintf(" WHERE %s EXCEPT ALL SELECT %s FROM %s", strings.Join(t.selfKeys, " AND "), columns, to)
	total, err := countRows(ctx, db, from)
	for copied := "0"; err == nil && copied != total; {
		before := copied
		if err = db.Exec(ctx, insert); err == nil {
			copied, err = countRows(ctx, db, to)
		}
		if err == nil && copied == before {
			err = errCircle
		}
	}
	return err
}
