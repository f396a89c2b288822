package load

import (
	"errors"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"scaup/internal/text/words"
)

func TestTotals(t *testing.T) {
	const items, two = "item,amount\npen,10\nink,20\n", "item VARCHAR, amount BIGINT / pen|10 / ink|20"
	const groups = "region VARCHAR, shop VARCHAR, n BIGINT / North|a|10 / North|b|20 / South|c|5"
	runCases(t, "a.csv", []loadCase{
		{name: "word last", text: items + "Account Total,30\n", table: two, says: `total on line 4, "Account Total"`},
		{name: "word first", text: items + "Total 2025,30\n", table: two, says: "total on line 4"},
		{name: "no label", text: items + ",30\n", table: two, says: "total on line 4"},
		{name: "any label", text: items + "FY2025,30\n", table: two + " / FY2025|30", warns: `may be a total..."FY2025" on line 4`},
		{name: "words under dates", text: "day,n\n2025-01-02,10\n2025-01-03,20\nYhteensä,30\n", table: "day DATE, n BIGINT / 2025-01-02|10 / 2025-01-03|20", says: "total on line 4"},
		{name: "decimal comma", text: "a;n\nx;1.200,50\ny;800\nSumme;2.000,50\n", table: "a VARCHAR, n DOUBLE / x|1200.5 / y|800.0", says: "total on line 4"},
		{name: "beside an average", text: "a,n,mean\nx,10,1.5\ny,20,2.5\nAll Total,30,2.2\n", table: "a VARCHAR, n BIGINT, mean DOUBLE / x|10|1.5 / y|20|2.5", says: "total on line 4"},
		{
			name: "subtotals", text: "region,shop,n\nNorth,a,10\nNorth,b,20\nNorth Total,,30\nSouth,c,5\nSouth Total,,5\nGrand Total,,35\n",
			table: groups, says: `3 totals..."North Total"..."South Total"..."Grand Total"`,
		},
		{
			name: "subtotals in another language", text: "region,shop,n\nNorth,a,10\nNorth,b,20\nNorth Ergebnis,,30\nSouth,c,5\nSouth Ergebnis,,5\nAlles,,35\n",
			table: groups, says: "3 totals",
		},
		{
			name: "a dimension named Total", text: "sex,year,n\nF,2023,4\nM,2023,5\nTotal,2023,9\nF,2024,6\nM,2024,7\nTotal,2024,13\n",
			table: "sex VARCHAR, year BIGINT, n BIGINT / F|2023|4 / M|2023|5 / Total|2023|9 / F|2024|6 / M|2024|7 / Total|2024|13", warns: "2 rows...line 4...line 7",
		},
		{name: "on top and wider", text: "page,views\n,30,Grand total\nhome,10\nshop,20\n", table: "page VARCHAR, views BIGINT / home|10 / shop|20", says: `"Grand total" on line 2`},
		{name: "on top in any language", text: "page,views\n,30,Tudo\nhome,10\nshop,20\n", table: "page VARCHAR, views BIGINT / home|10 / shop|20", says: "1 total"},
		{name: "on top", text: "item,amount\nTotal,30\npen,10\nink,20\n", table: two, says: `"Total" on line 2`},
		{name: "short", text: "a,n,b\nx,1,p\ny,2,q\nTransactions Total,7\n", table: "a VARCHAR, n BIGINT, b VARCHAR / x|1|p / y|2|q", says: "1 total"},
		{
			name: "regions and their towns", text: "area,a,b\nAll,888,1208\nEast,444,604\n" + strings.Repeat("town,111,151\n", 8) + "West,444,604\n",
			table: "area VARCHAR, a BIGINT, b BIGINT / All|888|1208 / East|444|604" + strings.Repeat(" / town|111|151", 8) + " / West|444|604", warns: `2 times "All"`,
		},
		{name: "row numbers", text: "id,a\n1,x\n2,y\n3,z\n", table: "id BIGINT, a VARCHAR / 1|x / 2|y / 3|z"},
		{name: "chance", text: items + "pad,30\ncup,7\n", table: two + " / pad|30 / cup|7"},
		{name: "a shop", text: "item,amount\npen,10\nTotal Wine,7\nink,20\n", table: "item VARCHAR, amount BIGINT / pen|10 / Total Wine|7 / ink|20"},
		{name: "--range", text: items + "Total,30\n", options: Options{Range: "A1"}, table: two + " / Total|30"},
	})
}

