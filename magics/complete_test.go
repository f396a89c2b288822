package magics

import (
	"os"
	"slices"
	"strings"
	"syscall"
	"testing"
	"unicode/utf8"

	"scaup/magics/internal/complete"
)

func typingInterpreter(t testing.TB) *Interpreter {
	t.Helper()
	t.Chdir(t.TempDir())
	t.Setenv("SCAUP_HOME", t.TempDir())
	if err := os.WriteFile("my data.csv", []byte("height\n1\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	in, err := New(Options{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = in.Close() })
	err = in.Execute(t.Context(), `CREATE TABLE sales (region TEXT, amount INT, "unit price" INT); CREATE SEQUENCE seq;
		COMMENT ON COLUMN sales.amount IS 'In EUR'; CREATE SCHEMA hr; CREATE TABLE hr.staff (age INT);
		SET VARIABLE cutoff = 3; SELECT 1 AS latest`, &recorder{})
	if err != nil {
		t.Fatal(err)
	}
	return in
}

func TestCompletion(t *testing.T) {
	in := typingInterpreter(t)
	for marked, want := range map[string]string{
		"SELE|":                                         "SELECT",
		"sele|":                                         "select",
		"SELECT date_tr|":                               "SELECT date_trunc",
		"SELECT 1; FROM sa|":                            "SELECT 1; FROM sales",
		"FROM sales, hr.|":                              "FROM sales, hr.staff",
		"SELECT 'é', am| FROM sales":                    "SELECT 'é', amount FROM sales",
		"SELECT s.un| FROM sales AS s":                  `SELECT s."unit price" FROM sales AS s`,
		"FROM sales s JOIN hr.staff p ON p.|":           "FROM sales s JOIN hr.staff p ON p.age",
		"FROM sales WHERE |":                            "FROM sales WHERE region",
		"FROM _ WHERE lat|":                             "FROM _ WHERE latest",
		"SELECT q.| FROM (SELECT 1 one) q":              "SELECT q.one FROM (SELECT 1 one) q",
		"WITH c AS (SELECT 2 two) SELECT c.| FROM c":    "WITH c AS (SELECT 2 two) SELECT c.two FROM c",
		"SELECT hei| FROM 'my data.csv'":                "SELECT height FROM 'my data.csv'",
		"FROM 'my|":                                     "FROM 'my data.csv",
		"SELECT $cu|":                                   "SELECT $cutoff",
		"x << FROM sa|":                                 "x << FROM sales",
		"%sql SELECT reg| FROM sales":                   "%sql SELECT region FROM sales",
		"%%sql\nSELECT 1;\nFROM sa|":                    "%%sql\nSELECT 1;\nFROM sales",
		"SELECT 1\n%conf|":                              "SELECT 1\n%config",
		"%%sql --|":                                     "%%sql --save",
		"%config max|":                                  "%config max_rows",
		"%help conf|":                                   "%help config",
		"%load my|":                                     `%load "my data.csv"`,
		"%load x --enc|":                                "%load x --encoding",
		"%describe sa|":                                 "%describe sales",
		"%chart hist|":                                  "%chart histogram",
		"%chart bar sales --x re|":                      "%chart bar sales --x region",
		"%chart bar --x |":                              "%chart bar --x latest",
		`SELECT s."un| FROM sales s`:                    `SELECT s."unit price" FROM sales s`,
		`SELECT s."un| FROM "sales" s`:                  `SELECT s."unit price" FROM "sales" s`,
		`SELECT s."un|" FROM sales s`:                   `SELECT s."unit price" FROM sales s`,
		`SELECT "unit |price" FROM sales`:               `SELECT "unit price" FROM sales`,
		`SELECT "am|" FROM sales`:                       `SELECT amount FROM sales`,
		"SELECT am|ount FROM sales":                     "SELECT amount FROM sales",
		"SELECT s.| FROM sales s":                       "SELECT s.region FROM sales s",
		"SELECT hr.staff.| FROM hr.staff":               "SELECT hr.staff.age FROM hr.staff",
		"SELECT v.| FROM (VALUES (1)) v(n)":             "SELECT v.n FROM (VALUES (1)) v(n)",
		"SELECT extract(year FROM am|) FROM sales":      "SELECT extract(year FROM amount) FROM sales",
		"FROM sales WHERE 1 IS DISTINCT FROM am|":       "FROM sales WHERE 1 IS DISTINCT FROM amount",
		"FROM sales t UNION SELECT t.| FROM hr.staff t": "FROM sales t UNION SELECT t.age FROM hr.staff t",
		"SELECT $cu|toff":                               "SELECT $cutoff",
		"FROM 'my d|ata.csv'":                           "FROM 'my data.csv'",
		"%describe sa|les":                              "%describe sales",
		"%con|fig":                                      "%config",
		`%load "my|" as t`:                              `%load "my data.csv" as t`,
		"%agent is {{cu|}} high":                        "%agent is {{cutoff}} high",
		"%agent what is above {{cu|":                    "%agent what is above {{cutoff}}",
	} {
		before, after, _ := strings.Cut(marked, "|")
		found := in.Complete(t.Context(), before+after, len(before))
		if !slices.ContainsFunc(found.Matches[:min(3, len(found.Matches))], func(m complete.Match) bool {
			return before[:found.Start]+m.Text+(before + after)[found.End:] == want
		}) {
			t.Errorf("%q: from %d, %.200v", marked, found.Start, found.Matches)
		}
	}
}

func TestCompletionHasNoEffects(t *testing.T) {
	in := typingInterpreter(t)
	cell := "WITH w AS (COPY sales TO 'out.csv') FROM w, dbgen(sf = 0), (SELECT nextval('seq')) WHERE "
	in.Complete(t.Context(), cell, len(cell))
	found, err := in.DB().Query(t.Context(), "SELECT nextval('seq') + count(*) FROM duckdb_tables() WHERE table_name = 'lineitem'")
	if _, statErr := os.Stat("out.csv"); err != nil || statErr == nil || found.Cells[0][0].Text != "1" {
		t.Error(found, err, statErr)
	}
}

func TestCompletionDoesNotWaitForAPipe(t *testing.T) {
	in := typingInterpreter(t)
	if err := syscall.Mkfifo("pipe.csv", 0o600); err != nil {
		t.Fatal(err)
	}
	cell := "FROM 'pipe.csv', sales WHERE amo"
	if matches := in.Complete(t.Context(), cell, len(cell)).Matches; len(matches) != 1 {
		t.Errorf("got %v", matches)
	}
}

func TestInspection(t *testing.T) {
	in := typingInterpreter(t)
	for marked, want := range map[string]string{
		"FROM sal|es":                   "In EUR",
		"SELECT s|.amount FROM sales s": "unit price",
		"SELECT amo|unt FROM sales":     "sales.amount INTEGER",
		"SELECT date_trunc('day', |":    "date_trunc(part VARCHAR",
		"SELECT up|per(region)":         "upper(string VARCHAR) -> VARCHAR",
		"SELECT $cutoff|":               "= 3",
		"%con|fig":                      "%config [KEY",
		"%describe sales|":              "region",
		"SELECT o.i|d FROM (SELECT 'a' id) c, (SELECT 1 id) o":            "o.id INTEGER",
		"SELECT (SELECT i|d FROM (SELECT 1 id) o) FROM (SELECT 'a' id) c": "o.id INTEGER",
		"FROM hr.sta|ff": "age",
		"SELECT p.amo|unt FROM sales, hr.staff p": "",
		"SELECT nothing|":                         "",
	} {
		before, after, _ := strings.Cut(marked, "|")
		bundle, found := in.Inspect(t.Context(), before+after, len(before))
		if text, _ := bundle.Data["text/plain"].(string); !strings.Contains(text, want) || found != (want != "") {
			t.Errorf("%q: %q", marked, text)
		}
	}
}

// FuzzCell checks that no text, and no cursor in it, upsets what reads a cell without running it.
func FuzzCell(f *testing.F) {
	for _, seed := range []string{"SELECT 'a;b' /* ; */; x << FROM t\n%config a = b", "%%sql --save x\nFROM $v", "%check \"m\" SELECT 1;\n%agent --model m why",
		"%sql -S x -N duckdb:///f SELECT {{a}}", "%sqlplot bar -t t -c a b", "%load 'a b' as t --delimiter ;", "%", "%%", "%sql --"} {
		f.Add(seed, 3)
	}
	in := &Interpreter{magics: allMagics()}
	f.Fuzz(func(t *testing.T, cell string, cursor int) {
		if !utf8.ValidString(cell) || cursor < 0 || cursor > len(cell) || strings.Contains(cell, "-f") {
			return
		}
		in.IsComplete(cell)
		if here := in.placeAt(cell, cursor); here.start > cursor || cursor > here.start+len(here.text) {
			t.Errorf("the cursor is outside %+v", here)
		}
		steps, text, _ := parseCell(in.magics, cell)
		for _, s := range steps {
			if !strings.HasPrefix(text[s.bodyStart:], s.body) {
				t.Errorf("%q is not at %d", s.body, s.bodyStart)
			}
		}
	})
}

// Work that grew with the square of the list would outlast the test's time limit.
func TestCompletionAfterALongList(t *testing.T) {
	in := typingInterpreter(t)
	cell := "SELECT " + strings.Repeat("(1), ", 200_000) + "1 FROM hr.staff, sal"
	if found := in.Complete(t.Context(), cell, len(cell)); len(found.Matches) == 0 || found.Matches[0].Text != "sales" {
		t.Errorf("got %v", found.Matches)
	}
}
