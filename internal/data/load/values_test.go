package load

import (
	"math/big"
	"strings"
	"testing"
)

// TestColumnTypes loads each list of values as the column v of a file with semicolons.
func TestColumnTypes(t *testing.T) {
	cases := []loadCase{
		{text: "1|-2|+3", table: "BIGINT / 1 / -2 / 3"},
		{text: "9007199254740993|-9223372036854775808", table: "BIGINT / 9007199254740993 / -9223372036854775808"},
		{text: "1|9223372036854775808", table: "VARCHAR / 1 / 9223372036854775808", warns: "keeps every digit"},
		{text: "0.30000000000000004|.5|1e-3", table: "DOUBLE / 0.30000000000000004 / 0.5 / 0.001"},
		{text: "12345678901234567.89|1e-2", table: "DECIMAL(38,2) / 12345678901234567.89 / 0.01"},
		{text: "9007199254740993|0.5", table: "DECIMAL(38,1) / 9007199254740993.0 / 0.5"},
		{text: "1.000000000000000056e-01|1.0e+30", table: "DOUBLE / 0.1 / 1e+30"},
		{text: "0.1234567890123456789012345678901234567891", table: "VARCHAR / 0.1234567890123456789012345678901234567891", warns: "keeps every digit"},
		{text: "1|1e399", table: "VARCHAR / 1 / 1e399", warns: "keeps every digit"},
		{text: "1|inf|-Infinity", table: "DOUBLE / 1.0 / inf / -inf"},
		{text: "75001|01067", table: "VARCHAR / 75001 / 01067", says: `codes such as "01067"`},
		{text: "+4930123456", table: "VARCHAR / +4930123456", says: "codes"},
		{text: "12E3|14E5", table: "VARCHAR / 12E3 / 14E5"},
		{text: "192.168.100.200", table: "VARCHAR / 192.168.100.200"},
		{text: "1.234|2.500", table: "VARCHAR / 1.234 / 2.500", warns: `v stays text: "1.234" on line 2...--decimal`},
		{text: "1,234|7", table: "VARCHAR / 1,234 / 7", warns: "--decimal"},
		{text: "1.234|7", options: Options{Decimal: ","}, table: "BIGINT / 1234 / 7", says: "is 1234"},
		{text: "1.234|7", options: Options{Decimal: "."}, table: "DOUBLE / 1.234 / 7.0"},
		{text: "1.5", options: Options{Decimal: ","}, table: "VARCHAR / 1.5", warns: "cannot be read with a decimal comma"},
		{text: "1.234|0.500", table: "DOUBLE / 1.234 / 0.5"},
		{text: "1.234|1.234.567", table: "BIGINT / 1234 / 1234567", says: "decimal comma"},
		{text: "1.5|2,5", table: "VARCHAR / 1.5 / 2,5", warns: "line 2...line 3"},
		{text: "1'234.50|12,34,567", table: "DOUBLE / 1234.5 / 1234567.0", says: "thousands"},
		{text: "$1,234|-$5|$-6", table: "BIGINT / 1234 / -5 / -6", says: "amounts in $"},
		{text: "5 EUR|6 USD", table: "VARCHAR / 5 EUR / 6 USD", warns: "mixes"},
		{text: "12%|7,5 %", table: "DOUBLE / 0.12 / 0.075", says: "percentages"},
		{text: "12%|0.5", table: "VARCHAR / 12% / 0.5", warns: "some have none"},
		{text: "12 kg|3 kg", table: "VARCHAR / 12 kg / 3 kg", says: "unit"},
		{text: "1|n/a|-|#DIV/0!|NaN", table: "BIGINT / 1 / ∅ / ∅ / ∅ / ∅", says: `"n/a" on line 3 and 3 more`},
		{text: ":|8.9|***|..|[c]|(X)", table: "DOUBLE / ∅ / 8.9 / ∅ / ∅ / ∅ / ∅", says: `":" on line 2 and 4 more`},
		{text: "1|-999|x", options: Options{Null: "-999, x"}, table: "BIGINT / 1 / ∅ / ∅", says: "--null"},
		{text: "a|none", options: Options{Null: "none"}, table: "VARCHAR / a / ∅", says: "--null"},
		{text: "- $220.00|+ $15.00|$ -3", table: "DOUBLE / -220.0 / 15.0 / -3.0", says: "amounts in $"},
		{text: "3.1|3.9|3.10", table: "VARCHAR / 3.1 / 3.9 / 3.10", warns: `"3.1" and "3.10" on line 4`},
		{text: "3.9|3.10", table: "DOUBLE / 3.9 / 3.1", says: `"3.10" is 3.1`},
		{text: "1E2|2E3", table: "DOUBLE / 100.0 / 2000.0", says: `"1E2" is 100...--text`},
		{text: "1800007001200214001224481|1800007001200214001224482", table: "VARCHAR / 1800007001200214001224481 / 1800007001200214001224482", warns: "keeps every digit"},
		{text: "1E2|100", table: "VARCHAR / 1E2 / 100", warns: "would be the same"},
		{text: "2.5|2.50|1.05|5|5.00", table: "DOUBLE / 2.5 / 2.5 / 1.05 / 5.0 / 5.0"},
		{text: "70174|T6G 2C7", table: "VARCHAR / 70174 / T6G 2C7", says: "codes"},
		{text: "DE|NA|NULL", table: "VARCHAR / DE / NA / NULL", says: `kept "NA" as text`},
		{text: "1|about 2|3", table: "VARCHAR / 1 / about 2 / 3", warns: `"about 2" on line 3`},
		{text: " 1|2.50", options: Options{Text: "V"}, table: "VARCHAR /  1 / 2.50"},
		{text: "true|FALSE", table: "BOOLEAN / true / false"},
		{text: "New\u00a0York", table: "VARCHAR / New\u00a0York", says: "no-break"},
		{text: "yes|no", table: "VARCHAR / yes / no"},

		{text: "2025-12-31|2025/1/2|3 Feb 2025|March 4, 2025", table: "DATE / 2025-12-31 / 2025-01-02 / 2025-02-03 / 2025-03-04"},
		{text: "03/04/2025|31/12/2025", table: "DATE / 2025-04-03 / 2025-12-31", says: "day first"},
		{text: "3/4/2025 12:05 AM|12/31/2025 1:00:09 pm", table: "TIMESTAMP / 2025-03-04 00:05:00 / 2025-12-31 13:00:09", says: "month first"},
		{text: "03.04.2025", table: "DATE / 2025-04-03", says: "usual with dots"},
		{text: "03/04/2025|05/06/2025", table: "VARCHAR / 03/04/2025 / 05/06/2025", warns: "v stays text...--date-format %d/%m/%Y"},
		{text: "03/04/2025", options: Options{DateFormat: "%m/%d/%Y"}, table: "DATE / 2025-03-04", says: "is 2025-03-04"},
		{text: "03/04/2025 10:00", options: Options{DateFormat: "%d/%m/%Y"}, table: "TIMESTAMP / 2025-04-03 10:00:00", says: "day first"},
		{text: "03/04/2025|31/12/2025", options: Options{DateFormat: "%m/%d/%Y"}, table: "VARCHAR / 03/04/2025 / 31/12/2025", warns: "line 3 cannot be read with the month first"},
		{text: "20250304", options: Options{DateFormat: "%Y%m%d"}, table: "DATE / 2025-03-04", says: "--date-format"},
		{text: "2024111", options: Options{DateFormat: "%Y%m%d"}, table: "BIGINT / 2024111", warns: "No value"},
		{text: "x", options: Options{DateFormat: "%Y%m%d"}, table: "VARCHAR / x", warns: "No value"},
		{text: "31/12/2025|12/31/2025", table: "VARCHAR / 31/12/2025 / 12/31/2025", warns: "Write them alike"},
		{text: "Tue May 26 2020 18:06:28 GMT+0200|Wed, 27 May 2020 08:00:00 GMT", table: "TIMESTAMP WITH TIME ZONE / 2020-05-26 16:06:28+00 / 2020-05-27 08:00:00+00"},
		{text: "2025年3月4日", table: "VARCHAR / 2025年3月4日", says: "no known form...--date-format"},
		{text: "2025年3月4日", options: Options{DateFormat: "%Y年%m月%d日"}, table: "DATE / 2025-03-04", says: "--date-format"},
		{text: `\7,000`, table: `VARCHAR / \7,000`, says: "carry a unit"},
		{text: "43015|10016-6047", table: "VARCHAR / 43015 / 10016-6047", says: "codes"},
		{text: "12/31/25", table: "DATE / 2025-12-31", says: "two-digit years...month first"},
		{text: "23-Jan-75", table: "DATE / 1975-01-23", says: "two-digit years"},
		{text: "31.05.17|03.05.17", table: "DATE / 2017-05-31 / 2017-05-03", says: "two-digit years...day first"},
		{text: "23/12/01|24/01/01", table: "VARCHAR / 23/12/01 / 24/01/01", warns: "two-digit year"},
		{text: "12/31/55", table: "VARCHAR / 12/31/55", warns: "two-digit year"},
		{text: "11-22-33|11-22-33", table: "VARCHAR / 11-22-33 / 11-22-33", warns: "two-digit year"},
		{text: "31/12/25", table: "VARCHAR / 31/12/25", warns: "two-digit year"},
		{text: "31/12/25", options: Options{DateFormat: "%d/%m/%y"}, table: "DATE / 2025-12-31", says: "--date-format"},
		{text: "2025-02-28|2025-02-29", table: "VARCHAR / 2025-02-28 / 2025-02-29", warns: "line 3"},
		{text: "1.2.10|1.2.11", table: "VARCHAR / 1.2.10 / 1.2.11"},
		{text: "2025-01-02|2025-01-02T03:04:05.5", table: "TIMESTAMP / 2025-01-02 00:00:00 / 2025-01-02 03:04:05.5"},
		{text: "2025-01-02 03:04:05.123456789", table: "TIMESTAMP_NS / 2025-01-02 03:04:05.123456789"},
		{text: "2025-01-02T03:04:05Z|2025-01-02T03:04:05+0130", table: "TIMESTAMP WITH TIME ZONE / 2025-01-02 03:04:05+00 / 2025-01-02 01:34:05+00"},
		{text: "2025-01-02T03:04:05Z|2025-01-02T03:04:05", table: "VARCHAR / 2025-01-02T03:04:05Z / 2025-01-02T03:04:05", warns: "time zone"},
		{text: "09:30|1:02:03 PM", table: "TIME / 09:30:00 / 13:02:03"},
		{text: "3:45", table: "VARCHAR / 3:45"},
	}
	for i := range cases {
		c := &cases[i]
		c.name, c.text, c.table = c.text, "v\n"+strings.ReplaceAll(c.text, "|", "\n")+"\n", "v "+c.table
		c.options.Delimiter = ";"
	}
	runCases(t, "a.csv", cases)
}

