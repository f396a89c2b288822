package providers

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"scaup/internal/llm"
)

func TestTextStreamsWithoutThinking(t *testing.T) {
	forEachVendor(t, func(t *testing.T, v vendor) {
		s := v.serve(t, v.say("<thi", "nk>secret</think>\n", "Grüß", " dich"))
		var shown []string
		reply, err := s.open(t).Chat(t.Context(), llm.Prompt("", "Hi"), func(text string) { shown = append(shown, text) })
		if err != nil || reply.Message.Text != "Grüß dich" || reply.Truncated || !slices.Equal(shown, []string{"Grüß", "Grüß dich"}) {
			t.Errorf("%+v, %q, %v", reply, shown, err)
		}
		if reply.Usage.InputTokens != 30 || reply.Usage.OutputTokens != 7 {
			t.Errorf("%+v", reply.Usage)
		}
		if _, headers := s.received(); headers[len(headers)-1].Get(v.keyHeader) != v.keyPrefix+testKey {
			t.Errorf("the key is not in %s", v.keyHeader)
		}
	})
}

// TestConversation continues, after a trip through storage, what another model began.
func TestConversation(t *testing.T) {
	forEachVendor(t, func(t *testing.T, v vendor) {
		calls := []llm.ToolCall{{ID: "c1", Name: "run_sql", Arguments: `{"sql":"é"}`}, {ID: "c2", Name: "run_sql", Arguments: `{}`}}
		s := v.serve(t, v.reply(turn{pieces: []string{"Looking."}, calls: calls}), v.say("Done"))
		req := llm.Request{
			System: "Be brief.", Temperature: new(0.5), MaxTokens: 99,
			Tools: []llm.ToolSpec{{Name: "run-sql", Description: "Runs.", Schema: []byte(`{"type":"object","properties":{"sql":{"type":"string"}}}`)}},
			Messages: []llm.Message{
				{Role: llm.RoleUser, Text: "Hi"},
				{Role: llm.RoleAssistant, ToolCalls: []llm.ToolCall{{ID: "f.x:0", Name: "run-sql", Arguments: `{"broken`}}},
				{Role: llm.RoleTool, CallID: "f.x:0", ToolName: "run-sql", Text: "bad", IsError: true},
			},
		}
		model := s.open(t)
		reply, err := model.Chat(t.Context(), req, nil)
		got := reply.Message.ToolCalls
		if err != nil || len(got) != 2 || got[0].Name != "run-sql" || got[0].Arguments != `{"sql":"é"}` || got[0].ID == "" || got[0].ID == got[1].ID {
			t.Fatalf("%+v, %v", reply, err)
		}
		var restored llm.Message
		stored, _ := json.Marshal(reply.Message)
		if err := json.Unmarshal(stored, &restored); err != nil {
			t.Fatal(err)
		}
		req.Messages = append(req.Messages, restored,
			llm.Message{Role: llm.RoleTool, CallID: got[0].ID, ToolName: "run-sql", Text: "1", Images: []llm.Image{{MIME: "image/png", Data: []byte("png")}}},
			llm.Message{Role: llm.RoleTool, CallID: got[1].ID, ToolName: "run-sql", Text: "2"})
		if _, err := model.Chat(t.Context(), req, nil); err != nil {
			t.Fatal(err)
		}
		documented, err := os.ReadFile(filepath.Join("testdata", v.conversation))
		bodies, _ := s.received()
		var sent, want any
		if err := errors.Join(err, json.Unmarshal(documented, &want), json.Unmarshal([]byte(bodies[1]), &sent)); err != nil {
			t.Fatal(err)
		}
		if !reflect.DeepEqual(sent, want) {
			t.Errorf("sent %s", bodies[1])
		}
	})
}

func TestBrokenRepliesAreRetriedAndNeverReturned(t *testing.T) {
	forEachVendor(t, func(t *testing.T, v vendor) {
		before, finishing := v.unfinished()
		for name, c := range map[string]struct {
			handler  http.HandlerFunc
			attempts int
			want     string
		}{
			"closed early":     {v.stream(before...), 3, "before the reply was complete"},
			"closed mid-event": {v.stream(append(before, finishing[:len(finishing)-12])...), 3, "before the reply was complete"},
			"reset":            {then(v.stream(before...), abort), 3, "before the reply was complete"},
			"no response":      {abort, 3, "before the reply was complete"},
			"empty 200":        {v.stream(), 3, "before the reply was complete"},
			"stream error":     {v.stream(append(before, v.streamFailure)...), 3, "overloaded"},
			"nothing to say":   {v.say(), 2, "the reply was empty"},
			"only thinking":    {v.say("<think>hm</think>"), 2, "the reply was empty"},
			"busy":             {v.fail(http.StatusTooManyRequests, "slow down"), 3, "429 Too Many Requests: slow down"},
			"overloaded":       {v.fail(529, "later"), 3, "529: later"},
		} {
			t.Run(name, func(t *testing.T) {
				s, shown := v.serve(t, c.handler), ""
				reply, err := s.open(t).Chat(t.Context(), llm.Prompt("", "Hi"), func(text string) { shown = text })
				wantError(t, err, "model mine: ", c.want, fmt.Sprintf("tried %d times", c.attempts))
				if s.attempts() != c.attempts || reply.Message.Text != "" || shown != "" {
					t.Errorf("%d attempts gave %+v and left %q", s.attempts(), reply, shown)
				}
				if reply, err := v.serve(t, c.handler, v.say("Whole")).ask(t); err != nil || reply.Message.Text != "Whole" {
					t.Errorf("the retry gave %+v, %v", reply, err)
				}
			})
		}
	})
}

