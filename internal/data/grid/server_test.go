package grid

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"scaup/display"
	"scaup/internal/sql/sqltext"
	"scaup/internal/table"
)

func TestEveryRowIsOnExactlyOnePage(t *testing.T) {
	n := open(t, big+"; CREATE TABLE gaps AS FROM big; DELETE FROM gaps WHERE k = 2; CREATE VIEW v AS FROM big")
	for _, query := range []string{
		"FROM big", "FROM gaps", "SELECT * FROM v", "FROM big LIMIT 3000", "SELECT id AS rowid, k AS rowid FROM big",
		"SELECT id, min(k) FROM big GROUP BY id",
	} {
		for _, fields := range [][]string{nil, {sortByK}, {filter(1, "> 3")}, {sortByK, filter(1, "!= 3")}} {
			table, seen := n.show(query), map[string]bool{}
			first := n.page(table, 0, 500, fields...)
			previous := "9"
			for offset, limit := 0, 500; offset < int(first.Total); offset, limit = offset+limit, limit+offset {
				for _, row := range n.page(table, offset, limit, fields...).rows {
					if seen[row[0].Text] || len(fields) > 0 && fields[0] == sortByK && row[1].Text > previous {
						t.Fatalf("%s %s: row %v is repeated or out of order", query, fields, row)
					}
					seen[row[0].Text], previous = true, row[1].Text
				}
			}
			if first.Total == 0 || len(seen) != int(first.Total) || len(n.query(first.SQL)) != len(seen) {
				t.Errorf("%s %s: saw %d rows of %d; %s%s", query, fields, len(seen), first.Total, first.Error, first.Unavailable)
			}
			if again := n.page(table, 0, 500, fields...); !reflect.DeepEqual(again.rows, first.rows) {
				t.Errorf("%s %s: the first page changed", query, fields)
			}
		}
	}
}

func TestValuesReadAsInTheSavedTable(t *testing.T) {
	n := open(t, "SELECT 1")
	for _, query := range []string{
		"FROM test_all_types()",
		"SELECT row(1, 'a'), NULL, 0.1::FLOAT, now()::DATE, repeat('x', CASE range WHEN 0 THEN 1500 END) FROM range(20_000)",
	} {
		table := n.show(query)
		got := n.page(table, 0, 3)
		if len(got.rows) != 3 {
			t.Fatalf("%s: %+v", query, got)
		}
		for i, row := range got.rows {
			for j, cell := range row {
				want := table.Cells[i][j]
				if kept, mark := display.Shorten(want.Text); cell.Null != want.Null || cell.Text != kept+mark {
					t.Errorf("%s: got %v, want %v", table.Columns[j].Name, cell, want)
				}
			}
		}
	}
}

func TestEveryTypeSortsAndFilters(t *testing.T) {
	n := open(t, "SELECT 1")
	table := n.show("FROM test_all_types()")
	for i, column := range table.Columns {
		a := n.page(table, 0, 3, filter(i, "not null"), fmt.Sprintf(`"sort": [{"column": %d}]`, i))
		if a.Error != "" || len(a.rows) == 0 {
			t.Errorf("%s: %+v", column.Type, a)
		}
	}
}

func TestSummaryOfALargeResultSaysItIsSampledAndMissesNoNull(t *testing.T) {
	n := open(t, "SELECT 1")
	for rows, caption := range map[int64]string{1500: "2 distinct", 300_000: "from a sample"} {
		values := fmt.Sprintf("SELECT CASE WHEN range > 0 THEN range %% 2 = 0 END AS v FROM range(%d)", rows)
		s, err := (&Server{db: n.db}).summarizeValues(t.Context(), values, rows)
		if err != nil || s.Caption != caption || s.Missing != "<0.1%" || len(s.Top) != 2 || s.Top[0] < 0.45 || s.Top[0] > 0.55 {
			t.Errorf("%d rows: %+v, %v", rows, s, err)
		}
	}
}

func TestOnlyATableIsSummarisedUnaskedAfterASlowQuery(t *testing.T) {
	n := open(t, big+"; CREATE VIEW v AS FROM big")
	for query, summarised := range map[string]bool{"FROM big": true, "FROM v": false, "FROM big ORDER BY k": false} {
		result, err := n.db.Shown(t.Context(), n.show(query).ID)
		n.check(err)
		// On a busy machine the query would count as costly, and its rows be kept.
		result.Cost, result.Kept = cheapQuery, false
		if _, rows, ok := (&Server{db: n.db}).cheapRows(t.Context(), result); ok != summarised || ok && rows != 20_000 {
			t.Errorf("%s: %d rows, %t", query, rows, ok)
		}
	}
}

