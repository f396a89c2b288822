package anthropic

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"

	"scaup/internal/llm"
	"scaup/internal/llm/client"
)

// block is a content block, or a delta to one.
type block struct {
	Type, ID, Name                  string
	Text, Thinking, Signature, Data string
	Input                           json.RawMessage
	PartialJSON                     string `json:"partial_json"`
}

// stream is a reply while its events arrive.
type stream struct {
	emit       func(string)
	Content    []block
	StopReason string `json:"stop_reason"`
	Usage      struct {
		Input      int `json:"input_tokens"`
		Output     int `json:"output_tokens"`
		CacheRead  int `json:"cache_read_input_tokens"`
		CacheWrite int `json:"cache_creation_input_tokens"`
	}
}

func (s *stream) add(data []byte) error {
	// Each event updates the fields of the message and of its usage that it has.
	e := struct {
		Type    string
		Index   int
		Message *stream
		Usage   any
		Block   block `json:"content_block"`
		Delta   struct {
			block
			StopReason string `json:"stop_reason"`
		}
		Error struct{ Type string }
	}{Message: s, Usage: &s.Usage}
	if err := json.Unmarshal(data, &e); err != nil {
		return fmt.Errorf("the reply is not in Anthropic's format: %w", err)
	}
	switch e.Type {
	case "error":
		return client.ParseError(statusOf(e.Error.Type), data)
	case "content_block_start":
		s.Content = append(s.Content, e.Block)
		s.emit(e.Block.Text)
	case "content_block_delta":
		if e.Index < 0 || e.Index >= len(s.Content) {
			return fmt.Errorf("the reply is not in Anthropic's format: block %d has no start", e.Index)
		}
		b := &s.Content[e.Index]
		b.Text += e.Delta.Text
		b.Thinking += e.Delta.Thinking
		b.Signature += e.Delta.Signature
		b.PartialJSON += e.Delta.PartialJSON
		s.emit(e.Delta.Text)
	case "message_delta":
		s.StopReason = cmp.Or(e.Delta.StopReason, s.StopReason)
	}
	return nil
}

// statusOf gives an error inside a stream the status that it has outside one, or zero for the server's own faults.
func statusOf(errorType string) int {
	return map[string]int{
		"invalid_request_error": http.StatusBadRequest, "authentication_error": http.StatusUnauthorized,
		"billing_error": http.StatusPaymentRequired, "permission_error": http.StatusForbidden,
		"not_found_error": http.StatusNotFound, "rate_limit_error": http.StatusTooManyRequests,
	}[errorType]
}

func (p *provider) readReply(resp *http.Response, prefix string, emit func(string)) (llm.Reply, error) {
	s := stream{emit: emit}
	switch err := client.ReadEvents(resp, s.add); s.StopReason {
	case "":
		return llm.Reply{}, cmp.Or(err, client.ErrSevered)
	case "refusal":
		return llm.Reply{}, client.Withheld(s.StopReason)
	case "pause_turn", "schema_enforcement_failed":
		return llm.Reply{}, client.Unfinished(s.StopReason)
	}
	reply, kept := s.reply()
	if len(kept) > 0 {
		kept[0].Prefix = prefix
		data, _ := json.Marshal(kept)
		reply.Message.Opaque = map[string]json.RawMessage{p.opaqueKey(): data}
	}
	return reply, nil
}

// reply also returns the blocks to keep, or nil if the model did not think.
func (s *stream) reply() (llm.Reply, []keptBlock) {
	u := s.Usage
	reply := llm.Reply{
		Truncated: s.StopReason == "max_tokens" || s.StopReason == "model_context_window_exceeded",
		Usage:     llm.Usage{InputTokens: u.Input + u.CacheRead + u.CacheWrite, OutputTokens: u.Output, CachedTokens: u.CacheRead},
	}
	var kept []keptBlock
	thought := false
	for i, b := range s.Content {
		switch b.Type {
		case "tool_use":
			call := llm.ToolCall{ID: b.ID, Name: b.Name, Arguments: b.PartialJSON}
			// A call starts with the input {}, which is not its arguments if the reply was cut right there.
			if cut := reply.Truncated && i == len(s.Content)-1; !cut {
				call.Arguments = cmp.Or(call.Arguments, string(b.Input))
			}
			reply.Message.ToolCalls = append(reply.Message.ToolCalls, call)
			kept = append(kept, keptBlock{Call: true})
		case "text":
			if strings.TrimSpace(b.Text) != "" {
				kept = append(kept, keptBlock{Text: b.Text})
			}
		case "thinking", "redacted_thinking":
			kept, thought = append(kept, keptBlock{Thinking: b.Thinking, Signature: b.Signature, Redacted: b.Data}), true
		}
	}
	if !thought {
		return reply, nil
	}
	return reply, kept
}
