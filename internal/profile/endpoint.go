package profile

import (
	"context"
	"fmt"
	"strings"

	"scaup/internal/llm"
	"scaup/internal/llm/discover"
)

// variables are the names of the environment variables that describe an OpenAI-compatible model.
type variables struct{ url, model, key string }

// endpoint is the model that the variables describe. The model may be left out if the server has only one.
func (c *Config) endpoint(ctx context.Context, names variables) (llm.Config, error) {
	address, model := strings.TrimSpace(c.Getenv(names.url)), strings.TrimSpace(c.Getenv(names.model))
	if err := llm.CheckURL(names.url, address); err != nil {
		return llm.Config{}, err
	}
	base, query, _ := strings.Cut(address, "?")
	base = strings.TrimSuffix(strings.TrimRight(base, "/"), "/chat/completions")
	cfg := llm.Config{Name: model, Provider: llm.OpenAI, Model: model}
	if root, found := strings.CutSuffix(base, "/responses"); found {
		base, cfg.API = root, llm.ResponsesAPI
	}
	cfg.BaseURL = strings.TrimSuffix(base+"?"+query, "?")
	if strings.TrimSpace(c.Getenv(names.key)) != "" {
		cfg.APIKeyEnv = names.key
	}
	if model != "" {
		return cfg, nil
	}
	withKey, _ := c.WithKey(cfg) // The variable is set, or else not named.
	served, err := discover.Served(ctx, withKey)
	if err != nil {
		return cfg, fmt.Errorf("set %s: the server at %s did not list its models (%w)", names.model, names.url, err)
	}
	if len(served) != 1 {
		return cfg, fmt.Errorf("set %s to one of the server's %d models: %s",
			names.model, len(served), strings.Join(served[:min(len(served), 20)], ", "))
	}
	cfg.Name, cfg.Model = served[0], served[0]
	return cfg, nil
}

// CommandModel is the model, with its key, that LLM_ENDPOINT, LLM_MODEL and LLM_API_KEY give to `scaup llm`.
// The endpoint is a full URL, though one that ends in /v1 is completed.
func CommandModel(ctx context.Context, getenv func(string) string) (llm.Config, error) {
	c := Config{Getenv: getenv}
	cfg, err := c.endpoint(ctx, variables{url: "LLM_ENDPOINT", model: "LLM_MODEL", key: "LLM_API_KEY"})
	if err != nil {
		return cfg, err
	}
	if base, _, _ := strings.Cut(cfg.BaseURL, "?"); !strings.HasSuffix(base, "/v1") {
		cfg.ChatURL = strings.TrimSpace(getenv("LLM_ENDPOINT"))
	}
	return c.WithKey(cfg)
}
