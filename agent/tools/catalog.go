package tools

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"scaup/agent"
	"scaup/display"
	"scaup/internal/data/describe"
	"scaup/internal/duck"
	"scaup/internal/llm"
	"scaup/internal/table"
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
	if err != nil {
		return agent.Result{}, err
	}
	remoteLines := remoteTableLines(ctx, t, a.Search)
	total := len(relations) + len(remoteLines)
	switch {
	case total == 0 && a.Search != "":
		return agent.Textf("No table, column or comment has such a word. Try others, or no search."), nil
	case total == 0:
		return agent.Textf("There are no tables."), nil
	}
	lineAt := func(i int) string {
		if i >= len(relations) {
			return remoteLines[i-len(relations)]
		}
		r := relations[i]
		return withComment(fmt.Sprintf("%s(%s)", r.SQL, columnNames(ctx, t, r)), r.Comment)
	}
	var lines []string
	budget := t.ResultTokens() - footerTokens
	for i := range total {
		line := lineAt(i)
		if budget -= llm.EstimateTokens(line) + 1; budget < 0 && i > 0 {
			lines = append(lines, fmt.Sprintf("(%d more. Give search words to narrow the list.)", total-i))
			break
		}
		lines = append(lines, line)
	}
	return agent.Result{Text: strings.Join(lines, "\n")}, nil
}

var describeData = agent.Tool{
	Name:        "describe_data",
	Description: "Get a table's columns with their ranges, missing shares and commonest values.",
	Default:     agent.Allow, Core: true, ReadOnly: true,
	Handler: agent.Func(runDescribeData),
}

type describeDataArgs struct {
	TableName string `json:"table_name"`
}

func runDescribeData(ctx context.Context, t *agent.Turn, a describeDataArgs) (agent.Result, error) {
	r, err := t.Catalog.Find(ctx, a.TableName)
	if err != nil {
		return agent.Result{}, err
	}
	// A view from an imported archive may read what the model must not.
	if err := t.DB.Guard(ctx, "FROM "+r.SQL); err != nil {
		return agent.Result{}, err
	}
	profile, err := duck.Bounded(ctx, func(ctx context.Context) (*table.Profile, error) {
		return describe.Relation(ctx, t.DB, "FROM "+r.SQL)
	})
	if err != nil {
		return agent.Result{}, err
	}
	t.Evidence.AddOverview(r.SQL, profile)
	lines := []string{withComment(r.SQL+": "+display.Count(profile.Rows, "row"), r.Comment)}
	comments := map[string]string{}
	for _, c := range r.Columns {
		comments[c.Name] = c.Comment
	}
	for _, c := range profile.Columns {
		facts := []string{display.DistinctText(c) + " distinct", display.RangeText(c), display.TopText(c, profile.Rows)}
		if c.Missing > 0 {
			facts = append(facts, display.Share(c.Missing, profile.Rows)+" NULL")
		}
		facts = slices.DeleteFunc(facts, func(fact string) bool { return fact == "" })
		lines = append(lines, withComment(fmt.Sprintf("%s %s: %s", t.DB.Quote(ctx, c.Name), c.Type, strings.Join(facts, "; ")), comments[c.Name]))
	}
	return agent.Result{Text: strings.Join(lines, "\n")}, nil
}

// withComment adds a comment from the catalog, which holds a business definition.
func withComment(line, comment string) string {
	if comment == "" {
		return line
	}
	return line + " -- " + strings.Join(strings.Fields(comment), " ")
}
