package gemini

import (
	"encoding/json"
	"math"
	"slices"

	"scaup/internal/llm"
)

// unsigned is the signature that Google documents for calls that its model did not make,
// skip_thought_signature_validator, in standard base64 as Google's own client sends it.
const unsigned = "skip/thought/signature/validator"

func (p *provider) body(req llm.Request) request {
	body := request{Contents: p.contents(req.Messages)}
	body.GenerationConfig.Temperature, body.GenerationConfig.MaxOutputTokens = req.Temperature, min(req.MaxTokens, math.MaxInt32)
	if req.System != "" {
		body.SystemInstruction = &content{"user", []part{{Text: req.System}}}
	}
	var functions []function
	for _, tool := range req.Tools {
		functions = append(functions, function{tool.Name, tool.Description, tool.Schema})
	}
	if len(functions) > 0 {
		body.Tools = []toolSet{{functions}}
	}
	return body
}

func (p *provider) contents(messages []llm.Message) (contents []content) {
	// Gemini may give a call no id, and then its result must have none either.
	calls := map[string]*functionCall{}
	for i, m := range messages {
		switch m.Role {
		case llm.RoleUser:
			contents = append(contents, content{"user", userParts(m)})
		case llm.RoleAssistant:
			parts := p.modelParts(m)
			for j, call := range callsIn(parts) {
				calls[m.ToolCalls[j].ID] = call
			}
			if len(parts) > 0 {
				contents = append(contents, content{"model", parts})
			}
		case llm.RoleTool:
			// The results of parallel calls must share one message.
			if i == 0 || messages[i-1].Role != llm.RoleTool {
				contents = append(contents, content{Role: "user"})
			}
			last := &contents[len(contents)-1]
			last.Parts = append(last.Parts, resultPart(m, calls[m.CallID]))
		}
	}
	return contents
}

func userParts(m llm.Message) (parts []part) {
	for _, image := range m.Images {
		parts = append(parts, part{InlineData: &blob{image.MIME, image.Data}})
	}
	if m.Text != "" {
		parts = append(parts, part{Text: m.Text})
	}
	return parts
}

// modelParts replays the model's own parts, signatures and all. It rebuilds a message that came
// from another model, or whose calls were repaired from its text.
func (p *provider) modelParts(m llm.Message) (parts []part) {
	var own []part
	if json.Unmarshal(m.Opaque[p.opaqueKey()], &own) == nil && len(callsIn(own)) == len(m.ToolCalls) {
		// A stream ends with a part that has a signature and no data. Google's own chats leave it out.
		return slices.DeleteFunc(own, func(p part) bool { return p.Text == "" && p.FunctionCall == nil })
	}
	if m.Text != "" {
		parts = append(parts, part{Text: m.Text})
	}
	for i, call := range m.ToolCalls {
		rebuilt := part{FunctionCall: &functionCall{Name: call.Name}}
		_ = json.Unmarshal([]byte(call.Arguments), &rebuilt.FunctionCall.Args) // An Attempt is given objects.
		if i == 0 {
			rebuilt.ThoughtSignature = unsigned
		}
		parts = append(parts, rebuilt)
	}
	return parts
}

func resultPart(m llm.Message, call *functionCall) part {
	key := "output"
	if m.IsError {
		key = "error"
	}
	result := &functionResponse{Name: m.ToolName, Response: map[string]string{key: m.Text}}
	if call != nil {
		result.ID, result.Name = call.ID, call.Name
	}
	return part{FunctionResponse: result}
}
