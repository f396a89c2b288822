package chart

import (
	"bytes"
	"encoding/json"
	"fmt"
	"image/png"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"scaup/display"
	"scaup/display/plot"
	"scaup/internal/duck"
	"scaup/internal/table/cellfmt"
	"scaup/internal/text/words"
)

const vegaType = "application/vnd.vegalite.v5+json"

func TestMain(m *testing.M) {
	cache, err := os.MkdirTemp("", "chart-test")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(cache)
	os.Setenv("XDG_CACHE_HOME", cache)
	os.Setenv("SCAUP_OFFLINE", "1")
	m.Run()
}

func open(t testing.TB, setup string) *duck.DB {
	t.Helper()
	db, err := duck.Open()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = db.Close() })
	for statement := range strings.SplitSeq(setup, ";\n") {
		if strings.TrimSpace(statement) == "" {
			continue
		}
		if err := db.Exec(t.Context(), statement); err != nil {
			t.Fatal(err)
		}
	}
	return db
}

func draw(t testing.TB, db *duck.DB, source, line string) (display.Bundle, error) {
	t.Helper()
	args, err := words.Split(line)
	if err != nil {
		t.Fatal(err)
	}
	spec, err := Parse(args)
	if err != nil {
		return display.Bundle{}, err
	}
	return Draw(t.Context(), db, source, spec, Options{})
}

// checkBundle holds a chart to what every chart promises, and returns its JSON.
func checkBundle(t *testing.T, b display.Bundle) []byte {
	t.Helper()
	encoded, err := json.Marshal(b.Data)
	if err != nil {
		t.Fatal(err)
	}
	if len(encoded) > 300_000 {
		t.Errorf("the output has %d bytes, with a PNG of %d", len(encoded), len(b.Data["image/png"].([]byte)))
	}
	picture, err := png.DecodeConfig(bytes.NewReader(b.Data["image/png"].([]byte)))
	if err != nil {
		t.Fatal(err)
	}
	meta := b.Metadata["image/png"].(map[string]any)
	if picture.Width != 2*meta["width"].(int) || picture.Height != 2*meta["height"].(int) || meta["alt"] == "" {
		t.Errorf("a picture of %d by %d has the metadata %v", picture.Width, picture.Height, meta)
	}
	return encoded
}

// TestEveryKindDrawsEveryShape writes its charts to the folder in SCAUP_TEST_CHARTS, if that is set, for looking at.
func TestEveryKindDrawsEveryShape(t *testing.T) {
	setup, err := os.ReadFile("testdata/shapes.sql")
	if err != nil {
		t.Fatal(err)
	}
	db := open(t, string(setup))
	specs := []string{
		"bar --x k --y v", "bar --x d --y v --color g", "line --x d --y v --color g", "area --x d --y v --color g",
		"scatter --x w --y v --color g", "histogram --x v", "box --x k --y v", "heatmap --x k --y g --color v", "pie --x k",
		"bar --x k --y v --color g --agg avg", "line --x d --y v --facet k", "heatmap --x d --y v",
		"bar --x k --y v --line w --labels --band w,v --rule 0", "line --x d --y v --trend --rule 2024-03-01",
	}
	faceted := []string{
		"bar --x g --y v --facet k", "area --x k --y v --facet g", "scatter --x d --y v --color w --facet g", "histogram --x d --color g --facet k",
		"box --x k --y v --color g --facet g", "heatmap --x g --y d --facet k", "pie --x g --facet k", "box --y v", "bar --x v --color g",
		"bar --x d --y v --line w --color g --facet k --stack percent", "line --x d --y v --band w,v --color g --trend --facet k --log y",
		"bar --x v --y w --line v --trend --rule 5", "scatter --x v --y w --color d --trend --log xy", "box --x k --y v --log y --labels --band 10,20",
		"line --x d --y v,w", "box --x w --y v --color g", "scatter --x v --y k",
	}
	for _, table := range []string{"plain", "long", "negative", "missing", "one", "empty", "many", "scripts"} {
		lines := specs
		if table == "plain" || table == "many" || table == "missing" {
			lines = append(lines[:len(lines):len(lines)], faceted...)
		}
		for i, line := range lines {
			t.Run(table+" "+line, func(t *testing.T) {
				bundle, err := draw(t, db, "FROM "+table, line)
				if err != nil {
					t.Fatal(err)
				}
				checkBundle(t, bundle)
				if text := bundle.Data["text/plain"].(string); strings.Contains(text, "no rows") != (table == "empty") {
					t.Errorf("the text is %q", text)
				}
				if dir := os.Getenv("SCAUP_TEST_CHARTS"); dir != "" {
					spec, _ := json.Marshal(bundle.Data[vegaType])
					name := filepath.Join(dir, fmt.Sprintf("%s-%02d", table, i))
					_ = os.WriteFile(name+".png", bundle.Data["image/png"].([]byte), 0o600)
					_ = os.WriteFile(name+".json", spec, 0o600)
				}
			})
		}
	}
}

