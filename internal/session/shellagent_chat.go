package session

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"scaup/internal/llm"
)

type shellAgentChat struct {
	Title   string             `json:"title"`
	Private bool               `json:"private"`
	Records []shellAgentRecord `json:"records"`
}

type shellAgentRecord struct {
	Time      time.Time      `json:"timestamp"`
	Role      string         `json:"role"`
	Content   string         `json:"content"`
	ToolCalls []llm.ToolCall `json:"tool_calls"`
	CallID    string         `json:"tool_call_id"`
	Images    []string       `json:"object_ids"`
	Documents []string       `json:"document_ids"`
}

// turns starts a turn at each message of the user's. Providers refuse a call without its result and
// a result without its call, so only whole pairs are kept.
func (c shellAgentChat) turns(newIDs map[string]string) []Turn {
	var pairs []string
	for old, id := range newIDs {
		pairs = append(pairs, "object:"+old, "object:"+id)
	}
	relink := strings.NewReplacer(pairs...)

	var turns []Turn
	for i, r := range c.Records {
		text := relink.Replace(r.Content)
		switch last := len(turns) - 1; {
		case r.Role == "user":
			message := llm.Message{Role: llm.RoleUser, Text: cmp.Or(text, "(no text)")}
			for _, old := range slices.Concat(r.Images, r.Documents) {
				if id := newIDs[old]; id != "" {
					message.Text += "\nAttached: object " + id
				}
			}
			turns = append(turns, Turn{Time: r.Time, Question: text, Messages: []llm.Message{message}})
		case r.Role == "assistant" && last >= 0:
			turns[last].Messages = append(turns[last].Messages, c.withResults(i, text)...)
		}
	}
	return turns
}

// withResults returns the assistant's message at position i, followed by the results of its calls.
func (c shellAgentChat) withResults(i int, text string) []llm.Message {
	results := map[string][]string{}
	for _, r := range c.Records[i+1:] {
		if r.Role == "user" || r.Role == "assistant" {
			break
		}
		if r.Role == "tool" {
			results[r.CallID] = append(results[r.CallID], r.Content)
		}
	}
	messages := []llm.Message{{Role: llm.RoleAssistant, Text: text}}
	for n, call := range c.Records[i].ToolCalls {
		waiting := results[call.ID]
		if len(waiting) == 0 {
			continue
		}
		results[call.ID] = waiting[1:]
		// Its ids may be empty or repeated, and some providers refuse a hyphen in a name.
		call.ID, call.Name = fmt.Sprintf("imported_%d_%d", i, n), strings.ReplaceAll(call.Name, "-", "_")
		messages[0].ToolCalls = append(messages[0].ToolCalls, call)
		messages = append(messages, llm.Message{Role: llm.RoleTool, Text: waiting[0], CallID: call.ID, ToolName: call.Name})
	}
	if text == "" && len(messages) == 1 {
		return nil
	}
	return messages
}
