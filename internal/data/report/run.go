package report

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"sync"

	"scaup/display"
	"scaup/display/plot"
	"scaup/internal/answer"
	"scaup/internal/data/remote"
	"scaup/internal/data/report/formula"
	"scaup/internal/duck"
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
	// Keep stores findings and returns them with their ids.
	Keep func([]answer.Finding) ([]answer.Finding, error)
}

// MIME is the type of a report's JSON form, which its first output carries.
const MIME = "application/vnd.scaup.report+json"

const version = 1

// Outdated is a passage that the data no longer bears out.
type Outdated struct {
	// Text is the whole passage as plain text.
	Text   string `json:"text"`
	Reason string `json:"reason"`
}

// Report is what a run gives.
type Report struct {
	Version  int              `json:"version"`
	Outdated []Outdated       `json:"outdated"`
	Outputs  []display.Bundle `json:"-"`
}

type run struct {
	Env
	variables duck.Variables
	queries   []*query
	scope     *formula.Scope
	// baseline is nil unless the report was frozen.
	baseline *baseline
	// picked holds, in lower case, the names of the queries of which more than the first rows may be read.
	picked map[string]bool
	// anchor is particular to the report's text.
	anchor string
	// filled counts the values of repeated lines.
	filled int

	outputs  []display.Bundle
	shown    []answer.Prose
	outdated []Outdated
	// findings are stored only when the whole report has worked. findingsAt holds their places among the outputs.
	findings   []answer.Finding
	findingsAt []int
}

// Run returns a report's outputs: all of them, or an error that names the line.
func Run(ctx context.Context, env Env, source string) (Report, error) {
	if strings.Count(source, "{{") > maxPlaceholders {
		return Report{}, fmt.Errorf("a report may hold %s placeholders. Split it over several cells", display.Thousands(maxPlaceholders))
	}
	blocks, err := split(source)
	if err != nil {
		return Report{}, err
	}
	r := &run{Env: env, picked: pickedNames(source), anchor: answer.Anchor(source), outdated: []Outdated{}}
	r.scope = r.newScope(ctx)
	if r.variables, err = env.DB.Variables(ctx); err != nil {
		return Report{}, err
	}
	// Loads come first and then queries, so prose may use a query that stands below it.
	for _, step := range []func(context.Context, block) error{r.checkSyntax, r.load, r.define, r.show} {
		for _, b := range blocks {
			if err := cmp.Or(ctx.Err(), atLine(b.line, step(ctx, b))); err != nil {
				return Report{}, err
			}
		}
	}
	return r.finish()
}

func (r *run) finish() (Report, error) {
	if len(r.outputs) == 0 {
		return Report{}, errors.New("this report shows nothing. Add prose, a chart, or {{name}} for the table of a query")
	}
	if len(r.findings) > 0 {
		kept, err := r.Keep(r.findings)
		if err != nil {
			return Report{}, err
		}
		for i, f := range kept {
			r.outputs[r.findingsAt[i]] = display.Finding(f)
		}
	}
	var sources []answer.Query
	for _, q := range r.queries {
		if q.result != nil && r.baseline != nil {
			sources = append(sources, r.describe(q))
		}
	}
	if len(sources) > 0 {
		r.add(display.Sources(sources, r.shown...))
	}
	r.outputs[0].Data[MIME] = Report{Version: version, Outdated: r.outdated}
	return Report{Version: version, Outdated: r.outdated, Outputs: r.outputs}, nil
}

var pickedName = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`([\pL\d_]+)[ "]*\[|\([ "]*([\pL\d_]+)[ "]*\.`)
})

// pickedNames finds each name before a bracket or in a function. One too many only fetches more rows than needed.
func pickedNames(source string) map[string]bool {
	names := map[string]bool{}
	for _, m := range pickedName().FindAllStringSubmatch(source, -1) {
		names[strings.ToLower(m[1]+m[2])] = true
	}
	return names
}

func (r *run) checkSyntax(_ context.Context, b block) error {
	switch {
	case b.kind == proseBlock || b.kind == findingBlock:
		_, err := lines(b)
		return err
	case b.kind != sqlBlock && len(b.args) > 0:
		return atLine(b.line-1, fmt.Errorf("nothing may follow ```%s. Put %q on the next line", b.kind, strings.Join(b.args, " ")))
	case b.kind == baselineBlock:
		return r.readBaseline(b)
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
