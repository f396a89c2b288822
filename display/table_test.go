package display_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"html"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	"pgregory.net/rapid"

	"scaup/display"
	"scaup/internal/table"
	"scaup/internal/table/cellfmt"
)

func columnOf(cells ...table.Cell) *table.Table {
	shown := &table.Table{Columns: []table.Column{{Name: "v", Type: "VARCHAR"}}, Rows: int64(len(cells)), Exact: true}
	for _, cell := range cells {
		shown.Cells = append(shown.Cells, []table.Cell{cell})
	}
	return shown
}

func salesTable(rows int) *table.Table {
	shown := &table.Table{
		ID:      "t1",
		Columns: []table.Column{{Name: "region", Type: "VARCHAR"}, {Name: "total", Type: "DECIMAL(9,2)"}, {Name: "total", Type: "INTEGER[]"}},
		Rows:    1234, Exact: true, Elapsed: 12 * time.Millisecond,
	}
	for i := range rows {
		shown.Cells = append(shown.Cells, []table.Cell{{Text: "東京"}, {Text: fmt.Sprint(i*99, ".50")}, {Text: "[1]", Null: i == 1}})
	}
	return shown
}

func TestTextFormsOfATable(t *testing.T) {
	table := salesTable(2)
	const plain = `region          total  total
VARCHAR  DECIMAL(9,2)  INTEGER[]
-------  ------------  ---------
東京             0.50  [1]
東京            99.50  NULL
2 of 1,234 rows · 12 ms`
	const markdown = `| region | total | total |
|:----------|---------------:|:------------|
| *VARCHAR* | *DECIMAL(9,2)* | *INTEGER\[\]* |
| 東京 | 0.50 | \[1\] |
| 東京 | 99.50 | *NULL* |

2 of 1,234 rows · 12 ms`
	if plainOf(table) != plain || markdownOf(table) != markdown {
		t.Errorf("got\n%s\n%s", plainOf(table), markdownOf(table))
	}
}

func TestStoredTableFormat(t *testing.T) {
	const version1 = `{"version":1,"id":"t1","rows":1234,"exact":true,"columns":[{"name":"region","type":"VARCHAR"},` +
		`{"name":"total","type":"DECIMAL(9,2)"},{"name":"total","type":"INTEGER[]"}]}`
	if got, err := json.Marshal(display.Table(salesTable(1), cellfmt.Set{}).Data[display.TableMIME]); string(got) != version1 {
		t.Errorf("got %s, %v", got, err)
	}
}

