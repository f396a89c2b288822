// Package querycheck finds the faults that let a query run and still give a wrong figure.
//
// The query's tree shows which shapes are suspicious, and read-only probes of the data tell whether the fault
// is real. A query with no such shape runs no probe. CTEs, subqueries and set operations are checked too.
//
//   - A join multiplies rows if a sum, count or average takes one row of a table several times in one group,
//     or if a lookup table holds some keys twice. A sum of a per-unit column, such as a product's price over
//     its sales, and an average of a looked-up attribute are taken as meant.
//   - A join drops rows if, under a total, between 1% and half of the fact rows have a NULL key or no match in
//     a lookup table that nothing filters. A join that drops more is taken for a filter. A WHERE that undoes
//     a LEFT JOIN counts when the query was written to keep the unmatched rows.
//   - A negative filter, such as <> or NOT IN, drops NULLs if they are at least 1% of the rows and would have
//     counted. NOT IN over a subquery that yields a NULL always counts.
//   - The first or last period is partial if it lacks at least 6% of what the others cover (a quarter, for a
//     day), and more than the usual spacing of the dates explains. So are months of the year when some add up
//     more years than others. Sums, counts and their changes are held to be spoiled, but no average or rate.
//   - An average of averages or ratios counts if it is at least 2% off the weighted figure.
//
// A query with no doubt may still be wrong. The check sees into no view, macro, PIVOT or recursive CTE, and
// skips correlated subqueries. Where it needs a column's name to tell what was meant, it reads English only.
// It gives up after two seconds, and does not run inside the user's transaction.
package querycheck

import (
	"context"
	"slices"
	"time"

	"scaup/internal/duck"
	"scaup/internal/sql"
	"scaup/internal/table"
)

// The kinds of Doubt.
const (
	JoinMultiplies    = "join_multiplies"
	JoinDrops         = "join_drops"
	NullDropped       = "null_dropped"
	PartialPeriod     = "partial_period"
	AverageOfAverages = "average_of_averages"
)

// timeLimit bounds all the probes of one query.
const timeLimit = 2 * time.Second

// Doubt is one reason to distrust a query's result.
type Doubt struct {
	Kind string
	// Text is one sentence for a reader, with the facts. It may quote values from the data.
	Text string
	// Advice tells the model how to mend the query, and quotes no values.
	Advice string
	// Columns and Rows are the parts of the result that are spoiled, from 0. Nil means all, or unknown.
	Columns, Rows []int
	// Subject names the tables and columns concerned.
	Subject []string
}

// Check returns the doubts about a query that has run and given result, which may be nil.
// A probe that fails or runs out of time gives no doubt.
func Check(ctx context.Context, db *duck.DB, query string, result *table.Table) []Doubt {
	ctx, cancel := context.WithTimeout(ctx, timeLimit)
	defer cancel()
	return newChecker(ctx, db, result).check(query)
}

// checker is one check of one query.
type checker struct {
	ctx    context.Context
	db     *duck.DB
	result *table.Table
	root   sql.Query
	blocks map[*sql.Select]*sql.Block
	// scopes are the SELECTs that the result depends on, which leaves out unused CTEs.
	scopes []*scope
	// probes holds the rows of each probe by its SQL, or nil if it failed.
	probes map[string]*table.Table
	doubts []Doubt
}

func newChecker(ctx context.Context, db *duck.DB, result *table.Table) *checker {
	return &checker{ctx: ctx, db: db, result: result, blocks: map[*sql.Select]*sql.Block{}, probes: map[string]*table.Table{}}
}

func (c *checker) check(query string) []Doubt {
	// A probe that failed or was interrupted would abort the user's transaction.
	if c.db.InTransaction() {
		return nil
	}
	root, err := c.db.ParseTree(c.ctx, query)
	if err != nil {
		return nil
	}
	c.root = root
	for _, block := range sql.Blocks(root) {
		c.blocks[block.Select] = block
	}
	c.enter(root)
	// The gravest faults come first, in case time runs out.
	for _, find := range []func(*scope){findMultiplied, findDroppedNulls, findPartialPeriods, findAveragedAverages, findDroppedRows} {
		for _, s := range c.scopes {
			if !c.late() {
				find(s)
			}
		}
	}
	return c.doubts
}

// late reports whether time has run out. Walks that follow names ask too, since they can branch at each CTE.
func (c *checker) late() bool { return c.ctx.Err() != nil }

// report adds a doubt, or widens the one that already says the same.
func (c *checker) report(d Doubt) {
	if c.late() {
		return // What would have cleared the query may not have run.
	}
	d.Subject = unique(slices.DeleteFunc(d.Subject, func(name string) bool { return name == "" }))
	i := slices.IndexFunc(c.doubts, func(old Doubt) bool { return old.Text == d.Text })
	if i < 0 {
		c.doubts = append(c.doubts, d)
		return
	}
	old := &c.doubts[i]
	old.Columns, old.Rows = widen(old.Columns, d.Columns), widen(old.Rows, d.Rows)
	old.Subject = unique(append(old.Subject, d.Subject...))
}

func widen(a, b []int) []int {
	if a == nil || b == nil {
		return nil
	}
	return slices.Sorted(slices.Values(unique(slices.Concat(a, b))))
}

// unique returns the first of each item, in order.
func unique[T comparable](items []T) []T {
	var kept []T
	for _, item := range items {
		if !slices.Contains(kept, item) {
			kept = append(kept, item)
		}
	}
	return kept
}

func filter[T any](items []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !keep(item) })
}
