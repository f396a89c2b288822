// Package sqlite is the engine for SQLite, and reads its files for %load.
package sqlite

import (
	"cmp"
	"context"
	"database/sql/driver"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/mattn/go-sqlite3"

	"scaup/internal/data/remote"
	"scaup/internal/data/remote/internal/batch"
	"scaup/internal/duck"
	"scaup/internal/sys/folder"
)

// Driver opens sqlite:// URLs, as SQLAlchemy spells them.
var Driver = remote.Driver{Schemes: []string{"sqlite", "sqlite3"}, Example: "sqlite:///FILE", Open: open}

const inMemory = ":memory:"

type engine struct {
	path string
	// options are those of SQLite's own file: URIs.
	options url.Values
	conn    *sqlite3.SQLiteConn
}

func open(a remote.Address) (remote.Engine, error) {
	if a.Host != "" {
		return nil, errors.New("a SQLite URL has three slashes before a relative path, as in sqlite:///shop.db, and four before an absolute one")
	}
	if a.TakeOption("uri") != "" {
		a.Path = strings.TrimPrefix(a.Path, "file:")
	}
	// This one is for Python's driver.
	a.TakeOption("check_same_thread")
	e := &engine{path: cmp.Or(a.Path, inMemory), options: url.Values{"mode": {cmp.Or(a.TakeOption("mode"), "rw")}}}
	e.options.Set("immutable", cmp.Or(a.TakeOption("immutable"), "0"))
	var err error
	if e.path != inMemory {
		e.path, err = filepath.Abs(folder.ExpandTilde(e.path, a.Getenv))
	}
	return e, cmp.Or(err, a.RefuseOtherOptions("mode=ro, mode=rwc and immutable=1"))
}

func (*engine) Dialect() remote.Dialect { return Dialect() }

// Dialect is the same through any driver.
func Dialect() remote.Dialect {
	return remote.Dialect{
		Name:   "SQLite",
		Syntax: remote.Syntax{Backticks: true, Brackets: true},
		Marker: func(int) string { return "?" },
		// SQLite keeps dates as text, and would cast one to its year.
		Casts: map[string]string{"DOUBLE": "REAL", "DECIMAL": "REAL", "DATE": "", "TIME": "", "TIMESTAMP": "", "UUID": ""},
	}
}

func (e *engine) Location() string { return e.path }

func (e *engine) Connect(ctx context.Context) error {
	if _, err := os.Stat(e.path); errors.Is(err, os.ErrNotExist) && e.path != inMemory && e.options.Get("mode") != "rwc" {
		return errors.New("there is no such file. An absolute path follows four slashes, and ?mode=rwc makes a new database")
	}
	// The driver would lower this below SQLite's own default.
	e.options.Set("_sync", "FULL")
	conn, err := (&sqlite3.SQLiteDriver{}).Open("file:" + (&url.URL{Path: e.path}).EscapedPath() + "?" + e.options.Encode())
	if err != nil {
		return err
	}
	e.conn = conn.(*sqlite3.SQLiteConn)
	// Opening reads nothing, and so does not tell a database from another file.
	_, err = e.conn.ExecContext(ctx, "SELECT 1 FROM sqlite_schema LIMIT 1", nil)
	return err
}

func (*engine) Ping(context.Context) error { return nil }

func (*engine) Alive() bool { return true }

func (e *engine) Close() error {
	if e.conn == nil {
		return nil
	}
	return e.conn.Close()
}

