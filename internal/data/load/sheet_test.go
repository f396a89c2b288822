package load

import (
	"archive/zip"
	"bytes"
	"fmt"
	"io"
	"strconv"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"
)

// xlsx returns the bytes of a workbook whose first sheet holds rows.
func xlsx(t *testing.T, rows [][]any, edit func(*excelize.File)) string {
	t.Helper()
	book := excelize.NewFile()
	for i, row := range rows {
		must(t, book.SetSheetRow("Sheet1", "A"+strconv.Itoa(i+1), &row))
	}
	if edit != nil {
		edit(book)
	}
	saved, err := book.WriteToBuffer()
	must(t, err)
	return saved.String()
}

// withSheetData returns a workbook with the given XML for its rows, for cells that excelize cannot write.
func withSheetData(t *testing.T, xml string) string {
	t.Helper()
	empty := xlsx(t, nil, nil)
	parts, err := zip.NewReader(strings.NewReader(empty), int64(len(empty)))
	must(t, err)
	var out bytes.Buffer
	w := zip.NewWriter(&out)
	for _, part := range parts.File {
		if part.Name != "xl/worksheets/sheet1.xml" {
			must(t, w.Copy(part))
		}
	}
	sheet, err := w.Create("xl/worksheets/sheet1.xml")
	must(t, err)
	_, err = io.WriteString(sheet, `<worksheet xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"><sheetData>`+
		`<row r="1"><c r="A1" t="inlineStr"><is><t>a</t></is></c><c r="B1" t="inlineStr"><is><t>b</t></is></c></row>`+xml+`</sheetData></worksheet>`)
	must(t, err)
	must(t, w.Close())
	return out.String()
}

