package providers

import (
	"encoding/json"
	"fmt"
	"strings"

	"scaup/internal/llm"
)

// turn is a reply before a vendor has put it on the wire. Each also sends reasoning, which must not show.
type turn struct {
	pieces []string
	calls  []llm.ToolCall
	cut    bool
}

// vendor is one documented wire format.
type vendor struct {
	provider, chatPath string
	// keyHeader carries keyPrefix and the key.
	keyHeader, keyPrefix string
	contentType          string
	// events gives a whole stream, and the index of the event that finishes it.
	events func(turn) (events []string, finish int)
	// failure is an error's body, and streamFailure an error in mid-stream.
	failure       func(message string) string
	streamFailure string
	// conversation is a file in testdata: what the vendor's documentation says that the test conversation looks like.
	conversation string
}

var vendors = []vendor{
	{
		llm.OpenAI, "/chat/completions", "Authorization", "Bearer ", "text/event-stream", openAIEvents,
		func(m string) string { return fmt.Sprintf(`{"error":{"message":%q,"type":"x","code":"y"}}`, m) },
		data(`{"error":{"message":"overloaded","type":"server_error"}}`), "openai.json",
	},
	{
		llm.Ollama, "/api/chat", "Authorization", "Bearer ", "application/x-ndjson", ollamaEvents,
		func(m string) string { return fmt.Sprintf(`{"error":%q}`, m) },
		`{"error":"overloaded"}` + "\n", "ollama.json",
	},
	{
		llm.Anthropic, "/v1/messages", "X-Api-Key", "", "text/event-stream", anthropicEvents,
		func(m string) string { return fmt.Sprintf(`{"type":"error","error":{"type":"x","message":%q}}`, m) },
		named("error", `"error":{"type":"overloaded_error","message":"overloaded"}`), "anthropic.json",
	},
	google(llm.Gemini, "/models/m:streamGenerateContent"),
	google(llm.Vertex, "/publishers/google/models/m:streamGenerateContent"),
}

func google(provider, path string) vendor {
	failure := func(m string) string { return fmt.Sprintf(`{"error":{"code":503,"message":%q,"status":"X"}}`, m) }
	return vendor{provider, path, "X-Goog-Api-Key", "", "text/event-stream", geminiEvents, failure, data(failure("overloaded")), "gemini.json"}
}

func quote(text string) string {
	quoted, _ := json.Marshal(text)
	return string(quoted)
}

func data(payload string) string { return "data: " + payload + "\n\n" }

func named(event, fields string) string {
	return "event: " + event + "\n" + data(strings.TrimSuffix(fmt.Sprintf(`{"type":%q,%s`, event, fields), ",")+"}")
}

func (t turn) reason(stop, calls, cut string) string {
	switch {
	case t.cut:
		return cut
	case len(t.calls) > 0:
		return calls
	}
	return stop
}

func openAIDelta(delta string) string {
	return data(`{"choices":[{"index":0,"delta":` + delta + `,"finish_reason":null}],"usage":null}`)
}

func openAIFinish(reason string) string {
	return data(`{"choices":[{"index":0,"delta":{},"finish_reason":` + quote(reason) + `}]}`)
}

func openAIEvents(t turn) ([]string, int) {
	events := []string{": keep-alive\n\n", openAIDelta(`{"role":"assistant","content":null,"reasoning_content":"secret","reasoning":"secret"}`)}
	for _, piece := range t.pieces {
		events = append(events, openAIDelta(`{"content":`+quote(piece)+`}`))
	}
	for i, c := range t.calls {
		events = append(events,
			openAIDelta(fmt.Sprintf(`{"tool_calls":[{"index":%d,"id":%q,"type":"function","function":{"name":%q,"arguments":""}}]}`, i, c.ID, c.Name)))
		for _, part := range []string{c.Arguments[:1], c.Arguments[1:]} {
			events = append(events, openAIDelta(fmt.Sprintf(`{"tool_calls":[{"index":%d,"function":{"arguments":%s}}]}`, i, quote(part))))
		}
	}
	return append(events, openAIFinish(t.reason("stop", "tool_calls", "length")),
		data(`{"choices":[],"usage":{"prompt_tokens":30,"completion_tokens":7}}`), data("[DONE]")), len(events)
}

