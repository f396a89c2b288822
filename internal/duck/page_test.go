package duck

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/ipc"

	"scaup/internal/sql"
	"scaup/internal/table"
)

func openWith(t *testing.T, setup string) *DB {
	t.Helper()
	t.Setenv("SCAUP_OFFLINE", "1")
	db, err := Open()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = db.Close() })
	if setup != "" {
		run(t, db, setup)
	}
	return db
}

func run(t *testing.T, db *DB, sql string) {
	t.Helper()
	if err := db.Exec(t.Context(), sql); err != nil {
		t.Fatalf("%s: %v", sql, err)
	}
}

func show(t *testing.T, db *DB, sql string) *Result {
	t.Helper()
	result, err := db.Show(t.Context(), sql, 50)
	if err != nil {
		t.Fatalf("%s: %v", sql, err)
	}
	return result
}

func rowsOf(t *testing.T, db *DB, sql string) [][]table.Cell {
	t.Helper()
	table, err := db.Query(t.Context(), sql)
	if err != nil {
		t.Fatalf("%s: %v", sql, err)
	}
	return table.Cells
}

func scalar(t *testing.T, db *DB, sql string) string {
	t.Helper()
	return rowsOf(t, db, sql)[0][0].Text
}

const everyType = `SELECT *, '{"k": 1}'::JSON AS j, [1, 2]::VARIANT AS v, INTERVAL 3000000 HOURS AS long, 'infinity'::DATE AS never
	FROM test_all_types()`

func TestEveryTypeShowsAsItsCastToText(t *testing.T) {
	db := openWith(t, "SET TimeZone = 'Asia/Kolkata'")
	want := rowsOf(t, db, "SELECT COLUMNS(*)::VARCHAR FROM ("+everyType+")")
	for _, query := range []string{everyType, "FROM _"} {
		got := show(t, db, query)
		for i, row := range want {
			for j, cell := range row {
				if got.Cells[i][j] != cell {
					t.Errorf("%s: %s is %+v, want %+v", query, got.Columns[j].Name, got.Cells[i][j], cell)
				}
			}
		}
	}
}

func TestArrowFormHoldsTheShownValues(t *testing.T) {
	db := openWith(t, "")
	shown := show(t, db, everyType)
	reader, err := ipc.NewReader(bytes.NewReader(shown.Arrow))
	if err != nil {
		t.Fatal(err)
	}
	defer reader.Release()
	if _, err := db.StoreArrow(t.Context(), "back", reader); err != nil {
		t.Fatal(err)
	}
	for i, row := range rowsOf(t, db, "FROM back") {
		for j, cell := range row {
			// Arrow names a tuple's fields, and has no time zone finer than microseconds.
			if name := shown.Columns[j].Name; cell != shown.Cells[i][j] && name != "tuple" {
				t.Errorf("%s came back as %+v, not %+v", name, cell, shown.Cells[i][j])
			}
		}
	}
}

func TestKeptRowsSurviveEveryWayOfReadingThem(t *testing.T) {
	const source = `SELECT range i, repeat('x', 20) || range s, [range, NULL] l, {'d': range::DECIMAL(9, 1)} d FROM range(5000)`
	db := openWith(t, "")
	show(t, db, source)
	for _, read := range []string{"FROM _ LIMIT 3", "FROM _ WHERE i % 2 = 0", "FROM _ OFFSET 2050", "SELECT unnest(l) FROM _"} {
		rowsOf(t, db, read)
		if n := scalar(t, db, "SELECT count(*) FROM ("+source+" EXCEPT FROM _)"); n != "0" {
			t.Errorf("%s rows were lost after %s", n, read)
		}
	}
}

