package tools

import (
	"context"

	"scaup/agent"
	"scaup/display"
	"scaup/internal/session/memory"
)

var rememberFact = agent.Tool{
	Name:        "remember_fact",
	Description: "Keep a definition, correction, preference or decision for later questions.",
	Default:     agent.Allow,
	Handler:     agent.Func(runRememberFact),
}

type rememberFactArgs struct {
	Fact     string `json:"fact" jsonschema:"In the user's own words, if the user said it"`
	Category string `json:"category" enum:"fact,context,preference,decision"`
	Replaces string `json:"replaces,omitempty" jsonschema:"The id of a remembered entry that this corrects"`
}

func runRememberFact(ctx context.Context, t *agent.Turn, a rememberFactArgs) (agent.Result, error) {
	change, err := t.Session.Memory.Remember(ctx, memory.Proposal{Fact: a.Fact, Category: a.Category, Replaces: a.Replaces}, t.Question)
	if err != nil {
		return agent.Result{}, err
	}
	// What will steer later answers is never stored out of the user's sight.
	t.Out.Show(display.Note(change.String()))
	return agent.Result{Text: change.String()}, nil
}
