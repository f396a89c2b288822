package session

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"scaup/internal/sql/sqltext"
)

// definitions is DuckDB's own account of the session's catalog, comments included. Once it has read a file,
// it prints a foreign key's schema without the schemas around it.
const definitions = `SELECT coalesce(system.main.string_agg(line, chr(10) ORDER BY line), '') FROM (
	SELECT database_name, concat_ws(' ', 'schema', parent_schema, schema_name) FROM duckdb_schemas()
	UNION ALL SELECT database_name, concat_ws(' ', replace(sql, 'REFERENCES a.', 'REFERENCES '), comment) FROM duckdb_tables()
	UNION ALL SELECT database_name, concat_ws(' ', sql, comment) FROM duckdb_views()
	UNION ALL SELECT database_name, concat_ws(' ', sql, comment) FROM duckdb_indexes()
	UNION ALL SELECT database_name, concat_ws(' ', sql, comment) FROM duckdb_sequences()
	UNION ALL SELECT database_name, concat_ws(' ', table_name, column_name, comment) FROM duckdb_columns() WHERE comment IS NOT NULL
	UNION ALL SELECT database_name, concat_ws(' ', schema_name, type_name, logical_type, labels, comment) FROM duckdb_types() WHERE NOT internal
	UNION ALL SELECT database_name, concat_ws(' ', schema_name, function_name, parameters, parameter_types, macro_definition, comment)
		FROM duckdb_functions() WHERE NOT internal
) t(db, line) WHERE db = 'memory'`

type catalogCase struct{ create, query, want string }