func TestEvidenceFromTheRestOfTheFile(t *testing.T) {
	runCases(t, "a.csv", []loadCase{
		{name: "numbers", text: "a;b\n1.200;3,5\n", table: "a BIGINT, b DOUBLE / 1200|3.5", says: "a: decimal comma, as in b"},
		{name: "at odds", text: "a;b;c\n1.200;3,5;3.5\n", table: "a VARCHAR, b DOUBLE, c DOUBLE / 1.200|3.5|3.5", says: "b: decimal comma", warns: "a stays text"},
		{name: "commas between fields", text: "a,b\n3.142,x\n", table: "a DOUBLE, b VARCHAR / 3.142|x", says: "decimal point"},
		{name: "against custom", text: "a,b\n3.142,\"1,2\"\n", table: "a VARCHAR, b DOUBLE / 3.142|1.2", says: "b: decimal comma", warns: "a stays text"},
		{name: "dates", text: "a,b\n03/04/2025,12/31/2025\n", table: "a DATE, b DATE / 2025-03-04|2025-12-31", says: "a: month first, as in b"},
		{name: "serial dates", text: "order_date\n45657\n", table: "order_date BIGINT / 45657", says: "spreadsheet dates"},
	})
}

func TestTypesComeFromTheWholeFile(t *testing.T) {
	db := open(t)
	for last, want := range map[string]string{"2.6": "DOUBLE / 2.6", "007": "VARCHAR / 007", "x": "VARCHAR / x", "\"1,5\"": "DOUBLE / 1.5"} {
		write(t, "a.csv", "v,w\n"+strings.Repeat("1,a\n", 30000)+last+",a\n")
		load(t, db, "a.csv", Options{})
		expect(t, db, "SELECT v FROM a OFFSET 30000", "v "+want)
	}
}

// FuzzValue checks that what is written for DuckDB reads back as itself.
func FuzzValue(f *testing.F) {
	for _, seed := range []string{"-1.234,5 €", "($1,200)", "1e-3", "12%", "31.12.2025 1:05 pm", "2025-01-02T03:04:05.1+01:00", "Jan 2, 2025", "-", "(", "1:00 +"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		kindOf(cell{text: text})
		for w := range convention(2) {
			if n, ok := parseNumber(text, w); ok {
				if _, valid := new(big.Rat).SetString(n.String()); !valid {
					t.Errorf("%q became %q", text, n.String())
				}
			}
			if m, ok := parseDate(text, w, ""); ok {
				if again, ok := parseDate(m.String(), w, ""); !ok || again.String() != m.String() {
					t.Errorf("%q became %q, then %q", text, m.String(), again.String())
				}
			}
		}
	})
}
