package report

import (
	"context"
	"slices"

	"scaup/display"
	"scaup/internal/data/report/formula"
)

const noData = "There is no data to show."

func noDataFor(title string) string {
	if title == "" {
		return noData
	}
	return title + ": there is no data to show."
}

// showEmpty stands in for a block whose result has no rows.
func (r *run) showEmpty(sentence string) {
	r.add(display.Note(sentence).ForReaders(display.Part{Note: sentence}))
}

// quotesEmpty reports whether a line needs a value from a query that has no rows.
func (r *run) quotesEmpty(ctx context.Context, l line) (empty bool) {
	for _, p := range l.pieces {
		if p.value == nil {
			continue
		}
		p.value.Map(func(ref formula.Ref, whole bool) formula.Ref {
			if q := r.find(ref.Name); q != nil && ref.IsCell() && !whole && !ref.Each {
				// A query that fails does so again where the value is filled in.
				result, err := r.result(ctx, q)
				empty = empty || err == nil && len(result.Cells) == 0
			}
			return ref
		})
	}
	return empty
}

func (r *run) blockQuotesEmpty(ctx context.Context, b block) bool {
	all, _ := lines(b) // The error comes again when the block is filled in.
	return slices.ContainsFunc(all, func(l line) bool { return r.quotesEmpty(ctx, l) })
}
