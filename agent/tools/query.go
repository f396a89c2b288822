package tools

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"scaup/agent"
	"scaup/agent/claims/querycheck"
	"scaup/display"
	"scaup/internal/llm"
	"scaup/internal/sql"
	"scaup/internal/table"
)

const (
	maxResultRows = 100
	// footerTokens is kept free for the line after a result that says how large it is, and what was left out.
	footerTokens = 60
)

// These are the two ways in which a wrong query most often runs without an error.
const (
	checkEmpty   = "Nothing matched. Say in one sentence which filter or join to correct, then run that query. If they are right, answer that there are none."
	checkRepeats = "Some rows are repeated. If the join matched a row several times and each is wanted once, run the query again with DISTINCT."
)

var querySQL = agent.Tool{
	Name:        "query_sql",
	Description: "Run one DuckDB SELECT and get its rows.",
	Default:     agent.Allow, Core: true, ReadOnly: true,
	Handler: agent.Func(runQuerySQL),
}

type queryArgs struct {
	SQL string `json:"sql"`
}

func runQuerySQL(ctx context.Context, t *agent.Turn, a queryArgs) (agent.Result, error) {
	result, err := t.DB.Guarded(ctx, a.SQL, t.ResultRows())
	if err != nil {
		return agent.Result{}, withColumns(ctx, t, a.SQL, err)
	}
	text, shown := rowsText(result.Table, t.ResultTokens()-footerTokens)
	id := t.Evidence.AddQuery(a.SQL, shown)
	note := footer(t, id, shown)
	facts, advice := doubtQuery(ctx, t, id, a.SQL, shown)
	if facts == "" {
		facts, advice = hint(ctx, t, sql.Analyze(a.SQL), shown)
	}
	return agent.Result{Text: text + facts, Note: note, Advice: advice}, nil
}

// hint helps with a result that is empty or has repeated rows.
func hint(ctx context.Context, t *agent.Turn, statement *sql.Statement, shown *table.Table) (facts, advice string) {
	switch joins := statement.Scope().Joins(); {
	case foundNothing(shown):
		if facts = whyEmpty(ctx, t, statement); facts != "" || joins && len(shown.Cells) == 0 {
			return facts, checkEmpty
		}
	case joins && repeatsRows(shown):
		return "", checkRepeats
	}
	return "", ""
}

// doubtQuery probes a query for faults that raise no error. It records them for the reader, and words them for the model.
func doubtQuery(ctx context.Context, t *agent.Turn, id, query string, result *table.Table) (facts, advice string) {
	doubts := querycheck.Check(ctx, t.DB, query, result)
	t.Evidence.AddDoubts(id, doubts)
	for _, d := range doubts {
		facts, advice = facts+"\nWarning: "+d.Text, advice+d.Advice+" "
	}
	if len(doubts) == 0 {
		return "", ""
	}
	return facts, advice + "If the query is right as it is, say so in the answer. Otherwise the reader is shown this warning."
}

// footer names a result and tells its size, to the user as well.
func footer(t *agent.Turn, id string, shown *table.Table) string {
	total := display.Count(shown.Rows, "row")
	if !shown.Exact {
		total = "at least " + total
	}
	t.Progress(total)
	// A small model takes the number of rows shown for a finding, so that is left out.
	if !shown.Whole() {
		return fmt.Sprintf("(%s: only the first of %s. Aggregate in SQL to cover them all.)", id, total)
	}
	return fmt.Sprintf("(%s: %s)", id, total)
}

// rowsText writes as many rows as fit in budget tokens, and returns the table cut to those.
func rowsText(result *table.Table, budget int) (string, *table.Table) {
	const leastLength = 100
	length := max(leastLength, 2*budget/max(1, len(result.Cells)*len(result.Columns)))
	fields := make([]string, len(result.Columns))
	for i, column := range result.Columns {
		fields[i] = cellText(table.Cell{Text: column.Name}, leastLength)
	}
	text := strings.Join(fields, " | ") + "\n"
	budget -= llm.EstimateTokens(text)
	shown := *result
	shown.Arrow = nil
	for n, row := range result.Cells {
		for i, cell := range row {
			fields[i] = cellText(cell, length)
		}
		line := strings.Join(fields, " | ") + "\n"
		if budget -= llm.EstimateTokens(line); budget < 0 && n > 0 {
			shown.Cells = result.Cells[:n]
			break
		}
		text += line
	}
	return strings.TrimSuffix(text, "\n"), &shown
}

// cellText quotes a value that could be taken for NULL, for two values or for two rows.
func cellText(cell table.Cell, length int) string {
	if cell.Null {
		return "NULL"
	}
	text, mark := cell.Text, ""
	if len(text) > length {
		text, mark = strings.ToValidUTF8(text[:length], ""), table.CutMark
	}
	if text == "" || text == "NULL" || text != strings.TrimSpace(text) || strings.ContainsAny(text, "|\n\r") {
		text = strconv.Quote(text)
	}
	return text + mark
}

// foundNothing is true of no rows, and of the one row that an aggregate makes of none.
func foundNothing(result *table.Table) bool {
	return len(result.Cells) == 0 || len(result.Cells) == 1 &&
		!slices.ContainsFunc(result.Cells[0], func(c table.Cell) bool { return !c.Null && c.Text != "0" })
}

func repeatsRows(result *table.Table) bool {
	for i, row := range result.Cells {
		if slices.ContainsFunc(result.Cells[:i], func(earlier []table.Cell) bool { return slices.Equal(earlier, row) }) {
			return true
		}
	}
	return false
}
