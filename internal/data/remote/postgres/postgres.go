// Package postgres is the engine for PostgreSQL.
package postgres

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"

	"scaup/internal/data/remote"
	"scaup/internal/duck"
)

// Driver opens postgresql:// URLs, as libpq and SQLAlchemy spell them.
var Driver = remote.Driver{
	Schemes: []string{"postgresql", "postgres"}, Example: "postgresql://USER@HOST:PORT/DATABASE", PasswordInURL: true, Open: open,
}

type engine struct {
	config           *pgconn.Config
	conn             *pgconn.PgConn
	passwordVariable string
}

func open(a remote.Address) (remote.Engine, error) {
	config, err := configure(a)
	return &engine{config: config, passwordVariable: a.Variable("PASSWORD")}, err
}

func (*engine) Dialect() remote.Dialect { return Dialect() }

// Dialect is the same through any driver.
func Dialect() remote.Dialect {
	return remote.Dialect{
		Name:   "PostgreSQL",
		Syntax: remote.Syntax{EscapeStrings: true, DollarQuotes: true, NestedComments: true, ReturnEndsComment: true},
		Marker: func(index int) string { return "$" + strconv.Itoa(index+1) },
		Casts: map[string]string{
			"DOUBLE": "float8", "DECIMAL": "DECIMAL", "DATE": "date", "TIME": "time", "TIMESTAMP": "timestamp",
			"TIMESTAMP WITH TIME ZONE": "timestamptz", "INTERVAL": "interval", "UUID": "uuid", "JSON": "jsonb",
		},
		UnsafeCalls: []string{
			"dblink*", "lo_export", "lo_import", "query_to_xml*", "pg_advisory_*", "pg_try_advisory_*", "pg_cancel_backend",
			"pg_terminate_backend", "pg_reload_conf", "pg_promote", "pg_switch_wal", "pg_stat_reset*", "pg_create_*", "pg_drop_*",
			"pg_logical_*", "pg_replication_*", "pg_wal_replay_*", "pg_backup_*", "pg_file_*",
		},
	}
}

func (e *engine) Location() string {
	_, first := pgconn.NetworkAddress(e.config.Host, e.config.Port)
	all := []string{first}
	for _, fallback := range e.config.Fallbacks {
		_, address := pgconn.NetworkAddress(fallback.Host, fallback.Port)
		all = append(all, address)
	}
	return strings.Join(slices.Compact(all), ",")
}

func (e *engine) Connect(ctx context.Context) (err error) {
	if e.conn, err = pgconn.ConnectConfig(ctx, e.config); err == nil {
		return nil
	}
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok {
		if refusal.Code == "28P01" {
			return fmt.Errorf("%w\nThe password comes from %s, PGPASSWORD or ~/.pgpass", plainError(refusal), e.passwordVariable)
		}
		return plainError(refusal)
	}
	// The driver lists every attempt, with and without TLS.
	reason := err.Error()[strings.LastIndex(err.Error(), "\n")+1:]
	if _, afterHost, found := strings.Cut(reason, "): "); found {
		reason = strings.TrimPrefix(afterHost, "dial error: ")
	}
	if strings.HasPrefix(reason, "received unexpected message") {
		reason = "what answers there is not PostgreSQL"
	}
	return fmt.Errorf("%s\nCheck the address and sslmode, and whether the server runs", reason)
}

// Ping needs a connection of its own, since a query takes the whole of the session's.
func (e *engine) Ping(ctx context.Context) error {
	conn, err := pgconn.ConnectConfig(ctx, e.config)
	if err == nil {
		_ = conn.Close(ctx)
	} else if _, refused := errors.AsType[*pgconn.PgError](err); !refused {
		return err
	}
	return nil
}

// Alive only reads from the socket, which finds a session that the server has closed.
func (e *engine) Alive() bool {
	return !e.conn.IsClosed() && e.conn.CheckConn() == nil //nolint:staticcheck // Ping, its successor, waits for the server.
}

func (e *engine) Close() error {
	if e.conn == nil {
		return nil
	}
	ctx, cancel := context.WithTimeout(context.Background(), remote.CancelTimeout)
	defer cancel()
	return e.conn.Close(ctx)
}

// plainError gives the server's message, with its detail and hint.
func plainError(err error) error {
	if failure, ok := errors.AsType[*pgconn.PgError](err); ok {
		lines := []string{failure.Message, failure.Detail, failure.Hint}
		if failure.Code == "25P02" {
			lines = append(lines, "Run ROLLBACK on this connection.")
		}
		return errors.New(strings.Join(slices.DeleteFunc(lines, func(line string) bool { return line == "" }), "\n"))
	}
	return err
}

// The schemas of the search path come first, in case the listing is cut.
const listColumns = `
SELECT quote_ident(n.nspname) || '.' || quote_ident(c.relname), coalesce(d.description, ''), quote_ident(a.attname), format_type(a.atttypid, a.atttypmod)
FROM pg_class c
JOIN pg_namespace n ON n.oid = c.relnamespace
JOIN pg_attribute a ON a.attrelid = c.oid AND a.attnum > 0 AND NOT a.attisdropped
LEFT JOIN pg_description d ON d.objoid = c.oid AND d.classoid = 'pg_class'::regclass AND d.objsubid = 0
WHERE c.relkind IN ('r', 'p', 'v', 'm', 'f') AND NOT c.relispartition
	AND n.nspname NOT IN ('pg_catalog', 'information_schema') AND NOT pg_is_other_temp_schema(n.oid)
	AND has_schema_privilege(n.oid, 'USAGE') AND has_column_privilege(c.oid, a.attnum, 'SELECT')
ORDER BY n.nspname <> ALL (current_schemas(false)), n.nspname, c.relname, a.attnum`

// Tables lists what the user may read. It runs read-only, so that being cut short spoils no open transaction.
func (e *engine) Tables(ctx context.Context) ([]duck.Relation, error) {
	rows, err := remote.Texts(ctx, e, remote.Query{SQL: listColumns, Limit: remote.MaxColumns, ReadOnly: true})
	var tables []duck.Relation
	for _, row := range rows {
		if len(tables) == 0 || tables[len(tables)-1].SQL != row[0] {
			tables = append(tables, duck.Relation{SQL: row[0], Comment: row[1]})
		}
		last := &tables[len(tables)-1]
		last.Columns = append(last.Columns, duck.RelationColumn{Name: row[2], Type: row[3]})
	}
	return tables[:min(len(tables), remote.MaxTables)], err
}
