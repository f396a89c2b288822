package duck

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"scaup/internal/duck/catalog"
	"scaup/internal/table"
)

func TestDeepValuesDoNotEndTheProcess(t *testing.T) {
	const deep = "(repeat('[', 100000) || repeat(']', 100000))::JSON"
	queries := []string{"SELECT " + deep + "::VARIANT IS NULL", "SELECT variant_typeof(" + deep + "::VARIANT)", "SELECT " + deep,
		"SELECT json_structure(" + deep + ")"}
	db := openWith(t, "")
	for _, query := range queries {
		if _, err := db.Guarded(t.Context(), query, 1); err != nil {
			t.Errorf("%s: %.200v", query, err)
		}
	}
}

func TestGuardedCutsLongValues(t *testing.T) {
	db := openWith(t, "")
	const long = "repeat('é', 1_000_000)"
	for _, value := range []string{long, "encode(" + long + ")", "[" + long + "]", "{'a': " + long + "}", "to_json(" + long + ")", "range(1_000_000)"} {
		query := "SELECT " + value + " AS a, 'short' AS a FROM range(2)"
		got, err := db.Guarded(t.Context(), query, 10)
		if err != nil {
			t.Fatal(err)
		}
		text := got.Cells[1][0].Text
		if len(text) > maxValueBytes+len(table.CutMark) || !strings.HasSuffix(text, table.CutMark) || len(got.Arrow) > 3*maxValueBytes {
			t.Errorf("%s: %d bytes, and %d as Arrow", value, len(text), len(got.Arrow))
		}
		want := table.Column{Name: "a", Type: scalar(t, db, "SELECT typeof("+value+")")}
		if got.Columns[0] != want || got.Columns[1].Name != "a" || got.Cells[1][1].Text != "short" {
			t.Errorf("%s: the columns are %v", value, got.Columns)
		}
	}
	if got, err := db.GuardedWhole(t.Context(), "SELECT "+long, 1); err != nil || len(got.Cells[0][0].Text) != 2_000_000 {
		t.Error("GuardedWhole does not give the whole value", err)
	}
}

func TestGuardedKeepsOrderAndPointsIntoTheQuery(t *testing.T) {
	db := openWith(t, "")
	got, err := db.Guarded(t.Context(), "SELECT range::VARCHAR FROM range(300_000) ORDER BY range DESC", 2)
	if err != nil || got.Cells[0][0].Text != "299999" || got.Rows != 300_000 {
		t.Error(got, err)
	}
	_, err = db.Guarded(t.Context(), "/* c */ SELECT nope", 1)
	if failure, ok := errors.AsType[*Error](err); !ok || failure.Position < 0 || failure.SQL[failure.Position:] != "nope" {
		t.Errorf("%#v", err)
	}
}

func TestGuardedIsReadOnlyWhereTheGuardMissesAnEffect(t *testing.T) {
	db := openWith(t, "CREATE SEQUENCE s; CREATE VIEW numbered AS SELECT nextval('s')")
	db.catalog = catalog.New(db.query) // It knows of no view.
	if _, err := db.Guarded(t.Context(), "FROM numbered", 1); err == nil || !strings.Contains(err.Error(), "read-only") {
		t.Error(err)
	}
}

func TestWideResultsKeepEachValueAndName(t *testing.T) {
	var list []string
	for i := range 3*castBatch + 1 {
		list = append(list, fmt.Sprintf("%d.5 AS a, %[1]d AS A", i))
	}
	db := openWith(t, "")
	for _, query := range []string{"SELECT 0 AS a_2, " + strings.Join(list, ", "), "FROM _"} {
		got := show(t, db, query)
		for i := range list {
			if text := got.Cells[0][1+2*i].Text; text != fmt.Sprint(i, ".5") {
				t.Fatalf("column %d is %s", i, text)
			}
		}
	}
	var names []string
	for _, column := range show(t, db, "FROM _").Columns[:4] {
		names = append(names, column.Name)
	}
	if got := strings.Join(names, " "); got != "a_2 a A_1 a_3" {
		t.Error(got)
	}
}

func TestStoppingTellsOfACallThatOutlivesItsInterrupt(t *testing.T) {
	db := openWith(t, "")
	ctx, cancel := context.WithCancel(t.Context())
	stopping := false
	err := db.RegisterText("deaf", func(_ context.Context, texts []string) ([]string, error) {
		cancel()
		for deadline := time.Now().Add(10 * time.Second); !stopping && time.Now().Before(deadline); time.Sleep(time.Millisecond) {
			stopping = db.Stopping() > 0
		}
		return texts, nil
	})
	if err != nil {
		t.Fatal(err)
	}
	if _, _ = db.Show(ctx, "SELECT deaf('a')", 1); !stopping || db.Stopping() != 0 {
		t.Errorf("stopping was %v during the call, and is %v after it", stopping, db.Stopping())
	}
}

func TestProgressMayBeAskedWhileClosing(t *testing.T) {
	db := openWith(t, "")
	ctx, cancel := context.WithCancel(t.Context())
	var watcher sync.WaitGroup
	watcher.Go(func() {
		for ctx.Err() == nil {
			db.Progress()
			runtime.Gosched()
		}
	})
	show(t, db, "SELECT count(*) FROM range(100_000)")
	err := db.Close()
	cancel()
	watcher.Wait()
	if elapsed, _ := db.Progress(); err != nil || elapsed != 0 {
		t.Error(elapsed, err)
	}
}