func TestAnEndlessResultIsCutAndSaysSo(t *testing.T) {
	defer func(rows int64) { maxCopiedRows = rows }(maxCopiedRows)
	maxCopiedRows = 5000
	n := open(t, "SELECT 1")
	a := n.page(n.show("FROM range(10_000_000_000)"), 4999, 100)
	if len(a.rows) != 1 || a.rows[0][0].Text != "4999" ||
		!strings.HasPrefix(a.Footer, "at least 5,000 rows") || !strings.Contains(a.Notice, "only the first 5,000 rows") {
		t.Errorf("%+v", a)
	}
}

func TestACutResultSortsOnlyTheRowsThatItHolds(t *testing.T) {
	defer func(rows int64) { maxCopiedRows = rows }(maxCopiedRows)
	maxCopiedRows = 15_000
	n := open(t, "SELECT 1")
	a := n.page(n.show("FROM range(10_000_000_000)"), 3000, 100, `"sort": [{"column": 0, "descending": true}]`)
	if len(a.rows) != 100 || a.rows[0][0].Text != "11999" {
		t.Errorf("%+v", a)
	}
}

func TestFilters(t *testing.T) {
	n := open(t, `CREATE TABLE t AS FROM (VALUES (1, 'O''Neil', DATE '2024-03-01', 1e-7::FLOAT), (2, '50%', DATE '2024-04-01', 0.1),
		(3, 'null', NULL, 'inf'), (9007199254740993, '', DATE '2025-03-01', 0), (NULL, NULL, NULL, 0)) v(n, "the text", "order", f)`)
	table := n.show("SELECT * REPLACE (f::FLOAT AS f) FROM t")
	for _, c := range []struct {
		column  int
		text    string
		matches int
		failure string
	}{
		{0, "2", 1, ""}, {0, "> 2.5", 2, ""}, {0, "<=2.5", 2, ""}, {0, "1..2", 2, ""}, {0, "NULL", 1, ""}, {0, "not null", 4, ""},
		{0, "9007199254740992", 0, ""}, {0, "9007199254740993", 1, ""}, {0, ">-1", 4, ""},
		{1, "o'n", 1, ""}, {1, "%", 1, ""}, {1, "= null", 1, ""}, {1, "= ''", 1, ""}, {1, "' OR true --", 0, ""},
		{2, "-03-", 2, ""}, {2, ">= 2024-04-01", 2, ""}, {2, "2024-01-01..2024-12-31", 2, ""},
		{3, "1e-07", 1, ""}, {3, "0.1", 1, ""}, {3, "inf", 1, ""},
		{0, "1 OR true", 0, "is not a number"}, {0, ">", 0, "a value must follow"}, {2, "> soon", 0, "soon"}, {4, "x", 0, "no column 4"},
	} {
		a := n.page(table, 0, 10, filter(c.column, c.text))
		if len(a.rows) != c.matches || !strings.Contains(a.Error, c.failure) || (a.Error == "") != (c.failure == "") {
			t.Errorf("%q: %d rows, error %q", c.text, len(a.rows), a.Error)
		} else if c.matches > 0 && !reflect.DeepEqual(n.query(a.SQL), a.rows) {
			t.Errorf("%q: other rows come from %s", c.text, a.SQL)
		}
	}
}

func FuzzFilterTextStaysALiteral(f *testing.F) {
	for _, seed := range []string{"x", "> 1e3", "1..2", "= 'a''", "'; DROP TABLE t; --", ">= -1--", "= /* "} {
		f.Add(seed)
	}
	allowed := strings.Fields("c IS NOT NULL AND VARCHAR contains lower ( ) , : < > = ! - + .")
	f.Fuzz(func(t *testing.T, text string) {
		for _, kind := range []string{"BIGINT", "VARCHAR", "DATE"} {
			sql, err := condition("c", table.Column{Type: kind}, text)
			for token := sqltext.Next(sql, 0); err == nil && token.Kind != sqltext.End; token = sqltext.Next(sql, token.End) {
				literal := token.Kind == sqltext.Number || token.Kind == sqltext.String && !token.Open
				if !literal && !token.Is(allowed...) {
					t.Fatalf("%q gave %s", text, sql)
				}
			}
		}
	})
}

func TestPagingRepeatsNoEffectAndNoModelCall(t *testing.T) {
	n, calls := open(t, "CREATE TABLE log (n BIGINT)"), 0
	n.check(n.db.RegisterText("ask", func(_ context.Context, prompts []string) ([]string, error) {
		calls += len(prompts)
		return prompts, nil
	}))
	for _, statement := range []string{
		"INSERT INTO log FROM range(3000) RETURNING n, n % 7", "SELECT ask(range::VARCHAR), range % 7 FROM range(3000)",
	} {
		table := n.show(statement)
		a := n.page(table, 2000, 100, sortByK)
		n.ask("summary", table, `"column": 0`)
		if len(a.rows) != 100 || len(n.query(a.SQL)) != 3000 {
			t.Errorf("%s: %+v", statement, a)
		}
	}
	if rows := len(n.query("FROM log")); rows != 3000 || calls != 3000 {
		t.Errorf("%d rows and %d calls", rows, calls)
	}
	tooLarge := n.show("SELECT random(), repeat('x', 1000) || range FROM range(100_000)")
	if a := n.page(tooLarge, 100, 100); a.Unavailable != string(errEffects) {
		t.Errorf("got %+v", a.Unavailable)
	}
}

