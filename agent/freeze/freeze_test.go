package freeze_test

import (
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"scaup/agent/claims"
	"scaup/agent/freeze"
	"scaup/display"
	"scaup/internal/answer"
	"scaup/internal/data/report"
	"scaup/internal/duck"
	"scaup/internal/table/cellfmt"
)

func TestMain(m *testing.M) {
	if flag.Set("rapid.seed", "4") != nil || flag.Set("rapid.checks", "50") != nil || flag.Set("rapid.shrinktime", "1s") != nil || flag.Set("rapid.nofailfile", "true") != nil || os.Setenv("SCAUP_OFFLINE", "1") != nil {
		os.Exit(1)
	}
	os.Exit(m.Run())
}

const (
	before = `('North', 'DE', 1, 1500.25, DATE '2025-03-01'), ('South', 'FR', 2, 700, DATE '2025-04-01'),
		('South', 'FR', 2, 111, DATE '2025-04-02'), ('West', 'ES', 3, 90, DATE '2024-05-01')`
	after = `('North', 'DE', 1, 20, DATE '2025-03-01'), ('South', 'FR', 2, 4000, DATE '2025-04-01'), ('South', 'FR', 2, 1000, DATE '2025-04-02'),
		('South', 'FR', 2, 1, DATE '2025-04-03'), ('West', 'ES', 3, 300, DATE '2024-05-01'), ('East', 'PL', 4, 7, DATE '2025-06-01')`
	totals = "SELECT region, sum(amount) AS total FROM sales GROUP BY 1"
	top    = totals + " ORDER BY 2 DESC"
)

type failer interface {
	Fatalf(format string, args ...any)
}

type bench struct {
	failer
	db *duck.DB
}

func newBench(t testing.TB) bench {
	db, err := duck.Open()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = db.Close() })
	return bench{t, db}
}

func (b bench) exec(sql string) {
	if err := b.db.Exec(context.Background(), sql); err != nil {
		b.Fatalf("%s: %v", sql, err)
	}
}

func (b bench) fill(rows string) {
	b.exec("CREATE OR REPLACE TABLE sales AS FROM (VALUES " + rows + ") t(region, country, shop_id, amount, day)")
}

// answer traces a text and passes it through JSON, as saving a notebook does.
func (b bench) answer(question string, variables map[string]string, text string, queries ...string) answer.Answer {
	e := claims.NewEvidence(b.db)
	e.Begin(question, variables, cellfmt.Set{})
	for _, sql := range queries {
		result, err := b.db.Guarded(context.Background(), sql, 100)
		if err != nil {
			b.Fatalf("%s: %v", sql, err)
		}
		e.AddQuery(sql, result.Table)
	}
	a := answer.Answer{Prose: answer.Prose{Text: text}, Model: "m", Date: "2026-01-02"}
	e.Complete(context.Background(), &a)
	saved, err := json.Marshal(display.Answer(a).Data[answer.AnswerMIME])
	var read answer.Answer
	if err != nil || json.Unmarshal(saved, &read) != nil {
		b.Fatalf("the answer does not survive JSON: %v", err)
	}
	return read
}

func (b bench) freeze(a answer.Answer) freeze.Frozen {
	frozen, err := freeze.Answer(a)
	if err != nil {
		b.Fatalf("%v", err)
	}
	return frozen
}

// report runs a frozen cell, and returns it with the text of its outputs, less the closing note and the sources.
func (b bench) report(cell string) (report.Report, string) {
	keep := func(findings []answer.Finding) ([]answer.Finding, error) { return findings, nil }
	result, err := report.Run(context.Background(), report.Env{DB: b.db, TableRows: 50, Keep: keep}, strings.TrimPrefix(cell, "%%report\n"))
	if err != nil {
		b.Fatalf("%v\n%s", err, cell)
	}
	var text string
	for _, output := range result.Outputs {
		plain := output.Data["text/plain"].(string)
		if strings.HasPrefix(plain, "Wording by") {
			break
		}
		text += plain
	}
	return result, text
}

func (b bench) run(cell string) string {
	_, text := b.report(cell)
	return text
}

var mark = regexp.MustCompile(` \[outdated: [^]]*\]`)

