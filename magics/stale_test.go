package magics

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"testing/fstest"

	"scaup/internal/stale"
)

// trackedNotebook runs cells as JupyterLab does, each with an id.
type trackedNotebook struct {
	*testing.T
	in *Interpreter
	stale.Notebook
	outputs map[string]string
}

func newTrackedNotebook(t *testing.T, cells string) *trackedNotebook {
	t.Chdir(t.TempDir())
	in, err := New(Options{Home: t.TempDir()})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = in.Close() })
	nb := &trackedNotebook{T: t, in: in, Notebook: stale.Notebook{Name: "a.ipynb"}, outputs: map[string]string{}}
	nb.add(cells)
	return nb
}

// add runs new cells, which | parts. "write FILE TEXT" stands for a change from outside, and ! starts a cell that fails.
func (nb *trackedNotebook) add(cells string) {
	for source := range strings.SplitSeq(cells, " | ") {
		if words := strings.Fields(source); words[0] == "write" {
			if err := os.WriteFile(words[1], []byte(strings.Join(words[2:], "\n")+"\n"), 0o600); err != nil {
				nb.Fatal(err)
			}
			continue
		}
		nb.Cells = append(nb.Cells, stale.Place{ID: fmt.Sprint(len(nb.Cells)), Source: source})
		nb.run(nb.Cells[len(nb.Cells)-1])
	}
}

func (nb *trackedNotebook) run(cell stale.Place) {
	source, fails := strings.CutPrefix(cell.Source, "!")
	out := &recorder{}
	if err := nb.in.ExecuteCell(nb.Context(), stale.Run{ID: cell.ID, Source: source}, nil, out); (err != nil) != fails {
		nb.Fatalf("%s: %v", source, err)
	}
	nb.outputs[cell.ID] = timing.ReplaceAllString(out.text("text/plain"), "")
}

