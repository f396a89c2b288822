package tools

import (
	"context"
	"fmt"

	"scaup/agent"
	"scaup/agent/tools/internal/window"
	"scaup/display"
)

var analyzeData = agent.Tool{
	Name:        "analyze_data",
	Description: "Have a model read every row of a table. Slow: only for what SQL cannot judge, such as free text.",
	Default:     agent.Ask,
	Available:   hasModel,
	Handler:     agent.Func(runAnalysis[analyzeDataArgs]),
}

var analyzeText = agent.Tool{
	Name:        "analyze_text",
	Description: "Have a model read the whole of a long document. Slow: try grep_text first.",
	Default:     agent.Ask,
	Available:   hasModel, Offered: hasDocuments,
	Handler: agent.Func(runAnalysis[analyzeTextArgs]),
}

type analyzeDataArgs struct {
	Prompt string `json:"prompt" jsonschema:"What to look for"`
	Table  string `json:"table"`
}

func (a analyzeDataArgs) subject(ctx context.Context, t *agent.Turn) (subject, error) {
	relation, err := t.Catalog.Find(ctx, a.Table)
	if err != nil {
		return subject{}, err
	}
	table := window.Table{DB: t.DB, Relation: relation}
	if err := table.CheckSize(ctx); err != nil {
		return subject{}, err
	}
	return subject{
		tool: "analyze_data", task: a.Prompt, name: relation.SQL, unit: "row", source: table,
		heading: "Columns: " + columnNames(ctx, t, relation) + "\n",
		sql:     table.SQL,
	}, nil
}

// Detail states the number of model calls.
func (a analyzeDataArgs) Detail(ctx context.Context, t *agent.Turn) (string, error) {
	return analysisCost(ctx, t, a)
}

type analyzeTextArgs struct {
	Object      string `json:"object"`
	Perspective string `json:"perspective" jsonschema:"What to look for"`
}

func (a analyzeTextArgs) subject(_ context.Context, t *agent.Turn) (subject, error) {
	o, text, err := readDocument(t, a.Object)
	return subject{tool: "analyze_text", task: a.Perspective, name: o.Name, unit: "line", source: window.Document(text)}, err
}

// Detail states the number of model calls.
func (a analyzeTextArgs) Detail(ctx context.Context, t *agent.Turn) (string, error) {
	return analysisCost(ctx, t, a)
}

// subject is what an analysis reads, and what for.
type subject struct {
	tool, task string
	name, unit string
	source     window.Source
	// heading stands above each window.
	heading string
	// sql gives the query for a run of rows. It is nil for a document.
	sql func(from, count int) string
}

type analysisArgs interface {
	subject(context.Context, *agent.Turn) (subject, error)
}

func analysisCost(ctx context.Context, t *agent.Turn, args analysisArgs) (string, error) {
	w, err := planWalk(ctx, t, args)
	if err != nil {
		return "", err
	}
	return fmt.Sprintf("This sends all %s of %s to %s, in %s.", display.Count(w.size(), w.unit), w.name,
		t.Model.Info().Name, display.Count(len(w.windows), "call")), nil
}

func runAnalysis[A analysisArgs](ctx context.Context, t *agent.Turn, args A) (agent.Result, error) {
	w, err := planWalk(ctx, t, args)
	if err != nil {
		return agent.Result{}, err
	}
	return w.run(ctx)
}
