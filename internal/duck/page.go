package duck

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"time"

	capi "github.com/duckdb/duckdb-go-bindings"

	"scaup/internal/sql"
	"scaup/internal/sql/sqltext"
	"scaup/internal/table"
)

const (
	// countBudget is how long a result is counted once its page is full.
	countBudget = 500 * time.Millisecond
	// cheapStart is how soon a query must give its first rows to be worth running again as count(*).
	cheapStart = 50 * time.Millisecond
	// smallResult rows are read even where counting again would be quicker, so that they can be kept.
	smallResult = 10_000
	// maxKeptBytes bounds one kept result.
	maxKeptBytes = 64 << 20
)

// maxUntimedCount takes countBudget's place when timings are off. It is a variable so that a test can reach it.
var maxUntimedCount int64 = 1_000_000_000

// Result is the outcome of one statement.
type Result struct {
	// Table is nil for a statement that returns no rows, such as CREATE TABLE.
	*table.Table
	// Changed is how many rows an INSERT, UPDATE or DELETE touched, or -1.
	Changed int64
	// ReadLast is set if the statement named the last result, _.
	ReadLast bool
}

type pageOptions struct {
	limit int
	// remember keeps the result as _, and cut shortens its long values.
	remember, cut bool
}

// Page runs one statement and returns its first limit rows with the total, or a lower bound where counting
// takes too long. A statement with effects runs once and to its end.
func (db *DB) Page(ctx context.Context, text string, limit int) (*Result, error) {
	statement := sql.Analyze(text)
	if err := db.enter(ctx, statement); err != nil {
		return nil, err
	}
	defer db.mu.Unlock()
	return db.page(ctx, statement, pageOptions{limit: limit})
}

// Show is Page for a result that the user sees: it becomes _, and Source knows it by its ID.
func (db *DB) Show(ctx context.Context, text string, limit int) (*Result, error) {
	return db.ShowStatement(ctx, sql.Analyze(text), limit)
}

// ShowStatement is Show for a caller that has a use of its own for the statement's analysis.
func (db *DB) ShowStatement(ctx context.Context, statement *sql.Statement, limit int) (*Result, error) {
	if err := db.enter(ctx, statement); err != nil {
		return nil, err
	}
	defer db.mu.Unlock()
	return db.page(ctx, statement, pageOptions{limit: limit, remember: true})
}

func (db *DB) page(ctx context.Context, statement *sql.Statement, options pageOptions) (*Result, error) {
	if err := db.refuseFailedCommit(ctx, statement); err != nil {
		return nil, err
	}
	began := time.Now()
	traits, err := db.traits(ctx, statement)
	if err != nil {
		return nil, err
	}
	if options.cut {
		if statement, err = db.withShortValues(ctx, statement); err != nil {
			return nil, err
		}
	}
	lastUses := db.results.lastUses
	s, err := db.start(ctx, statement, nil)
	if err != nil {
		return nil, err
	}
	defer s.close()
	usesLast := db.results.lastUses > lastUses
	if !s.returnsRows() {
		changed, err := s.changedRows()
		return &Result{Changed: changed, ReadLast: usesLast}, err
	}
	origin := db.results.originOf(statement, traits, usesLast)
	traits.Blocking = traits.Blocking || usesLast && !db.results.last.holdsRows()
	traits.SideEffects = traits.SideEffects || !s.selects
	traits.Volatile = traits.Volatile || traits.SideEffects || s.expanded

	r := &pageReader{stream: s, held: &heldRows{shape: s.shape(), cut: options.cut}, limit: options.limit}
	table, err := r.table(traits, began)
	if err != nil || !options.remember || !r.keptAll() {
		r.held.release()
		r.held = nil
	}
	if err != nil {
		return nil, err
	}
	if options.remember {
		table.ID = db.results.newID(statement.Text, table)
		db.results.remember(&shownResult{id: table.ID, held: r.held, sql: db.results.standalone(statement.Text, usesLast),
			repeatable: !traits.Volatile, preview: previewOf(table, time.Since(began)), origin: origin})
		db.results.last.fingerprint = db.noteShown(ctx, statement, db.results.last.sql)
	}
	return &Result{Table: table, Changed: -1, ReadLast: usesLast}, nil
}

func (s *stream) changedRows() (int64, error) {
	changed := int64(-1)
	counts := capi.ResultReturnType(s.result) == capi.ResultTypeChangedRows
	err := s.each(func(chunk capi.DataChunk) error {
		if counts && rowsIn(chunk) > 0 {
			changed = at[int64](viewOf(capi.DataChunkGetVector(chunk, 0)), 0)
		}
		return nil
	})
	s.last.noRows = changed == 0 && s.statement.Begins("INSERT", "UPDATE", "DELETE", "MERGE", "TRUNCATE")
	return changed, err
}

