package providers

import (
	"encoding/json"
	"net/http"
	"reflect"
	"slices"
	"strings"
	"testing"

	"scaup/internal/llm"
)

var oneCall = turn{calls: []llm.ToolCall{{ID: "c", Name: "q", Arguments: `{}`}}}

// afterACall takes the server's first reply through storage, and returns the request that brings its results.
func (s *server) afterACall(t *testing.T) llm.Request {
	t.Helper()
	reply, err := s.ask(t)
	if err != nil {
		t.Fatal(err)
	}
	var restored llm.Message
	stored, _ := json.Marshal(reply.Message)
	if err := json.Unmarshal(stored, &restored); err != nil {
		t.Fatal(err)
	}
	req := llm.Prompt("", "Hi")
	req.Messages = append(req.Messages, restored)
	for _, call := range restored.ToolCalls {
		req.Messages = append(req.Messages, llm.Message{Role: llm.RoleTool, CallID: call.ID, ToolName: call.Name, Text: "1"})
	}
	return req
}

// wantReplayed checks the second message that the server is sent after its first reply.
func (s *server) wantReplayed(t *testing.T, message string) {
	t.Helper()
	if _, err := s.open(t).Chat(t.Context(), s.afterACall(t), nil); err != nil {
		t.Fatal(err)
	}
	var sent struct{ Messages []any }
	var want any
	bodies, _ := s.received()
	if json.Unmarshal([]byte(bodies[1]), &sent) != nil || json.Unmarshal([]byte(message), &want) != nil || !reflect.DeepEqual(sent.Messages[1], want) {
		t.Errorf("sent %s\nwant %s", bodies[1], message)
	}
}

func hasReasoning(body string) bool {
	return strings.Contains(body, "secret") || strings.Contains(body, "c2ln")
}

func TestReasoningGoesBackInTheFieldThatItCameIn(t *testing.T) {
	details := func(entry string) string { return `"reasoning_details":[{"type":"reasoning.` + entry + `}]` }
	for name, c := range map[string]struct {
		deltas      []string
		extra, want string
	}{
		"none":                {},
		"empty":               {deltas: []string{`"reasoning_content":"","reasoning":null,"reasoning_details":[]`}},
		"other types":         {deltas: []string{`"reasoning_content":1,"reasoning":{},"reasoning_details":[2]`}},
		"DeepSeek, llama.cpp": {deltas: []string{`"reasoning_content":"a"`, `"reasoning_content":"b"`}, want: `"reasoning_content":"ab",`},
		"vLLM, Groq":          {deltas: []string{`"reasoning":"a"`, `"reasoning":"b"`}, want: `"reasoning":"ab",`},
		"Google":              {extra: `"extra_content":{"google":{"thought_signature":"c2ln"}},`},
		"OpenRouter": {
			deltas: []string{
				details(`text","index":0,"text":"a","signature":""`), details(`text","index":0,"text":"b"`), details(`text","index":0,"signature":"s"`),
				details(`text","index":0,"text":"c"`), details(`text","index":1,"text":"d"`),
				details(`summary","summary":"e"`), details(`summary","summary":"f"`), details(`encrypted","data":"g"`), details(`encrypted","data":"h"`),
			},
			want: `"reasoning_details":[{"type":"reasoning.text","index":0,"text":"ab","signature":"s"},
				{"type":"reasoning.text","index":0,"text":"c"},{"type":"reasoning.text","index":1,"text":"d"},{"type":"reasoning.summary","summary":"ef"},
				{"type":"reasoning.encrypted","data":"g"},{"type":"reasoning.encrypted","data":"h"}],`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			var events []string
			for _, delta := range c.deltas {
				events = append(events, openAIDelta("{"+delta+"}"))
			}
			const function = `"type":"function","function":{"name":"q","arguments":"{}"}}`
			calls := `"tool_calls":[{"id":"a",` + function + `,{"id":"b",` + c.extra + function + `]`
			s := openAI.serve(t, openAI.stream(append(events, openAIDelta("{"+calls+"}"), openAIFinish("tool_calls"))...))
			s.wantReplayed(t, `{"role":"assistant","content":"",`+c.want+calls+`}`)
		})
	}
}

