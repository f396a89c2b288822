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
	maxReadings    = 64
	maxCopies      = 2
	maxCopiedCells = 200_000_000
)

// maxCopiedRows is a variable so that a test can reach it with a small result.
var maxCopiedRows int64 = 20_000_000

// reading is a whole result in a fixed order.
type reading struct {
	id string
	// number is 0 if the rows are those that the cell saw, in the same order.
	number int
	// from is a FROM clause with the columns c0, c1... and a rowid that counts from 0 with no gaps.
	from  string
	total int64
	// copy is the table aside that from reads, if any. A copy never changes.
	copy string
	// kept and changed are what the Origin said at the time.
	kept    bool
	changed time.Time
	// differs is set if the data had changed before it was read, and cut if there are more rows than total.
	differs, cut bool
	// failure is why there are no rows. It stands, so that a slow query is not tried after every cell.
	failure error

	// matches is the number of rows that pass the condition counted, which is the latest one.
	counted string
	matches int64
}

func (s *Server) find(origin duck.Origin) *reading {
	if i := slices.IndexFunc(s.readings, func(r *reading) bool { return r.id == origin.First.ID }); i >= 0 {
		return s.readings[i]
	}
	return nil
}

func (r *reading) holds(origin duck.Origin) bool {
	return r != nil && (r.copy != "" || r.kept == origin.Kept && (r.kept || r.changed.Equal(origin.Changed)))
}

// read returns the reading of a result, which it makes if there is none that still holds.
func (s *Server) read(ctx context.Context, origin duck.Origin) (*reading, error) {
	r := s.find(origin)
	s.readings = slices.DeleteFunc(s.readings, func(other *reading) bool { return other == r })
	if !r.holds(origin) {
		r = &reading{id: origin.First.ID, kept: origin.Kept, changed: origin.Changed}
		r.failure = explain(s.fill(ctx, r, origin))
	}
	s.readings = append(s.readings, r)
	if len(s.readings) > maxReadings {
		return r, errors.Join(r.failure, s.forget(ctx, s.readings[0]))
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

func (s *Server) fill(ctx context.Context, r *reading, origin duck.Origin) error {
	first := origin.First
	if origin.Kept {
		r.from = "(SELECT row_number() OVER () - 1 AS rowid, * FROM " + sqltext.Subquery(origin.Query) + aliasOf(origin) + ")"
		r.total = first.Rows
		return nil
	}
	if err := s.checkColumns(ctx, origin); err != nil {
		return err
	}
	if !s.readInPlace(ctx, r, origin) {
		if err := s.copyRows(ctx, r, origin); err != nil {
			return err
		}
	}
	r.differs = !origin.Changed.IsZero() || !r.cut && (r.total < first.Rows || first.Exact && r.total > first.Rows)
	// Without ORDER BY, a second run may give the same rows in another order.
	if r.copy != "" || r.differs {
		s.lastNumber++
		r.number = s.lastNumber
	}
	return nil
}

// checkColumns keeps the rows of an altered table from standing under the old headers.
func (s *Server) checkColumns(ctx context.Context, origin duck.Origin) error {
	if origin.Changed.IsZero() {
		return nil
	}
	columns, err := s.db.Columns(ctx, origin.Query)
	if err != nil {
		return err
	}
	shown := slices.Clone(origin.First.Columns)
	for i := range shown {
		shown[i].Name = origin.Names[i]
	}
	if !slices.Equal(columns, shown) {
		return errColumns
	}
	return nil
}

// readInPlace spares a result that is just a table, as that of name << QUERY is, the time and memory of a copy.
func (s *Server) readInPlace(ctx context.Context, r *reading, origin duck.Origin) bool {
	table, ok := sql.Analyze(origin.Query).WholeRelation()
	if !ok {
		return false
	}
	// This fails for a view, which has no rowid, and where deleted rows have left gaps.
	from := table + aliasOf(origin)
	total, err := s.count(ctx, "SELECT CASE WHEN count(*) = max(t.rowid) + 1 THEN count(*) END FROM "+from)
	r.from, r.total = from, total
	return err == nil
}

// copyRows runs the query once more, so that no page has to.
func (s *Server) copyRows(ctx context.Context, r *reading, origin duck.Origin) error {
	copies := slices.DeleteFunc(slices.Clone(s.readings), func(r *reading) bool { return r.copy == "" })
	if len(copies) >= maxCopies {
		if err := s.forget(ctx, copies[0]); err != nil {
			return err
		}
	}
	first := origin.First
	limit := min(maxCopiedRows, maxCopiedCells/int64(len(first.Columns)))
	query := "FROM " + sqltext.Subquery(origin.Query) + aliasOf(origin)
	// A LIMIT costs the copy its parallelism, so it is left out where the size is known.
	limited := !first.Exact || first.Rows > limit || !origin.Changed.IsZero()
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

func (s *Server) forget(ctx context.Context, r *reading) error {
	s.readings = slices.DeleteFunc(s.readings, func(other *reading) bool { return other == r })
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
func aliasOf(origin duck.Origin) string {
	return " t(" + strings.Join(positionalNames(origin), ", ") + ")"
}

func positionalNames(origin duck.Origin) []string {
	names := make([]string, len(origin.Names))
	for i := range names {
		names[i] = "c" + strconv.Itoa(i)
	}
	return names
}
