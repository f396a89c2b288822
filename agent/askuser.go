package agent

import (
	"context"
	"strings"
)

// AskUser puts the model's question to the user, and returns the reply or display.ErrNoInput.
// Every line of it is marked, so that none can pose as the kernel's own prompt.
func (t *Turn) AskUser(ctx context.Context, question string) (string, error) {
	const questionTokens = 1000
	marked := strings.ReplaceAll(Visible("\n"+clip(strings.TrimSpace(question), questionTokens)), "\n", "\n  | ")
	reply, err := t.live.ask(ctx, t.Out, "The agent asks:"+marked+"\nYour answer, or nothing to leave it to the agent: ")
	return strings.TrimSpace(reply), err
}
