package grid

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"scaup/internal/duck"
	"scaup/internal/sql"
	"scaup/internal/sql/sqltext"
)

// Bounds on the work and memory that browsing costs, however many results a notebook shows.
const (
	// maxRerun is the longest that a query may have taken for the grid to run it again.
	maxRerun       = 5 * time.Second
	maxRowSets     = 64
	maxCopies      = 2
	maxCopiedCells = 200_000_000
)

// maxCopiedRows is a variable so that a test can reach it with a small result.
var maxCopiedRows int64 = 20_000_000

// rowSet is a whole result in a fixed order.
type rowSet struct {
	id string
	// number is 0 if the rows are those that the cell saw, in the same order.
	number int
	// from is a FROM clause with the columns c0, c1... and a rowid that counts from 0 with no gaps.
	from  string
	total int64
	// copy is the table aside that from reads, if any. A copy never changes.
	copy string
	// kept and changed are what duck.Shown said at the time.
	kept    bool
	changed uint64
	// differs is set if the data had changed before it was read, and cut if there are more rows than total.
	differs, cut bool
	// failure is why there are no rows. It stands, so that a slow query is not tried after every cell.
	failure error

	// matches is the number of rows that pass the condition counted, which is the latest one.
	counted string
	matches int64
}

func (s *Server) find(result duck.Shown) *rowSet {
	if i := slices.IndexFunc(s.rowSets, func(r *rowSet) bool { return r.id == result.First.ID }); i >= 0 {
		return s.rowSets[i]
	}
	return nil
}

func (r *rowSet) holds(result duck.Shown) bool {
	return r != nil && (r.copy != "" || r.kept == result.Kept && (r.kept || r.changed == result.Changed))
}

// read returns the rowSet of a result, which it makes if there is none that still holds.
func (s *Server) read(ctx context.Context, result duck.Shown) (*rowSet, error) {
	r := s.find(result)
	s.rowSets = slices.DeleteFunc(s.rowSets, func(other *rowSet) bool { return other == r })
	if !r.holds(result) {
		r = &rowSet{id: result.First.ID, kept: result.Kept, changed: result.Changed}
		r.failure = explain(s.fill(ctx, r, result))
	}
	s.rowSets = append(s.rowSets, r)
	if len(s.rowSets) > maxRowSets {
		return r, errors.Join(r.failure, s.forget(ctx, s.rowSets[0]))
	}
	return r, r.failure
}

func explain(err error) error {
	switch {
	case err == nil, errors.Is(err, errColumns):
		return err
	case errors.Is(err, context.DeadlineExceeded):
		return errSlow
	case errors.Is(err, context.Canceled):
		return errInterrupted
	default:
		cause, _, _ := strings.Cut(err.Error(), "\n")
		return unavailable("The query no longer runs. " + cause)
	}
}

func (s *Server) fill(ctx context.Context, r *rowSet, result duck.Shown) error {
	first := result.First
	if result.Kept {
		r.from = "(SELECT row_number() OVER () - 1 AS rowid, * FROM " + sqltext.Subquery(result.Query) + aliasOf(result) + ")"
		r.total = first.Rows
		return nil
	}
	if err := s.checkColumns(ctx, result); err != nil {
		return err
	}
	if !s.readInPlace(ctx, r, result) {
		if err := s.copyRows(ctx, r, result); err != nil {
			return err
		}
	}
	r.differs = result.Changed != 0 || !r.cut && (r.total < first.Rows || first.Exact && r.total > first.Rows)
	// Without ORDER BY, a second run may give the same rows in another order.
	if r.copy != "" || r.differs {
		s.lastNumber++
		r.number = s.lastNumber
	}
	return nil
}

// checkColumns keeps the rows of an altered table from standing under the old headers.
func (s *Server) checkColumns(ctx context.Context, result duck.Shown) error {
	if result.Changed == 0 {
		return nil
	}
	columns, err := s.db.Columns(ctx, result.Query)
	if err != nil {
		return err
	}
	shown := slices.Clone(result.First.Columns)
	for i := range shown {
		shown[i].Name = result.Names[i]
	}
	if !slices.Equal(columns, shown) {
		return errColumns
	}
	return nil
}

// readInPlace spares a result that is just a table, as that of name << QUERY is, the time and memory of a copy.
func (s *Server) readInPlace(ctx context.Context, r *rowSet, result duck.Shown) bool {
	table, ok := sql.Analyze(result.Query).WholeRelation()
	if !ok {
		return false
	}
	// This fails for a view, which has no rowid, and where deleted rows have left gaps.
	from := table + aliasOf(result)
	total, err := s.count(ctx, "SELECT CASE WHEN count(*) = max(t.rowid) + 1 THEN count(*) END FROM "+from)
	r.from, r.total = from, total
	return err == nil
}

// copyRows runs the query once more, so that no page has to.
func (s *Server) copyRows(ctx context.Context, r *rowSet, result duck.Shown) error {
	copies := slices.DeleteFunc(slices.Clone(s.rowSets), func(r *rowSet) bool { return r.copy == "" })
	if len(copies) >= maxCopies {
		if err := s.forget(ctx, copies[0]); err != nil {
			return err
		}
	}
	first := result.First
	limit := min(maxCopiedRows, maxCopiedCells/int64(len(first.Columns)))
	query := "FROM " + sqltext.Subquery(result.Query) + aliasOf(result)
	// A LIMIT costs the copy its parallelism, so it is left out where the size is known.
	limited := !first.Exact || first.Rows > limit || result.Changed != 0
	if limited {
		query += fmt.Sprintf(" LIMIT %d", limit+1)
	}
	table, err := s.db.CopyAside(ctx, query)
	if err != nil {
		return err
	}
	r.copy, r.from = table, table
	if r.total, err = s.count(ctx, "SELECT count(*) FROM "+table); limited && r.total > limit {
		r.total, r.cut = limit, true
		r.from = fmt.Sprintf("(SELECT rowid, * FROM %s WHERE rowid < %d)", table, limit)
	}
	return err
}

func (s *Server) forget(ctx context.Context, r *rowSet) error {
	s.rowSets = slices.DeleteFunc(s.rowSets, func(other *rowSet) bool { return other == r })
	if r.copy == "" {
		return nil
	}
	return s.db.DropAside(ctx, r.copy)
}

func (s *Server) count(ctx context.Context, query string) (int64, error) {
	table, err := s.db.Query(ctx, query)
	if err != nil {
		return 0, err
	}
	return strconv.ParseInt(table.Cells[0][0].Text, 10, 64)
}

// aliasOf names a result's columns by position, because its own names may repeat, or be rowid.
func aliasOf(result duck.Shown) string {
	return " t(" + strings.Join(positionalNames(result), ", ") + ")"
}

func positionalNames(result duck.Shown) []string {
	names := make([]string, len(result.Names))
	for i := range names {
		names[i] = "c" + strconv.Itoa(i)
	}
	return names
}