func TestHeadingsAndNotes(t *testing.T) {
	const areas, twoAreas = "area,year,n\nNorth,2015,10\nSouth,2015,20\n", "area VARCHAR, year BIGINT, n BIGINT / North|2015|10 / South|2015|20"
	const days = "date DATE, amount BIGINT / 2025-01-02|10 / 2025-01-03|20"
	runCases(t, "a.csv", []loadCase{
		{name: "footnotes", text: areas + "1 Figures are estimates.,,\n2 Includes the islands.,,\n", table: twoAreas, says: "line 4 under...line 5 under"},
		{name: "a short footnote", text: areas + "(1) Provisional,,\n", table: twoAreas, says: "line 4 under"},
		{name: "signature", text: areas + ",,\nJ. Smith,,\n2025-01-02 10:00,,\n", table: twoAreas, says: "line 5 under...line 6 under"},
		{name: "signature with labels", text: areas + ",,\nSigned,J. Smith,\nPrinted,2025-01-02 10:00,\n", table: twoAreas, says: "line 5 under...line 6 under"},
		{name: "heading", text: "date,amount\nPosted Transactions\n2025-01-02,10\n2025-01-03,20\n", table: days, says: `1 heading..."Posted Transactions" on line 2`},
		{name: "padded headings", text: "date,amount\nPending,\n2025-01-02,10\nPosted,\n2025-01-03,20\n", table: days, says: "2 headings"},
		{name: "words in a text column", text: "area,year,n\nNorth,2015,10\nIslands\nSouth,2015,20\n", table: twoAreas, warns: `another shape..."Islands" on line 3...--ragged`},
		{
			name: "questions", text: "Start,Q1\nStart Date,Your age?\n\"{\"\"Id\"\":\"\"start\"\"}\",\"{\"\"Id\"\":\"\"Q1\"\"}\"\n2025-01-02 10:00:00,34\n",
			table: "Start TIMESTAMP, Q1 BIGINT / 2025-01-02 10:00:00|34", says: "2 header lines...--header 3",
		},
		{name: "responses", text: "id,Do you cycle?\n,Response\n11,Yes\n12,No\n", table: "id BIGINT, Do you cycle? VARCHAR / ∅|Response / 11|Yes / 12|No", warns: "line 2...--header 2"},
		{
			name: "choices", text: "id,day,Pets?,\n,,Cat,Dog\n11,2025-01-02,Cat,\n12,2025-01-03,,Dog\n",
			table: "id BIGINT, day DATE, Pets? Cat VARCHAR, Pets? Dog VARCHAR / 11|2025-01-02|Cat|∅ / 12|2025-01-03|∅|Dog", says: "Joined 2 lines",
		},
		{
			name: "facts above a series", text: "name,Output\ncode,004217\nperiod,\n" + strings.Repeat("2025-01,9.5\n", 4),
			table: "name VARCHAR, Output DOUBLE" + strings.Repeat(" / 2025-01|9.5", 4), says: "2 lines under the header...--header 1",
		},
		{
			name: "rows above a series", text: "year,n\nEarlier,4\nUnknown,6\n" + strings.Repeat("2025,9\n", 4),
			table: "year VARCHAR, n BIGINT / Earlier|4 / Unknown|6" + strings.Repeat(" / 2025|9", 4), warns: "year stays text",
		},
		{name: "groups above the header", text: ",Sex,,Place\narea,f,m,town\nNorth,1,5,9\n", table: "area VARCHAR, f BIGINT, m BIGINT, town BIGINT / North|1|5|9", says: "1 line above", warns: "line 1...--header 2"},
		{
			name: "figures under the table", text: "area,a,b,by\nNorth,1,5,x\n\nMean,7,8,\nMost,2,4,\n",
			table: "area VARCHAR, a BIGINT, b BIGINT, by VARCHAR / North|1|5|x", says: "line 4 under", warns: "2 rows of figures...--range A1:D5",
		},
		{name: "bare quotes in a field", text: "n,text\n1,\"the \"big\", red one\"\n", table: `n BIGINT, text VARCHAR / 1|the "big", red one`, warns: "not doubled"},
		{name: "a bare quote that swallows a row", text: "n,text\n1,\"a \"b\n2,c\" d\"\n", refuses: "line 2"},
		{
			name: "a place, a unit and numbered footnotes", text: "Place,Oslo,,,\nitem,q1,q2,q3,q4\n,2020=100,,,\n" + strings.Repeat("x,1,2,3,4\n", 4) + "\nFootnotes:\n1,Made up.\n",
			table: "item VARCHAR, q1 BIGINT, q2 BIGINT, q3 BIGINT, q4 BIGINT" + strings.Repeat(" / x|1|2|3|4", 4), says: "1 line above...1 header line...line 10 under",
		},
		{name: "a lone unit", text: "id,mass\n,kg\nx1,2\nx2,3\n", table: "id VARCHAR, mass BIGINT / x1|2 / x2|3", says: "1 header line...--header 2"},
		{name: "missing values first", text: "a,b,c\nNA,NA,x\n1,2,y\n", table: "a BIGINT, b BIGINT, c VARCHAR / ∅|∅|x / 1|2|y", says: "NA"},
		{name: "questions beside a text key", text: "V1,V2,V3,V4\nID,Status,Start,Age\nR_1,0,2025-01-02,34\n", table: "V1 VARCHAR, V2 BIGINT, V3 DATE, V4 BIGINT / R_1|0|2025-01-02|34", says: "1 header line"},
		{name: "rows that stop short", text: "a,b,c\nx,1\ny,5\nz,2,k\n", table: "a VARCHAR, b BIGINT, c VARCHAR / x|1|∅ / y|5|∅ / z|2|k", warns: "2 rows of another length"},
		{name: "quotes in another encoding", text: "\"Stra\xdfe\";\"n\"\n\"x\";\"1\"\n", refuses: "not UTF-8...--encoding"},
		{name: "absent twice", text: "name,a,b\nAnn,absent,absent\nBo,1,2\n", table: "name VARCHAR, a VARCHAR, b VARCHAR / Ann|absent|absent / Bo|1|2", warns: `a, b: text, because "absent" on line 2...--header 2`},
		{name: "tab after a quote", text: "shop,ref,amount\n\"Cafe\",\"123\"\t,5\nBar,456\t,6\n", table: "shop VARCHAR, ref BIGINT, amount BIGINT / Cafe|123|5 / Bar|456|6"},
	})
}

