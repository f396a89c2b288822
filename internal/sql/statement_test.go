package sql_test

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"scaup/internal/sql"
)

// at analyses text in which ‸ marks an offset.
func at(marked string) (*sql.Scope, int) {
	before, after, _ := strings.Cut(marked, "‸")
	return sql.Analyze(before + after).Scope(), len(before)
}

func TestVisibleTables(t *testing.T) {
	for marked, want := range map[string]string{
		"SELECT ‸x FROM shops h, main.sales AS s":                                 "h=shops s=main.sales",
		"SELECT ‸x FROM a JOIN b USING (k), c ASOF LEFT JOIN d ON [1, e] = f, g":  "a=a b=b c=c d=d g=g",
		"SELECT ‸x FROM (a x JOIN b y ON true), z: c, LATERAL (SELECT 1) l(n)":    "x=a y=b z=c l=(SELECT 1)(n)",
		"SELECT ‸x FROM 'f.csv' f, range(3) WITH ORDINALITY r":                    "f='f.csv' r=range(3)",
		"SELECT extract(year FROM ‸d), trim(FROM e), a IS DISTINCT FROM b FROM t": "t=t",
		"SELECT t.from, 1 AS from, ‸x FROM t ORDER BY a, b":                       "t=t",
		"SELECT 1 FROM a t UNION ALL SELECT ‸x FROM b t":                          "t=b",
		"SELECT (SELECT ‸x FROM b t) FROM a t":                                    "t=b t=a",
		"SELECT ‸x, (SELECT 1 FROM b) FROM a":                                     "a=a",
		"WITH c AS (SELECT ‸x FROM a) FROM c":                                     "a=a",
		"FROM (SELECT ‸x FROM a) q":                                               "a=a",
		"FROM a; SELECT ‸x FROM b":                                                "b=b",
		"SELECT a::UNION(n INT), ‸x FROM t":                                       "t=t",
		"PIVOT sales ON a, ‸b USING sum(c)":                                       "sales=sales",
		"FROM sales PIVOT (sum(‸a) FOR b IN (1, 2))":                              "sales=sales",
		"UPDATE t SET a = ‸b FROM u WHERE":                                        "t=t u=u",
		"DELETE FROM t USING u, v WHERE ‸":                                        "t=t u=u v=v",
		"FROM t WHERE a IN (SELECT ‸":                                             "t=t",
		"FROM t WINDOW w AS (ORDER BY ‸a), v AS ()":                               "t=t",
	} {
		scope, offset := at(marked)
		var got []string
		for _, ref := range scope.Visible(offset) {
			got = append(got, ref.Alias+"="+ref.Text+ref.Columns)
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s: %v, want %s", marked, got, want)
		}
	}
}

func TestWhereATableIsExpected(t *testing.T) {
	for marked, want := range map[string]bool{
		"FROM ‸": true, "FROM a, ‸": true, "FROM a JOIN (‸": true, "INSERT INTO ‸": true, "DROP TABLE IF EXISTS ‸": true,
		"x << SUMMARIZE ‸": true, "WITH c AS (FROM a) PIVOT ‸": true, "COPY ‸": true, "UPDATE ‸": true,
		"SELECT extract(year FROM ‸": false, "SELECT substring(a FROM ‸": false, "FROM a WHERE b IS NOT DISTINCT FROM ‸": false,
		"FROM a GROUP BY b, ‸": false, "FROM a ORDER BY (b) DESC ‸": false, "FROM f(a, ‸": false, "UNPIVOT a ON b INTO ‸": false,
	} {
		if scope, offset := at(marked); scope.ExpectsTable(offset) != want {
			t.Errorf("%s: want %v", marked, want)
		}
	}
}

