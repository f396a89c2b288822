package remote

import (
	"context"
	"errors"
	"maps"
	"time"

	"github.com/apache/arrow-go/v18/arrow/array"

	"scaup/internal/duck"
	"scaup/internal/sql/sqltext"
	"scaup/internal/table"
)

var errNoResult = errors.New("the statement ran, and returned no table")

// Statement is SQL in an engine's dialect. A $name in it is one of Values, or else a variable of the notebook.
type Statement struct {
	SQL    string
	Values duck.Variables
}

// run lends consume the result of one statement.
func (c *Connection) run(ctx context.Context, db *duck.DB, s Statement, limit int, consume func(context.Context, array.RecordReader) error) error {
	statements := c.Dialect.Split(s.SQL)
	if len(statements) != 1 {
		return errors.New("only one statement may run here")
	}
	variables, err := db.Variables(ctx)
	if err != nil {
		return err
	}
	maps.Copy(variables, s.Values)
	q, err := c.Dialect.bind(statements[0], variables)
	if err != nil {
		return err
	}
	if !sqltext.Next(sqltext.Trim(s.SQL), 0).Is("SELECT", "WITH") {
		c.tables = nil
	}
	q.Limit = limit
	return c.use(ctx, func(ctx context.Context) error {
		rows, err := c.engine.Query(ctx, q)
		if err != nil {
			return err
		}
		defer rows.Release()
		return consume(ctx, rows)
	})
}

// Pager is db.ShowArrow or db.PageArrow.
type Pager func(ctx context.Context, rows array.RecordReader, limit int) (*table.Table, error)

// Page runs one statement and fetches one row more than limit, to learn whether there are more.
// The table is nil if the statement has no result.
func (c *Connection) Page(ctx context.Context, db *duck.DB, s Statement, limit int, page Pager) (table *table.Table, err error) {
	began := time.Now()
	err = c.run(ctx, db, s, limit+1, func(ctx context.Context, rows array.RecordReader) (err error) {
		if rows.Schema().NumFields() == 0 {
			return nil
		}
		if table, err = page(ctx, rows, limit); err == nil {
			table.Elapsed = time.Since(began)
		}
		return err
	})
	return table, err
}

// Fetch is Page for a query that must have a result, and that leaves _ as it is.
func (c *Connection) Fetch(ctx context.Context, db *duck.DB, s Statement, limit int) (*table.Table, error) {
	table, err := c.Page(ctx, db, s, limit, db.PageArrow)
	if table == nil && err == nil {
		err = errNoResult
	}
	return table, err
}

// Save streams a whole result into a table of the session, or changes nothing. It returns SQL that names the table.
func (c *Connection) Save(ctx context.Context, db *duck.DB, sql, name string) (table string, err error) {
	err = c.run(ctx, db, Statement{SQL: sql}, 0, func(ctx context.Context, rows array.RecordReader) (err error) {
		if rows.Schema().NumFields() == 0 {
			return errNoResult
		}
		table, err = db.StoreArrow(ctx, name, rows)
		return err
	})
	return table, err
}

// Tables lists the engine's tables. Unless fresh is set, an earlier listing will do.
func (c *Connection) Tables(ctx context.Context, fresh bool) ([]duck.Relation, error) {
	if c.tables != nil && !fresh {
		return c.tables, nil
	}
	err := c.use(ctx, func(ctx context.Context) error {
		tables, err := c.engine.Tables(ctx)
		if err == nil {
			c.tables = append([]duck.Relation{}, tables...)
		}
		return err
	})
	return c.tables, err
}
