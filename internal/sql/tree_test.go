package sql_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"scaup/internal/duck"
	"scaup/internal/sql"
)

func open(t *testing.T) *duck.DB {
	t.Helper()
	db, err := duck.Open()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { db.Close() })
	return db
}

func parse(t *testing.T, db *duck.DB, query string) sql.Query {
	t.Helper()
	tree, err := db.ParseTree(t.Context(), query)
	if err != nil {
		t.Fatalf("%s: %v", query, err)
	}
	return tree
}

func format(t *testing.T, db *duck.DB, n sql.Node) string {
	t.Helper()
	text, err := db.FormatTree(t.Context(), n)
	if err != nil {
		t.Fatalf("%T: %v", n, err)
	}
	return text
}

func scalar(t *testing.T, db *duck.DB, query string, args ...any) string {
	t.Helper()
	found, err := db.Query(t.Context(), query, args...)
	if err != nil {
		t.Fatalf("%s: %v", query, err)
	}
	return found.Cells[0][0].Text
}

var everyClause = []string{
	`SELECT DISTINCT ON (a) a, t.b, 1.5, 'x', NULL, true, x'ab', DATE '2020-01-01', INTERVAL 3 DAY, $v, #1, a::DECIMAL(3,1),
		try_cast(a AS STRUCT(x INT[], y ENUM('a'))), a COLLATE nocase FROM db.s.t AS x(a, b) TABLESAMPLE 10% (bernoulli, 3)
		WHERE a BETWEEN 1 AND 2 AND b IN (1, 2) OR NOT c IS NULL GROUP BY ROLLUP (a, b)
		HAVING sum(DISTINCT a ORDER BY b) FILTER (c > 1) > 1 QUALIFY 1 ORDER BY a DESC NULLS LAST LIMIT 5 OFFSET 2`,
	`SELECT * EXCLUDE (a, t.b) REPLACE (1 AS c) RENAME (d AS e), t.*, COLUMNS('a'), f(*COLUMNS(*)), CASE a WHEN 1 THEN 2 END,
		f(lambda x: x), f(x -> x), f(a := 1), a.b.c.d(1), a[1:2], {'a': 1}, [x FOR x IN l IF x], coalesce(a, b), try(a)
		FROM t GROUP BY ALL ORDER BY ALL LIMIT 10%`,
	`SELECT lag(a, 1, 2 IGNORE NULLS) OVER w, sum(DISTINCT a ORDER BY b) FILTER (a) OVER (PARTITION BY a ORDER BY b
		ROWS BETWEEN 1 PRECEDING AND 2 FOLLOWING EXCLUDE TIES), (SELECT $v), EXISTS (SELECT 1), a > ALL (SELECT 1), ARRAY(SELECT 1),
		percentile_cont(0.5) WITHIN GROUP (ORDER BY a) FROM t WINDOW w AS (ORDER BY a) USING SAMPLE 5 ROWS`,
	`WITH a(x) AS MATERIALIZED (SELECT 1), b AS (FROM a) SELECT 1 UNION ALL BY NAME SELECT 2 EXCEPT SELECT 3 ORDER BY 1`,
	`WITH RECURSIVE r(n, m) USING KEY (n, max(m)) AS (SELECT 1, 2 UNION ALL SELECT n + 1, 1 FROM r) FROM r`,
	`FROM a LEFT JOIN b USING (x) NATURAL JOIN c ASOF JOIN d ON a.x > d.x POSITIONAL JOIN e SEMI JOIN f ON true CROSS JOIN g,
		LATERAL (SELECT $v) l(x), range(3) WITH ORDINALITY r(a, b), (VALUES (1, 2)) v(a, b), t AT (VERSION => 1), 'f.csv'`,
	`FROM a JOIN b APPROX NEAREST 3 BY SIMILARITY f(a.x, b.x)`,
	`PIVOT s ON a IN ('x' AS y, 'z'), b IN e USING sum(v) AS s GROUP BY g ORDER BY 1 LIMIT 2`,
	`UNPIVOT s ON COLUMNS(*), (a, b) AS c INTO NAME n VALUE v`,
	`DESCRIBE t`, `SUMMARIZE SELECT 1`, `SHOW TABLES FROM a.b`,
}

func TestTreeKnowsEveryClauseAndLosesNothing(t *testing.T) {
	db := open(t)
	for _, query := range everyClause {
		tree := parse(t, db, query)
		for _, unknown := range sql.All[*sql.Unknown](tree) {
			t.Errorf("%s: %s is unknown", query, unknown.Kind)
		}
		if got, want := format(t, db, tree), scalar(t, db, "SELECT json_deserialize_sql(json_serialize_sql(?::VARCHAR))", query); got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
		if got, want := len(sql.All[sql.Expr](tree)), strings.Count(scalar(t, db, "SELECT json_serialize_sql(?::VARCHAR)", query), `"class":`); got != want {
			t.Errorf("%s: the walk finds %d of %d expressions", query, got, want)
		}
	}
}