// unmarked runs a frozen cell, and returns its text on one line with § for each outdated passage.
func (b bench) unmarked(cell string) string {
	result, text := b.report(cell)
	text = strings.Join(strings.Fields(regexp.MustCompile(`(?m)^-+  [- ]*$`).ReplaceAllString(text, "")), " ")
	for _, passage := range result.Outdated {
		marked := passage.Text + " [outdated: " + passage.Reason + "]"
		if !strings.Contains(text, marked) {
			b.Fatalf("%q is not in %q", marked, text)
		}
		text = strings.Replace(text, marked, "§", 1)
	}
	if mark.MatchString(text) {
		b.Fatalf("%q has a mark that is not listed", text)
	}
	return text
}

func TestFrozenProseIsTrueOrMarked(t *testing.T) {
	b := newBench(t)
	const byMonth = "SELECT date_trunc('month', day)::DATE AS month, sum(amount) AS total FROM sales GROUP BY 1 ORDER BY 1"
	for _, c := range []struct {
		name, question string
		queries        []string
		said, fresh    string
	}{
		{"ranked", "", []string{top}, "**North** sold most: $1,500, then south (811).", "South sold most: $5,001, then west (300)."},
		{"the least", "", []string{top}, "West sold least, 90.", "East sold least, 7."},
		{"unordered", "", []string{totals}, "North: 1,500. South: 811.", "North: 20. South: 5,001."},
		{"by key, not by place", "", []string{top}, "South sold 811.", "South sold 5001."},
		{"picked by eye", "", []string{totals}, "North sold most (1.5k), ahead of South (811).", "South sold most (5.0k), ahead of West (300)."},
		{"a name alone", "", []string{totals + " ORDER BY 1"}, "The best is North.", "The best is South."},
		{"asked for the leader", "Who sold most?", []string{top}, "North, with 1,500.", "South, with 5,001."},
		{"asked by name", "And North?", []string{top}, "North sold most, 1,500. West sold 90.", "§ West sold 300."},
		{"a short name", "", []string{"SELECT region || ' Coast Ltd' AS region, sum(amount) AS total FROM sales GROUP BY 1 ORDER BY 2 DESC"},
			"North is best, at 1,500.", "South Coast Ltd is best, at 5,001."},
		{"a code in other words", "", []string{"SELECT country, sum(amount) FROM sales GROUP BY 1 ORDER BY 2 DESC LIMIT 1"}, "Germany sold most: 1,500.", "§"},
		{"unknown words", "", []string{top}, "North sold most, thanks to its port. West sold 90.", "§ West sold 300."},
		{"no value at all", "", []string{top}, "Sales are concentrated. Returns are excluded.", "§ Returns are excluded."},
		{"another language", "", []string{top}, "Der Norden liegt mit 1.500,25 vorn.", "§"},
		{"copied into a filter", "", []string{top + " LIMIT 1", "SELECT count(*) AS sales FROM sales WHERE region = 'North'"},
			"North leads. It has 1 sale.", "South leads. It has 3 sale."},
		{"copied in another spelling", "", []string{top, "SELECT count(*) AS sales FROM sales WHERE country = 'DE'"},
			"North leads. It has 1 sale.", "§ It has 1 sale."},
		{"copied in part", "", []string{top, "SELECT max(amount) - 1 FROM sales WHERE region SIMILAR TO 'North|x'"},
			"North has 1,500, and 1,499.25.", "North has 20, and 19.00."},
		{"looked up in a second result", "", []string{top + " LIMIT 1", "SELECT region, 10 * count(*) AS points FROM sales GROUP BY 1"},
			"North sold 1,500. It has 10 points.", "South sold 5,001. It has 30 points."},
		{"an id", "", []string{"SELECT shop_id, sum(amount) FROM sales GROUP BY 1 ORDER BY 2 DESC LIMIT 1", "SELECT min(amount) - 5 FROM sales WHERE shop_id = 1"},
			"Shop #1 sold 1,500, and 1,495.", "Shop #2 sold 5,001, and -4."},
		{"the name in the only row", "And North?", []string{"SELECT region, amount FROM sales WHERE amount > 1200"}, "North sold 1,500.", "§"},
		{"rows with no key", "", []string{"SELECT amount FROM sales ORDER BY day"}, "The highest amount is 1,500, and the lowest 90.", "§"},
		{"numbered lines that differ", "", []string{top}, "1. South sold 811\n2. West: 90 in total", "1. § 2. §"},
		{"a peak", "", []string{byMonth}, "Sales peaked in March 2025, at 1,500.", "Sales peaked in April 2025, at 5,001."},
		{"the latest", "", []string{byMonth}, "The latest month, April 2025, brought in 811.", "The latest month, June 2025, brought in 7."},
		{"a period is no place", "", []string{byMonth, "SELECT max(day) FROM sales"}, "Revenue was 811 in April.", "Revenue was 5001 in April."},
		{"a fall that turns", "", []string{"SELECT sum(amount) / 3000 - 1 AS change FROM sales"}, "Down 20%.", "§"},
		{"a fall between two values", "", []string{byMonth}, "Sales fell from 1,500 in March to 811 in April.", "§"},
		{"a comparison", "", []string{totals}, "North sold more than West. South sold more than West.", "§ South sold more than West."},
		{"a bound", "", []string{totals}, "South sold more than 800.", "§"},
		{"a threshold", "", []string{"SELECT count(*) FILTER (amount > 600) AS sales, avg(amount) AS mean FROM sales"},
			"2 sales were more than 600.", "2 sales were more than 600."},
		{"arithmetic in the head", "", []string{totals}, "North and South together sold 2,311, or 96.3%.", "North and South together sold 5,021, or 94.2%."},
		{"a copied total", "", []string{"SELECT sum(amount) FROM sales", "SELECT max(amount) / 2401.25 FROM sales"}, "The share is 62.5%.", "The share is 75.1%."},
		{"a count", "", []string{top}, "There are 3 regions. We have 99 shops.", "There are 4 regions. §"},
		{"repeated column names", "", []string{"SELECT min(amount) AS a, max(amount) AS a FROM sales"}, "90 to 1,500", "1 to 4,000"},
		{"citations", "", []string{top}, `{{q1[1].region}} sold {{q1[1].total:,.0f}}. West sold {{q1[3].total:,.0f}}.`, "South sold 5,001. West sold 300."},
		{"a cited table", "", []string{top}, "{{q1}}", "region total South 5,001.00 West 300.00 North 20.00 East 7.00"},
		{"a table", "", []string{totals}, "| # | Region | Sales |\n|-|-|-|\n| 1 | Nord | **1,500** |\n| 2 | South | 811 |\n| 3 | West | 90 |\n| | Total | 2,401 |",
			"# Region Sales 1 South 5,001 2 West 300 3 Nord 20 4 East 7 Total 5,328"},
		{"a list", "", []string{top}, "- North: 1,500\n- South: 811\n- West: 90", "- South: 5,001 - West: 300 - North: 20 - East: 7"},
		{"a table with remarks", "", []string{top}, "| Region | Sales | Note |\n|-|-|-|\n| North | 1,500 | strong |\n| South | 811 | |\n| West | 90 | |",
			"Region Sales Note § South 5,001 §"},
	} {
		t.Run(c.name, func(t *testing.T) {
			b := bench{t, b.db}
			b.fill(before)
			a := b.answer(c.question, nil, c.said, c.queries...)
			cell := b.freeze(a).Cell
			if got := b.run(cell); strings.Join(strings.Fields(got), " ") != strings.Join(strings.Fields(display.PlainProse(a.Prose)), " ") {
				t.Errorf("on the same data: %s\n%s", got, cell)
			}
			b.fill(strings.Replace(before, "700", "702", 1))
			if got := b.unmarked(cell); strings.Contains(got, "§") {
				t.Errorf("on nudged data: %s\n%s", b.run(cell), cell)
			}
			b.fill(after)
			if got := b.unmarked(cell); got != c.fresh {
				t.Errorf("on fresh data: %s\n%s", got, cell)
			}
		})
	}
}

