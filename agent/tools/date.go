package tools

import (
	"context"
	"fmt"
	"time"

	"scaup/agent"
	"scaup/agent/tools/internal/dates"
)

var resolveDate = agent.Tool{
	Name:        "resolve_date",
	Description: "Turn a phrase such as 'last quarter' or '3 weeks ago' into exact dates.",
	Default:     agent.Allow, ReadOnly: true,
	Handler: agent.Func(runResolveDate),
}

type resolveDateArgs struct {
	Expression    string `json:"expression"`
	ReferenceDate string `json:"reference_date,omitempty" jsonschema:"YYYY-MM-DD, if not today"`
}

func runResolveDate(_ context.Context, t *agent.Turn, a resolveDateArgs) (agent.Result, error) {
	today := t.Now
	if a.ReferenceDate != "" {
		var err error
		if today, err = time.Parse(time.DateOnly, a.ReferenceDate); err != nil {
			return agent.Result{}, fmt.Errorf("reference_date %q is not a date of the form YYYY-MM-DD", a.ReferenceDate)
		}
	}
	span, err := dates.Resolve(a.Expression, today)
	if err != nil {
		return agent.Result{}, err
	}
	const layout = "Monday " + time.DateOnly
	days := span.First.Format(layout)
	if !span.Last.Equal(span.First) {
		days += " to " + span.Last.Format(layout)
	}
	t.Progress(days)
	return agent.Textf("%s. In SQL: x >= DATE '%s' AND x < DATE '%s'", days,
		span.First.Format(time.DateOnly), span.Last.AddDate(0, 0, 1).Format(time.DateOnly)), nil
}
