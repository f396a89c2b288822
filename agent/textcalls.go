package agent

import (
	"crypto/rand"
	"strings"

	"scaup/internal/llm"
	"scaup/internal/text/lazy"
)

// maxCallStarts bounds the places at which a reply is tried as a call, each of which reads the rest of it.
const maxCallStarts = 20

var (
	callTag = lazy.Regexp(`(?s)<tool_call>(.*?)(?:</tool_call>|$)`)
	// A small model also borrows the tag in which its template lists the tools, or makes one up.
	callMarker     = lazy.Regexp(`\[TOOL_CALLS\]|<\|python_tag\|>|</?(?:tools?|tool_calls|function_call)>|(?m:^ *</?\w+> *$)`)
	functionTag    = lazy.Regexp(`(?s)<function=([\w.-]+)>(.*?)</function>`)
	parameterTag   = lazy.Regexp(`(?s)<parameter=(\w+)>(.*?)</parameter>`)
	callStart      = lazy.Regexp("(?m)^ *(?:```|[{\\[]|\\w+\\()")
	pythonCall     = lazy.Regexp(`(?s)^\[?(\w+)\((.*)\)\]?$`)
	stringOrEquals = lazy.Regexp(`(?s)"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|=`)
)

// withCallsInText turns calls that are written as text into real ones, in a message that has no others.
func withCallsInText(m llm.Message, known func(name string) bool) llm.Message {
	if len(m.ToolCalls) == 0 {
		if prose, calls := callsInText(m.Text, known); calls != nil {
			return messageWithCalls(prose, calls...)
		}
	}
	return m
}

// messageWithCalls is a model's message whose calls have been given ids.
func messageWithCalls(prose string, calls ...llm.ToolCall) llm.Message {
	for i := range calls {
		calls[i].ID = rand.Text()[:9] // Mistral's templates take no other length.
	}
	return llm.Message{Role: llm.RoleAssistant, Text: prose, ToolCalls: calls}
}

// callsInText finds the tool calls that a model wrote into its reply, and returns the prose before them.
// A call without a tag must name a known tool and end the reply, so that an answer may quote JSON.
func callsInText(text string, known func(name string) bool) (prose string, calls []llm.ToolCall) {
	if prose, calls = taggedCalls(text); len(calls) > 0 {
		return prose, calls
	}
	plain := callMarker().ReplaceAllString(text, "\n")
	for _, at := range callStart().FindAllStringIndex(plain, maxCallStarts) {
		calls = parseCalls(plain[at[0]:])
		if len(calls) > 0 && known(calls[0].Name) {
			return strings.TrimSpace(plain[:at[0]]), calls
		}
	}
	return text, nil
}

func taggedCalls(text string) (prose string, calls []llm.ToolCall) {
	for _, match := range functionTag().FindAllStringSubmatch(text, -1) {
		call := llm.ToolCall{Name: match[1], Arguments: match[2]}
		if parameters := parameterTag().FindAllStringSubmatch(match[2], -1); parameters != nil {
			args := map[string]any{}
			for _, p := range parameters {
				args[p[1]] = strings.TrimSpace(p[2])
			}
			call.Arguments = string(compactJSON(args))
		}
		calls = append(calls, call)
	}
	if calls == nil {
		for _, match := range callTag().FindAllStringSubmatch(text, -1) {
			found := parseCalls(match[1])
			if found == nil {
				// The model is told that this could not be read, and the user never sees it as an answer.
				found = []llm.ToolCall{{Name: unreadableCall}}
			}
			calls = append(calls, found...)
		}
	}
	prose, _, _ = strings.Cut(text, "<tool_call>")
	prose, _, _ = strings.Cut(prose, "<function=")
	return strings.TrimSpace(prose), calls
}

// parseCalls reads text that is nothing but calls: a JSON object, a list of them, or name(key="value").
func parseCalls(text string) []llm.ToolCall {
	text = Unfence(text)
	if match := pythonCall().FindStringSubmatch(text); match != nil {
		return []llm.ToolCall{{Name: match[1], Arguments: keywordsToJSON(match[2])}}
	}
	value, _ := looseJSON(text)
	list, isList := value.([]any)
	if !isList {
		list = []any{value}
	}
	var calls []llm.ToolCall
	for _, item := range list {
		call, ok := callFromJSON(item)
		if !ok {
			return nil
		}
		calls = append(calls, call)
	}
	return calls
}

func callFromJSON(value any) (llm.ToolCall, bool) {
	object, _ := value.(map[string]any)
	if inner, ok := object["function"].(map[string]any); ok {
		object = inner
	}
	for _, key := range []string{"name", "tool", "function"} {
		name, ok := object[key].(string)
		if !ok {
			continue
		}
		delete(object, key)
		var args any = object
		for _, key := range []string{"arguments", "parameters", "args"} {
			if inner, ok := object[key]; ok {
				args = inner
			}
		}
		return llm.ToolCall{Name: name, Arguments: string(compactJSON(args))}, true
	}
	return llm.ToolCall{}, false
}

// keywordsToJSON turns a="x", b=1 into loose JSON. A lone value is left for repair to name.
func keywordsToJSON(args string) string {
	args = strings.TrimSpace(args)
	if strings.IndexAny(args, `{"'`) == 0 {
		return args
	}
	return "{" + stringOrEquals().ReplaceAllStringFunc(args, func(token string) string {
		if token == "=" {
			return ":"
		}
		return token
	}) + "}"
}
