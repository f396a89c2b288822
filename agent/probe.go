package agent

import (
	"context"
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"

	"scaup/display"
	"scaup/internal/llm"
)

// leastWindow holds the instructions, the core tools, a few tables and one result.
const leastWindow = 4096

// Probe plays one tiny tool loop, which holds none of the user's data, and explains what would stop the agent.
func Probe(ctx context.Context, model llm.Model) error {
	req := llm.Prompt("You are a data analyst. Get every number by calling query_sql.", "How many rows does the table probe have?")
	req.Tools = []llm.ToolSpec{{
		Name: queryToolName, Description: "Run one DuckDB SELECT and get its rows.",
		Schema: []byte(`{"type":"object","properties":{"sql":{"type":"string"}},"required":["sql"]}`),
	}}
	// No model can guess it, so an answer that holds it has read the result.
	count := strconv.Itoa(101 + rand.IntN(899))
	const mostRounds = 4
	for round := range mostRounds {
		reply, err := model.Chat(ctx, req, nil)
		if err != nil {
			return err
		}
		m, info := withCallsInText(reply.Message, func(name string) bool { return name == queryToolName }), model.Info()
		switch {
		case info.ContextTokens < leastWindow:
			return fmt.Errorf("model %s has a context window of %s tokens, which is too small: the agent needs %s.\n"+
				"Load it with a larger window, or raise max_context_tokens",
				info.Name, display.Thousands(info.ContextTokens), display.Thousands(leastWindow))
		case len(m.ToolCalls) == 0 && round == 0:
			return fmt.Errorf("model %s answered without calling the tool that it was offered.\n"+
				"Choose a model that is trained to call tools, and check that its server has tool support turned on", info.Name)
		case len(m.ToolCalls) == 0 && !strings.Contains(m.Text, count):
			return fmt.Errorf("model %s called the tool, but its answer lacks the result.\n"+
				"Its chat template may drop the results of tools. Update the server, or choose another model", info.Name)
		case len(m.ToolCalls) == 0:
			return nil
		}
		req.Messages = append(req.Messages, m)
		for _, c := range m.ToolCalls {
			req.Messages = append(req.Messages, llm.Message{Role: llm.RoleTool, CallID: c.ID, ToolName: c.Name, Text: "row_count\n" + count})
		}
	}
	return fmt.Errorf("model %s called the tool in %d rounds and never answered.\n"+
		"Its chat template may drop earlier calls. Update the server, or choose another model", model.Info().Name, mostRounds)
}