func TestWhatAChartSays(t *testing.T) {
	const sales = "FROM (VALUES ('b', 1), ('a', 5), ('b', 2), ('c', 4), ('a', NULL)) t(k, v)"
	db := open(t, "SET TimeZone = 'Asia/Tokyo'")
	// Each want is a part of the plain text, with | for a line end and its indent.
	for _, c := range []struct{ name, source, spec, want string }{
		{"sums are declared", sales, "", "Bar chart: Sum of v by k|v is summed over the rows with the same k (4 rows in all).|Left out: 1 row with a missing or infinite value.|a: 5|c: 4|b: 3"},
		{"a named aggregate needs no note", sales + " WHERE v > 0", "bar --agg avg", "Average of v by k|a: 5|c: 4|b: 1.5"},
		{"rows are counted", sales, "pie --x K --agg count", "Pie chart: Rows by k|a: 2|b: 2|c: 1"},
		{"order is kept", "FROM (VALUES ('Mon', 2), ('Tue', 9), ('Fri', 4)) t(k, v)", "", "Bar chart: v by k|Mon: 2|Tue: 9|Fri: 4"},
		{"order is kept across series", "FROM (VALUES ('Mon', 'x', 1), ('Fri', 'x', 2), ('Mon', 'y', 3), ('Fri', 'y', 4)) t(k, g, v)", "line", "Mon, x: 1|Mon, y: 3|Fri, x: 2|Fri, y: 4"},
		{"years are sorted, with their gaps", "FROM (VALUES (2021, 1), (2019, 3), (2022, 2)) t(year, v)", "bar", "2019: 3|2021: 1|2022: 2"},
		{"ranked years stay ranked", "FROM (VALUES (2021, 3), (2019, 2), (2022, 1)) t(year, v)", "bar", "2021: 3|2019: 2|2022: 1"},
		{"dates make a line", "SELECT DATE '2024-01-01' + i::INT AS d, i AS v FROM range(3) t(i)", "", "Line chart: v by d|2024-01-01: 0|2024-01-02: 1"},
		{"zones use the session's clock", "SELECT TIMESTAMPTZ '2024-01-01 20:00:00+00' AS t, 1 AS v", "line", "2024-01-02 05:00: 1"},
		{"two measures make a scatter", "SELECT 1.5 AS a, 2.5 AS b", "", "Scatter plot: b against a|1.5, 2.5"},
		{"an id is no measure", "FROM (VALUES (7, 10), (3, 20)) t(store_id, v)", "", "Bar chart: v by store id|7: 10|3: 20"},
		{"bin edges are exact", "SELECT i / 10 AS v FROM range(11) t(i)", "", "0.2 to 0.3: 1|0.3 to 0.4: 1|0.4 to 0.5: 1|0.5 to 0.6: 1|0.6 to 0.7: 1|0.7 to 0.8: 1|0.8 to 0.9: 1|0.9 to 1: 2"},
		{"bins are as many as asked", "FROM range(10) t(v)", "histogram --bins 2", "v|0 to 4.5: 5|4.5 to 9: 5"},
		{"a missing value is in no bin", "FROM (VALUES (0.0), (1.0), (NULL)) t(v)", "histogram --bins 2", "Left out: 1 row with a missing or infinite value.|0 to 0.5: 1|0.5 to 1: 1"},
		{"bins may outnumber a byte", "FROM (VALUES (0.0), (300.0), (500.0)) t(v)", "histogram --bins 500", "v|0 to 1: 1|300 to 301: 1|499 to 500: 1"},
		{"whole numbers get a bin each", "FROM (VALUES (1), (1), (3)) t(v)", "histogram", "v|1: 2|3: 1"},
		{"null is told from its name", "FROM (VALUES (NULL, 1), ('(null)', 2), ('', 3)) t(k, v)", "bar", "(null): 1|(null) (2): 2|(blank): 3"},
		{"folding loses nothing", "SELECT 'k' || i AS k, 1 AS v FROM range(200) t(i)", "bar", "the 25 largest are shown and 175 are folded into Other.|Other comes to 175"},
		{"folding averages rows", "SELECT 'k' || i AS k, i AS v FROM range(9) t(i)", "pie --agg avg", "Other: 0.5"},
		{"quartiles are exact", "FROM (VALUES (1), (2), (3), (4), (100)) t(v)", "box", "v: 3 (quartiles 2 to 4, whiskers 1 to 4)"},
		{"thinning keeps spikes", "SELECT i, if(i = 7777, 99, i % 7) AS v FROM range(30000) t(i)", "line --x i", "of 30,000 points, the lowest and highest in each of 500 intervals.|1,000 points; the highest is 99 (7,777)"},
		{"several values are series", "SELECT 'a' AS k, 1 AS z, 2 AS b", "bar --y z,b", "a, z: 1|a, b: 2"},
		{"odd names work", `SELECT 'a' AS "x.y[0]", 1 AS "it's ""so""", 2 AS n; -- end`, `bar --x x.y[0]`, `it's "so" by x.y[0]|a: 1`},
		{"random rows are read once", "SELECT 'k' || uuid() AS k, 1 AS v FROM range(5)", "bar", "Bar chart: v by k|k"},
		{"a grouping too large to copy is whole", "SELECT DISTINCT i AS v FROM range(250_000) t(i)", "histogram --bins 1", ": 250,000"},
		{"a value in any series keeps a row", "FROM (VALUES (1, 5, NULL), (2, NULL, 7)) t(i, actual, forecast)", "line --x i --y actual,forecast", "by i|1, actual: 5|2, forecast: 7"},
		{"a row with no value in any is left out", "FROM (VALUES (1, 5, 6), (2, NULL, NULL), (NULL, 1, 2)) t(i, a, b)", "line --x i --y a,b", "Left out: 2 rows with"},
		{"years are known by their values", "FROM (VALUES (2018, 1500), (2019, 2000)) t(season, v)", "line --x season --y v", "2018: 1,500|2019: 2,000"},
		{"so they are in bins", "FROM (VALUES (2018), (2019)) t(season)", "histogram", "2018: 1|2019: 1"},
		{"months follow the calendar", "FROM (VALUES ('April', 3), ('February', 2), ('January', 1), ('March', 0)) t(m, v)", "bar", "January: 1|February: 2|March: 0|April: 3"},
		{"so do weekdays", "FROM (VALUES ('fri', 1), ('mon', 1), ('thurs', 1), ('mon', 4)) t(d, v)", "line", "mon: 5|thurs: 1|fri: 1"},
		{"so do months with years", "FROM (VALUES ('Dec 2023', 1), ('Feb 2024', 9), ('Jan 2024', 4)) t(m, v)", "bar", "Dec 2023: 1|Jan 2024: 4|Feb 2024: 9"},
		{"a fiscal year keeps its start", "FROM (VALUES ('Nov', 1), ('Dec', 9), ('Feb', 4)) t(m, v)", "bar", "Nov: 1|Dec: 9|Feb: 4"},
		{"a week starts on Monday", "FROM (VALUES ('Thu', 1), ('Sat', 9), ('Sun', 4), ('Mon', 2), ('Tue', 2)) t(d, v)", "line", "Mon: 2|Tue: 2|Thu: 1"},
		{"or on Sunday", "FROM (VALUES ('Sun', 1), ('Mon', 9), ('Tue', 4)) t(d, v)", "bar", "Sun: 1|Mon: 9|Tue: 4"},
		{"ranked months stay ranked", "FROM (VALUES ('Mar', 9), ('Jan', 4), ('Jun', 1)) t(m, v)", "bar", "Mar: 9|Jan: 4|Jun: 1"},
		{"a histogram declares a far tail", "SELECT if(i < 3, 1e6, i % 10)::DOUBLE AS v FROM range(1000) t(i)", "histogram", "v|Beyond the axis: 3 rows above 24, up to 1,000,000.|0 to 0.5: 99|1 to 1.5: 99"},
		{"and both tails of many rows", "SELECT CASE i % 1000 WHEN 0 THEN -9999 WHEN 1 THEN 9999 WHEN 2 THEN NULL ELSE i % 4 END AS v FROM range(400_000) t(i)", "histogram",
			"400 rows below -9, down to -9,999; 400 rows above 13, up to 9,999.|Left out: 400 rows with a missing or infinite value.|0: 99,600|1: 99,600|2: 99,600|3: 100,000"},
		{"and one below, in dates", "SELECT if(i = 0, DATE '1900-01-01', DATE '2024-01-01' + i::INT % 9) AS d FROM range(30) t(i)", "histogram", "Beyond the axis: 1 row below"},
		{"--bins keeps the tail", "SELECT if(i < 3, 1000, i % 10) AS v FROM range(1000) t(i)", "histogram --bins 10", "v|0 to 100: 997|900 to 1,000: 3"},
		{"a box plot declares a far tail", "SELECT if(i < 3, 1e6, i % 10) AS v FROM range(1000) t(i)", "box", "Not drawn: 3 outliers beyond the whiskers, up to 1,000,000."},
		{"a line is aggregated apart from the colours", "FROM (VALUES ('a', 'x', 1, 10), ('a', 'y', 2, 30)) t(k, g, v, w)", "--x k --y v --color g --line w --agg avg", "a, x: 1|a, y: 2|a, Average of w: 20"},
		{"and once for several --y columns", "SELECT 'a' AS k, 1 AS u, 2 AS v, 10 AS w", "--y u,v --line w", "a, v: 2|a, w: 10"},
		{"a summed line says so", sales, "--x k --line v", "The line is the sum of v for each k."},
		{"a band is told with its value", "SELECT 1 AS i, 5 AS v, 4 AS lo, 7 AS hi", "line --x i --band hi,lo", "1: 5 (4 to 7)"},
		{"shares are told with their values", "FROM (VALUES ('a', 'x', 1), ('a', 'y', 3)) t(k, g, v)", "--stack percent", "a, x: 1 (25%)|a, y: 3 (75%)"},
		{"rules are told", sales, "--rule 1.5K=Goal --rule b --band 1,2", "Reference line: Goal (1,500).|Reference line: b.|Shaded range: 1 to 2."},
		{"a log axis declares what it lacks", "FROM (VALUES (1.5, 1), (0, 2), (2, -1), (NULL, 1)) t(a, b)", "scatter --log x,y", "Left out: 2 values of zero or less, which a log axis cannot show.|Left out: 1 row with"},
		{"and sums first", "FROM (VALUES ('a', -1), ('a', 3), ('b', 0)) t(k, v)", "bar --log y --agg sum", "Left out: 1 value of zero or less, which a log axis cannot show.|a: 2"},
		{"log bins are even", "FROM (VALUES (1), (5), (10), (100)) t(v)", "histogram --log x --bins 2", "1 to 10: 2|10 to 100: 2"},
		{"extremes do not overflow", "FROM (VALUES (1.7e308), (-1.7e308), (1e-320), (0)) t(v)", "histogram", "Left out: 2 rows"},
	} {
		t.Run(c.name, func(t *testing.T) {
			bundle, err := draw(t, db, c.source, c.spec)
			if err != nil {
				t.Fatal(err)
			}
			checkBundle(t, bundle)
			if got := strings.NewReplacer("\n  ", "|", "\n", "|").Replace(bundle.Data["text/plain"].(string)); !strings.Contains(got, c.want) {
				t.Errorf("got  %s\nwant %s", got, c.want)
			}
		})
	}
}

