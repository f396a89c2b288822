package llm

import (
	"context"
	"fmt"
)

// Complete returns a model's whole answer to one prompt. An answer that was cut short is an error.
func Complete(ctx context.Context, model Model, system, prompt string) (string, error) {
	reply, err := model.Chat(ctx, Prompt(system, prompt), nil)
	switch name := model.Info().Name; {
	case err != nil:
		return "", err
	case reply.Truncated:
		return "", fmt.Errorf("model %s reached its token limit before it had finished. Ask for less", name)
	case reply.Message.Text == "":
		return "", fmt.Errorf("model %s called a tool instead of answering, though it was offered none", name)
	}
	return reply.Message.Text, nil
}
