package tools

import (
	"context"

	"scaup/agent"
)

var delegate = agent.Tool{
	Name:        "delegate",
	Description: "Hand a task to another agent and get its answer. It sees the tables but not this conversation.",
	Default:     agent.Allow,
	Available:   (*agent.Turn).CanDelegate,
	Handler:     agent.Func(runDelegate),
}

type delegateArgs struct {
	Agent string `json:"agent"`
	Task  string `json:"task"`
}

func runDelegate(ctx context.Context, t *agent.Turn, a delegateArgs) (agent.Result, error) {
	answer, err := t.Delegate(ctx, a.Agent, a.Task)
	return agent.Result{Text: answer}, err
}
