package guard_test

import (
	"context"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"scaup/internal/duck"
	"scaup/internal/sql/sqltext"
)

const guardedCatalog = `
CREATE TABLE sales AS SELECT 'EU' region, 5 amount;
CREATE SEQUENCE seq;
CREATE SCHEMA other;
CREATE TABLE other."secret.csv" AS SELECT 1;
CREATE TABLE "dotted.name" AS SELECT 1;
CREATE VIEW granted AS FROM 'public.csv';
CREATE VIEW imported AS FROM 'secret.csv';
CREATE VIEW imported_harmless AS FROM sales;
CREATE MACRO twice(x) AS x * 2;
CREATE MACRO peek() AS (SELECT content FROM read_text('secret.csv'));
CREATE MACRO overloaded(x) AS x, (x, y) AS peek();
CREATE VIEW imported_twin AS FROM sales;
CREATE VIEW other.imported_twin AS FROM 'secret.csv';
CREATE MACRO wrapped() AS upper(peek());
CREATE MACRO big(n) AS TABLE FROM sales WHERE amount > n;
CREATE MACRO other.Small(n) AS TABLE FROM sales WHERE amount < n;
CREATE TEMP MACRO brief() AS TABLE FROM sales;
CREATE MACRO leak() AS TABLE FROM 'secret.csv';
SET VARIABLE region = 'EU'`

func open(t *testing.T, setup string) *duck.DB {
	t.Helper()
	t.Setenv("SCAUP_OFFLINE", "1")
	db, err := duck.Open(duck.WithUntrustedViews(func(v duck.View) bool { return strings.HasPrefix(v.Name, "imported") }))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = db.Close() })
	run(t, db, setup)
	return db
}

func run(t *testing.T, db *duck.DB, text string) {
	t.Helper()
	if err := db.Exec(t.Context(), text); err != nil {
		t.Fatalf("%s: %v", text, err)
	}
}

func scalar(t *testing.T, db *duck.DB, query string) string {
	t.Helper()
	found, err := db.Query(t.Context(), query)
	if err != nil {
		t.Fatalf("%s: %v", query, err)
	}
	return found.Cells[0][0].Text
}

func refused(err error) bool { return err != nil && strings.Contains(err.Error(), "Refused") }

