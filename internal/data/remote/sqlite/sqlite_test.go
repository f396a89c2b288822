package sqlite

import (
	"fmt"
	"net/url"
	"path/filepath"
	"slices"
	"testing"

	"scaup/internal/data/remote"
	"scaup/internal/data/remote/internal/remotetest"
)

func run(t *testing.T, n remotetest.Notebook, script string) {
	t.Helper()
	for _, sql := range n.Dialect.Split(script) {
		if _, err := n.Show(t.Context(), n.DB, remote.Statement{SQL: sql}, 1); err != nil {
			t.Fatal(sql, err)
		}
	}
}

func TestAColumnGetsTheTypeThatLosesNothing(t *testing.T) {
	n := remotetest.Connect(t, Driver, "sqlite://")
	for _, c := range []struct{ declared, values, want string }{
		{"INTEGER", "(-9223372036854775808), (NULL)", "BIGINT [-9223372036854775808, NULL]"},
		{"INTEGER", "(1), (2.5)", "DOUBLE [1.0, 2.5]"},
		{"INTEGER", "(9007199254740993), (0.1)", "VARCHAR [9007199254740993, 0.1]"},
		{"INTEGER", "(1), ('n/a'), ('')", "VARCHAR [1, n/a, '']"},
		{"", "(1e300), ('a'), (x'00ff')", `VARCHAR [1e+300, a, 'X\'00FF\'']`},
		{"", "(x'00ff'), (x'')", `BLOB ['\\x00\\xFF', '']`},
		{"TEXT", "(CAST(x'e9' AS TEXT))", `BLOB ['\\xE9']`},
		{"TEXT", "('007')", "VARCHAR [007]"},
		{"VARCHAR(9)", "(NULL)", "VARCHAR [NULL]"},
		{"REAL", "(NULL)", "DOUBLE [NULL]"},
		{"BOOLEAN", "(0), (1)", "BOOLEAN [false, true]"},
		{"BOOLEAN", "(0), (-1)", "BIGINT [0, -1]"},
		{"DECIMAL(20, 2)", "(19.99), (-3)", "DECIMAL(20,2) [19.99, -3.00]"},
		{"DECIMAL(20, 2)", "(19.999)", "DOUBLE [19.999]"},
		{"DATE", "('2025-01-02')", "DATE [2025-01-02]"},
		{"DATE", "('2025-01-02'), ('2025-02-30')", "VARCHAR [2025-01-02, 2025-02-30]"},
		{"DATE", "('2025-01-02'), ('2025-01-02 03:04')", "TIMESTAMP ['2025-01-02 00:00:00', '2025-01-02 03:04:00']"},
		{"DATETIME", "('2025-01-02T03:04:05.678')", "TIMESTAMP ['2025-01-02 03:04:05.678']"},
		{"DATETIME", "('2025-01-02 03:04:05.123456789')", "VARCHAR ['2025-01-02 03:04:05.123456789']"},
		{"TIMESTAMP", "('2025-01-02 03:04:05+02:00')", "TIMESTAMP WITH TIME ZONE ['2025-01-02 01:04:05+00']"},
		{"TIMESTAMP", "(1735787045)", "BIGINT [1735787045]"},
	} {
		run(t, n, fmt.Sprintf("DROP TABLE IF EXISTS t; CREATE TABLE t (v %s); INSERT INTO t VALUES %s", c.declared, c.values))
		_ = n.DB.Exec(t.Context(), "SET TimeZone = 'UTC'")
		if got, err := n.Pull(t, "SELECT v FROM t", "SELECT typeof(first(v)) || ' ' || list(v)::VARCHAR FROM pulled"); got != c.want {
			t.Errorf("%s %s: got %s, want %s: %v", c.declared, c.values, got, c.want, err)
		}
	}
}

func TestTheLastOfManyRowsDecidesTheType(t *testing.T) {
	n := remotetest.Connect(t, Driver, "sqlite://")
	got, err := n.Pull(t, `WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT 100000)
		SELECT i, iif(i = 100000, 'last', i) AS mixed, nullif(printf('%.*c', i % 200, 'x'), '') AS filler FROM n`,
		"SELECT [count(*), count_if(mixed = i::VARCHAR), count_if(coalesce(length(filler), 0) = i % 200 OR i % 200 = 0)] FROM pulled")
	if got != "[100000, 99999, 100000]" {
		t.Error(got, err)
	}
}

func TestSQLiteItselfRefusesAReadOnlyWrite(t *testing.T) {
	e := &engine{path: inMemory, options: url.Values{}}
	if err := e.Connect(t.Context()); err != nil {
		t.Fatal(err)
	}
	defer e.Close()
	if _, err := e.Query(t.Context(), remote.Query{SQL: "CREATE TABLE t (a)", ReadOnly: true}); !remotetest.Says(err, "readonly") {
		t.Error(err)
	}
	if _, err := e.Query(t.Context(), remote.Query{SQL: "CREATE TABLE t (a)"}); err != nil {
		t.Error(err)
	}
}

func TestOddNamesAndBrokenViews(t *testing.T) {
	path := filepath.Join(t.TempDir(), "50% #1?.db")
	n := remotetest.Connect(t, Driver, "sqlite:///"+(&url.URL{Path: path}).EscapedPath()+"?mode=rwc")
	run(t, n, `CREATE TABLE "a""b" (id INTEGER PRIMARY KEY AUTOINCREMENT, "order" TEXT); INSERT INTO "a""b" VALUES (7, 'x');
		CREATE VIEW broken AS SELECT * FROM gone`)
	tables, err := n.Tables(t.Context(), true)
	if err != nil || len(tables) != 1 || remote.Signature(tables[0]) != `"a""b"(id INTEGER, "order" TEXT)` {
		t.Error(tables, err)
	}
	f, err := OpenFile(path)
	if err != nil {
		t.Fatal(err)
	}
	defer f.Close()
	if names, err := f.TableNames(t.Context()); !slices.Equal(names, []string{`a"b`, "broken"}) {
		t.Error(names, err)
	}
	rows, err := f.ReadTable(t.Context(), `a"b`)
	if err != nil {
		t.Fatal(err)
	}
	defer rows.Release()
	if !rows.Next() || rows.RecordBatch().Column(0).ValueStr(0) != "7" {
		t.Error(rows.Err())
	}
}
