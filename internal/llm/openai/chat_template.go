package openai

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"scaup/internal/llm"
)

// callsAsText rewrites a conversation for a chat template that prints only each message's content, as SmolLM3's does.
// Otherwise the model sees an empty turn of its own, and then rows from a query that it cannot know.
// The tags are the ones that such models are trained on. The roles alternate, which some templates require.
func callsAsText(messages []llm.Message) (plain []llm.Message) {
	for _, m := range messages {
		for _, call := range m.ToolCalls {
			m.Text = strings.TrimSpace(m.Text + "\n" + callText(strconv.Quote(call.Name), call.Arguments))
		}
		if m.ToolCalls = nil; m.Role == llm.RoleTool {
			m.Role, m.Text = llm.RoleUser, "<tool_response>\n"+m.Text+"\n</tool_response>"
		}
		if n := len(plain); n > 0 && m.Role == llm.RoleUser && plain[n-1].Role == llm.RoleUser {
			plain[n-1].Text += "\n" + m.Text
			plain[n-1].Images = slices.Concat(plain[n-1].Images, m.Images)
			continue
		}
		plain = append(plain, m)
	}
	return plain
}

func callText(name, arguments string) string {
	return fmt.Sprintf("<tool_call>\n{\"name\": %s, \"arguments\": %s}\n</tool_call>", name, arguments)
}

// toolsAsText moves the tools into the system prompt, for a template that has no place for them.
func toolsAsText(req llm.Request) llm.Request {
	if len(req.Tools) == 0 {
		return req
	}
	req.System += "\n\n# Tools"
	for _, tool := range req.Tools {
		req.System += fmt.Sprintf("\n- %s: %s Arguments: %s", tool.Name, tool.Description, tool.Schema)
	}
	req.System += "\nTo call one, reply in this form and wait for its result:\n" + callText(`"NAME"`, "{...}")
	req.Tools = nil
	return req
}
