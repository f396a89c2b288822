package providers

import (
	"fmt"
	"strings"
	"testing"

	"scaup/internal/llm"
)

func TestEachFinishReason(t *testing.T) {
	type outcome struct {
		text     string
		attempts int
	}
	whole, cut := outcome{"Half false <nil>", 1}, outcome{"Half true <nil>", 1}
	withheld, brokenOff, severed := outcome{"withheld", 1}, outcome{"broke off the reply", 3}, outcome{"connection closed", 3}
	google := map[string]outcome{
		"STOP": whole, "MAX_TOKENS": cut, "CONTINUATION": cut, "SAFETY": withheld, "RECITATION": withheld, "FINISH_REASON_UNSPECIFIED": severed,
		"MALFORMED_FUNCTION_CALL": brokenOff, "MALFORMED_RESPONSE": brokenOff, "UNEXPECTED_TOOL_CALL": brokenOff, "OTHER": brokenOff,
	}
	reasons := map[string]map[string]outcome{
		llm.OpenAI: {
			"stop": whole, "eos": whole, "length": cut, "model_length": cut, "max_tokens": cut, "content_filter": withheld,
			"error": brokenOff, "abort": brokenOff, "aborted": brokenOff, "repetition": brokenOff, "insufficient_system_resource": brokenOff,
		},
		llm.Ollama: {"stop": whole, "length": cut},
		llm.Anthropic: {
			"end_turn": whole, "stop_sequence": whole, "max_tokens": cut, "model_context_window_exceeded": cut,
			"refusal": withheld, "pause_turn": brokenOff, "schema_enforcement_failed": brokenOff,
		},
		llm.Gemini: google, llm.Vertex: google,
	}
	forEachVendor(t, func(t *testing.T, v vendor) {
		for reason, want := range reasons[v.provider] {
			before, finishing := v.unfinished()
			finishing = strings.NewReplacer(`"stop"`, quote(reason), `"end_turn"`, quote(reason), `"STOP"`, quote(reason)).Replace(finishing)
			s := v.serve(t, v.stream(append(before, finishing)...))
			reply, err := s.ask(t)
			if got := fmt.Sprintln(reply.Message.Text, reply.Truncated, err); !strings.Contains(got, want.text) || s.attempts() != want.attempts {
				t.Errorf("%s: %d attempts gave %s", reason, s.attempts(), got)
			}
		}
	})
}

func TestAnErrorInAStreamCountsAsItWouldOutside(t *testing.T) {
	quota := data(`{"error":{"code":429,"message":"no","details":[{"retryDelay":"3600s"}]}}`)
	lasting := map[string]struct{ event, want string }{
		llm.OpenAI:    {data(`{"error":{"code":400,"message":"no"}}`), "400 Bad Request: no"},
		llm.Anthropic: {named("error", `"error":{"type":"invalid_request_error","message":"no"}`), "400 Bad Request: no"},
		llm.Gemini:    {quota, "asks to wait 1h0m0s"},
		llm.Vertex:    {quota, "asks to wait 1h0m0s"},
	}
	forEachVendor(t, func(t *testing.T, v vendor) {
		c, ok := lasting[v.provider]
		if !ok {
			t.Skip("its errors have no status once a stream has begun")
		}
		before, _ := v.unfinished()
		s := v.serve(t, v.stream(append(before, c.event)...))
		_, err := s.ask(t)
		if wantError(t, err, c.want); s.attempts() != 1 {
			t.Errorf("%d attempts", s.attempts())
		}
	})
}

func TestGeminisOfferToContinueIsNotAFinishedReply(t *testing.T) {
	v := google(llm.Gemini, "/models/m:streamGenerateContent")
	s := v.serve(t, v.stream(data(`{"candidates":[{"content":{"parts":[{"text":"Half"}]},"continuationToken":"bW9yZQ=="}]}`)), v.say("More"))
	s.cfg.RetryMaxAttempts = 1
	_, err := s.ask(t)
	if wantError(t, err, "before the reply was complete"); s.attempts() != 1 {
		t.Errorf("%d attempts", s.attempts())
	}
}
