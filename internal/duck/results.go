package duck

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	capi "github.com/duckdb/duckdb-go-bindings"

	"scaup/internal/sql/sqltext"
	"scaup/internal/table"
)

// LastResult is the name by which SQL reads the last result that Show gave.
const LastResult = "_"

// Bounds on what is remembered of shown results, however many a notebook shows.
const (
	maxRemembered      = 256
	maxRememberedBytes = 2 * maxKeptBytes
)

// shownResult is a result that can be read again: from its rows, or by running its query.
type shownResult struct {
	id   string
	held *heldRows
	// sql does not depend on what _ is now.
	sql        string
	repeatable bool
	// fingerprint stands for what sql read.
	fingerprint uint64
	preview     preview
	origin      origin
}

func (r *shownResult) holdsRows() bool { return r != nil && r.held != nil }

func (r *shownResult) query() string {
	if r.held != nil {
		return "FROM " + feedCall(r.id)
	}
	return r.sql
}

// withDistinctNames numbers the query's repeated column names, which takes DuckDB quadratic time.
func (r *shownResult) withDistinctNames() string {
	columns := r.preview.table.Columns
	names, repeats := distinctNames(columns), false
	for i, name := range names {
		names[i], repeats = sqltext.Ident(name), repeats || name != columns[i].Name
	}
	if !repeats {
		return r.sql
	}
	return "FROM " + sqltext.Subquery(r.sql) + " renamed(" + strings.Join(names, ", ") + ")"
}

// resultCache holds shown results, the least recently read first.
type resultCache struct {
	shown []*shownResult
	bytes int
	last  *shownResult
	// lastUses counts how often a statement read _, and recomputed is set when that ran its query.
	lastUses   int
	recomputed bool
	// repeats counts the results that have had each digest, forgotten ones too, so that no ID is given twice.
	repeats map[[12]byte]int
}

// newID names a result by its statement and its page, so that the same run of a notebook saves the same IDs.
func (c *resultCache) newID(statement string, t *table.Table) string {
	hash := sha256.New()
	_, _ = fmt.Fprintln(hash, statement, t.Rows, t.Columns)
	for _, row := range t.Cells {
		for _, cell := range row {
			_, _ = io.WriteString(hash, cell.Text[:min(len(cell.Text), 256)])
		}
	}
	digest := [12]byte(hash.Sum(nil))
	if c.repeats == nil {
		c.repeats = map[[12]byte]int{}
	}
	c.repeats[digest]++
	return fmt.Sprintf("%x-%d", digest, c.repeats[digest])
}

func (c *resultCache) remember(r *shownResult) {
	c.last = r
	c.add(r)
}

func (c *resultCache) add(r *shownResult) {
	c.shown = append(c.shown, r)
	if r.held != nil {
		c.bytes += r.held.bytes
	}
	for len(c.shown) > maxRemembered {
		c.dropRows(c.shown[0])
		c.shown = slices.Delete(c.shown, 0, 1)
	}
	for i := 0; c.bytes > maxRememberedBytes; i++ {
		c.dropRows(c.shown[i])
	}
}

func (c *resultCache) dropRows(r *shownResult) {
	if r.held != nil {
		c.bytes -= r.held.bytes
		r.held.release()
		r.held = nil
	}
}

func (c *resultCache) clear() {
	for _, r := range c.shown {
		c.dropRows(r)
	}
	*c = resultCache{repeats: c.repeats}
}

func (c *resultCache) find(id string) *shownResult {
	i := slices.IndexFunc(c.shown, func(r *shownResult) bool { return r.id == id })
	if i < 0 {
		return nil
	}
	r := c.shown[i]
	c.shown = append(slices.Delete(c.shown, i, i+1), r)
	return r
}

func (c *resultCache) feed(id string) *feed {
	if r := c.find(id); r.holdsRows() {
		return r.held.feed(r.held.rows, nil)
	}
	return nil
}

// standalone pins the _ in a query to the present last result.
func (c *resultCache) standalone(query string, usesLast bool) string {
	query = sqltext.Trim(query)
	if !usesLast {
		return query
	}
	return "WITH _ AS NOT MATERIALIZED (" + c.last.query() + ") FROM (" + query + ")"
}

// replaceLast answers DuckDB when a statement reads a table _ that does not exist.
// So _ works wherever a table does, and costs other statements nothing.
func (db *DB) replaceLast(info capi.ReplacementScanInfo) {
	c := &db.results
	function, argument := feedFunction, ""
	switch {
	case c.last == nil:
		capi.ReplacementScanSetError(info, "_ is the last result, and there is none yet. Run a query first.")
		return
	case c.last.held != nil:
		argument = c.last.id
	case c.last.repeatable:
		function, argument = "query", inlineVariables(c.last.withDistinctNames())
		c.recomputed = true
	default:
		capi.ReplacementScanSetError(info, "_ was too large to keep, and its query cannot safely run again. Store it with name << QUERY.")
		return
	}
	c.lastUses++
	value := capi.CreateVarchar(argument)
	defer capi.DestroyValue(&value)
	capi.ReplacementScanSetFunctionName(info, function)
	capi.ReplacementScanAddParameter(info, value)
}

// RecomputedLast reports whether reading _ has run its query again since the last call.
func (db *DB) RecomputedLast() bool {
	db.mu.Lock()
	defer db.mu.Unlock()
	recomputed := db.results.recomputed
	db.results.recomputed = false
	return recomputed
}

// Source is the way back to a whole result that Show gave.
type Source struct {
	// Query gives all its rows, with no effects.
	Query string
	// Kept is set if Query reads stored rows, which never change. Otherwise it runs the statement again.
	Kept bool
}

// Errors from Source.
var (
	ErrForgotten    = errors.New("the result is no longer held")
	ErrUnrepeatable = errors.New("the result was too large to keep, and its statement cannot safely run again")
)

// Source finds a shown result by its ID, or by LastResult.
func (db *DB) Source(id string) (Source, error) {
	db.mu.Lock()
	defer db.mu.Unlock()
	r := db.results.last
	if id != LastResult {
		r = db.results.find(id)
	}
	switch {
	case r == nil:
		return Source{}, ErrForgotten
	case r.held == nil && !r.repeatable:
		return Source{}, ErrUnrepeatable
	default:
		return Source{Query: r.query(), Kept: r.held != nil}, nil
	}
}
