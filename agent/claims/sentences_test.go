package claims_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"scaup/agent/claims"
	"scaup/agent/claims/querycheck"
	"scaup/display"
	"scaup/internal/answer"
	"scaup/internal/duck"
	"scaup/internal/table"
)

const (
	regions = `SELECT region, sum(amount) AS revenue, count(*) AS orders, count(DISTINCT buyer) AS customers,
		round(100.0 * avg((amount > 15)::INT), 1) AS large_pct FROM orders GROUP BY 1 ORDER BY revenue DESC`
	months = `SELECT month, rate AS on_time_pct, round(rate - lag(rate) OVER (ORDER BY month), 1) AS change_pts FROM punctual ORDER BY 1`
	years  = `SELECT * FROM yearly`
)

// shop has revenue of 520, 300 and 125 in 40, 25 and 10 orders.
func shop(t testing.TB) *duck.DB {
	db := open(t)
	if err := db.Exec(t.Context(), `
		CREATE TABLE orders AS
			SELECT 'North Coast Inc.' AS region, if(range < 10, 22, 10) AS amount, range % 31 AS buyer FROM range(40) UNION ALL
			SELECT 'South', if(range < 5, 20, 10), range % 17 FROM range(25) UNION ALL
			SELECT 'West', if(range < 5, 20, 5), range % 7 FROM range(10);
		CREATE TABLE punctual AS FROM (VALUES (DATE '2024-05-01', 78.0), (DATE '2024-06-01', 69.2), (DATE '2024-07-01', 68.5),
			(DATE '2024-08-01', 76.2), (DATE '2024-09-01', 86.8)) t(month, rate);
		CREATE TABLE yearly AS FROM (VALUES ('A', 469.58, 477.53, 1.7, 0.62, 12.5), ('B', 210.4, 180.2, -14.4, 0.38, 31.5))
			t(product, sales_2023, sales_2024, growth_pct, share, wait_minutes)`); err != nil {
		t.Fatal(err)
	}
	return db
}

func kinds(p answer.Prose) string {
	var all []string
	for _, w := range p.Warnings {
		all = append(all, w.Kind)
	}
	return strings.Join(slices.Compact(all), " ")
}

func TestMistakesAreDoubted(t *testing.T) {
	db := shop(t)
	for query, cases := range map[string]map[string]string{
		regions: {
			"South sold 520 and North sold 300.":                                 "row",
			"South and North sold 520 and 300.":                                  "row",
			"| Region | Revenue |\n|-|-|\n| South | 520 |\n| West | 125 |":       "row",
			"South leads the field, with 31 customers.":                          "row",
			`South sold {{q1[region="West"].revenue}}.`:                          "row",
			"South has 25 customers.":                                            "column",
			"17% of buyers came back.":                                           "untraced",
			"South had 17% repeat buyers.":                                       "unit",
			"We lost 1950 customers.":                                            "untraced",
			"South sold $300K.":                                                  "unit",
			"South has the highest revenue.":                                     "rank",
			"South is the largest region, at 300.":                               "rank",
			"West is the second largest by revenue.":                             "rank",
			"North leads on revenue, followed by West.":                          "rank",
			"West has more orders than South.":                                   "comparison",
			"South sold 300, more than North.":                                   "comparison",
			"North sold 520, twice as much as West.":                             "ratio",
			"South brings in three-fifths of all shop revenue.":                  "ratio",
			"South sold 300, 33.3% of total revenue.":                            "untraced",
			"South sold 300. It has the most orders.":                            "rank",
			"North sold six times as much as South.":                             "ratio",
			"North and South together sold about 851.":                           "untraced",
			"West makes up half of revenue.":                                     "ratio",
			"North and South together make up 81.3% of revenue.":                 "untraced",
			"North sold 520 and South 300. Together that is about 70%.":          "untraced",
			"North sold 320 more than South.":                                    "untraced",
			"South sold {{q1[region=\"East\"].revenue}}.":                        "citation",
			"South sold {{q7.revenue}}.":                                         "citation",
			`Of South's orders, {{q1[region="South"].large_pct:.1%}} are large.`: "unit",
		},
		months: {
			"The rate in July was 69.2%.":                             "row",
			"In October the rate was 86.8%.":                          "row",
			"The rate fell by 10.6 points in September.":              "direction",
			"The rate rose 8.8 points in June.":                       "direction",
			"The rate rose from 78.0% in May to 68.5% in July.":       "direction",
			"The rate fell to 76.2% in August.":                       "direction",
			"The rate rose every month from May to September.":        "direction",
			"August was the fullest month, at 76.2%.":                 "rank",
			"May stood at 78.0%, and the rate rose to 69.2% in June.": "direction",
			"The rate fell in August.":                                "direction",
			"The rate was 10.6% higher in September than in August.":  "unit",
			"May was the best month, at 78.0%.":                       "rank",
			"The latest month is August.":                             "rank",
			`June rose by {{q1[month="2024-06"].change_pts}} points.`: "direction",
		},
		years: {
			"A grew 170%.":                   "unit",
			"B grew 14.4%.":                  "direction",
			"A sold 469.58 in 2024.":         "column",
			"B's customers wait 31.5 hours.": "unit",
		},
		regions + " LIMIT 2":                          {"South is the weakest region, at 300.": "cut_result", "North has the most customers.": "cut_result"},
		"SELECT sum(amount) * 1.7 AS mwh FROM orders": {"We used 1,606.5 GWh.": "unit", "We used 1.6 GWh.": ""},
	} {
		e := evidence(t, db, "How are we doing?", query)
		for text, want := range cases {
			if p := e.Check(t.Context(), text); kinds(p) != want {
				t.Errorf("%q has the doubts %+v, want %s", text, p.Warnings, want)
			}
		}
	}
}

