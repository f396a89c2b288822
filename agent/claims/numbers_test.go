package claims_test

import (
	"flag"
	"fmt"
	"math"
	"os"
	"strings"
	"sync"
	"testing"

	"pgregory.net/rapid"

	"scaup/agent/claims"
	"scaup/internal/answer"
	"scaup/internal/duck"
	"scaup/internal/table"
	"scaup/internal/table/cellfmt"
)

func TestMain(m *testing.M) {
	if flag.Set("rapid.seed", "4") != nil || os.Setenv("SCAUP_OFFLINE", "1") != nil {
		os.Exit(1)
	}
	os.Exit(m.Run())
}

func open(t testing.TB) *duck.DB {
	t.Helper()
	db, err := duck.Open()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = db.Close() })
	if err := db.Exec(t.Context(), `CREATE TABLE sales AS FROM (VALUES
		('North', 1234567.891, 42, DATE '2025-03-01', 0.1234, -12.5),
		('South', 2500.0, 5, DATE '2025-04-15', 0.5, 3.0),
		('Route 66', 12345.0, 5, DATE '2024-12-31', 0.007, 2.7)) t(region, amount, units, day, share, change)`); err != nil {
		t.Fatal(err)
	}
	return db
}

func evidence(t testing.TB, db *duck.DB, question string, queries ...string) *claims.Evidence {
	t.Helper()
	e := claims.NewEvidence(db)
	e.Begin(question, nil, cellfmt.Set{})
	for _, sql := range queries {
		result, err := db.Guarded(t.Context(), sql, 100)
		if err != nil {
			t.Fatalf("%s: %v", sql, err)
		}
		e.AddQuery(sql, result.Table)
	}
	return e
}

// verdicts spells each number as TEXT=ROW.COLUMN, or TEXT? if it is untraced.
func verdicts(p answer.Prose) string {
	var all []string
	for _, n := range p.Numbers {
		if n.Traced {
			all = append(all, fmt.Sprintf("%s=%d.%s", n.Text, n.Row, n.Column))
		} else {
			all = append(all, n.Text+"?")
		}
	}
	return strings.Join(all, " ")
}

func TestWaysToWriteANumber(t *testing.T) {
	e := evidence(t, open(t), "", "FROM sales")
	for text, want := range map[string]string{
		"1234567.891, 1,234,568 and 1,234,567.9.": "1234567.891=1.amount 1,234,568=1.amount 1,234,567.9=1.amount",
		"1,234,567 or 1,234,567.8":                "1,234,567? 1,234,567.8?",
		"1.234.567,89 € and 1 234 568; 1'234'568": "1.234.567,89=1.amount 1 234 568=1.amount 1'234'568=1.amount",
		"$1.2M, 1.23 million, €1,235k, 2.5K":      "$1.2M=1.amount 1.23 million=1.amount €1,235k=1.amount 2.5K=2.amount",
		"1.3M, 1.2B, 42M":                         "1.3M? 1.2B? 42M?",
		"12.3%, 12 percent, 50 %, 0.7%":           "12.3%=1.share 12 percent=1.share 50 %=2.share 0.7%=3.share",
		"12.4% and 7%":                            "12.4%? 7%?",
		"-12.5, −12.5% and -$12.50, +3":           "-12.5=1.change −12.5%=1.change -$12.50=1.change +3=2.change",
		"It fell by 12.5%.":                       "12.5%=1.change",
		"-42":                                     "-42?",
		"5-42 units":                              "5=0. 42=1.units",
		"12,000 or about 40, but 40":              "12,000=3.amount 40=1.units 40?",
		"about 10,000":                            "10,000?",
		"**42** units, `42`, **12.3**%":           "42=1.units 42=1.units 12.3=1.share",
		`\$2,500 and USD2500, 42kg`:               "2,500=2.amount 2500=2.amount 42=1.units",
		"There are 3 regions.":                    "3=0.",
		"from $7 to $9":                           "$7? $9?",
		"7,8,9 and .5":                            "7? 8? 9? .5?",
		"合計99件":                                   "99?",
		"There were 2019 orders.":                 "2019?",
		"```\ntotal  99\n```":                     "99?",
		"| r | n |\n|-|-|\n| South | 99 |":        "99?",
		"North: 99 [a link](http://x.org/7)":      "99?",
		"May 99 orders, in March 31.5%":           "99? 31.5%?",
		"South 5, Route 66 5":                     "5=2.units 5=3.units",
		"Route 66: 5, South: 5":                   "5=3.units 5=2.units",
		"5 in Route 66, 5 in South":               "5=3.units 5=2.units",
	} {
		if got := verdicts(e.Check(t.Context(), text)); got != want {
			t.Errorf("%q\n got %s\nwant %s", text, got, want)
		}
	}
}

