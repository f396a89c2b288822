package tools

import (
	"context"
	"strings"

	"scaup/agent"
	"scaup/display"
	"scaup/internal/answer"
)

var promoteFinding = agent.Tool{
	Name:        "promote_finding",
	Description: "Record an insight worth keeping, in a sentence or two, with numbers from query results.",
	Default:     agent.Allow, Core: true,
	Handler: agent.Func(runPromoteFinding),
}

type findingArgs struct {
	Content  string   `json:"content"`
	Severity string   `json:"severity,omitempty" enum:"info,low,medium,high,critical"`
	Tags     []string `json:"tags,omitempty"`
}

func runPromoteFinding(ctx context.Context, t *agent.Turn, a findingArgs) (agent.Result, error) {
	f := t.Evidence.Finding(ctx, strings.TrimSpace(a.Content))
	if retry, doubted := sendBack(t, "finding", f.Prose()); doubted {
		return retry, nil
	}
	f.Severity, f.Tags, f.Source = a.Severity, a.Tags, "promote_finding"
	f, err := t.Session.AddFinding(f)
	if err != nil {
		return agent.Result{}, err
	}
	if t.Evidence.AddFinding(f) {
		t.Out.Show(display.Finding(f))
	}
	return agent.Textf("Recorded as %s and shown to the user.", f.ID), nil
}

// sendBack gives the model one chance in a turn to mend the doubted claims of a kind of text.
func sendBack(t *agent.Turn, kind string, prose answer.Prose) (agent.Result, bool) {
	correction := agent.Correction(prose)
	if correction == "" || !t.Evidence.FirstDoubt(kind) {
		return agent.Result{}, false
	}
	t.Progress("sent back with " + display.Count(len(prose.Warnings), "doubt"))
	// The correction marks what it quotes as data.
	return agent.Result{Text: "The " + kind + " was not saved. " + correction + " Then call this tool again.", Instructions: true}, true
}
