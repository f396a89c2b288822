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
)

func columnOf(cells ...display.Cell) *display.Table {
	table := &display.Table{Columns: []display.Column{{Name: "v", Type: "VARCHAR"}}, Rows: int64(len(cells)), Exact: true}
	for _, cell := range cells {
		table.Cells = append(table.Cells, []display.Cell{cell})
	}
	return table
}

func salesTable(rows int) *display.Table {
	table := &display.Table{
		ID:      "t1",
		Columns: []display.Column{{Name: "region", Type: "VARCHAR"}, {Name: "total", Type: "DECIMAL(9,2)"}, {Name: "total", Type: "INTEGER[]"}},
		Rows:    1234, Exact: true, Elapsed: 12 * time.Millisecond,
	}
	for i := range rows {
		table.Cells = append(table.Cells, []display.Cell{{Text: "東京"}, {Text: fmt.Sprint(i*99, ".50")}, {Text: "[1]", Null: i == 1}})
	}
	return table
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
	if table.Plain() != plain || table.Markdown() != markdown {
		t.Errorf("got\n%s\n%s", table.Plain(), table.Markdown())
	}
}

func TestStoredTableFormat(t *testing.T) {
	const version1 = `{"version":1,"id":"t1","rows":1234,"exact":true,"columns":[{"name":"region","type":"VARCHAR"},` +
		`{"name":"total","type":"DECIMAL(9,2)"},{"name":"total","type":"INTEGER[]"}]}`
	if got, err := json.Marshal(salesTable(1).Bundle().Data[display.TableMIME]); string(got) != version1 {
		t.Errorf("got %s, %v", got, err)
	}
}

func TestTotalOfATable(t *testing.T) {
	for want, table := range map[string]*display.Table{
		"0 rows":                   columnOf(),
		"1 row":                    columnOf(display.Cell{}),
		"1 of at least 2,048 rows": {Cells: make([][]display.Cell, 1), Rows: 2048},
	} {
		if got := table.Total(); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestLookalikeValuesDifferInEveryForm(t *testing.T) {
	cells := []display.Cell{{Null: true}}
	for _, text := range []string{"NULL", "'NULL'", "*NULL*", "", " ", "a", " a", "a ", "' a'", "a\n", "a\r", "a\t", "a\x00", "a\u200b"} {
		cells = append(cells, display.Cell{Text: text})
	}
	for _, form := range []func(*display.Table) string{(*display.Table).HTML, (*display.Table).Markdown, (*display.Table).Plain} {
		seen := map[string]display.Cell{}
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
	long := columnOf(display.Cell{Text: strings.Repeat("é", 10_000_000)})
	long.Arrow = make([]byte, 20_000_000)
	wide := &display.Table{Columns: make([]display.Column, 500), Cells: [][]display.Cell{make([]display.Cell, 500)}, Rows: 1, Exact: true}
	for mark, table := range map[string]*display.Table{"… (10,000,000 characters)": long, "100 of 500 columns": wide} {
		data := table.Bundle().Data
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
		table := columnOf(display.Cell{Text: text})
		table.Columns[0] = display.Column{Name: text, Type: "T"}
		if got := textOfMarkup(table.HTML()); got != text+"T"+text+"1 row" {
			t.Errorf("HTML reads %q", got)
		}
		if got := strings.Join(strings.Fields(textOfMarkup(renderedMarkdown(t, table.Markdown()))), " "); got != text+" T "+text+" 1 row" {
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
		table.Bundle()
	}
	b.ReportMetric(float64(len(table.Bundle().Data["text/html"].(string))), "html-bytes")
}
