package load

import (
	"encoding/csv"
	"io"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
)

func utf16Text(order unicode.Endianness, mark unicode.BOMPolicy, text string) string {
	encoded, _ := unicode.UTF16(order, mark).NewEncoder().String(text)
	return encoded
}

func TestWaysToSaveTheSameTable(t *testing.T) {
	const clean = "id,city,amount\n1,Köln,1234.5\n2,Oslo,-20.25\n"
	swap := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(clean) }
	cases := []loadCase{
		{name: "clean", text: clean},
		{name: "gzip", text: gzipped(clean)},
		{name: "BOM", text: "\ufeff" + clean},
		{name: "UTF-16LE", text: utf16Text(unicode.LittleEndian, unicode.UseBOM, clean)},
		{name: "UTF-16BE over a flag", text: utf16Text(unicode.BigEndian, unicode.UseBOM, clean), options: Options{Encoding: "latin-1"}, says: "byte-order mark"},
		{name: "Windows-1252", text: swap("ö", "\xf6"), options: Options{Encoding: "windows-1252"}, says: "windows-1252"},
		{name: "CRLF", text: swap("\n", "\r\n")},
		{name: "CR", text: swap("\n", "\r")},
		{name: "mixed line ends", text: swap("5\n2", "5\r\n2")},
		{name: "no last line end", text: strings.TrimSpace(clean)},
		{name: "blank lines at the end", text: clean + "\n \n,,\n"},
		{name: "empty rows", text: swap("\n2", "\n\n,,\n2"), says: "2 empty lines...line 3"},
		{name: "tabs", text: swap(",", "\t"), says: "a tab"},
		{name: "bars", text: swap(",", "|"), says: "'|'"},
		{name: "long delimiter", text: swap(",", "::"), options: Options{Delimiter: "::"}},
		{name: "sep line", text: "sep=;\n" + swap(",", ";"), says: "sep="},
		{name: "German", text: swap("1234.5", "1.234,5 €", ".", ",", ",", ";"), says: "';'...decimal comma...is 1234.5...€"},
		{name: "French", text: swap("1234.5", "1\u202f234,5", ".", ",", ",", ";"), says: "decimal comma"},
		{name: "accounts", text: swap("1234.5", `"$1,234.50"`, "-20.25", "($20.25)"), says: "thousands...is -20.25"},
		{name: "other minus signs", text: swap("-", "−")},
		{name: "trailing minus", text: swap("-20.25", "20.25-"), says: "is -20.25"},
		{name: "exponent", text: swap("1234.5", "1.2345E+03")},
		{name: "spaces", text: swap(",", " , "), says: "city: trimmed"},
		{name: "quoted", text: swap("Köln", ` "Köln" `, "1234.5", `"1234.5"`)},
		{name: "guarded for Excel", text: swap("Köln", `="Köln"`, "Oslo", `"=""Oslo"""`)},
		{name: "single quotes", text: swap("Köln", "'Köln'"), options: Options{Quote: "'"}},
		{name: "separate accents", text: swap("ö", "o\u0308"), says: "NFC"},
		{name: "separator ends every line", text: swap("\n", ",\n")},
		{name: "separator ends the rows", text: swap("5\n", "5,\n")},
		{name: "separator ends the header", text: swap("amount", "amount,")},
		{name: "title", text: "Sales, by city\n\n" + clean, says: `above the table..."Sales, by city"`},
		{name: "padded title", text: "Sales,,\n" + clean, says: "1 line above"},
		{name: "export details", text: "Report,Sales,EU\nBy,Ann,Finance\n\n" + clean, says: "2 lines above"},
		{name: "comments", text: "# one, two, three\n" + swap("\n2", "\n# later\n2"), says: "1 line above...1 comment"},
		{name: "code fence", text: "```csv\n" + clean + "```\n", says: "above...under"},
		{name: "notes", text: clean + "\nSource: made up\nAll in euros,,\n", says: "line 5 under...line 6 under"},
		{name: "total", text: clean + "Total,,1214.25\nNote: rounded\n", says: "total on line 4...line 5 under"},
		{name: "header again", text: swap("\n2", "\nid,city,amount\n2"), says: "repeat"},
		{name: "--skip", text: "a,b,c\n1,2,3\n" + clean, options: Options{Skip: "2"}},
		{name: "--range", text: "x\n-," + strings.ReplaceAll(clean, "\n", "\n-,") + "9,9,9", options: Options{Range: "B2:D4"}},
	}
	for i := range cases {
		cases[i].table = "id BIGINT, city VARCHAR, amount DOUBLE / 1|Köln|1234.5 / 2|Oslo|-20.25"
	}
	runCases(t, "a.csv", cases)
}