// The scope comes from tokens and the tree from DuckDB, so each checks the other.
func TestScopeFindsTheTablesOfTheTree(t *testing.T) {
	db := open(t)
	wrappers := []string{"%s", "FROM (%s) q, z", "WITH t AS (%s), u AS (FROM t, u) FROM t, u", "SELECT EXISTS (%s) FROM z",
		"FROM z JOIN y ON 1 IN (%s), x", "(FROM z) UNION ((%s) EXCEPT TABLE y)"}
	for _, inner := range everyClause[:len(everyClause)-1] {
		for _, wrapper := range wrappers {
			query := fmt.Sprintf(wrapper, inner)
			var got, want []string
			for _, block := range sql.Blocks(parse(t, db, query)) {
				for _, table := range sql.Own[*sql.Table](block.Select) {
					want = append(want, fmt.Sprint(table.Path, block.CTE(table) != nil))
				}
			}
			for _, ref := range sql.Analyze(query).Scope().Refs {
				if ref.Kind == sql.NameRef || ref.Kind == sql.FileRef {
					got = append(got, fmt.Sprint(ref.Path, ref.IsCTE))
				}
			}
			if slices.Sort(got); !slices.Equal(got, slices.Sorted(slices.Values(want))) {
				t.Errorf("%s: %v, want %v", query, got, want)
			}
		}
	}
}

type definitions struct{ views, macros map[string]*sql.Statement }

func lookUp(among map[string]*sql.Statement, name string) []*sql.Statement {
	if body := among[sql.Fold(name)]; body != nil {
		return []*sql.Statement{body}
	}
	return nil
}

func (d definitions) Views(name string) []*sql.Statement  { return lookUp(d.views, name) }
func (d definitions) Macros(name string) []*sql.Statement { return lookUp(d.macros, name) }

var defined = definitions{
	views: map[string]*sql.Statement{"v": sql.Analyze("SELECT m(a) FROM t, 'x.csv'"), "loop": sql.Analyze("FROM loop"),
		"numbered": sql.Analyze("SELECT nextval('s')")},
	macros: map[string]*sql.Statement{"m": sql.Analyze("SELECT a * getvariable('rate') * (FROM u)")},
}

// summary lists the fields that are set.
func summary(value any, omit string) string {
	var parts []string
	for v, i := reflect.ValueOf(value), 0; i < v.NumField(); i++ {
		if name := v.Type().Field(i).Name; !v.Field(i).IsZero() && name != omit {
			parts = append(parts, fmt.Sprint(name, v.Field(i).Interface()))
		}
	}
	return strings.Join(parts, " ")
}

func TestReads(t *testing.T) {
	for text, want := range map[string]string{
		"SELECT v, t, 'x.csv', m FROM s.a WHERE b = $c": "Tables[s.a] Variables[c]",
		"FROM V, loop": "Tables[t u] Views[V loop] Macros[m] Variables[rate] Files[x.csv]",
		"WITH t AS (FROM t), v AS (FROM t) FROM v":                            "Tables[t]",
		`FROM a.csv, "b/c", 'd'`:                                              "Tables[d] Files[a.csv b/c]",
		"FROM read_csv(['a', 'b*'], delim = '/'), read_json($$c$$)":           "Files[a b* c]",
		"FROM read_csv($dir || '/a.csv')":                                     "Variables[dir] Dynamictrue",
		"FROM query('FROM a'), query_table('s.b'), histogram(c, x)":           "Tables[s.b c a]",
		"FROM query(getvariable('q'))":                                        "Variables[q] Dynamictrue",
		"CREATE OR REPLACE TABLE a AS FROM b":                                 "Tables[b]",
		"INSERT INTO a (x) TABLE b":                                           "Tables[b]",
		"UPDATE a SET x = (FROM b) FROM c":                                    "Tables[b c]",
		"MERGE INTO a USING b ON x WHEN MATCHED THEN UPDATE SET y = 1, z = 2": "Tables[b]",
		"COPY a FROM 'b.csv'":                                                 "Files[b.csv]",
		"COPY a (x) TO 'b.csv'":                                               "Tables[a]",
		"SET VARIABLE a = (FROM b)":                                           "Tables[b]",
	} {
		if got := summary(sql.Analyze(text).Reads(defined), "Functions"); got != want {
			t.Errorf("%s: %s, want %s", text, got, want)
		}
	}
}

