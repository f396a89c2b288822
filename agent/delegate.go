package agent

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"scaup/internal/llm"
)

// maxDepth is how many subagents may stand below the agent that the user asked.
const maxDepth = 2

// CanDelegate reports whether the agent has subagents and is not yet too deep to use them.
func (t *Turn) CanDelegate() bool {
	depth := 0
	for at := t.agent.parent; at != nil; at = at.parent {
		depth++
	}
	return t.Model != nil && len(t.agent.Profile.Subagents) > 0 && depth < maxDepth
}

// Delegate has a subagent work on task with a fresh context, and returns its answer. It gets only this agent's
// tools and models, under the verdicts and hooks of both profiles. Its queries count as evidence for this turn.
func (t *Turn) Delegate(ctx context.Context, name, task string) (string, error) {
	parent := t.agent
	if !t.CanDelegate() {
		return "", fmt.Errorf("there is no agent to delegate to, or agents are already nested %d deep. Do the task yourself", maxDepth)
	}
	profileName, ok := parent.Profile.Subagents[name]
	if !ok {
		return "", fmt.Errorf("there is no agent %q. The agents are %s", name, strings.Join(slices.Sorted(maps.Keys(parent.Profile.Subagents)), ", "))
	}
	child, err := parent.builder.Build(Options{Session: t.Session, Profile: profileName, Allow: parent.allow})
	if err != nil {
		return "", err
	}
	child.parent = parent
	turn := *t
	turn.agent, turn.progress = child, nil
	turn.Skills, _ = child.Skills() // %skills reports those that cannot be read.
	if turn.Model, err = child.inheritModel(ctx, t.Model); err != nil {
		return "", err
	}
	tools, _ := parent.builder.Tools.Tools(ctx, &turn) // The parent has reported any problem.
	l, err := newLoop(ctx, &turn, newToolbox(tools, nil), Question{Text: task})
	if err != nil {
		return "", err
	}
	text, err := l.finish(ctx)
	return t.Evidence.Preview(text), err
}

// inheritModel picks the first of a subagent's models that every agent above it may use too.
// A subagent that lists none keeps its parent's.
func (a *Agent) inheritModel(ctx context.Context, parents llm.Model) (llm.Model, error) {
	if len(a.Profile.Models) == 0 {
		return parents, nil
	}
	allowed := slices.Clone(a.Profile.Models)
	for at := a.parent; at != nil; at = at.parent {
		if len(at.Profile.Models) > 0 || at.parent == nil {
			allowed = slices.DeleteFunc(allowed, func(name string) bool { return !slices.Contains(at.Profile.Models, name) })
		}
	}
	if len(allowed) == 0 {
		return nil, Fatal(fmt.Errorf("profile %s delegates to profile %s, but allows none of its models.\nAdd one of them to its own models in %s",
			a.parent.Profile.Name, a.Profile.Name, a.Profile.Config.Path()))
	}
	a.modelName = allowed[0]
	return a.Model(ctx)
}