func TestAStoredTableIsOutOfDateOnlyIfItsSourcesHaveChanged(t *testing.T) {
	const (
		source   = "CREATE TABLE t AS SELECT 1 AS n | "
		stored   = source + "s << FROM t | "
		variable = "SET VARIABLE v = 1 | s << SELECT $v AS n | "
		file     = "write a.csv n 1 | "
		other    = source + "CREATE SCHEMA o; CREATE TABLE o.t AS SELECT 2 AS n | "
	)
	for cells, cause := range map[string]string{
		stored + "INSERT INTO t VALUES (2)":                                       "t has changed since it was made",
		stored + `UPDATE memory.main."T" SET n = 2`:                               "T has changed",
		stored + "TRUNCATE t":                                                     "t has changed",
		stored + "ALTER TABLE t ADD m INT":                                        "t has changed",
		stored + "t << SELECT 2 AS n":                                             "t has changed",
		stored + "write a.csv n 5 | COPY t FROM 'a.csv'":                          "t has changed",
		stored + "PREPARE p AS DELETE FROM t | EXECUTE p":                         "t has changed",
		stored + "BEGIN | DELETE FROM t | COMMIT":                                 "t has changed",
		stored + "DROP TABLE t":                                                   "t has been dropped or renamed",
		stored + "ALTER TABLE t RENAME TO u":                                      "t has been dropped or renamed",
		stored + "CREATE TEMP TABLE t AS SELECT 2 AS n":                           "temp.t has changed",
		stored + "CREATE TEMP TABLE t AS SELECT 2 AS n | DROP TABLE t":            "",
		stored + "ALTER TABLE t RENAME TO u | ALTER TABLE u RENAME TO t":          "",
		stored + "DROP TABLE t | create table t as select 1 as n":                 "t has changed",
		stored + "CREATE OR REPLACE TABLE t AS SELECT 1 AS n -- again":            "",
		stored + "BEGIN | DELETE FROM t | !SELECT error('x') | !COMMIT":           "",
		"t << SELECT '$100' AS n | s << FROM t | t << SELECT '$100' AS n":         "",
		stored + "BEGIN | DELETE FROM t | ROLLBACK":                               "",
		stored + "!INSERT INTO t VALUES ('a') | DELETE FROM t WHERE n > 1":        "",
		stored + "FROM t | %describe t | %chart bar t --x n | %export t t.csv":    "",
		stored + "CREATE TABLE IF NOT EXISTS t (m INT) | CREATE INDEX i ON t (n)": "",
		stored + "u << FROM t | SET VARIABLE t = 1 | SET TimeZone = 'UTC'":        "",
		stored + "UPDATE s SET n = 2 | s << FROM s WHERE n > 0":                   "",
		stored + "u << FROM s | DROP TABLE s | ALTER TABLE u RENAME TO s":         "",
		stored + "DELETE FROM t | s << FROM t":                                    "",
		stored + "DELETE FROM t | DELETE FROM s; INSERT INTO s FROM t":            "",
		stored + "s << FROM s WHERE n > 0 | DELETE FROM t":                        "t has changed",

		source + "%%sql --save s\nFROM t | DELETE FROM t":                                       "t has changed",
		source + "CREATE TABLE s (n INT) | INSERT INTO s FROM t | DELETE FROM t":                "t has changed",
		source + "u << FROM t | w << FROM u | s << FROM w | DELETE FROM t":                      "it was made from w, and t has changed",
		source + "u << FROM t | ALTER TABLE u RENAME TO s | DELETE FROM t":                      "t has changed",
		source + "FROM t | s << FROM _ | DELETE FROM t":                                         "t has changed",
		source + "FROM t | s << FROM _ | SELECT 2":                                              "",
		source + "s << WITH t AS (SELECT 1) FROM t | DELETE FROM t":                             "",
		source + "CREATE VIEW w AS FROM t | s << FROM w | DELETE FROM t":                        "t has changed",
		source + "CREATE VIEW w AS FROM t | s << FROM w | CREATE OR REPLACE VIEW w AS SELECT 2": "w has changed",
		source + "CREATE MACRO m() AS TABLE FROM t | s << FROM m() | DELETE FROM t":             "t has changed",
		source + "SET VARIABLE v = (FROM t) | s << SELECT $v | DELETE FROM t":                   "it was made from $v, and t has changed",
		source + "SET VARIABLE v = 't' | s << FROM query_table($v) | DELETE FROM t":             "t has changed",
		source + "CREATE TEMP TABLE u AS FROM t; CREATE TABLE s AS FROM u; DROP TABLE u":        "",
		"CREATE MACRO m(x) AS x | s << SELECT m(1) | CREATE OR REPLACE MACRO m(x) AS -x":        "the macro m has changed",
		"t << SELECT random() | s << FROM t | t << SELECT random()":                             "t has changed",
		"t << SELECT current_timestamp | s << FROM t | t << SELECT current_timestamp":           "t has changed",

		variable + "SET VARIABLE V = 2":                                                      "$V has changed",
		variable + "SET VARIABLE v = '1'":                                                    "$v has changed",
		variable + "RESET VARIABLE v":                                                        "$v has changed",
		variable + "v = 2":                                                                   "$v has changed",
		variable + "SET VARIABLE v = 3 - 2":                                                  "",
		variable + "SET VARIABLE v = 2 | SET VARIABLE v = 1":                                 "",
		variable + "r << SELECT 7 AS v | %%report --each r\n{{v}}":                           "",
		"SET VARIABLE v = 'a' | %%sql --save s\nSELECT 'x{{v}}' | SET VARIABLE v = 'b'":      "$v has changed",
		"SET VARIABLE v = 1; CREATE VIEW w AS SELECT getvariable('v') | s << FROM w | v = 2": "$v has changed",
		"SET VARIABLE v = NULL::VARCHAR | s << SELECT $v AS n | SET VARIABLE v = 'NULL'":     "$v has changed",

		file + "%load a.csv as s | write a.csv n 22":                                     "a.csv has changed",
		file + "%load a.csv as s | write a.csv n 1 | write b.csv n 1":                    "",
		file + "%load a.csv as s | write a.csv n 22 | %load a.csv as s":                  "",
		file + "%load *.csv as s | write b.csv n 1":                                      "*.csv has changed",
		file + "%load a.csv | s << FROM a | %load a.csv":                                 "",
		file + "%load a.csv | s << FROM a | write a.csv n 22":                            "it was made from a, and a.csv has changed",
		file + "%load a.csv | s << FROM a | write a.csv n 22 | %load a.csv":              "a has changed",
		file + "s << FROM 'a.csv' | COPY (SELECT 2) TO './a.csv'":                        "a.csv has changed",
		file + "SET VARIABLE p = 'a.csv' | s << FROM read_csv($p) | write a.csv n 22":    "a.csv has changed",
		file + "SET VARIABLE p = 'a' | %load {{p}}.csv as s | SET VARIABLE p = 'b'":      "$p has changed",
		file + "CREATE VIEW w AS FROM read_csv('*.csv') | s << FROM w | write b.csv n 1": "*.csv has changed",

		other + "s << FROM t | DELETE FROM o.t | USE o | DELETE FROM t":                              "",
		other + "s << FROM o.t | USE o | DELETE FROM t":                                              "o.t has changed",
		other + "USE o | s << FROM t | USE main | DELETE FROM t":                                     "",
		other + "s << FROM memory.o.t | DROP SCHEMA o CASCADE":                                       "o.t has been dropped",
		"ATTACH 'd.db'; CREATE TABLE d.t AS SELECT 1 | s << FROM d.main.t | DELETE FROM d.t":         "d.t has changed",
		"ATTACH 'd.db'; CREATE TABLE d.t AS SELECT 1 | s << FROM d.t | DETACH d":                     "",
		"ATTACH 'd.db'; CREATE TABLE d.t AS SELECT 1 | s << FROM d.t | DETACH d; ATTACH 'e.db' AS d": "the database d has changed",
	} {
		t.Run(cells, func(t *testing.T) {
			nb := newTrackedNotebook(t, cells+" | FROM memory.main.s")
			output := nb.outputs[fmt.Sprint(len(nb.Cells)-1)]
			if _, got, _ := strings.Cut(output, "s is out of date: "); !strings.Contains(got, cause) || cause == "" && got != "" {
				t.Errorf("want %q in\n%s", cause, output)
			}
		})
	}
}

