// Package openai speaks the Chat Completions API, to OpenAI or to any server that imitates it.
package openai

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"net/http"
	"net/url"

	sdk "github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"
	"github.com/openai/openai-go/v3/packages/param"
	"github.com/openai/openai-go/v3/shared"

	"scaup/internal/llm"
	"scaup/internal/llm/client"
	"scaup/internal/llm/discover"
)

const hostedURL = "https://api.openai.com/v1"

type provider struct {
	cfg llm.Config
	api sdk.Client
}

// Open is an llm.Opener.
func Open(ctx context.Context, cfg llm.Config) (llm.Model, error) {
	served := 0
	if cfg.BaseURL == "" {
		cfg.BaseURL = hostedURL
	} else {
		served = discover.Window(ctx, cfg)
	}
	// sdk.NewClient would add the OPENAI_* variables, and so send OpenAI's key to any server.
	p := &provider{cfg: cfg}
	p.api.Options = []option.RequestOption{
		option.WithBaseURL(cfg.BaseURL), option.WithHTTPClient(client.HTTP(cfg)), option.WithMaxRetries(0),
	}
	if cfg.APIKey != "" {
		p.api.Options = append(p.api.Options, option.WithHeader("Authorization", "Bearer "+cfg.APIKey))
	}
	if exact, err := url.Parse(cfg.ChatURL); err == nil && cfg.ChatURL != "" {
		p.api.Options = append(p.api.Options, option.WithMiddleware(func(req *http.Request, next option.MiddlewareNext) (*http.Response, error) {
			req.URL = exact
			return next(req)
		}))
	}
	return client.New(cfg, served, p.attempt), nil
}

// attempt reads the response itself, because local servers bend the types that the SDK's stream expects.
func (p *provider) attempt(ctx context.Context, req llm.Request, emit func(string)) (llm.Reply, error) {
	var resp *http.Response
	if err := p.api.Post(ctx, "chat/completions", p.params(req), &resp, option.WithJSONSet("stream", true)); err != nil {
		return llm.Reply{}, err
	}
	defer func() { _ = resp.Body.Close() }()
	return p.readReply(resp, emit)
}

func (p *provider) params(req llm.Request) sdk.ChatCompletionNewParams {
	params := sdk.ChatCompletionNewParams{
		Model:         p.cfg.Model,
		StreamOptions: sdk.ChatCompletionStreamOptionsParam{IncludeUsage: sdk.Bool(true)},
	}
	if req.System != "" {
		params.Messages = append(params.Messages, sdk.SystemMessage(req.System))
	}
	for i, r := range p.reasoningOf(req.Messages) {
		params.Messages = append(params.Messages, message(req.Messages[i], r))
	}
	for _, tool := range req.Tools {
		// Written as it is, the schema keeps the order of its properties.
		definition, _ := json.Marshal(struct {
			Name        string          `json:"name"`
			Description string          `json:"description"`
			Parameters  json.RawMessage `json:"parameters"`
		}{tool.Name, tool.Description, tool.Schema})
		params.Tools = append(params.Tools,
			sdk.ChatCompletionFunctionTool(param.Override[shared.FunctionDefinitionParam](json.RawMessage(definition))))
	}
	if req.Temperature != nil {
		params.Temperature = sdk.Float(*req.Temperature)
	}
	// OpenAI's newer models refuse the old name, and many other servers know no other.
	if limit := sdk.Int(int64(req.MaxTokens)); req.MaxTokens > 0 && p.cfg.BaseURL == hostedURL {
		params.MaxCompletionTokens = limit
	} else if req.MaxTokens > 0 {
		params.MaxTokens = limit
	}
	return params
}

func message(m llm.Message, r reasoning) sdk.ChatCompletionMessageParamUnion {
	switch {
	case m.Role == llm.RoleTool:
		return sdk.ToolMessage(m.Text, m.CallID)
	case m.Role == llm.RoleAssistant:
		out := sdk.AssistantMessage(m.Text)
		out.OfAssistant.SetExtraFields(r.Fields)
		for i, call := range m.ToolCalls {
			sent := &sdk.ChatCompletionMessageFunctionToolCallParam{
				ID:       call.ID,
				Function: sdk.ChatCompletionMessageFunctionToolCallFunctionParam{Name: call.Name, Arguments: call.Arguments},
			}
			if extra := r.Calls[i]; extra != nil {
				sent.SetExtraFields(map[string]any{"extra_content": extra})
			}
			out.OfAssistant.ToolCalls = append(out.OfAssistant.ToolCalls, sdk.ChatCompletionMessageToolCallUnionParam{OfFunction: sent})
		}
		return out
	case len(m.Images) == 0:
		return sdk.UserMessage(m.Text)
	}
	parts := []sdk.ChatCompletionContentPartUnionParam{sdk.TextContentPart(m.Text)}
	for _, image := range m.Images {
		data := "data:" + image.MIME + ";base64," + base64.StdEncoding.EncodeToString(image.Data)
		parts = append(parts, sdk.ImageContentPart(sdk.ChatCompletionContentPartImageImageURLParam{URL: data}))
	}
	return sdk.UserMessage(parts)
}
