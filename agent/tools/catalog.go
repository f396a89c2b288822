package tools

import (
	"context"
	"fmt"
	"strings"

	"scaup/agent"
	"scaup/internal/llm"
)

var listTables = agent.Tool{
	Name:        "list_tables",
	Description: "List the tables and their columns.",
	Default:     agent.Allow, Core: true, ReadOnly: true,
	Handler: agent.Func(runListTables),
}

type listTablesArgs struct {
	Search string `json:"search,omitempty" jsonschema:"Words to look for"`
}

func runListTables(ctx context.Context, t *agent.Turn, a listTablesArgs) (agent.Result, error) {
	relations, err := t.Catalog.Relations(ctx, a.Search)
	switch {
	case err != nil:
		return agent.Result{}, err
	case len(relations) == 0 && a.Search != "":
		return agent.Textf("No table, column or comment has such a word. Try others, or no search."), nil
	case len(relations) == 0:
		return agent.Textf("There are no tables."), nil
	}
	var lines []string
	budget := t.ResultTokens() - footerTokens
	for i, r := range relations {
		line := fmt.Sprintf("%s(%s)", r.SQL, columnNames(ctx, t, r))
		if r.Comment != "" {
			line += " -- " + strings.Join(strings.Fields(r.Comment), " ")
		}
		if budget -= llm.EstimateTokens(line) + 1; budget < 0 && i > 0 {
			lines = append(lines, fmt.Sprintf("(%d more. Give search words to narrow the list.)", len(relations)-i))
			break
		}
		lines = append(lines, line)
	}
	return agent.Result{Text: strings.Join(lines, "\n")}, nil
}
