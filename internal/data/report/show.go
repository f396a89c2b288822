package report

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"scaup/display"
	"scaup/display/plot"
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
		if args[i], err = r.text(ctx, arg, line); err != nil {
			return nil, err
		}
	}
	return args, nil
}

// text fills in a title or a label. A picture may travel alone, so the text itself carries the marks.
func (r *run) text(ctx context.Context, text string, line int) (string, error) {
	prose, err := r.prose(ctx, block{body: text, line: line})
	return display.MarkedTitle(prose), err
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
		r.add(display.Note(b.body).ForReaders(display.Part{Note: b.body}))
	case tilesBlock:
		return r.showTiles(ctx, b)
	case tableBlock:
		return r.showTableBlock(ctx, b)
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
			queries := r.quoted(p)
			r.add(display.Prose(p, queries).ForReaders(display.Part{Prose: &p, Queries: queries}))
		}
	}
	for _, l := range all {
		if r.repeated && r.quotesEmpty(ctx, l) {
			if sentence := lineMarkers().FindString(l.pieces[0].markdown) + noData + "\n"; !bytes.HasSuffix(prose.text, []byte(sentence)) {
				prose.text = append(prose.text, sentence...)
			}
			continue
		}
		if err := r.writeLine(ctx, &prose, l, func(q *query) error { flush(); return r.showTable(ctx, q, tableSpec{}) }); err != nil {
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

func (r *run) showChart(ctx context.Context, b block) error {
	if r.baseline == nil && r.blockQuotesEmpty(ctx, b) {
		r.showEmpty(noData)
		return nil
	}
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
	if err != nil {
		return err
	}
	if picture, _ := plot.PictureOf(bundle.Data); picture.Empty {
		r.showEmpty(noDataFor(spec.Title))
	} else {
		r.add(bundle.ForReaders(display.Part{Queries: []answer.Query{{ID: spec.Relation, SQL: source}}}))
	}
	r.warnOutdated("chart", sound)
	return nil
}

// warnOutdated gives the reasons that a block's title or labels had no room for. sound counts the passages before it.
func (r *run) warnOutdated(what string, sound int) {
	for _, passage := range r.outdated[sound:] {
		text := "The " + what + "'s text is outdated: " + passage.Reason + "."
		r.add(display.Warning(text).ForReaders(display.Part{Warnings: []string{text}}))
	}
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
	if r.repeated && r.blockQuotesEmpty(ctx, b) {
		return nil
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
