package describe_test

import (
	"context"
	"reflect"
	"strings"
	"testing"

	"scaup/display"
	"scaup/internal/data/describe"
	"scaup/internal/duck"
	"scaup/internal/table"
)

func open(t *testing.T, setup string) *duck.DB {
	t.Helper()
	db, err := duck.Open()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { db.Close() })
	if err := db.Exec(t.Context(), setup); err != nil {
		t.Fatal(err)
	}
	return db
}

func profile(t *testing.T, db *duck.DB, query string) *table.Profile {
	t.Helper()
	p, err := describe.Relation(t.Context(), db, query)
	if err != nil {
		t.Fatalf("%s: %v", query, err)
	}
	return p
}

func TestColumns(t *testing.T) {
	db := open(t, "SELECT 1")
	for _, c := range []struct {
		values            string
		missing, distinct int64
		span, top         string
		bins              []int64
	}{
		{values: "[1, 1, 3, NULL]", missing: 1, distinct: 2, span: "1 to 3", bins: []int64{2, 0, 1}},
		{values: "range(34)", distinct: 34, span: "0 to 33", bins: []int64{3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 1}},
		{values: "[7, 7]", distinct: 1, span: "7 to 7", top: "7 (100%)"},
		{values: "['0', '16', 'inf', 'nan']::DOUBLE[]", distinct: 4, span: "0.0 to nan", bins: []int64{0: 1, 15: 1}},
		{values: "['2024-02-28', '2024-03-01', 'infinity']::DATE[]", distinct: 3, span: "2024-02-28 to infinity", bins: []int64{1, 0, 1}},
		{values: "['b', 'NULL', 'b', '', 'z']", distinct: 4, span: "'' to z", top: "b (40%), '' (20%), 'NULL' (20%)"},
		{values: "[true, false, true]", distinct: 2, span: "false to true", top: "true (66.7%), false (33.3%)"},
		{values: "[{'a': 1}, NULL]", missing: 1, distinct: 1, top: "{'a': 1} (50%)"},
		{values: "[NULL, NULL]::INT[]", missing: 2},
		{values: "[]::VARCHAR[]"},
	} {
		p := profile(t, db, "SELECT unnest("+c.values+`) AS "odd ""name"`)
		got := p.Columns[0]
		if got.Missing != c.missing || got.Distinct != c.distinct || display.RangeText(got) != c.span ||
			display.TopText(got, p.Rows) != c.top || !reflect.DeepEqual(got.Bins, c.bins) {
			t.Errorf("%s: got %+v", c.values, got)
		}
	}
}

func TestEveryType(t *testing.T) {
	p := profile(t, open(t, "SELECT 1"), "FROM test_all_types()")
	if len(p.Columns) < 50 {
		t.Fatalf("only %d columns", len(p.Columns))
	}
	for _, c := range p.Columns {
		if c.Missing < 1 || c.Distinct < 1 || len(c.Bins)+len(c.Top) == 0 {
			t.Errorf("%s: %+v", c.Name, c)
		}
	}
}

func TestWideRelationWithRepeatedNames(t *testing.T) {
	p := profile(t, open(t, "SELECT 1"), "SELECT "+strings.Repeat("1 AS a, ", 130)+"2 AS a")
	if last := p.Columns[len(p.Columns)-1]; len(p.Columns) != 131 || last.Min.Text != "2" {
		t.Errorf("%d columns, the last %+v", len(p.Columns), last)
	}
}

func TestOnlyLargeCountsAreEstimatedAndSaySo(t *testing.T) {
	p := profile(t, open(t, "SELECT 1"), "SELECT range, range % 1234 FROM range(1_100_000)")
	if many, few := display.DistinctText(p.Columns[0]), display.DistinctText(p.Columns[1]); !strings.HasPrefix(many, "~") || few != "1,234" {
		t.Errorf("got %s and %s", many, few)
	}
}

func TestViewThatCallsAModelRunsOnce(t *testing.T) {
	db, calls := open(t, "SELECT 1"), 0
	err := db.RegisterText("ask", func(_ context.Context, prompts []string) ([]string, error) {
		calls += len(prompts)
		return prompts, nil
	})
	if err != nil {
		t.Fatal(err)
	}
	if err := db.Exec(t.Context(), "CREATE VIEW v AS SELECT ask(range::VARCHAR) AS a FROM range(5)"); err != nil {
		t.Fatal(err)
	}
	if p := profile(t, db, "FROM v"); calls != 5 || p.Columns[0].Distinct != 5 {
		t.Errorf("%d calls, %+v", calls, p)
	}
}
