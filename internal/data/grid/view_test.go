package grid

import (
	"reflect"
	"strings"
	"testing"
)

func TestCopiedSQLGivesTheSameOrderInAnotherKernel(t *testing.T) {
	const setup = "CREATE TABLE t AS SELECT hash(range) % 100_000 AS id, range % 7 AS k, 'n' || range % 3 AS name FROM range(150_000)"
	n, restarted := open(t, setup), open(t, setup)
	for _, statements := range [][]string{
		{"FROM t"}, {"FROM t LIMIT 500"}, {"FROM t WHERE id < 50_000 -- some"}, {"FROM t ORDER BY id DESC, k, name"},
		{"SELECT id, min(k) FROM t GROUP BY id"},
		{"PIVOT (FROM t WHERE id < 900) ON name USING count(*) GROUP BY id, k"},
		{"FROM t LIMIT 900", "FROM _ WHERE k > 1", "WITH few AS (FROM _ WHERE k < 6) FROM few"},
		{"SELECT id, min(k) FROM t WHERE id < 900 GROUP BY id", "FROM _"},
	} {
		shown := n.show(statements[0])
		for _, next := range statements[1:] {
			shown = n.show(next)
		}
		a := n.page(shown, 0, 300, sortByK, filter(1, "!= 3"))
		if len(a.rows) != 300 || !reflect.DeepEqual(restarted.query(a.SQL+" LIMIT 300"), a.rows) {
			t.Errorf("%s: %d rows%s, and others come from %s", statements, len(a.rows), a.Error, a.SQL)
		}
		restarted.query(n.ask("open", shown).SQL)
	}
	n.show("DELETE FROM t WHERE id < 50 RETURNING *")
	if a := n.ask("open", n.show("FROM _")); !strings.HasPrefix(a.SQL, onlyHere) || len(n.query(a.SQL)) != int(a.Total) {
		t.Errorf("got %s", a.SQL)
	}
}

func TestADateInAFilterIsAWholePeriod(t *testing.T) {
	n := open(t, "SET TimeZone = 'Asia/Tokyo'")
	for _, kind := range []string{"TIMESTAMP", "TIMESTAMPTZ", "TIMESTAMP_S", "TIMESTAMP_NS", "DATE"} {
		// Four rows a day, from 2023-12-31 to 2024-03-01.
		shown := n.show("SELECT range::" + kind + " FROM range(TIMESTAMP '2023-12-31', TIMESTAMP '2024-03-02', INTERVAL 6 HOUR)")
		for text, days := range map[string]int64{
			"2024-01-01..2024-01-31": 31, "= 2024-01-05": 1, "= 2024/1/5": 1, "!= 2024-01-05": 61, "> 2023": 61, "<= 2023": 1, "< 2024": 1,
			"= 2024-02": 29, ">= 2024-02": 30, "> 2024-02": 1, "2023..2024-01": 32, "2024-02": 29, ">= 2024-03-01 00:00": 1, "< infinity": 62,
		} {
			if a := n.page(shown, 0, 10, filter(0, text)); a.Total != 4*days || len(n.query(a.SQL)) != int(a.Total) {
				t.Errorf("%s %s: %d rows. %s", kind, text, a.Total, a.Error)
			}
		}
		for text, want := range map[string]string{"> 2024-02-30": "is not a date", "= 5/1/24": "is not a date", "> 2024-13-01 10:00": "does not fit its column"} {
			if a := n.page(shown, 0, 10, filter(0, text)); !strings.Contains(a.Error, want) {
				t.Errorf("%s %s: %q", kind, text, a.Error)
			}
		}
	}
}

func TestLongValuesAreCopiedWholeOrNotAtAll(t *testing.T) {
	n := open(t, "SELECT 1")
	if a := n.page(n.show("SELECT repeat('é', 1501)"), 0, 1, `"whole": true`); a.rows[0][0].Text != strings.Repeat("é", 1501) {
		t.Errorf("got %d bytes", len(a.rows[0][0].Text))
	}
	if a := n.page(n.show("SELECT repeat('x', 17_000_000) FROM range(2)"), 0, 2, `"whole": true`); len(a.rows) > 0 || !strings.Contains(a.Error, "%export") {
		t.Errorf("got %q", a.Error)
	}
}