// pageReader holds a result on its way to becoming a page.
type pageReader struct {
	*stream
	held  *heldRows
	limit int
	seen  int64
	ended bool
}

func (r *pageReader) keptAll() bool {
	return r.ended && int64(r.held.rows) == r.seen && r.held.bytes <= maxKeptBytes
}

func (r *pageReader) table(traits sql.Traits, began time.Time) (*table.Table, error) {
	if err := r.readWhile(func() bool { return r.seen <= int64(r.limit) }); err != nil {
		return nil, err
	}
	total, exact, err := r.count(traits, time.Since(began))
	if err != nil {
		return nil, err
	}
	r.close()
	table := &table.Table{Columns: r.held.columns, Rows: total, Exact: exact, Elapsed: r.db.Elapsed(began)}
	return table, r.db.fillPage(r.ctx, table, r.held, r.limit)
}

// fillPage gives table the first rows of held, as text and as Arrow.
func (db *DB) fillPage(ctx context.Context, table *table.Table, held *heldRows, limit int) (err error) {
	if table.Cells, err = db.textOf(ctx, held, limit); err != nil {
		return err
	}
	table.Arrow, err = db.arrowOf(held, table.Cells)
	return err
}

// count finds the total. A cheap query is counted again, since DuckDB then skips its columns and uses
// every core. Any other is read on, so that its work is done once.
func (r *pageReader) count(traits sql.Traits, firstRows time.Duration) (total int64, exact bool, err error) {
	if r.ended || traits.SideEffects {
		err = r.readWhile(func() bool { return true })
		return r.seen, true, err
	}
	if !r.db.Timings() {
		return r.countUntimed(traits)
	}
	budget, cancel := context.WithTimeout(r.ctx, countBudget)
	defer cancel()
	// An interrupt would abort the user's transaction, so inside one the budget is only checked between chunks.
	mayInterrupt := !r.db.inTransaction || r.db.readOnly
	recount := mayInterrupt && !traits.Volatile && (!traits.Blocking || firstRows < cheapStart)
	// A second run would repeat the work before the first rows, so reading on may take as long.
	patience := time.Now()
	if traits.Blocking {
		patience = patience.Add(firstRows)
	}
	stop := func() {}
	if mayInterrupt {
		stop = r.db.interruptOn(budget)
	}
	err = r.readWhile(func() bool {
		return budget.Err() == nil && (!recount || r.seen <= smallResult || time.Now().Before(patience))
	})
	stop()
	total, exact = r.seen, r.ended
	if err == nil && !r.ended && recount {
		r.close()
		var counted int64
		if counted, err = r.db.countRows(budget, r.statement.Text); err == nil {
			total, exact = counted, true
		}
	}
	if r.ctx.Err() == nil && budget.Err() != nil && isInterrupt(err) {
		return total, false, r.db.renewReadOnly(r.ctx, r.stream)
	}
	return total, exact, err
}

// countUntimed makes count's choices with no look at the clock.
func (r *pageReader) countUntimed(traits sql.Traits) (total int64, exact bool, err error) {
	readOn := traits.Volatile || traits.Blocking
	err = r.readWhile(func() bool { return r.seen <= smallResult || readOn && r.seen <= maxUntimedCount })
	if total = r.seen; err == nil && !r.ended && !readOn {
		r.close()
		total, err = r.db.countRows(r.ctx, fmt.Sprintf("FROM %s LIMIT %d", sqltext.Subquery(r.statement.Text), maxUntimedCount+1))
	}
	return min(total, maxUntimedCount), total <= maxUntimedCount, err
}

func isInterrupt(err error) bool {
	var failure *Error
	return errors.Is(err, context.DeadlineExceeded) || errors.As(err, &failure) && failure.Kind == "INTERRUPT"
}

func (r *pageReader) readWhile(more func() bool) error {
	for !r.ended && more() {
		chunk, err := r.next()
		switch {
		case err != nil:
			return err
		case chunk.Ptr == nil:
			r.ended = true
		case r.held.rows < r.limit || r.held.bytes <= maxKeptBytes:
			r.seen += int64(rowsIn(chunk))
			r.held.add(chunk)
		default:
			r.seen += int64(rowsIn(chunk))
			capi.DestroyDataChunk(&chunk)
		}
	}
	return nil
}

func (db *DB) countRows(ctx context.Context, query string) (int64, error) {
	counted, err := db.query(ctx, "SELECT system.main.count_star() FROM "+sqltext.Subquery(query))
	if err != nil {
		return 0, err
	}
	return strconv.ParseInt(counted.Cells[0][0].Text, 10, 64)
}