func TestSeveralTables(t *testing.T) {
	const two = "Sales\nregion,n\nN,1\nS,5\n\nCosts\nitem,q1,q2\npen,2,3\nink,4,9\n"
	const first, second = "region VARCHAR, n BIGINT / N|1 / S|5", "item VARCHAR, q1 BIGINT, q2 BIGINT / pen|2|3 / ink|4|9"
	runCases(t, "a.csv", []loadCase{
		{name: "first", text: two, table: first, says: "Sales", warns: `table 1 of 2...--table...2 ("Costs"`},
		{name: "by position", text: two, options: Options{Part: "2"}, table: second},
		{name: "by title", text: two, options: Options{Part: "costs"}, table: second},
		{name: "no such table", text: two, options: Options{Part: "Cost"}, refuses: "no table Cost...Costs?"},
		{name: "wider first", text: "item,q1,q2\npen,2,3\nink,4,9\n\nregion,n\nN,1\nS,5\n", table: second, warns: "table 1 of 2"},
		{name: "padded", text: "region,n,\nN,1,\nS,5,\n,,\nitem,q1,q2\npen,2,3\nink,4,9\n", table: first, warns: "table 1 of 2"},
		{name: "as wide", text: "region,n\nN,1\nS,5\n\nitem,cost\npen,2\n", table: first, warns: "table 1 of 2"},
		{name: "words only", text: "region,n\nN,1\nS,5\n\nname,role,town\nAnn,cook,Oslo\n", table: first, warns: "table 1 of 2"},
		{name: "a header with no rows", text: "Column1,Column2,Column3\nMy bank,,\n,,\nList,,\nitem,q1,q2\npen,2,3\nink,4,9\n", table: second, says: "line 1"},
		{name: "a fault in another", text: two + "a,1,2,3\n", table: first, says: "Sales", warns: "table 1 of 2"},
		{name: "details are no table", text: "Account,Main\nFrom,2025-01-01\nTo,2025-01-31\n\nitem,q1,q2\npen,2,3\nink,4,9\n", table: second, says: "3 lines above"},
		{
			name: "a summary", text: "What,Sum\nIn,5\nOut,7\n\na,b,c\n" + strings.Repeat("x,y,2\n", 6),
			table: "a VARCHAR, b VARCHAR, c BIGINT" + strings.Repeat(" / x|y|2", 6), warns: "table 2 of 2",
		},
		{name: "side by side", text: "a,n,,b,m\nx,1,,p,5\ny,7,,,\n", table: "a VARCHAR, n BIGINT, b VARCHAR, m BIGINT / x|1|p|5 / y|7|∅|∅", warns: "--range A1:B...--range D1"},
	})
}

