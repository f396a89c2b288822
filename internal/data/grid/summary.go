package grid

import (
	"context"
	"fmt"
	"time"

	"scaup/display"
	"scaup/internal/data/describe"
	"scaup/internal/duck"
	"scaup/internal/sql/sqltext"
)

const (
	// summaryBudget is short because nobody asked for a summary, and a cell may be waiting behind it.
	summaryBudget = 2 * time.Second
	// cheapQuery is the longest that a query may have taken to be run again for its summaries alone.
	cheapQuery = 200 * time.Millisecond
	// A distribution of more than twice sampleRows is drawn from a sample of about that many.
	sampleRows = 100_000
)

// summary mirrors Summary in the extension's protocol.ts.
type summary struct {
	Missing string    `json:"missing"`
	Bins    []int64   `json:"bins,omitempty"`
	Top     []float64 `json:"top,omitempty"`
	Caption string    `json:"caption"`
	Detail  string    `json:"detail"`
}

// summarize describes one column of the whole result, or answers with nothing if that would cost too much.
func (s *Server) summarize(ctx context.Context, result duck.Shown, column int) (answer, error) {
	if err := checkColumn(column, result.First.Columns); err != nil {
		return answer{}, err
	}
	ctx, cancel := context.WithTimeout(ctx, summaryBudget)
	defer cancel()
	from, rows, ok := s.cheapRows(ctx, result)
	if !ok {
		return answer{}, nil
	}
	sum, err := s.summarizeValues(ctx, fmt.Sprintf("SELECT c%d AS v FROM %s", column, from), rows)
	if ctx.Err() != nil {
		return answer{}, nil
	}
	return answer{Summary: sum}, err
}

// cheapRows gives a FROM clause for the whole result and its size, if it can be read at little cost.
func (s *Server) cheapRows(ctx context.Context, result duck.Shown) (from string, rows int64, ok bool) {
	first, unchanged := result.First, result.Changed == 0
	switch r := s.find(result); {
	case r.holds(result) && r.failure == nil && !r.cut:
		return r.from, r.total, true
	case result.Kept, first.Exact && result.Cost < cheapQuery && unchanged:
		return sqltext.Subquery(result.Query) + aliasOf(result), first.Rows, true
	default:
		var table rowSet
		ok = unchanged && s.readInPlace(ctx, &table, result)
		return table.from, table.total, ok
	}
}

func (s *Server) summarizeValues(ctx context.Context, values string, rows int64) (*summary, error) {
	sampled, described := rows > 2*sampleRows, values
	if sampled {
		described += fmt.Sprintf(" USING SAMPLE %f PERCENT (bernoulli)", 100*sampleRows/float64(rows))
	}
	profile, err := describe.Relation(ctx, s.db, described)
	if err != nil {
		return nil, err
	}
	c := profile.Columns[0]
	result := &summary{Bins: c.Bins, Caption: display.DistinctText(c) + " distinct"}
	scope := "In all " + display.Count(rows, "row")
	if sampled {
		result.Caption, scope = "from a sample", "In a sample of "+display.Count(profile.Rows, "row")
		// A sample would miss a rare NULL.
		if c.Missing, err = s.count(ctx, "SELECT count(*) - count(v) FROM "+sqltext.Subquery(values)); err != nil {
			return nil, err
		}
	}
	if c.Missing > 0 {
		result.Missing = display.Share(c.Missing, rows)
	}
	result.Detail = fmt.Sprintf("Missing in %s of %s.\n%s: %s distinct",
		display.Thousands(c.Missing), display.Count(rows, "row"), scope, display.DistinctText(c))
	if span := display.RangeText(c); span != "" {
		result.Detail += "\nRange: " + span
	}
	if len(c.Top) > 0 {
		result.Detail += "\nMost frequent: " + display.TopText(c, profile.Rows)
	}
	for _, top := range c.Top {
		result.Top = append(result.Top, float64(top.Count)/float64(profile.Rows))
	}
	return result, nil
}