func TestTotalOfATable(t *testing.T) {
	for want, table := range map[string]*table.Table{
		"0 rows":                   columnOf(),
		"1 row":                    columnOf(table.Cell{}),
		"1 of at least 2,048 rows": {Cells: make([][]table.Cell, 1), Rows: 2048},
	} {
		if got := totalOf(table); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestLookalikeValuesDifferInEveryForm(t *testing.T) {
	cells := []table.Cell{{Null: true}}
	for _, text := range []string{"NULL", "'NULL'", "*NULL*", "", " ", "a", " a", "a ", "' a'", "a\n", "a\r", "a\t", "a\x00", "a\u200b"} {
		cells = append(cells, table.Cell{Text: text})
	}
	for _, form := range []func(*table.Table) string{htmlOf, markdownOf, plainOf} {
		seen := map[string]table.Cell{}
		for _, cell := range cells {
			shown := form(columnOf(cell))
			if other, ok := seen[shown]; ok || strings.ContainsAny(shown, "\r\t\x00\u200b") {
				t.Errorf("%#v looks like %#v:\n%s", cell, other, shown)
			}
			seen[shown] = cell
		}
	}
}

func TestHugeTablesAreCutWithAMark(t *testing.T) {
	long := columnOf(table.Cell{Text: strings.Repeat("é", 10_000_000)})
	long.Arrow = make([]byte, 20_000_000)
	wide := &table.Table{Columns: make([]table.Column, 500), Cells: [][]table.Cell{make([]table.Cell, 500)}, Rows: 1, Exact: true}
	for mark, table := range map[string]*table.Table{"… (10,000,000 characters)": long, "100 of 500 columns": wide} {
		data := display.Table(table, cellfmt.Set{}).Data
		for _, form := range []string{"text/html", "text/markdown", "text/plain"} {
			if !strings.Contains(data[form].(string), mark) {
				t.Errorf("%s lacks %q", form, mark)
			}
		}
		if saved, _ := json.Marshal(data); len(saved) > 50_000 {
			t.Errorf("%s: %d bytes", mark, len(saved))
		}
	}
}

var markupTag = regexp.MustCompile(`<[^>]*>`)

func textOfMarkup(markup string) string {
	return html.UnescapeString(markupTag.ReplaceAllString(markup, ""))
}

func renderedMarkdown(t *rapid.T, source string) string {
	var out bytes.Buffer
	if err := goldmark.New(goldmark.WithExtensions(extension.Table, extension.Strikethrough)).Convert([]byte(source), &out); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestTextStaysTextInTablesAndProse(t *testing.T) {
	pieces := strings.Split("<b> </td> &lt; & \" ' $ \\ ( ) [ ] * _ ` | ~ # - + = ! : . 1 a > http://a.b", " ")
	word := rapid.Map(rapid.SliceOfN(rapid.SampledFrom(pieces), 1, 5), func(parts []string) string { return strings.Join(parts, "") })
	rapid.Check(t, func(t *rapid.T) {
		text := word.Draw(t, "first") + " " + word.Draw(t, "second")
		// Markdown rightly quotes such text as ' a' again, so that it is not taken for a padded value.
		if strings.HasPrefix(text, "'") && strings.HasSuffix(text, "'") {
			text += "a"
		}
		shown := columnOf(table.Cell{Text: text})
		shown.Columns[0] = table.Column{Name: text, Type: "T"}
		if got := textOfMarkup(htmlOf(shown)); got != text+"T"+text+"1 row" {
			t.Errorf("HTML reads %q", got)
		}
		if got := strings.Join(strings.Fields(textOfMarkup(renderedMarkdown(t, markdownOf(shown)))), " "); got != text+" T "+text+" 1 row" {
			t.Errorf("Markdown reads %q", got)
		}
		prose := renderedMarkdown(t, display.EscapeMarkdown(text+"\n"+text))
		if got := textOfMarkup(prose); got != text+"\n"+text+"\n" || strings.Count(prose, "<") != 3 {
			t.Errorf("prose became %q", prose)
		}
		if got := textOfMarkup(renderedMarkdown(t, display.Fence("", "```\n"+text))); got != "```\n"+text+"\n\n" {
			t.Errorf("the fence holds %q", got)
		}
	})
}

func TestRemarksKeepTextAndMathsApart(t *testing.T) {
	const text = "<b>$5</b> & $6"
	for _, bundle := range []display.Bundle{
		display.Note(text), display.Warning(text), display.Preformatted(text), display.Progress(text, 0.5, time.Second),
		display.Listing([]string{"a", "b"}, [][]string{{text}}),
	} {
		markup := bundle.Data["text/html"].(string)
		if !strings.Contains(textOfMarkup(markup), text) || !strings.Contains(markup, "mathjax_ignore") ||
			!strings.Contains(bundle.Data["text/plain"].(string), text) {
			t.Errorf("got %v", bundle.Data)
		}
	}
}

func TestQuantitiesAsText(t *testing.T) {
	for _, c := range [][2]string{
		{display.Thousands(-123456), "-123,456"}, {display.Thousands(999), "999"}, {display.Thousands(1000), "1,000"},
		{display.Duration(time.Microsecond), "0.1 ms"}, {display.Duration(3140 * time.Millisecond), "3.1 s"},
		{display.Duration(125 * time.Second), "2 min 5 s"},
		{display.Share[int64](0, 0), "0%"}, {display.Share[int64](1, 5000), "<0.1%"}, {display.Share[int64](4999, 5000), ">99.9%"}, {display.Share[int64](7, 7), "100%"},
	} {
		if c[0] != c[1] {
			t.Errorf("got %q, want %q", c[0], c[1])
		}
	}
}

func BenchmarkTableBundle(b *testing.B) {
	table := salesTable(50)
	for b.Loop() {
		display.Table(table, cellfmt.Set{})
	}
	b.ReportMetric(float64(len(display.Table(table, cellfmt.Set{}).Data["text/html"].(string))), "html-bytes")
}

func formOf(shown *table.Table, mime string) string {
	return display.Table(shown, cellfmt.Set{}).Data[mime].(string)
}

func plainOf(shown *table.Table) string    { return formOf(shown, "text/plain") }
func markdownOf(shown *table.Table) string { return formOf(shown, "text/markdown") }
func htmlOf(shown *table.Table) string     { return formOf(shown, "text/html") }

func totalOf(shown *table.Table) string {
	plain := plainOf(shown)
	total, _, _ := strings.Cut(plain[strings.LastIndex(plain, "\n")+1:], " · ")
	return total
}

func TestFormatsChangeWhatIsShownAndNotWhatIsKept(t *testing.T) {
	formats := cellfmt.Set{}.With(cellfmt.Rule{Column: "NET_sales", Spec: "$,.0f", Label: "<Net>"})
	sales := &table.Table{
		Columns: []table.Column{{Name: "net_sales", Type: "DOUBLE"}, {Name: "unit_price", Type: "DOUBLE"}},
		Cells:   [][]table.Cell{{{Text: "1234.56"}, {Text: "1000.126"}}, {{Null: true}, {Text: "2.0"}}}, Rows: 2, Exact: true,
	}
	forReader, _ := display.ReaderTable(sales, formats, display.TableFinish{})
	shown, reader := display.Table(sales, formats).Data, forReader.Data
	stored, _ := json.Marshal(shown[display.TableMIME])
	for _, c := range [][2]any{
		{shown["text/html"], `<td title="1234.56">$1,235</td><td>1000.126</td>`},
		{shown["text/html"], `<span title="net_sales">&lt;Net&gt;</span>`},
		{string(stored), `{"name":"unit_price","type":"DOUBLE"}],"formats":["$,.0f",""],"labels":[`},
		{reader["text/plain"], " <Net>  unit price\n------  ----------\n$1,235    1,000.13\n  NULL        2.00"},
	} {
		if !strings.Contains(c[0].(string), c[1].(string)) {
			t.Errorf("%s\nlacks %s", c[0], c[1])
		}
	}
	if sales.Cells[0][0].Text != "1234.56" || sales.Columns[0].Name != "net_sales" {
		t.Errorf("the table itself became %v", sales)
	}
}
