package report

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"scaup/internal/answer"
	"scaup/internal/data/report/formula"
	"scaup/internal/duck"
	"scaup/internal/sql/sqltext"
	"scaup/internal/table"
)

const maxEachRows = 500

// RunEach is Run for each row of a relation, whose columns are set as variables meanwhile.
// They are real variables, so that a view which reads one with getvariable follows the row too.
func RunEach(ctx context.Context, env Env, source, relation string) (_ Report, err error) {
	blocks, err := parse(source)
	if err != nil {
		return Report{}, err
	}
	rows, err := env.DB.Query(ctx, fmt.Sprintf("FROM %s LIMIT %d", relation, maxEachRows+1))
	if err != nil {
		return Report{}, err
	}
	if len(rows.Cells) > maxEachRows {
		return Report{}, fmt.Errorf("--each repeats a report at most %d times, and %s has more rows. Give it a table of the distinct values", maxEachRows, relation)
	}
	restore, err := saveVariables(duck.WithoutLineage(ctx), env.DB, rows.Columns)
	defer func() { err = errors.Join(err, restore()) }()
	if err != nil {
		return Report{}, err
	}
	all := &results{outdated: []Outdated{}, loaded: map[int]bool{}}
	for i, row := range rows.Cells {
		r := newRun(env, source, all)
		r.repeated, r.anchor = true, answer.Anchor(source, fmt.Sprint(i))
		if err := setVariables(duck.WithoutLineage(ctx), env.DB, rows.Columns, row); err != nil {
			return Report{}, err
		}
		if err := r.blocks(ctx, blocks); err != nil {
			return Report{}, fmt.Errorf("%w\nThis was for row %d of %s, where %s is %.80s", err, i+1, relation, rows.Columns[0].Name, row[0].TextOrNull())
		}
	}
	if len(rows.Cells) == 0 {
		newRun(env, source, all).showEmpty("There is nothing to report.")
	}
	return all.finish(env)
}

func setVariables(ctx context.Context, db *duck.DB, columns []table.Column, row []table.Cell) error {
	for i, column := range columns {
		value := constant(formula.Value{Cell: row[i], Column: column})
		if err := db.Exec(ctx, "SET VARIABLE "+sqltext.Ident(column.Name)+" = "+value); err != nil {
			return err
		}
	}
	return nil
}

// saveVariables returns a function that puts the variables of these names back as they are now, even after an error.
func saveVariables(ctx context.Context, db *duck.DB, columns []table.Column) (restore func() error, err error) {
	var undo []string
	restore = func() error {
		if len(undo) == 0 {
			return nil
		}
		return db.Exec(context.WithoutCancel(ctx), strings.Join(undo, "; "))
	}
	variables, err := db.Variables(ctx)
	if err != nil {
		return restore, err
	}
	// A copy inside DuckDB keeps a value of any type exactly.
	copyOf := func(to, from string) string {
		return "SET VARIABLE " + sqltext.Ident(to) + " = getvariable(" + sqltext.Literal(from) + ")"
	}
	for _, column := range columns {
		if _, unset := variables.Lookup(column.Name); unset != nil {
			undo = append(undo, "RESET VARIABLE "+sqltext.Ident(column.Name))
			continue
		}
		saved := "scaup saved " + column.Name
		if err := db.Exec(ctx, copyOf(saved, column.Name)); err != nil {
			return restore, err
		}
		undo = append(undo, copyOf(column.Name, saved), "RESET VARIABLE "+sqltext.Ident(saved))
	}
	return restore, nil
}