func ollamaEvents(t turn) ([]string, int) {
	line := func(fields string) string {
		return `{"message":{"role":"assistant",` + fields + `},"done":false}` + "\n"
	}
	events := []string{line(`"content":"","thinking":"secret"`)}
	for _, piece := range t.pieces {
		events = append(events, line(`"content":`+quote(piece)))
	}
	for _, c := range t.calls {
		events = append(events, line(fmt.Sprintf(`"content":"","tool_calls":[{"id":%q,"function":{"name":%q,"arguments":%s}}]`, c.ID, c.Name, c.Arguments)))
	}
	last := fmt.Sprintf(`{"message":{"content":""},"done":true,"done_reason":%q,"prompt_eval_count":30,"eval_count":7}`, t.reason("stop", "stop", "length"))
	return append(events, last+"\n"), len(events)
}

func anthropicEvents(t turn) ([]string, int) {
	events := []string{
		named("message_start", `"message":{"id":"msg","type":"message","role":"assistant","content":[],"usage":{"input_tokens":10,"cache_read_input_tokens":20,"output_tokens":1}}`),
		named("ping", ""),
	}
	index := 0
	block := func(start string, deltas ...string) {
		events = append(events, named("content_block_start", fmt.Sprintf(`"index":%d,"content_block":%s`, index, start)))
		for _, delta := range deltas {
			events = append(events, named("content_block_delta", fmt.Sprintf(`"index":%d,"delta":%s`, index, delta)))
		}
		events = append(events, named("content_block_stop", fmt.Sprintf(`"index":%d`, index)))
		index++
	}
	block(`{"type":"thinking","thinking":""}`, `{"type":"thinking_delta","thinking":"secret"}`, `{"type":"signature_delta","signature":"c2ln"}`)
	var texts []string
	for _, piece := range t.pieces {
		texts = append(texts, `{"type":"text_delta","text":`+quote(piece)+`}`)
	}
	block(`{"type":"text","text":""}`, texts...)
	for _, c := range t.calls {
		block(fmt.Sprintf(`{"type":"tool_use","id":%q,"name":%q,"input":{}}`, c.ID, c.Name),
			`{"type":"input_json_delta","partial_json":`+quote(c.Arguments[:1])+`}`,
			`{"type":"input_json_delta","partial_json":`+quote(c.Arguments[1:])+`}`)
	}
	last := fmt.Sprintf(`"delta":{"stop_reason":%q},"usage":{"output_tokens":7}`, t.reason("end_turn", "tool_use", "max_tokens"))
	return append(events, named("message_delta", last), named("message_stop", "")), len(events)
}

func geminiEvents(t turn) ([]string, int) {
	part := func(fields string) string {
		return data(`{"candidates":[{"content":{"role":"model","parts":[{` + fields + `}]}}]}`)
	}
	events := []string{part(`"text":"secret","thought":true`)}
	for _, piece := range t.pieces {
		events = append(events, part(`"text":`+quote(piece)))
	}
	signature := `,"thoughtSignature":"c2ln"`
	for _, c := range t.calls {
		events = append(events, part(fmt.Sprintf(`"functionCall":{"name":%q,"args":%s}%s`, c.Name, c.Arguments, signature)))
		signature = ""
	}
	last := fmt.Sprintf(`{"candidates":[{"content":{"role":"model","parts":[{"text":""}]},"finishReason":%q}],`+
		`"usageMetadata":{"promptTokenCount":30,"candidatesTokenCount":5,"thoughtsTokenCount":2}}`, t.reason("STOP", "STOP", "MAX_TOKENS"))
	return append(events, data(last)), len(events)
}
