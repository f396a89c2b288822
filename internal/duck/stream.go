package duck

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	capi "github.com/duckdb/duckdb-go-bindings"

	"scaup/internal/sql"
	"scaup/internal/table"
)

// stream is an open result. No other statement may run until it is closed.
type stream struct {
	db        *DB
	ctx       context.Context
	statement *sql.Statement
	result    capi.Result
	// selects is set for a query, as opposed to a statement that may also return rows.
	selects bool
	// expanded is set if DuckDB ran several statements for this one, as it does for PIVOT without IN.
	expanded bool
	// begun counts those of DuckDB's statements that have started to run, of planned in all.
	begun, planned int
	// last is what is known of the latest of them.
	last executed
	// unprepared is set if the next one failed before it could start.
	unprepared bool
	stop       func()
}

// start runs a statement, or several, up to the first rows of the last. The caller holds db.mu.
func (db *DB) start(ctx context.Context, statement *sql.Statement, args []any) (*stream, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if strings.ContainsRune(statement.Text, 0) {
		return nil, errors.New("the SQL holds a NUL character, at which DuckDB would stop reading. Write chr(0) instead")
	}
	if len(args) == 0 {
		var err error
		if statement, err = db.resolveVariables(ctx, statement); err != nil {
			return nil, err
		}
	}
	s := &stream{db: db, ctx: ctx, statement: statement, stop: db.interruptOn(ctx)}
	db.running.Store(&activity{ctx: ctx, since: time.Now()})
	if err := s.run(args); err != nil {
		s.close()
		return nil, err
	}
	return s, nil
}

func (s *stream) run(args []any) error {
	var statements capi.ExtractedStatements
	count := capi.ExtractStatements(s.db.conn, s.statement.Text, &statements)
	defer capi.DestroyExtracted(&statements)
	if count == 0 {
		if message := capi.ExtractStatementsError(statements); message != "" {
			return s.failure(message)
		}
		return errors.New("there is no SQL to run")
	}
	s.planned, s.expanded = int(count), count > 1
	for i := range count - 1 {
		if err := s.execute(statements, i, nil, capi.ExecutePrepared); err != nil {
			return err
		}
		capi.DestroyResult(&s.result)
	}
	// DuckDB marks this call as deprecated, but its C API has no other that streams, so the version is pinned.
	return s.execute(statements, count-1, args, capi.ExecutePreparedStreaming)
}

func (s *stream) execute(statements capi.ExtractedStatements, index capi.IdxT, args []any,
	run func(capi.PreparedStatement, *capi.Result) capi.State,
) error {
	var prepared capi.PreparedStatement
	defer capi.DestroyPrepare(&prepared)
	if capi.PrepareExtractedStatement(s.db.conn, statements, index, &prepared) == capi.StateError {
		s.unprepared = true
		return s.failure(capi.PrepareError(prepared))
	}
	for i, arg := range args {
		if err := bind(prepared, capi.IdxT(i+1), arg); err != nil {
			return err
		}
	}
	s.begun++
	s.last.kind = capi.PreparedStatementType(prepared)
	s.selects = s.last.kind == capi.StatementTypeSelect
	if run(prepared, &s.result) != capi.StateSuccess {
		return s.failure(capi.ResultError(&s.result))
	}
	return nil
}

func bind(prepared capi.PreparedStatement, index capi.IdxT, arg any) error {
	var state capi.State
	switch v := arg.(type) {
	case nil:
		state = capi.BindNull(prepared, index)
	case string:
		state = capi.BindVarchar(prepared, index, v)
	case bool:
		state = capi.BindBoolean(prepared, index, v)
	case int:
		state = capi.BindInt64(prepared, index, int64(v))
	case int64:
		state = capi.BindInt64(prepared, index, v)
	case float64:
		state = capi.BindDouble(prepared, index, v)
	case []byte:
		state = capi.BindBlob(prepared, index, v)
	case time.Time:
		state = capi.BindTimestamp(prepared, index, capi.NewTimestamp(v.UnixMicro()))
	default:
		return fmt.Errorf("cannot bind a %T", arg)
	}
	if state == capi.StateError {
		return fmt.Errorf("cannot bind parameter %d: it is missing from the SQL, or its text is not UTF-8", index)
	}
	return nil
}

// next returns a chunk that the caller destroys, or a nil one at the end.
func (s *stream) next() (capi.DataChunk, error) {
	chunk := capi.FetchChunk(s.result)
	if chunk.Ptr == nil {
		if message := capi.ResultError(&s.result); message != "" {
			return chunk, s.failure(message)
		}
	}
	return chunk, nil
}

// each lends fn every remaining chunk.
func (s *stream) each(fn func(capi.DataChunk) error) error {
	for {
		chunk, err := s.next()
		if chunk.Ptr == nil {
			return err
		}
		err = fn(chunk)
		capi.DestroyDataChunk(&chunk)
		if err != nil {
			return err
		}
	}
}

func (s *stream) returnsRows() bool {
	return capi.ResultReturnType(s.result) == capi.ResultTypeQueryResult
}

// shape describes the result's columns. The caller releases it.
func (s *stream) shape() shape {
	var sh shape
	for i := range capi.ColumnCount(&s.result) {
		sh.add(capi.ColumnName(&s.result, i), capi.ColumnLogicalType(&s.result, i))
	}
	return sh
}

func (s *stream) failure(message string) error {
	s.last.failed = true
	if err := s.ctx.Err(); err != nil {
		return err
	}
	return parseError(message, s.statement.Text)
}

// close may be called again.
func (s *stream) close() {
	if s.stop == nil {
		return
	}
	capi.DestroyResult(&s.result)
	s.stop()
	s.stop = nil
	s.db.running.Store(nil)
	s.noteEffects()
}

// noteEffects tells the DB of each statement in the text that may have run. DuckDB runs some as several,
// so unless the counts agree, it is not known which of several statements failed.
func (s *stream) noteEffects() {
	parts := s.statement.Split()
	for i, part := range parts[:min(s.begun, len(parts))] {
		e := executed{Statement: part}
		if len(parts) == 1 || len(parts) == s.planned && i == s.begun-1 && !s.unprepared {
			e.kind, e.failed, e.noRows = s.last.kind, s.last.failed, s.last.noRows
		}
		s.db.note(s.ctx, e)
	}
}

// shape is a result's columns, for people and for DuckDB.
type shape struct {
	columns []table.Column
	types   []capi.LogicalType
}

func (sh *shape) add(name string, logical capi.LogicalType) {
	sh.columns = append(sh.columns, table.Column{Name: name, Type: typeName(logical)})
	sh.types = append(sh.types, logical)
}

func (sh *shape) release() {
	for i := range sh.types {
		capi.DestroyLogicalType(&sh.types[i])
	}
}
