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

// keptBlock is a block of a reply whose signed thinking must go back with its calls, in the order written.
type keptBlock struct {
	Text string `json:"text,omitempty"`
	// Call marks the place of the message's next call.
	Call      bool   `json:"call,omitempty"`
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
	var kept []keptBlock
	_ = json.Unmarshal(m.Opaque[p.opaqueKey()], &kept) // Most messages have none.
	for _, k := range kept {
		switch {
		case k.Call && len(m.ToolCalls) == 0: // The token limit cut it short.
		case k.Call:
			blocks, m.ToolCalls = append(blocks, toolUse(m.ToolCalls[0])), m.ToolCalls[1:]
		case k.Text != "":
			blocks, m.Text = append(blocks, sdk.NewTextBlock(k.Text)), ""
		case k.Redacted != "":
			blocks = append(blocks, sdk.NewRedactedThinkingBlock(k.Redacted))
		default:
			blocks = append(blocks, sdk.NewThinkingBlock(k.Signature, k.Thinking))
		}
	}
	for _, image := range m.Images {
		blocks = append(blocks, sdk.NewImageBlockBase64(image.MIME, base64.StdEncoding.EncodeToString(image.Data)))
	}
	if strings.TrimSpace(m.Text) != "" {
		blocks = append(blocks, sdk.NewTextBlock(m.Text))
	}
	for _, call := range m.ToolCalls {
		blocks = append(blocks, toolUse(call))
	}
	return blocks
}

func toolUse(call llm.ToolCall) sdk.ContentBlockParamUnion {
	return sdk.NewToolUseBlock(client.PlainName(call.ID), json.RawMessage(call.Arguments), call.Name)
}
