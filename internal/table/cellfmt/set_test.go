package cellfmt

import (
	"fmt"
	"strings"
	"testing"

	"scaup/internal/table"
)

func declare(t *testing.T, lines ...string) (s Set) {
	t.Helper()
	for _, line := range lines {
		var err error
		if s, err = s.Declare(strings.Fields(line)); err != nil {
			t.Fatal(err)
		}
	}
	return s
}

func TestDeclarations(t *testing.T) {
	s := declare(t, "Revenue,cost, tax $,.2f", "revenue --label=Sales", "month %B %Y", "cost ,", "tax --clear")
	if got, want := fmt.Sprint(s.Rules()), "[{cost , } {month %B %Y } {revenue $,.2f Sales}]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	if _, _ = s.Declare([]string{"cost", "--clear"}); s.Rule("COST").Spec != "," {
		t.Error("a declaration changed the set that it started from")
	}
	for line, want := range map[string]string{
		"": "name a column", "a": "give a format", "a dollars": "is not a format", "a,b --label x": "for one column", "a --label": "needs a text", "a --lable x": "no flag",
	} {
		if _, err := s.Declare(strings.Fields(line)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", line, err, want)
		}
	}
}

func TestReaderFormats(t *testing.T) {
	s := declare(t, "price $,.2f", "day %b")
	for _, c := range [][4]string{
		{"total", "DOUBLE", "1234567.891 0.30000000000000004 nan", "1,234,567.89 0.30 nan"},
		{"total", "DOUBLE", "1200.0 0.30000000000000004", "1,200.0 0.3"},
		{"rate", "DOUBLE", "0.012345 0.04 1e-17", "0.0123 0.0400 0.0000"},
		{"mass", "DOUBLE", "1.5e-30", "1.5e-30"},
		{"paid", "DECIMAL(18,2)", "2000.00", "2,000.00"},
		{"orders", "HUGEINT", "9007199254740993 2020", "9,007,199,254,740,993 2,020"},
		{"season", "INTEGER", "2018 2023", "2018 2023"}, {"season", "DOUBLE", "2018.0", "2018"}, {"row_count", "BIGINT", "2018", "2,018"},
		{"InvoiceId", "BIGINT", "123456", "123456"}, {"store_ID", "BIGINT", "123456", "123456"}, {"paid", "BIGINT", "123456", "123,456"},
		{"PRICE", "DOUBLE", "1234.5", "$1,234.50"}, {"price", "VARCHAR", "0012", "0012"},
		{"day", "DATE", "2025-03-01 infinity", "Mar infinity"}, {"day", "INTEGER", "12000", "12,000"},
		{"month", "TIMESTAMP", "2025-03-01_00:00:00", "2025-03-01"}, {"at", "TIMESTAMP", "2025-03-01_00:00:01", "2025-03-01 00:00:01"},
	} {
		shown := &table.Table{Columns: []table.Column{{Name: c[0], Type: c[1]}}, Cells: [][]table.Cell{{{Null: true}}}}
		for value := range strings.FieldsSeq(c[2]) {
			shown.Cells = append(shown.Cells, []table.Cell{{Text: strings.ReplaceAll(value, "_", " ")}})
		}
		var got []string
		for _, row := range shown.Cells[1:] {
			got = append(got, Lenient(s.ReaderSpec(shown, 0))(row[0].Text))
		}
		if strings.Join(got, " ") != c[3] {
			t.Errorf("%s %s: %s reads %q, not %s", c[0], c[1], c[2], got, c[3])
		}
	}
}

func TestExcelFormats(t *testing.T) {
	for _, c := range [][3]string{
		{"$,.2f", "DOUBLE", `"$"#,##0.00`}, {".1%", "DOUBLE", "0.0%"}, {".0%/100", "DOUBLE", `0"%"`}, {",", "BIGINT", "#,##0"},
		{".1f/1e6", "DOUBLE", "0.0,,"}, {"+.0f", "DOUBLE", "+0;-0"}, {".,2f €", "DOUBLE", `#,##0.00" €"`},
		{"compact", "DOUBLE", `[>=999950]#,##0.0,,"M";[>=1000]#,##0.0,"K";#,##0.0`},
		{"%B %-d, %Y", "DATE", `mmmm d", "yyyy`}, {"%H:%M", "TIMESTAMP", "hh:mm"},
		{".0f*100", "DOUBLE", ""}, {"Q%q", "DATE", ""}, {"%Y", "VARCHAR", ""}, {"upper", "VARCHAR", ""}, {".2f", "VARCHAR", ""},
	} {
		if got := (Set{}).With(Rule{Column: "v", Spec: c[0]}).Excel(table.Column{Name: "v", Type: c[1]}); got != c[2] {
			t.Errorf("%s of %s is %s, not %s", c[0], c[1], got, c[2])
		}
	}
}
