// Package trino is the engine for Trino.
package trino

import (
	"bytes"
	"cmp"
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/trinodb/trino-go-client/trino"

	"scaup/internal/data/remote"
	"scaup/internal/duck"
)

// Driver opens trino:// URLs.
var Driver = remote.Driver{Schemes: []string{"trino"}, Example: "trino://USER@HOST:PORT/CATALOG/SCHEMA", Open: open}

const (
	defaultPort = "8080"
	// busyDelay is the wait between attempts to connect to a server that says it is busy.
	busyDelay = 500 * time.Millisecond
)

type engine struct {
	host, catalog, schema string
	// queries retries for the driver's two minutes, and pings not at all.
	queries, pings *sql.DB
	// session is pinned, since the pool would reset what USE and SET SESSION did.
	session *sql.Conn
	lost    bool
}

// The driver would wait 30 s for a dead server to cancel a query, and has only this global to say otherwise.
func init() { trino.DefaultCancelQueryTimeout = remote.CancelTimeout }

func open(a remote.Address) (remote.Engine, error) {
	e := &engine{}
	if e.catalog, e.schema, _ = strings.Cut(strings.Trim(a.Path, "/"), "/"); strings.Contains(e.schema, "/") {
		return nil, errors.New("a trino:// URL ends with /CATALOG/SCHEMA at most")
	}
	tls, err := a.TakeTLS()
	if err = cmp.Or(err, a.RefuseOtherOptions("tls=true")); err != nil {
		return nil, err
	}
	if e.host, err = a.HostPort(defaultPort); err != nil {
		return nil, err
	}
	user := cmp.Or(a.User, a.Getenv("USER"), "scaup")
	server := url.URL{Scheme: "http", Host: e.host, User: url.User(user)}
	if tls != nil {
		server.Scheme = "https"
	}
	if a.Password != "" {
		server.User = url.UserPassword(user, a.Password)
	}
	config := &trino.Config{
		ServerURI: server.String(), Source: "scaup", AccessToken: a.Token, Catalog: e.catalog, Schema: e.schema,
		// The driver reads a timestamp that has no zone in this one, so it must have no gaps.
		TimeZone: "UTC",
		// A prepared statement would travel in a header, whose size is limited.
		DisableExplicitPrepare: true,
		HTTPClient:             &http.Client{Transport: wholePages{&http.Transport{Proxy: http.ProxyFromEnvironment, TLSClientConfig: tls}}},
	}
	queries, err := trino.NewConnector(config)
	if err != nil {
		return nil, err
	}
	config.RequestRetryMaxAttempts = new(1)
	pings, err := trino.NewConnector(config)
	if err != nil {
		return nil, err
	}
	e.queries, e.pings = sql.OpenDB(queries), sql.OpenDB(pings)
	e.session, err = e.queries.Conn(context.Background())
	return e, err
}

// wholePages reads each response to its end, since the driver asks again only for one that never began.
type wholePages struct{ http.RoundTripper }

func (w wholePages) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := w.RoundTripper.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	page, err := io.ReadAll(response.Body)
	if _ = response.Body.Close(); err != nil {
		return nil, err
	}
	response.Body = io.NopCloser(bytes.NewReader(page))
	return response, nil
}

func (*engine) Dialect() remote.Dialect { return Dialect() }

// Dialect is the same through any driver.
func Dialect() remote.Dialect {
	return remote.Dialect{
		Name:   "Trino",
		Syntax: remote.Syntax{ReturnEndsComment: true},
		Marker: func(int) string { return "?" },
		Casts:  map[string]string{"DOUBLE": "DOUBLE", "DECIMAL": "DECIMAL", "DATE": "DATE", "TIMESTAMP": "TIMESTAMP(6)"},
		// These table functions hand any text to the database behind a catalog.
		UnsafeCalls: []string{"query", "raw_query", "procedure"},
	}
}

func (e *engine) Location() string { return e.host }

func (e *engine) Connect(ctx context.Context) error {
	err := e.pings.PingContext(ctx)
	for isBusy(err) {
		select {
		case <-ctx.Done():
			return err
		case <-time.After(busyDelay):
			err = e.pings.PingContext(ctx)
		}
	}
	if err != nil && statusOf(err) != http.StatusUnauthorized {
		return fmt.Errorf("%w\nCheck the address, whether the server runs, and whether it wants ?tls=true", plainError(err))
	}
	return plainError(err)
}

func statusOf(err error) int {
	if failure, ok := errors.AsType[*trino.ErrQueryFailed](err); ok {
		return failure.StatusCode
	}
	return 0
}

func isBusy(err error) bool {
	status := statusOf(err)
	return status == http.StatusTooManyRequests || http.StatusBadGateway <= status && status <= http.StatusGatewayTimeout
}

// Ping counts a refusal as an answer, since the driver has its own limit for those, and none for silence.
func (e *engine) Ping(ctx context.Context) error {
	_ = e.pings.PingContext(ctx)
	return ctx.Err()
}

// Alive is seldom false, since the session is held here and not on the server.
func (e *engine) Alive() bool { return !e.lost }

func (e *engine) Close() error {
	return errors.Join(e.session.Close(), e.queries.Close(), e.pings.Close())
}

// beginReadOnly starts a read-only transaction, unless the server or a gateway before it offers none.
// It goes around database/sql, which would drop the session on an interrupt.
func (e *engine) beginReadOnly(ctx context.Context) (end func()) {
	var tx driver.Tx
	if e.session.Raw(func(conn any) (err error) {
		tx, err = conn.(driver.ConnBeginTx).BeginTx(ctx, driver.TxOptions{ReadOnly: true})
		return err
	}) != nil {
		return func() {}
	}
	return func() {
		// The driver retries a rollback for minutes, and takes no context for it.
		done := make(chan error, 1)
		go func() { done <- tx.Rollback() }()
		select {
		case <-done:
		case <-time.After(remote.CancelTimeout):
			e.lost = true
		}
	}
}

// plainError leaves out the driver's wrapping of what the server said.
func plainError(err error) error {
	if failure, ok := errors.AsType[*trino.ErrTrino](err); ok {
		return errors.New(failure.Message)
	}
	return err
}

// Tables lists the URL's catalog and schema, or all where it names none.
func (e *engine) Tables(ctx context.Context) ([]duck.Relation, error) {
	q := remote.Query{SQL: `SELECT table_cat, table_schem, table_name, column_name, type_name FROM system.jdbc.columns
		WHERE table_cat <> 'system' AND table_schem <> 'information_schema'`}
	for _, filter := range [][2]string{{"table_cat", e.catalog}, {"table_schem", e.schema}} {
		if column, name := filter[0], filter[1]; name != "" {
			q.SQL, q.Args = q.SQL+" AND "+column+" = ?", append(q.Args, name)
		}
	}
	q.SQL, q.Args = q.SQL+" ORDER BY 1, 2, 3, ordinal_position LIMIT ?", append(q.Args, int64(remote.MaxColumns))
	rows, err := remote.Texts(ctx, e, q)
	return remote.GroupColumns(rows, remote.Quoting(`"`)), err
}