func TestRefusals(t *testing.T) {
	db := open(t, "")
	for spec, want := range map[string]string{
		"line --line v":                       "--line does not fit a line chart. It is for bar charts",
		"pie --rule 1":                        "--rule does not fit a pie",
		"bar --size v":                        "It is for scatter charts",
		"heatmap --x v --y v --trend":         "It is for bar, line, area and scatter charts",
		"line --stack percent":                "--stack does not fit",
		"pie --x-title a":                     "--x-title does not fit",
		"bar --line region":                   "--line needs numbers",
		"bar --trend":                         "bars that follow one another",
		"bar --trend=yes":                     "takes no value",
		"bar --lables":                        "Did you mean --labels?",
		"bar --log x":                         "Use --log y",
		"bar --log z":                         "--log takes one of",
		"bar --log y":                         "there are none",
		"bar --stack percent":                 "needs a --color",
		"bar --y v,v --stack percent":         "parts of a whole",
		"bar --y v,v --stack total --agg avg": "only sums and counts",
		"bar --band v":                        "one comma",
		"bar --band v,":                       "no space",
		"bar --band v,nope":                   `no column "nope" for --band`,
		"bar --band 2,1":                      "the lower value comes first",
		"area --y v --band v,v":               "takes two values",
		"bar --rule soon":                     "neither a number",
		"scatter --x v --y v --size v":        "cannot show -1",
		"bar --save chart.pdf":                ".png or an .svg",
		"bar --save chart.png":                "must be typed in the cell",
		"bar --x regoin":                      "Did you mean region?",
		"bar --y AVG(v)":                      "Write --y v --agg avg.",
		"bar --y count(*)":                    "Write --agg count",
		"barr t":                              "not a kind of chart",
		"bar --x":                             "needs a value",
		"bar --x a --x b":                     "given twice",
		"bar --agg mode":                      "--agg takes one of",
		"bar --bins 3":                        "--bins is for",
		"histogram --bins 0":                  "from 1 to 500",
		"histogram --x region":                "A bar chart counts",
		"line --x v --y region":               "--y needs numbers",
		"pie":                                 "cannot show -1",
		"scatter --agg sum":                   "takes no --agg",
		"bar --y v,v --color region":          "told apart by colour",
		"bar t --title Sales by the month":    "Put quotes around",
	} {
		if _, err := draw(t, db, "SELECT 'a' AS region, -1 AS v", spec); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", spec, err, want)
		}
	}
}

