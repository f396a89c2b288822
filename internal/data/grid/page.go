package grid

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"scaup/display"
	"scaup/internal/duck"
	"scaup/internal/table"
	"scaup/internal/table/cellfmt"
)

const (
	// maxScannedRows is the size up to which a result is sorted and filtered anew for each page.
	maxScannedRows = 10_000
	// topRows is how many rows of a larger one are put in order at first. That takes one scan, and few scroll further.
	topRows = 2000
)

// ordering lists the rowids of one rowSet, filtered and sorted. Whole rows would take twice as long or more to sort.
type ordering struct {
	of      *rowSet
	clauses string
	table   string
	// whole is set if it goes on past topRows.
	whole bool
}

func (s *Server) page(ctx context.Context, result duck.Shown, req request) (a answer, err error) {
	names := positionalNames(result)
	if req.Offset < 0 || req.Limit < 1 || req.Limit > maxPageCells/int64(len(names)) {
		return a, fmt.Errorf("a page starts at row 0 or later and holds 1 to %d values", maxPageCells)
	}
	where, keys, err := req.clauses(result, names)
	if err != nil {
		return a, err
	}
	r, err := s.read(ctx, result)
	if err != nil {
		return a, err
	}
	if a.Total, err = s.matches(ctx, r, where); err != nil {
		return a, err
	}
	if a.SQL, err = s.exportSQL(ctx, result, req.view); err != nil {
		return a, err
	}
	a.Reading, a.Notice, a.Footer = r.number, notice(result, r), footer(result.First, a.Total, r.total, !r.cut)
	if req.Offset >= a.Total {
		return a, nil
	}

	end := req.Offset + req.Limit
	span := fmt.Sprintf(" WHERE rowid >= %d AND rowid < %d", req.Offset, end)
	clauses := span + " ORDER BY rowid"
	if where != "" || len(keys) > 0 {
		// With rowid to break ties, a row is on exactly one page.
		ordered := where + " ORDER BY " + strings.Join(append(keys, "rowid"), ", ")
		if r.total <= maxScannedRows {
			clauses = fmt.Sprintf("%s LIMIT %d OFFSET %d", ordered, req.Limit, req.Offset)
		} else {
			order, err := s.order(ctx, r, ordered, end > topRows)
			if err != nil {
				return a, err
			}
			clauses = " JOIN (SELECT id, rowid AS place FROM " + order + span + ") ON rowid = id ORDER BY place"
		}
	}
	table, err := s.db.Query(ctx, "SELECT "+strings.Join(names, ", ")+" FROM "+r.from+clauses)
	if err != nil {
		return a, err
	}
	// The extension would ask for the missing rows for ever.
	if int64(len(table.Cells)) < min(end, a.Total)-req.Offset {
		return a, errShrunk
	}
	if req.Whole && textBytes(table.Cells) > maxWholeBytes {
		return a, fmt.Errorf("These rows hold over %d MiB of text. Select fewer, or use %%export.", maxWholeBytes>>20)
	}
	a.rows = table.Cells
	return a, nil
}

func textBytes(rows [][]table.Cell) (bytes int) {
	for _, row := range rows {
		for _, cell := range row {
			bytes += len(cell.Text)
		}
	}
	return bytes
}

func (s *Server) matches(ctx context.Context, r *rowSet, where string) (int64, error) {
	if where == "" {
		return r.total, nil
	}
	if where != r.counted {
		matches, err := s.count(ctx, "SELECT count(*) FROM "+r.from+where)
		if failure, ok := errors.AsType[*duck.Error](err); ok && failure.Kind == "Conversion" {
			cause, _, _ := strings.Cut(failure.Message, "\n")
			return 0, errors.New("A filter's value does not fit its column: " + cause)
		}
		if err != nil {
			return 0, err
		}
		r.counted, r.matches = where, matches
	}
	return r.matches, nil
}

// order returns a table of r's rowids in the order that clauses give. Only the latest is kept.
func (s *Server) order(ctx context.Context, r *rowSet, clauses string, whole bool) (string, error) {
	if o := s.ordering; o.of == r && o.clauses == clauses && (o.whole || !whole) {
		return o.table, nil
	}
	if old := s.ordering.table; old != "" {
		s.ordering = ordering{}
		if err := s.db.DropAside(ctx, old); err != nil {
			return "", err
		}
	}
	query := "SELECT rowid AS id FROM " + r.from + clauses
	if !whole {
		query += fmt.Sprint(" LIMIT ", topRows)
	}
	table, err := s.db.CopyAside(ctx, query)
	if err == nil {
		s.ordering = ordering{r, clauses, table, whole}
	}
	return table, err
}

// withFormatted follows each row's exact values with the same values as they are shown, or NULL where there is no format.
func withFormatted(rows [][]table.Cell, formats []string) [][]table.Cell {
	width := len(rows[0])
	if len(formats) != width {
		return rows
	}
	longer := make([][]table.Cell, len(rows))
	for r, row := range rows {
		longer[r] = slices.Concat(row, row)
	}
	for i, spec := range formats {
		write := cellfmt.Lenient(spec)
		for _, row := range longer {
			if shown := &row[width+i]; spec == "" || shown.Null {
				shown.Null = true
			} else {
				shown.Text = write(shown.Text)
			}
		}
	}
	return longer
}

// encodeRows writes text rather than typed values, so that the browser spells nothing differently from DuckDB.
func encodeRows(rows [][]table.Cell, whole bool) ([]byte, error) {
	fields := make([]arrow.Field, len(rows[0]))
	for i := range fields {
		fields[i] = arrow.Field{Name: fmt.Sprint("c", i), Type: arrow.BinaryTypes.String, Nullable: true}
	}
	builder := array.NewRecordBuilder(memory.DefaultAllocator, arrow.NewSchema(fields, nil))
	defer builder.Release()
	for _, row := range rows {
		for i, cell := range row {
			if column := builder.Field(i).(*array.StringBuilder); cell.Null {
				column.AppendNull()
			} else if whole {
				column.Append(cell.Text)
			} else {
				kept, mark := display.Shorten(cell.Text)
				column.Append(kept + mark)
			}
		}
	}
	batch := builder.NewRecordBatch()
	defer batch.Release()
	var stream bytes.Buffer
	writer := ipc.NewWriter(&stream, ipc.WithSchema(batch.Schema()))
	err := errors.Join(writer.Write(batch), writer.Close())
	return stream.Bytes(), err
}
