package duck

import (
	"testing"
	"time"
)

func openUntimed(t *testing.T) *DB {
	db, err := Open()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { db.Close() })
	db.SetTimings(false)
	return db
}

func TestWithoutTimingsOnlySizeDecidesTheTotal(t *testing.T) {
	defer func(rows int64) { maxUntimedCount = rows }(maxUntimedCount)
	maxUntimedCount = 50_000
	db := openUntimed(t)
	for query, exact := range map[string]bool{
		"FROM range(50_000)": true, "FROM range(50_001)": false, "FROM range(1e15::BIGINT)": false,
		"FROM range(50_000) ORDER BY 1": true, "FROM range(90_000) ORDER BY 1": false, "SELECT random() FROM range(1e15::BIGINT)": false,
	} {
		got, err := db.Show(t.Context(), query, 10)
		if err != nil || got.Rows != 50_000 || got.Exact != exact || got.Elapsed != 0 {
			t.Errorf("%s: %+v, %v", query, got, err)
		}
	}
}

func TestResultIDsRepeatAcrossKernelsAndNeverWithinOne(t *testing.T) {
	first, second, seen := openUntimed(t), openUntimed(t), map[string]bool{}
	for _, query := range []string{"SELECT 1", "SELECT 1", "FROM _", "SELECT 2", "FROM _"} {
		a, err := first.Show(t.Context(), query, 10)
		b, other := second.Show(t.Context(), query, 10)
		if err != nil || other != nil || a.ID != b.ID || seen[a.ID] {
			t.Fatalf("%s: %+v and %+v; %v, %v", query, a, b, err, other)
		}
		seen[a.ID] = true
	}
}

func TestAStoredResultShowsTheTimeOfStoringAndCostsItsOwn(t *testing.T) {
	db := openUntimed(t)
	db.SetTimings(true)
	result, err := db.Show(t.Context(), "SELECT 1", 10)
	if err != nil {
		t.Fatal(err)
	}
	db.TimeFrom(time.Now().Add(-time.Hour), result.Table)
	if shown, err := db.Shown(t.Context(), result.ID); err != nil || result.Elapsed < time.Hour || shown.First.Elapsed != result.Elapsed || shown.Cost >= time.Hour {
		t.Errorf("%+v, %v", shown, err)
	}
}
