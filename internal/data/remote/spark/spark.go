// Package spark is the engine for Spark Connect.
package spark

import (
	"context"
	"errors"
	"strconv"
	"strings"

	"github.com/google/uuid"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"

	"scaup/internal/data/remote"
	"scaup/internal/duck"
)

const (
	service = "/spark.connect.SparkConnectService/"
	// maxMessageBytes is twice Spark's own default for a batch.
	maxMessageBytes = 256 << 20
)

type engine struct {
	conn    *grpc.ClientConn
	address remote.Address
	session string
}

// Open is a remote.Opener.
func Open(a remote.Address) (remote.Engine, error) {
	if a.Password != "" || len(a.Path) > 0 {
		return nil, errors.New("an sc:// engine takes a token, and no password or path. Choose a schema with USE")
	}
	security := insecure.NewCredentials()
	if a.TLS != nil {
		security = credentials.NewTLS(a.TLS)
	}
	conn, err := grpc.NewClient("passthrough:///"+a.Host, grpc.WithTransportCredentials(security), grpc.WithUserAgent("scaup"),
		grpc.WithDefaultCallOptions(grpc.ForceCodec(codec{}), grpc.MaxCallRecvMsgSize(maxMessageBytes)))
	if err != nil {
		return nil, err
	}
	return &engine{conn: conn, address: a, session: uuid.NewString()}, nil
}

func parameterName(index int) string { return "scaup" + strconv.Itoa(index) }

func (*engine) Dialect() remote.Dialect {
	return remote.Dialect{Name: "Spark SQL", Backslash: true, Timestamp: "TIMESTAMP_NTZ",
		Marker: func(index int) string { return ":" + parameterName(index) }}
}

func (e *engine) request() message { return request(e.session, e.address.User) }

func (e *engine) authorize(ctx context.Context) context.Context {
	if e.address.Token == "" {
		return ctx
	}
	return metadata.AppendToOutgoingContext(ctx, "authorization", "Bearer "+e.address.Token)
}

func (e *engine) call(ctx context.Context, method string, request message) error {
	return plainError(e.conn.Invoke(e.authorize(ctx), service+method, request, new(message)))
}

// farewell makes a call that must go out although its context has ended.
func (e *engine) farewell(ctx context.Context, method string, request message) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), remote.FarewellTimeout)
	defer cancel()
	return e.call(ctx, method, request)
}

func (e *engine) Ping(ctx context.Context) error {
	return e.call(ctx, "AnalyzePlan", e.request().askVersion())
}

func (e *engine) Close() error {
	return errors.Join(e.farewell(context.Background(), "ReleaseSession", e.request()), e.conn.Close())
}

// plainError leaves out gRPC's wrapping, and the plan that Spark prints after an analysis error.
func plainError(err error) error {
	if err == nil {
		return nil
	}
	text, _, _ := strings.Cut(status.Convert(err).Message(), ";\n")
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