func TestArrowRoundTripAcrossBatches(t *testing.T) {
	const source = `SELECT range i, 'row ' || range s, [range] l, CASE WHEN range % 3 = 0 THEN {'a': range} END n FROM range(7000)`
	db := openWith(t, "")
	var batches []arrow.RecordBatch
	err := db.EachArrow(t.Context(), source, func(b arrow.RecordBatch) error {
		batches = append(batches, b.NewSlice(0, 7), b.NewSlice(7, b.NumRows()))
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	reader, _ := array.NewRecordReader(batches[0].Schema(), batches)
	if _, err := db.StoreArrow(t.Context(), "back", reader); err != nil {
		t.Fatal(err)
	}
	if !slices.EqualFunc(rowsOf(t, db, "FROM back"), rowsOf(t, db, source), slices.Equal) {
		t.Error("the rows changed")
	}
}

func TestEndlessResultGivesAPageAndALowerBound(t *testing.T) {
	for _, setup := range []string{"", "BEGIN; CREATE TABLE kept (i INT)"} {
		db := openWith(t, setup)
		got := show(t, db, "FROM range(10_000_000_000_000)")
		if len(got.Cells) != 50 || got.Exact || got.Rows <= 50 {
			t.Errorf("%d rows shown of %d, exact %v", len(got.Cells), got.Rows, got.Exact)
		}
		if setup != "" {
			run(t, db, "COMMIT; FROM kept")
		}
	}
}

func TestPlainFilterIsCountedExactly(t *testing.T) {
	db := openWith(t, "CREATE TABLE t AS FROM range(1_000_000)")
	if got := show(t, db, "FROM t WHERE range >= 10 -- a comment"); !got.Exact || got.Rows != 999_990 {
		t.Errorf("%d rows, exact %v", got.Rows, got.Exact)
	}
}

func TestEffectsRunOnceAndToTheEnd(t *testing.T) {
	const rows = 300_000
	for _, sql := range []string{
		"SELECT nextval('s') FROM t",
		"FROM numbered",
		"SELECT next_id() FROM t",
		"INSERT INTO t SELECT nextval('s') FROM t RETURNING *",
		"WITH x AS (UPDATE t SET range = nextval('s') RETURNING *) FROM x",
	} {
		db := openWith(t, fmt.Sprintf(`CREATE SEQUENCE s; CREATE TABLE t AS FROM range(%d);
			CREATE MACRO next_id() AS nextval('s'); CREATE VIEW numbered AS SELECT next_id() FROM t`, rows))
		got := show(t, db, sql)
		if drawn := scalar(t, db, "SELECT currval('s')"); drawn != fmt.Sprint(rows) || got.Rows != rows || !got.Exact {
			t.Errorf("%s drew %s numbers for %d rows", sql, drawn, got.Rows)
		}
	}
}

func TestTextFunctionSeesEachValueOnce(t *testing.T) {
	db := openWith(t, "")
	var calls atomic.Int64
	err := db.RegisterText("shout", func(_ context.Context, texts []string) ([]string, error) {
		calls.Add(int64(len(texts)))
		for i, text := range texts {
			texts[i] = strings.ToUpper(text)
		}
		return texts, nil
	})
	if err != nil {
		t.Fatal(err)
	}
	show(t, db, "EXPLAIN SELECT shout('a')")
	got := show(t, db, "SELECT shout(CASE WHEN range > 0 THEN 'a' END) FROM range(50_001)")
	if calls.Load() != 50_000 || !got.Cells[0][0].Null || got.Cells[1][0].Text != "A" {
		t.Errorf("%d calls gave %v", calls.Load(), got.Cells[:2])
	}
}

func TestEveryVolatileFunctionIsKnown(t *testing.T) {
	harmless := []string{"error", "stats", "vector_type", "current_connection_id"}
	for _, row := range rowsOf(t, openWith(t, ""), "SELECT DISTINCT function_name FROM duckdb_functions() WHERE stability = 'VOLATILE'") {
		if !slices.Contains(slices.Concat(sql.EffectFunctions, sql.VolatileFunctions, harmless), row[0].Text) {
			t.Errorf("%s would be run twice", row[0].Text)
		}
	}
}

func TestInterruptKeepsTablesAndTheNextQueryWorks(t *testing.T) {
	db := openWith(t, "CREATE TABLE t AS SELECT 7")
	for i := range 30 {
		ctx, cancel := context.WithCancel(t.Context())
		time.AfterFunc(time.Duration(i)*300*time.Microsecond, cancel)
		if _, err := db.Show(ctx, "SELECT sum(hash(range)) FROM range(1_000_000_000_000)", 50); !errors.Is(err, context.Canceled) {
			t.Fatal(err)
		}
		if got := scalar(t, db, "FROM t"); got != "7" {
			t.Fatal(got)
		}
	}
}

func TestErrorAfterTheFirstChunkIsNotTheEnd(t *testing.T) {
	db := openWith(t, "")
	err := db.Each(t.Context(), "SELECT CASE WHEN range = 900_000 THEN error('late') END FROM range(1_000_000)",
		func([]table.Column, [][]table.Cell) error { return nil })
	if err == nil || !strings.Contains(err.Error(), "late") {
		t.Errorf("got %v", err)
	}
}

func TestRememberedResultsAreBounded(t *testing.T) {
	db := openWith(t, "")
	first := show(t, db, "SELECT random()")
	for range 8 {
		show(t, db, "SELECT repeat('x', 10_000) || range FROM range(3000)")
	}
	if _, err := db.Source(first.ID); !errors.Is(err, ErrUnrepeatable) || db.results.bytes > maxRememberedBytes {
		t.Errorf("%d bytes are held, and the first result gives %v", db.results.bytes, err)
	}
	for range maxRemembered {
		show(t, db, "SELECT 1")
	}
	if _, err := db.Source(first.ID); !errors.Is(err, ErrForgotten) {
		t.Errorf("got %v", err)
	}
}

func TestSpillIsPrivateAndRemovedAtClose(t *testing.T) {
	temp := t.TempDir()
	t.Setenv("TMPDIR", temp)
	db := openWith(t, "SET memory_limit = '30MB'; SET threads = 1; CREATE TABLE t AS SELECT hash(range) FROM range(6_000_000)")
	entries, _ := os.ReadDir(temp)
	if len(entries) != 1 {
		t.Fatalf("%d folders", len(entries))
	}
	if info, _ := entries[0].Info(); info.Mode().Perm() != 0o700 {
		t.Errorf("mode %v", info.Mode())
	}
	if err := db.Close(); err != nil {
		t.Fatal(err)
	}
	if entries, _ = os.ReadDir(temp); len(entries) != 0 {
		t.Errorf("%s is left", entries[0].Name())
	}
}

func TestRelationNamesFindTheirRelation(t *testing.T) {
	db := openWith(t, `CREATE TABLE "order" AS SELECT 1; CREATE SCHEMA s; CREATE VIEW s."a b" AS SELECT 2;
		ATTACH ':memory:' AS other; CREATE TABLE other.t AS SELECT 3; CREATE TEMP TABLE tmp AS SELECT 4;
		CREATE SCHEMA a; CREATE SCHEMA a.s; CREATE TABLE a.s."a b" AS SELECT 5; CREATE SCHEMA other.a; CREATE SCHEMA other.a.main; CREATE TABLE other.a.main.t AS SELECT 6`)
	for _, use := range []string{"memory", "memory.a.s", "other"} {
		run(t, db, "USE "+use)
		relations, err := db.Relations(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		var values []string
		for _, r := range relations {
			values = append(values, scalar(t, db, "FROM "+r.SQL))
			if err := db.Guard(t.Context(), "FROM "+r.SQL); err != nil || len(r.Columns) != 1 {
				t.Errorf("%+v: %v", r, err)
			}
		}
		if slices.Sort(values); strings.Join(values, "") != "123456" {
			t.Errorf("after USE %s, the names find %v", use, values)
		}
	}
}
