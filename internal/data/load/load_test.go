package load

import (
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"scaup/internal/duck"
)

// open gives a test a database, and a folder of its own to work in.
func open(t *testing.T) *duck.DB {
	t.Helper()
	t.Setenv("SCAUP_OFFLINE", "1")
	t.Chdir(t.TempDir())
	db, err := duck.Open()
	must(t, err)
	t.Cleanup(func() { must(t, db.Close()) })
	must(t, db.Exec(t.Context(), "SET TimeZone = 'UTC'"))
	return db
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func write(t *testing.T, path, text string) {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(path), 0o700))
	must(t, os.WriteFile(path, []byte(text), 0o600))
}

func gzipped(text string) string {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	_, _ = w.Write([]byte(text))
	_ = w.Close()
	return out.String()
}

// dump writes a result as "a BIGINT, b VARCHAR / 1|x / 2|∅", where ∅ is NULL.
func dump(t testing.TB, db *duck.DB, query string) string {
	t.Helper()
	table, err := db.Query(context.Background(), query)
	must(t, err)
	var columns []string
	for _, c := range table.Columns {
		columns = append(columns, c.Name+" "+c.Type)
	}
	lines := []string{strings.Join(columns, ", ")}
	for _, row := range table.Cells {
		var values []string
		for _, c := range row {
			if c.Null {
				c.Text = "∅"
			}
			values = append(values, c.Text)
		}
		lines = append(lines, strings.Join(values, "|"))
	}
	return strings.Join(lines, " / ")
}

func expect(t *testing.T, db *duck.DB, query, want string) {
	t.Helper()
	if got := dump(t, db, query); got != want {
		t.Errorf("%s\n got %.600q\nwant %.600q", query, got, want)
	}
}

// loadCase is a file and what loading it must give: a table or a refusal.
type loadCase struct {
	name, text string
	options    Options
	table      string
	// says and warns hold parts of the notes and warnings, with ... between. If empty, there are none.
	says, warns, refuses string
}

func contains(t *testing.T, what, got, parts string) {
	t.Helper()
	for part := range strings.SplitSeq(parts, "...") {
		if !strings.Contains(got, part) || parts == "" && got != "" {
			t.Errorf("%s %q, want %q", what, got, parts)
			return
		}
	}
}

func (c loadCase) check(t *testing.T, db *duck.DB, pattern string) {
	t.Helper()
	must(t, db.Exec(t.Context(), "DROP TABLE IF EXISTS t"))
	c.options.Table = "t"
	report, err := Load(t.Context(), db, pattern, c.options)
	if c.refuses != "" {
		if err == nil {
			t.Fatalf("loaded %s\n%s", dump(t, db, "FROM t"), report)
		}
		contains(t, "the error is", err.Error(), c.refuses)
		expect(t, db, "SELECT count(*) AS n FROM duckdb_tables()", "n BIGINT / 0")
		return
	}
	must(t, err)
	expect(t, db, "FROM t", c.table)
	contains(t, "the notes are", strings.Join(report.Notes, "\n"), c.says)
	contains(t, "the warnings are", strings.Join(report.Warnings, "\n"), c.warns)
}

func runCases(t *testing.T, path string, cases []loadCase) {
	db := open(t)
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			write(t, path, c.text)
			c.check(t, db, path)
		})
	}
}

func load(t *testing.T, db *duck.DB, pattern string, options Options) *Report {
	t.Helper()
	report, err := Load(t.Context(), db, pattern, options)
	must(t, err)
	return report
}

func refused(t *testing.T, db *duck.DB, pattern string, options Options, parts string) {
	t.Helper()
	_, err := Load(t.Context(), db, pattern, options)
	if err == nil {
		t.Fatalf("%s was loaded", pattern)
	}
	contains(t, "the error is", err.Error(), parts)
}

