package tools

import (
	"context"
	"slices"
	"strings"

	"scaup/agent"
	"scaup/internal/data/remote"
)

// It only reads, but it asks: a server holds more than the notebook chose to load, and a query costs it work.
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

// Detail spares the user a question about a statement that would be refused.
func (a remoteArgs) Detail(_ context.Context, t *agent.Turn) (string, error) {
	engine, err := t.Engines.Find(a.Engine)
	if err != nil {
		return "", err
	}
	return "", engine.CheckReadOnly(a.SQL)
}

// remoteTableLines lists the engines' tables that have any of the words in their name, columns or comment.
func remoteTableLines(ctx context.Context, t *agent.Turn, search string) (lines []string) {
	words := strings.Fields(strings.ToLower(search))
	for _, engine := range t.Engines.All() {
		// The prompt names an engine that cannot be reached.
		tables, _ := engine.Tables(ctx, false)
		var byColumn []string
		for _, table := range tables {
			line := withComment(remote.Signature(table), table.Comment)
			has := func(text string) bool {
				return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(strings.ToLower(text), word) })
			}
			if entry := "On " + engine.Name + ", for query_remote: " + line; len(words) == 0 || has(table.SQL) {
				lines = append(lines, entry)
			} else if has(line) {
				byColumn = append(byColumn, entry)
			}
		}
		lines = append(lines, byColumn...)
	}
	return lines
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
	return agent.Result{Text: text, Note: footer(t, t.Evidence.AddRemoteQuery(engine.Name, a.SQL, shown), shown)}, nil
}
