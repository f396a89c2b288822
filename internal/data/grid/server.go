// Package grid answers the JupyterLab extension in install/grid, which pages through whole results.
package grid

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"scaup/display"
	"scaup/internal/duck"
	"scaup/internal/table"
)

// Target is the comm target that the extension opens.
const Target = "scaup.grid"

const (
	// timeLimit bounds one request, since cells wait behind it.
	timeLimit = 30 * time.Second
	// maxPageCells bounds one answer.
	maxPageCells = 200_000
	// maxWholeBytes bounds an answer whose values are uncut.
	maxWholeBytes = 32 << 20
	// openRows is the most rows that open gives.
	openRows = 100
)

// request mirrors Request in the extension's protocol.ts.
type request struct {
	Op     string `json:"op"`
	ID     string `json:"id"`
	Offset int64  `json:"offset"`
	Limit  int64  `json:"limit"`
	Column int    `json:"column"`
	// Formats are those that the saved table was shown in, by column.
	Formats []string `json:"formats"`
	// Whole asks for long values uncut, to copy them.
	Whole bool `json:"whole"`
	view
}

// answer mirrors Answer in the extension's protocol.ts.
type answer struct {
	Unavailable string   `json:"unavailable,omitempty"`
	Error       string   `json:"error,omitempty"`
	Notice      string   `json:"notice,omitempty"`
	Reading     int      `json:"reading"`
	Total       int64    `json:"total"`
	Footer      string   `json:"footer,omitempty"`
	SQL         string   `json:"sql,omitempty"`
	Numeric     []bool   `json:"numeric,omitempty"`
	Summary     *summary `json:"summary,omitempty"`

	rows [][]table.Cell
}

// unavailable is a reason why a result can only show its saved rows.
type unavailable string

func (u unavailable) Error() string { return string(u) }

const (
	errForgotten unavailable = "The kernel no longer holds this result, as after a restart. Run the cell again to browse all of it."
	errEffects   unavailable = "The result was too large to keep, and its statement has effects or gives other rows each time. " +
		"Store it with name << QUERY to browse all of it."
	errSlow        unavailable = "The query is too slow to run again for paging. Store it with name << QUERY to browse all of it."
	errInterrupted unavailable = "Reading the result was interrupted. Run the cell again to browse all of it."
	errColumns     unavailable = "The columns have changed since this cell ran. Run it again to browse the result."
	errShrunk      unavailable = "The data has changed since this cell ran. Run it again to browse the result."
	// A failed filter or an interrupt would abort the transaction.
	errTransaction unavailable = "A transaction is open. COMMIT or ROLLBACK to browse the whole result."
)

// Server holds the working copies for one kernel's grids. Its zero value is ready, for one caller at a time.
type Server struct {
	db *duck.DB
	// rowSets are the results being browsed, the least recently used first.
	rowSets    []*rowSet
	lastNumber int
	ordering   ordering
}

// Answer gives the JSON answer to one message and, if it has rows, those as an Arrow IPC stream.
func (s *Server) Answer(ctx context.Context, db *duck.DB, message []byte) (data []byte, buffers [][]byte, err error) {
	if db != s.db {
		// Opening a session closed the earlier database, and the copies with it.
		*s = Server{db: db, lastNumber: s.lastNumber}
	}
	ctx, cancel := context.WithTimeout(ctx, timeLimit)
	defer cancel()
	var r request
	var a answer
	if err = json.Unmarshal(message, &r); err != nil {
		a = failure(fmt.Errorf("malformed request: %w", err))
	} else if a, err = s.answer(ctx, r); err != nil {
		a = failure(err)
	}
	if len(a.rows) > 0 {
		page, err := encodeRows(withFormatted(a.rows, r.Formats), r.Whole)
		if err != nil {
			return nil, nil, err
		}
		buffers = [][]byte{page}
	}
	data, err = json.Marshal(a)
	return data, buffers, err
}

func failure(err error) answer {
	var reason unavailable
	switch {
	case errors.As(err, &reason):
		return answer{Unavailable: string(reason)}
	case errors.Is(err, duck.ErrForgotten):
		return failure(errForgotten)
	case errors.Is(err, duck.ErrUnrepeatable):
		return failure(errEffects)
	case errors.Is(err, context.DeadlineExceeded):
		return answer{Error: fmt.Sprintf("Stopped after %.0f s. Sort or filter in a cell instead.", timeLimit.Seconds())}
	case errors.Is(err, context.Canceled):
		return answer{Error: "Interrupted. Change the sort or a filter to go on."}
	default:
		return answer{Error: err.Error()}
	}
}

func (s *Server) answer(ctx context.Context, r request) (answer, error) {
	if s.db.InTransaction() {
		return answer{}, errTransaction
	}
	result, err := s.db.Shown(ctx, r.ID)
	if err != nil {
		return answer{}, err
	}
	switch r.Op {
	case "open":
		return s.open(ctx, result)
	case "check":
		return answer{Notice: notice(result, s.find(result))}, nil
	case "page":
		return s.page(ctx, result, r)
	case "summary":
		return s.summarize(ctx, result, r.Column)
	default:
		return answer{}, fmt.Errorf("the kernel does not know the request %q. Reload the page", r.Op)
	}
}

// open gives the rows that the cell showed, so that it need not run the query.
func (s *Server) open(ctx context.Context, result duck.Shown) (a answer, err error) {
	first := result.First
	if !result.Kept && result.Cost > maxRerun {
		return a, errSlow
	}
	if r := s.find(result); r != nil && r.number > 0 {
		a, err = s.page(ctx, result, request{Limit: min(openRows, maxPageCells/int64(len(first.Columns)))})
	} else {
		a = answer{Total: first.Rows, Notice: notice(result, nil)}
		a.SQL, err = s.exportSQL(ctx, result, view{})
		a.Footer, a.rows = footer(first, first.Rows, first.Rows, first.Exact), first.Cells[:min(len(first.Cells), openRows)]
	}
	for _, column := range first.Columns {
		a.Numeric = append(a.Numeric, column.Numeric())
	}
	return a, err
}

func footer(first table.Table, matching, total int64, exact bool) string {
	text := display.Count(total, "row")
	if !exact {
		text = "at least " + text
	}
	if matching < total {
		text = display.Thousands(matching) + " of " + text
	}
	if first.Elapsed > 0 {
		text += " · " + display.Duration(first.Elapsed)
	}
	return text
}

// notice says how the rows of r, or the saved rows if r is nil, stand to the data as it is now.
func notice(result duck.Shown, r *rowSet) string {
	const changed = "The data has changed since this cell ran. "
	var remarks []string
	switch {
	case r != nil && r.differs:
		remarks = append(remarks, changed+"These rows were read after a change, and may differ from the saved ones.")
	case result.Changed != 0:
		remarks = append(remarks, changed+"These rows are from before; run it again to see the change.")
	}
	if r != nil && r.cut {
		remarks = append(remarks, "Scrolling, sorting and filtering cover only the first "+display.Count(r.total, "row")+".")
	}
	return strings.Join(remarks, " ")
}
