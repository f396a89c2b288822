package remote

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/apache/arrow-go/v18/arrow/array"

	"scaup/internal/duck"
	"scaup/internal/table"
)

var errNoResult = errors.New("the statement ran, and returned no table")

// Statement is SQL in an engine's dialect. A $name in it is one of Values, or else a variable of the notebook.
type Statement struct {
	SQL    string
	Values duck.Variables
}

// CheckReadOnly gives the reason for which Fetch would refuse to send some SQL, or nil.
func (c *Connection) CheckReadOnly(sql string) error {
	if len(c.Dialect.Split(sql)) != 1 {
		return errors.New("only one statement may run here")
	}
	if err := c.Dialect.checkQuery(sql); err != nil {
		return fmt.Errorf("the agent and reports only read from %s, and %w", c.Name, err)
	}
	return nil
}

// consumer reads a result, which is only lent to it.
type consumer func(context.Context, array.RecordReader) error

// run runs one statement, with the Limit and ReadOnly of options.
func (c *Connection) run(ctx context.Context, db *duck.DB, s Statement, options Query, consume consumer) error {
	refusal := c.CheckReadOnly(s.SQL)
	statements := c.Dialect.Split(s.SQL)
	if refusal != nil && options.ReadOnly || len(statements) != 1 {
		return refusal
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
	db.NoteVariables(c.Dialect.variablesIn(statements[0])...)
	q.Limit, q.ReadOnly = options.Limit, options.ReadOnly
	err = c.use(ctx, func(ctx context.Context) error {
		if refusal != nil {
			c.tables, c.hasState = nil, true
			db.Lineage().Caution("may write to " + c.Name)
		}
		rows, err := c.engine.Query(ctx, q)
		if err != nil {
			return err
		}
		defer rows.Release()
		if err := consume(ctx, rows); err != nil || refusal == nil {
			return err
		}
		// A write that returns rows may yet fail, after those that were shown.
		for rows.Next() {
		}
		return rows.Err()
	})
	// The user has now been told. A listing for Tab, which shows no error, leaves that to the next statement.
	if errors.Is(err, errLost) {
		c.hasState = false
	}
	return err
}

// Result is the outcome of a statement.
type Result struct {
	// Table is nil if the statement has no result.
	Table *table.Table
	// Changed counts the rows that it updated or deleted, and is -1 where that is not known.
	Changed int64
}

// Show runs one statement of the user's, and fetches one row more than limit, to learn whether there are more.
// The table becomes _.
func (c *Connection) Show(ctx context.Context, db *duck.DB, s Statement, limit int) (Result, error) {
	return c.page(ctx, db, s, Query{Limit: limit + 1}, db.ShowArrow)
}

// Fetch is Show for a query of the agent or of a report. It only reads, has a time limit, and leaves _ as it is.
func (c *Connection) Fetch(ctx context.Context, db *duck.DB, s Statement, limit int) (*table.Table, error) {
	limited, cancel := context.WithTimeout(ctx, c.address.timeLimit)
	defer cancel()
	result, err := c.page(limited, db, s, Query{Limit: limit + 1, ReadOnly: true}, db.PageArrow)
	switch {
	case errors.Is(err, context.DeadlineExceeded) && ctx.Err() == nil:
		err = fmt.Errorf("the query on %s was stopped after %s. Filter or aggregate earlier, or store its rows with %%%%sql --on %[1]s --save NAME. %[3]s sets the limit",
			c.Name, c.address.timeLimit, c.address.Variable("TIME_LIMIT"))
	case result.Table == nil && err == nil:
		err = errNoResult
	}
	return result.Table, err
}

// pager is db.ShowArrow or db.PageArrow.
type pager func(ctx context.Context, rows array.RecordReader, limit int) (*table.Table, error)

func (c *Connection) page(ctx context.Context, db *duck.DB, s Statement, options Query, read pager) (Result, error) {
	began, result := time.Now(), Result{Changed: -1}
	err := c.run(ctx, db, s, options, func(ctx context.Context, rows array.RecordReader) (err error) {
		if none, ok := rows.(noResult); ok && slices.Contains([]string{"UPDATE", "DELETE", "MERGE"}, c.Dialect.FirstWord(s.SQL)) {
			result.Changed = none.changed
		}
		if rows.Schema().NumFields() == 0 {
			return nil
		}
		if result.Table, err = read(ctx, rows, options.Limit-1); err == nil {
			db.TimeFrom(began, result.Table)
		}
		return err
	})
	return result, err
}

// Save streams a whole result into a table of the session, or changes nothing. It returns SQL that names the table.
func (c *Connection) Save(ctx context.Context, db *duck.DB, s Statement, name string) (table string, err error) {
	err = c.run(ctx, db, s, Query{}, func(ctx context.Context, rows array.RecordReader) (err error) {
		if rows.Schema().NumFields() == 0 {
			return errNoResult
		}
		table, err = db.StoreArrow(ctx, name, rows)
		return err
	})
	return table, err
}

// CopyAside streams the first rows of the table at path into a working copy, which the caller frees with db.DropAside.
func (c *Connection) CopyAside(ctx context.Context, db *duck.DB, path string, limit int) (table string, err error) {
	sql, options := "SELECT * FROM "+c.Dialect.QuotePath(path), Query{}
	if c.Dialect.LacksLimit {
		options.Limit = limit
	} else {
		sql += fmt.Sprintf(" LIMIT %d", limit)
	}
	return c.copyAside(ctx, db, Statement{SQL: sql}, options)
}

// RunAside is CopyAside for the whole result of one statement of the user's. If that has none, the table is "".
func (c *Connection) RunAside(ctx context.Context, db *duck.DB, s Statement) (table string, err error) {
	return c.copyAside(ctx, db, s, Query{})
}

func (c *Connection) copyAside(ctx context.Context, db *duck.DB, s Statement, options Query) (table string, err error) {
	err = c.run(ctx, db, s, options, func(ctx context.Context, rows array.RecordReader) (err error) {
		if rows.Schema().NumFields() > 0 {
			table, err = db.CopyArrowAside(ctx, rows)
		}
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
