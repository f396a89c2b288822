package anthropic

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"hash"
	"strings"

	"scaup/internal/llm"
	"scaup/internal/llm/client"
)

type object = map[string]any

type message struct {
	Role    llm.Role `json:"role"`
	Content []object `json:"content"`
}

// keptBlock is a block of a reply whose signed thinking goes back with it, in the order written.
type keptBlock struct {
	Text string `json:"text,omitempty"`
	// Call marks the place of the message's next call.
	Call      bool   `json:"call,omitempty"`
	Thinking  string `json:"thinking,omitempty"`
	Signature string `json:"signature,omitempty"`
	Redacted  string `json:"redacted,omitempty"`
	// Prefix, in the first block, is the hash of the request that the reply answered.
	Prefix string `json:"prefix,omitempty"`
}

// prefixHash follows the system prompt, the tools and the messages so far, to which Claude binds each signature.
type prefixHash struct{ hash.Hash }

func (h prefixHash) add(part any) { _ = json.NewEncoder(h).Encode(part) } // The request fails on what this cannot encode.

func (h prefixHash) String() string { return hex.EncodeToString(h.Sum(nil)[:12]) }

// body also returns the hash of its whole conversation, for the reply to keep.
func (p *provider) body(req llm.Request) (object, string) {
	body := object{
		"model": p.cfg.Model, "max_tokens": cmp.Or(req.MaxTokens, p.maxTokens), "stream": true,
		"cache_control": object{"type": "ephemeral"},
	}
	// This version of Anthropic's API refuses any temperature.
	if req.Temperature != nil && !p.isClaude() {
		body["temperature"] = *req.Temperature
	}
	if req.System != "" {
		body["system"] = []object{textBlock(req.System)}
	}
	var tools []object
	for _, tool := range req.Tools {
		tools = append(tools, object{"name": tool.Name, "description": tool.Description, "input_schema": tool.Schema})
		body["tools"] = tools
	}
	prefix := prefixHash{sha256.New()}
	prefix.add([]any{req.System, tools})
	var messages []message
	for _, m := range req.Messages {
		blocks := contentBlocks(m, p.keptBlocks(m, prefix))
		switch n := len(messages); {
		case len(blocks) == 0:
			continue
		case m.Role == llm.RoleAssistant:
			messages = append(messages, message{llm.RoleAssistant, blocks})
		case n > 0 && messages[n-1].Role == llm.RoleUser:
			// The results of parallel calls must share one message.
			messages[n-1].Content = append(messages[n-1].Content, blocks...)
		default:
			messages = append(messages, message{llm.RoleUser, blocks})
		}
		prefix.add(blocks)
	}
	body["messages"] = messages
	return body, prefix.String()
}

// keptBlocks leaves out thinking that Claude would refuse because something before it has changed, as after a summary.
func (p *provider) keptBlocks(m llm.Message, prefix prefixHash) (kept []keptBlock) {
	_ = json.Unmarshal(m.Opaque[p.opaqueKey()], &kept) // Most messages have none.
	if len(kept) > 0 && p.isClaude() && kept[0].Prefix != prefix.String() {
		return nil
	}
	return kept
}

// contentBlocks passes ids through PlainName, since they may come from a server that allows more in them.
func contentBlocks(m llm.Message, kept []keptBlock) (blocks []object) {
	if m.Role == llm.RoleTool {
		return []object{{
			"type": "tool_result", "tool_use_id": client.PlainName(m.CallID), "is_error": m.IsError,
			"content": []object{textBlock(cmp.Or(m.Text, "(nothing)"))},
		}}
	}
	for _, k := range kept {
		switch {
		case k.Call && len(m.ToolCalls) == 0: // The token limit cut it short.
		case k.Call:
			blocks, m.ToolCalls = append(blocks, toolUse(m.ToolCalls[0])), m.ToolCalls[1:]
		case k.Text != "":
			blocks, m.Text = append(blocks, textBlock(k.Text)), ""
		case k.Redacted != "":
			blocks = append(blocks, object{"type": "redacted_thinking", "data": k.Redacted})
		default:
			blocks = append(blocks, object{"type": "thinking", "thinking": k.Thinking, "signature": k.Signature})
		}
	}
	for _, image := range m.Images {
		blocks = append(blocks, object{"type": "image", "source": object{"type": "base64", "media_type": image.MIME, "data": image.Data}})
	}
	if strings.TrimSpace(m.Text) != "" {
		blocks = append(blocks, textBlock(m.Text))
	}
	for _, call := range m.ToolCalls {
		blocks = append(blocks, toolUse(call))
	}
	return blocks
}

func textBlock(text string) object { return object{"type": "text", "text": text} }

func toolUse(call llm.ToolCall) object {
	return object{"type": "tool_use", "id": client.PlainName(call.ID), "name": call.Name, "input": json.RawMessage(call.Arguments)}
}
