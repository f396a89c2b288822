package agent

import (
	"context"

	"scaup/internal/llm"
)

// Listed is a tool with what would become of it now.
type Listed struct {
	Tool
	// Verdict is the one that the gate would give.
	Verdict Verdict
	// Sent is true if the model, or with no model an outside agent, is told of the tool.
	Sent bool
}

// Tools lists every tool, and the problems met in gathering them. model may be nil.
func (a *Agent) Tools(ctx context.Context, model llm.Model) (listed []Listed, problems []error, err error) {
	t, box, err := a.begin(ctx, model, nil)
	if err != nil {
		return nil, nil, err
	}
	specs := box.offer(t)
	for _, tool := range box.tools {
		listed = append(listed, Listed{Tool: tool, Verdict: a.verdict(tool), Sent: offers(specs, tool.Name)})
	}
	return listed, box.problems, nil
}

// Preview is the first request that a question would lead to, with its estimated tokens.
type Preview struct {
	llm.Request
	Model                                   llm.Info
	SystemTokens, ToolTokens, MessageTokens int
	// Unsummarised counts the old turns that are left out here, and that asking would first add to the summary.
	Unsummarised int
}

// Preview builds a request by the very code that Answer uses, and does not send it.
func (a *Agent) Preview(ctx context.Context, q Question) (Preview, error) {
	l, err := a.open(ctx, q, nil)
	if err != nil {
		return Preview{}, err
	}
	past, overflow := recall(l.Session, l.pastBudget())
	l.past = past
	// What is too long to send must still be seen, to learn what to shorten.
	request, err := l.request(l.messages)
	if err != nil {
		request = llm.Request{System: l.system, Tools: l.tools, Messages: l.messages}
	}
	return Preview{
		Request: request, Model: l.info, Unsummarised: len(overflow),
		SystemTokens: llm.EstimateTokens(request.System), ToolTokens: toolTokens(request.Tools...), MessageTokens: messageTokens(request.Messages...),
	}, nil
}