func TestLoadReplacesOnlyItsOwnTable(t *testing.T) {
	db := open(t)
	write(t, "a.csv", "n\n1\n")
	write(t, "b.csv", "n\n3\n")
	load(t, db, "a.csv", Options{})
	write(t, "a.csv", "n\n2\n")
	contains(t, "notes", strings.Join(load(t, db, "a.csv", Options{Careful: true}).Notes, ""), "")
	expect(t, db, "FROM a", "n BIGINT / 2")
	refused(t, db, "b.csv", Options{Table: "a", Careful: true}, "already has a table a")
	contains(t, "notes", load(t, db, "b.csv", Options{Table: "A"}).Notes[0], "came from %load a.csv")

	must(t, db.Exec(t.Context(), "CREATE OR REPLACE TABLE a AS SELECT 'mine' AS n; COMMENT ON TABLE a IS 'Loaded from a.csv'; CREATE VIEW v AS FROM a; CREATE TEMP TABLE tmp (n INT)"))
	refused(t, db, "a.csv", Options{}, "did not make it...--replace")
	refused(t, db, "a.csv", Options{Table: "v", Replace: true}, "view")
	refused(t, db, "a.csv", Options{Table: "tmp", Replace: true}, "another database")
	expect(t, db, "FROM a", "n VARCHAR / mine")
	load(t, db, "a.csv", Options{Replace: true})
	expect(t, db, "FROM a", "n BIGINT / 2")
}

func TestLoadLeavesAnAttachedDatabaseAlone(t *testing.T) {
	db := open(t)
	write(t, "a.csv", "n\n1\n")
	must(t, db.Exec(t.Context(), "ATTACH 'other.db'; USE other"))
	load(t, db, "a.csv", Options{})
	load(t, db, "a.csv", Options{})
	expect(t, db, "SELECT database_name AS d, n FROM duckdb_tables(), a", "d VARCHAR, n BIGINT / memory|1")
}

func TestLoadInsideATransaction(t *testing.T) {
	db := open(t)
	write(t, "a.csv", "n\n1\n")
	load(t, db, "a.csv", Options{})
	must(t, db.Exec(t.Context(), "BEGIN; CREATE TABLE mine AS SELECT 7 AS n"))
	write(t, "a.csv", "n,m\n1,2\n1,2,3\n")
	refused(t, db, "a.csv", Options{}, "line 3")
	write(t, "page.parquet", "<html>")
	refused(t, db, "page.parquet", Options{}, "not a Parquet file")
	expect(t, db, "FROM a UNION ALL FROM mine", "n BIGINT / 1 / 7")
	write(t, "a.csv", "n\n2\n")
	load(t, db, "a.csv", Options{})
	expect(t, db, "FROM a", "n BIGINT / 2")
	must(t, db.Exec(t.Context(), "ROLLBACK"))
	expect(t, db, "SELECT table_name AS t, n FROM duckdb_tables(), a", "t VARCHAR, n BIGINT / a|1")
}

// tripwire is a context that runs a function once it has been consulted so many times.
type tripwire struct {
	context.Context
	left int
	trip func()
}

func (w *tripwire) Err() error {
	if w.left--; w.left == 0 {
		w.trip()
	}
	return w.Context.Err()
}

func TestInterruptAtAnyPointLeavesTheOldTableOrTheNew(t *testing.T) {
	db := open(t)
	scratch := t.TempDir()
	t.Setenv("TMPDIR", scratch)
	write(t, "old.csv", "n\n1\n")
	write(t, "new.csv", "Title\n\nn;m\n2,5;x\n")
	load(t, db, "old.csv", Options{Table: "t"})
	for checks := 1; ; checks++ {
		ctx, cancel := context.WithCancel(t.Context())
		_, err := Load(&tripwire{ctx, checks, cancel}, db, "new.csv", Options{Table: "t"})
		cancel()
		if left, _ := os.ReadDir(scratch); len(left) > 0 || db.InTransaction() {
			t.Fatalf("after %d checks, a transaction or %v is left", checks, left)
		}
		if err == nil && checks > 5 {
			expect(t, db, "SELECT table_name AS t, n FROM duckdb_tables(), t", "t VARCHAR, n DOUBLE / t|2.5")
			return
		}
		if !errors.Is(err, context.Canceled) {
			t.Fatalf("after %d checks: %v", checks, err)
		}
		expect(t, db, "SELECT table_name AS t, n FROM duckdb_tables(), t", "t VARCHAR, n BIGINT / t|1")
	}
}