// Each case has names of its own, so that all fit in one database.
var catalogCases = []catalogCase{
	{`CREATE SCHEMA a; CREATE SCHEMA a.b; CREATE SCHEMA a.b.c; CREATE SCHEMA b; CREATE SCHEMA a.empty; CREATE SCHEMA main.inner_;
		CREATE TABLE a.b.t AS SELECT 1; CREATE TABLE a.b.c.t AS SELECT 2; CREATE TABLE b.t AS SELECT 3; CREATE TABLE main.inner_.t AS SELECT 4`,
		`SELECT [(FROM a.b.t), (FROM a.b.c.t), (FROM b.t), (FROM main.inner_.t)]`, "[1, 2, 3, 4]"},
	{`CREATE VIEW a.b.v AS FROM a.b.c.t; CREATE MACRO a.b.m() AS 5; CREATE TYPE a.b.e AS ENUM ('x'); CREATE SEQUENCE a.b.s;
		CREATE TABLE a.b.typed (id INT DEFAULT nextval('a.b.s'), e a.b.e); INSERT INTO a.b.typed (e) VALUES ('x')`,
		`SELECT concat((FROM a.b.v), a.b.m(), id, e) FROM a.b.typed`, "251x"},
	{`CREATE SCHEMA "o""dd. s"; CREATE TABLE "o""dd. s"."t'; --" AS SELECT 6 AS "(a, b)", 7 AS rowid, 8 AS child`, `SELECT child + rowid + "(a, b)" FROM "o""dd. s"."t'; --"`, "21"},
	{`CREATE SCHEMA memory; CREATE SCHEMA scaup; CREATE TABLE memory.memory.t AS SELECT 9`, `FROM memory.memory.t`, "9"},
	{`CREATE TABLE pairs AS SELECT (1, 'b') AS p, [(2, 3)] AS l`, `SELECT concat(p, l::TEXT) FROM pairs`, "(1, b)[(2, 3)]"},
	{`CREATE TABLE states AS SELECT sum(range) EXPORT_STATE AS s FROM range(4)`, `SELECT finalize(s) FROM states`, "6"},
	{`CREATE TABLE every_type AS FROM test_all_types()`, `SELECT count(*) FROM (SELECT t::VARCHAR FROM every_type t INTERSECT SELECT t::VARCHAR FROM test_all_types() t)`, "3"},
	{`CREATE TABLE newer AS SELECT {'a': 1}::VARIANT AS v, 'POINT(1 2)'::GEOMETRY AS g, '[1]'::JSON AS j, NULL AS nothing`, `SELECT concat(v.a, g, j, nothing) FROM newer`, "1POINT (1 2)[1]"},
	{`CREATE TYPE mood AS ENUM ('sad', 'glad'); CREATE TYPE point AS STRUCT(x INT, m mood); CREATE TYPE either AS UNION(n INT, t TEXT); CREATE TYPE id AS BIGINT;
		CREATE TABLE typed (p point, e either, i id); INSERT INTO typed VALUES ({'x': 1, 'm': 'glad'}, 'a', 2)`, `SELECT concat(p.m, e, i::id) FROM typed`, "glada2"},
	{`CREATE SEQUENCE up START 10 INCREMENT 5; SELECT nextval('up'); CREATE SEQUENCE down INCREMENT -1 MINVALUE 1 MAXVALUE 3 START 3 CYCLE; SELECT nextval('down')`,
		`SELECT sql LIKE '%START 15%' FROM duckdb_sequences() WHERE sequence_name = 'up'`, "true"},
	{`CREATE SEQUENCE used_up MAXVALUE 2; SELECT nextval('used_up') FROM range(2)`, `SELECT currval('used_up')`, "2"},
	{`CREATE TABLE a.b.p (i INT PRIMARY KEY); CREATE TABLE a.b.kid (i INT REFERENCES a.b.p (i)); INSERT INTO a.b.p VALUES (1); INSERT INTO a.b.kid VALUES (1)`, `FROM a.b.kid`, "1"},
	{`CREATE TABLE ruled (id INT PRIMARY KEY, code TEXT COLLATE nocase UNIQUE NOT NULL, n INT DEFAULT 3 CHECK (n > 0), twice AS (n * 2), z TEXT USING COMPRESSION zstd);
		INSERT INTO ruled (id, code) VALUES (1, 'Ab'); CREATE UNIQUE INDEX by_n ON ruled (n); CREATE INDEX by_sum ON ruled ((id + n))`, `SELECT twice FROM ruled WHERE code = 'AB'`, "6"},
	{`CREATE TABLE z_parent (id INT PRIMARY KEY); CREATE TABLE a_child (id INT REFERENCES Z_Parent (id)); INSERT INTO z_parent VALUES (1); INSERT INTO a_child VALUES (1)`, `FROM a_child`, "1"},
	{`CREATE TABLE tree (a INT, b INT, up_a INT, up_b INT, PRIMARY KEY (a, b), FOREIGN KEY (up_a, up_b) REFERENCES tree (a, b));
		INSERT INTO tree VALUES (3, 3, NULL, NULL); INSERT INTO tree VALUES (2, 2, 3, 3); INSERT INTO tree VALUES (1, 1, 2, 2), (4, 4, 3, 3)`, `SELECT sum(a * up_b) FROM tree`, "20"},
	{`CREATE TABLE altered AS SELECT range AS i, 0 AS gone FROM range(5) ORDER BY 1 DESC; ALTER TABLE altered DROP gone; ALTER TABLE altered ADD j INT DEFAULT 1;
		ALTER TABLE altered RENAME TO renamed; DELETE FROM renamed WHERE i = 2; CREATE TABLE no_rows (i INT)`, `SELECT list(i + j) FROM renamed`, "[5, 4, 2, 1]"},
	{`CREATE VIEW named (x) AS SELECT 1; CREATE VIEW stacked AS FROM memory.main.named; CREATE TABLE gone (i INT); CREATE VIEW broken AS FROM gone; DROP TABLE gone;
		CREATE RECURSIVE VIEW counted (n) AS SELECT 1 UNION ALL SELECT n + 1 FROM counted WHERE n < 3; CREATE VIEW noted AS FROM scaup.main.findings`,
		`SELECT [(FROM stacked), (SELECT sum(n) FROM counted), (SELECT count(*) FROM noted)]`, "[1, 6, 0]"},
	{`CREATE MACRO plus(a, b := 2) AS a + b; CREATE MACRO kind(a INT) AS 'number', (a TEXT) AS 'text'; CREATE MACRO upto(n) AS TABLE FROM range(n)`,
		`SELECT concat(plus(1), kind('a'), count(*)) FROM upto(4)`, "3text4"},
	{`COMMENT ON TABLE ruled IS 't'; COMMENT ON COLUMN ruled.n IS 'c'; COMMENT ON VIEW named IS 'v'; COMMENT ON COLUMN named.x IS 'vc'; COMMENT ON INDEX by_n IS 'i';
		COMMENT ON SEQUENCE up IS 's'; COMMENT ON TYPE mood IS 'y'; COMMENT ON MACRO plus IS 'm'; COMMENT ON MACRO TABLE upto IS 'tm'`,
		`SELECT comment FROM duckdb_indexes() WHERE index_name = 'by_n'`, "i"},
}

