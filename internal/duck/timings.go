package duck

import (
	"time"

	"scaup/internal/table"
)

// SetTimings says whether results may depend on the clock. If not, they carry no time, and how far they are
// counted depends on their size alone, so that the same statement on the same data gives the same table.
func (db *DB) SetTimings(on bool) { db.untimed.Store(!on) }

// Timings reports what SetTimings last said.
func (db *DB) Timings() bool { return !db.untimed.Load() }

// Elapsed is the time to show for work that began then. It is zero, which no output shows, if timings are off.
func (db *DB) Elapsed(began time.Time) time.Duration {
	if !db.Timings() {
		return 0
	}
	return time.Since(began)
}

// TimeFrom gives a result the time of work that began before its own statement, such as storing its rows.
func (db *DB) TimeFrom(began time.Time, t *table.Table) {
	t.Elapsed = db.Elapsed(began)
	db.mu.Lock()
	defer db.mu.Unlock()
	if r := db.results.find(t.ID); r != nil {
		r.preview.table.Elapsed = t.Elapsed
	}
}