func TestFileNames(t *testing.T) {
	db := open(t)
	write(t, "s1.csv", "n\n0\n")
	for path, table := range map[string]string{
		"My files (2)/Sales 2025.CSV": "sales_2025", "s[1].csv": "s_1", "2025.csv": "data_2025", "order.csv": "order_data",
		"year=2025/it's.txt": "it_s", "Köln.csv.gz": "köln", "no-extension": "no_extension",
	} {
		text := "n\n1\n"
		if strings.HasSuffix(path, ".gz") {
			text = gzipped(text)
		}
		write(t, path, text)
		load(t, db, path, Options{})
		expect(t, db, "FROM "+table, "n BIGINT / 1")
	}
	write(t, "old.xls", "\xd0\xcf\x11\xe0....")
	write(t, "cut.csv.gz", gzipped("n\n" + strings.Repeat("1\n", 1000))[:30])
	write(t, "bad.parquet", "PAR1 cut short")
	write(t, "bad.arrow", "not arrow")
	write(t, "bad.xlsx", "not a workbook")
	for pattern, parts := range map[string]string{
		"ordr.csv": "no file ordr.csv...order.csv?", "year=2025": "folder", "*.nope": "no file matches", "s3://bucket/a.csv": "neither a local file",
		"old.xls": "Save it again as .xlsx", "cut.csv.gz": "cannot be read", "bad.parquet": "bad.parquet was not loaded", "bad.arrow": "bad.arrow was not loaded", "bad.xlsx": "as a workbook",
	} {
		refused(t, db, pattern, Options{}, parts)
	}
}

func TestBadOptions(t *testing.T) {
	db := open(t)
	write(t, "a.csv", "name\nx\n")
	for parts, options := range map[string]Options{
		"unknown encoding": {Encoding: "klingon"}, "--decimal": {Decimal: ";"}, "--date-format": {DateFormat: "dd/mm/yyyy"}, "--range": {Range: "C1:A9"},
		"--skip takes": {Skip: "-1"}, "Leave out --skip": {Skip: "1", Range: "A1"}, "--header": {Header: "yes"}, "--quote": {Quote: "ab"}, "--delimiter": {Delimiter: `"`},
		"--sheet does not apply": {Sheet: "x"}, "nmae...name?": {Text: "nmae"}, "last result": {Table: "_"},
	} {
		refused(t, db, "a.csv", options, parts)
	}
}

func TestGlobs(t *testing.T) {
	db := open(t)
	for _, c := range []struct {
		loadCase
		files []string
	}{
		{loadCase{name: "columns", table: "a BIGINT, b VARCHAR, c DOUBLE / 1|x|∅ / 2|∅|0.5", warns: "b is missing from...c is missing"}, []string{"a,b\n1,x\n", "c,A\n0.5,2\n"}},
		{loadCase{name: "regions", table: "n DOUBLE, m VARCHAR / 1234.5|x / 1234.5|y", says: "2.csv: n: decimal comma"}, []string{"n,m\n1234.5,x\n", "n;m\n1.234,5;y\n"}},
		{loadCase{name: "codes", table: "zip VARCHAR / 75001 / 01067", says: "codes", warns: "zip stays text"}, []string{"zip\n75001\n", "zip\n01067\n"}},
		{loadCase{name: "dates", table: "d DATE / 2025-04-03 / 2025-04-30", says: "as in the other files"}, []string{"d\n03/04/2025\n", "d\n30/04/2025\n"}},
		{loadCase{name: "digits", table: "n DECIMAL(38,1) / 9007199254740993.0 / 0.5"}, []string{"n\n9007199254740993\n", "n\n0.5\n"}},
		{loadCase{name: "empty", table: "a BIGINT, b BIGINT / 1|∅ / 2|3"}, []string{"a,b\n1,\n", "a,b\n2,3\n"}},
		{loadCase{name: "currencies", table: "n VARCHAR / $1 / €2", warns: "$ in one file"}, []string{"n\n$1\n", "n\n€2\n"}},
		{loadCase{name: "broken", refuses: "2.csv, line 2"}, []string{"a,b\n1,2\n", "a,b\n1,2,3\n4,5\n"}},
	} {
		t.Run(c.name, func(t *testing.T) {
			write(t, c.name+"/1.csv", c.files[0])
			write(t, c.name+"/2.csv", c.files[1])
			write(t, c.name+"/~$1.csv", "lock")
			c.check(t, db, c.name+"/*.csv")
		})
	}
	write(t, "mixed/1.csv", "id,n\n1,0.5\n")
	write(t, "mixed/2.jsonl", `{"id": 2, "n": 1.5}`)
	must(t, db.Exec(t.Context(), "COPY (SELECT 3 AS id, 9007199254740993 AS n) TO 'mixed/3.parquet'"))
	loadCase{table: "id BIGINT, n VARCHAR / 3|9007199254740993 / 1|0.5 / 2|1.5", warns: "n is text...BIGINT, DOUBLE"}.check(t, db, "mixed/*")
	if got := load(t, db, "mixed/*.csv", Options{}).Table; got != "mixed" {
		t.Errorf("the table is named %s", got)
	}
}
