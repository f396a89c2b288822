package magics

import (
	"context"
	"fmt"

	"scaup/agent"
	"scaup/display"
	"scaup/internal/llm"
	"scaup/internal/llm/batch"
)

// registerLLM gives the session's database llm(prompt), which asks the model that %agent would.
func (in *Interpreter) registerLLM() error {
	in.asker = batch.New(func(ctx context.Context) (llm.Model, int, error) {
		a, err := in.agents.Build(agent.Options{Session: in.Session})
		if err != nil {
			return nil, 0, err
		}
		model, err := a.Model(ctx)
		return model, a.Profile.MaxLLMCalls, err
	})
	return in.DB().RegisterText("llm", in.asker.Ask)
}

// noteLLMCalls ends a cell's count of requests, and says where its data went.
func (in *Interpreter) noteLLMCalls(out display.Sink) {
	if calls, model := in.asker.Reset(); calls > 0 {
		out.Show(display.Note(fmt.Sprintf("llm() got %s from %s.", display.Count(int64(calls), "answer"), model)))
	}
}
