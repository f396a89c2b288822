package export

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"

	"scaup/internal/data/load"
	"scaup/internal/duck"
)

func export(t *testing.T, db *duck.DB, query, path string, options Options) Written {
	t.Helper()
	written, err := File(t.Context(), db, query, path, options)
	must(t, err)
	return written
}

func reload(t *testing.T, db *duck.DB, path string) {
	t.Helper()
	_, err := load.Load(t.Context(), db, path, load.Options{})
	must(t, err)
}

// rows is a result's columns and values, for comparing.
func rows(t *testing.T, db *duck.DB, query string) string {
	t.Helper()
	result, err := db.Query(t.Context(), query)
	must(t, err)
	return fmt.Sprint(result.Columns, result.Cells)
}

func same(t *testing.T, db *duck.DB, query, other string) {
	t.Helper()
	if got, want := rows(t, db, query), rows(t, db, other); got != want {
		t.Errorf("got %.400q\nwant %.400q", got, want)
	}
}

func contains(t *testing.T, got string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(got, part) {
			t.Errorf("%q lacks %q", got, part)
		}
	}
}

func open(t *testing.T) *duck.DB {
	t.Helper()
	t.Chdir(t.TempDir())
	db, err := duck.Open()
	must(t, err)
	t.Cleanup(func() { must(t, db.Close()) })
	return db
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func read(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	must(t, err)
	return string(data)
}

func TestEveryFormatLoadsBackTheSame(t *testing.T) {
	db := open(t)
	must(t, db.Exec(t.Context(), `CREATE TABLE source AS SELECT i + 9007199254740993 AS id, i / 8 - 1 AS "a ratio", '0' || i AS code,
		nullif('é, "q"' || chr(10) || '_x0041_<' || i, 'é, "q"' || chr(10) || '_x0041_<3') AS note, DATE '2025-01-01' + i::INT AS day, TIMESTAMP '2025-01-01 10:00:00.5' AS moment,
		TIME '10:30' AS clock, i % 2 = 0 AS even, 12345678901234567.89::DECIMAL(38,2) AS exact FROM range(3000) r(i)`))
	for _, ext := range []string{"csv", "tsv", "CSV.GZ", "json", "jsonl", "jsonl.gz", "parquet", "arrow", "xlsx"} {
		t.Run(ext, func(t *testing.T) {
			if rows := export(t, db, "FROM source", "out."+ext, Options{}).Rows; rows != 3000 {
				t.Errorf("wrote %d rows", rows)
			}
			reload(t, db, "out."+ext)
			same(t, db, "FROM out", "FROM source")
			if rows := export(t, db, "FROM source LIMIT 0", "none."+ext, Options{}).Rows; rows != 0 {
				t.Errorf("wrote %d rows", rows)
			}
		})
	}
}

func TestWideIntegersKeepTheirDigits(t *testing.T) {
	db := open(t)
	for _, ext := range []string{"csv", "json", "parquet", "arrow", "xlsx"} {
		export(t, db, "SELECT 12345678901234567890123::HUGEINT AS n", "out."+ext, Options{})
		reload(t, db, "out."+ext)
		same(t, db, "SELECT n::VARCHAR AS "+ext+" FROM out", "SELECT '12345678901234567890123' AS "+ext)
	}
}

func TestExportedJSONIsValid(t *testing.T) {
	db := open(t)
	export(t, db, "SELECT 'nan'::DOUBLE AS a, 0.5::DECIMAL(1,1) AS b, -0.5::DECIMAL(1,1) AS c, NULL::DOUBLE AS d, 1 AS a, "+
		"{'x': 'inf'::DOUBLE, 'y': 'NaN'} AS e, '[ 0.12345678901234567891 ]'::JSON AS f, 0.1::FLOAT AS g", "out.json", Options{})
	if got := read(t, "out.json"); !json.Valid([]byte(got)) || !strings.Contains(got, `{"a":"nan","b":0.5,"c":-0.5,"d":null,"a_1":1,"e":{"x":"Infinity","y":"NaN"},"f":[0.12345678901234567891],"g":0.1}`) {
		t.Error(got)
	}
}

func TestCSVTextDoesNotRunAsAFormula(t *testing.T) {
	db := open(t)
	const query = `SELECT unnest(['=1+1', '@x', '+a', '-2+3', '-5', 'ok']) AS "=h", -1 AS n`
	notes := export(t, db, query, "out.csv", Options{}).Notes
	contains(t, strings.Join(notes, ""), "apostrophe", "--formulas")
	if got := read(t, "out.csv"); got != "'=h,n\n'=1+1,-1\n'@x,-1\n'+a,-1\n'-2+3,-1\n-5,-1\nok,-1\n" {
		t.Error(got)
	}
	export(t, db, query, "out.csv", Options{Formulas: true})
	contains(t, read(t, "out.csv"), "=h,n\n=1+1,-1\n@x")
	if notes := export(t, db, "SELECT 'a' AS b", "out.csv", Options{}).Notes; len(notes) > 0 {
		t.Error(notes)
	}
}

func TestWorkbookTextStaysText(t *testing.T) {
	db := open(t)
	written := export(t, db, "SELECT '=1+1' AS a, '12' AS b, 1234567890123456 AS c, DATE '1850-01-01' AS d, 12 AS e, chr(1) AS f", "out.xlsx", Options{})
	contains(t, strings.Join(written.Notes, ""), "c, d: values", "f: control")
	book, err := excelize.OpenFile("out.xlsx")
	must(t, err)
	defer book.Close()
	for address, want := range map[string]string{"A2": "=1+1", "B2": "12", "C2": "1234567890123456", "D2": "1850-01-01", "E2": "12"} {
		got, _ := book.GetCellValue("Sheet1", address)
		stored, _ := book.GetCellType("Sheet1", address)
		if got != want || (stored == excelize.CellTypeInlineString) != (address != "E2") {
			t.Errorf("%s is %q, of type %d", address, got, stored)
		}
	}
}

func TestFailedExportKeepsTheOldFile(t *testing.T) {
	db := open(t)
	const fails = "SELECT CASE WHEN i < 300000 THEN NULL ELSE error('late') END::INT AS n FROM range(300001) r(i)"
	for _, c := range [][3]string{
		{"old.json", fails, "late"},
		{"old.csv", fails, "late"}, {"old.parquet", fails, "late"}, {"old.arrow", fails, "late"}, {"old.txt", "SELECT 1", ".csv"},
		{"old.xlsx", "SELECT repeat('x', 40000) AS note", "32,767...note"}, {"old.xlsx", "SELECT NULL::INT FROM range(1048576)", "1,048,575 rows"},
	} {
		must(t, os.WriteFile(c[0], []byte("old"), 0o600))
		_, err := File(t.Context(), db, c[1], c[0], Options{})
		if left, _ := os.ReadDir("."); err == nil || len(left) != 1 || read(t, c[0]) != "old" {
			t.Fatalf("%s: %v; the folder holds %v", c[0], err, left)
		}
		contains(t, err.Error(), strings.Split(c[2], "...")...)
		must(t, os.Remove(c[0]))
	}
}

func TestExportKeepsPermissions(t *testing.T) {
	db := open(t)
	must(t, os.WriteFile("private.csv", []byte("old"), 0o600))
	export(t, db, "SELECT 1 AS n", "private.csv", Options{})
	if info, err := os.Stat("private.csv"); err != nil || info.Mode().Perm() != 0o600 {
		t.Errorf("%v, %v", info.Mode(), err)
	}
}

func TestWorkbookRoundsDoublesToExcelsDigits(t *testing.T) {
	db := open(t)
	export(t, db, "SELECT unnest([36629.999999999985, 0.1 + 0.2::DOUBLE, -1.0000000000000002e-9])::DOUBLE AS n", "out.xlsx", Options{})
	reload(t, db, "out.xlsx")
	same(t, db, "FROM out", "SELECT unnest([36630, 0.3, -1e-9])::DOUBLE AS n")
}

func TestASheetCountsDaysAsItsWorkbookDoes(t *testing.T) {
	db := open(t)
	book := excelize.NewFile()
	must(t, book.SetWorkbookProps(&excelize.WorkbookPropsOptions{Date1904: new(true)}))
	must(t, book.SaveAs("old.xlsx"))
	const query = "SELECT DATE '2025-01-31' AS d, TIMESTAMP '2025-01-31 12:00' AS t"
	export(t, db, query, "old.xlsx", Options{Sheet: "Sheet1"})
	reload(t, db, "old.xlsx")
	same(t, db, `FROM "old"`, query)
}