func TestChangesAreToldAndOthersAreNot(t *testing.T) {
	const setup = big + "; CREATE VIEW v AS FROM big; CREATE TABLE other (n INT); SET VARIABLE low = 0"
	for statement, changes := range map[string]bool{
		"UPDATE big SET k = 0": true, "INSERT INTO main.BIG VALUES (1, 1, 'x')": true, "DELETE FROM big WHERE id = 9": true,
		"CREATE OR REPLACE VIEW v AS FROM big ORDER BY k": true, "SET VARIABLE low = 5": true, "SET TimeZone = 'Asia/Tokyo'": true,
		"CREATE TABLE twin AS FROM big": false, "INSERT INTO other SELECT k FROM big": false, "SET VARIABLE high = 5": false,
		"BEGIN; DELETE FROM other; COMMIT": false, "EXPLAIN FROM big": false,
	} {
		n := open(t, setup)
		table := n.show("FROM v WHERE id >= $low")
		for _, part := range strings.Split(statement, ";") {
			n.exec(part)
		}
		before, after := n.ask("check", table).Notice, n.page(table, 100, 100).Notice
		if strings.Contains(before, "from before") != changes || (after != "") != changes {
			t.Errorf("%s: %q, then %q", statement, before, after)
		}
	}
}

func TestChangedFileIsTold(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a.csv")
	n := open(t, "COPY (FROM range(100)) TO "+sqltext.Literal(path))
	table := n.show("FROM " + sqltext.Literal(path))
	before := n.ask("check", table).Notice
	n.check(os.WriteFile(path, []byte("range\n1\n"), 0o600))
	if after := n.ask("check", table).Notice; before != "" || after == "" {
		t.Errorf("%q, then %q", before, after)
	}
}

func TestPagesOfDifferentDataHaveDifferentReadings(t *testing.T) {
	n := open(t, big)
	table := n.show("FROM big")
	before := n.page(table, 100, 1)
	n.exec("UPDATE big SET k = 9")
	if after := n.page(table, 100, 1); after.Reading == before.Reading || after.rows[0][1].Text != "9" || !strings.Contains(after.Notice, "read after") {
		t.Errorf("%+v, then %+v", before, after)
	}
}

func TestReasonsForShowingSavedRows(t *testing.T) {
	for statement, reason := range map[string]string{
		"BEGIN": "transaction is open", "DROP TABLE big": "no longer runs", "ALTER TABLE big DROP k": "columns have changed",
	} {
		n := open(t, big)
		table := n.show("FROM big")
		n.exec(statement)
		if a := n.page(table, 100, 100); !strings.Contains(a.Unavailable, reason) {
			t.Errorf("%s: %+v", statement, a)
		}
	}
	if a := open(t, big).ask("open", &table.Table{ID: "from another kernel"}); a.Unavailable != string(errForgotten) {
		t.Errorf("got %+v", a)
	}
}

func TestCopiesAreFewHiddenAndNoChange(t *testing.T) {
	const results = 6
	n := open(t, big)
	changes := n.db.Changes()
	for i := range results {
		n.page(n.show(fmt.Sprintf("FROM big WHERE id > %d", i)), 2000, 100, sortByK)
	}
	copies := 0
	for i := range 2 * results {
		if n.db.Exec(t.Context(), fmt.Sprintf("FROM scaup_aside.copy%d LIMIT 0", i+1)) == nil {
			copies++
		}
	}
	if listed := n.query("SHOW ALL TABLES"); copies != maxCopies+1 || len(listed) != 1 || n.db.Changes() != changes {
		t.Errorf("%d copies; listed %v", copies, listed)
	}
}

func TestMalformedRequestsAreRefused(t *testing.T) {
	n := open(t, big)
	table := n.show("FROM big")
	for _, a := range []answer{
		n.page(table, -1, 10), n.page(table, 0, 0), n.page(table, 0, maxPageCells), n.ask("dance", table),
		n.page(table, 0, 10, `"sort": [{"column": -1}]`), n.ask("summary", table, `"column": 3`), n.ask("page", table, `"limit": "x"`),
	} {
		if a.Error == "" || len(a.rows) > 0 {
			t.Errorf("got %+v", a)
		}
	}
}

func TestFormattedValuesFollowTheExactOnes(t *testing.T) {
	n := open(t, big)
	shown := n.show("SELECT id * 1.125 AS v, name FROM big")
	const formats = `"formats": ["$,.0f", ""]`
	for want, a := range map[string]answer{
		"[{0.000 false} {n0 false} {$0 false} { true}]":          n.ask("open", shown, formats),
		"[{10126.125 false} {n1 false} {$10,126 false} { true}]": n.page(shown, 9001, 1, formats),
	} {
		if got := fmt.Sprint(a.rows[0]); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
