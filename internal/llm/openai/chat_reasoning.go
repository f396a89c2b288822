package openai

import (
	"encoding/json"
	"strings"

	"scaup/internal/llm"
)

// reasoning is what a server wants back with its message. Each takes only the fields that it wrote itself.
type reasoning struct {
	// Fields are those of the message, by name.
	Fields map[string]any `json:"fields,omitempty"`
	// Calls holds the extra_content of calls, which is Google's signature, by their position.
	Calls map[int]any `json:"calls,omitempty"`
}

// opaqueKey names the model too, because a signature holds only for the model that made it.
func (p *provider) opaqueKey() string { return llm.OpenAI + "/" + p.cfg.Model }

// reasoningOf returns the reasoning of each message.
func (p *provider) reasoningOf(messages []llm.Message) []reasoning {
	all, used := make([]reasoning, len(messages)), false
	for i, m := range messages {
		all[i].Fields = map[string]any{}
		_ = json.Unmarshal(m.Opaque[p.opaqueKey()], &all[i]) // Most messages have none.
		used = used || all[i].Fields["reasoning_content"] != nil
	}
	// DeepSeek wants its field even on the messages that came without it.
	for i := range all {
		if used && all[i].Fields != nil && all[i].Fields["reasoning_content"] == nil {
			all[i].Fields["reasoning_content"] = ""
		}
	}
	return all
}

// thoughtPiece is the reasoning in one delta. No standard gives these fields a type, so any other is passed over.
type thoughtPiece struct {
	ReasoningContent any `json:"reasoning_content"`
	Reasoning        any `json:"reasoning"`
	ReasoningDetails any `json:"reasoning_details"`
}

// thoughts is reasoning while its pieces arrive.
type thoughts struct {
	content, plain strings.Builder
	details        []*detail
}

// detail is a block of OpenRouter's reasoning_details, whose signature holds only for its whole text.
type detail struct {
	fields map[string]any
	text   strings.Builder
}

func (t *thoughts) add(piece thoughtPiece) {
	t.content.WriteString(asString(piece.ReasoningContent))
	t.plain.WriteString(asString(piece.Reasoning))
	details, _ := piece.ReasoningDetails.([]any)
	for _, entry := range details {
		if fields, ok := entry.(map[string]any); ok {
			t.addDetail(fields)
		}
	}
}

func (t *thoughts) addDetail(piece map[string]any) {
	if n := len(t.details); n == 0 || !t.details[n-1].continuedBy(piece) {
		t.details = append(t.details, &detail{fields: piece})
	}
	d := t.details[len(t.details)-1]
	d.text.WriteString(asString(piece[d.textField()]))
	for name, value := range piece {
		if old := d.fields[name]; old == nil || old == "" {
			d.fields[name] = value
		}
	}
}

// textField names the field that comes in pieces. Other types of block come whole.
func (d *detail) textField() string {
	switch d.fields["type"] {
	case "reasoning.text":
		return "text"
	case "reasoning.summary":
		return "summary"
	}
	return ""
}

func (d *detail) continuedBy(piece map[string]any) bool {
	index, _ := d.fields["index"].(float64)
	next, _ := piece["index"].(float64)
	return d.textField() != "" && asString(piece["type"]) == d.fields["type"] && next == index && asString(d.fields["signature"]) == ""
}

// whole returns the reasoning in its stored form, or nil if the reply had none.
func (t *thoughts) whole(calls []*partialCall) json.RawMessage {
	r := reasoning{Fields: map[string]any{}, Calls: map[int]any{}}
	for name, text := range map[string]string{"reasoning_content": t.content.String(), "reasoning": t.plain.String()} {
		if text != "" {
			r.Fields[name] = text
		}
	}
	var details []any
	for _, d := range t.details {
		if d.text.Len() > 0 {
			d.fields[d.textField()] = d.text.String()
		}
		details = append(details, d.fields)
		r.Fields["reasoning_details"] = details
	}
	for i, call := range calls {
		if call.extra != nil {
			r.Calls[i] = call.extra
		}
	}
	if len(r.Fields)+len(r.Calls) == 0 {
		return nil
	}
	data, _ := json.Marshal(r)
	return data
}

func asString(value any) string {
	text, _ := value.(string)
	return text
}
