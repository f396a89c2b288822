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

// Shown is what a viewer needs to read on in a shown result.
type Shown struct {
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

// Shown finds a shown result by its ID. It fails as Source does.
func (db *DB) Shown(ctx context.Context, id string) (Shown, error) {
	source, err := db.Source(id)
	if err != nil {
		return Shown{}, err
	}
	if err := db.enter(ctx, ""); err != nil {
		return Shown{}, err
	}
	defer db.mu.Unlock()
	r := db.results.find(id)
	if r == nil {
		return Shown{}, ErrForgotten
	}
	shown := Shown{Source: source, First: r.preview.table, Names: distinctNames(r.preview.table.Columns), SQL: r.sql}
	if r.preview.sideEffects {
		shown.SQL = source.Query
	}
	reads, err := db.reads(ctx, sql.Analyze(r.sql))
	shown.Changed = db.writes.changedSince(reads, r.preview.at)
	return shown, err
}
