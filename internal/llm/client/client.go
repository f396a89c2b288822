// Package client turns a provider's single attempt into an llm.Model: it holds the one retry layer,
// the idle timeout, and the clean-up of requests and replies that every provider needs.
package client

import (
	"cmp"
	"context"
	"log/slog"
	"strings"
	"sync/atomic"
	"time"

	"github.com/cenkalti/backoff/v5"

	"scaup/internal/llm"
)

// Attempt sends one request, with no retry, and passes each piece of the reply's text to emit.
// It returns the rest of the reply, or ErrSevered if the stream ends without a finish reason.
// Images come only with user messages, and the arguments of earlier calls are JSON objects.
type Attempt func(ctx context.Context, req llm.Request, emit func(piece string)) (llm.Reply, error)

const (
	// maxTextBytes is past any model's output limit, so only a runaway server reaches it.
	maxTextBytes = 1 << 20
	// maxRetryAfter is the longest that a cell waits because a server asked it to.
	maxRetryAfter = 2 * time.Minute
)

type model struct {
	cfg     llm.Config
	attempt Attempt
	// served is the window that the server has last told, or zero.
	served atomic.Int64
	// refusesTemperature saves every later request the same refusal.
	refusesTemperature atomic.Bool
}

// New makes a model. served is the context window that its server reports, or zero.
func New(cfg llm.Config, served int, attempt Attempt) llm.Model {
	m := &model{cfg: cfg, attempt: attempt}
	m.served.Store(int64(served))
	return m
}

func (m *model) Info() llm.Info { return m.cfg.Info(int(m.served.Load())) }

func (m *model) Chat(ctx context.Context, req llm.Request, onText func(string)) (llm.Reply, error) {
	if req.Temperature = cmp.Or(req.Temperature, m.cfg.Temperature); m.refusesTemperature.Load() {
		req.Temperature = nil
	}
	for {
		sent, toolNames := prepare(req)
		reply, attempts, err := m.retry(ctx, sent, onText)
		if err == nil {
			nameCalls(reply.Message.ToolCalls, req.Messages, toolNames)
			return reply, nil
		}
		if ctx.Err() != nil {
			return llm.Reply{}, ctx.Err()
		}
		if window := windowIn(err); window > 0 && window < m.Info().ContextTokens {
			m.served.Store(int64(window))
		}
		if !m.dropRefused(&req, err) {
			return llm.Reply{}, Explain(m.cfg, err, attempts)
		}
	}
}

func (m *model) retry(ctx context.Context, req llm.Request, onText func(string)) (reply llm.Reply, attempts int, err error) {
	delays := backoff.ExponentialBackOff{
		InitialInterval:     seconds(cmp.Or(m.cfg.RetryBackoffBaseSeconds, 1)),
		MaxInterval:         seconds(cmp.Or(m.cfg.RetryBackoffMaxSeconds, 30)),
		Multiplier:          2,
		RandomizationFactor: 0.25,
	}
	slipped := false
	for attempts = 1; ; attempts++ {
		reply, err = m.once(ctx, req, onText)
		// A model's own slip is retried once only: a second one is no accident.
		slip := isSlip(err)
		if err == nil || ctx.Err() != nil || !transient(err) || slip && slipped ||
			attempts >= cmp.Or(m.cfg.RetryMaxAttempts, 3) {
			return reply, attempts, err
		}
		slipped = slip
		delay := max(delays.NextBackOff(), retryAfter(err))
		slog.Debug("retrying a model request", "model", m.cfg.Name, "attempt", attempts, "delay", delay)
		select {
		case <-time.After(delay):
		case <-ctx.Done():
			return reply, attempts, ctx.Err()
		}
	}
}

func (m *model) once(ctx context.Context, req llm.Request, onText func(string)) (llm.Reply, error) {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	var text strings.Builder
	shown := ""
	show := func(visible string) {
		if onText != nil && visible != shown {
			shown = visible
			onText(visible)
		}
	}
	var runaway error
	small := m.Info().Size == llm.Small
	reply, err := m.attempt(ctx, req, func(piece string) {
		switch text.WriteString(piece); {
		case text.Len() > maxTextBytes:
			runaway = errTooLong
		case small && endsInLoop(text.String()):
			runaway = errLooping
		}
		if runaway != nil {
			stop()
			return
		}
		show(visibleSoFar(text.String()))
	})
	if err = cmp.Or(runaway, err); err == nil {
		reply.Message.Role, reply.Message.Text = llm.RoleAssistant, strings.TrimSpace(withoutThinking(text.String()))
		err = checkWhole(&reply)
	}
	if err != nil {
		show("")
		return llm.Reply{}, err
	}
	show(reply.Message.Text)
	return reply, nil
}

// endsInLoop finds a small model that repeats one passage, which it would do until its window is full.
func endsInLoop(text string) bool {
	const looped, longestPassage = 1500, 300
	start := len(text) - looped
	return start >= longestPassage && strings.Contains(text[start-longestPassage:len(text)-1], text[start:])
}

// checkWhole drops a call that the token limit cut short, since half a query may still run,
// and requires that something is left.
func checkWhole(reply *llm.Reply) error {
	m := &reply.Message
	if n := len(m.ToolCalls); reply.Truncated && n > 0 && !isObject(m.ToolCalls[n-1].Arguments) {
		m.ToolCalls = m.ToolCalls[:n-1]
	}
	switch {
	case m.Text != "" || len(m.ToolCalls) > 0:
		return nil
	case reply.Truncated:
		return errOutOfTokens
	default:
		return errEmpty
	}
}

func seconds(s float64) time.Duration { return time.Duration(s * float64(time.Second)) }
