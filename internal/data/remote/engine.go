// Package remote runs SQL on distributed engines and brings the results into the notebook's DuckDB.
package remote

import (
	"context"

	"github.com/apache/arrow-go/v18/arrow/array"

	"scaup/internal/duck"
)

// Engine is one session on a server. Ping may be called while a query runs; other calls come one at a time.
type Engine interface {
	Dialect() Dialect
	// Ping asks the server for any answer at all.
	Ping(ctx context.Context) error
	// Query runs one statement. Its result is read as it arrives, never held whole. Releasing the reader
	// early, or ending ctx, cancels the statement on the server. A statement with no result has no fields.
	Query(ctx context.Context, q Query) (array.RecordReader, error)
	// Tables lists at most MaxTables tables. It sets SQL and Columns, with names quoted as the engine needs.
	Tables(ctx context.Context) ([]duck.Relation, error)
	Close() error
}

// Opener makes an engine without contacting it. The wiring hands in one for each URL scheme.
type Opener func(Address) (Engine, error)

// Dialect is what scaup must know of an engine's SQL.
type Dialect struct {
	Name string
	// Backslash is set where it escapes a quote inside a string.
	Backslash bool
	// Timestamp names the type with microseconds and no time zone.
	Timestamp string
	// Marker spells the parameter at an index from 0.
	Marker func(index int) string
}

// Query is a statement with the values of its parameters, each a bool, an int64 or a string.
type Query struct {
	SQL  string
	Args []any
	// Limit, unless 0, is the most rows that will be read.
	Limit int
}

// MaxTables bounds a listing.
const MaxTables = 2000
