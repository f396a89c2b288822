package bridge

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/ipc"

	"scaup/internal/data/remote"
)

// queryRequest has the child run a statement. With no SQL it lists columns, as remote.GroupColumns takes them.
type queryRequest struct {
	// SQL is the statement's text, cut at each parameter.
	SQL  []string `json:"sql"`
	Args []any    `json:"args"`
	// Limit, unless 0, is how many rows the child reads.
	Limit int `json:"limit"`
	// Reads is set for any query, Selects for a SELECT, and Counts for a statement that only counts the rows it changes.
	Reads   bool `json:"reads"`
	Selects bool `json:"selects"`
	Counts  bool `json:"counts"`
	// CursorRows, unless 0, asks for DECLARE, and for so many rows in each FETCH.
	CursorRows int `json:"cursor_rows"`
	// Commit ends the transaction that a driver with no autocommit has begun.
	Commit bool `json:"commit"`
}

// bracket is the statements that go before a query and after it.
type bracket struct{ begin, end []string }

func (e *engine) Query(ctx context.Context, q remote.Query) (array.RecordReader, error) {
	reads := q.SQL == "" || e.Dialect().IsQuery(q.SQL)
	r := e.requestFor(q, reads)
	around, err := e.bracketFor(q, r)
	if err == nil {
		err = e.refuseFailedCommit(ctx, q.SQL)
	}
	if err != nil {
		return nil, err
	}
	for _, sql := range around.begin {
		if err := e.exec(ctx, sql); err != nil {
			e.checkSession(ctx)
			return nil, err
		}
	}
	after := transactionAfter(q.SQL, e.inTransaction)
	r.Commit = !after && around.begin == nil
	reply := e.child.call(ctx, request{Query: &r})
	end := func() (outcome, error) {
		outcome, err := reply.finish()
		// A BEGIN that fails starts nothing, but a COMMIT that fails still ends the transaction.
		e.inTransaction = after && (err == nil || e.inTransaction)
		e.endBracket(ctx, around)
		if err != nil {
			e.checkSession(ctx)
		}
		return outcome, cmp.Or(err, ctx.Err())
	}
	return readResult(reply, reads, end)
}

// readResult calls end once, when the rows have ended or are released.
func readResult(reply *reply, reads bool, end func() (outcome, error)) (array.RecordReader, error) {
	rows, unreadable := ipc.NewReader(reply)
	if unreadable != nil {
		sent := reply.hasRows
		outcome, err := end()
		if err == nil && sent {
			err = unreadable
		}
		if err != nil {
			return nil, err
		}
		return remote.NoResult(outcome.Changed), nil
	}
	ended := false
	next := func() (arrow.RecordBatch, error) {
		if rows.Next() {
			rows.RecordBatch().Retain()
			return rows.RecordBatch(), nil
		}
		ended = true
		_, err := end()
		return nil, cmp.Or(err, rows.Err())
	}
	return remote.NewReader(rows.Schema(), next, func() {
		defer rows.Release()
		if ended {
			return
		}
		if reads {
			reply.cancel.Soon()
		}
		_, _ = end()
	}), nil
}

func (e *engine) requestFor(q remote.Query, reads bool) queryRequest {
	first := e.Dialect().FirstWord(q.SQL)
	r := queryRequest{Args: q.Args, Reads: reads, Selects: reads && slices.Contains([]string{"SELECT", "WITH", "VALUES", "TABLE", "FROM"}, first)}
	r.Counts = (first == "UPDATE" || first == "DELETE" || first == "MERGE") && !regexp.MustCompile(`(?i)\b(RETURNING|OUTPUT)\b`).MatchString(q.SQL)
	if reads {
		r.Limit = q.Limit
	}
	switch {
	case e.vendor.endsMerge && regexp.MustCompile(`(?i)\bMERGE\b`).MatchString(q.SQL) && !strings.HasSuffix(q.SQL, ";"):
		q.SQL += ";"
	case !r.Selects:
	case q.Limit > 0 && e.vendor.limitsPages:
		q.SQL = fmt.Sprintf("SELECT * FROM (%s\n) AS page LIMIT %d", q.SQL, q.Limit)
	case e.route == alchemy || len(q.Args) > 0:
		// Without parameters, ADBC's driver streams through COPY, which is faster.
		r.CursorRows = e.vendor.cursorRows
	}
	if q.SQL != "" {
		r.SQL = strings.Split(q.SQL, "\x00")
	}
	return r
}

