package report

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"scaup/display"
	"scaup/display/plot"
	"scaup/internal/answer"
	"scaup/internal/data/remote"
	"scaup/internal/data/report/formula"
	"scaup/internal/duck"
	"scaup/internal/table/cellfmt"
	"scaup/internal/text/lazy"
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

// run is one pass over a report's blocks.
type run struct {
	Env
	*results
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
	shown  []answer.Prose
	// repeated is set if the run is for one row of a relation.
	repeated bool
}

// results is what the runs of one cell have given so far.
type results struct {
	outputs  []display.Bundle
	outdated []Outdated
	// findings are stored only when the whole report has worked. findingsAt holds their places among the outputs.
	findings   []answer.Finding
	findingsAt []int
	// loaded holds the numbers of the load lines that need not run again for the next row.
	loaded map[int]bool
}

// Run returns a report's outputs: all of them, or an error that names the line.
func Run(ctx context.Context, env Env, source string) (Report, error) {
	blocks, err := parse(source)
	if err != nil {
		return Report{}, err
	}
	all := &results{outdated: []Outdated{}, loaded: map[int]bool{}}
	if err := newRun(env, source, all).blocks(ctx, blocks); err != nil {
		return Report{}, err
	}
	return all.finish(env)
}

func parse(source string) ([]block, error) {
	if strings.Count(source, "{{") > maxPlaceholders {
		return nil, fmt.Errorf("a report may hold %s placeholders. Split it over several cells", display.Thousands(maxPlaceholders))
	}
	return split(source)
}

func newRun(env Env, source string, all *results) *run {
	return &run{Env: env, results: all, picked: pickedNames(source), anchor: answer.Anchor(source)}
}

func (r *run) blocks(ctx context.Context, blocks []block) (err error) {
	r.scope = r.newScope(ctx)
	if r.variables, err = r.DB.Variables(ctx); err != nil {
		return err
	}
	// Loads come first and then queries, so prose may use a query that stands below it.
	for _, step := range []func(context.Context, block) error{r.checkSyntax, r.load, r.define, r.show} {
		for _, b := range blocks {
			if err := cmp.Or(ctx.Err(), atLine(b.line, step(ctx, b))); err != nil {
				return err
			}
		}
	}
	var sources []answer.Query
	for _, q := range r.queries {
		if q.result != nil && r.baseline != nil {
			sources = append(sources, r.describe(q))
		}
	}
	if len(sources) > 0 && len(r.outputs) > 0 {
		r.add(display.Sources(sources, r.shown...))
	}
	return nil
}

func (all *results) finish(env Env) (Report, error) {
	if len(all.outputs) == 0 {
		return Report{}, errors.New("this report shows nothing. Add prose, a chart, or {{name}} for the table of a query")
	}
	if len(all.findings) > 0 {
		kept, err := env.Keep(all.findings)
		if err != nil {
			return Report{}, err
		}
		for i, f := range kept {
			all.outputs[all.findingsAt[i]] = display.Finding(f)
		}
	}
	all.outputs[0].Data[MIME] = Report{Version: version, Outdated: all.outdated}
	return Report{Version: version, Outdated: all.outdated, Outputs: all.outputs}, nil
}

var pickedName = lazy.Regexp(`([\pL\d_]+)[ "]*\[|\([ "]*([\pL\d_]+)[ "]*\.`)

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
	case b.kind == formatBlock:
		return eachLine(b, r.declareFormat)
	default:
		return nil
	}
}

// declareFormat reads one line of a format block, which holds for this report alone.
func (r *run) declareFormat(line string, _ int) error {
	args, err := words.Split(line)
	if err == nil {
		r.Formats, err = r.Formats.Declare(args)
	}
	return err
}

func (r *run) load(ctx context.Context, b block) error {
	if b.kind != loadBlock {
		return nil
	}
	return eachLine(b, func(line string, number int) error {
		if r.loaded[number] {
			return nil
		}
		r.loaded[number] = !strings.Contains(line, "{{")
		return r.Load(ctx, line)
	})
}

// eachLine calls do for each line of a block that is neither blank nor a comment.
func eachLine(b block, do func(line string, number int) error) error {
	for i, line := range strings.Split(b.body, "\n") {
		if _, found, err := words.Next(line, 0); !found && err == nil {
			continue
		}
		if err := do(line, b.line+i); err != nil {
			return atLine(b.line+i, err)
		}
	}
	return nil
}
