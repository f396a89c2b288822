package client

import (
	"context"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"scaup/internal/llm"
)

var thinkingCases = map[string]string{
	"<think>secret</think>\n\nYes":                     "Yes",
	" \n<think>secret</think><think>secret</think>Yes": "Yes",
	"[THINK]secret[/THINK]Yes":                         "Yes",
	"<think>secret":                                    "",
	"The tag <think>x</think>\nstays":                  "The tag <think>x</think>\nstays",
	"<b>Yes</b>":                                       "<b>Yes</b>",
	"musing\n</think>\n\nYes":                          "Yes",
}

func TestThinkingIsNeverShown(t *testing.T) {
	for text, want := range thinkingCases {
		if got := withoutThinking(text); got != want {
			t.Errorf("%q gives %q", text, got)
		}
		for i := range text {
			if shown := visibleSoFar(text[:i]); strings.Contains(text, "secret") && !strings.HasPrefix(want, shown) {
				t.Errorf("%q shows %q", text[:i], shown)
			}
		}
	}
}

func FuzzWithoutThinking(f *testing.F) {
	for text := range thinkingCases {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if got := withoutThinking(text); !strings.HasSuffix(text, got) {
			t.Errorf("%q gives %q", text, got)
		}
	})
}

// waits returns the pauses between the attempts of a request that always fails with err.
func waits(t *testing.T, cfg llm.Config, err error) (pauses []time.Duration) {
	synctest.Test(t, func(t *testing.T) {
		var last time.Time
		_, _ = New(cfg, 0, func(context.Context, llm.Request, func(string)) (llm.Reply, error) {
			if !last.IsZero() {
				pauses = append(pauses, time.Since(last))
			}
			last = time.Now()
			return llm.Reply{}, err
		}).Chat(t.Context(), llm.Request{}, nil)
	})
	return pauses
}

func TestBackoff(t *testing.T) {
	cfg := llm.Config{RetryMaxAttempts: 5, RetryBackoffMaxSeconds: 4}
	pauses := waits(t, cfg, ErrSevered)
	for i, want := range []float64{1, 2, 4, 4} {
		if got := pauses[i].Seconds(); got < want*0.74 || got > want*1.26 {
			t.Errorf("pause %d is %v", i, got)
		}
	}
	if slices.Equal(pauses, waits(t, cfg, ErrSevered)) {
		t.Error("the pauses have no jitter")
	}
	busy := &ServerError{Status: http.StatusTooManyRequests, retryAfter: time.Minute}
	if got := waits(t, llm.Config{}, busy); !slices.Equal(got, []time.Duration{time.Minute, time.Minute}) {
		t.Errorf("Retry-After gave %v", got)
	}
	if got := parseRetryAfter(time.Now().Add(time.Hour).UTC().Format(http.TimeFormat)); got < 50*time.Minute {
		t.Errorf("a date gave %v", got)
	}
}

func TestARunawayReplyIsStopped(t *testing.T) {
	_, err := New(llm.Config{}, 0, func(ctx context.Context, _ llm.Request, emit func(string)) (llm.Reply, error) {
		for ctx.Err() == nil {
			emit(strings.Repeat("x", 1<<16))
		}
		return llm.Reply{}, ctx.Err()
	}).Chat(t.Context(), llm.Request{}, nil)
	if err == nil || !strings.Contains(err.Error(), "far longer") {
		t.Error(err)
	}
}

func TestOnlyASmallModelThatLoopsIsStoppedAndAskedAgain(t *testing.T) {
	same := func(int) string { return "The corrected SQL is:\n\n" }
	rows := func(i int) string { return fmt.Sprintf("| North | %d |\n", i) }
	for _, c := range []struct {
		size     llm.Size
		attempts []func(int) string
		fails    bool
	}{
		{llm.Small, []func(int) string{rows}, false},
		{llm.Small, []func(int) string{same, rows}, false},
		{llm.Small, []func(int) string{same, same}, true},
		{llm.Large, []func(int) string{same}, false},
	} {
		asked := 0
		_, err := New(llm.Config{Size: c.size, RetryBackoffBaseSeconds: 0.001}, 0, func(ctx context.Context, _ llm.Request, emit func(string)) (llm.Reply, error) {
			asked++
			for i := 0; i < 500 && ctx.Err() == nil; i++ {
				emit(c.attempts[asked-1](i))
			}
			return llm.Reply{}, ctx.Err()
		}).Chat(t.Context(), llm.Request{}, nil)
		if asked != len(c.attempts) || c.fails != (err != nil) || c.fails && !strings.Contains(err.Error(), "kept repeating") {
			t.Errorf("a %s model was asked %d times of %d: %v", c.size, asked, len(c.attempts), err)
		}
	}
}

func TestToolNamesStayApartAndComeBack(t *testing.T) {
	long, accepted := strings.Repeat("x", 64), regexp.MustCompile(`^[a-z_]\w{0,63}$`)
	req := llm.Request{Tools: []llm.ToolSpec{{Name: "a-b"}, {Name: "a_b"}, {Name: "a.b"}, {Name: "1st"}, {Name: long + "a"}, {Name: long + "b"}}}
	reply, err := New(llm.Config{}, 0, func(_ context.Context, sent llm.Request, _ func(string)) (reply llm.Reply, _ error) {
		for _, tool := range sent.Tools {
			if !accepted.MatchString(tool.Name) {
				t.Errorf("%s was sent", tool.Name)
			}
			reply.Message.ToolCalls = append(reply.Message.ToolCalls, llm.ToolCall{Name: tool.Name})
		}
		return reply, nil
	}).Chat(t.Context(), req, nil)
	if err != nil || !slices.EqualFunc(reply.Message.ToolCalls, req.Tools, func(c llm.ToolCall, s llm.ToolSpec) bool { return c.Name == s.Name }) {
		t.Error(reply, err)
	}
}
