package chart

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"scaup/display/plot"
	"scaup/internal/table/cellfmt"
)

func TestLinesBreakAtGaps(t *testing.T) {
	db := open(t, "")
	series := func(x, rows string) string {
		return "SELECT " + x + " AS x, 1 AS v FROM (SELECT range::INT AS i FROM range" + rows + ")"
	}
	const lacking = "(7) WHERE i NOT IN (2, 3)"
	// Each want gives the lengths of the unbroken stretches.
	for _, c := range []struct{ name, source, spec, want string }{
		{"a NULL", "FROM (VALUES (1.5, 1), (2, NULL), (7, 1), (9, 1)) t(x, v)", "line", "[1 2]"},
		{"first days", series("DATE '2024-01-01' + to_months(i)", lacking), "line", "[2 3]"},
		{"last days", series("last_day(DATE '2024-01-01' + to_months(i))", lacking), "area", "[2 3]"},
		{"quarters", series("DATE '2024-02-15' + to_months(3 * i)", lacking), "line", "[2 3]"},
		{"weeks", series("DATE '2024-01-01' + 7 * i", lacking), "line", "[2 3]"},
		{"hours", series("TIMESTAMP '2024-01-01' + to_hours(i)", lacking), "line", "[2 3]"},
		{"years", series("2018 + i", lacking), "line", "[2 3]"},
		{"months as text", series("strftime(DATE '2024-01-01' + to_months(i), '%Y-%m')", lacking), "line", "[2 3]"},
		{"months by name", series("monthname(DATE '2024-01-01' + to_months(i))", lacking), "line", "[2 3]"},
		{"a thinned line", series("i", "(9000) WHERE i NOT BETWEEN 3000 AND 4000"), "line", "two"},
		{"a binned line", series("i", "(9000) WHERE i NOT BETWEEN 3000 AND 4000"), "line --agg avg", "two"},
		{"zero on a log axis", "FROM (VALUES (1, 1), (2, 0), (3, 1), (4, 1)) t(x, v)", "line --log y", "[1 2]"},
		{"no gap in an irregular series", series("DATE '2024-01-01' + i * i", "(7)"), "line", "[7]"},
		{"none in a doubling one", series("2 ** i", "(7)"), "line", "[7]"},
		{"none at a weekend", series("DATE '2024-01-01' + i", "(12) WHERE i NOT IN (5, 6)"), "line", "[10]"},
		{"but one at a holiday", series("DATE '2024-01-01' + i", "(12) WHERE i NOT IN (5, 6, 7)"), "line", "[5 4]"},
	} {
		t.Run(c.name, func(t *testing.T) {
			figure := must[plot.Figure](t)(build(t.Context(), db, c.source, parse(t, c.spec+" --x x --y v"), cellfmt.Set{}))
			slices.SortFunc(figure.Marks, func(a, b plot.Mark) int { return cmp.Compare(a.X, b.X) })
			lengths := []int{0}
			for _, m := range figure.Marks {
				if m.AfterGap {
					lengths = append(lengths, 0)
				}
				lengths[len(lengths)-1]++
			}
			if got := fmt.Sprint(lengths); got != c.want && (c.want != "two" || len(lengths) != 2) {
				t.Errorf("got %s, want %s", got, c.want)
			}
		})
	}
}

func TestTrendsAreFittedToAllTheData(t *testing.T) {
	db := open(t, "")
	line, power := func(x float64) float64 { return 3*x + 7 }, func(x float64) float64 { return 5 * x * x }
	// Pairs of rows lie evenly around the line, so only all of them give it exactly.
	const spread = "SELECT i // 2 AS x, 3 * x + 7 + (i % 2 * 2 - 1) * (x % 97) * 50 AS y FROM range(20000) t(i)"
	for _, c := range []struct {
		source, spec string
		want         func(float64) float64
	}{
		{spread, "scatter", line},
		{spread, "line", func(x float64) float64 { return 2 * line(x) }},
		{"SELECT i AS x, 3 * i + 7 AS y FROM range(9) t(i) WHERE i != 4", "bar", line},
		{"SELECT i AS x, 5 * i * i AS y FROM range(50) t(i)", "scatter --log xy", power},
	} {
		figure := must[plot.Figure](t)(build(t.Context(), db, c.source, parse(t, c.spec+" --x x --y y --trend"), cellfmt.Set{}))
		if len(figure.Trends) != 1 {
			t.Fatalf("%s: the trends are %v", c.spec, figure.Trends)
		}
		m := figure.Trends[0]
		if math.Abs(m.Y-c.want(m.X))+math.Abs(m.YEnd-c.want(m.XEnd)) > 1e-3 || !slices.ContainsFunc(figure.Marks, func(p plot.Mark) bool { return p.X == m.XEnd }) {
			t.Errorf("%s: the trend is %+v", c.spec, m)
		}
	}
}

func TestWhatAxesAndLabelsRead(t *testing.T) {
	db := open(t, "")
	var formats cellfmt.Set
	for _, line := range []string{"cost $,.2f --label Spend", "rate .1%", "big €s", "quarter Q%q/%y", "city upper"} {
		formats = must[cellfmt.Set](t)(formats.Declare(strings.Fields(line)))
	}
	// Each want is a run of the SVG's texts.
	for _, c := range [][3]string{
		{"SELECT last_day(DATE '2024-01-01' + to_months(i::INT)) AS d, i AS v FROM range(6) t(i)", "line", "|Jan|2024|Feb|Mar|Apr|May|Jun|d|"},
		{"SELECT make_date(2019 + i, 12, 31) AS d, i AS v FROM range(3) t(i)", "line", "|2019|2020|2021|d|"},
		{"SELECT monthname(make_date(2024, i + 1, 1)) AS m, i % 5 AS v FROM range(12) t(i) ORDER BY m", "bar", "|Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec|m|"},
		{"SELECT 2018 + i AS season, i AS v FROM range(3) t(i)", "scatter", "|2018|2019|2020|season|"},
		{"SELECT 'oslo' AS city, 1234.567 AS cost", "bar --labels", "|OSLO|city|$0|$200|$400|$600|$800|$1,000|$1,200|$1,400|Spend|$1,234.57"},
		{"SELECT 'a' AS k, 1234.567 AS cost", "bar --y cost --agg count", "|0|1|Count of Spend"},
		{"SELECT 'a' AS k, 0.031 AS rate", "bar", "|0.0%|0.5%|1.0%|"},
		{"SELECT 'a' AS k, 2.4e6 AS big", "bar", "|€0|€500K|€1M|€1.5M|"},
		{"SELECT DATE '2024-01-01' + to_months(3 * i::INT) AS quarter, i AS v FROM range(3) t(i)", "line", "|Q1/24|Q2/24|Q3/24|"},
		{"SELECT 'a' AS k, 100 AS cost, 0.5 AS rate", "--line rate", "|Spend|rate (right)"},
		{"SELECT 'a' AS k, 100 AS cost, 90 AS plan_cost", "--line plan_cost", "|Spend|Spend|plan cost"},
		{"SELECT i AS a, 10 ** i AS b FROM range(5) t(i)", "scatter --log y --x-title A", "|A|1|10|100|1,000|10,000|b (log scale)"},
	} {
		bundle, err := Draw(t.Context(), db, c[0], parse(t, c[1]), Options{Formats: formats})
		if err != nil {
			t.Fatal(err)
		}
		picture, _ := plot.PictureOf(bundle.Data)
		if got := strings.Join(svgTexts(t, picture.SVG), "|"); !strings.Contains(got, c[2]) {
			t.Errorf("%s: got %s\nwant %s", c[1], got, c[2])
		}
	}
}