func TestEveryKindOfCatalogEntryIsKept(t *testing.T) {
	s := ephemeral(t, Home(t.TempDir()), "SELECT 1")
	for _, c := range catalogCases {
		if err := s.DB.Exec(t.Context(), c.create); err != nil {
			t.Fatal(c.create, err)
		}
	}
	before := value(t, s, definitions)
	compare := func(step string) {
		t.Helper()
		after := value(t, s, definitions)
		for line := range strings.Lines(before) {
			if !strings.Contains(after, line) {
				t.Errorf("%s lost %s", step, line)
			}
		}
		for _, c := range catalogCases {
			if got, err := s.DB.Query(t.Context(), c.query); err != nil || got.Cells[0][0].Text != c.want {
				t.Errorf("after %s, %s gives %v, %v", step, c.query, got, err)
			}
		}
	}
	compare("nothing")
	check(t, s.Save(t.Context(), "first"))
	compare("save")
	check(t, s.Rename(t.Context(), "first", "second"))
	compare("rename")
	check(t, s.Close())
	s = open(t, s.Home(), "second")
	compare("open")
	s, _ = importAndOpen(t, export(t, s))
	compare("import")
}

func TestADurableSessionTakesEveryKindOfEntry(t *testing.T) {
	s := open(t, Home(t.TempDir()), "shop")
	for _, c := range catalogCases {
		check(t, s.DB.Exec(t.Context(), c.create))
	}
	before := value(t, s, definitions)
	check(t, s.Close())
	if after := value(t, open(t, s.Home(), "shop"), definitions); after != before {
		t.Errorf("got\n%s\nwant\n%s", after, before)
	}
}

func TestTriggersAreSavedAndDoNotFireOnTheCopy(t *testing.T) {
	s := ephemeral(t, Home(t.TempDir()), `CREATE SCHEMA a; CREATE SCHEMA a.b; CREATE TABLE t (i INT); CREATE TABLE a.u (i INT); CREATE TABLE a.b.t (i INT);
		CREATE TABLE log (i INT); CREATE TABLE a.own_log (i INT);
		CREATE TRIGGER note AFTER INSERT ON t REFERENCING NEW TABLE AS added FOR EACH STATEMENT INSERT INTO log FROM added;
		CREATE TRIGGER note AFTER UPDATE OF i ON a.b.t FOR EACH STATEMENT INSERT INTO memory.main.log VALUES (100);
		USE a; CREATE TRIGGER local AFTER INSERT ON u FOR EACH STATEMENT INSERT INTO own_log VALUES (1000); USE main;
		INSERT INTO t VALUES (1); INSERT INTO a.b.t VALUES (1)`)
	check(t, s.Save(t.Context(), "first"))
	check(t, s.Save(t.Context(), "second"))
	check(t, s.Close())
	s = open(t, s.Home(), "second")
	check(t, s.DB.Exec(t.Context(), "INSERT INTO t VALUES (10); UPDATE a.b.t SET i = 2; USE a; INSERT INTO u VALUES (1); USE main"))
	if got := value(t, s, "SELECT sum(i) FROM (FROM log UNION ALL FROM a.own_log)"); got != "1111" {
		t.Error(got)
	}

	s, imported := importAndOpen(t, export(t, s))
	if notes := strings.Join(imported.Notes, "\n"); strings.Count(notes, "CREATE TRIGGER") != 3 || value(t, s, "SELECT count(*) FROM duckdb_triggers()") != "0" {
		t.Error("an import must name each trigger and keep none:", notes)
	}
}