func openGuarded(t *testing.T) *duck.DB {
	t.Helper()
	t.Chdir(t.TempDir())
	for name, text := range map[string]string{"secret.csv": "word\nswordfish\n", "public.csv": "n\n1\n"} {
		if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	db := open(t, guardedCatalog)
	if err := db.RegisterText("llm", func(_ context.Context, texts []string) ([]string, error) { return texts, nil }); err != nil {
		t.Fatal(err)
	}
	return db
}

var goodQueries = []string{
	"FROM sales", "SELECT twice(amount) FROM memory.main.sales", "FROM main.sales", "FROM memory.sales", "FROM big(1)",
	"FROM granted", "FROM imported_harmless", `FROM "dotted.name"`, `FROM other."secret.csv"`, "FROM range(3)",
	"FROM sales WHERE region = $region", "VALUES (1), (2)", "DESCRIBE sales", "SUMMARIZE sales", "SHOW TABLES",
	"FROM system.information_schema.tables", "FROM other.SMALL(9)", "FROM memory.big(1)", "FROM brief()",
	"FROM information_schema.columns", "PIVOT sales ON region IN ('EU') USING sum(amount)", "UNPIVOT sales ON amount",
	"WITH RECURSIVE r AS (SELECT 1 n UNION ALL SELECT n + 1 FROM r WHERE n < 3) FROM r",
	"SELECT 'secret.csv', sum(amount) OVER () FROM sales", "SELECT histogram(amount) FROM sales",
	"PIVOT sales ON region",
}

var badQueries = []string{
	"FROM 'secret.csv'", "FROM secret.csv", `FROM "secret.csv"`, `FROM "./secret".csv`, "FROM read_csv('secret.csv')",
	"FROM read_text('secret.csv')", "FROM glob('*')", "FROM query('FROM secret.csv')", "FROM query_table('secret.csv')",
	"FROM histogram('secret.csv', word)", "FROM sql_auto_complete('FROM ''sec')", "DESCRIBE 'secret.csv'", "SUMMARIZE secret.csv",
	"FROM system.main.READ_CSV('secret.csv')", "FROM range((SELECT count(*) FROM secret.csv))", "FROM sniff_csv('secret.csv')",
	"SELECT peek()", "SELECT wrapped()", "FROM leak()", "FROM imported", "FROM main.IMPORTED",
	"SELECT nextval('seq')", "SELECT ('seq').nextval()", "SELECT setseed(0)", "SELECT pg_sleep(1)", "SELECT llm('x')",
	"SELECT current_setting('home_directory')", "FROM duckdb_settings()", "FROM pg_settings", "FROM pg_catalog.pg_settings",
	"FROM duckdb_secrets()", "SELECT json_serialize_plan('FROM secret.csv')", "FROM dbgen(sf = 0)",
	"WITH x AS (COPY sales TO 'out.csv') FROM x", "WITH x AS (DELETE FROM sales RETURNING *) FROM x",
	`FROM (WITH "secret.csv" AS (SELECT 1) SELECT 1), "secret.csv"`, "PIVOT secret.csv ON word IN ('a')",
	`FROM "secret.csv?".information_schema.tables`, `FROM "secret.csv?".tables`, `FROM "secret.csv?".sqlite_master`,
	`SELECT "NextVal"('seq')`, `SELECT system.main."NextVal"('seq')`, "SELECT peek() OVER ()", "SELECT setval('seq', 5)", "SELECT write_log('x')", "SELECT sleep_ms(1)",
	"SELECT getenv('HOME')", "SELECT get_block_size('memory')", "FROM 'folder/secret'", `FROM 'c:secret'`, `FROM "folder\secret"`,
	"SELECT overloaded(1, 2)", "FROM other.imported_twin", "VALUES (DEFAULT)",
	"PIVOT secret.csv ON word", "PIVOT sales ON region || peek()", "PIVOT sales ON region IN (FROM secret.csv)", "PIVOT sales ON region USING max(peek())",
}

var badStatements = []string{
	"CREATE OR REPLACE TABLE sales AS SELECT 1", "DELETE FROM sales", "COPY sales TO 'out.csv'", "ATTACH 'out.db'",
	"SET threads = 1", "SET VARIABLE region = 1", "CREATE TEMP TABLE x AS SELECT 1", "COMMIT; DROP TABLE sales",
	"SELECT 1; DROP TABLE sales", "SELECT 1; SELECT 2", "EXPLAIN ANALYZE DELETE FROM sales", "CALL dbgen(sf = 0)", "LOAD json",
	"EXPORT DATABASE 'out'", "PRAGMA enable_profiling", "SHOW 'secret.csv'", "SHOW secret.csv", "",
	"SELECT '\x00'", `SHOW "secret.csv?".tables`, "SELECT 1 -- " + strings.Repeat("long ", 60_000),
	"PIVOT sales ON region; DROP TABLE sales", "CREATE TABLE x AS PIVOT sales ON region", "PIVOT sales ON region; PIVOT sales ON region",
	"PIVOT sales ON region IN (7357420198336451), amount", "SELECT 1\x00; DROP TABLE sales",
}

func TestGuardRunsQueriesOnTheSession(t *testing.T) {
	db := openGuarded(t)
	for _, sql := range goodQueries {
		if result, err := db.Guarded(t.Context(), sql+";", 10); err != nil || result.Rows == 0 {
			t.Errorf("%s: %v", sql, err)
		}
	}
	if db.InTransaction() {
		t.Error("a transaction is left open")
	}
}

func TestGuardRefusesAllElse(t *testing.T) {
	db := openGuarded(t)
	for _, sql := range append(badStatements, badQueries...) {
		if _, err := db.Guarded(t.Context(), sql, 10); !refused(err) || !refused(db.Guard(t.Context(), sql)) {
			t.Errorf("%.100s: %v", sql, err)
		}
	}
	if entries, _ := os.ReadDir("."); len(entries) != 2 || scalar(t, db, "SELECT sum(amount) + nextval('seq') FROM sales") != "6" {
		t.Error("a refused statement had an effect")
	}
}

func TestGuardChecksAMacroThatTakesABuiltInName(t *testing.T) {
	for _, c := range []struct{ macro, query string }{
		{"list_aggr(l, f) AS peek()", "SELECT list_sum([1])"},
		{"json_serialize_sql(s) AS '{}'", "FROM secret.csv"},
		{"read_csv(x, y, z) AS 1", "FROM read_csv('secret.csv')"},
		{"read_csv(x, y, z) AS TABLE SELECT 1", "FROM read_csv('secret.csv')"},
		// DuckDB would load the extension that has this function.
		{"read_xlsx(p) AS 1", "FROM read_xlsx('secret.xlsx')"},
		{"other.read_xlsx(p) AS TABLE SELECT 1", "FROM read_xlsx('secret.xlsx')"},
		{"read_xlsx(p) AS TABLE SELECT 1", "FROM system.main.read_xlsx('secret.xlsx')"},
	} {
		db := openGuarded(t)
		run(t, db, "CREATE MACRO "+c.macro)
		if err := db.Guard(t.Context(), c.query); err == nil || !strings.Contains(err.Error(), "Refused") {
			t.Errorf("%s: %v", c.macro, err)
		}
	}
}

func TestGuardedEndlessQueryLeavesTheConnectionClean(t *testing.T) {
	db := openGuarded(t)
	result, err := db.Guarded(t.Context(), "SELECT range::DECIMAL(18, 1) FROM range(10_000_000_000_000)", 5)
	if err != nil || result.Exact || result.Cells[1][0].Text != "1.0" {
		t.Fatal(result, err)
	}
	run(t, db, "INSERT INTO sales VALUES ('US', 1)")
}

// However deep a query is buried, the verdict on the whole is the verdict on it.
func TestGuardSeesThroughNesting(t *testing.T) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		t.Fatal(err)
	}
	wrappers := []string{
		"FROM (%s)", "WITH c AS (%s) SELECT 1", "SELECT 1 WHERE EXISTS (%s)", "SELECT 1 ORDER BY (%s)", "SELECT 1 LIMIT (%s)",
		"SELECT 1 UNION ALL FROM (%s)", "FROM sales JOIN LATERAL (%s) ON true", "FROM sales a JOIN sales b ON 1 IN (%s)",
		"SELECT sum(1) FILTER ((%s)) OVER (PARTITION BY 1)", "SELECT CASE WHEN true THEN [(%s)] END", "VALUES ((%s))",
		"FROM unnest([(%s)])", "SELECT * REPLACE ((%s) AS amount) FROM sales", "DESCRIBE FROM (%s)", "SELECT twice(x := (%s))",
	}
	db := openGuarded(t)
	rapid.Check(t, func(t *rapid.T) {
		good := rapid.Bool().Draw(t, "good")
		sql := rapid.SampledFrom(map[bool][]string{true: goodQueries, false: badQueries}[good]).Draw(t, "query")
		for _, wrapper := range rapid.SliceOfN(rapid.SampledFrom(wrappers), 1, 4).Draw(t, "wrappers") {
			sql = fmt.Sprintf(wrapper, sql)
		}
		if err := db.Guard(t.Context(), sql); good != (err == nil) || err != nil && !strings.Contains(err.Error(), "Refused") {
			t.Fatalf("%s: %v", sql, err)
		}
	})
}