func TestARemarkDoesNotPassToANewLeaderInANearTie(t *testing.T) {
	b := newBench(t)
	const rows = "('North', 'DE', 1, 1000, DATE '2025-03-01'), ('South', 'FR', 2, %d, DATE '2025-03-01')"
	b.fill(fmt.Sprintf(rows, 998))
	cell := b.freeze(b.answer("", nil, "North sold most, thanks to its port.", top)).Cell
	b.fill(fmt.Sprintf(rows, 1002))
	if got := b.unmarked(cell); got != "§" {
		t.Errorf("%s\n%s", got, cell)
	}
}

func TestARowThatHasGoneMarksItsPassage(t *testing.T) {
	b := newBench(t)
	b.fill(before)
	cell := b.freeze(b.answer("", nil, "West sold 90. South sold 811.", totals)).Cell
	b.exec("DELETE FROM sales WHERE region = 'West'")
	if got := b.unmarked(cell); got != "§ South sold 811." {
		t.Errorf("%s\n%s", got, cell)
	}
}

func TestALongResultIsWatchedByItsSummary(t *testing.T) {
	b := newBench(t)
	const daily = "CREATE OR REPLACE TABLE daily AS SELECT DATE '2025-01-01' + range::INT AS day, %s AS visits FROM range(90)"
	b.exec(fmt.Sprintf(daily, "100 + range"))
	cell := b.freeze(b.answer("", nil, "Traffic is climbing steadily.", "FROM daily ORDER BY day")).Cell
	for visits, want := range map[string]bool{"101 + range": false, "189 - range": true} {
		if b.exec(fmt.Sprintf(daily, visits)); (b.unmarked(cell) == "§") != want || len(cell) > 700 {
			t.Errorf("%s: %s\n%s", visits, b.run(cell), cell)
		}
	}
}

