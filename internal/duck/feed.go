package duck

import (
	"fmt"
	"strings"

	capi "github.com/duckdb/duckdb-go-bindings"
	"github.com/google/uuid"

	"scaup/internal/sql/sqltext"
	"scaup/internal/table"
)

// feedFunction is the table function through which SQL reads rows that Go holds.
const feedFunction = "scaup_rows"

type feed struct {
	shape
	// rows is negative if unknown.
	rows int
	// open starts a scan. Its result fills a chunk at each call, and leaves it empty at the end.
	open func() func(out capi.DataChunk) error
}

// addFeed returns the SQL that reads f until remove is called.
func (db *DB) addFeed(f *feed) (from string, remove func()) {
	id := uuid.NewString()
	db.feeds[id] = f
	return feedCall(id), func() { delete(db.feeds, id) }
}

func feedCall(id string) string { return feedFunction + "(" + sqltext.Literal(id) + ")" }

func (db *DB) registerFeeds() {
	function := capi.CreateTableFunction()
	defer capi.DestroyTableFunction(&function)
	text := capi.CreateLogicalType(capi.TypeVarchar)
	defer capi.DestroyLogicalType(&text)
	capi.TableFunctionSetName(function, feedFunction)
	capi.TableFunctionAddParameter(function, text)
	capi.TableFunctionSetExtraInfo(function, lend(db), releaseCallback)
	capi.TableFunctionSetBind(function, feedBindCallback)
	capi.TableFunctionSetInit(function, feedInitCallback)
	capi.TableFunctionSetFunction(function, feedScanCallback)
	capi.RegisterTableFunction(db.conn, function)
	capi.AddReplacementScan(db.database, replaceTableCallback, lend(db), releaseCallback)
}

// bindFeed runs while a statement is planned, so its caller holds db.mu.
func bindFeed(info capi.BindInfo) {
	db := borrow[*DB](capi.BindGetExtraInfo(info))
	parameter := capi.BindGetParameter(info, 0)
	defer capi.DestroyValue(&parameter)
	var f *feed
	if !capi.IsNullValue(parameter) {
		id := capi.GetVarchar(parameter)
		if f = db.feeds[id]; f == nil {
			f = db.results.feed(id)
		}
	}
	if f == nil {
		capi.BindSetError(info, "An earlier result is no longer held. Run its cell again, with name << QUERY to keep it.")
		return
	}
	for i, name := range distinctNames(f.columns) {
		capi.BindAddResultColumn(info, name, f.types[i])
	}
	if f.rows >= 0 {
		capi.BindSetCardinality(info, capi.IdxT(f.rows), true)
	}
	capi.BindSetBindData(info, lend(f), releaseCallback)
}

func initFeed(info capi.InitInfo) {
	capi.InitSetInitData(info, lend(borrow[*feed](capi.InitGetBindData(info)).open()), releaseCallback)
}

func scanFeed(info capi.FunctionInfo, out capi.DataChunk) {
	fill := borrow[func(capi.DataChunk) error](capi.FunctionGetInitData(info))
	if err := contain(func() error { return fill(out) }); err != nil {
		capi.FunctionSetError(info, err.Error())
	}
}

// contain turns a panic into an error, since none may unwind through DuckDB's frames.
func contain(fn func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("internal error: %v", cause)
		}
	}()
	return fn()
}

// distinctNames numbers repeated names as DuckDB does for a subquery: a, a_1.
func distinctNames(columns []table.Column) []string {
	names := make([]string, len(columns))
	taken := map[string]bool{"": true}
	// numbered holds the last number that each name was given, so that a repeat does not count from 1 again.
	numbered := map[string]int{}
	for i, column := range columns {
		key := strings.ToLower(column.Name)
		for names[i] = column.Name; taken[strings.ToLower(names[i])]; {
			numbered[key]++
			names[i] = fmt.Sprintf("%s_%d", column.Name, numbered[key])
		}
		taken[strings.ToLower(names[i])] = true
	}
	return names
}
