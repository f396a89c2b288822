package chart

import (
	"context"
	"errors"

	"scaup/display"
)

// DB runs the queries behind a chart.
type DB interface {
	// Columns describes a query's result without running it.
	Columns(ctx context.Context, query string) ([]display.Column, error)
	// Query returns every row.
	Query(ctx context.Context, sql string, args ...any) (*display.Table, error)
}

// Draw charts the rows of the query source.
func Draw(_ context.Context, _ DB, _ string, _ Spec) (display.Bundle, error) {
	return display.Bundle{}, errors.New("charts cannot be drawn yet")
}
