package agent

import (
	"context"
	"fmt"
	"strings"
	"sync"

	"scaup/display"
	"scaup/internal/llm"
	"scaup/internal/sandbox"
)

// meter counts the model calls of one cell's scripts, and refuses those past the profile's cap.
type meter struct {
	agent *Agent

	mu    sync.Mutex
	calls int
	usage llm.Usage
}

func (m *meter) chat(ctx context.Context, request llm.Request, onText func(string)) (string, error) {
	model, err := m.agent.Model(ctx)
	if err != nil {
		return "", err
	}
	if err := m.count(); err != nil {
		return "", err
	}
	reply, err := model.Chat(ctx, request, onText)
	m.mu.Lock()
	defer m.mu.Unlock()
	m.usage.Add(reply.Usage)
	if err == nil && reply.Truncated {
		err = fmt.Errorf("%s ran out of tokens before it finished its reply. Ask for less", model.Info().Name)
	}
	return reply.Message.Text, err
}

func (m *meter) count() error {
	m.mu.Lock()
	defer m.mu.Unlock()
	if p := m.agent.Profile; m.calls >= p.MaxLLMCalls {
		return fmt.Errorf("this cell has made its %s. Ask for less, or raise max_llm_calls in profile %s", display.Count(m.calls, "model call"), p.Name)
	}
	m.calls++
	return nil
}

// command is llm.
func (m *meter) command() sandbox.Command {
	return sandbox.Command{AsksModel: true, Run: func(ctx context.Context, args []string, stdin string) (string, error) {
		prompt, err := sandbox.Text(args, stdin)
		if err != nil {
			return "", err
		}
		answer, err := m.chat(ctx, llm.Prompt("", prompt), nil)
		if err != nil {
			return "", err
		}
		return strings.TrimSpace(answer) + "\n", nil
	}}
}
