package load

import (
	"fmt"
	"strings"
	"testing"

	"scaup/internal/duck"
)

// readBoth loads a file as it comes, and again inside a transaction, where every value is converted here.
// It returns the first report, and fails if the tables or what is said of them differ.
func readBoth(t *testing.T, db *duck.DB, path string) *Report {
	t.Helper()
	report := load(t, db, path, Options{Table: "direct"})
	must(t, db.Exec(t.Context(), "BEGIN"))
	converted := load(t, db, path, Options{Table: "converted"})
	must(t, db.Exec(t.Context(), "COMMIT"))
	const sum = "SELECT sum(hash(rowid, *COLUMNS(*))) AS rows FROM "
	expect(t, db, sum+"direct", dump(t, db, sum+"converted"))
	if converted.Table, converted.SQL = "direct", "direct"; report.String() != converted.String() {
		t.Errorf("%s\n%s", report, converted)
	}
	expect(t, db, "SELECT count(*) AS n FROM duckdb_tables()", "n BIGINT / 2")
	return report
}

func manyRows(format string) string {
	var rows strings.Builder
	for i := 0; rows.Len() < aheadBytes; i++ {
		fmt.Fprintf(&rows, format, i+10, i%977, i%100, i%28+1, i%60, i%3 == 0)
	}
	return rows.String()
}

// DuckDB starts on a large file with the types of its head, and would take each of these late values for one of them.
func TestALateValueIsChecked(t *testing.T) {
	db := open(t)
	const usual = `7,"a, b",1.25,2025-01-02,2025-01-02 03:04:05,true`
	rows := manyRows(`%[1]d,"some longer words, %[2]d",%[2]d.%02[3]d,2025-01-%02[4]d,2025-01-02 03:04:%02[5]d,%[6]t` + "\n")
	for _, c := range [][3]string{
		{"7", "7", "id BIGINT, name VARCHAR, n DOUBLE, day DATE, at TIMESTAMP, ok BOOLEAN"},
		{"7", "007", "id VARCHAR"}, {"7", "7.5", "id DOUBLE"}, {"7", "0x10", "id VARCHAR"}, {"7", "1_000", "id VARCHAR"},
		{"7", "NA", `"NA" on line`}, {"7", "9223372036854775808", "id VARCHAR"},
		{"1.25", "1.2345678901234567891", "n DECIMAL"}, {"1.25", "NaN", `"NaN" on line`}, {"1.25", `"1,5"`, "n VARCHAR"},
		{"a, b", " a", "trimmed"}, {"a, b", "o\u0308", "NFC"}, {"a, b", "a\nb", "name VARCHAR"},
		{`"a, b"`, "N/A", `name: kept "N/A" as text`}, {"a, b", "NULL", "Pass --null NULL"},
		{",2025-01-02,", ",2025-02-30,", "day VARCHAR"}, {",2025-01-02,", ",2025-01-02 10:00:00,", "day TIMESTAMP"},
		{":05", ":05Z", "at VARCHAR"}, {":05", ":05.123456789", "at TIMESTAMP_NS"}, {"true", "t", "ok VARCHAR"},
		{usual, "id,name,n,day,at,ok", "1 repeat"}, {usual, ",,,,,", "1 empty line"},
	} {
		t.Run(c[1], func(t *testing.T) {
			write(t, "a.csv", "id,name,n,day,at,ok\n"+rows+strings.Replace(usual, c[0], c[1], 1)+"\n"+usual+"\n")
			contains(t, "the report is", readBoth(t, db, "a.csv").String(), c[2])
		})
	}
}

func TestALateJSONValueIsChecked(t *testing.T) {
	db := open(t)
	const usual = `{"id":7,"name":"x","n":1.25,"day":"2025-01-02","more":{"k":[1]},"ok":true}`
	rows := manyRows(`{"id":%[1]d,"name":"some longer words \"%[2]d\"","n":%[2]d.%02[3]d,"day":"2025-01-%02[4]d","more":{"k":[%[5]d]},"ok":%[6]t}` + "\n")
	for _, c := range [][3]string{
		{"7", "7", "id BIGINT, name VARCHAR, n DOUBLE, day DATE, more STRUCT(k BIGINT[]), ok BOOLEAN"},
		{"7", "7.5", "id DOUBLE"}, {"7", `"007"`, "id VARCHAR"}, {`"x"`, "1.50", "name VARCHAR"}, {`"x"`, `"NA"`, `kept "NA"`},
		{"1.25", "1.2345678901234567891", "n DECIMAL"},
		{`"2025-01-02"`, `""`, "day DATE"}, {"[1]", "[1.5]", "DOUBLE[]"}, {"[1]", `[1],"l":2`, "l BIGINT"}, {"true", `true,"late":1`, "late BIGINT"},
	} {
		t.Run(c[1], func(t *testing.T) {
			write(t, "a.jsonl", rows+strings.Replace(usual, c[0], c[1], 1)+"\n")
			contains(t, "the report is", readBoth(t, db, "a.jsonl").String(), c[2])
		})
	}
	write(t, "a.json", `{"data": [`+strings.ReplaceAll(rows, "\n", ",\n")+usual+"]}")
	contains(t, "the report is", readBoth(t, db, "a.json").String(), `under "data"`)
	write(t, "a.jsonl", rows+"{bad}\n")
	refused(t, db, "a.jsonl", Options{}, fmt.Sprintf("line %d:", strings.Count(rows, "\n")+1))
}

func TestTheTotalOfALargeFile(t *testing.T) {
	db := open(t)
	var text strings.Builder
	total := 0
	for i := 0; text.Len() < aheadBytes; i++ {
		fmt.Fprintf(&text, "item %d,%d.%02d\r\n", i, i%977, i%100)
		total += i%977*100 + i%100
	}
	write(t, "a.csv", fmt.Sprintf("Title\r\n\r\nitem,n\r\n%sYhteensä,%d.%02d\r\n", text.String(), total/100, total%100))
	contains(t, "the warnings are", strings.Join(readBoth(t, db, "a.csv").Warnings, ""), `may be a total..."Yhteensä"`)
}