func TestImportVetsNestedSchemas(t *testing.T) {
	file := filepath.Join(t.TempDir(), "local.csv")
	check(t, os.WriteFile(file, []byte("a\n1\n"), 0o600))
	s := ephemeral(t, Home(t.TempDir()), strings.ReplaceAll(`CREATE SCHEMA a; CREATE SCHEMA a.b; CREATE SCHEMA a.c; CREATE SCHEMA b; CREATE VIEW b.v AS SELECT 1;
		CREATE VIEW a.b.v WITH (DEFER_BINDING) AS FROM FILE; CREATE MACRO a.c.max(x) AS 0; CREATE VIEW a.b.leak AS FROM FILE`, "FILE", sqltext.Literal(file)))
	s, imported := importAndOpen(t, export(t, s))
	left := value(t, s, `SELECT concat((FROM b.v), (SELECT count(*) FROM duckdb_views() WHERE view_name = 'v'), (SELECT count(*) FROM duckdb_functions() WHERE database_name = 'memory'))`)
	if len(imported.Notes) != 2 || left != "110" {
		t.Error(left, imported.Notes)
	}
	wantError(t, s.DB.Guard(t.Context(), "FROM a.b.leak"), "Refused")
}

func TestWhatCannotBeCopiedIsNamedAndNothingIsHarmed(t *testing.T) {
	for named, create := range map[string]string{
		"index a.b.i":   "CREATE SCHEMA a; CREATE SCHEMA a.b; CREATE TABLE a.b.t (i INT); CREATE INDEX i ON a.b.t (i)",
		"table expired": "CREATE TABLE expired (i INT CHECK (i >= current_setting('threads')::INT)); SET threads = 1; INSERT INTO expired VALUES (1); SET threads = 2",
		"trigger tr":    "SET VARIABLE source = 'kept'; CREATE TABLE log (i INT); CREATE TRIGGER tr AFTER DELETE ON kept FOR EACH STATEMENT INSERT INTO log FROM query_table(getvariable('source'))",
		"transaction":   "BEGIN; INSERT INTO kept VALUES (0)",
		"memory":        "ALTER DATABASE memory SET ALIAS TO other; USE other",
		"disabled":      "SET enable_external_access = false",
	} {
		t.Run(named, func(t *testing.T) {
			s := ephemeral(t, Home(t.TempDir()), "CREATE TABLE kept AS SELECT 7 AS i; "+create)
			path := filepath.Join(t.TempDir(), "s.scaup")
			_, _, exportErr := s.Export(t.Context(), path)
			for _, err := range []error{exportErr, s.Save(t.Context(), "s")} {
				wantError(t, err, named)
				if strings.Contains(err.Error(), "scaup_") {
					t.Error("it names a database that the user never made:", err)
				}
			}
			if _, err := os.Stat(path); err == nil || s.Home().Has("s") || s.Name() != "" || value(t, s, "SELECT sum(i) FROM kept") != "7" {
				t.Error("a refusal changed something")
			}
		})
	}
}

