package providers

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"scaup/internal/llm"
)

var openAI = vendors[0]

func TestCallsOfLocalServers(t *testing.T) {
	const want = `q{"n":1} q{"n":2} `
	for name, pieces := range map[string][]string{
		"objects and no ids": {`"function":{"name":"q","arguments":{"n":1}}`, `"function":{"name":"q","arguments":{"n":2}}`},
		"one id for all":     {`"id":"a","function":{"name":"q","arguments":{"n":1}}`, `"id":"a","function":{"name":"q","arguments":{"n":2}}`},
		"index always 0": {
			`"index":0,"id":"a","function":{"name":"q"}`, `"index":0,"function":{"arguments":"{\"n\":1}"}`,
			`"index":0,"id":"b","function":{"name":"q","arguments":null}`, `"index":0,"function":{"arguments":"{\"n\":2}"}`,
		},
		"interleaved, name repeated": {
			`"index":0,"id":"a","function":{"name":"q","arguments":"{\"n\""}`, `"index":1,"id":"b","function":{"name":"q","arguments":"{\"n\""}`,
			`"index":0,"function":{"name":"q","arguments":":1}"}`, `"index":1,"id":"b","function":{"name":"q","arguments":":2}"}`,
			`"index":1,"id":"b","function":{"name":"q","arguments":""}`,
		},
	} {
		var events []string
		for _, piece := range pieces {
			events = append(events, openAIDelta(`{"tool_calls":[{`+piece+`}]}`))
		}
		reply, err := openAI.serve(t, openAI.stream(append(events, openAIFinish("stop"))...)).ask(t)
		got, ids := "", map[string]bool{"": true}
		for _, call := range reply.Message.ToolCalls {
			got, ids[call.ID] = got+call.Name+call.Arguments+" ", true
		}
		if err != nil || got != want || len(ids) != 3 {
			t.Errorf("%s: %+v, %v", name, reply.Message.ToolCalls, err)
		}
	}
}

func TestRepliesThatAreNoStream(t *testing.T) {
	for _, c := range []struct{ kind, body, want string }{
		{"application/json", `{"choices":[{"message":{"content":"Whole"},"finish_reason":"stop"}]}`, "Whole"},
		{"application/json", `{"error":"Unexpected endpoint"}`, "Unexpected endpoint"},
		{"application/json", ``, "before the reply was complete"},
		{"text/html", `<html>`, "usually ends in /v1"},
	} {
		v := openAI
		v.contentType = c.kind
		if reply, err := v.serve(t, v.stream(c.body)).ask(t); !strings.Contains(fmt.Sprint(reply.Message.Text, err), c.want) {
			t.Errorf("%s: %+v, %v", c.body, reply, err)
		}
	}
}

func TestContentMayBeAListOfParts(t *testing.T) {
	reply, err := openAI.serve(t, openAI.stream(
		openAIDelta(`{"content":[{"type":"thinking","thinking":[{"type":"text","text":"secret"}]}]}`),
		openAIDelta(`{"content":[{"type":"text","text":"Ye"},{"type":"reference","reference_ids":[1]}]}`),
		openAIDelta(`{"content":"s"}`), openAIFinish("stop"))).ask(t)
	if err != nil || reply.Message.Text != "Yes" {
		t.Errorf("%+v, %v", reply, err)
	}
}

func TestTheServersWindowCapsTheConfiguredOne(t *testing.T) {
	// One reply holds the field that each vendor is asked for.
	about := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		_, _ = io.WriteString(w, `{"data":[{"id":"m","max_model_len":5000}],"max_input_tokens":5000,"inputTokenLimit":5000,
			"model_info":{"general.architecture":"a","a.context_length":5000}}`)
	}))
	defer about.Close()
	for _, provider := range []string{llm.OpenAI, llm.Ollama, llm.Anthropic, llm.Gemini} {
		for configured, want := range map[int]int{0: 5000, 4096: 4096, 9000: 5000} {
			model, err := Open(t.Context(), llm.Config{Provider: provider, BaseURL: about.URL, Model: "m", MaxContextTokens: configured})
			if err != nil || model.Info().ContextTokens != want {
				t.Errorf("%s with %d: %+v, %v", provider, configured, model, err)
			}
		}
	}
}

func TestAFullURLIsUsedAsItIs(t *testing.T) {
	v, query := openAI, make(chan string, 1)
	v.chatPath = "/deployments/x/chat"
	s := v.serve(t, then(v.say("Yes"), func(_ http.ResponseWriter, r *http.Request) { query <- r.URL.RawQuery }))
	s.cfg.ChatURL = s.cfg.BaseURL + v.chatPath + "?api-version=1"
	if _, err := s.ask(t); err != nil || <-query != "api-version=1" {
		t.Error(err)
	}
}
