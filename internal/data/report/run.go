package report

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"scaup/display"
	"scaup/display/plot"
	"scaup/internal/answer"
	"scaup/internal/data/chart"
	"scaup/internal/data/remote"
	"scaup/internal/duck"
	"scaup/internal/sql/sqltext"
	"scaup/internal/table/cellfmt"
	"scaup/internal/text/words"
)

// Env is what a report runs on.
type Env struct {
	DB      *duck.DB
	Engines *remote.Engines
	// TableRows is how many rows a table shows.
	TableRows int
	// Formats and Colors are the notebook's.
	Formats cellfmt.Set
	Colors  *plot.Colors
	// Load runs %load with the rest of its line.
	Load func(ctx context.Context, line string) error
	// Keep stores a finding and returns it with its id.
	Keep func(answer.Finding) (answer.Finding, error)
}

type run struct {
	Env
	variables duck.Variables
	queries   []*query
	// picked holds, in lower case, the names after which a row is picked.
	picked map[string]bool
	// outputs are drawn only when the whole report has worked, so that a failed one stores no finding.
	outputs []func() (display.Bundle, error)
}

// Run returns a report's outputs: all of them, or an error that names the line.
func Run(ctx context.Context, env Env, source string) ([]display.Bundle, error) {
	if strings.Count(source, "{{") > maxPlaceholders {
		return nil, fmt.Errorf("a report may hold %s placeholders. Split it over several cells", display.Thousands(maxPlaceholders))
	}
	blocks, err := split(source)
	if err != nil {
		return nil, err
	}
	r := &run{Env: env, picked: pickedNames(source)}
	if r.variables, err = env.DB.Variables(ctx); err != nil {
		return nil, err
	}
	// Loads come first and then queries, so prose may use a query that stands below it.
	for _, step := range []func(context.Context, block) error{checkSyntax, r.load, r.define, r.show} {
		for _, b := range blocks {
			if err := step(ctx, b); err != nil {
				return nil, atLine(b.line, err)
			}
		}
	}
	if len(r.outputs) == 0 {
		return nil, errors.New("this report shows nothing. Add prose, a chart, or {{name}} for the table of a query")
	}
	bundles := make([]display.Bundle, len(r.outputs))
	for i, output := range r.outputs {
		if bundles[i], err = output(); err != nil {
			return nil, err
		}
	}
	return bundles, nil
}

// pickedNames finds each name before a bracket. One too many only fetches more rows than needed.
func pickedNames(source string) map[string]bool {
	names := map[string]bool{}
	for before := range strings.SplitSeq(source, "[") {
		before = strings.TrimRight(before, ` "`)
		names[strings.ToLower(before[len(strings.TrimRightFunc(before, isNamePart)):])] = true
	}
	return names
}

func checkSyntax(_ context.Context, b block) error {
	switch {
	case b.kind == proseBlock || b.kind == findingBlock:
		_, err := pieces(b)
		return err
	case b.kind != sqlBlock && len(b.args) > 0:
		return atLine(b.line-1, fmt.Errorf("nothing may follow ```%s. Put %q on the next line", b.kind, strings.Join(b.args, " ")))
	default:
		return nil
	}
}

func (r *run) load(ctx context.Context, b block) error {
	if b.kind != loadBlock {
		return nil
	}
	for i, line := range strings.Split(b.body, "\n") {
		if _, found, err := words.Next(line, 0); !found && err == nil {
			continue
		}
		if err := r.Load(ctx, line); err != nil {
			return atLine(b.line+i, err)
		}
	}
	return nil
}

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
		args[i] = prose.Text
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

func (r *run) add(b display.Bundle) {
	r.outputs = append(r.outputs, func() (display.Bundle, error) { return b, nil })
}

func (r *run) showProse(ctx context.Context, b block) error {
	all, err := pieces(b)
	if err != nil {
		return err
	}
	var prose proseBuilder
	flush := func() {
		if p := prose.finish(); strings.TrimSpace(p.Text) != "" {
			r.add(display.Prose(p, r.cited(p)))
		}
	}
	for _, p := range all {
		q := r.tableOf(p.value)
		if q != nil {
			p.value = nil
		}
		if err := r.write(ctx, &prose, p); err != nil {
			return err
		}
		if q != nil {
			flush()
			if err := r.showTable(ctx, q); err != nil {
				return err
			}
		}
	}
	flush()
	return nil
}

// tableOf returns the query whose table a placeholder asks for, or nil.
func (r *run) tableOf(p *Placeholder) *query {
	if p == nil || p.IsCell() || p.Count || p.Format != "" {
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
	f.Content, f.Numbers, f.Queries = prose.Text, prose.Numbers, r.cited(prose)
	r.outputs = append(r.outputs, func() (display.Bundle, error) {
		kept, err := r.Keep(f)
		return display.Finding(kept), err
	})
	return nil
}
