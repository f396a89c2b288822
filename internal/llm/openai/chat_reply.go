package openai

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"scaup/internal/llm"
	"scaup/internal/llm/client"
)

// chunk is one event of a stream, or a whole completion.
type chunk struct {
	Error   any
	Choices []struct {
		Delta, Message *delta
		FinishReason   string `json:"finish_reason"`
	}
	Usage *struct {
		Input   int `json:"prompt_tokens"`
		Output  int `json:"completion_tokens"`
		Details struct {
			Cached int `json:"cached_tokens"`
		} `json:"prompt_tokens_details"`
	}
}

type delta struct {
	Content   content
	Refusal   string
	ToolCalls []callPiece `json:"tool_calls"`
	thoughtPiece
}

// content is the text of a delta. Mistral writes a list of parts once there is thinking or a citation among them.
type content string

func (c *content) UnmarshalJSON(data []byte) error {
	if !bytes.HasPrefix(data, []byte("[")) {
		return json.Unmarshal(data, (*string)(c))
	}
	var parts []struct{ Type, Text string }
	err := json.Unmarshal(data, &parts)
	var text strings.Builder
	for _, part := range parts {
		if part.Type == "text" {
			text.WriteString(part.Text)
		}
	}
	*c = content(text.String())
	return err
}

type callPiece struct {
	Index    int
	ID       string
	Function struct {
		Name      string
		Arguments client.Arguments
	}
	Extra any `json:"extra_content"`
}

// assembly is a reply while its chunks arrive.
type assembly struct {
	emit     func(string)
	calls    []*partialCall
	thoughts thoughts
	usage    llm.Usage
	finish   string
}

type partialCall struct {
	index     int
	id, name  string
	arguments []byte
	extra     any
}

func (p *provider) readChat(resp *http.Response, emit func(string)) (llm.Reply, error) {
	a := assembly{emit: emit}
	err := client.ReadEvents(resp, a.add)
	// Past the finish reason, a failure costs only the count of tokens.
	reply := llm.Reply{Usage: a.usage}
	// Servers have many words of their own for a good end, so it is the bad ones that are listed.
	switch a.finish {
	case "":
		return llm.Reply{}, cmp.Or(err, client.ErrSevered)
	case "error", "abort", "aborted", "repetition", "insufficient_system_resource":
		return llm.Reply{}, cmp.Or(err, client.Unfinished(a.finish))
	case "content_filter":
		return llm.Reply{}, client.Withheld(a.finish)
	case "length", "model_length", "max_tokens":
		reply.Truncated = true
	}
	if kept := a.thoughts.whole(a.calls); kept != nil {
		reply.Message.Opaque = map[string]json.RawMessage{p.opaqueKey(): kept}
	}
	for _, call := range a.calls {
		reply.Message.ToolCalls = append(reply.Message.ToolCalls,
			llm.ToolCall{ID: call.id, Name: call.name, Arguments: string(call.arguments)})
	}
	return reply, nil
}

func (a *assembly) add(data []byte) error {
	var c chunk
	if err := json.Unmarshal(data, &c); err != nil {
		return fmt.Errorf("the reply is not in OpenAI's format: %w", err)
	}
	if c.Error != nil {
		return client.ParseError(0, data)
	}
	if u := c.Usage; u != nil {
		a.usage = llm.Usage{InputTokens: u.Input, OutputTokens: u.Output, CachedTokens: u.Details.Cached}
	}
	if len(c.Choices) == 0 {
		return nil
	}
	choice := c.Choices[0]
	d := cmp.Or(choice.Delta, choice.Message, &delta{})
	a.emit(string(d.Content) + d.Refusal)
	a.thoughts.add(d.thoughtPiece)
	for _, piece := range d.ToolCalls {
		call := a.callFor(piece)
		call.id, call.name = cmp.Or(call.id, piece.ID), cmp.Or(call.name, piece.Function.Name)
		call.arguments = append(call.arguments, piece.Function.Arguments...)
		if piece.Extra != nil {
			call.extra = piece.Extra
		}
	}
	a.finish = cmp.Or(choice.FinishReason, a.finish)
	return nil
}

// callFor finds the call that a piece continues, or starts one. The index alone cannot tell:
// some servers number every call 0, some of those give no ids, and some repeat the name in each piece.
func (a *assembly) callFor(piece callPiece) *partialCall {
	for _, call := range slices.Backward(a.calls) {
		if call.index == piece.Index {
			if call.continuedBy(piece) {
				return call
			}
			break
		}
	}
	a.calls = append(a.calls, &partialCall{index: piece.Index})
	return a.calls[len(a.calls)-1]
}

func (c *partialCall) continuedBy(piece callPiece) bool {
	switch f := piece.Function; {
	case f.Name == "" || c.name == "":
		return true
	case f.Name != c.name || piece.ID != "" && piece.ID != c.id:
		return false
	default:
		return !json.Valid(c.arguments) || piece.ID != "" && f.Arguments == ""
	}
}
