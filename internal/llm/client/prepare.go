package client

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"scaup/internal/llm"
)

// prepare returns a copy of req that every server accepts, and the tools' own names by the names sent.
func prepare(req llm.Request) (llm.Request, map[string]string) {
	sent, own := renameTools(req.Tools)
	req.Tools = slices.Clone(req.Tools)
	for i := range req.Tools {
		req.Tools[i].Name = sent[req.Tools[i].Name]
	}
	req.Messages = moveToolImages(req.Messages)
	for i := range req.Messages {
		m := &req.Messages[i]
		m.ToolName = cmp.Or(sent[m.ToolName], sendableName(m.ToolName, ""))
		m.ToolCalls = slices.Clone(m.ToolCalls)
		for j := range m.ToolCalls {
			call := &m.ToolCalls[j]
			call.Name = cmp.Or(sent[call.Name], sendableName(call.Name, ""))
			// Servers refuse a whole conversation for one malformed call in its past.
			if !isObject(call.Arguments) {
				call.Arguments = "{}"
			}
		}
	}
	return req, own
}

// renameTools gives each tool a plain name of its own, since hyphens and dots break some models.
func renameTools(tools []llm.ToolSpec) (sent, own map[string]string) {
	sent, own = map[string]string{}, map[string]string{}
	for _, tool := range tools {
		if sendableName(tool.Name, "") == tool.Name {
			sent[tool.Name], own[tool.Name] = tool.Name, tool.Name
		}
	}
	for _, tool := range tools {
		name := sendableName(tool.Name, "")
		for n := 2; own[name] != "" && own[name] != tool.Name; n++ {
			name = sendableName(tool.Name, "_"+strconv.Itoa(n))
		}
		sent[tool.Name], own[name] = name, tool.Name
	}
	return sent, own
}

// sendableName keeps to every provider's rules: OpenAI takes 64 characters, and Gemini no digit first.
func sendableName(name, suffix string) string {
	const maxBytes = 64
	if name = PlainName(name); strings.IndexAny(name, "0123456789") == 0 {
		name = "_" + name
	}
	return name[:min(len(name), maxBytes-len(suffix))] + suffix
}

// PlainName keeps ASCII letters and digits, and turns all else into underscores.
func PlainName(name string) string {
	return strings.Map(func(r rune) rune {
		if 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' {
			return r
		}
		return '_'
	}, name)
}

// moveToolImages puts the images of a run of tool results into a user message after it,
// which is the one place where all providers take them.
func moveToolImages(messages []llm.Message) []llm.Message {
	moved := make([]llm.Message, 0, len(messages))
	var images []llm.Image
	for i, m := range messages {
		if m.Role == llm.RoleTool {
			images, m.Images = append(images, m.Images...), nil
		}
		moved = append(moved, m)
		if len(images) > 0 && (i+1 == len(messages) || messages[i+1].Role != llm.RoleTool) {
			moved = append(moved, llm.Message{Role: llm.RoleUser, Text: "The tools returned these images.", Images: images})
			images = nil
		}
	}
	return moved
}

// nameCalls gives new calls their tools' own names, and ids that the conversation has not used.
func nameCalls(calls []llm.ToolCall, history []llm.Message, own map[string]string) {
	used := map[string]bool{"": true}
	for _, m := range history {
		for _, call := range m.ToolCalls {
			used[call.ID] = true
		}
	}
	for i := range calls {
		call := &calls[i]
		call.Name = cmp.Or(own[call.Name], call.Name)
		if used[call.ID] {
			// Mistral's templates take nine letters and digits, and nothing else.
			call.ID = rand.Text()[:9]
		}
		used[call.ID] = true
	}
}

func isObject(text string) bool {
	return strings.HasPrefix(strings.TrimSpace(text), "{") && json.Valid([]byte(text))
}

// Arguments are a call's arguments on the wire, where some servers write an object and others a string.
type Arguments string

// UnmarshalJSON implements json.Unmarshaler.
func (a *Arguments) UnmarshalJSON(data []byte) error {
	if json.Unmarshal(data, (*string)(a)) != nil {
		*a = Arguments(data)
	}
	return nil
}
