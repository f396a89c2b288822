package gemini

import (
	"encoding/base64"
	"encoding/json"
	"math"
	"slices"

	"google.golang.org/genai"

	"scaup/internal/llm"
)

// unsigned is the signature that Google documents for calls that its model did not make,
// in base64 as on the wire.
const unsigned = "skip_thought_signature_validator"

func settings(req llm.Request) *genai.GenerateContentConfig {
	config := &genai.GenerateContentConfig{MaxOutputTokens: int32(min(req.MaxTokens, math.MaxInt32))}
	// The SDK would reconnect by itself, with no pause and no bound, beneath the client's retries.
	config.AutomaticContinuation = new(false)
	if req.System != "" {
		config.SystemInstruction = genai.NewContentFromText(req.System, genai.RoleUser)
	}
	if req.Temperature != nil {
		config.Temperature = new(float32(*req.Temperature))
	}
	var functions []*genai.FunctionDeclaration
	for _, tool := range req.Tools {
		functions = append(functions,
			&genai.FunctionDeclaration{Name: tool.Name, Description: tool.Description, ParametersJsonSchema: tool.Schema})
	}
	if len(functions) > 0 {
		config.Tools = []*genai.Tool{{FunctionDeclarations: functions}}
	}
	return config
}

func (p *provider) contents(messages []llm.Message) (contents []*genai.Content) {
	// Gemini may give a call no id, and then its result must have none either.
	calls := map[string]*genai.FunctionCall{}
	for i, m := range messages {
		switch m.Role {
		case llm.RoleUser:
			contents = append(contents, genai.NewContentFromParts(userParts(m), genai.RoleUser))
		case llm.RoleAssistant:
			parts := p.modelParts(m)
			for j, call := range callsIn(parts) {
				calls[m.ToolCalls[j].ID] = call
			}
			if len(parts) > 0 {
				contents = append(contents, genai.NewContentFromParts(parts, genai.RoleModel))
			}
		case llm.RoleTool:
			// The results of parallel calls must share one message.
			if i == 0 || messages[i-1].Role != llm.RoleTool {
				contents = append(contents, &genai.Content{Role: genai.RoleUser})
			}
			last := contents[len(contents)-1]
			last.Parts = append(last.Parts, resultPart(m, calls[m.CallID]))
		}
	}
	return contents
}

func userParts(m llm.Message) (parts []*genai.Part) {
	for _, image := range m.Images {
		parts = append(parts, genai.NewPartFromBytes(image.Data, image.MIME))
	}
	if m.Text != "" {
		parts = append(parts, genai.NewPartFromText(m.Text))
	}
	return parts
}

// modelParts replays the model's own parts, signatures and all. It rebuilds a message that came
// from another model, or whose calls were repaired from its text.
func (p *provider) modelParts(m llm.Message) (parts []*genai.Part) {
	var own []*genai.Part
	if json.Unmarshal(m.Opaque[p.opaqueKey()], &own) == nil && len(callsIn(own)) == len(m.ToolCalls) {
		// A stream ends with a part that has a signature and no data. Google's own chats leave it out.
		return slices.DeleteFunc(own, func(part *genai.Part) bool { return part == nil || part.Text == "" && part.FunctionCall == nil })
	}
	if m.Text != "" {
		parts = append(parts, genai.NewPartFromText(m.Text))
	}
	for i, call := range m.ToolCalls {
		part := &genai.Part{FunctionCall: &genai.FunctionCall{Name: call.Name}}
		_ = json.Unmarshal([]byte(call.Arguments), &part.FunctionCall.Args) // An Attempt is given objects.
		if i == 0 {
			part.ThoughtSignature, _ = base64.URLEncoding.DecodeString(unsigned)
		}
		parts = append(parts, part)
	}
	return parts
}

func resultPart(m llm.Message, call *genai.FunctionCall) *genai.Part {
	key := "output"
	if m.IsError {
		key = "error"
	}
	result := &genai.FunctionResponse{Name: m.ToolName, Response: map[string]any{key: m.Text}}
	if call != nil {
		result.ID, result.Name = call.ID, call.Name
	}
	return &genai.Part{FunctionResponse: result}
}