func TestNoFalseAlarms(t *testing.T) {
	e := evidence(t, open(t), "Which are the top 7 of orders over $1,000, or 15%?", "FROM sales")
	for _, text := range []string{
		"The top 7, all over 1000, $1k and 15%.",
		"On 2023-11-27, 27/11/2023, 27.11.2023, November 27, 2023, 27 Nov 2023, the 27th of November, Nov 27-29.",
		"In 2019, 2019-20, 2019–2021, FY2019, Q4 2019, 2019-Q4, 11/2019, the 1990s, week 17, 2019年11月27日.",
		"At 14:30, 9:15:59, 9 am, 2023-11-27T14:30:00Z, over the last 30 days.",
		"1. one\n2. two\n\n17) three",
		"### 8. Heading\n\n**9. Bold**\n\nFirst: (1) this, and (2) that. Step 8, Table 9, per 1,000 people.",
		"| # | region |\n|--|--|\n| 1 | North |\n| 2 | South |",
		"SKU-991, B2B, p95, col_17, q1, 3D, v1.2.3, 10.0.0.1, #8812, ID 77, 01067, the 95th, COVID-19, Route 66.",
		"See https://example.org/2/88 or [this](http://example.org/99), &#57; 550e8400-e29b-41d4-a716-446655440000.",
		"```sql\nSELECT 99\n```\n`LIMIT 99`, `round(x, 8)`",
	} {
		if untraced := e.Check(t.Context(), text).Untraced(); untraced != nil {
			t.Errorf("%q: %q", text, untraced)
		}
	}
}

func TestTypedNumbersAreUntraced(t *testing.T) {
	db := open(t)
	for _, sql := range []string{
		"SELECT 42", "SELECT 40 + 2", "SELECT '42'", "SELECT '42'::INT", "SELECT 42.0 AS total FROM sales",
		"VALUES (42)", "SELECT x FROM (VALUES (41), (42)) t(x)", "SELECT sum(x) FROM (VALUES (40), (2)) t(x)",
		"SELECT max(42) FROM sales", "SELECT avg(42) FROM sales", "SELECT '4' || '2'", "SELECT 'The total is 42'",
		"WITH a AS (SELECT 6 * 7 AS n) SELECT n FROM a, sales", "SELECT * FROM (SELECT 42) t", "SELECT (SELECT 42) FROM sales",
		"SELECT count(*) FROM range(42)", "FROM range(42)", "SELECT range FROM range(42, 43), sales", "SELECT unnest([42])",
		"SELECT count(*) * 0 + 42 FROM sales", "SELECT region, *  EXCLUDE (units, region), 40 + 2 FROM sales",
		"SELECT * REPLACE (42 AS units) FROM sales", "SELECT 21 AS a, a * 2 FROM sales",
		"SELECT CASE WHEN amount > 0 THEN 42 END FROM sales", "SELECT CASE WHEN amount > 0 THEN 21 END * 2 FROM sales",
		"SELECT coalesce(max(amount), 42) FROM sales WHERE false", "SELECT greatest(min(units), 42) FROM sales",
		"SELECT count(*) FROM sales UNION ALL SELECT 42", "SELECT count(*) n FROM sales UNION ALL BY NAME SELECT 42 n",
		"WITH RECURSIVE r(n) AS (SELECT 40 UNION ALL SELECT n + 1 FROM r WHERE n < 42) FROM r",
		"SELECT s.n FROM sales, (SELECT 42 AS n) s", "SELECT list_transform([21], x -> x * 2)[1]",
	} {
		if got := verdicts(evidence(t, db, "", sql).Check(t.Context(), "The total is 42.")); got != "42?" {
			t.Errorf("%s: %s", sql, got)
		}
	}
}

func TestComputedNumbersAreTraced(t *testing.T) {
	db := open(t)
	for sql, number := range map[string]string{
		"SELECT units FROM sales WHERE units = 42 LIMIT 42":                               "42",
		"SELECT count(*) FROM sales LIMIT 3":                                              "3",
		"SELECT count(1) FROM sales WHERE units > 1 AND units < 6":                        "2",
		"SELECT sum(1) FROM sales WHERE units = 42":                                       "1",
		"SELECT round(count(*), 2) FROM sales WHERE units = 5":                            "2",
		"SELECT sum(CASE WHEN units > 5 THEN 1 ELSE 0 END) FROM sales":                    "1",
		"SELECT 100 * avg(CASE WHEN units > 0 THEN 1 ELSE 0 END) FROM sales":              "100%",
		"SELECT coalesce(sum(units), 0) FROM sales WHERE false":                           "0",
		"FROM sales WHERE false":                                                          "0",
		"SELECT (SELECT max(units) FROM sales)":                                           "42",
		"WITH t(n) AS (SELECT max(units) FROM sales) SELECT n + 1 FROM t":                 "43",
		"SELECT 42 AS typed, max(units) FROM sales":                                       "42",
		"SELECT max(units) FROM sales UNION ALL SELECT 7":                                 "42",
		"SELECT s.units FROM sales s, (SELECT 7 AS units) t":                              "42",
		"SELECT max(COLUMNS(['units', 'amount'])) FROM sales":                             "42",
		"SELECT format('{:.1f}%', 100 * max(share)) FROM sales":                           "50.0%",
		"SELECT max(amount) / 1e6 FROM sales":                                             "1.2M",
		"PIVOT (SELECT region, units FROM sales) ON region IN ('North') USING sum(units)": "42",
		"SUMMARIZE sales": "42",
	} {
		if p := evidence(t, db, "", sql).Check(t.Context(), "It is "+number+"."); len(p.Numbers) != 1 || !p.Numbers[0].Traced {
			t.Errorf("%s: %s", sql, verdicts(p))
		}
	}
}

