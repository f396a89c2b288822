package report

import (
	"context"
	"fmt"

	"scaup/internal/data/remote"
	"scaup/internal/data/report/formula"
	"scaup/internal/duck"
)

// engineOf takes --on ENGINE from the end of a query's fence.
func engineOf(args []string) (engine string, rest []string) {
	if len(args) == 3 && args[1] == "--on" {
		return args[2], args[:1]
	}
	return "", args
}

// fetch runs a query on its engine, once, and returns local SQL that reads its rows.
func (r *run) fetch(ctx context.Context, name string, b block) (string, error) {
	engine, err := r.Engines.Find(name)
	if err != nil {
		return "", err
	}
	values := duck.Variables{}
	sql, err := r.bindValues(b, func(v formula.Value) string {
		parameter := fmt.Sprintf("report_value_%d", len(values))
		values[parameter] = duck.Variable{Text: v.Text, Type: v.Column.Type, Null: v.Null}
		return "$" + parameter
	})
	if err != nil {
		return "", err
	}
	table, err := engine.Fetch(ctx, r.DB, remote.Statement{SQL: sql, Values: values}, maxPickedRows)
	if err != nil {
		return "", err
	}
	source, err := r.DB.Source(table.ID)
	if err != nil {
		return "", fmt.Errorf("a report takes at most %d rows from an engine. Aggregate there, or store them with %%%%sql --on %s --save NAME", maxPickedRows, name)
	}
	return source.Query, nil
}
