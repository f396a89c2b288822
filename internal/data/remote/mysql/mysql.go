// Package mysql is the engine for MySQL and MariaDB.
package mysql

import (
	"context"
	"database/sql/driver"
	"errors"
	"fmt"
	"net"
	"strconv"
	"strings"
	"time"

	"github.com/go-sql-driver/mysql"

	"scaup/internal/data/remote"
	"scaup/internal/duck"
)

// Driver opens mysql:// and mariadb:// URLs, as MySQL's clients and SQLAlchemy spell them.
var Driver = remote.Driver{
	Schemes: []string{"mysql", "mariadb"}, Example: "mysql://USER@HOST:PORT/DATABASE", PasswordInURL: true, Open: open,
}

// session is what the driver's connection implements.
type session interface {
	driver.Conn
	driver.ExecerContext
	driver.QueryerContext
	driver.SessionResetter
}

type engine struct {
	config           *mysql.Config
	passwordVariable string
	name             string
	conn             session
	socket           net.Conn
	// id is the server's number for the session.
	id uint64
	// zone is the session's time zone, or nil if it is not known here.
	zone *time.Location
}

func open(a remote.Address) (remote.Engine, error) {
	config, err := configure(a)
	return &engine{config: config, passwordVariable: a.Variable("PASSWORD"), name: "MySQL", zone: time.UTC}, err
}

func (e *engine) Dialect() remote.Dialect { return Dialect(e.name) }

// Dialect is the same through any driver. name is the server's, such as MariaDB.
func Dialect(name string) remote.Dialect {
	return remote.Dialect{
		Name:   name,
		Syntax: remote.Syntax{Backslash: true, Backticks: true, MySQLComments: true},
		Marker: func(int) string { return "?" },
		Casts: map[string]string{
			"DOUBLE": "DOUBLE", "DECIMAL": "DECIMAL", "DATE": "DATE", "TIME": "TIME(6)", "TIMESTAMP": "DATETIME(6)", "UUID": "", "JSON": "",
		},
		UnsafeCalls: []string{"get_lock", "release_lock", "release_all_locks", "sys_exec", "sys_eval"},
	}
}

func (e *engine) Location() string { return e.config.Addr }

// dial makes a connection, and returns its socket too.
func (e *engine) dial(ctx context.Context) (conn session, socket net.Conn, err error) {
	config := e.config.Clone()
	config.DialFunc = func(ctx context.Context, network, address string) (_ net.Conn, err error) {
		socket, err = (&net.Dialer{}).DialContext(ctx, network, address)
		return socket, err
	}
	connector, err := mysql.NewConnector(config)
	if err != nil {
		return nil, nil, err
	}
	opened, err := connector.Connect(ctx)
	if err != nil {
		return nil, nil, err
	}
	return opened.(session), socket, nil
}

func (e *engine) Connect(ctx context.Context) (err error) {
	e.conn, e.socket, err = e.dial(ctx)
	switch {
	case errorNumber(err) == accessDenied:
		return fmt.Errorf("%w\nThe password comes from %s or MYSQL_PWD", plainError(err), e.passwordVariable)
	case errorNumber(err) != 0:
		return plainError(err)
	case err != nil:
		return fmt.Errorf("%w\nCheck the address and ssl-mode, and whether the server runs", err)
	}
	facts, err := e.lookUp(ctx, "SELECT concat(connection_id(), ' ', version())")
	if err != nil {
		return plainError(err)
	}
	id, version, _ := strings.Cut(facts, " ")
	if strings.Contains(version, "MariaDB") {
		e.name = "MariaDB"
	}
	e.id, err = strconv.ParseUint(id, 10, 64)
	return err
}

// lookUp returns the one text that a query gives.
func (e *engine) lookUp(ctx context.Context, sql string) (string, error) {
	rows, err := e.conn.QueryContext(ctx, sql, nil)
	if err != nil {
		return "", err
	}
	defer rows.Close()
	row := make([]driver.Value, 1)
	err = rows.Next(row)
	return fmt.Sprintf("%s", row[0]), err
}

// aside runs a statement on a connection of its own, since a query takes the whole of the session's.
func (e *engine) aside(ctx context.Context, sql string) error {
	conn, _, err := e.dial(ctx)
	if err != nil {
		return err
	}
	defer conn.Close()
	_, err = conn.ExecContext(ctx, sql, nil)
	return err
}

func (e *engine) killQuery(ctx context.Context) error {
	return e.aside(ctx, fmt.Sprintf("KILL QUERY %d", e.id))
}

func (e *engine) Ping(ctx context.Context) error {
	if err := e.aside(ctx, "DO 1"); errorNumber(err) == 0 {
		return err
	}
	return nil
}

// Alive uses the driver's check for a closed socket, which resets nothing.
func (e *engine) Alive() bool { return e.conn.ResetSession(context.Background()) == nil }

func (e *engine) Close() error {
	if e.conn == nil {
		return nil
	}
	return e.conn.Close()
}

// The server's numbers for errors.
const (
	accessDenied          = 1045
	transactionInProgress = 1568
	notPreparable         = 1295
)

// errorNumber is 0 unless the error came from the server.
func errorNumber(err error) uint16 {
	if failure, ok := errors.AsType[*mysql.MySQLError](err); ok {
		return failure.Number
	}
	return 0
}

func plainError(err error) error {
	if failure, ok := errors.AsType[*mysql.MySQLError](err); ok {
		return errors.New(failure.Message)
	}
	return err
}

// Tables lists the current database, or all where there is none.
func (e *engine) Tables(ctx context.Context) ([]duck.Relation, error) {
	current, err := remote.Texts(ctx, e, remote.Query{SQL: "SELECT database()"})
	if err != nil {
		return nil, err
	}
	// Only a plain equality spares the server from opening every table.
	filter := "table_schema = database()"
	if current[0][0] == "" {
		filter = "table_schema NOT IN ('information_schema', 'performance_schema', 'mysql', 'sys')"
	}
	rows, err := remote.Texts(ctx, e, remote.Query{SQL: fmt.Sprintf(`SELECT table_schema, table_name, column_name, CAST(column_type AS CHAR)
		FROM information_schema.columns WHERE %s ORDER BY 1, CAST(table_name AS BINARY), ordinal_position LIMIT %d`, filter, remote.MaxColumns)})
	return remote.GroupColumns(rows, remote.Quoting("`")), err
}
