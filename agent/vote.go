package agent

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"scaup/internal/answer"
	"scaup/internal/table"
)

// retryTemperature makes a later attempt differ from the first, which runs as configured.
const retryTemperature = 0.8

// vote plays n attempts from the present point, and leaves l at the end of one whose last query gave the
// commonest result. An attempt stops short of any call that changes or shows something, so only the winner makes those.
func (l *loop) vote(ctx context.Context, n int) error {
	groups := map[string][]*loop{}
	var winners []*loop
	var fallback *loop
	var failure error
	for i := 0; i < n; i++ {
		attempt, err := l.attempt(ctx, i, n)
		if _, fatal := errors.AsType[*fatalError](err); fatal || ctx.Err() != nil {
			return errors.Join(err, ctx.Err())
		}
		if err != nil {
			failure = err
			continue
		}
		ballot, cast := attempt.ballot(l.Evidence.Queries())
		if !cast && i == 0 && len(attempt.next.calls) > 0 {
			// Something must happen before any query, such as a load. It is done once, and the vote starts after it.
			*l = *attempt
			if err := l.act(ctx); err != nil {
				return err
			}
			i--
			continue
		}
		if !cast {
			fallback = attempt
			continue
		}
		if groups[ballot] = append(groups[ballot], attempt); len(groups[ballot]) > len(winners) {
			winners = groups[ballot]
		}
	}
	l.live.remark(tally(len(winners), n))
	if len(winners) == 0 && fallback == nil {
		return failure
	}
	*l = *append(winners, fallback)[0]
	l.temperature = nil
	return nil
}

func (l *loop) attempt(ctx context.Context, i, n int) (*loop, error) {
	attempt, turn := *l, *l.Turn
	turn.Evidence = l.Evidence.Fork()
	attempt.Turn, attempt.messages, attempt.outcomes = &turn, slices.Clone(l.messages), maps.Clone(l.outcomes)
	if i > 0 {
		attempt.temperature = new(retryTemperature)
	}
	step := l.live.start("vote", fmt.Sprintf("attempt %d of %d", i+1, n))
	err := attempt.advance(ctx, func(c *call) bool { return c.err != nil || c.tool.ReadOnly })
	l.live.clearText()
	l.live.finish(step, err)
	return &attempt, err
}

func tally(agreed, n int) string {
	switch agreed {
	case 0:
		return fmt.Sprintf("None of the %d attempts ran a query, so there was no vote.", n)
	case 1:
		return fmt.Sprintf("No two of the %d attempts agreed on a result. This is the first.", n)
	default:
		return fmt.Sprintf("%d of %d attempts agreed on this result.", agreed, n)
	}
}

// ballot is equal for attempts whose last queries gave the same values, whatever their names, types and order.
// What ran before the attempts parted is no one's vote.
func (l *loop) ballot(before []answer.Query) (ballot string, cast bool) {
	for _, q := range slices.Backward(l.Evidence.Queries()) {
		if q.Result == nil || slices.ContainsFunc(before, func(b answer.Query) bool { return b.Result == q.Result }) {
			continue
		}
		rows := make([]string, len(q.Result.Cells))
		for i, row := range q.Result.Cells {
			values := make([]string, len(row))
			for j, cell := range row {
				values[j] = canonical(cell, q.Result.Columns[j])
			}
			slices.Sort(values)
			rows[i] = strings.Join(values, ",")
		}
		slices.Sort(rows)
		return fmt.Sprint(q.Rows, rows), true
	}
	return "", false
}

func canonical(cell table.Cell, column table.Column) string {
	if cell.Null {
		return "NULL"
	}
	value, err := strconv.ParseFloat(cell.Text, 64)
	if err == nil && column.Numeric() && (math.Abs(value) < 1e12 || column.Type == "DOUBLE") {
		// Sums of doubles differ in their last digits with the order of the rows.
		return strconv.FormatFloat(value, 'g', 12, 64)
	}
	return strconv.Quote(cell.Text)
}
