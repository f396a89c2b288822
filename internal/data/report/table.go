package report

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"scaup/display"
	"scaup/internal/answer"
	"scaup/internal/data/report/formula"
	"scaup/internal/data/report/total"
	"scaup/internal/table"
)

var tableFlags = []string{"--columns", "--title", "--rows", "--empty", "--total-of"}

// tableSpec is what a table block asks for. The zero tableSpec is {{name}}.
type tableSpec struct {
	columns      []string
	title, empty string
	rows         int
	total        bool
	// totals holds COLUMN=AGGREGATE for each total that the author gave.
	totals []string
}

func (q *query) source() answer.Query { return answer.Query{ID: q.name, SQL: q.sql} }

func (r *run) showTableBlock(ctx context.Context, b block) error {
	sound := len(r.outdated)
	o, err := parseOptions(b.body, tableFlags, "--total")
	if err != nil {
		return err
	}
	if len(o.plain) != 1 {
		return errors.New("a table needs the name of one query, as in: top --columns region,total --total")
	}
	q, err := r.relation(ctx, o.plain[0], b)
	if err != nil {
		return err
	}
	spec := tableSpec{total: o.has("--total") || o.has("--total-of"), totals: o.flags["--total-of"]}
	if o.has("--columns") {
		spec.columns = strings.Split(o.value("--columns"), ",")
	}
	if o.has("--rows") {
		if spec.rows, err = strconv.Atoi(o.value("--rows")); err != nil || spec.rows < 1 || spec.rows > maxPickedRows {
			return fmt.Errorf("--rows takes a number from 1 to %s", display.Thousands(maxPickedRows))
		}
	}
	if spec.title, err = r.optionalText(ctx, o.value("--title"), b.line, ""); err != nil {
		return err
	}
	if spec.empty, err = r.optionalText(ctx, o.value("--empty"), b.line, ""); err != nil {
		return err
	}
	if err := r.showTable(ctx, q, spec); err != nil {
		return err
	}
	r.warnOutdated("table", sound)
	return nil
}

// relation finds a query of the report, or else makes one that reads a table of the session.
func (r *run) relation(ctx context.Context, name string, b block) (*query, error) {
	if q := r.find(name); q != nil {
		return q, nil
	}
	source, err := r.chartSource(ctx, name)
	return &query{block: b, name: name, bound: source, sql: source}, err
}

func (r *run) showTable(ctx context.Context, q *query, spec tableSpec) error {
	result, err := r.tableRows(ctx, q, spec.rows)
	if err != nil {
		return err
	}
	chosen, err := chooseColumns(q.name, result, spec.columns)
	if err != nil {
		return err
	}
	if len(result.Cells) == 0 {
		r.showEmpty(cmp.Or(spec.empty, noDataFor(spec.title)))
		return nil
	}
	finish := display.TableFinish{Title: spec.title}
	if spec.total {
		totals, err := r.totals(ctx, q, result, spec.totals)
		if err != nil {
			return err
		}
		finish.Total = pick(totals, chosen)
	}
	shown := *result
	shown.Columns, shown.Cells = pick(result.Columns, chosen), nil
	for _, row := range result.Cells[:min(len(result.Cells), cmp.Or(spec.rows, r.TableRows))] {
		shown.Cells = append(shown.Cells, pick(row, chosen))
	}
	bundle, rows := display.ReaderTable(&shown, r.Formats, finish)
	r.add(bundle.ForReaders(display.Part{Table: &rows, Queries: []answer.Query{q.source()}}))
	return nil
}

// tableRows runs a query again only if more rows are wanted than its values needed.
func (r *run) tableRows(ctx context.Context, q *query, wanted int) (*table.Table, error) {
	if wanted > r.TableRows {
		r.picked[strings.ToLower(q.name)] = true
		if q.result != nil && len(q.result.Cells) == r.TableRows {
			q.result = nil
		}
	}
	return r.result(ctx, q)
}

func (r *run) totals(ctx context.Context, q *query, result *table.Table, given []string) ([]table.Cell, error) {
	request := total.Request{With: r.withClause(q), SQL: q.bound, Result: result, Formats: r.Formats, Given: map[int]string{}}
	for _, text := range given {
		name, aggregate, found := strings.Cut(text, "=")
		if !found {
			return nil, errors.New(`--total-of takes a column and its total, as in --total-of "margin=sum(profit)/sum(revenue)"`)
		}
		column, err := formula.ColumnOf(formula.Ref{Name: q.name, Column: strings.TrimSpace(name)}, result)
		if err != nil {
			return nil, err
		}
		request.Given[column] = aggregate
	}
	return total.Row(ctx, r.DB, request)
}

// chooseColumns returns the places of the named columns, or of all.
func chooseColumns(query string, t *table.Table, names []string) (chosen []int, err error) {
	if names == nil {
		for i := range t.Columns {
			chosen = append(chosen, i)
		}
	}
	for _, name := range names {
		i, err := formula.ColumnOf(formula.Ref{Name: query, Column: strings.TrimSpace(name)}, t)
		if err != nil {
			return nil, err
		}
		chosen = append(chosen, i)
	}
	return chosen, nil
}

func pick[T any](all []T, places []int) []T {
	picked := make([]T, len(places))
	for i, place := range places {
		picked[i] = all[place]
	}
	return picked
}