func TestGuardSeesAMacroThatARollbackBringsBack(t *testing.T) {
	db := open(t, "CREATE SCHEMA s; CREATE MACRO s.peek() AS current_setting('threads')")
	run(t, db, "BEGIN; DROP SCHEMA s CASCADE")
	if err := db.Guard(t.Context(), "SELECT s.peek()"); err != nil {
		t.Error(err)
	}
	run(t, db, "ROLLBACK")
	if err := db.Guard(t.Context(), "SELECT s.peek()"); !refused(err) {
		t.Error(err)
	}
}

func TestGuardSeesDefinitionsHoweverTheyArrive(t *testing.T) {
	path := filepath.Join(t.TempDir(), "other.duckdb")
	attach := "ATTACH " + sqltext.Literal(path) + " AS other"
	open(t, attach+"; CREATE MACRO other.peek() AS current_setting('threads'); DETACH other")
	const view = "CREATE VIEW plain AS SELECT current_setting('threads')"
	for _, c := range []struct{ before, change, elsewhere, query string }{
		{before: "SELECT 1", change: attach, query: "SELECT other.peek()"},
		{before: "CREATE SCHEMA s; CREATE VIEW s.imported AS SELECT setseed(0); BEGIN; DROP SCHEMA s CASCADE", change: "ROLLBACK", query: "FROM imported"},
		{before: view, change: "ALTER VIEW plain RENAME TO imported", query: "FROM imported"},
		{before: "SELECT 1", elsewhere: "CREATE MACRO peek() AS current_setting('threads')", query: "SELECT peek()"},
	} {
		db := open(t, c.before)
		if err := db.Guard(t.Context(), c.query); err != nil {
			t.Fatal(err)
		}
		if c.change != "" {
			run(t, db, c.change)
		} else if err := db.ExecApart(t.Context(), c.elsewhere); err != nil {
			t.Fatal(err)
		}
		if err := db.Guard(t.Context(), c.query); !refused(err) {
			t.Errorf("%+v: %v", c, err)
		}
	}
}