func TestLastingFailuresAreReportedAtOnceWithoutTheKey(t *testing.T) {
	forEachVendor(t, func(t *testing.T, v vendor) {
		elsewhere := v.serve(t, v.say("Mine now"))
		for want, handler := range map[string]http.HandlerFunc{
			"bad key [key].\nCheck the key in MY_KEY": v.fail(http.StatusUnauthorized, "bad key "+testKey),
			"set max_context_tokens":                  v.fail(http.StatusBadRequest, "exceeds the context size"),
			"asks to wait 1h0m0s":                     v.fail(http.StatusTooManyRequests, "quota", "Retry-After", "3600"),
			"Redirects are not followed":              v.fail(http.StatusTemporaryRedirect, "", "Location", elsewhere.cfg.BaseURL+v.chatPath),
			"reached its token limit":                 v.reply(turn{pieces: []string{"<think>and so"}, cut: true}),
		} {
			s := v.serve(t, handler)
			_, err := s.ask(t)
			if wantError(t, err, want); s.attempts() != 1 || elsewhere.attempts() != 0 || strings.Contains(fmt.Sprintf("%#v", err), testKey) {
				t.Errorf("%d attempts: %v", s.attempts(), err)
			}
		}
	})
}

func TestRetryAfterIsWaitedFor(t *testing.T) {
	forEachVendor(t, func(t *testing.T, v vendor) {
		s, began := v.serve(t, v.fail(http.StatusServiceUnavailable, "", "Retry-After", "0.2"), v.say("Now")), time.Now()
		if _, err := s.ask(t); err != nil || time.Since(began) < 200*time.Millisecond {
			t.Error(err, time.Since(began))
		}
	})
}

func TestSilenceTimesOut(t *testing.T) {
	forEachVendor(t, func(t *testing.T, v vendor) {
		before, _ := v.unfinished()
		for _, handler := range []http.HandlerFunc{hang, then(v.stream(before...), hang)} {
			s := v.serve(t, handler)
			s.cfg.RequestTimeoutSeconds, s.cfg.RetryMaxAttempts = 0.1, 1
			_, err := s.ask(t)
			wantError(t, err, "sent nothing for 100ms", "request_timeout_seconds")
		}
	})
}

func TestInterruptEndsTheRequest(t *testing.T) {
	forEachVendor(t, func(t *testing.T, v vendor) {
		before, _ := v.unfinished()
		ended := make(chan struct{})
		s := v.serve(t, then(then(v.stream(before...), hang), func(http.ResponseWriter, *http.Request) { close(ended) }))
		ctx, interrupt := context.WithCancel(t.Context())
		defer interrupt()
		if _, err := s.open(t).Chat(ctx, llm.Prompt("", "Hi"), func(string) { interrupt() }); !errors.Is(err, context.Canceled) {
			t.Error(err)
		}
		<-ended
	})
}

func TestACutReplySaysSo(t *testing.T) {
	forEachVendor(t, func(t *testing.T, v vendor) {
		cut := turn{pieces: []string{"So"}, cut: true}
		if v.provider == llm.OpenAI || v.provider == llm.Anthropic {
			cut.calls = []llm.ToolCall{{ID: "c", Name: "query", Arguments: `{"sql":"FROM t`}}
		}
		if reply, err := v.serve(t, v.reply(cut)).ask(t); err != nil || !reply.Truncated || len(reply.Message.ToolCalls) > 0 {
			t.Errorf("%+v, %v", reply, err)
		}
	})
}

func TestARefusedTemperatureIsDropped(t *testing.T) {
	forEachVendor(t, func(t *testing.T, v vendor) {
		s := v.serve(t, v.fail(http.StatusBadRequest, "Unsupported value: 'temperature'"), v.say("Fine"))
		s.cfg.Temperature = new(0.0)
		_, err := s.ask(t)
		if bodies, _ := s.received(); err != nil || !strings.Contains(bodies[0], "temperature") || strings.Contains(bodies[1], "temperature") {
			t.Error(err, bodies)
		}
	})
}
