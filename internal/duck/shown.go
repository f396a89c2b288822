package duck

import (
	"context"
	"slices"
	"time"

	"scaup/internal/sql"
	"scaup/internal/sql/sqltext"
	"scaup/internal/table"
)

// maxFirstBytes bounds the text that is remembered of each result's first rows.
const maxFirstBytes = 128 << 10

// preview is the start of a result as it was shown, and how long its statement took.
type preview struct {
	table table.Table
	cost  time.Duration
}

func previewOf(table *table.Table, cost time.Duration) preview {
	p := preview{table: *table, cost: cost}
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

// maxOriginBytes ends a chain of queries that each read the one before as _.
const maxOriginBytes = 256 << 10

// origin is how a result can be made again in another kernel.
type origin struct {
	// sql is empty if the statement has effects, or if its rows came from elsewhere.
	sql string
	// unordered is set if another run may give the rows in another order.
	unordered bool
}

func (c *resultCache) originOf(statement *sql.Statement, traits sql.Traits, usesLast bool) origin {
	if traits.SideEffects || !statement.IsQuery() {
		return origin{}
	}
	o := origin{sql: sqltext.Trim(statement.Text), unordered: traits.Blocking}
	if usesLast {
		last := c.last.origin
		if last.sql == "" || len(last.sql) > maxOriginBytes {
			return origin{}
		}
		if !statement.Begins("SELECT", "FROM") {
			o.sql = "FROM (\n" + o.sql + "\n)"
		}
		o = origin{"WITH _ AS (\n" + last.sql + "\n)\n" + o.sql, o.unordered || last.unordered}
	}
	o.unordered = o.unordered && !statement.Sorts()
	return o
}

// Shown is what a viewer needs to read on in a shown result.
type Shown struct {
	Source
	// First is the table that was shown, with as many of its rows as are remembered.
	First table.Table
	// Names are the columns as a subquery spells them, with repeats numbered.
	Names []string
	// SQL is a query for the result that a person may keep. It is empty if only this kernel's Query gives the rows.
	SQL string
	// Unordered is set if SQL may give the rows in another order.
	Unordered bool
	// Cost is how long the statement took, whatever time First shows.
	Cost time.Duration
	// Changed is 0 if all that the statement read is as it was. Otherwise it differs with each further change.
	Changed uint64
}

// Shown finds a shown result by its ID. It fails as Source does.
func (db *DB) Shown(ctx context.Context, id string) (Shown, error) {
	source, err := db.Source(id)
	if err != nil {
		return Shown{}, err
	}
	if err := db.enter(ctx, nil); err != nil {
		return Shown{}, err
	}
	defer db.mu.Unlock()
	r := db.results.find(id)
	if r == nil {
		return Shown{}, ErrForgotten
	}
	shown := Shown{Source: source, First: r.preview.table, Names: distinctNames(r.preview.table.Columns),
		SQL: r.origin.sql, Unordered: r.origin.unordered, Cost: r.preview.cost}
	if now := db.fingerprint(ctx, r.sql); r.sql != "" && now != r.fingerprint {
		shown.Changed = now
	}
	return shown, nil
}