func (e *engine) bracketFor(q remote.Query, r queryRequest) (bracket, error) {
	switch v := e.vendor; {
	case q.ReadOnly && !e.inTransaction:
		return v.readOnly, nil
	case q.ReadOnly && v.readOnly.begin != nil && v.readOnlyWithin.begin == nil:
		return bracket{}, errors.New("an open transaction cannot be made read-only. COMMIT or ROLLBACK on this connection first")
	case q.ReadOnly:
		return v.readOnlyWithin, nil
	case r.CursorRows > 0 && !e.inTransaction:
		return bracket{[]string{"BEGIN"}, []string{"COMMIT"}}, nil
	}
	return bracket{}, nil
}

// endBracket gives up a session that it cannot put back as it was.
func (e *engine) endBracket(ctx context.Context, around bracket) {
	for _, sql := range around.end {
		if e.execAnyway(ctx, sql) != nil {
			e.child.kill()
		}
	}
}

// checkSession follows a failed statement, whose error does not say whether the session went with it.
func (e *engine) checkSession(ctx context.Context) {
	if e.probes && (!e.inTransaction || !e.vendor.failsTransaction) && e.execAnyway(ctx, e.vendor.probe()) != nil {
		e.child.kill()
	}
}

// refuseFailedCommit catches the COMMIT that a server would turn into a ROLLBACK in silence.
func (e *engine) refuseFailedCommit(ctx context.Context, sql string) error {
	first := e.Dialect().FirstWord(sql)
	if !e.inTransaction || !e.vendor.failsTransaction || first != "COMMIT" && first != "END" || e.exec(ctx, e.vendor.probe()) == nil {
		return nil
	}
	e.inTransaction = false
	e.endBracket(ctx, bracket{end: []string{"ROLLBACK"}})
	return errors.New("a statement of the transaction had failed, so it was rolled back and nothing was committed")
}

// transactionAfter tells whether one is open once a statement has run. Drivers have no common way to ask.
func transactionAfter(sql string, open bool) bool {
	if open {
		ends := regexp.MustCompile(`(?i)^(COMMIT|ROLLBACK|END|ABORT)\b`).MatchString(sql)
		return !ends || regexp.MustCompile(`(?i)\b(TO|AND\s+CHAIN)\b`).MatchString(sql)
	}
	// BEGIN also opens a block of code.
	return regexp.MustCompile(`(?i)^(START\s+TRANSACTION\b|BEGIN($|\s+(TRAN|TRANSACTION|WORK|ISOLATION|READ|NAME|DEFERRED|IMMEDIATE|EXCLUSIVE)\b))`).MatchString(sql)
}

// exec runs a statement of scaup's own, and drops its rows.
func (e *engine) exec(ctx context.Context, sql string) error {
	_, err := e.child.call(ctx, request{Query: &queryRequest{SQL: []string{sql}}}).finish()
	return err
}

// execAnyway is exec for clearing up, which goes on after ctx has ended.
func (e *engine) execAnyway(ctx context.Context, sql string) error {
	limited, cancel := context.WithTimeout(context.WithoutCancel(ctx), clearUpTime)
	defer cancel()
	return e.exec(limited, sql)
}

// clearUpTime allows for a warehouse, where even SELECT 1 is a job that waits in a queue.
const clearUpTime = 5 * remote.CancelTimeout
