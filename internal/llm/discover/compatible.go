package discover

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"scaup/internal/llm"
)

// What each server writes under owned_by in its list of models.
const (
	llamaServer = "llamacpp"
	lmStudio    = "organization_owner"
)

// listed is an entry of an OpenAI-compatible /models, or of LM Studio's richer list.
type listed struct {
	ID      string
	OwnedBy string `json:"owned_by"`
	// vLLM, OpenRouter and Groq each have a name for the window.
	MaxModelLen   int `json:"max_model_len"`
	ContextLength int `json:"context_length"`
	ContextWindow int `json:"context_window"`
	// LoadedContext is set by LM Studio for the models that it has in memory.
	LoadedContext int `json:"loaded_context_length"`
}

func list(ctx context.Context, base, key string) ([]listed, error) {
	var reply struct{ Data []listed }
	err := fetch(ctx, strings.TrimRight(base, "/")+"/models", key, nil, &reply)
	return slices.DeleteFunc(reply.Data, func(m listed) bool { return strings.Contains(m.ID, "embed") }), err
}

// compatibleModels lists the models of a llama-server or an LM Studio, loaded ones first.
func compatibleModels(ctx context.Context, base string) []string {
	models, _ := list(ctx, base, "")
	var loaded, others []string
	for _, m := range models {
		switch {
		case m.OwnedBy == lmStudio && lmStudioWindow(ctx, base, "", m.ID) == 0:
			others = append(others, m.ID)
		case m.OwnedBy == lmStudio, m.OwnedBy == llamaServer:
			loaded = append(loaded, m.ID)
		}
	}
	return append(loaded, others...)
}

// Served lists the chat models of the OpenAI-compatible server that cfg names.
func Served(ctx context.Context, cfg llm.Config) ([]string, error) {
	ctx, cancel := context.WithTimeout(ctx, Timeout)
	defer cancel()
	models, err := list(ctx, cfg.BaseURL, cfg.APIKey)
	names := make([]string, len(models))
	for i, m := range models {
		names[i] = m.ID
	}
	return names, err
}

// Window is the context that an OpenAI-compatible server gives the model, or zero if it does not say.
func Window(ctx context.Context, cfg llm.Config) int {
	ctx, cancel := context.WithTimeout(ctx, Timeout)
	defer cancel()
	models, _ := list(ctx, cfg.BaseURL, cfg.APIKey)
	// llama-server answers to any name, so a server's only model stands for the one asked for.
	i := slices.IndexFunc(models, func(m listed) bool { return m.ID == cfg.Model || m.ID == cfg.Model+":latest" || len(models) == 1 })
	if i < 0 {
		return 0
	}
	switch m := models[i]; m.OwnedBy {
	case llamaServer:
		var props struct {
			Settings struct {
				Window int `json:"n_ctx"`
			} `json:"default_generation_settings"`
		}
		_ = fetch(ctx, Root(cfg.BaseURL)+"/props", cfg.APIKey, nil, &props)
		return props.Settings.Window
	case lmStudio:
		return lmStudioWindow(ctx, cfg.BaseURL, cfg.APIKey, m.ID)
	default:
		window := cmp.Or(m.MaxModelLen, m.ContextLength, m.ContextWindow)
		// Ollama lists each model with a tag, and its publisher as the owner.
		if window == 0 && strings.Contains(m.ID, ":") && isOllama(ctx, Root(cfg.BaseURL), cfg.APIKey) {
			// Through /v1 it drops, without a word, what does not fit its default window.
			return cmp.Or(cfg.MaxContextTokens, 4096)
		}
		return window
	}
}

func lmStudioWindow(ctx context.Context, base, key, model string) int {
	models, _ := list(ctx, Root(base)+"/api/v0", key)
	for _, m := range models {
		if m.ID == model {
			return m.LoadedContext
		}
	}
	return 0
}
