// Package trino is the engine for Trino.
package trino

import (
	"context"
	"database/sql"
	"errors"
	"net/http"
	"net/url"

	"github.com/trinodb/trino-go-client/trino"

	"scaup/internal/data/remote"
	"scaup/internal/duck"
)

type engine struct {
	db   *sql.DB
	path []string
	// session is pinned, since the pool would reset what USE and SET SESSION did.
	session *sql.Conn
}

// The driver would wait 30 s for a dead server to cancel a query, and has only this global to say otherwise.
func init() { trino.DefaultCancelQueryTimeout = remote.FarewellTimeout }

// Open is a remote.Opener.
func Open(a remote.Address) (remote.Engine, error) {
	if len(a.Path) > 2 {
		return nil, errors.New("a trino:// URL ends with /CATALOG/SCHEMA at most")
	}
	server := url.URL{Scheme: "http", Host: a.Host, User: url.User(a.User)}
	if a.TLS != nil {
		server.Scheme = "https"
	}
	if a.Password != "" {
		server.User = url.UserPassword(a.User, a.Password)
	}
	config := &trino.Config{
		ServerURI: server.String(), Source: "scaup", AccessToken: a.Token, RequestRetryTimeout: new(remote.FarewellTimeout),
		// The driver reads a timestamp that has no zone in this one, so it must have no gaps.
		TimeZone: "UTC",
		// A prepared statement would travel in a header, whose size is limited.
		DisableExplicitPrepare: true,
		HTTPClient:             &http.Client{Transport: &http.Transport{Proxy: http.ProxyFromEnvironment, TLSClientConfig: a.TLS}},
	}
	path := append(a.Path[:len(a.Path):len(a.Path)], "", "")
	config.Catalog, config.Schema = path[0], path[1]
	connector, err := trino.NewConnector(config)
	if err != nil {
		return nil, err
	}
	e := &engine{db: sql.OpenDB(connector), path: path}
	e.session, err = e.db.Conn(context.Background())
	return e, err
}

func (*engine) Dialect() remote.Dialect {
	return remote.Dialect{Name: "Trino", Timestamp: "TIMESTAMP(6)", Marker: func(int) string { return "?" }}
}

func (e *engine) Ping(ctx context.Context) error { return plainError(e.db.PingContext(ctx)) }

func (e *engine) Close() error { return errors.Join(e.session.Close(), e.db.Close()) }

// plainError leaves out the driver's wrapping of what the server said.
func plainError(err error) error {
	if failure, ok := errors.AsType[*trino.ErrTrino](err); ok {
		return errors.New(failure.Message)
	}
	return err
}

// maxColumns bounds the listing of tables.
const maxColumns = 50 * remote.MaxTables

// Tables lists the URL's catalog and schema, or all where it names none.
func (e *engine) Tables(ctx context.Context) ([]duck.Relation, error) {
	q := remote.Query{SQL: `SELECT table_cat, table_schem, table_name, column_name, type_name FROM system.jdbc.columns
		WHERE table_cat <> 'system' AND table_schem <> 'information_schema'`}
	for i, column := range []string{"table_cat", "table_schem"} {
		if e.path[i] != "" {
			q.SQL, q.Args = q.SQL+" AND "+column+" = ?", append(q.Args, e.path[i])
		}
	}
	q.SQL, q.Args = q.SQL+" ORDER BY 1, 2, 3, ordinal_position LIMIT ?", append(q.Args, int64(maxColumns))
	rows, err := remote.Texts(ctx, e, q)
	if err != nil {
		return nil, err
	}
	var tables []duck.Relation
	for _, row := range rows {
		name := quote(row[0]) + "." + quote(row[1]) + "." + quote(row[2])
		if len(tables) == 0 || tables[len(tables)-1].SQL != name {
			tables = append(tables, duck.Relation{SQL: name})
		}
		last := &tables[len(tables)-1]
		last.Columns = append(last.Columns, duck.RelationColumn{Name: quote(row[3]), Type: row[4]})
	}
	return tables[:min(len(tables), remote.MaxTables)], nil
}

func quote(name string) string { return remote.QuoteName(name, `"`) }
