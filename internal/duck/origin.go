package duck

import (
	"context"
	"slices"
	"time"

	"scaup/internal/sql"
	"scaup/internal/table"
)

// maxFirstBytes bounds the text that is remembered of each result's first rows.
const maxFirstBytes = 128 << 10

// preview is the start of a result as it was shown, and when that was.
type preview struct {
	table       table.Table
	at          time.Time
	sideEffects bool
}

func previewOf(table *table.Table, sideEffects bool) preview {
	p := preview{table: *table, at: time.Now(), sideEffects: sideEffects}
	p.table.Arrow, p.table.Cells = nil, nil
	bytes := 0
	for _, row := range table.Cells {
		for _, cell := range row {
			bytes += len(cell.Text) + 24
		}
		if bytes > maxFirstBytes {
			break
		}
		// The rows of a page share one array, which a slice would keep whole.
		p.table.Cells = append(p.table.Cells, slices.Clone(row))
	}
	return p
}

// Origin is what a viewer needs to read on in a shown result.
type Origin struct {
	Source
	// First is the table that was shown, with as many of its rows as are remembered.
	First table.Table
	// Names are the columns as a subquery spells them, with repeats numbered.
	Names []string
	// SQL is a query for the result that a person may keep: the statement itself, unless it has side effects.
	SQL string
	// Changed is when something that the statement read was last written, or zero if not since it ran.
	Changed time.Time
}

// Origin finds a shown result by its ID. It fails as Source does.
func (db *DB) Origin(ctx context.Context, id string) (Origin, error) {
	source, err := db.Source(id)
	if err != nil {
		return Origin{}, err
	}
	if err := db.enter(ctx, ""); err != nil {
		return Origin{}, err
	}
	defer db.mu.Unlock()
	r := db.results.find(id)
	if r == nil {
		return Origin{}, ErrForgotten
	}
	origin := Origin{Source: source, First: r.shown.table, Names: distinctNames(r.shown.table.Columns), SQL: r.sql}
	if r.shown.sideEffects {
		origin.SQL = source.Query
	}
	reads, err := db.reads(ctx, sql.Analyze(r.sql))
	origin.Changed = db.writes.changedSince(reads, r.shown.at)
	return origin, err
}
