package openai

import (
	"encoding/json"
	"maps"

	"scaup/internal/llm"
)

// function is a struct because chat templates print its fields in the order sent, and models know this one.
type function struct {
	Name        string          `json:"name"`
	Description string          `json:"description"`
	Parameters  json.RawMessage `json:"parameters"`
}

type chatTool struct {
	Type     string   `json:"type"`
	Function function `json:"function"`
}

func (p *provider) chatBody(req llm.Request) object {
	if p.details.DropsTools {
		req = toolsAsText(req)
	}
	if p.details.DropsToolCalls {
		req.Messages = callsAsText(req.Messages)
	}
	var messages []object
	if req.System != "" {
		messages = append(messages, object{"role": "system", "content": req.System})
	}
	for i, r := range p.reasoningOf(req.Messages) {
		messages = append(messages, chatMessage(req.Messages[i], r))
	}
	body := object{"model": p.cfg.Model, "messages": messages, "stream": true, "stream_options": object{"include_usage": true}}
	var tools []chatTool
	for _, tool := range req.Tools {
		tools = append(tools, chatTool{"function", function{tool.Name, tool.Description, tool.Schema}})
		body["tools"] = tools
	}
	if req.Temperature != nil {
		body["temperature"] = *req.Temperature
	}
	// OpenAI's newer models refuse the old name, and many other servers know no other.
	if req.MaxTokens > 0 && (p.cfg.BaseURL == hostedURL || p.cfg.Provider == llm.Azure) {
		body["max_completion_tokens"] = req.MaxTokens
	} else if req.MaxTokens > 0 {
		body["max_tokens"] = req.MaxTokens
	}
	return body
}

func chatMessage(m llm.Message, r reasoning) object {
	out := object{"role": m.Role, "content": m.Text}
	switch {
	case m.Role == llm.RoleTool:
		out["tool_call_id"] = m.CallID
	case m.Role == llm.RoleAssistant:
		maps.Copy(out, r.Fields)
		var calls []object
		for i, call := range m.ToolCalls {
			sent := object{"id": call.ID, "type": "function", "function": object{"name": call.Name, "arguments": call.Arguments}}
			if extra := r.Calls[i]; extra != nil {
				sent["extra_content"] = extra
			}
			calls = append(calls, sent)
			out["tool_calls"] = calls
		}
	case len(m.Images) > 0:
		parts := []object{{"type": "text", "text": m.Text}}
		for _, image := range m.Images {
			parts = append(parts, object{"type": "image_url", "image_url": object{"url": dataURL(image)}})
		}
		out["content"] = parts
	}
	return out
}
