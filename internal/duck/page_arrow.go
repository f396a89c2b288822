package duck

import (
	"context"

	"scaup/internal/stale"
	"scaup/internal/table"

	"github.com/apache/arrow-go/v18/arrow/array"
	capi "github.com/duckdb/duckdb-go-bindings"
)

// PageArrow is Page for rows from elsewhere. It stops reading once r has given more than limit, so the total
// is exact, and Source finds the rows, only if they all fit. r may not use db.
func (db *DB) PageArrow(ctx context.Context, r array.RecordReader, limit int) (*table.Table, error) {
	return db.pageArrow(ctx, r, limit, db.results.add)
}

// ShowArrow is PageArrow for a result that becomes _.
func (db *DB) ShowArrow(ctx context.Context, r array.RecordReader, limit int) (*table.Table, error) {
	return db.pageArrow(ctx, r, limit, func(shown *shownResult) {
		db.results.remember(shown)
		db.lineage.Write(stale.Write{Object: stale.LastResult, Opaque: true})
	})
}

func (db *DB) pageArrow(ctx context.Context, r array.RecordReader, limit int, keep func(*shownResult)) (table *table.Table, err error) {
	err = db.withArrow(ctx, r, func(in *arrowInput) error {
		sh, err := in.shape()
		if err != nil {
			return err
		}
		held := &heldRows{shape: sh}
		if table, err = db.tableOf(ctx, in, held, limit); err != nil || !table.Exact || held.bytes > maxKeptBytes {
			held.release()
			held = nil
		}
		if err == nil {
			table.ID = db.results.newID("", table)
			keep(&shownResult{id: table.ID, held: held, preview: previewOf(table, 0)})
		}
		return err
	})
	return table, err
}

func (db *DB) tableOf(ctx context.Context, in *arrowInput, held *heldRows, limit int) (*table.Table, error) {
	for held.rows <= limit {
		chunk := capi.CreateDataChunk(held.types)
		if err := in.fill(chunk); err != nil || rowsIn(chunk) == 0 {
			capi.DestroyDataChunk(&chunk)
			if err != nil {
				return nil, err
			}
			break
		}
		held.add(chunk)
	}
	table := &table.Table{Columns: held.columns, Rows: int64(held.rows), Exact: held.rows <= limit}
	return table, db.fillPage(ctx, table, held, limit)
}
