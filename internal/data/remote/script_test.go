package remote_test

import (
	"slices"
	"strings"
	"testing"

	"scaup/internal/data/remote"
	"scaup/internal/data/remote/mysql"
	"scaup/internal/data/remote/postgres"
	"scaup/internal/data/remote/spark"
	"scaup/internal/data/remote/sqlite"
	"scaup/internal/data/remote/trino"
)

var drivers = []remote.Driver{postgres.Driver, mysql.Driver, sqlite.Driver, spark.Driver, trino.Driver}

// dialects are by scheme. Opening an engine contacts nothing.
func dialects(t *testing.T) map[string]remote.Dialect {
	all := map[string]remote.Dialect{}
	for _, driver := range drivers {
		a := remote.Address{Host: "127.0.0.1", Getenv: func(string) string { return "" }}
		if driver.Schemes[0] == "sqlite" {
			a.Host = ""
		}
		engine, err := driver.Open(a)
		if err != nil {
			t.Fatal(err)
		}
		all[driver.Schemes[0]] = engine.Dialect()
		_ = engine.Close()
	}
	return all
}

// forEach calls fn for the dialects named in schemes, or for all if it is empty.
func forEach(t *testing.T, schemes string, fn func(remote.Dialect)) {
	for scheme, dialect := range dialects(t) {
		if schemes == "" || slices.Contains(strings.Fields(schemes), scheme) {
			fn(dialect)
		}
	}
}

func TestScriptsAreSplitAsEachDialectQuotes(t *testing.T) {
	for _, c := range []struct{ schemes, first string }{
		{"", `SELECT ';', 'a'';', ";" /* ; */ -- ;` + "\n, 1"},
		{"", "BEGIN"},
		{"", "CREATE TABLE event (begin int)"},
		{"postgresql trino sqlite", `SELECT '\'`},
		{"mysql sc", `SELECT '\';', "\";"`},
		{"mysql sc sqlite", "SELECT `a;``;`"},
		{"postgresql sc", "SELECT /* /* ; */ ; */ 1"},
		{"mysql trino sqlite", "SELECT /* /* */ 1"},
		{"postgresql", `SELECT E'\';', $$;$$, $a$ $$; $a$, a$b$, $1`},
		{"postgresql", "CREATE FUNCTION f() RETURNS int BEGIN ATOMIC SELECT CASE WHEN true THEN 1 END; END"},
		{"postgresql", "CREATE TRIGGER t AFTER INSERT ON a EXECUTE FUNCTION f()"},
		{"sc", `SELECT r'\'`},
		{"sqlite", "SELECT [a;b]"},
		{"sqlite", "CREATE TRIGGER t AFTER INSERT ON a BEGIN DELETE FROM b; SELECT new.end; END"},
		{"mysql", "SELECT 1 # it's;\n, 1--1"},
		{"mysql", "CREATE PROCEDURE p() BEGIN IF 1 THEN DO 1; END IF; CASE WHEN 1 THEN DO 2; END CASE; DO IF(1, 2, 3); END"},
	} {
		forEach(t, c.schemes, func(d remote.Dialect) {
			if got := d.Split(";" + c.first + "; ;SELECT 2; -- end"); !slices.Equal(got, []string{c.first, "SELECT 2"}) {
				t.Errorf("%s split %s into %q", d.Name, c.first, got)
			}
		})
	}
}

func TestOnlyPlainQueriesCountAsReading(t *testing.T) {
	for _, c := range []struct {
		schemes, sql string
		reads        bool
	}{
		{"", "/* first */ (select 1) UNION (SELECT 2);", true},
		{"", "WITH a AS (SELECT 'DELETE FROM t' AS \"into\", t.update, insert('ab', 1, 1, 'c') FROM t) SELECT * FROM a -- INSERT", true},
		{"", "SHOW CREATE TABLE t", true},
		{"", "DESCRIBE t", true},
		{"", "EXPLAIN SELECT replace(a, 'b', 'c') FROM t JOIN u USING (id)", true},
		{"mysql sc", `SELECT 'it\'s'`, true},
		{"", "", false},
		{"", "DROP TABLE t", false},
		{"", "CALL p()", false},
		{"", "SET x = 1", false},
		{"", "COMMIT", false},
		{"", "PRAGMA query_only = 0", false},
		{"", "SELECT 1; DROP TABLE t", false},
		{"", "WITH a AS (SELECT 1) INSERT OVERWRITE t SELECT * FROM a", false},
		{"", "WITH a AS (DELETE FROM t RETURNING *) SELECT * FROM a", false},
		{"", "WITH a AS (SELECT 1) MERGE INTO t USING a ON true", false},
		{"", "FROM t INSERT INTO u SELECT *", false},
		{"", "SELECT * INTO u FROM t", false},
		{"", "SELECT * FROM t FOR UPDATE", false},
		{"", "EXPLAIN ANALYZE CREATE TABLE u AS SELECT 1", false},
		{"", "SELECT 1e0INTO OUTFILE 'f'", false},
		{"mysql", "SELECT 1 /*!50000 INTO OUTFILE 'f' */", false},
		{"mysql", "SELECT 1--1 INTO OUTFILE 'f'", false},
		{"mysql", "SELECT 1 AS $a$ INTO OUTFILE 'f' # $a$", false},
		{"mysql", `SELECT '\' INTO OUTFILE 'f' # '`, false},
		{"sc trino postgresql", "WITH a AS (SELECT 1) --\rINSERT INTO t TABLE a", false},
		{"sc", "SELECT TRANSFORM (a) USING 'cat' FROM t", false},
		{"sc", "SELECT `java_method`('a', 'b')", false},
		{"trino", "SELECT * FROM TABLE(pg.system.query(query => 'x'))", false},
		{"postgresql", `SELECT pg_catalog."pg_terminate_backend" (1)`, false},
		{"postgresql", "SELECT DBLINK_EXEC('x')", false},
	} {
		forEach(t, c.schemes, func(d remote.Dialect) {
			if d.IsQuery(c.sql) != c.reads {
				t.Errorf("%s: IsQuery(%q) is %t", d.Name, c.sql, !c.reads)
			}
		})
	}
}