func TestSavingAConstantDoesNotMakeItData(t *testing.T) {
	db := open(t)
	if err := db.Exec(t.Context(), "CREATE TABLE kept AS SELECT 77 AS n"); err != nil {
		t.Fatal(err)
	}
	e := evidence(t, db, "", "FROM kept")
	e.AddSaved("SELECT 77 AS n", "kept")
	if got := verdicts(e.Check(t.Context(), "77")); got != "77?" {
		t.Error(got)
	}
}

func TestFollowUpRestsOnEarlierQueries(t *testing.T) {
	e := evidence(t, open(t), "Over 900?", "SELECT max(units) AS most FROM sales", "SELECT min(amount) FROM sales")
	e.Begin("Say that again", nil, cellfmt.Set{})
	a := answer.Answer{Prose: answer.Prose{Text: "42, of those over 900"}}
	e.Complete(t.Context(), &a)
	if verdicts(a.Prose) != "42=1.most" || len(a.Queries) != 1 || !a.Queries[0].Earlier || a.Queries[0].Excerpt == nil {
		t.Errorf("%s, with %+v", verdicts(a.Prose), a.Queries)
	}
}

func TestParallelToolsGetTheirOwnIDs(t *testing.T) {
	e := claims.NewEvidence(open(t))
	var tools sync.WaitGroup
	for i := range 20 {
		tools.Go(func() { e.AddQuery(fmt.Sprint("SELECT ", i), &table.Table{}) })
	}
	tools.Wait()
	if queries := e.Queries(); len(queries) != 20 || queries[19].ID != "q20" {
		t.Errorf("%+v", queries)
	}
}

// The rounding here is Go's own, on values that are never near a tie.
func TestRoundedValuesAreTracedAndOthersAreNot(t *testing.T) {
	db := open(t)
	rapid.Check(t, func(rt *rapid.T) {
		value := float64(rapid.Int64Range(200_000, 1e12).Draw(rt, "ten thousandths")*10+3) / 1e5
		style := rapid.SampledFrom([]struct {
			layout string
			scale  float64
		}{{"%.*f", 1}, {"$%.*f", 1}, {"%.*f%%", 100}, {"%.*fk", 1e-3}, {"€%.*f million", 1e-6}}).Draw(rt, "style")
		places := rapid.IntRange(1, 2).Draw(rt, "places")
		e := claims.NewEvidence(db)
		e.AddQuery("SELECT amount FROM sales", &table.Table{
			Columns: []table.Column{{Name: "amount", Type: "DOUBLE"}}, Cells: [][]table.Cell{{{Text: fmt.Sprintf("%.5f", value)}}},
		})
		for _, off := range []float64{0, 1} {
			text := fmt.Sprintf(style.layout, places, value*style.scale+off*math.Pow10(-places))
			if p := e.Check(t.Context(), "It is "+text+"."); len(p.Numbers) != 1 || p.Numbers[0].Traced != (off == 0) || p.Numbers[0].Text != text {
				rt.Fatalf("%v as %s: %s", value, text, verdicts(p))
			}
		}
	})
}

func FuzzCheck(f *testing.F) {
	f.Add("**North**: -$1.2M (12.3 %), 5 on March 1, 2025\n\n| 1 | 2,500 |\n|-|-|\n`42`")
	f.Add("North rose {{q1[region=\"North\"].amount / sum(q1.amount):.1%}}, the most. {{q1}} {{while q1.units > 0}} {{q1[9].x")
	f.Add("1.234,5 € \\$7 −3e9 0x1 ＄4 \xff1")
	e := evidence(f, open(f), "top 3", "FROM sales")
	f.Fuzz(func(t *testing.T, text string) {
		p := e.Check(t.Context(), text)
		if len(p.InOrder()) != len(p.Numbers)+len(p.Names) {
			t.Errorf("mentions overlap or are misplaced: %+v", p)
		}
		for _, w := range p.Warnings {
			if w.Start > w.End || w.End > len(p.Text) {
				t.Errorf("a warning is misplaced: %+v", w)
			}
		}
	})
}
