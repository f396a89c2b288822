package tools

import (
	"context"

	"scaup/agent"
	"scaup/internal/data/remote"
)

// The guard cannot parse these dialects, so the user is asked.
var queryRemote = agent.Tool{
	Name:        "query_remote",
	Description: "Run one SELECT on a remote engine, in its dialect. Aggregate there: only a few rows come back.",
	Default:     agent.Ask, Core: true,
	Offered: func(t *agent.Turn) bool { return len(t.Engines.All()) > 0 },
	Handler: agent.Func(runQueryRemote),
}

type remoteArgs struct {
	Engine string `json:"engine"`
	SQL    string `json:"sql"`
}

func runQueryRemote(ctx context.Context, t *agent.Turn, a remoteArgs) (agent.Result, error) {
	engine, err := t.Engines.Find(a.Engine)
	if err != nil {
		return agent.Result{}, err
	}
	table, err := engine.Fetch(ctx, t.DB, remote.Statement{SQL: a.SQL}, t.ResultRows())
	if err != nil {
		return agent.Result{}, err
	}
	text, shown := rowsText(table, t.ResultTokens()-footerTokens)
	return agent.Result{Text: text + footer(t, t.Evidence.AddRemoteQuery(engine.Name, a.SQL, shown), shown)}, nil
}
