package agent

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"

	"scaup/display"
	"scaup/internal/llm"
	"scaup/internal/process"
	"scaup/internal/sandbox"
)

// Sandbox returns the session's sandbox with the profile's settings, whether or not the profile lets a model use it.
func (a *Agent) Sandbox(ctx context.Context) (*sandbox.Sandbox, error) {
	skills, _ := a.Skills() // %skills reports those that cannot be read.
	t := Turn{Session: a.session, Profile: a.Profile, Skills: skills, agent: a}
	return t.Sandbox(ctx)
}

// Sandbox returns the session's sandbox, or says why no engine works.
func (t *Turn) Sandbox(ctx context.Context) (*sandbox.Sandbox, error) {
	engine, err := t.agent.builder.sandboxes.Find(ctx, t.Profile.Sandbox)
	if err != nil {
		return nil, err
	}
	return &sandbox.Sandbox{Engine: engine, Session: t.Session, Skills: t.Skills}, nil
}

// RunScript runs a script of the user's own in box, with the commands llm and sql. Having typed it, the user is not asked.
func (a *Agent) RunScript(ctx context.Context, box *sandbox.Sandbox, job sandbox.Job, out display.Sink) error {
	job.Commands = map[string]sandbox.Command{
		"llm": (&meter{agent: a}).command(),
		"sql": sandbox.SQL(a.session.DB, func(context.Context, string) error { return nil }),
	}
	_, err := box.Watch(out, func() error {
		stdout, stderr := process.Stream(out.Stdout), process.Stream(out.Stderr)
		job.Stdout, job.Stderr = stdout, stderr
		return errors.Join(box.Run(ctx, job), stdout.Close(), stderr.Close())
	})
	return err
}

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
		return fmt.Errorf("this cell has made its %s. Ask for less, or raise max_llm_calls in profile %s", display.Count(int64(m.calls), "model call"), p.Name)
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