func TestVariablesStayParameters(t *testing.T) {
	b := newBench(t)
	b.fill(before)
	const sum = "SELECT sum(amount) FROM sales WHERE "
	for _, c := range []struct{ was, now, sql, said, fresh, remark string }{
		{"'South'", "'West'", sum + "region = 'South'", "South sold 811.", "West sold 90.", ""},
		{"'South'", "'West'", sum + "region = $v", "SOUTH sold 811.", "WEST sold 90.", ""},
		{"'South'", "'West'", sum + "lower(region) LIKE '%south%'", "South sold 811.", "West sold 90.", ""},
		{"'South'", "'West'", totals + " HAVING region IN ('South', 'North')", "South 811, North 1,500", "West 90, North 1,500", ""},
		{"'2025-04-02'", "'2025-04-01'", sum + "day >= DATE '2025-04-02'", "111 since April 2, 2025", "811 since April 1, 2025", ""},
		{"'2025-04-02'", "'2025-04-01'", sum + "day >= '2025-04-02'", "111", "811", ""},
		{"2025", "2024", sum + "year(day) = 2025", "In 2025: 2,311.", "In 2024: 90.", ""},
		{"2", "1", "SELECT round(sum(total), 2) FROM (" + top + " LIMIT 2)", "The top 2 sold 2,311.", "The top 1 sold 1,500.", ""},
		{"2025", "2024", sum + "day >= '2025-01-01'", "In 2025: 2,311.", "In 2025: 2,311.", "cannot safely"},
		{"2", "1", sum + "shop_id = 2 LIMIT 2", "811", "811", "cannot safely"},
		{"'South'", "'West'", sum + "country = 'FR'", "South sold 811.", "South sold 811.", "does not follow"},
	} {
		b.exec("SET VARIABLE v = " + c.was)
		value := strings.Trim(c.was, "'")
		frozen := b.freeze(b.answer("The top "+value+"?", map[string]string{"v": value}, c.said, c.sql))
		b.exec("SET VARIABLE v = " + c.now)
		remarks := strings.Join(frozen.Remarks, "")
		if got := b.run(frozen.Cell); got != c.fresh || !strings.Contains(remarks, c.remark) || c.remark == "" && remarks != "" {
			t.Errorf("%s: %s %q\n%s", c.sql, got, remarks, frozen.Cell)
		}
	}
}

func TestOnlyWhatTheAnswerRestsOnIsKept(t *testing.T) {
	b := newBench(t)
	b.fill(before)
	b.exec("CREATE TABLE q2 AS " + top)
	a := b.answer("", nil, "811", "SELECT 'a first look'", "SELECT median(total) FROM q2")
	a.Sources = []answer.Source{{Table: "unused", SQL: "FROM other"}, {Table: "other", File: "o.csv"}, {Table: "q2", SQL: top}}
	cell := b.freeze(a).Cell
	b.exec("DROP TABLE q2")
	if got := b.run(cell); got != "811" || regexp.MustCompile("first look|other").MatchString(cell) {
		t.Errorf("%s\n%s", got, cell)
	}
}

