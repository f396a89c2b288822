package postgres

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"

	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgtype"

	"scaup/internal/data/remote"
	"scaup/internal/data/remote/internal/batch"
)

// statement is one run of a query. The driver gets no context, since it would answer the end of one by
// closing the session.
type statement struct {
	conn   *pgconn.PgConn
	result *pgconn.ResultReader
	cancel *batch.Canceller
	// undo is the SQL that ends a read-only statement's transaction or savepoint.
	undo  string
	ended bool
}

func (e *engine) Query(ctx context.Context, q remote.Query) (array.RecordReader, error) {
	s := &statement{conn: e.conn, cancel: batch.CancelWith(ctx, e.conn.CancelRequest, e.conn.Conn())}
	columns, err := s.start(ctx, q, e.Dialect())
	if err == nil && len(columns) > 0 {
		return batch.NewReader(ctx, columns, s, 0)
	}
	var tag pgconn.CommandTag
	if err == nil {
		tag, err = s.result.Close()
	}
	s.ended = true
	s.Close()
	switch {
	case err != nil:
		return nil, plainError(err)
	case tag.String() == "ROLLBACK" && slices.Contains([]string{"COMMIT", "END"}, e.Dialect().FirstWord(q.SQL)):
		return nil, errors.New("a statement of the transaction had failed, so it was rolled back and nothing was committed")
	}
	return remote.NoResult(tag.RowsAffected()), nil
}

func (s *statement) start(ctx context.Context, q remote.Query, dialect remote.Dialect) ([]batch.Column, error) {
	if dialect.FirstWord(q.SQL) == "COPY" && regexp.MustCompile(`(?i)\b(FROM|TO)\s+STD(IN|OUT)\b`).MatchString(q.SQL) {
		return nil, errors.New("COPY cannot use STDIN or STDOUT here. To bring rows, run a SELECT with --save NAME")
	}
	if q.ReadOnly {
		if err := s.beginReadOnly(); err != nil {
			return nil, err
		}
	}
	values, types := parameters(q.Args)
	description, err := s.describe(q.SQL, types)
	if err != nil {
		return nil, err
	}
	columns, formats, err := s.columnsOf(description.Fields)
	if err = errors.Join(err, ctx.Err()); err != nil {
		return nil, err
	}
	// Cancelling a query after its first rows would spoil an open transaction, and the protocol's own
	// limit rules out a parallel plan.
	if q.Limit > 0 && dialect.IsQuery(q.SQL) && slices.Contains([]string{"SELECT", "WITH", "VALUES", "TABLE"}, dialect.FirstWord(q.SQL)) {
		q.SQL = fmt.Sprintf("SELECT * FROM (%s\n) AS page LIMIT %d", q.SQL, q.Limit)
	}
	s.result = s.conn.ExecParams(context.Background(), q.SQL, values, description.ParamOIDs, nil, formats)
	// Another session may have altered a table since it was described.
	sameType := func(a, b pgconn.FieldDescription) bool { return a.DataTypeOID == b.DataTypeOID }
	if fields := s.result.FieldDescriptions(); fields != nil && !slices.EqualFunc(fields, description.Fields, sameType) {
		s.cancel.Soon()
		_, _ = s.result.Close()
		return nil, errors.New("the statement's columns changed while it started. Run it again")
	}
	return columns, nil
}

func (s *statement) exec(sql string) error { return s.conn.Exec(context.Background(), sql).Close() }

// beginReadOnly uses a savepoint inside the user's transaction, which it leaves as it was.
func (s *statement) beginReadOnly() error {
	begin, undo := "BEGIN READ ONLY", "ROLLBACK"
	if s.conn.TxStatus() != 'I' {
		begin, undo = "SAVEPOINT scaup_read; SET LOCAL transaction_read_only = on", "ROLLBACK TO scaup_read; RELEASE scaup_read"
	}
	s.undo = undo
	return s.exec(begin)
}

// parameters leaves the type of text open, as that of a quoted literal is, so that it compares with a date or an enum.
func parameters(args []any) (values [][]byte, types []uint32) {
	types = make([]uint32, len(args))
	for i, arg := range args {
		values = append(values, fmt.Append([]byte{}, arg))
		switch v := arg.(type) {
		case bool:
			types[i] = pgtype.BoolOID
		case int64:
			if types[i] = pgtype.Int8OID; int64(int32(v)) == v {
				types[i] = pgtype.Int4OID
			}
		}
	}
	return values, types
}

// describe finds a statement's parameters and columns. A parameter whose place gives it no type, as in
// $name IS NULL, is text.
func (s *statement) describe(sql string, types []uint32) (*pgconn.StatementDescription, error) {
	guarded := s.conn.TxStatus() == 'T' && slices.Contains(types, 0)
	if guarded {
		if err := s.exec("SAVEPOINT scaup_describe"); err != nil {
			return nil, err
		}
	}
	for {
		description, err := s.conn.Prepare(context.Background(), "", sql, types)
		untyped := untypedParameter(err)
		if untyped < 0 || untyped >= len(types) || types[untyped] != 0 {
			if guarded && err == nil {
				err = s.exec("RELEASE scaup_describe")
			}
			return description, err
		}
		if types[untyped] = pgtype.TextOID; guarded {
			if err := s.exec("ROLLBACK TO scaup_describe"); err != nil {
				return nil, err
			}
		}
	}
}

// untypedParameter returns the index of the parameter whose type the server could not determine, or -1.
func untypedParameter(err error) int {
	failure, ok := errors.AsType[*pgconn.PgError](err)
	if !ok || failure.Code != "42P18" {
		return -1
	}
	number, _ := strconv.Atoi(regexp.MustCompile(`\d+`).FindString(failure.Message))
	return number - 1
}

func (s *statement) Next() ([][]byte, error) {
	if s.result.NextRow() {
		return s.result.Values(), nil
	}
	s.ended = true
	_, err := s.result.Close()
	return nil, plainError(err)
}

func (s *statement) Close() {
	if !s.ended {
		s.cancel.Soon()
		_, _ = s.result.Close()
	}
	s.cancel.Stop()
	if s.undo == "" || s.conn.TxStatus() == 'I' {
		return
	}
	// A failure here closes the session, or finds the user's transaction already failed.
	ctx, cancel := context.WithTimeout(context.Background(), remote.CancelTimeout)
	defer cancel()
	_ = s.conn.Exec(ctx, s.undo).Close()
}