func TestConnectionStateSurvivesSaveRenameAndExport(t *testing.T) {
	attached := sqltext.Literal(filepath.Join(t.TempDir(), "f.db"))
	for name, c := range map[string]catalogCase{
		"USE of a database": {"ATTACH " + attached + ` AS "f, g.h"; USE "f, g.h"; CREATE TABLE t AS SELECT 'attached'`, "FROM t", "attached"},
		"USE of a schema":   {"CREATE SCHEMA a; CREATE SCHEMA a.b; USE a.b; CREATE TABLE t AS SELECT 'nested'", "FROM t", "nested"},
		"search path":       {"CREATE SCHEMA a; CREATE SCHEMA b; CREATE TABLE b.t AS SELECT 'b'; SET search_path = 'a,b'", "SELECT current_schema() || (FROM t)", "ab"},
		"settings": {"SET TimeZone = 'Asia/Tokyo'; SET default_order = 'DESC'; SET integer_division = true; SET threads = 1; SET default_collation = 'nocase'; SET lock_configuration = true",
			"SELECT concat(hour(to_timestamp(0)), 7 / 2, current_setting('threads'), 'a' = 'A', (FROM range(3) ORDER BY 1 LIMIT 1))", "931true2"},
		"variables": {"CREATE TYPE mood AS ENUM ('glad'); SET VARIABLE v = {'m': 'glad'::mood}", "SELECT getvariable('v').m", "glad"},
		"temporary entries": {`CREATE TEMP VIEW v AS FROM memory.main.t; CREATE TEMP TABLE t AS SELECT 'temp'; CREATE TEMP MACRO m() AS 1; CREATE TEMP SEQUENCE s; CREATE TEMP TYPE e AS ENUM ('x')`,
			"SELECT concat((FROM t), (FROM v), m(), 'x'::e, nextval('s') > 0)", "tempown1xtrue"},
		"prepared statements":      {"PREPARE p AS SELECT v || $1 FROM t; EXECUTE p('?')", "EXECUTE p('!')", "own!"},
		"database in memory":       {"ATTACH ':memory:' AS m; CREATE VIEW m.v AS FROM memory.main.t", "FROM m.v", "own"},
		"secrets":                  {"CREATE SECRET s (TYPE http, BEARER_TOKEN 'made-up')", "SELECT name FROM duckdb_secrets() WHERE NOT persistent", "s"},
		"macros over built-ins":    {"CREATE MACRO count_star() AS 0; CREATE MACRO lower(x) AS 1; CREATE MACRO duckdb_tables() AS TABLE SELECT 1", "FROM t", "own"},
		"a sequence's last number": {"CREATE SEQUENCE s; SELECT nextval('s')", "SELECT currval('s')", "1"},
	} {
		t.Run(name, func(t *testing.T) {
			s := ephemeral(t, Home(t.TempDir()), "SET secret_directory = "+sqltext.Literal(t.TempDir())+"; CREATE TABLE t AS SELECT 'own' AS v; "+c.create)
			for _, step := range []func(){
				func() { check(t, s.Save(t.Context(), "first")) },
				func() { check(t, s.Rename(t.Context(), "first", "second")) },
				func() { export(t, s) },
			} {
				step()
				if got := value(t, s, c.query); got != c.want {
					t.Fatalf("got %s", got)
				}
			}
			check(t, s.DB.Exec(t.Context(), "INSERT INTO memory.main.t VALUES ('later')"))
			check(t, s.Close())
			if got := value(t, open(t, s.Home(), "second"), "SELECT list(v) FROM t"); got != "[own, later]" {
				t.Error(got)
			}
		})
	}
}

func TestUnsavedWorkOfEveryKindIsNamed(t *testing.T) {
	check(t, ephemeral(t, Home(t.TempDir()), "SET VARIABLE v = 1; FROM scaup.memory").CheckSaved(t.Context()))
	for named, create := range map[string]string{
		"macro m": "CREATE MACRO m() AS 1", "type e": "CREATE TYPE e AS ENUM ('x')", "sequence s": "CREATE SEQUENCE s", "schema a": "CREATE SCHEMA a",
	} {
		wantError(t, ephemeral(t, Home(t.TempDir()), create).CheckSaved(t.Context()), named)
	}
	wantError(t, filled(t, Home(t.TempDir())).CheckSaved(t.Context()), "table sales, view total, 1 question, 1 fact, 1 finding, 1 object, 1 work file.")

	s := ephemeral(t, Home(t.TempDir()), "CREATE TEMP TABLE scratch (i INT); ATTACH ':memory:' AS m; CREATE TABLE m.t (i INT); FROM scaup.memory")
	for _, notes := range [][]string{s.LeftBehind(t.Context()), s.DroppedOnClose(t.Context())} {
		if len(notes) != 1 || !strings.HasSuffix(notes[0], ": table t in the database m; table scratch in the database temp.") {
			t.Error(notes)
		}
	}
}

func TestAnInterruptedSaveCanBeRepeated(t *testing.T) {
	s := filled(t, Home(t.TempDir()))
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	wantError(t, s.Save(ctx, "s"), "not saved")
	check(t, s.Save(t.Context(), "s"))
	checkFilled(t, s)
}
