package duck

import (
	"context"
	"fmt"
	"slices"
	"strings"

	capi "github.com/duckdb/duckdb-go-bindings"

	"scaup/internal/sql"
	"scaup/internal/sql/sqltext"
	"scaup/internal/table"
)

// Query returns every row of a small result, as text.
func (db *DB) Query(ctx context.Context, text string, args ...any) (*table.Table, error) {
	if err := db.enter(ctx, sql.Analyze(text)); err != nil {
		return nil, err
	}
	defer db.mu.Unlock()
	return db.query(ctx, text, args...)
}

func (db *DB) query(ctx context.Context, text string, args ...any) (*table.Table, error) {
	s, err := db.start(ctx, sql.Analyze(text), args)
	if err != nil {
		return nil, err
	}
	defer s.close()
	held := &heldRows{shape: s.shape()}
	defer held.release()
	for {
		chunk, err := s.next()
		if err != nil {
			return nil, err
		}
		if chunk.Ptr == nil {
			break
		}
		held.add(chunk)
	}
	s.close()
	cells, err := db.textOf(ctx, held, held.rows)
	return &table.Table{Columns: held.columns, Cells: cells, Rows: int64(len(cells)), Exact: true}, err
}

// textOf spells the first rows of held as a cast to VARCHAR does, in the connection's time zone.
func (db *DB) textOf(ctx context.Context, held *heldRows, limit int) ([][]table.Cell, error) {
	rows := blankRows(min(limit, held.rows), len(held.columns))
	text := vector.text
	if held.cut {
		text = vector.cutText
	}
	var uncommon []int
	for column, logical := range held.types {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		read := readerOf(logical, text)
		if read == nil {
			uncommon = append(uncommon, column)
			continue
		}
		held.eachTop(len(rows), func(chunk capi.DataChunk, from, to int) {
			readColumn(rows[from:to], column, capi.DataChunkGetVector(chunk, capi.IdxT(column)), read)
		})
	}
	if len(rows) == 0 {
		return rows, nil
	}
	for columns := range slices.Chunk(uncommon, castBatch) {
		if err := db.castColumns(ctx, held, columns, rows, text); err != nil {
			return nil, err
		}
	}
	return rows, nil
}

// castBatch is how many columns one statement casts. DuckDB's planning grows with the square of that, and cannot be interrupted.
const castBatch = 64

func (db *DB) castColumns(ctx context.Context, held *heldRows, columns []int, rows [][]table.Cell, text func(vector, int) string) error {
	from, remove := db.addFeed(held.feed(len(rows), columns))
	defer remove()
	casts := make([]string, len(columns))
	for i := range columns {
		casts[i] = fmt.Sprintf("#%d::VARCHAR", i+1)
	}
	s, err := db.start(ctx, sql.Analyze("SELECT "+strings.Join(casts, ", ")+" FROM "+from), nil)
	if err != nil {
		return err
	}
	defer s.close()
	return s.each(func(chunk capi.DataChunk) error {
		for i, column := range columns {
			readColumn(rows[:rowsIn(chunk)], column, capi.DataChunkGetVector(chunk, capi.IdxT(i)), text)
		}
		rows = rows[rowsIn(chunk):]
		return nil
	})
}

// Each streams every row of a query to fn as text, a batch at a time. fn may not use db.
func (db *DB) Each(ctx context.Context, query string, fn func(columns []table.Column, rows [][]table.Cell) error) error {
	return db.eachChunk(ctx, query, func(table.Column) bool { return true },
		func(columns []table.Column, s *stream) error {
			return s.each(func(chunk capi.DataChunk) error {
				rows := blankRows(rowsIn(chunk), len(columns))
				for i := range columns {
					readColumn(rows, i, capi.DataChunkGetVector(chunk, capi.IdxT(i)), vector.text)
				}
				return fn(columns, rows)
			})
		})
}

// eachChunk starts query with the chosen columns cast to text, and lends the stream to consume.
func (db *DB) eachChunk(ctx context.Context, query string, asText func(table.Column) bool,
	consume func([]table.Column, *stream) error,
) error {
	if err := db.enter(ctx, sql.Analyze(query)); err != nil {
		return err
	}
	defer db.mu.Unlock()
	columns, err := db.columns(ctx, query)
	if err != nil {
		return err
	}
	list := make([]string, len(columns))
	for i, column := range columns {
		list[i] = fmt.Sprintf("#%d", i+1)
		if asText(column) {
			list[i] += "::VARCHAR"
		}
		list[i] += " AS " + sqltext.Ident(column.Name)
	}
	s, err := db.start(ctx, sql.Analyze("SELECT "+strings.Join(list, ", ")+" FROM "+sqltext.Subquery(query)), nil)
	if err != nil {
		return err
	}
	defer s.close()
	return consume(columns, s)
}

// Columns returns a query's columns without reading its rows. Repeated names get a suffix, as in a subquery.
func (db *DB) Columns(ctx context.Context, query string) ([]table.Column, error) {
	if err := db.enter(ctx, sql.Analyze(query)); err != nil {
		return nil, err
	}
	defer db.mu.Unlock()
	return db.columns(ctx, query)
}

func (db *DB) columns(ctx context.Context, query string) ([]table.Column, error) {
	empty, err := db.query(ctx, "SELECT * FROM "+sqltext.Subquery(query)+" LIMIT 0")
	if err != nil {
		return nil, err
	}
	return empty.Columns, nil
}
