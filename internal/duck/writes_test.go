package duck

import (
	"strings"
	"testing"
)

func TestAResultIsOutOfDateOnlyIfWhatItReadHasChanged(t *testing.T) {
	db := openWith(t, `CREATE TABLE t AS SELECT 'a' k, 1 n; CREATE TABLE n (i INT); CREATE MACRO m(x) AS x; SET VARIABLE v = 1;
		CREATE VIEW w AS SELECT k, m(n) n FROM t; ATTACH ':memory:' AS other`)
	// ‸ is where the result is shown, and a statement that starts with ! fails.
	for script, want := range map[string]bool{
		"‸; PIVOT t ON k USING sum(n); UNPIVOT t ON n; SUMMARIZE t; (FROM t); PRAGMA version; EXPLAIN DELETE FROM t": false,
		"‸; BEGIN; ROLLBACK; BEGIN; COMMIT":                                                   false,
		"‸; BEGIN; UPDATE t SET n = 2; ROLLBACK":                                              false,
		"BEGIN; UPDATE t SET n = 2; ‸; COMMIT":                                                false,
		"‸; DELETE FROM t WHERE false; !INSERT INTO t VALUES ('a', 'b')":                      false,
		"‸; CREATE TABLE IF NOT EXISTS t (a INT); CREATE INDEX i ON t (k)":                    false,
		"‸; INSERT INTO n SELECT n FROM t; SET VARIABLE t = 1; SET threads = 2; DETACH other": false,
		"‸; UPDATE t SET n = 3":                                                               true,
		"‸; BEGIN; UPDATE t SET n = 4; COMMIT":                                                true,
		"BEGIN; UPDATE t SET n = 5; ‸; ROLLBACK":                                              true,
		"‸; BEGIN; SET VARIABLE v = 2; ROLLBACK":                                              true,
		"‸; CREATE OR REPLACE MACRO m(x) AS x + 1":                                            true,
		"‸; SET TimeZone = 'Asia/Tokyo'":                                                      true,
		"‸; WITH x AS (UPDATE t SET n = 6 RETURNING *) FROM x":                                true,
	} {
		var id string
		for statement := range strings.SplitSeq(script, "; ") {
			if failing, fails := strings.CutPrefix(statement, "!"); fails {
				if _, err := db.Show(t.Context(), failing, 1); err == nil {
					t.Fatalf("%s did not fail", failing)
				}
			} else if statement == "‸" {
				id = show(t, db, "SELECT k, n + $v FROM w").ID
			} else {
				show(t, db, statement)
			}
		}
		if shown, err := db.Shown(t.Context(), id); err != nil || (shown.Changed != 0) != want {
			t.Errorf("%s: changed is %v, %v", script, shown.Changed, err)
		}
	}
}

func TestTransactionIsTrackedThroughAScriptThatFails(t *testing.T) {
	db := openWith(t, "")
	if db.Exec(t.Context(), "BEGIN; FROM nowhere; COMMIT") == nil || !db.InTransaction() {
		t.Error("the transaction is taken for closed")
	}
	run(t, db, "ROLLBACK")
}
