package eval

import (
	"context"
	"slices"
	"sync"

	"scaup/internal/llm"
)

// tap writes what passes to and from the model into an outcome, even for a turn that ends in an error.
type tap struct {
	mu      sync.Mutex
	outcome *Outcome
	// failure is the error of the outcome's last request.
	failure error
}

func (t *tap) start(o *Outcome) { t.outcome, t.failure = o, nil }

func (t *tap) around(open llm.Opener) llm.Opener {
	return func(ctx context.Context, cfg llm.Config) (llm.Model, error) {
		model, err := open(ctx, cfg)
		return tapped{model, t}, err
	}
}

type tapped struct {
	llm.Model
	tap *tap
}

func (m tapped) Chat(ctx context.Context, req llm.Request, onText func(string)) (llm.Reply, error) {
	reply, err := m.Model.Chat(ctx, req, onText)
	m.tap.mu.Lock()
	defer m.tap.mu.Unlock()
	o := m.tap.outcome
	o.Usage.Add(reply.Usage)
	o.Messages, m.tap.failure = slices.Clone(req.Messages), err
	if err == nil {
		o.Messages = append(o.Messages, reply.Message)
	}
	return reply, err
}
