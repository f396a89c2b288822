package report

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"scaup/display"
	"scaup/internal/answer"
	"scaup/internal/data/chart"
	"scaup/internal/data/report/formula"
	"scaup/internal/sql/sqltext"
	"scaup/internal/text/words"
)

// arguments splits a line into words before it fills in values, so a value is never more than one word.
func (r *run) arguments(ctx context.Context, text string, line int) ([]string, error) {
	args, err := words.Split(text)
	if err != nil {
		return nil, err
	}
	for i, arg := range args {
		prose, err := r.prose(ctx, block{body: arg, line: line})
		if err != nil {
			return nil, err
		}
		// A picture may travel alone, so its own text carries the marks.
		args[i] = prose.Text
		if len(prose.Warnings) > 0 || len(prose.Untraced()) > 0 {
			args[i] = display.MarkedTitle(prose)
		}
	}
	return args, nil
}

func (r *run) show(ctx context.Context, b block) error {
	switch b.kind {
	case proseBlock:
		return r.showProse(ctx, b)
	case chartBlock:
		return r.showChart(ctx, b)
	case findingBlock:
		return r.showFinding(ctx, b)
	case noteBlock:
		r.add(display.Note(b.body))
	}
	return nil
}

func (r *run) add(b display.Bundle) { r.outputs = append(r.outputs, b) }

func (r *run) showProse(ctx context.Context, b block) error {
	all, err := lines(b)
	if err != nil {
		return err
	}
	var prose proseBuilder
	flush := func() {
		if p := prose.finish(); strings.TrimSpace(p.Text) != "" || len(p.Warnings) > 0 {
			r.add(display.Prose(p, r.quoted(p)))
		}
	}
	for _, l := range all {
		if err := r.writeLine(ctx, &prose, l, func(q *query) error { flush(); return r.showTable(ctx, q) }); err != nil {
			return err
		}
	}
	flush()
	return nil
}

// tableOf returns the query whose table a placeholder asks for, or nil.
func (r *run) tableOf(p *formula.Placeholder) *query {
	if p == nil || !p.IsRef() || p.IsCell() || p.Format != "" {
		return nil
	}
	return r.find(p.Name)
}

func (r *run) showTable(ctx context.Context, q *query) error {
	result, err := r.result(ctx, q)
	if err != nil {
		return err
	}
	table := *result
	if len(table.Cells) > r.TableRows {
		table.Cells = table.Cells[:r.TableRows]
	}
	r.add(display.ReaderTable(&table, r.Formats))
	return nil
}

func (r *run) showChart(ctx context.Context, b block) error {
	sound := len(r.outdated)
	args, err := r.arguments(ctx, b.body, b.line)
	if err != nil {
		return err
	}
	spec, err := chart.Parse(args)
	if err != nil {
		return err
	}
	if spec.Relation == "" {
		return errors.New("a chart needs the name of a query, as in: bar top --x region --y total")
	}
	source, err := r.chartSource(ctx, spec.Relation)
	if err != nil {
		return err
	}
	// Only the report's own text may ask for a file: a value that reads --save does not.
	options := chart.Options{Formats: r.Formats, Colors: r.Colors, MaySave: strings.Contains(b.body, "--save")}
	bundle, err := chart.DrawGuarded(ctx, r.DB, source, spec, options)
	r.add(bundle)
	for _, title := range r.outdated[sound:] {
		r.add(display.Warning("The chart's text is outdated: " + title.Reason + "."))
	}
	return err
}

// chartSource takes a name that is no query of the report for a table of the session.
func (r *run) chartSource(ctx context.Context, name string) (string, error) {
	q, missing := r.need(name)
	if missing == nil {
		return sqltext.Trim(q.sql), nil
	}
	table := "FROM " + name
	if _, ok := sqltext.QualifiedName(name); !ok || r.DB.Guard(ctx, table) != nil {
		return "", missing
	}
	if _, err := r.DB.Columns(ctx, table); err != nil {
		return "", missing
	}
	return table, nil
}

func (r *run) showFinding(ctx context.Context, b block) error {
	f := answer.Finding{Severity: answer.Severities[0], Source: "report"}
	if len(b.args) > 0 {
		f.Severity, f.Tags = strings.ToLower(b.args[0]), b.args[1:]
	}
	if !slices.Contains(answer.Severities, f.Severity) {
		return atLine(b.line-1, fmt.Errorf("%q is not a severity. Use one of %s, and then any tags", f.Severity, strings.Join(answer.Severities, ", ")))
	}
	prose, err := r.prose(ctx, b)
	if err != nil {
		return err
	}
	if strings.TrimSpace(prose.Text) == "" {
		return errors.New("this finding is empty")
	}
	f.Content, f.Numbers, f.Warnings, f.Queries = prose.Text, prose.Numbers, prose.Warnings, r.quoted(prose)
	r.findings, r.findingsAt = append(r.findings, f), append(r.findingsAt, len(r.outputs))
	r.add(display.Bundle{})
	return nil
}