func TestWrites(t *testing.T) {
	for text, want := range map[string]string{
		"PIVOT t ON a": "", "(FROM t)": "", "SUMMARIZE t": "", "ROLLBACK": "", "EXPLAIN DELETE FROM t": "", "CREATE INDEX i ON t (a)": "",
		"SELECT update, (delete) FROM t": "", "PRAGMA version": "", "CREATE SCHEMA s": "",
		"EXPLAIN ANALYZE DELETE FROM t":                            "Relations[t]",
		"CREATE OR REPLACE TEMP VIEW s.v AS FROM t":                "Relations[s.v]",
		"CREATE TABLE IF NOT EXISTS t (a INT)":                     "Relations[t] IfAbsenttrue",
		"ALTER TABLE IF EXISTS a RENAME TO b":                      "Relations[a b]",
		"INSERT OR REPLACE INTO t (a) FROM u":                      "Relations[t]",
		"WITH x AS (DELETE FROM a RETURNING *) UPDATE b SET c = 1": "Relations[a b]",
		"MERGE INTO a USING b ON x WHEN MATCHED THEN DELETE":       "Relations[a]",
		"TRUNCATE TABLE t":                                         "Relations[t]",
		"TRUNCATE t":                                               "Relations[t]",
		"COPY t (a) FROM 'f.csv'":                                  "Relations[t]",
		"COPY (FROM t) TO 'it''s.csv'":                             "Files[it's.csv]",
		"DROP MACRO TABLE IF EXISTS m":                             "Macros[m]",
		"DROP SCHEMA s CASCADE":                                    "Schemas[s]",
		"DETACH DATABASE IF EXISTS d":                              "Schemas[d]",
		"RESET VARIABLE a":                                         "Variables[a]",
		"SET TIME ZONE 'UTC'":                                      "Settings[timezone]",
		"USE d":                                                    "Settings[search_path]",
		"EXECUTE p":                                                "Unknowntrue",
		"CALL dbgen(sf = 0)":                                       "Unknowntrue",
		"COPY FROM DATABASE a TO b":                                "Unknowntrue",
	} {
		if got := summary(sql.Analyze(text).Writes(), ""); got != want {
			t.Errorf("%s: %s, want %s", text, got, want)
		}
	}
}

func TestTraits(t *testing.T) {
	for text, want := range map[string]sql.Traits{
		"SELECT a FROM t WHERE b": {},
		"FROM loop ORDER BY 1":    {Blocking: true},
		"FROM t USING SAMPLE 5":   {Volatile: true},
		"FROM 'numbered'":         {SideEffects: true},
		"SELECT ask(a) FROM t":    {SideEffects: true},
	} {
		if got := sql.Analyze(text).Traits(defined, []string{"ask"}); got != want {
			t.Errorf("%s: %+v", text, got)
		}
	}
}

// FuzzAnalyze checks that no text, cut at any place, upsets the analysis.
func FuzzAnalyze(f *testing.F) {
	for _, seed := range append(everyClause, "EXPLAIN (ANALYZE) WITH c AS (UPDATE t SET a = $$x$$) COPY t (a) FROM e'f'; DETACH; DROP MACRO",
		"PIVOT read_csv('a') ON a, b IN (FROM c)) ) ,") {
		f.Add(seed)
	}
	f.Fuzz(func(_ *testing.T, text string) {
		for end := range min(len(text), 500) + 1 {
			whole := sql.Analyze(text[:end])
			for _, s := range append(whole.Split(), whole) {
				s.Reads(defined)
				s.Writes()
				s.Traits(defined, nil)
				s.Unfinished()
				s.WholeRelation()
				s.Scope().Visible(end)
				s.Scope().CTEs(end)
				_, _ = s.Parse(func(string) (string, error) { return "{}", nil })
			}
		}
	})
}