func TestLayouts(t *testing.T) {
	runCases(t, "a.csv", []loadCase{
		{name: "one column", text: "note\nfine\nred;blue\n", table: "note VARCHAR / fine / red;blue", says: "one column...--delimiter"},
		{name: "one column of names", text: "name\nLee, Ann\nBo, Cy\n", table: "name VARCHAR / Lee, Ann / Bo, Cy", says: "one column"},
		{name: "one column of decimals", text: "n\n1,5\n2,5\n", table: "n DOUBLE / 1.5 / 2.5", says: "decimal comma"},
		{name: "one column with NULL", text: "n\n1\nn/a\n", table: "n BIGINT / 1 / ∅", says: "n/a"},
		{name: "lists in a field", text: "a,b\nx,p;q;r\ny,s;t;u\n", table: "a VARCHAR, b VARCHAR / x|p;q;r / y|s;t;u"},
		{name: "headers", text: ",a,,A,a_2\n1,2,3,4,5\n", table: "column1 BIGINT, a BIGINT, column3 BIGINT, A_3 BIGINT, a_2 BIGINT / 1|2|3|4|5", says: "column1, column3, A_3"},
		{name: "blank header over words", text: "a,,c\nx,y,z\nu,v,w\n", table: "a VARCHAR, column2 VARCHAR, c VARCHAR / x|y|z / u|v|w", says: "column2"},
		{name: "index", text: ",n\n0,5\n1,6\n", table: "column1 BIGINT, n BIGINT / 0|5 / 1|6", says: "column1"},
		{name: "index over words", text: ",a,b\nr1,x,absent\nr2,y,3\nr3,z,4\n", table: "column1 VARCHAR, a VARCHAR, b VARCHAR / r1|x|absent / r2|y|3 / r3|z|4", says: "column1", warns: `"absent" on line 2`},
		{name: "last row has a code", text: "id,tag\n1,a\n2,b\nX9,\n", table: "id VARCHAR, tag VARCHAR / 1|a / 2|b / X9|∅", warns: `"X9" on line 4`},
		{name: "no header", text: "1,x\n2,y\n", table: "column1 BIGINT, column2 VARCHAR / 1|x / 2|y", says: "no header...--header 1"},
		{name: "one row of data", text: "2025-01-02,x,5\n", table: "column1 DATE, column2 VARCHAR, column3 BIGINT / 2025-01-02|x|5", says: "no header"},
		{name: "--header 0", text: "a,b\nx,y\n", options: Options{Header: "0"}, table: "column1 VARCHAR, column2 VARCHAR / a|b / x|y"},
		{name: "years", text: "Title\nregion,2023,2024\nEU,1,2\n", table: "region VARCHAR, 2023 BIGINT, 2024 BIGINT / EU|1|2", says: "Title"},
		{name: "one year", text: "region,2024\nEU,1\nUS,2\n", table: "region VARCHAR, 2024 BIGINT / EU|1 / US|2"},
		{name: "groups", text: ",Plan,,Actual,\nid,q1,q2,q1,q2\n1,2,3,4,5\n", options: Options{Header: "2"}, table: "id BIGINT, Plan q1 BIGINT, Plan q2 BIGINT, Actual q1 BIGINT, Actual q2 BIGINT / 1|2|3|4|5"},
		{name: "units", text: "id,mass\n,kg\n1,2\n2,3\n", table: "id BIGINT, mass BIGINT / 1|2 / 2|3", says: `"kg" on line 2...--header 2`},
		{name: "units settled", text: "id,mass,note\n,kg,\n1,2,x\n", options: Options{Header: "2"}, table: "id BIGINT, mass kg BIGINT, note VARCHAR / 1|2|x"},
		{name: "header only", text: "a,b\n", table: "a VARCHAR, b VARCHAR", warns: "no rows"},
		{name: "sparse last rows", text: "name,age,city\nAnn,3,x\nBo Li,,\n,,Oslo\n", table: "name VARCHAR, age BIGINT, city VARCHAR / Ann|3|x / Bo Li|∅|∅ / ∅|∅|Oslo", says: "only one value"},
		{name: "last row starts like a note", text: "name,age\nAnn,3\nNotebook,\n", table: "name VARCHAR, age BIGINT / Ann|3 / Notebook|∅"},
		{name: "words after an empty row", text: "a,b\nx,y\n\nu,v\nw,z\n", table: "a VARCHAR, b VARCHAR / x|y / u|v / w|z", says: "empty"},
		{name: "marker after an empty row", text: "a,b\n\nx,n/a\ny,1\n", table: "a VARCHAR, b BIGINT / x|∅ / y|1", says: "empty"},
		{name: "a firm named Total", text: "firm,n\nA,1\nB,2\nTotal,9\n", table: "firm VARCHAR, n BIGINT / A|1 / B|2 / Total|9", warns: "may be a total...line 4"},
		{name: "hash in data", text: "tag,n\n#go,1\n# x,2\n", table: "tag VARCHAR, n BIGINT / #go|1 / # x|2"},
		{name: "quotes", text: "a,b\n\" x \",\"1\n\"\"2\"\"\r\n3\"\n5\" nail,\"\"\n", table: "a VARCHAR, b VARCHAR / x|1\n\"2\"\r\n3 / 5\" nail|∅", says: "a: trimmed"},
		{name: "line break in a clean file", text: "a,b\nx,\"1\r\n2\"\n", table: "a VARCHAR, b VARCHAR / x|1\r\n2"},
		{name: "NUL", text: "a,b\nx\x00,y\n", table: "a VARCHAR, b VARCHAR / x\x00|y"},
		{name: "backslashes", text: "a,b\nx\\, y,\"say \\\"hi\\\"\"\n", table: `a VARCHAR, b VARCHAR / x, y|say "hi"`, says: "backslash"},
		{name: "Windows paths", text: "a,b\nC:\\x\\,y\n", table: `a VARCHAR, b VARCHAR / C:\x\|y`},
		{name: "long field", text: "a,b\n1," + strings.Repeat("x", 3<<20), table: "a BIGINT, b VARCHAR / 1|" + strings.Repeat("x", 3<<20)},
		{name: "--ragged", text: "a,b\n1,2\n3\n4,5,6\n", options: Options{Ragged: true}, table: "a BIGINT, b BIGINT, column3 BIGINT / 1|2|∅ / 3|∅|∅ / 4|5|6", says: "column3", warns: "2 rows...line 3"},
		{name: "--quote none", text: "a,b\n\"x\" y,1\n", options: Options{Quote: "none"}, table: `a VARCHAR, b BIGINT / "x" y|1`},

		{name: "long row", text: "a;b\n1;2\n1;2;3\n", refuses: "a.csv, line 3: 3 fields where the header has 2. Nothing was loaded...--ragged...--delimiter if ';'"},
		{name: "every row long", text: "a,b\n1,2,3\n4,5,6\n", refuses: "line 2: 3 fields"},
		{name: "every row long, with semicolons", text: "a,b\n1,x;y,3\n2,x;y,4\n", refuses: "line 2: 3 fields"},
		{name: "split value", text: "a,b,c\n1,x,\n2,Lee, Ann,\n", refuses: "line 3: 4 fields"},
		{name: "short row", text: "a,b,c\n1,\"x\ny\",3\n7,words\n4,5,6\n", refuses: "line 4: 2 fields"},
		{name: "cut off", text: "a,b,c\n1,2,3\n4,5", refuses: "line 3: 2 fields"},
		{name: "open quote", text: "a,b\n1,2\n3,\"x\n4,5\n", refuses: "line 3...never closed...--quote none"},
		{name: "after a quote", text: "a,b\n\"x\" y,1\n", refuses: "line 2...closing quote"},
		{name: "not UTF-8", text: "a,b\n" + strings.Repeat("1,x\n", 100000) + "2,K\xf6ln\n", refuses: "line 100002...--encoding windows-1252"},
		{name: "not the named encoding", text: "a\n\x81\x20\n", options: Options{Encoding: "shift_jis"}, refuses: "line 2...not shift_jis"},
		{name: "UTF-16 with no mark", text: utf16Text(unicode.LittleEndian, unicode.IgnoreBOM, "a,b\n1,2\n"), refuses: "--encoding utf-16le"},
		{name: "empty", refuses: "empty"},
		{name: "blank", text: "\ufeff\n \n", refuses: "no data"},
		{name: "too wide", text: strings.Repeat("a,", maxColumns+1), options: Options{Delimiter: ","}, refuses: "more than 16384 fields"},
	})
}

