package mysql

import (
	"cmp"
	"context"
	"database/sql/driver"
	"errors"
	"fmt"
	"io"
	"strconv"
	"time"

	"github.com/apache/arrow-go/v18/arrow/array"

	"scaup/internal/data/remote"
	"scaup/internal/data/remote/internal/batch"
)

// statement is one run of a query. The driver gets no context, since it would answer the end of one by
// closing the session, and leave the query running.
type statement struct {
	ctx      context.Context
	conn     session
	cancel   *batch.Canceller
	prepared driver.Stmt
	result   driver.Rows
	// inTransaction is set once a read-only statement has begun its own.
	inTransaction, ended bool

	values       []driver.Value
	buffers, row [][]byte
}

func (e *engine) Query(ctx context.Context, q remote.Query) (array.RecordReader, error) {
	dialect := e.Dialect()
	s := &statement{ctx: ctx, conn: e.conn, cancel: batch.CancelWith(ctx, e.killQuery, e.socket)}
	if err := s.start(q, dialect.IsQuery(q.SQL)); err != nil {
		s.Close()
		return nil, plainError(err)
	}
	width := len(s.result.Columns())
	if width == 0 {
		s.ended = true
		s.Close()
		return e.afterStatement(ctx, dialect.FirstWord(q.SQL))
	}
	s.values, s.buffers, s.row = make([]driver.Value, width), make([][]byte, width), make([][]byte, width)
	return batch.NewReader(ctx, columnsOf(s.result, e.zone), s, batch.Limit(dialect, q))
}

// afterStatement finds out what a statement with no result has done.
func (e *engine) afterStatement(ctx context.Context, verb string) (array.RecordReader, error) {
	changed := int64(-1)
	switch verb {
	case "SET":
		e.readZone(ctx)
	case "UPDATE", "DELETE":
		if count, err := e.lookUp(ctx, "SELECT concat(row_count())"); err == nil {
			changed, _ = strconv.ParseInt(count, 10, 64)
		}
	}
	return remote.NoResult(changed), ctx.Err()
}

func (e *engine) readZone(ctx context.Context) {
	e.zone = nil
	name, err := e.lookUp(ctx, "SELECT @@session.time_zone")
	if err != nil {
		return
	}
	if offset, err := time.Parse("-07:00", name); err == nil {
		_, seconds := offset.Zone()
		e.zone = time.FixedZone(name, seconds)
	} else {
		e.zone, _ = time.LoadLocation(name)
	}
}

func (s *statement) exec(sql string) error {
	_, err := s.conn.ExecContext(context.Background(), sql, nil)
	return err
}

func (s *statement) start(q remote.Query, isQuery bool) (err error) {
	if q.ReadOnly {
		// This fails inside the user's transaction, which START TRANSACTION would commit.
		if err := s.exec("SET TRANSACTION READ ONLY"); errorNumber(err) == transactionInProgress {
			return errors.New("a transaction is open, and cannot be made read-only. Run COMMIT or ROLLBACK on this connection first")
		} else if err != nil {
			return err
		}
		s.inTransaction = true
		if err := s.exec("START TRANSACTION READ ONLY"); err != nil {
			return err
		}
	}
	// Only a prepared statement has parameters, and gives a FLOAT with more than six digits.
	if isQuery || len(q.Args) > 0 {
		if s.prepared, err = s.conn.Prepare(q.SQL); err == nil {
			return s.startPrepared(q.Args)
		} else if errorNumber(err) != notPreparable || len(q.Args) > 0 {
			return err
		}
	}
	result, err := s.conn.QueryContext(context.Background(), q.SQL, nil)
	if err == nil {
		s.result = result
	}
	return err
}

func (s *statement) startPrepared(values []any) error {
	args := make([]driver.NamedValue, len(values))
	for i, value := range values {
		args[i] = driver.NamedValue{Ordinal: i + 1, Value: value}
	}
	result, err := s.prepared.(driver.StmtQueryContext).QueryContext(context.Background(), args)
	if err == nil {
		s.result = result
	}
	return err
}

// Next gives each value as text.
func (s *statement) Next() ([][]byte, error) {
	if err := s.result.Next(s.values); err != nil {
		if s.ended = true; errors.Is(err, io.EOF) {
			// A procedure may fail after its first result, and a killed SLEEP returns as if it had ended.
			err = cmp.Or(s.result.Close(), s.ctx.Err())
		}
		return nil, plainError(err)
	}
	for i, value := range s.values {
		switch v := value.(type) {
		case nil:
			s.row[i] = nil
			continue
		case []byte:
			s.row[i] = v
			continue
		case int64:
			s.buffers[i] = strconv.AppendInt(s.buffers[i][:0], v, 10)
		default:
			s.buffers[i] = fmt.Append(s.buffers[i][:0], v)
		}
		s.row[i] = s.buffers[i]
	}
	return s.row, nil
}

func (s *statement) Close() {
	if s.result != nil {
		if !s.ended {
			s.cancel.Soon()
		}
		_ = s.result.Close()
	}
	s.cancel.Stop()
	if s.prepared != nil {
		_ = s.prepared.Close()
	}
	if s.inTransaction {
		// A failure here closes the session.
		ctx, cancel := context.WithTimeout(context.Background(), remote.CancelTimeout)
		defer cancel()
		_, _ = s.conn.ExecContext(ctx, "ROLLBACK AND NO CHAIN NO RELEASE", nil)
	}
}