func (e *engine) Query(ctx context.Context, q remote.Query) (array.RecordReader, error) {
	if q.ReadOnly {
		restore, err := e.refuseWrites(ctx)
		if err != nil {
			return nil, err
		}
		// Every type is inferred, so the statement has ended by the time its reader is made.
		defer restore()
	}
	args := make([]driver.NamedValue, len(q.Args))
	for i, arg := range q.Args {
		args[i] = driver.NamedValue{Ordinal: i + 1, Value: arg}
	}
	opened, err := e.conn.QueryContext(ctx, q.SQL, args)
	if err != nil {
		return nil, err
	}
	result := opened.(*sqlite3.SQLiteRows)
	names := result.Columns()
	if len(names) == 0 {
		return e.changed(ctx, result)
	}
	columns := make([]batch.Column, len(names))
	for i, declared := range result.DeclTypes() {
		columns[i] = batch.Column{Name: names[i], Inferrer: newInferrer(declared)}
	}
	// The driver converts by this list, and turns a date that it cannot read into the year 1.
	clear(result.DeclTypes())
	return batch.NewReader(ctx, columns, newRows(result), batch.Limit(e.Dialect(), q))
}

// changed ends a statement that has no result.
func (e *engine) changed(ctx context.Context, statement driver.Rows) (array.RecordReader, error) {
	if err := statement.Close(); err != nil {
		return nil, err
	}
	// The driver's result of any statement holds the count of the latest write.
	result, err := e.conn.ExecContext(context.WithoutCancel(ctx), "SELECT 1", nil)
	if err != nil {
		return nil, err
	}
	count, err := result.RowsAffected()
	return remote.NoResult(count), err
}

func (e *engine) refuseWrites(ctx context.Context) (restore func(), err error) {
	before, err := remote.Texts(ctx, e, remote.Query{SQL: "PRAGMA query_only"})
	if err != nil {
		return nil, err
	}
	_, err = e.conn.Exec("PRAGMA query_only = 1", nil)
	return func() { _, _ = e.conn.Exec("PRAGMA query_only = "+before[0][0], nil) }, err
}

func (e *engine) tableNames(ctx context.Context) ([]string, error) {
	rows, err := remote.Texts(ctx, e, remote.Query{SQL: `SELECT DISTINCT name FROM pragma_table_list
		WHERE schema IN ('main', 'temp') AND type <> 'shadow' AND substr(name, 1, 7) <> 'sqlite_' ORDER BY name`})
	return slices.Concat(rows...), err
}

func (e *engine) Tables(ctx context.Context) ([]duck.Relation, error) {
	names, err := e.tableNames(ctx)
	if err != nil {
		return nil, err
	}
	var columns [][]string
	for _, name := range names[:min(len(names), remote.MaxTables)] {
		// A broken view, or a table that needs a missing module, does not hide the others.
		rows, _ := remote.Texts(ctx, e, remote.Query{SQL: "SELECT ?1, name, type FROM pragma_table_xinfo(?1) WHERE hidden <> 1", Args: []any{name}})
		columns = append(columns, rows...)
	}
	return remote.GroupColumns(columns, remote.Quoting(`"`)), ctx.Err()
}

// Magic is how every SQLite database starts.
const Magic = "SQLite format 3\x00"

// File is a database that is open for reading.
type File struct{ engine engine }

// OpenFile opens a database that must exist. The caller closes it.
func OpenFile(path string) (*File, error) {
	if _, err := os.Stat(path); err != nil {
		return nil, err
	}
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	f := &File{engine{path: path, options: url.Values{"mode": {"ro"}}}}
	if err := f.engine.Connect(context.Background()); err != nil {
		return nil, errors.Join(fmt.Errorf("SQLite cannot read it: %w", err), f.Close())
	}
	return f, nil
}

// TableNames lists the tables and views in order of name.
func (f *File) TableNames(ctx context.Context) ([]string, error) { return f.engine.tableNames(ctx) }

// ReadTable returns the rows of a table or view. The caller releases them.
func (f *File) ReadTable(ctx context.Context, name string) (array.RecordReader, error) {
	return f.engine.Query(ctx, remote.Query{SQL: `SELECT * FROM "` + strings.ReplaceAll(name, `"`, `""`) + `"`})
}

// Close closes the database.
func (f *File) Close() error { return f.engine.Close() }
