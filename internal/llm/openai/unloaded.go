package openai

import (
	"context"
	"sync"

	"scaup/internal/llm"
	"scaup/internal/llm/discover"
)

// unloaded is a model that LM Studio loads for the first request. Only then does it tell the window.
type unloaded struct {
	cfg llm.Config

	mu     sync.Mutex
	model  llm.Model
	loaded bool
}

func (u *unloaded) current() (model llm.Model, loaded bool) {
	u.mu.Lock()
	defer u.mu.Unlock()
	return u.model, u.loaded
}

func (u *unloaded) Info() llm.Info {
	model, _ := u.current()
	return model.Info()
}

func (u *unloaded) Chat(ctx context.Context, req llm.Request, onText func(string)) (llm.Reply, error) {
	model, loaded := u.current()
	reply, err := model.Chat(ctx, req, onText)
	if loaded {
		return reply, err
	}
	if details := discover.Describe(ctx, u.cfg); details.Window > 0 && !details.Unloaded {
		u.mu.Lock()
		defer u.mu.Unlock()
		u.model, u.loaded = newModel(u.cfg, details), true
	}
	return reply, err
}
