// Package total works out the total row of a result. A ratio's total is the ratio of the totals, an average's is the
// average of the rows beneath, and a column that cannot be told to add up gets none.
package total

import (
	"context"
	"errors"
	"slices"
	"strings"

	"scaup/internal/duck"
	"scaup/internal/sql"
	"scaup/internal/sql/sqltext"
	"scaup/internal/table"
	"scaup/internal/table/cellfmt"
)

// Request is a query and what is known of its result.
type Request struct {
	// With is the WITH clause that defines the other queries which SQL reads, or "".
	With, SQL string
	// Result holds the columns and the first rows.
	Result  *table.Table
	Formats cellfmt.Set
	// Given holds, by column, an aggregate over the result's rows that the author wrote.
	Given map[int]string
}

type job struct {
	Request
	db *duck.DB
	// whole is the tree of the query with the queries that it reads.
	whole sql.Query
	// trees holds whole, and then the queries that made the stored tables which it reads.
	trees []sql.Query
}

// Row returns a cell for each column, which is NULL where the column has no total. It covers all of the query's rows.
func Row(ctx context.Context, db *duck.DB, request Request) ([]table.Cell, error) {
	j := &job{Request: request, db: db}
	own, err := db.ParseTree(ctx, j.SQL)
	if err != nil {
		return nil, err
	}
	if j.whole, err = db.ParseTree(ctx, j.from("*", j.SQL)); err != nil {
		return nil, err
	}
	if j.hasOwnTotal() {
		return nil, errors.New("this query has a total of its own, which --total would count twice. Use one or the other")
	}
	// Only a plain list of items tells which expression gave which column.
	s, _ := own.(*sql.Select)
	if s != nil && !listsColumns(s, len(j.Result.Columns)) {
		s = nil
	}
	row, err := j.regroup(ctx, s)
	if row == nil && err == nil {
		if err = j.findTrees(ctx); err == nil {
			row, err = j.addUp(ctx, s)
		}
	}
	if err != nil {
		return nil, err
	}
	for column, aggregate := range j.Given {
		// count(*) makes it one row, or an error if a column stands outside any aggregate.
		given, err := db.Guarded(ctx, j.from(sqltext.Subquery(aggregate)+", count(*)", j.SQL), 1)
		if err != nil {
			return nil, err
		}
		row[column] = given.Cells[0][0]
	}
	return row, nil
}

func (j *job) findTrees(ctx context.Context) error {
	queries, err := j.db.QueriesBehind(ctx, j.from("*", j.SQL))
	j.trees = []sql.Query{j.whole}
	for _, query := range queries {
		// Where DuckDB gives no tree, the names and values of the columns decide alone.
		if tree, err := j.db.ParseTree(ctx, query); err == nil {
			j.trees = append(j.trees, tree)
		}
	}
	return err
}

func (j *job) hasOwnTotal() bool {
	rollsUp := func(s *sql.Select) bool { return len(s.GroupSets) > 1 }
	namesTotal := func(s *sql.Select) bool {
		return slices.ContainsFunc(s.List, func(item sql.Expr) bool {
			label, ok := item.(*sql.Constant)
			return ok && (strings.EqualFold(label.Text, "total") || strings.EqualFold(label.Text, "grand total"))
		})
	}
	selects := sql.All[*sql.Select](j.whole)
	return slices.ContainsFunc(selects, rollsUp) || len(sql.All[*sql.SetOperation](j.whole)) > 0 && slices.ContainsFunc(selects, namesTotal)
}

func listsColumns(s *sql.Select, columns int) bool {
	for _, item := range s.List {
		if len(sql.Own[*sql.Star](item)) > 0 {
			return false
		}
	}
	return len(s.List) == columns
}

// from selects from a query that may read the report's other queries.
func (j *job) from(list, query string) string {
	return strings.TrimSpace(j.With + " SELECT " + list + " FROM " + sqltext.Subquery(query))
}

func (j *job) blankRow() []table.Cell {
	row := make([]table.Cell, len(j.Result.Columns))
	for i := range row {
		row[i].Null = true
	}
	return row
}