// TestAdviceWorks follows the first flag that each message shows with a value.
func TestAdviceWorks(t *testing.T) {
	db := open(t)
	advice := regexp.MustCompile(`--(encoding|date-format|null|decimal|header|table) ('[^']*'|"[^"]*"|[.,] |[^ ]*[^ .,])`)
	for text, want := range map[string]string{
		"day;amount\n22.02.18;-3,50\n":              "day DATE, amount DOUBLE / 2018-02-22|-3.5",
		"day\n2/3/19\n2/8/19\n":                     "day DATE / 2019-03-02 / 2019-08-02",
		"day\n23-Jan-45\n":                          "day DATE / 2045-01-23",
		"day;n\nJan 5, 45;1\n":                      "day DATE, n BIGINT / 2045-01-05|1",
		"at,day\n23/12/24 15:18:12,27/12/24\n":      "at TIMESTAMP, day DATE / 2024-12-23 15:18:12|2024-12-27",
		"day\n03-04-2025 10:00\n":                   "day TIMESTAMP / 2025-04-03 10:00:00",
		"a,b\n\x8d,1\n":                             "a VARCHAR, b BIGINT / Ť|1",
		"a,n\nx,1\ny,no data\nz,5\n":                "a VARCHAR, n BIGINT / x|1 / y|∅ / z|5",
		"a,n\nx,2.5\ny,2.50\n":                      "a VARCHAR, n DOUBLE / x|2.5 / y|2.5",
		",Sex,,Place\narea,f,m,town\nNorth,1,5,9\n": "area VARCHAR, Sex f BIGINT, Sex m BIGINT, Place town BIGINT / North|1|5|9",
		"id,Cycle?\n,Response\n11,Yes\n12,No\n":     "id BIGINT, Cycle? Response VARCHAR / 11|Yes / 12|No",
	} {
		write(t, "a.csv", text)
		var message string
		if report, err := Load(t.Context(), db, "a.csv", Options{}); err != nil {
			message = err.Error()
		} else {
			message = strings.Join(report.Warnings, " ")
		}
		found := advice.FindStringSubmatch(message)
		if found == nil {
			t.Errorf("%q gave no advice: %s", text, message)
			continue
		}
		var o Options
		value, err := words.Split(found[2])
		must(t, err)
		*map[string]*string{"encoding": &o.Encoding, "date-format": &o.DateFormat, "null": &o.Null, "decimal": &o.Decimal, "header": &o.Header, "table": &o.Part}[found[1]] = value[0]
		if warnings := load(t, db, "a.csv", o).Warnings; len(warnings) > 0 {
			t.Errorf("%q with %s: %v", text, found[0], warnings)
		}
		expect(t, db, "FROM a", want)
	}
	write(t, "a.csv", "a\n\x8d\n")
	refused(t, db, "a.csv", Options{Encoding: "windows-1252"}, "not windows-1252...such as --encoding windows-1250")
}

// Whatever a file's rows are like, it is refused, or each of them is loaded or the report says that some were not.
func TestNoRowIsLostInSilence(t *testing.T) {
	db := open(t)
	values := []string{"", "", "1", "2", "3", "2.5", "1,5", "x", "Total", "a b c.", "# c", "2025-01-02", "1/2/25", "NA", ":", " ", "\u00a0", "2024", "\"q\"", "true"}
	random := rand.New(rand.NewPCG(1, 2))
	for range 150 {
		text, width, filled := "", 1+random.IntN(4), int64(0)
		for range 1 + random.IntN(8) {
			cells := make([]string, width)
			if random.IntN(5) == 0 {
				cells = make([]string, random.IntN(6))
			}
			for i := range cells {
				cells[i] = values[random.IntN(len(values))]
			}
			if text += strings.Join(cells, ";") + "\n"; strings.TrimSpace(strings.Join(cells, "")) != "" {
				filled++
			}
		}
		write(t, "a.csv", text)
		report, err := Load(t.Context(), db, "a.csv", Options{Delimiter: ";"})
		if refused := new(refusal); errors.As(err, &refused) {
			continue
		} else if err != nil {
			t.Fatalf("%q: %v", text, err)
		}
		if said := regexp.MustCompile("Skipped .*(under|above|total|heading|comment|repeat|another)|Joined|Loaded table"); report.Rows < filled-1 && !said.MatchString(report.String()) {
			t.Errorf("%q: %s", text, report)
		}
	}
}
