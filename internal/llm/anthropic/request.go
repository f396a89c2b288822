package anthropic

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"strings"

	sdk "github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/packages/param"

	"scaup/internal/llm"
	"scaup/internal/llm/client"
)

// thought is a signed block of reasoning, which must go back with the calls that it led to.
type thought struct {
	Thinking  string `json:"thinking,omitempty"`
	Signature string `json:"signature,omitempty"`
	Redacted  string `json:"redacted,omitempty"`
}

func (p *provider) params(req llm.Request) sdk.MessageNewParams {
	params := sdk.MessageNewParams{
		Model:        p.cfg.Model,
		MaxTokens:    int64(cmp.Or(req.MaxTokens, p.maxTokens)),
		CacheControl: sdk.NewCacheControlEphemeralParam(),
	}
	if req.System != "" {
		params.System = []sdk.TextBlockParam{{Text: req.System}}
	}
	for _, tool := range req.Tools {
		params.Tools = append(params.Tools, sdk.ToolUnionParam{OfTool: &sdk.ToolParam{
			Name: tool.Name, Description: sdk.String(tool.Description),
			InputSchema: param.Override[sdk.ToolInputSchemaParam](tool.Schema),
		}})
	}
	for _, m := range req.Messages {
		switch blocks, n := p.blocks(m), len(params.Messages); {
		case len(blocks) == 0:
		case m.Role == llm.RoleAssistant:
			params.Messages = append(params.Messages, sdk.NewAssistantMessage(blocks...))
		case n > 0 && params.Messages[n-1].OfUser != nil:
			// The results of parallel calls must share one message.
			last := params.Messages[n-1].OfUser
			last.Content = append(last.Content, blocks...)
		default:
			params.Messages = append(params.Messages, sdk.NewUserMessage(blocks...))
		}
	}
	return params
}

// blocks passes ids through PlainName, since they may come from a server that allows more in them.
func (p *provider) blocks(m llm.Message) (blocks []sdk.ContentBlockParamUnion) {
	if m.Role == llm.RoleTool {
		return append(blocks, sdk.NewToolResultBlock(client.PlainName(m.CallID), cmp.Or(m.Text, "(nothing)"), m.IsError))
	}
	var thoughts []thought
	_ = json.Unmarshal(m.Opaque[p.opaqueKey()], &thoughts) // Most messages have none.
	for _, t := range thoughts {
		if t.Redacted != "" {
			blocks = append(blocks, sdk.NewRedactedThinkingBlock(t.Redacted))
		} else {
			blocks = append(blocks, sdk.NewThinkingBlock(t.Signature, t.Thinking))
		}
	}
	for _, image := range m.Images {
		blocks = append(blocks, sdk.NewImageBlockBase64(image.MIME, base64.StdEncoding.EncodeToString(image.Data)))
	}
	if strings.TrimSpace(m.Text) != "" {
		blocks = append(blocks, sdk.NewTextBlock(m.Text))
	}
	for _, call := range m.ToolCalls {
		blocks = append(blocks, sdk.NewToolUseBlock(client.PlainName(call.ID), json.RawMessage(call.Arguments), call.Name))
	}
	return blocks
}
