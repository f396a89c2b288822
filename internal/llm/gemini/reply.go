package gemini

import (
	"context"
	"encoding/json"
	"errors"
	"slices"

	"google.golang.org/genai"

	"scaup/internal/llm"
	"scaup/internal/llm/client"
)

func (p *provider) attempt(ctx context.Context, req llm.Request, emit func(string)) (llm.Reply, error) {
	var (
		reply  llm.Reply
		parts  []*genai.Part
		finish genai.FinishReason
	)
	for chunk, err := range p.models.GenerateContentStream(ctx, p.model, p.contents(req.Messages), settings(req)) {
		if err != nil && finish != "" {
			break
		}
		if err != nil {
			return reply, streamError(err)
		}
		if feedback := chunk.PromptFeedback; feedback != nil && feedback.BlockReason != "" {
			return reply, client.Withheld(string(feedback.BlockReason))
		}
		if u := chunk.UsageMetadata; u != nil {
			reply.Usage = llm.Usage{
				InputTokens: int(u.PromptTokenCount), CachedTokens: int(u.CachedContentTokenCount),
				OutputTokens: int(u.CandidatesTokenCount + u.ThoughtsTokenCount),
			}
		}
		if len(chunk.Candidates) == 0 || chunk.Candidates[0] == nil {
			continue
		}
		if candidate := chunk.Candidates[0]; candidate.FinishReason != "" && candidate.FinishReason != genai.FinishReasonUnspecified {
			finish = candidate.FinishReason
		}
		if content := chunk.Candidates[0].Content; content != nil {
			parts = append(parts, keep(content.Parts, emit)...)
		}
	}
	reply.Message, reply.Truncated = p.message(parts), finish != genai.FinishReasonStop
	return reply, finishError(finish)
}

// keep emits the text of parts, and returns those that belong in the conversation.
func keep(parts []*genai.Part, emit func(string)) (kept []*genai.Part) {
	for _, part := range parts {
		if part == nil {
			continue
		}
		if !part.Thought {
			emit(part.Text)
		}
		if part.FunctionCall != nil || len(part.ThoughtSignature) > 0 || !part.Thought && part.Text != "" {
			kept = append(kept, part)
		}
	}
	return kept
}

func (p *provider) message(parts []*genai.Part) (m llm.Message) {
	for _, call := range callsIn(parts) {
		arguments := []byte("{}")
		if call.Args != nil {
			arguments, _ = json.Marshal(call.Args)
		}
		m.ToolCalls = append(m.ToolCalls, llm.ToolCall{ID: call.ID, Name: call.Name, Arguments: string(arguments)})
	}
	signed := slices.ContainsFunc(parts, func(part *genai.Part) bool { return len(part.ThoughtSignature) > 0 })
	if signed || len(m.ToolCalls) > 0 {
		data, _ := json.Marshal(parts)
		m.Opaque = map[string]json.RawMessage{p.opaqueKey(): data}
	}
	return m
}

func callsIn(parts []*genai.Part) (calls []*genai.FunctionCall) {
	for _, part := range parts {
		if part != nil && part.FunctionCall != nil {
			calls = append(calls, part.FunctionCall)
		}
	}
	return calls
}

func streamError(err error) error {
	if e, ok := errors.AsType[genai.APIError](err); ok {
		body, _ := json.Marshal(map[string]any{"error": e})
		return client.ParseError(0, body)
	}
	// The SDK takes the first half of a severed event for a whole one.
	if _, ok := errors.AsType[*json.SyntaxError](err); ok {
		return client.ErrSevered
	}
	return err
}

func finishError(finish genai.FinishReason) error {
	switch finish {
	case genai.FinishReasonStop, genai.FinishReasonMaxTokens, genai.FinishReasonContinuation:
		return nil
	case "":
		return client.ErrSevered
	case genai.FinishReasonMalformedFunctionCall, genai.FinishReasonUnexpectedToolCall, genai.FinishReasonMalformedResponse, genai.FinishReasonOther:
		return client.Unfinished(string(finish))
	default:
		return client.Withheld(string(finish))
	}
}
