// Package duck is the notebook's DuckDB: one connection, and results that stream or are kept.
//
// It calls the C bindings directly, because the database/sql driver holds every result whole.
package duck

import (
	"context"
	"errors"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"
	"unicode/utf8"

	capi "github.com/duckdb/duckdb-go-bindings"

	"scaup/internal/duck/catalog"
	"scaup/internal/duck/instance"
	"scaup/internal/sql"
	"scaup/internal/sql/sqltext"
	"scaup/internal/stale"
	"scaup/internal/sys/folder"
)

// DB is one database and the one connection to it. Its methods take turns, and each stops when its context ends.
type DB struct {
	mu       sync.Mutex
	database capi.Database
	conn     capi.Connection
	// closing keeps Close apart from Progress, which reads conn without mu.
	closing sync.Mutex
	// spill is nil where there is no temporary folder to write to.
	spill *folder.Held

	inTransaction  bool
	changesAtBegin int64
	// readOnly is set while the open transaction is the guard's own.
	readOnly bool
	// changes counts the statements that may have altered data or settings.
	changes atomic.Int64
	running atomic.Pointer[activity]
	// interrupted is when the running statement was told to stop, if it was.
	interrupted atomic.Pointer[time.Time]
	untimed     atomic.Bool

	feeds   map[string]*feed
	results resultCache
	catalog catalog.Catalog
	// variables is nil until they are listed, and again after a change.
	variables Variables
	aside     aside

	lineage *stale.Tracker
	noting

	lazy      lazySchema
	untrusted func(View) bool
	// functions names the SQL functions that are written in Go.
	functions []string
}

// activity is the statement that runs now.
type activity struct {
	// ctx reaches functions written in Go, which DuckDB calls with no context of its own.
	ctx   context.Context
	since time.Time
}

// Open opens an empty database in memory. Mount puts a file in its place.
func Open(options ...Option) (*DB, error) {
	db := &DB{feeds: map[string]*feed{}, lineage: stale.New()}
	db.catalog = catalog.New(db.query)
	for _, option := range options {
		option(db)
	}
	// Without the folder, only a query that outgrows memory fails, and DuckDB says why.
	db.spill, _ = folder.Temp("", "spill")
	settings := connectionSettings
	if db.spill != nil && utf8.ValidString(db.spill.Dir) {
		settings += ";\nSET temp_directory = " + sqltext.Literal(filepath.Join(db.spill.Dir, "blocks"))
	}
	if err := db.connect(); err != nil {
		return nil, errors.Join(err, db.removeSpill())
	}
	db.registerFeeds()
	db.registerDistributions()
	if err := db.Exec(context.Background(), settings); err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return db, nil
}

// DuckDB fills the streaming buffer before it gives the first row, so the default of 10 MiB delays every large page.
const connectionSettings = `SET errors_as_json = true;
SET streaming_buffer_size = '512KB';
SET enable_progress_bar_print = false;
SET enable_progress_bar = true;
SET progress_bar_time = 0`

func (db *DB) connect() error {
	database, err := instance.Open()
	if err != nil {
		return parseError(err.Error(), "")
	}
	db.database = capi.Database{Ptr: database}
	if capi.Connect(db.database, &db.conn) == capi.StateError {
		capi.Close(&db.database)
		return errors.New("DuckDB refused a connection")
	}
	return nil
}

// Close closes the database and removes what it spilled.
func (db *DB) Close() error {
	db.mu.Lock()
	defer db.mu.Unlock()
	db.closing.Lock()
	defer db.closing.Unlock()
	db.results.clear()
	capi.Disconnect(&db.conn)
	capi.Close(&db.database)
	return db.removeSpill()
}

func (db *DB) removeSpill() error {
	if db.spill == nil {
		return nil
	}
	return db.spill.Remove()
}

// Version is DuckDB's version.
func Version() string { return capi.LibraryVersion() }

// Exec runs statements to their end and drops their rows. The args bind the last one's parameters.
func (db *DB) Exec(ctx context.Context, text string, args ...any) error {
	if err := db.enter(ctx, sql.Analyze(text)); err != nil {
		return err
	}
	defer db.mu.Unlock()
	return db.exec(ctx, text, args...)
}

func (db *DB) exec(ctx context.Context, text string, args ...any) error {
	s, err := db.start(ctx, sql.Analyze(text), args)
	if err != nil {
		return err
	}
	defer s.close()
	return s.each(func(capi.DataChunk) error { return nil })
}

// Progress tells how long the present statement has run (0 if there is none) and the share that is done
// (negative if unknown). Unlike other methods it does not wait its turn.
func (db *DB) Progress() (elapsed time.Duration, done float64) {
	db.closing.Lock()
	defer db.closing.Unlock()
	now := db.running.Load()
	if now == nil {
		return 0, -1
	}
	progress := capi.QueryProgress(db.conn)
	percent, _, _ := capi.QueryProgressTypeMembers(&progress)
	return time.Since(now.since), percent / 100
}

// Stopping tells for how long the present statement has run on since it was interrupted or ran out of time, or 0.
// DuckDB looks for an interrupt only between calls of a function, and one call can take hours.
func (db *DB) Stopping() time.Duration {
	if since := db.interrupted.Load(); since != nil {
		return time.Since(*since)
	}
	return 0
}

// interruptOn interrupts the connection once ctx ends, until stop is called.
func (db *DB) interruptOn(ctx context.Context) (stop func()) {
	finished, quiet := make(chan struct{}), make(chan struct{})
	cancel := context.AfterFunc(ctx, func() {
		defer close(quiet)
		defer db.interrupted.Store(nil)
		db.interrupted.Store(new(time.Now()))
		// DuckDB can clear a pending interrupt between pipelines, so send it until the query returns.
		for {
			capi.Interrupt(db.conn)
			select {
			case <-finished:
				return
			case <-time.After(5 * time.Millisecond):
			}
		}
	})
	return func() {
		if !cancel() {
			close(finished)
			<-quiet
		}
	}
}

type preparingKey struct{}

// enter takes the connection for a statement, or nil, and records what that reads. Unless it fails, the caller unlocks db.mu.
func (db *DB) enter(ctx context.Context, statement *sql.Statement) error {
	if statement != nil && db.lazy.prepare != nil && ctx.Value(preparingKey{}) == nil && statement.Qualifies(db.lazy.name) {
		if err := db.lazy.prepare(context.WithValue(ctx, preparingKey{}, true)); err != nil {
			return err
		}
	}
	db.mu.Lock()
	if db.conn.Ptr == nil {
		db.mu.Unlock()
		return errors.New("the database is closed")
	}
	if statement != nil {
		db.noteReads(ctx, statement)
	}
	return nil
}
