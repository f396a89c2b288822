// Package providers opens a model with the provider that its config names. It links Google's SDK,
// which is slow, so only cmd/scaup imports it.
package providers

import (
	"context"

	"scaup/internal/llm"
	"scaup/internal/llm/anthropic"
	"scaup/internal/llm/gemini"
	"scaup/internal/llm/ollama"
	"scaup/internal/llm/openai"
)

// Open is an llm.Opener.
func Open(ctx context.Context, cfg llm.Config) (llm.Model, error) {
	if err := cfg.Validate(); err != nil {
		return nil, err
	}
	switch cfg.Provider {
	case llm.Ollama:
		return ollama.Open(ctx, cfg)
	case llm.Gemini, llm.Vertex:
		return gemini.Open(ctx, cfg)
	case llm.Anthropic:
		return anthropic.Open(ctx, cfg)
	default:
		return openai.Open(ctx, cfg)
	}
}