// splitAll returns the records of text up to the first fault.
func splitAll(t *testing.T, delimiter, text string) (all []record) {
	input := textBuffer{ReadCloser: io.NopCloser(strings.NewReader(text)), ctx: t.Context()}
	s := newSplitter(dialect{delimiter: delimiter, quote: '"'}, place{}, input, func(string) *refusal { return nil })
	for r, err := s.next(); err == nil; r, err = s.next() {
		all = append(all, r.clone())
	}
	return all
}

// FuzzSplit checks the splitter against encoding/csv, on whatever that accepts.
func FuzzSplit(f *testing.F) {
	for _, seed := range []string{"a,b\n1,2", "\"a\"\"b\",\"c\nd\"\n", ",\n\n\"\",x", "\"a", "a\"b, \"c\" \r\n"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		var got [][]string
		for _, r := range splitAll(t, ",", text) {
			if !slices.Equal(r.cells, []cell{{}}) {
				fields := make([]string, len(r.cells))
				for i, c := range r.cells {
					fields[i] = c.text
				}
				got = append(got, fields)
			}
		}
		reader := csv.NewReader(strings.NewReader(text))
		reader.FieldsPerRecord = -1
		want, err := reader.ReadAll()
		if err == nil && utf8.ValidString(text) && !strings.ContainsAny(text, "\r=") && !slices.EqualFunc(got, want, slices.Equal) {
			t.Errorf("got %q, want %q", got, want)
		}
	})
}

func TestRecordsThatStraddleChunks(t *testing.T) {
	const tail = "\"a\"\"\r\nb\" ::é\r\nx::y\r\n"
	for shift := range len(tail) + 1 {
		got := splitAll(t, "::", strings.Repeat("p", chunkBytes-shift-1)+"\n"+tail)
		if len(got) != 3 || !slices.Equal(got[1].cells, []cell{{"a\"\r\nb", quotedCell}, {text: "é"}}) || got[2].line != 4 {
			t.Fatalf("shifted by %d: %v", shift, got[1:])
		}
	}
}
