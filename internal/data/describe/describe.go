// Package describe sums up the columns of a relation, for %describe, the agent and the live grid.
package describe

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"scaup/internal/duck"
	"scaup/internal/sql/sqltext"
	"scaup/internal/table"
)

// batchColumns bounds how many hash tables one scan fills at a time.
const batchColumns = 64

// Relation profiles the rows of a query. It reads them twice, however many columns they have up to
// batchColumns: once for bounds and a rough distinct count, and once for what depends on those.
func Relation(ctx context.Context, db *duck.DB, query string) (profile *table.Profile, err error) {
	columns, err := db.Columns(ctx, query)
	if err != nil {
		return nil, err
	}
	// Two scans of the query itself could call a model twice, or count two different samples.
	from, release, err := db.StableRows(ctx, query)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, release()) }()

	profile = &table.Profile{}
	for batch := range slices.Chunk(columns, batchColumns) {
		surveys, names := make([]*survey, len(batch)), make([]string, len(batch))
		for i, column := range batch {
			surveys[i], names[i] = newSurvey(column), sqltext.Ident(column.Name)
		}
		// DuckDB would plan each distinct count over all the columns of the query.
		narrow := "(SELECT " + strings.Join(names, ", ") + " FROM " + from + ")"
		if profile.Rows, err = scan(ctx, db, narrow, surveys, (*survey).bounds); err != nil {
			return nil, err
		}
		if _, err = scan(ctx, db, narrow, surveys, (*survey).shape); err != nil {
			return nil, err
		}
		for _, s := range surveys {
			profile.Columns = append(profile.Columns, s.finish(profile.Rows))
		}
	}
	return profile, nil
}

// measure is one aggregate and what to do with its value, which is not NULL.
type measure struct {
	sql   string
	store func(text string) error
}

// scan takes the measures of every survey in one query, and returns the number of rows.
func scan(ctx context.Context, db *duck.DB, from string, surveys []*survey, plan func(*survey) []measure) (int64, error) {
	var rows int64
	measures := []measure{{"count(*)", intoInt(&rows)}}
	for _, s := range surveys {
		measures = append(measures, plan(s)...)
	}
	list := make([]string, len(measures))
	for i, m := range measures {
		list[i] = m.sql
	}
	table, err := db.Query(ctx, "SELECT "+strings.Join(list, ", ")+" FROM "+from)
	if err != nil {
		return 0, err
	}
	for i, cell := range table.Cells[0] {
		if cell.Null {
			continue
		}
		if err := measures[i].store(cell.Text); err != nil {
			return 0, fmt.Errorf("reading %s: %w", measures[i].sql, err)
		}
	}
	return rows, nil
}

func intoInt(target *int64) func(string) error {
	return func(text string) (err error) {
		*target, err = strconv.ParseInt(text, 10, 64)
		return err
	}
}

func intoFloat(target *float64) func(string) error {
	return func(text string) (err error) {
		*target, err = strconv.ParseFloat(text, 64)
		return err
	}
}

func intoCell(target *table.Cell) func(string) error {
	return func(text string) error {
		*target = table.Cell{Text: text}
		return nil
	}
}
