package duck

import (
	"context"
	"fmt"
	"strings"

	capi "github.com/duckdb/duckdb-go-bindings"

	"scaup/internal/duck/guard"
)

// scalarFunction is a SQL function written in Go. It fills out with a value for each row of in.
type scalarFunction interface {
	apply(in capi.DataChunk, out capi.Vector) error
}

type textFunction struct {
	db *DB
	fn func(context.Context, []string) ([]string, error)
	// harmless lets a guarded query reach the function through a view.
	harmless bool
}

// RegisterText adds a SQL function from text to text. fn gets up to 2,048 values at once, never a NULL,
// possibly from several threads, and may not use db. It counts as having effects, and the guard refuses it.
func (db *DB) RegisterText(name string, fn func(ctx context.Context, texts []string) ([]string, error)) error {
	return db.register(name, textFunction{db: db, fn: fn})
}

// RegisterLookup is RegisterText for a function that only reads the session, and so may stand behind a granted view.
func (db *DB) RegisterLookup(name string, fn func(ctx context.Context, texts []string) ([]string, error)) error {
	return db.register(name, textFunction{db: db, fn: fn, harmless: true})
}

func (db *DB) register(name string, f textFunction) error {
	db.mu.Lock()
	defer db.mu.Unlock()
	function := capi.CreateScalarFunction()
	defer capi.DestroyScalarFunction(&function)
	text := capi.CreateLogicalType(capi.TypeVarchar)
	defer capi.DestroyLogicalType(&text)
	capi.ScalarFunctionSetName(function, name)
	capi.ScalarFunctionAddParameter(function, text)
	capi.ScalarFunctionSetReturnType(function, text)
	// Otherwise planning, even for EXPLAIN, would call it.
	capi.ScalarFunctionSetVolatile(function)
	capi.ScalarFunctionSetExtraInfo(function, lend(f), releaseCallback)
	capi.ScalarFunctionSetFunction(function, scalarFunctionCallback)
	if capi.RegisterScalarFunction(db.conn, function) == capi.StateError {
		return fmt.Errorf("DuckDB refused the function %s", name)
	}
	db.functions = append(db.functions, name)
	return nil
}

func callScalarFunction(info capi.FunctionInfo, in capi.DataChunk, out capi.Vector) {
	function := borrow[scalarFunction](capi.ScalarFunctionGetExtraInfo(info))
	if err := contain(func() error { return function.apply(in, out) }); err != nil {
		capi.ScalarFunctionSetError(info, err.Error())
	}
}

func (f textFunction) apply(in capi.DataChunk, out capi.Vector) error {
	now := f.db.running.Load()
	if now == nil {
		return context.Canceled
	}
	if now.ctx.Value(restrictedKey{}) != nil && !f.harmless {
		return &guard.Refusal{Reason: "a function that calls a model may not run here."}
	}
	argument := viewOf(capi.DataChunkGetVector(in, 0))
	capi.VectorEnsureValidityWritable(out)
	var texts []string
	var rows []capi.IdxT
	for row := range rowsIn(in) {
		if argument.isNull(row) {
			capi.ValiditySetRowInvalid(capi.VectorGetValidity(out), capi.IdxT(row))
			continue
		}
		texts, rows = append(texts, argument.text(row)), append(rows, capi.IdxT(row))
	}
	results, err := f.fn(now.ctx, texts)
	if err != nil {
		return err
	}
	for i, row := range rows {
		capi.VectorAssignStringElement(out, row, strings.ToValidUTF8(results[i], "\uFFFD"))
	}
	return nil
}
