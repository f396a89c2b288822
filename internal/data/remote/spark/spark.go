// Package spark is the engine for Spark Connect.
package spark

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/google/uuid"

	"scaup/internal/data/remote"
	"scaup/internal/duck"
)

// Driver opens sc:// URLs, which may carry the options that Databricks adds.
var Driver = remote.Driver{Schemes: []string{"sc"}, Example: "sc://HOST:PORT", Open: open}

const (
	defaultPort    = "15002"
	databricksPort = "443"
	// maxRetryDelay is the longest pause between attempts to reach the server.
	maxRetryDelay = 2 * time.Second
	// patiencesPerRetryTime leaves time to resume on a new connection, after a dead one has taken two to find.
	patiencesPerRetryTime = 4
)

type engine struct {
	rpc                   *rpcClient
	host, user, userAgent string
	retryTime             time.Duration
	// session is our name for the session. serverSession is the server's, which changes if it makes it anew.
	session, serverSession string
	// used is set once the server may hold the session, and lost once it has said that it does not.
	used, lost bool
	// named is set if the URL chose the session, which a later connection may then ask for again.
	named    bool
	releases sync.WaitGroup
}

func open(a remote.Address) (remote.Engine, error) {
	if a.Password != "" || a.Path != "" {
		return nil, errors.New("an sc:// engine takes a token, and no password or path. Choose a schema with USE")
	}
	e := &engine{
		user: cmp.Or(a.User, a.Getenv("USER"), "scaup"), userAgent: cmp.Or(a.TakeOption("user_agent"), "scaup"),
		retryTime: a.RetryTime, session: uuid.NewString(),
	}
	header, port := http.Header{"User-Agent": {e.userAgent}}, defaultPort
	for option := range a.Options {
		switch name := strings.ToLower(option); {
		case strings.HasPrefix(name, "x-databricks-"):
			port = databricksPort
			fallthrough
		case strings.HasPrefix(name, "x-"):
			header.Set(option, a.TakeOption(option))
		case strings.HasPrefix(name, "grpc_"): // These tune the library of Spark's own clients.
			a.TakeOption(option)
		}
	}
	// Databricks' own client gives a serverless session the same name in the header and in each request.
	if session := header.Get("X-Databricks-Session-Id"); session != "" {
		e.session, e.named = session, true
	}
	// As in Spark's own clients, a token turns TLS on.
	if a.Token != "" && !a.Options.Has("tls") && !a.Options.Has("use_ssl") {
		a.Options.Set("tls", "true")
	}
	if a.Token != "" {
		header.Set("Authorization", "Bearer "+a.Token)
	}
	var err error
	if a.Host, err = a.HostPort(port); err != nil {
		return nil, err
	}
	tls, err := a.TakeTLS()
	if err = cmp.Or(err, a.RefuseOtherOptions("use_ssl, user_id, user_agent, and headers such as x-databricks-cluster-id")); err != nil {
		return nil, err
	}
	e.host, e.rpc = a.Host, newRPCClient(a.Host, tls, header, max(a.RetryTime/patiencesPerRetryTime, maxRetryDelay))
	return e, nil
}

func parameterName(index int) string { return "scaup" + strconv.Itoa(index) }

func (*engine) Dialect() remote.Dialect {
	return remote.Dialect{
		Name:        "Spark SQL",
		Syntax:      remote.Syntax{Backslash: true, RawStrings: true, Backticks: true, NestedComments: true, ReturnEndsComment: true},
		Marker:      func(index int) string { return ":" + parameterName(index) },
		Casts:       map[string]string{"DOUBLE": "DOUBLE", "DECIMAL": "DECIMAL", "DATE": "DATE", "TIMESTAMP": "TIMESTAMP_NTZ"},
		UnsafeCalls: []string{"reflect", "try_reflect", "java_method", "http_request"},
	}
}

func (e *engine) Location() string { return e.host }

func (e *engine) request() message { return request(e.session, e.user) }

// callBriefly makes a call that must go out although the statement's context has ended.
func (e *engine) callBriefly(method string, request message) error {
	ctx, cancel := context.WithTimeout(context.Background(), remote.CancelTimeout)
	defer cancel()
	return e.rpc.call(ctx, method, request)
}

func (e *engine) Connect(ctx context.Context) error {
	err := e.Ping(ctx)
	e.used = err == nil
	if _, ok := errors.AsType[unavailableError](err); ok {
		return fmt.Errorf("%w\nCheck the address, whether the server runs, and whether it wants ?tls=true", plainError(err))
	}
	return plainError(err)
}

func (e *engine) Ping(ctx context.Context) error {
	return e.rpc.call(ctx, "AnalyzePlan", e.request().askVersion(e.userAgent))
}

func (e *engine) Alive() bool { return !e.lost }

func (e *engine) Close() (err error) {
	e.releases.Wait()
	if e.used && !e.named {
		err = e.callBriefly("ReleaseSession", e.request())
	}
	e.rpc.close()
	return err
}

// plainError leaves out the plan that Spark prints after an analysis error.
func plainError(err error) error {
	if err == nil {
		return nil
	}
	text, _, _ := strings.Cut(err.Error(), ";\n")
	return errors.New(strings.TrimSpace(text))
}

// Tables lists the session catalog. Spark has no information_schema, but one statement describes a whole schema.
func (e *engine) Tables(ctx context.Context) ([]duck.Relation, error) {
	schemas, err := remote.Texts(ctx, e, remote.Query{SQL: "SHOW NAMESPACES"})
	if err != nil {
		return nil, err
	}
	var tables []duck.Relation
	listed := map[string]bool{}
	for _, schema := range schemas {
		rows, err := remote.Texts(ctx, e, remote.Query{SQL: "SHOW TABLE EXTENDED IN " + schema[0] + " LIKE '*'"})
		if err != nil {
			return nil, err
		}
		for _, row := range rows {
			name := remote.QuoteName(row[1], "`")
			// A temporary view has no schema, and is listed with each.
			if row[0] != "" {
				name = schema[0] + "." + name
			}
			if len(tables) == remote.MaxTables {
				return tables, nil
			}
			if !listed[name] {
				listed[name] = true
				tables = append(tables, duck.Relation{SQL: name, Columns: columnsIn(row[3])})
			}
		}
	}
	return tables, nil
}

// columnsIn reads the top level of a printed schema: " |-- id: long (nullable = true)".
func columnsIn(description string) []duck.RelationColumn {
	var columns []duck.RelationColumn
	for line := range strings.Lines(description) {
		if field, found := strings.CutPrefix(line, " |-- "); found {
			field, _, _ = strings.Cut(field, " (nullable")
			if colon := strings.LastIndex(field, ": "); colon >= 0 {
				columns = append(columns, duck.RelationColumn{Name: remote.QuoteName(field[:colon], "`"), Type: field[colon+2:]})
			}
		}
	}
	return columns
}