func TestTheRerunGivesWhatARunFromTheTopGives(t *testing.T) {
	const cells = `write a.csv n 1 2 3 | SET VARIABLE least = %s | %%load a.csv | DELETE FROM a WHERE n < $least | ` +
		`CREATE SCHEMA o; ATTACH 'd.db'; CREATE TABLE o.t AS FROM a; CREATE MACRO m(x) AS x + 1 | CREATE VIEW w AS SELECT m(n) AS n FROM o.t | ` +
		`SELECT sum(n) AS total FROM w | SELECT total * 2 FROM _ | SELECT 'unrelated' | %%%%report` + "\nFrom {{least}} up"
	nb := newTrackedNotebook(t, fmt.Sprintf(cells, "2"))
	nb.Cells[0].Source = "SET VARIABLE least = 3"
	var ran []string
	for steps := nb.in.RerunPlan(nb.Notebook, nil); len(steps) > 0 && len(ran) < 20; steps = nb.in.RerunPlan(nb.Notebook, nil) {
		nb.in.DB().Lineage().StartRerun(steps[0].ID)
		nb.run(steps[0].Place)
		ran = append(ran, steps[0].ID)
	}
	if fresh := newTrackedNotebook(t, fmt.Sprintf(cells, "3")); fmt.Sprint(nb.outputs) != fmt.Sprint(fresh.outputs) || fmt.Sprint(ran) != "[0 1 2 3 5 6 8]" {
		t.Errorf("after %v:\n%v\nwant\n%v", ran, nb.outputs, fresh.outputs)
	}
}

func TestFilesUnderALinkedFolderAreFollowed(t *testing.T) {
	nb := newTrackedNotebook(t, "SELECT 1")
	if err := os.Symlink(t.TempDir(), "data"); err != nil {
		t.Fatal(err)
	}
	nb.add("write data/a.csv n 1 | s << FROM 'data/**/*.csv' | write data/b.csv n 2 | FROM s")
	if !strings.Contains(nb.outputs["2"], "s is out of date") {
		t.Error(nb.outputs["2"])
	}
}

func TestTheRerunKeepsADatabaseInMemory(t *testing.T) {
	for _, attach := range []string{"ATTACH ':memory:' AS m", "ATTACH DATABASE ':memory:' AS m", "ATTACH ':memory:x' AS m", "ATTACH '' AS m"} {
		nb := newTrackedNotebook(t, attach+" | CREATE TABLE m.t AS SELECT 1")
		nb.in.DB().Lineage().StartRerun("0")
		nb.run(nb.Cells[0])
		nb.add("FROM m.t")
	}
}

func TestWhatTheRerunAsksAbout(t *testing.T) {
	nb := newTrackedNotebook(t, "write a.sql DELETE FROM t | SELECT 1")
	if err := os.CopyFS("sub", fstest.MapFS{"outer.sql": {Data: []byte("%run a.sql")}, "a.sql": {Data: []byte("DELETE FROM u")}}); err != nil {
		t.Fatal(err)
	}
	for source, want := range map[string]string{
		"%agent Why?":                         "asks a model",
		"s << SELECT llm(n) FROM t":           "calls a model",
		"SELECT 1; INSERT INTO t VALUES (1)":  "changes t in place",
		"%%sql\nUPDATE o.t SET n = n + 1":     "changes o.t in place",
		"t << SELECT n + 1 AS n FROM t":       "changes t in place",
		"%%sql --save t\nSELECT n + 1 FROM t": "changes t in place",
		"ALTER TABLE t ADD m INT":             "changes t in place",
		"DROP TABLE t":                        "changes t in place",
		"%run sub/outer.sql":                  "changes u in place",
		"%run a.sql":                          "changes t in place",
		"CREATE TABLE IF NOT EXISTS t (n INT); INSERT INTO t VALUES (1)":           "changes t in place",
		"COPY t TO 'd' (APPEND, PARTITION_BY n)":                                   "adds to d",
		"SELECT nextval('s')":                                                      "may change stored data",
		"%%sql --on shop\nDELETE FROM t":                                           "may write to shop",
		"%%sh\ndate":                                                               "runs %%sh, whose effects are not known",
		"s << FROM t; SET VARIABLE v = 1\n%load a.csv\n%export s s.csv\n%chart":    "",
		"DROP TABLE IF EXISTS t; CREATE TABLE t (n INT); INSERT INTO t VALUES (1)": "",
	} {
		nb.Cells[0].Source = source
		if steps := nb.in.RerunPlan(nb.Notebook, nil); len(steps) != 1 || steps[0].Caution != want {
			t.Errorf("%s: %v", source, steps)
		}
	}
	nb.in.jupysql.engine, nb.Cells[0].Source = "shop", "%sql DROP TABLE IF EXISTS t"
	if steps := nb.in.RerunPlan(nb.Notebook, nil); len(steps) != 1 || steps[0].Caution != "may write to shop" {
		t.Errorf("after a %%sql URL: %v", steps)
	}
}
