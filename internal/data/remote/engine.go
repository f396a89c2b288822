// Package remote runs SQL on other databases and engines, and brings the results into the notebook's DuckDB.
// Each engine has a folder here, which declares its schemes, port and dialect in a Driver.
package remote

import (
	"context"
	"regexp"
	"time"

	"github.com/apache/arrow-go/v18/arrow/array"

	"scaup/internal/duck"
)

// Driver is one kind of engine.
type Driver struct {
	// Schemes are those of its URLs, without SQLAlchemy's +library. A driver with none takes every other URL.
	Schemes []string
	// Example shows the form of its URL.
	Example string
	// PasswordInURL is set where URLs commonly hold a password, which is then taken with a warning.
	PasswordInURL bool
	// ConnectTime, unless 0, replaces the usual limit on how long Connect may take.
	ConnectTime time.Duration
	// Open makes an engine without contacting it.
	Open func(Address) (Engine, error)
}

// Engine is one session on a server. Ping may be called while a query runs; other calls come one at a time.
type Engine interface {
	Dialect() Dialect
	// Location is the host and port that Connect will contact, or the file that it will open.
	Location() string
	// Connect starts the session. It is called once.
	Connect(ctx context.Context) error
	// Ping fails if the server gives no answer at all.
	Ping(ctx context.Context) error
	// Alive reports, without waiting for the server, whether the session can take another statement.
	Alive() bool
	// Query runs one statement. Its result is never held whole in memory. Ending ctx cancels the statement on
	// the server. Releasing the reader early stops a query, and lets any other statement finish.
	// A statement with no result has no fields.
	Query(ctx context.Context, q Query) (array.RecordReader, error)
	// Tables lists at most MaxTables tables. It sets SQL and Columns, with names quoted as the engine needs.
	Tables(ctx context.Context) ([]duck.Relation, error)
	Close() error
}

// Dialect is what scaup must know of an engine's SQL.
type Dialect struct {
	Name   string
	Syntax Syntax
	// Marker spells the parameter at an index from 0.
	Marker func(index int) string
	// Casts lists the types, beside text, integers and booleans, that a variable may have. Its value is sent as
	// text and cast to the type given here, or left as text if that is empty. DECIMAL keeps its width and scale.
	Casts map[string]string
	// TypedArgs is set where such a variable is sent as a duck.Variable, for the driver to convert, and not cast.
	TypedArgs bool
	// UpperCase is set where a name without quotes stands for one in capitals.
	UpperCase bool
	// LacksLimit is set where a query may not end in LIMIT. The engine then keeps to Query.Limit by itself.
	LacksLimit bool
	// Block matches the first words of a statement that holds others, each followed by one space. The rest of the
	// script is sent with it, as it is written. With SlashEndsBlock, a slash after a semicolon ends it sooner.
	Block          *regexp.Regexp
	SlashEndsBlock bool
	// OwnVariables is set where the engine has $names too. One that the notebook lacks is left to it.
	OwnVariables bool
	// PossibleSyntaxes are further ways to read a statement, where Syntax is a guess. A query is one in all of them.
	PossibleSyntaxes []Syntax
	// UnsafeWords are refused anywhere in a query, since one statement may follow another with no semicolon.
	UnsafeWords []string
	// UnsafeCalls are functions with effects that a read-only transaction does not stop. A final * matches any ending.
	UnsafeCalls []string
}

// Query is a statement with the values of its parameters, each a bool, an int64 or a string, but see TypedArgs.
type Query struct {
	SQL  string
	Args []any
	// Limit, unless 0, is the most rows that will be read.
	Limit int
	// ReadOnly asks that the server refuse any write, if it can.
	ReadOnly bool
}

// MaxTables bounds a listing, and MaxColumns the columns of all its tables.
const (
	MaxTables  = 2000
	MaxColumns = 50 * MaxTables
)
