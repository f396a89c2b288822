package openai

import (
	"encoding/json"
	"slices"
	"strings"

	"scaup/internal/llm"
)

// itemsKey names the model too, because encrypted reasoning holds only for the model that made it.
func (p *provider) itemsKey() string { return llm.ResponsesAPI + "/" + p.cfg.Model }

// responsesBody asks the vendor to store nothing, so each request carries the reasoning of the earlier ones.
func (p *provider) responsesBody(req llm.Request) object {
	var input, tools []object
	for _, m := range req.Messages {
		input = append(input, p.items(m)...)
	}
	body := object{"model": p.cfg.Model, "input": input, "stream": true, "store": false}
	// A model that does not reason refuses this.
	if !strings.HasPrefix(llm.BareName(p.cfg.Model), "gpt-4") {
		body["include"] = []string{"reasoning.encrypted_content"}
	}
	if req.System != "" {
		body["instructions"] = req.System
	}
	for _, tool := range req.Tools {
		// Unless told otherwise, this API makes a schema strict, and so every optional argument required.
		tools = append(tools, object{"type": "function", "name": tool.Name, "description": tool.Description, "parameters": tool.Schema, "strict": false})
		body["tools"] = tools
	}
	if req.Temperature != nil {
		body["temperature"] = *req.Temperature
	}
	if req.MaxTokens > 0 {
		body["max_output_tokens"] = req.MaxTokens
	}
	return body
}

func (p *provider) items(m llm.Message) []object {
	switch m.Role {
	case llm.RoleTool:
		return []object{{"type": "function_call_output", "call_id": m.CallID, "output": m.Text}}
	case llm.RoleAssistant:
		return p.assistantItems(m)
	}
	parts := []object{{"type": "input_text", "text": m.Text}}
	for _, image := range m.Images {
		parts = append(parts, object{"type": "input_image", "image_url": dataURL(image), "detail": "auto"})
	}
	return []object{{"role": "user", "content": parts}}
}

// assistantItems replays the model's own items whole, since the API refuses a reasoning item without the
// item that followed it, and the reverse. A message from another model is rebuilt, with no item ids.
func (p *provider) assistantItems(m llm.Message) (items []object) {
	isCall := func(item object) bool { return item["type"] == "function_call" }
	_ = json.Unmarshal(m.Opaque[p.itemsKey()], &items) // A message from elsewhere has none.
	calls := slices.DeleteFunc(slices.Clone(items), func(item object) bool { return !isCall(item) })
	if len(items) == 0 || len(calls) != len(m.ToolCalls) {
		items, calls = nil, nil
		if m.Text != "" {
			items = append(items, object{"role": "assistant", "content": m.Text})
		}
		for range m.ToolCalls {
			calls = append(calls, object{"type": "function_call"})
		}
		items = append(items, calls...)
	}
	// The arguments may have been repaired since.
	for i, call := range m.ToolCalls {
		calls[i]["call_id"], calls[i]["name"], calls[i]["arguments"] = call.ID, call.Name, call.Arguments
	}
	return items
}