func TestTrueSentencesAreLeftAlone(t *testing.T) {
	db := shop(t)
	for query, texts := range map[string][]string{
		regions: {
			"North Coast leads with 520, followed by South (300) and West (125).",
			"North and South sold 520 and 300. West has the fewest orders, 10.",
			"At 520, North is 220 ahead of South, or 73% more, and about 4x West.",
			"North and South together make up 86.8% of revenue, out of 945 in all.",
			"The top two bring in 820. North's average order is 13.",
			"North sold more than 500, nearly twice as much as South, and more than half of revenue.",
			"One in four of North's orders is large, meaning more than 15. That is 25%.",
			"All 3 regions sell, and 2 of the 3 sold over 250. Total 100%, with a 95% CI.",
			"Outside North, South is the largest region. West is South's biggest rival for attention.",
			"South is not the largest region.",
			"These are the top 3 regions over 6 months.",
			"North sold 520. The two small regions have 47% of the orders. I assumed 52 weeks.",
			"North sold 520 in 40 orders, and no region reached 600.",
			"North leads: its 520 is four times West's. South has the lowest order rate.",
			"West sold 125. Buyers rate it 12.5 out of 100.",
			"| $k | Revenue | Orders |\n|-|-|-|\n| North | 0.52 | 40 |\n| South | 0.30 | 25 |\n| Company | 0.95 | 75 |",
			"Der Norden liegt mit 520 vorn, der Süden folgt mit 300 (31,7 %). Stand: 30. Dezember, 2位.",
			"| # | Region | Revenue | Share |\n|-|-|-|-|\n| 1 | North | **520** | 55% |\n| 2 | South | 300 | 32% |\n| 3 | West | 125 | 13% |\n| | Total | 945 | 100% |",
		},
		months: {
			"The rate ended September at 86.8%, up 10.6 points on August and its best month.",
			"It fell 8.8 points in June, bottomed out at 68.5% in July, then recovered to 86.8%.",
			"Over 5 months the rate rose from 78.0% to 86.8%, a gain of almost 9 points.",
			"The rate rose every month from July to September, so 2025 starts well.",
			"June saw the biggest drop. July (68.5%) was below June (69.2%).",
			"The rate fell in June and rose in August. The latest month is September.",
		},
		years: {"A grew 1.7% in 2024, from 469.58 to 477.53, and holds 62% of the market.", "B shrank by 14.4%. Its customers wait 31.5 minutes."},
	} {
		e := evidence(t, db, "How are we doing?", query)
		for _, text := range texts {
			if p := e.Check(t.Context(), text); len(p.Warnings) > 0 {
				t.Errorf("%q has the doubts %+v", text, p.Warnings)
			}
		}
	}
}

func TestCitationsAreFilledIn(t *testing.T) {
	e := evidence(t, shop(t), "", regions, months, "SELECT region, count(*) AS n FROM orders GROUP BY 1")
	for text, want := range map[string]string{
		`{{q1[region="South"].revenue}}, {{ q1['west'].orders }}, {{q1[North].revenue:$,.2f}}`: "300, 10, $520.00",
		`{{q1[1].region}} has {{q1[1].revenue / sum(q1.revenue):.1%}} of {{count(q1)}}`:        "North Coast Inc. has 55.0% of 3",
		`{{(q1[1].revenue - q1[2].revenue) / q1[2].revenue * 100}}`:                            "73.33",
		`In {{q2[2].month:%B}} it fell {{q2[month="2024-06"].change_pts}} points`:              "In June it fell 8.8 points",
		`It {{q2[-1].change_pts:rose|fell}}. {{while q2[-1].change_pts > 0}}`:                  "It rose.",
		`A template such as {{ name }} stays`:                                                  "A template such as {{ name }} stays",
		`{{q3.n}}`:                                                                             "? [doubtful: This value cannot be filled in: q3 has several rows. Name one, as in q3[region=…]]",
	} {
		p := e.Check(t.Context(), text)
		if got := display.PlainProse(p); got != want {
			t.Errorf("%q reads %q, want %q", text, got, want)
		}
		if slices.ContainsFunc(p.Numbers, func(n answer.Number) bool { return !n.Cited }) {
			t.Errorf("%q has a number that is not cited: %+v", text, p.Numbers)
		}
	}
	whole := e.Check(t.Context(), "By month: {{q2}} Done.")
	if plain := display.PlainProse(whole); len(whole.Numbers) != 9 || len(whole.Warnings) > 0 || !strings.Contains(plain, "2024-06-01  69.2         -8.8") {
		t.Errorf("the table reads\n%s\nwith %+v", plain, whole.Warnings)
	}
}

