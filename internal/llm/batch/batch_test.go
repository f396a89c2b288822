package batch

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"scaup/internal/llm"
	"scaup/internal/llm/llmtest"
)

func newAsker(t *testing.T, atOnce int, respond func(prompt string) llmtest.Step) (*Asker, *llmtest.Server) {
	server := llmtest.New()
	t.Cleanup(server.Close)
	server.Respond(func(r llm.Request) llmtest.Step { return respond(r.Messages[0].Text) })
	return New(func(ctx context.Context) (llm.Model, int, error) {
		model, err := server.Open(ctx, llm.Config{Model: "m", MaxConcurrentRequests: atOnce})
		return model, 100, err
	}), server
}

func TestRequestsOverlapUpToTheLimitAndKeepTheirOrder(t *testing.T) {
	var running, arrived atomic.Int32
	full := make(chan struct{})
	asker, _ := newAsker(t, 3, func(prompt string) llmtest.Step {
		defer running.Add(-1)
		if running.Add(1) > 3 {
			t.Error("more than 3 requests at once")
		}
		if arrived.Add(1) == 3 {
			close(full)
		}
		<-full
		return llmtest.Say(strings.ToUpper(prompt))
	})
	got, err := asker.Ask(t.Context(), strings.Split("abcdefgha", ""))
	if err != nil || strings.Join(got, "") != "ABCDEFGHA" || arrived.Load() != 8 {
		t.Error(got, err, arrived.Load())
	}
}

func TestAnInterruptKeepsWhatWasAnswered(t *testing.T) {
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	asker, server := newAsker(t, 1, func(prompt string) llmtest.Step {
		if prompt == "b" && ctx.Err() == nil {
			interrupt()
			return llmtest.Step{Text: "half", Hang: true}
		}
		return llmtest.Say(prompt)
	})
	prompts := []string{"a", "b", "c"}
	if _, err := asker.Ask(ctx, prompts); !errors.Is(err, context.Canceled) || len(server.Requests()) != 2 {
		t.Fatal(err, server.Requests())
	}
	if got, err := asker.Ask(t.Context(), prompts); err != nil || !slices.Equal(got, prompts) || len(server.Requests()) != 4 {
		t.Error(got, err, server.Requests())
	}
}

func TestACutAnswerIsAnError(t *testing.T) {
	asker, _ := newAsker(t, 1, func(string) llmtest.Step { return llmtest.Step{Text: "12", Truncated: true} })
	if got, err := asker.Ask(t.Context(), []string{"a"}); err == nil {
		t.Error(got)
	}
}
