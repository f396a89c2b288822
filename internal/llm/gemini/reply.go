package gemini

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"scaup/internal/llm"
	"scaup/internal/llm/client"
)

// stream is a reply while its events arrive.
type stream struct {
	emit   func(string)
	parts  []part
	usage  llm.Usage
	finish string
}

func (s *stream) add(data []byte) error {
	var c chunk
	if err := json.Unmarshal(data, &c); err != nil {
		return fmt.Errorf("the reply is not in Gemini's format: %w", err)
	}
	if c.Error != nil {
		return client.ParseError(0, data)
	}
	if reason := c.PromptFeedback.BlockReason; reason != "" && !strings.HasSuffix(reason, "_UNSPECIFIED") {
		return client.Withheld(reason)
	}
	if u := c.UsageMetadata; u != nil {
		s.usage = llm.Usage{
			InputTokens: u.PromptTokenCount, CachedTokens: u.CachedContentTokenCount,
			OutputTokens: u.CandidatesTokenCount + u.ThoughtsTokenCount,
		}
	}
	if len(c.Candidates) == 0 {
		return nil
	}
	if reason := c.Candidates[0].FinishReason; reason != "" && reason != "FINISH_REASON_UNSPECIFIED" {
		s.finish = reason
	}
	for _, p := range c.Candidates[0].Content.Parts {
		if !p.Thought {
			s.emit(p.Text)
		}
		if p.FunctionCall != nil || p.ThoughtSignature != "" || !p.Thought && p.Text != "" {
			s.parts = append(s.parts, p)
		}
	}
	return nil
}

func (p *provider) readReply(resp *http.Response, emit func(string)) (llm.Reply, error) {
	s := stream{emit: emit}
	switch err := client.ReadEvents(resp, s.add); s.finish {
	case "":
		return llm.Reply{}, cmp.Or(err, client.ErrSevered)
	case "STOP", "MAX_TOKENS", "CONTINUATION":
		return llm.Reply{Message: p.message(s.parts), Usage: s.usage, Truncated: s.finish != "STOP"}, nil
	case "MALFORMED_FUNCTION_CALL", "UNEXPECTED_TOOL_CALL", "MALFORMED_RESPONSE", "OTHER":
		return llm.Reply{Usage: s.usage}, client.Unfinished(s.finish)
	default:
		return llm.Reply{Usage: s.usage}, client.Withheld(s.finish)
	}
}

func (p *provider) message(parts []part) (m llm.Message) {
	for _, call := range callsIn(parts) {
		arguments := []byte("{}")
		if call.Args != nil {
			arguments, _ = json.Marshal(call.Args)
		}
		m.ToolCalls = append(m.ToolCalls, llm.ToolCall{ID: call.ID, Name: call.Name, Arguments: string(arguments)})
	}
	signed := slices.ContainsFunc(parts, func(p part) bool { return p.ThoughtSignature != "" })
	if signed || len(m.ToolCalls) > 0 {
		data, _ := json.Marshal(parts)
		m.Opaque = map[string]json.RawMessage{p.opaqueKey(): data}
	}
	return m
}

func callsIn(parts []part) (calls []*functionCall) {
	for _, p := range parts {
		if p.FunctionCall != nil {
			calls = append(calls, p.FunctionCall)
		}
	}
	return calls
}
