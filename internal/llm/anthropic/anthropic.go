// Package anthropic speaks Anthropic's Messages API.
package anthropic

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"

	sdk "github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/option"

	"scaup/internal/llm"
	"scaup/internal/llm/client"
	"scaup/internal/llm/discover"
)

const hostedURL = "https://api.anthropic.com"

type provider struct {
	cfg      llm.Config
	messages sdk.MessageService
	// maxTokens is for requests that give no limit, since this API needs one.
	maxTokens int
}

// Open is an llm.Opener.
func Open(ctx context.Context, cfg llm.Config) (llm.Model, error) {
	// sdk.NewClient would add the ANTHROPIC_* variables and the credentials in the user's files.
	options := []option.RequestOption{
		option.WithBaseURL(discover.Root(cmp.Or(cfg.BaseURL, hostedURL))),
		option.WithHTTPClient(client.HTTP(cfg)), option.WithMaxRetries(0),
	}
	if cfg.APIKey != "" {
		// The SDK sends a bearer token, but servers that imitate this API read the older header.
		options = append(options, option.WithAPIKey(cfg.APIKey), option.WithHeader("X-Api-Key", cfg.APIKey))
	}
	p := &provider{cfg: cfg, messages: sdk.NewMessageService(options...), maxTokens: max(cfg.OutputReserve, 8192)}

	ctx, cancel := context.WithTimeout(ctx, discover.Timeout)
	defer cancel()
	served, models := 0, sdk.NewModelService(options...)
	if about, err := models.Get(ctx, cfg.Model, sdk.ModelGetParams{}); err == nil {
		served, p.maxTokens = int(about.MaxInputTokens), min(p.maxTokens, cmp.Or(int(about.MaxTokens), p.maxTokens))
	}
	return client.New(cfg, served, p.attempt), nil
}

func (p *provider) attempt(ctx context.Context, req llm.Request, emit func(string)) (llm.Reply, error) {
	var options []option.RequestOption
	if req.Temperature != nil {
		options = append(options, option.WithJSONSet("temperature", *req.Temperature))
	}
	stream := p.messages.NewStreaming(ctx, p.params(req), options...)
	defer func() { _ = stream.Close() }()

	var whole sdk.Message
	// The SDK's own total replaces arguments that were cut short, which would hide the cut.
	arguments := map[int64][]byte{}
	for stream.Next() {
		event := stream.Current()
		if err := whole.Accumulate(event); err != nil {
			return llm.Reply{}, fmt.Errorf("the reply is not in Anthropic's format: %w", err)
		}
		emit(event.ContentBlock.Text + event.Delta.Text)
		arguments[event.Index] = append(arguments[event.Index], event.Delta.PartialJSON...)
	}
	switch whole.StopReason {
	case "":
		if e, ok := errors.AsType[*sdk.Error](stream.Err()); ok {
			return llm.Reply{}, client.ParseError(0, []byte(e.RawJSON()))
		}
		return llm.Reply{}, cmp.Or(stream.Err(), client.ErrSevered)
	case sdk.StopReasonRefusal:
		return llm.Reply{}, client.Withheld(string(whole.StopReason))
	}
	return p.reply(whole, arguments), nil
}

func (p *provider) reply(whole sdk.Message, arguments map[int64][]byte) llm.Reply {
	u := whole.Usage
	reply := llm.Reply{
		Truncated: whole.StopReason == sdk.StopReasonMaxTokens || whole.StopReason == "model_context_window_exceeded",
		Usage: llm.Usage{
			InputTokens:  int(u.InputTokens + u.CacheReadInputTokens + u.CacheCreationInputTokens),
			OutputTokens: int(u.OutputTokens), CachedTokens: int(u.CacheReadInputTokens),
		},
	}
	var thoughts []thought
	for i, block := range whole.Content {
		switch block.Type {
		case "tool_use":
			call := llm.ToolCall{ID: block.ID, Name: block.Name, Arguments: string(arguments[int64(i)])}
			// A call starts with the input {}, which is not its arguments if the reply was cut right there.
			if cut := reply.Truncated && i == len(whole.Content)-1; !cut {
				call.Arguments = cmp.Or(call.Arguments, string(block.Input))
			}
			reply.Message.ToolCalls = append(reply.Message.ToolCalls, call)
		case "thinking", "redacted_thinking":
			thoughts = append(thoughts, thought{block.Thinking, block.Signature, block.Data})
		}
	}
	if len(thoughts) > 0 && len(reply.Message.ToolCalls) > 0 {
		data, _ := json.Marshal(thoughts)
		reply.Message.Opaque = map[string]json.RawMessage{p.opaqueKey(): data}
	}
	return reply
}

// opaqueKey names the model too, because a signature holds only for the model that made it.
func (p *provider) opaqueKey() string { return llm.Anthropic + "/" + p.cfg.Model }