func TestGuardedRefusesFiles(t *testing.T) {
	path := filepath.Join(t.TempDir(), "secret.csv")
	if err := os.WriteFile(path, []byte("k,v\na,1\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	db, source := open(t, ""), "FROM '"+path+"'"
	if _, err := draw(t, db, source, ""); err != nil {
		t.Fatal(err)
	}
	if _, err := DrawGuarded(t.Context(), db, source, Spec{}, Options{}); err == nil {
		t.Error("a guarded chart read a file")
	}
}

func TestAGuardedChartReadsOneSample(t *testing.T) {
	// Each draw has one of many categories, so two draws would leave the bar without its label or its value.
	const source = "SELECT 'k' || range AS k, range AS v FROM range(1, 1000) USING SAMPLE 1"
	bundle, err := DrawGuarded(t.Context(), open(t, ""), source, Spec{}, Options{})
	if err != nil {
		t.Fatal(err)
	}
	text := strings.TrimSpace(bundle.Data["text/plain"].(string))
	if label, value, _ := strings.Cut(text[strings.LastIndex(text, "k")+1:], ": "); label != value {
		t.Errorf("the chart says %s", text)
	}
}

func TestEveryTypeIsDrawnOrRefused(t *testing.T) {
	db := open(t, "CREATE TABLE types AS FROM test_all_types()")
	columns, err := db.Columns(t.Context(), "FROM types")
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range columns {
		if strings.HasSuffix(c.Type, "]") && c.Name != "int_array" {
			continue
		}
		// A bar's labels are text whatever the type, so only a histogram's axis needs painting.
		bars, err := build(t.Context(), db, "FROM types", Spec{Kind: plot.Bar, Agg: "count", X: c.Name}, cellfmt.Set{})
		if _, jsonErr := json.Marshal(bars); err != nil || jsonErr != nil || len(bars.Marks) == 0 {
			t.Errorf("bar of %s: %d marks, %v, %v", c.Type, len(bars.Marks), err, jsonErr)
		}
		bundle, err := draw(t, db, "FROM types", "histogram --agg count --x "+c.Name)
		if err == nil {
			checkBundle(t, bundle)
		} else if !strings.Contains(err.Error(), "needs numbers or dates") {
			t.Errorf("histogram of %s: %v", c.Type, err)
		}
	}
}

func TestLargeDataGivesSmallRepeatableCharts(t *testing.T) {
	db := open(t, `CREATE TABLE big AS SELECT TIMESTAMP '2020-01-01' + to_seconds(97 * i) AS t, hash(i) / 7 AS a, sin(i) AS b,
		repeat('long label ', 8) || hash(i, 1) % 300 AS k, repeat('other label ', 8) || hash(i, 2) % 300 AS g FROM range(125_000) r(i)`)
	for _, spec := range []string{
		"scatter --x a --y b --color k", "scatter --x a --y b --color k --size a --trend", "line --x t --y b --band a,b --trend", "line --x t --y b --color k", "area --x t --y a --color k", "box --x k --y b --color g", "heatmap --x k --y g --color b",
	} {
		t.Run(spec, func(t *testing.T) {
			var outputs [2][]byte
			for i := range outputs {
				bundle, err := draw(t, db, "FROM big", spec)
				if err != nil {
					t.Fatal(err)
				}
				outputs[i] = checkBundle(t, bundle)
			}
			if !bytes.Equal(outputs[0], outputs[1]) {
				t.Error("two runs differ")
			}
		})
	}
}

func FuzzWordsRoundTrip(f *testing.F) {
	f.Add("bar top --x region --y=total --bins 3 --title --odd")
	f.Add("sales --agg avg")
	f.Add("PIE")
	f.Add("bar --trend top --rule 1=a --labels --rule=2 --log x,y --save a.svg")
	f.Fuzz(func(t *testing.T, line string) {
		spec, err := Parse(strings.Fields(line))
		if err != nil {
			return
		}
		if again, err := Parse(spec.Words()); err != nil || !reflect.DeepEqual(again, spec) {
			t.Errorf("%+v came back as %+v, %v", spec, again, err)
		}
	})
}