func TestWorkbooks(t *testing.T) {
	formats := func(codes ...any) func(*excelize.File) {
		return func(book *excelize.File) {
			for i, code := range codes {
				style := &excelize.Style{}
				if custom, ok := code.(string); ok {
					style.CustomNumFmt = &custom
				} else {
					style.NumFmt = code.(int)
				}
				id, err := book.NewStyle(style)
				must(t, err)
				address := string(rune('A'+i)) + "2"
				must(t, book.SetCellStyle("Sheet1", address, address, id))
			}
		}
	}
	sheets := xlsx(t, [][]any{{"About this file"}}, func(book *excelize.File) {
		for i, name := range []string{"Hidden", "Data", "More"} {
			_, err := book.NewSheet(name)
			must(t, err)
			must(t, book.SetSheetCol(name, "A1", &[]any{"n", i, i}))
		}
		must(t, book.SetSheetVisible("Hidden", false))
	})
	covered := func(name string, second any) string {
		return xlsx(t, [][]any{{"Guide"}, {}, {"term", "meaning"}, {"n", second}, {}, {"Made up."}}, func(book *excelize.File) {
			_, err := book.NewSheet("Data")
			must(t, err)
			must(t, book.SetSheetCol("Data", "A1", &[]any{"n", 1, 5}))
			must(t, book.SetSheetName("Sheet1", name))
		})
	}
	messy := xlsx(t, [][]any{{nil, "Sales"}, {}, {nil, "region", "shop", "n", "ok"}, {nil, "EU", "a", 1, true}, {nil, nil, "b", 2, false}, {nil, "Total", nil, 3}, {}, {nil, "Made up."}},
		func(book *excelize.File) {
			must(t, book.MergeCell("Sheet1", "B1", "E1"))
			must(t, book.MergeCell("Sheet1", "B4", "B5"))
			must(t, book.SetRowVisible("Sheet1", 5, false))
		})
	runCases(t, "a.xlsx", []loadCase{
		{
			name: "formats", text: xlsx(t, [][]any{{"a", "b", "c", "d", "e", "f", "g", "h"}, {45657, 45657.5000057870, 0.75, 1.5, 0.125, 1067, 1.234, 45657}},
				formats(14, "dd/mm/yy hh:mm", 20, "[h]:mm", 9, "00000", `0.0 "days"`, "mmm")),
			table: "a DATE, b TIMESTAMP, c TIME, d INTERVAL, e DOUBLE, f VARCHAR, g DOUBLE, h DATE / 2024-12-31|2024-12-31 12:00:00.5|18:00:00|36:00:00|0.125|01067|1.234|2024-12-31", says: "codes",
		},
		{
			name: "1904", text: xlsx(t, [][]any{{"a"}, {1}}, func(book *excelize.File) {
				formats(14)(book)
				must(t, book.SetWorkbookProps(&excelize.WorkbookPropsOptions{Date1904: new(true)}))
			}), table: "a DATE / 1904-01-02",
		},
		{
			name: "typed as text", text: xlsx(t, [][]any{{"a", "b", "c"}, {1.234, "007", "31.12.2025"}, {"1.234,5", 8, "01.01.2026"}}, nil),
			table: "a DOUBLE, b VARCHAR, c DATE / 1.234|007|2025-12-31 / 1234.5|8|2026-01-01", says: "decimal comma...codes...day first",
		},
		{name: "a cover of words", text: covered("Sheet1", "a count"), table: "n BIGINT / 1 / 5", says: "the sheet Data"},
		{name: "an index", text: covered("Contents", 2), table: "n BIGINT / 1 / 5", says: "the sheet Data"},
		{name: "a small table", text: covered("Sales", 2), table: "term VARCHAR, meaning BIGINT / n|2", says: "the sheet Sales"},
		{
			name: "a header merged down", text: xlsx(t, [][]any{{"area", "crimes"}, {nil, "count", "rate"}, {"N", 5, 1.5}, {"S", 7}}, func(book *excelize.File) { must(t, book.MergeCell("Sheet1", "A1", "A2")) }),
			table: "area VARCHAR, crimes count BIGINT, crimes rate DOUBLE / N|5|1.5 / S|7|∅", says: "Joined 2 rows",
		},
		{name: "messy", text: messy, table: "region VARCHAR, shop VARCHAR, n BIGINT, ok BOOLEAN / EU|a|1|true / EU|b|2|false", says: "1 row above...merged...total on row 6...row 8 under...hides"},
		{name: "range", text: messy, options: Options{Range: "C3:D"}, table: "shop VARCHAR, n BIGINT / a|1 / b|2 / ∅|3", says: "hides"},
		{
			name: "scattered notes", text: xlsx(t, [][]any{{"name", "job", "age", "city"}, {"Ann", "cook", 3, "x"}, {"Some"}, {nil, "words"}, {nil, nil, "down", "here"}}, nil),
			table: "name VARCHAR, job VARCHAR, age BIGINT, city VARCHAR / Ann|cook|3|x", says: "row 3 under...row 5 under",
		},
		{name: "first sheet with a table", text: sheets, table: "n BIGINT / 1 / 1", says: "sheet Data...Sheet1, Hidden, More"},
		{name: "sheet by name", text: sheets, options: Options{Sheet: "more"}, table: "n BIGINT / 2 / 2"},
		{name: "sheet by position", text: sheets, options: Options{Sheet: "2"}, table: "n BIGINT / 0 / 0"},
		{name: "no such sheet", text: sheets, options: Options{Sheet: "Dta"}, refuses: "Data?"},
		{
			name: "formulas", text: withSheetData(t, `<row r="2"><c r="A2"><f>1/10</f><v>0.10000000000000001</v></c><c r="B2" t="str"><f>"x"</f><v>x</v></c></row>`+
				`<row r="3"><c r="A3"><v>0.30000000000000004</v></c><c r="B3" t="e"><f>1/0</f><v>#DIV/0!</v></c></row><row r="4"><c r="A4"><f>1+1</f></c><c r="B4" t="str"><v>y</v></c></row>`),
			table: "a DOUBLE, b VARCHAR / 0.1|x / 0.30000000000000004|∅ / ∅|y", warns: `no saved value are NULL: row 4...1 error cell..."#DIV/0!" on row 3`,
		},
		{name: "long integer", text: withSheetData(t, `<row r="2"><c r="A2"><v>9007199254740993</v></c><c r="B2"><v>1E+3</v></c></row>`), table: "a BIGINT, b BIGINT / 9007199254740993|1000"},
		{name: "broken XML", text: withSheetData(t, `<row r="2"><c r="A2"><v>1</v></c></row><row r="3"><c <<`), refuses: "cannot be read as a workbook"},
		{name: "empty", text: xlsx(t, nil, nil), refuses: "no data"},
	})
}