func TestWhatALaterDuckDBAddsIsUnknown(t *testing.T) {
	serialized := scalar(t, open(t), "SELECT json_serialize_sql('SELECT a FROM t LIMIT 1')")
	for _, c := range []struct{ old, changed, kind string }{
		{`"COLUMN_REF"`, `"NEW_CLASS"`, "NEW_CLASS"},
		{`"BASE_TABLE"`, `"NEW_TABLE"`, "NEW_TABLE"},
		{`"SELECT_NODE"`, `"NEW_NODE"`, "NEW_NODE"},
		{`"LIMIT_MODIFIER"`, `"NEW_MODIFIER"`, "NEW_MODIFIER"},
		{`"having":null`, `"having":null,"new_clause":[[{}]]`, "new_clause"},
		{`"having":null`, `"having":[{}]`, "having"},
		{`"map":[]`, `"map":[],"more":{}`, "cte_map.more"},
		{`"sample":null`, `"sample":{"size":{"class":"SUBQUERY"}}`, "sample"},
		{`"having":null`, `"having":null,"new_flag":true`, ""},
	} {
		tree, err := sql.Decode(strings.Replace(serialized, c.old, c.changed, 1))
		if err != nil {
			t.Fatal(err)
		}
		var got string
		for _, unknown := range sql.All[*sql.Unknown](tree) {
			got += unknown.Kind
		}
		if got != c.kind {
			t.Errorf("%s: %q is unknown", c.changed, got)
		}
	}
}

func TestOnlyOneQueryHasATree(t *testing.T) {
	db := open(t)
	for _, text := range []string{"", "SELECT 1; SELECT 2", "DROP TABLE t"} {
		if _, err := db.ParseTree(t.Context(), text); !errors.Is(err, sql.ErrNotOneQuery) {
			t.Errorf("%q: %v", text, err)
		}
	}
}

func TestPivotIsParsedOnlyIfItsListsLandWhereTheyWereMeantTo(t *testing.T) {
	db := open(t)
	const query = "PIVOT t ON a, b IN (1) USING sum(c)"
	if on := sql.All[*sql.PivotColumn](parse(t, db, query)); len(on) != 2 || len(on[0].In) != 0 || len(on[1].In) != 1 {
		t.Errorf("got %+v", on)
	}
	// This stands for a parser that takes the added list for part of a string or a comment.
	_, err := sql.Analyze(query).Parse(func(text string) (string, error) {
		if text != query {
			text = "PIVOT t ON a IN (2), b IN (1) USING sum(c)"
		}
		return scalar(t, db, "SELECT json_serialize_sql(?::VARCHAR)", text), nil
	})
	if !errors.Is(err, sql.ErrNotOneQuery) {
		t.Error(err)
	}
}

func TestPartsGoBackToSQL(t *testing.T) {
	db := open(t)
	s := parse(t, db, "SELECT k, sum(x) FILTER (x > $v) AS s FROM a LEFT JOIN b c USING (k) WHERE p AND (q OR r) GROUP BY 1").(*sql.Select)
	count := &sql.Call{Path: sql.Path{"count"}, Distinct: true, Args: []*sql.Argument{{Expr: &sql.Column{Path: sql.Path{"c", "a b"}}}}}
	for want, n := range map[string]sql.Node{
		"(a LEFT JOIN b AS c USING (k))": s.From,
		"sum(x) FILTER (WHERE (x > $v))": sql.Aggregates(s)[0],
		"(q OR r)":                       sql.Conjuncts(s.Where)[1],
		"k":                              s.GroupKeys()[0],
		`SELECT count(DISTINCT c."a b")`: &sql.Select{List: []sql.Expr{count}},
		"SELECT * FROM b AS c WHERE (p = 1)": &sql.Select{List: []sql.Expr{&sql.Star{}}, From: sql.Leaves(s.From)[1],
			Where: &sql.Comparison{Left: sql.Conjuncts(s.Where)[0], Right: &sql.Constant{Kind: "INTEGER", Text: "1"}}},
	} {
		if got := format(t, db, n); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestEachBlockRunsWithTheCTEsThatItSees(t *testing.T) {
	db := open(t)
	tree := parse(t, db, `WITH a AS (SELECT 1 n), b AS (SELECT n + 1 AS n FROM a)
		SELECT n * 10 FROM (WITH a AS (SELECT n + 1 AS n FROM b) SELECT n + 1 AS n FROM a)`)
	var got []string
	for _, block := range sql.Blocks(tree) {
		got = append(got, scalar(t, db, format(t, db, block.Standalone(block.Select))))
	}
	if want := []string{"40", "1", "2", "4", "3"}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestEveryAggregateOfDuckDBIsKnown(t *testing.T) {
	names := scalar(t, open(t), "SELECT string_agg(DISTINCT function_name, ' ') FROM duckdb_functions() WHERE function_type = 'aggregate'")
	for name := range strings.FieldsSeq(names) {
		if !(&sql.Call{Path: sql.Path{name}}).IsAggregate() {
			t.Errorf("%s is missing", name)
		}
	}
}
