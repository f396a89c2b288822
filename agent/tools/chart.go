package tools

import (
	"context"
	"fmt"
	"strings"

	"scaup/agent"
	"scaup/display"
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

	Line   string `json:"line,omitempty" jsonschema:"column over the bars"`
	Size   string `json:"size,omitempty" jsonschema:"column"`
	Band   string `json:"band,omitempty" jsonschema:"low,high columns"`
	Rule   string `json:"rule,omitempty" jsonschema:"reference value"`
	Trend  bool   `json:"trend,omitempty"`
	Labels bool   `json:"labels,omitempty"`
	Log    string `json:"log,omitempty" enum:"x,y,xy"`
	Stack  string `json:"stack,omitempty" enum:"percent,total,none"`
	XTitle string `json:"x_title,omitempty"`
	YTitle string `json:"y_title,omitempty"`
}

// spec has no file to save to: a model's chart is only shown.
func (a chartArgs) spec() chart.Spec {
	spec := chart.Spec{
		Kind: plot.Kind(a.Kind), X: a.X, Y: a.Y, Color: a.Color, Facet: a.Facet, Title: a.Title, XTitle: a.XTitle, YTitle: a.YTitle,
		Line: a.Line, Size: a.Size, Band: a.Band, Trend: a.Trend, Labels: a.Labels, Log: a.Log, Stack: a.Stack,
	}
	if a.Rule != "" {
		spec.Rules = []string{a.Rule}
	}
	return spec
}

func runCreateChart(ctx context.Context, t *agent.Turn, a chartArgs) (agent.Result, error) {
	// The model reads the chart's first values, and may quote them, in its title too.
	rows, err := t.DB.Guarded(ctx, a.SQL, maxResultRows)
	if err != nil {
		return agent.Result{}, withColumns(ctx, t, a.SQL, err)
	}
	id := t.Evidence.AddQuery(a.SQL, rows.Table)
	title := t.Evidence.Check(ctx, strings.Join(strings.Fields(a.Title), " "))
	if retry, doubted := sendBack(t, "chart", title); doubted {
		return retry, nil
	}
	spec := a.spec()
	spec.Title = display.MarkedTitle(title)
	bundle, err := chart.DrawGuarded(ctx, t.DB, a.SQL, spec, chart.Options{Formats: t.Formats, Colors: t.Colors})
	if err != nil {
		return agent.Result{}, withColumns(ctx, t, a.SQL, err)
	}
	t.Out.Show(bundle)
	t.Evidence.AddChart(a.SQL, title, func(relation string) string {
		spec.Relation, spec.Title = relation, title.Text
		return words.Join(spec.Words())
	})
	facts, advice := doubtQuery(ctx, t, id, a.SQL, rows.Table)
	return agent.Result{Text: fmt.Sprintf("The user now sees this chart of %s.\n%s%s", id, bundle.Data["text/plain"], facts), Advice: advice}, nil
}
