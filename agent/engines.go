package agent

import (
	"context"
	"fmt"
	"strings"

	"scaup/internal/data/remote"
	"scaup/internal/duck"
	"scaup/internal/llm"
)

// engineList names each remote engine's dialect and, within budget, its tables.
func (t *Turn) engineList(ctx context.Context, budget int) string {
	list := "# Remote engines\nOnly query_remote reaches these tables. It cannot read the DuckDB tables."
	for _, engine := range t.Engines.All() {
		list += fmt.Sprintf("\nEngine %s speaks %s.\n", engine.Name, engine.Dialect.Name)
		tables, err := engine.Tables(ctx, false)
		if err != nil {
			list += "It cannot be reached now."
			continue
		}
		list += AsData(remoteTables(tables, budget/len(t.Engines.All())))
	}
	return list
}

// remoteTables gives names and columns, or names alone if that would take more than budget.
func remoteTables(tables []duck.Relation, budget int) string {
	var names, lines []string
	for _, table := range tables {
		names, lines = append(names, table.SQL), append(lines, remote.Signature(table))
	}
	if whole := strings.Join(lines, "\n"); llm.EstimateTokens(whole) <= budget {
		return whole
	}
	return "list_tables gives a table's columns.\n" + clip(strings.Join(names, ", "), budget)
}