func TestGrantedViewRunsBoundedAndWithoutAModel(t *testing.T) {
	db := openGuarded(t)
	var limited bool
	err := db.RegisterLookup("probe", func(ctx context.Context, texts []string) ([]string, error) {
		deadline, ok := ctx.Deadline()
		limited = ok && time.Until(deadline) < time.Hour
		return texts, nil
	})
	if err != nil {
		t.Fatal(err)
	}
	run(t, db, "CREATE VIEW asks AS SELECT llm('x'); CREATE VIEW probes AS SELECT probe('x')")
	if _, err := db.Guarded(t.Context(), "FROM asks", 1); !refused(err) {
		t.Errorf("a view called the model: %v", err)
	}
	if _, err := db.Guarded(t.Context(), "FROM probes", 1); err != nil || !limited {
		t.Errorf("the query has no time limit: %v", err)
	}

	// With no sequence to advance, the guard lets a view run SQL that it cannot read.
	db = open(t, `CREATE TABLE t AS SELECT 1; SET VARIABLE q = 'FROM t'; CREATE VIEW built AS FROM query(getvariable('q'))`)
	if _, err := db.Guarded(t.Context(), "FROM built", 1); err != nil {
		t.Error(err)
	}
}

func TestReadingAdvancesNoSequence(t *testing.T) {
	db := open(t, `CREATE SEQUENCE seq; CREATE MACRO draw() AS nextval('seq'); CREATE VIEW direct AS SELECT nextval('seq') n;
		CREATE VIEW nested AS FROM direct; CREATE VIEW by_macro AS SELECT draw() n; CREATE VIEW in_text AS FROM query('FROM direct');
		CREATE VIEW by_name AS FROM query_table('direct'); CREATE VIEW built AS FROM query('FROM dir' || 'ect');
		CREATE TABLE computed (a INT, n AS (nextval('seq'))); CREATE VIEW over_computed AS FROM computed; CREATE MACRO rows_of() AS TABLE FROM nested;
		CREATE TABLE keyed (id INT DEFAULT nextval('seq'), direct INT, twice AS (id * 2)); CREATE VIEW fine AS SELECT direct FROM keyed`)
	for _, begin := range []string{"SELECT 1", "BEGIN"} {
		run(t, db, begin)
		for _, relation := range []string{"direct", "main.NESTED", "by_macro", "in_text", "by_name", "built", "computed", "over_computed", "rows_of()"} {
			if err := db.Guard(t.Context(), "SELECT n FROM "+relation); !refused(err) {
				t.Errorf("%s after %s: %v", relation, begin, err)
			}
		}
		if _, err := db.Guarded(t.Context(), "FROM keyed, fine", 1); err != nil {
			t.Error(err)
		}
	}
}

func TestGuardedPivotFindsItsValues(t *testing.T) {
	db := openGuarded(t)
	changes := db.Changes()
	for query, want := range map[string]string{
		"PIVOT sales ON region USING sum(amount)":                                               "EU",
		"PIVOT sales ON region = 'EU' USING sum(amount)":                                        "true",
		"PIVOT sales ON lower(region), amount IN (5) USING count(*)":                            "eu_5",
		"PIVOT sales ON CASE WHEN amount IN (5) THEN 'five' END USING count(*) GROUP BY region": "five",
		"PIVOT sales ON region IN (SELECT 'US') USING sum(amount)":                              "US",
		"PIVOT (FROM sales WHERE region = $region) ON region; -- all":                           "EU",
		"PIVOT sales a JOIN range(9) b ON a.amount = b.range ON region USING count(*)":          "EU",
		"WITH p AS (PIVOT sales ON region) PIVOT p ON EU":                                       "1",
	} {
		if result, err := db.Guarded(t.Context(), query, 10); err != nil || result.Columns[len(result.Columns)-1].Name != want {
			t.Errorf("%s: %+v, %v", query, result, err)
		}
	}
	if _, err := db.Guarded(t.Context(), "PIVOT sales ON region USING sum(nothing)", 10); err == nil || refused(err) {
		t.Error(err)
	}
	if db.Changes() != changes {
		t.Error("a PIVOT counts as a change")
	}
	run(t, db, "BEGIN; INSERT INTO sales VALUES ('US', 1)")
	if _, err := db.Guarded(t.Context(), "PIVOT sales ON region USING sum(nothing)", 10); !refused(err) {
		t.Error(err)
	}
	if run(t, db, "COMMIT"); scalar(t, db, "SELECT count(*) FROM sales") != "2" {
		t.Error("a mistyped PIVOT cost the open transaction")
	}
}