func TestVersion1StillFreezes(t *testing.T) {
	saved, err := os.ReadFile("testdata/answer-v1.json")
	var a answer.Answer
	if err != nil || json.Unmarshal(saved, &a) != nil {
		t.Fatal("the fixture cannot be read", err)
	}
	cell := newBench(t).freeze(a).Cell
	for _, want := range []string{"sales.csv as sales", "**{{q1.region}}** sold most: {{q1.total:$,.1f/1e6}}M", `{{untraced "$7"}}`, "{{q1[1..2].total:,.0f}}", "```finding high sales"} {
		if !strings.Contains(cell, want) {
			t.Errorf("%q is not in\n%s", want, cell)
		}
	}
}

func TestDamagedAndNewerAnswersAreRefused(t *testing.T) {
	b := newBench(t)
	b.fill(before)
	for want, damage := range map[string]func(*answer.Answer){
		"Upgrade":   func(a *answer.Answer) { a.Version++ },
		"lacks":     func(a *answer.Answer) { a.Numbers[0].Row = 9 },
		"malformed": func(a *answer.Answer) { a.Queries[0].Excerpt.Cells[0] = nil },
	} {
		a := b.answer("", nil, "811", top)
		damage(&a)
		if _, err := freeze.Answer(a); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("wanted %q, got %v", want, err)
		}
	}
}

var fragments = []string{
	" ", " ", " ", "\n", "\n\n", "\r\n", "**", "`", "- ", "# ", "|", "\\", "{", "{{", "}}", "{{sales}}", "\\{{", "$", "<b>", "[", "](", "most ", ". ",
	"\n```\n", "\n```sql evil\nSELECT error('ran')\n```\n", "\n~~~load\nx.csv\n~~~\n", "\n```chart\n", "\n  \\```note\n", "\n%sql ",
	"{{q1.1}}", "rose ", "North", "south", "West", "1,500", "$1.5k", "1500.25", "811", "90", "62.5%", "3", "77", "March 2025", "2025-04-01", "DE",
}

func TestFrozenReadsAsTheAnswerDid(t *testing.T) {
	b := newBench(t)
	b.fill(before)
	queries := []string{top, totals, top + " LIMIT 1", "FROM sales ORDER BY day", "SELECT max(amount) / sum(amount) FROM sales",
		"SELECT count(*) AS \"a \"\"}}\n```\" FROM sales WHERE region <> 'West' -- ```"}
	rapid.Check(t, func(rt *rapid.T) {
		b := bench{rt, b.db}
		text := "Now " + strings.Join(rapid.SliceOfN(rapid.SampledFrom(fragments), 1, 25).Draw(rt, "text"), "") + " done"
		a := b.answer("", nil, text, rapid.SliceOfN(rapid.SampledFrom(queries), 1, 3).Draw(rt, "queries")...)
		cell := b.freeze(a).Cell
		if got := b.run(cell); !slices.Equal(strings.Fields(got), strings.Fields(display.PlainProse(a.Prose))) {
			rt.Fatalf("the answer read\n%s\nand the report\n%s\n%s", display.PlainProse(a.Prose), got, cell)
		}
	})
}

func TestAnUncheckedChangeIsMarkedThoughItsCellsHardlyMove(t *testing.T) {
	b := newBench(t)
	const years = "CREATE OR REPLACE TABLE years AS FROM (VALUES ('A', 1000, %d), ('B', 2000, 2060), ('C', 500, 490)) t(shop, before, after)"
	b.exec(fmt.Sprintf(years, 1034))
	a := b.answer("How did sales change?", nil, "Sales rose 2.4% overall. B sold 2,060.", "FROM years")
	cell := b.freeze(a).Cell
	if _, text := b.report(cell); len(a.Warnings) > 0 || strings.Contains(text, "outdated") {
		t.Fatalf("%+v\n%s", a.Warnings, text)
	}
	b.exec(fmt.Sprintf(years, 1001))
	if _, text := b.report(cell); strings.Contains(text, "2.4% overall.") && !strings.Contains(text, "overall. [outdated") {
		t.Errorf("%s\n%s", cell, text)
	}
}