func TestAStreamNeverShowsACitation(t *testing.T) {
	e := evidence(t, shop(t), "", regions)
	const text = `{{q1[1].region}} sold {{q1[region="North Coast Inc."].revenue:$,.0f}}. {{q1}}`
	for end := range len(text) + 1 {
		if shown := e.Preview(text[:end]); strings.ContainsAny(shown, "{}") || strings.Contains(shown, "q1") {
			t.Fatalf("%q is shown as %q", text[:end], shown)
		}
	}
	if shown := e.Preview(text); !strings.HasPrefix(shown, "North Coast Inc. sold $520.") {
		t.Error(shown)
	}
}

func TestCitedTextStaysText(t *testing.T) {
	db := open(t)
	e := evidence(t, db, "", `SELECT region || ' **x** | <b>[a](http://x.example)' || chr(10) || '# 99' AS label, units FROM sales ORDER BY 2 DESC`)
	p := e.Check(t.Context(), "{{q1[1].label}} has {{q1[1].units}}.\n\n{{q1}}")
	if markup := display.Prose(p, nil).Data["text/html"].(string); len(p.Warnings) > 0 || strings.Contains(markup, "<strong") ||
		strings.Contains(markup, "<a ") || strings.Contains(markup, "<h1") || strings.Count(markup, "<td") != 6 {
		t.Errorf("%s\n%+v", markup, p.Warnings)
	}
}

func TestCellsThatFitAlikeAreNotToldApart(t *testing.T) {
	e := evidence(t, open(t), "", "SELECT region, units FROM sales")
	if n := e.Check(t.Context(), "One of them sold 5.").Numbers[0]; !n.Traced || !n.Ambiguous || n.Row != 0 {
		t.Errorf("%+v", n)
	}
}

func TestValuesFromToolsRaiseNoAlarm(t *testing.T) {
	e := evidence(t, open(t), "", "SELECT list(units * 111) AS all_units FROM sales")
	e.AddToolOutput("The file has 8,123 lines. You asked for 777.", `{"n": 777}`)
	e.AddOverview("sales", &table.Profile{Rows: 6543})
	a := answer.Answer{Prose: answer.Prose{Text: "It has 8,123 lines and 6,543 rows, with 4,662 in the list, and 777 more."}}
	e.Complete(t.Context(), &a)
	if last := a.Queries[len(a.Queries)-1]; fmt.Sprint(a.Untraced()) != "[777]" || last.SQL != `SELECT count(*) AS "rows" FROM sales` {
		t.Errorf("%v, resting on %s", a.Untraced(), last.SQL)
	}
}

func TestAQueryDoubtReachesTheReaderOnlyIfTheAnswerRestsOnIt(t *testing.T) {
	db := shop(t)
	partial := querycheck.Doubt{Kind: querycheck.PartialPeriod, Text: "September is not over.", Rows: []int{4}}
	for text, want := range map[string]string{
		"September reached 86.8%.":                    querycheck.PartialPeriod,
		"September, still incomplete, reached 86.8%.": "",
		"August reached 76.2%.":                       "",
		"South sold 300.":                             "",
	} {
		e := evidence(t, db, "", months, regions)
		e.AddDoubts("q1", []querycheck.Doubt{partial})
		a := answer.Answer{Prose: answer.Prose{Text: text}}
		if e.Complete(t.Context(), &a); kinds(a.Prose) != want {
			t.Errorf("%q has %+v", text, a.Warnings)
		}
	}
}

func TestOnlyAWholeAnswerReplacesTheFirst(t *testing.T) {
	e := evidence(t, shop(t), "", regions)
	first := e.Check(t.Context(), "North sold 520, South 300 and West 130.")
	for reply, want := range map[string]bool{
		"North sold 520, South 300 and West 125.":                           true,
		"You're right, my mistake. North sold 520, South 300 and West 125.": true,
		"West sold 125.": false,
		"The number 130 is in no query result, so I have removed it.":         false,
		"I apologise for the confusion.":                                      false,
		"North sold 520 and South 300; the corrected figure for West is 125.": false,
	} {
		if got := claims.Replaces(e.Check(t.Context(), claims.WithoutApology(reply)), first, "Sales?", false); got != want {
			t.Errorf("%q: %v", reply, got)
		}
	}
}

func BenchmarkCheck(b *testing.B) {
	e := evidence(b, shop(b), "How are we doing?", regions, months, years, "FROM orders")
	text := strings.Repeat("North Coast leads with 520, followed by South (300), about 32% of the total. "+
		"The rate ended September at 86.8%, up 10.6 points on August and its best month.\n\n", 4) + "{{q1}}"
	for b.Loop() {
		e.Check(b.Context(), text)
	}
}
