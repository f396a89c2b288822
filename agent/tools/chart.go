package tools

import (
	"context"

	"scaup/agent"
	"scaup/display/plot"
	"scaup/internal/data/chart"
	"scaup/internal/text/words"
)

var createChart = agent.Tool{
	Name:        "create_chart",
	Description: "Show the user a chart of one SELECT. x, y, color and facet name its columns.",
	Default:     agent.Allow, Core: true,
	Handler: agent.Func(runCreateChart),
}

type chartArgs struct {
	SQL   string `json:"sql"`
	Kind  string `json:"kind" enum:"bar,line,area,scatter,histogram,box,heatmap,pie"`
	X     string `json:"x" jsonschema:"the category or position"`
	Y     string `json:"y,omitempty" jsonschema:"the value"`
	Color string `json:"color,omitempty" jsonschema:"column of series; a heatmap's value"`
	Facet string `json:"facet,omitempty"`
	Title string `json:"title,omitempty"`
}

func runCreateChart(ctx context.Context, t *agent.Turn, a chartArgs) (agent.Result, error) {
	spec := chart.Spec{Kind: plot.Kind(a.Kind), X: a.X, Y: a.Y, Color: a.Color, Facet: a.Facet, Title: a.Title}
	bundle, err := chart.DrawGuarded(ctx, t.DB, a.SQL, spec, chart.Options{Formats: t.Formats, Colors: t.Colors})
	if err != nil {
		return agent.Result{}, withColumns(ctx, t, a.SQL, err)
	}
	// The model reads the chart's first values, and may quote them.
	rows, err := t.DB.Guarded(ctx, a.SQL, maxResultRows)
	if err != nil {
		return agent.Result{}, err
	}
	t.Evidence.AddQuery(a.SQL, rows.Table)
	t.Out.Show(bundle)
	t.Evidence.AddChart(a.SQL, func(relation string) string {
		spec.Relation = relation
		return words.Join(spec.Words())
	})
	return agent.Textf("The user now sees this chart.\n%s", bundle.Data["text/plain"]), nil
}