func TestAnthropicsBlocksKeepTheirOrder(t *testing.T) {
	const blocks = `[{"type":"text","text":"One. "},{"type":"thinking","thinking":"","signature":"s"},
		{"type":"tool_use","id":"a","name":"q","input":{}},{"type":"redacted_thinking","data":"r"},
		{"type":"text","text":"Two."},{"type":"tool_use","id":"b","name":"q","input":{}}]`
	v := vendors[slices.IndexFunc(vendors, func(v vendor) bool { return v.provider == llm.Anthropic })]
	start := named("message_start", `"message":{"role":"assistant","content":`+strings.ReplaceAll(blocks, "\n", "")+`}`)
	s := v.serve(t, v.stream(start, named("message_delta", `"delta":{"stop_reason":"tool_use"}`)))
	s.wantReplayed(t, `{"role":"assistant","content":`+blocks+`}`)
}

func TestReasoningGoesToNoOtherModel(t *testing.T) {
	forEachVendor(t, func(t *testing.T, v vendor) {
		req := v.serve(t, v.reply(oneCall)).afterACall(t)
		v.chatPath = strings.Replace(v.chatPath, "/m:", "/other:", 1)
		s := v.serve(t, v.say("Done"))
		s.cfg.Model = "other"
		_, err := s.open(t).Chat(t.Context(), req, nil)
		if bodies, _ := s.received(); err != nil || hasReasoning(bodies[0]) {
			t.Error(err, bodies)
		}
	})
}

func TestReasoningThatIsRefusedOrInTheWayIsDropped(t *testing.T) {
	forEachVendor(t, func(t *testing.T, v vendor) {
		for _, refusal := range []http.HandlerFunc{
			v.fail(http.StatusBadRequest, "Invalid `signature` in `thinking` block"),
			v.fail(http.StatusUnprocessableEntity, "property 'reasoning_content' is unsupported"),
			v.fail(http.StatusBadRequest, "the request exceeds the available context size"),
			v.reply(turn{cut: true}),
		} {
			s := v.serve(t, v.reply(oneCall), refusal, v.say("Done"), refusal)
			req := s.afterACall(t)
			_, err := s.open(t).Chat(t.Context(), req, nil)
			if bodies, _ := s.received(); err != nil || !hasReasoning(bodies[1]) || hasReasoning(bodies[2]) {
				t.Error(err, bodies)
			}
			// The caller's request still has its reasoning, so a lasting refusal takes two more.
			if _, err := s.open(t).Chat(t.Context(), req, nil); err == nil || s.attempts() != 5 {
				t.Error(err, s.attempts())
			}
		}
	})
}

func TestARefusedImageFailsOnlyTheQuestionThatAttachedIt(t *testing.T) {
	images := []llm.Image{{MIME: "image/png", Data: []byte("png")}}
	attached := llm.Message{Role: llm.RoleUser, Text: "Look", Images: images}
	forEachVendor(t, func(t *testing.T, v vendor) {
		for _, refusal := range []http.HandlerFunc{
			v.fail(http.StatusInternalServerError, "image input is not supported - hint: provide the mmproj"),
			v.fail(http.StatusBadRequest, "m is not a multimodal model"),
			v.fail(http.StatusBadRequest, "image exceeds 5 MB maximum"),
		} {
			s := v.serve(t, refusal)
			_, err := s.open(t).Chat(t.Context(), llm.Request{Messages: []llm.Message{attached}}, nil)
			if wantError(t, err, "a model that reads images"); s.attempts() != 1 {
				t.Errorf("%d attempts", s.attempts())
			}
			for _, later := range [][]llm.Message{
				{attached, {Role: llm.RoleAssistant, Text: "Stopped"}, {Role: llm.RoleUser, Text: "Hi"}},
				{{Role: llm.RoleUser, Text: "Hi"}, {Role: llm.RoleAssistant, ToolCalls: oneCall.calls}, {Role: llm.RoleTool, CallID: "c", ToolName: "q", Images: images}},
			} {
				s := v.serve(t, refusal, v.say("Done"))
				_, err := s.open(t).Chat(t.Context(), llm.Request{Messages: later}, nil)
				if bodies, _ := s.received(); err != nil || strings.Contains(bodies[1], "cG5n") || !strings.Contains(bodies[1], "An image is left out") {
					t.Error(err, bodies)
				}
			}
		}
	})
}
