// Package ollama speaks Ollama's native API, the only one of its two that can set the context window.
package ollama

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"

	"scaup/internal/llm"
	"scaup/internal/llm/client"
	"scaup/internal/llm/discover"
)

type provider struct {
	cfg    llm.Config
	api    client.API
	window int
}

// Open is an llm.Opener.
func Open(ctx context.Context, cfg llm.Config) (llm.Model, error) {
	cfg.BaseURL = discover.Root(cmp.Or(cfg.BaseURL, discover.OllamaAddress))
	// Ollama sets aside memory for the whole window, so the model's maximum is only a cap, unless the memory is its cloud's.
	if !llm.IsOllamaCloud(cfg.Model) {
		cfg.MaxContextTokens = cmp.Or(cfg.MaxContextTokens, llm.DefaultContextTokens)
	}
	details := discover.DescribeOllama(ctx, cfg)
	cfg.Parameters = details.Parameters
	p := &provider{cfg, client.NewAPI(cfg, client.Bearer(cfg.APIKey)), cfg.Info(details.Window).ContextTokens}
	return client.New(cfg, details.Window, p.attempt), nil
}

type object = map[string]any

func (p *provider) attempt(ctx context.Context, req llm.Request, emit func(string)) (llm.Reply, error) {
	resp, err := p.api.Post(ctx, p.cfg.BaseURL+"/api/chat", p.body(req))
	if err != nil {
		return llm.Reply{}, err
	}
	defer func() { _ = resp.Body.Close() }()
	return p.readReply(json.NewDecoder(resp.Body), emit)
}

func (p *provider) body(req llm.Request) object {
	var messages, tools []object
	if req.System != "" {
		messages = append(messages, object{"role": "system", "content": req.System})
	}
	for _, m := range req.Messages {
		messages = append(messages, p.message(m))
	}
	for _, tool := range req.Tools {
		function := object{"name": tool.Name, "description": tool.Description, "parameters": tool.Schema}
		tools = append(tools, object{"type": "function", "function": function})
	}
	options := object{"num_ctx": p.window}
	if req.Temperature != nil {
		options["temperature"] = *req.Temperature
	}
	if req.MaxTokens > 0 {
		options["num_predict"] = req.MaxTokens
	}
	return object{
		"model": p.cfg.Model, "messages": messages, "tools": tools, "options": options, "stream": true,
		// A prompt that does not fit must be an error, not an answer from part of it.
		"truncate": false, "shift": false,
	}
}

func (p *provider) opaqueKey() string { return llm.Ollama + "/" + p.cfg.Model }

func (p *provider) message(m llm.Message) object {
	out := object{"role": m.Role, "content": m.Text}
	if thinking := ""; json.Unmarshal(m.Opaque[p.opaqueKey()], &thinking) == nil {
		out["thinking"] = thinking
	}
	if m.Role == llm.RoleTool {
		out["tool_name"], out["tool_call_id"] = m.ToolName, m.CallID
	}
	var images [][]byte
	for _, image := range m.Images {
		images = append(images, image.Data)
		out["images"] = images
	}
	var calls []object
	for _, call := range m.ToolCalls {
		function := object{"name": call.Name, "arguments": json.RawMessage(call.Arguments)}
		calls = append(calls, object{"id": call.ID, "function": function})
		out["tool_calls"] = calls
	}
	return out
}

// line is one line of the stream.
type line struct {
	Error   string
	Message struct {
		Content, Thinking string
		ToolCalls         []struct {
			ID       string
			Function struct {
				Name      string
				Arguments client.Arguments
			}
		} `json:"tool_calls"`
	}
	Done       bool
	DoneReason string `json:"done_reason"`
	Input      int    `json:"prompt_eval_count"`
	Output     int    `json:"eval_count"`
}

func (p *provider) readReply(lines *json.Decoder, emit func(string)) (llm.Reply, error) {
	var reply llm.Reply
	var thinking strings.Builder
	for {
		var l line
		switch err := lines.Decode(&l); {
		case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
			return reply, client.ErrSevered
		case err != nil:
			return reply, fmt.Errorf("reading the reply: %w", err)
		case l.Error != "":
			return reply, &client.ServerError{Status: http.StatusInternalServerError, Message: l.Error}
		}
		emit(l.Message.Content)
		thinking.WriteString(l.Message.Thinking)
		for _, call := range l.Message.ToolCalls {
			reply.Message.ToolCalls = append(reply.Message.ToolCalls,
				llm.ToolCall{ID: call.ID, Name: call.Function.Name, Arguments: string(call.Function.Arguments)})
		}
		if l.Done {
			reply.Usage = llm.Usage{InputTokens: l.Input, OutputTokens: l.Output}
			reply.Truncated = l.DoneReason == "length"
			// Thinking goes back with the calls that it led to, or the model loses its plan between rounds.
			if thinking.Len() > 0 && len(reply.Message.ToolCalls) > 0 {
				data, _ := json.Marshal(thinking.String())
				reply.Message.Opaque = map[string]json.RawMessage{p.opaqueKey(): data}
			}
			return reply, nil
		}
	}
}
