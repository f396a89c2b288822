// Package anthropic speaks Anthropic's Messages API.
package anthropic

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"

	sdk "github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/option"
	"github.com/tidwall/gjson"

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
			return llm.Reply{}, client.ParseError(statusOf(gjson.Get(e.RawJSON(), "error.type").Str), []byte(e.RawJSON()))
		}
		return llm.Reply{}, cmp.Or(stream.Err(), client.ErrSevered)
	case sdk.StopReasonRefusal:
		return llm.Reply{}, client.Withheld(string(whole.StopReason))
	case sdk.StopReasonPauseTurn:
		return llm.Reply{}, client.Unfinished(string(whole.StopReason))
	}
	return p.reply(whole, arguments), nil
}

// statusOf gives an error inside a stream the status that it has outside one, or zero for the server's own faults.
func statusOf(errorType string) int {
	return map[string]int{
		"invalid_request_error": http.StatusBadRequest, "authentication_error": http.StatusUnauthorized,
		"billing_error": http.StatusPaymentRequired, "permission_error": http.StatusForbidden,
		"not_found_error": http.StatusNotFound, "rate_limit_error": http.StatusTooManyRequests,
	}[errorType]
}

func (p *provider) reply(whole sdk.Message, arguments map[int64][]byte) llm.Reply {
	u := whole.Usage
	reply := llm.Reply{
		Truncated: whole.StopReason == sdk.StopReasonMaxTokens || whole.StopReason == sdk.StopReasonModelContextWindowExceeded,
		Usage: llm.Usage{
			InputTokens:  int(u.InputTokens + u.CacheReadInputTokens + u.CacheCreationInputTokens),
			OutputTokens: int(u.OutputTokens), CachedTokens: int(u.CacheReadInputTokens),
		},
	}
	var kept []keptBlock
	thought := false
	for i, block := range whole.Content {
		switch block.Type {
		case "tool_use":
			call := llm.ToolCall{ID: block.ID, Name: block.Name, Arguments: string(arguments[int64(i)])}
			// A call starts with the input {}, which is not its arguments if the reply was cut right there.
			if cut := reply.Truncated && i == len(whole.Content)-1; !cut {
				call.Arguments = cmp.Or(call.Arguments, string(block.Input))
			}
			reply.Message.ToolCalls = append(reply.Message.ToolCalls, call)
			kept = append(kept, keptBlock{Call: true})
		case "text":
			if strings.TrimSpace(block.Text) != "" {
				kept = append(kept, keptBlock{Text: block.Text})
			}
		case "thinking", "redacted_thinking":
			kept, thought = append(kept, keptBlock{Thinking: block.Thinking, Signature: block.Signature, Redacted: block.Data}), true
		}
	}
	if thought && len(reply.Message.ToolCalls) > 0 {
		data, _ := json.Marshal(kept)
		reply.Message.Opaque = map[string]json.RawMessage{p.opaqueKey(): data}
	}
	return reply
}

// opaqueKey names the model too, because a signature holds only for the model that made it.
func (p *provider) opaqueKey() string { return llm.Anthropic + "/" + p.cfg.Model }