func TestSheetXML(t *testing.T) {
	var styled strings.Builder
	for row := 2; row <= 2000; row++ {
		fmt.Fprintf(&styled, `<row r="%d"><c r="A%[1]d"><v>7</v></c><c r="B%[1]d"><v>8</v></c><c r="XFD%[1]d" s="1"/></row>`, row)
	}
	runCases(t, "a.xlsx", []loadCase{
		{name: "empty cells far right", text: withSheetData(t, styled.String()), table: "a BIGINT, b BIGINT" + strings.Repeat(" / 7|8", 1999)},
		{
			name: "any spelling", text: withSheetData(t, `<!-- <row> --><x:row><x:c t = 'inlineStr' note="a>b"><is><r><t>a &amp; </t></r><r><t><![CDATA[<b>]]>_x000A_c</t></r><rPh><t>no</t></rPh></is></x:c><c><v>1.50</v></c></x:row>`),
			table: "a VARCHAR, b DOUBLE / a & <b>\nc|1.5",
		},
		{name: "rows out of order", text: withSheetData(t, `<row r="3"><c><v>1</v></c></row><row r="2"><c><v>1</v></c></row>`), refuses: "out of order"},
		{name: "missing text", text: withSheetData(t, `<row r="2"><c t="s"><v>9</v></c></row>`), refuses: "not there"},
		{name: "unclosed", text: withSheetData(t, `<row r="2"><c><v>1</v></c>`), refuses: "broken"},
		{
			name: "two tables", text: xlsx(t, [][]any{{"a", "n"}, {"x", 1}, {"y", 5}, {}, {"Costs"}, {"b", "m", "k"}, {"z", 2, 4}}, nil),
			options: Options{Part: "Costs"}, table: "b VARCHAR, m BIGINT, k BIGINT / z|2|4",
		},
		{name: "--table names a sheet", text: xlsx(t, [][]any{{"n"}, {1}}, nil), options: Options{Part: "sheet1"}, table: "n BIGINT / 1"},
	})
}

func TestOpenDocument(t *testing.T) {
	ods := func(rows string) string {
		return zipped(t, "mimetype", "application/vnd.oasis.opendocument.spreadsheet", "content.xml", `<o:document><t:table t:name="One"><t:table-row>`+
			`<t:table-cell><x:p>a</x:p></t:table-cell><t:table-cell><x:p>b</x:p></t:table-cell></t:table-row>`+rows+`</t:table></o:document>`)
	}
	const pair = `<t:table-cell t:number-columns-repeated="%d" o:value-type="float" o:value="7"/>`
	runCases(t, "a.ods", []loadCase{
		{
			name: "repeats", text: ods(`<t:table-row t:number-rows-repeated="2">` + fmt.Sprintf(pair, 2) + `<t:table-cell t:number-columns-repeated="16382"/></t:table-row>` +
				`<t:table-row t:number-rows-repeated="1048573"><t:table-cell t:number-columns-repeated="16384"/></t:table-row>`),
			table: "a BIGINT, b BIGINT / 7|7 / 7|7",
		},
		{
			name: "text and time", text: ods(`<t:table-row><t:table-cell><o:annotation><x:p>no</x:p></o:annotation><x:p>a<x:s x:c="2"/><x:span>b</x:span></x:p><x:p>c</x:p></t:table-cell>` +
				`<t:table-cell o:value-type="time" o:time-value="PT13H05M00S"><x:p>1 PM</x:p></t:table-cell></t:table-row>`),
			table: "a VARCHAR, b TIME / a  b\nc|13:05:00",
		},
		{name: "billions of cells", text: ods(`<t:table-row t:number-rows-repeated="1000000">` + fmt.Sprintf(pair, 16000) + `</t:table-row>`), refuses: "millions of times"},
	})
}
