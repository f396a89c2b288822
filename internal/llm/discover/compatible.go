package discover

import (
	"cmp"
	"context"
	"net/url"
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
	// Meta is llama-server's.
	Meta struct {
		Parameters float64 `json:"n_params"`
	}
}

func list(ctx context.Context, base, key string) ([]listed, error) {
	var reply struct{ Data []listed }
	err := fetch(ctx, llm.JoinURL(base, "/models"), key, nil, &reply)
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

// Details is what a server tells of a model. A zero value means that it does not say.
type Details struct {
	Window     int
	Parameters float64
	// Unloaded is true if the first request will load the model. Until then Window is a guess.
	Unloaded bool
	// DropsToolCalls is true if the chat template leaves out earlier calls, and DropsTools if it leaves out the tools too.
	DropsToolCalls, DropsTools bool
}

// leastDefaultWindow is what Ollama and LM Studio load a model with on a small machine.
const leastDefaultWindow = 4096

// Describe asks an OpenAI-compatible server about the model.
func Describe(ctx context.Context, cfg llm.Config) Details {
	ctx, cancel := context.WithTimeout(ctx, Timeout)
	defer cancel()
	models, _ := list(ctx, cfg.BaseURL, cfg.APIKey)
	// llama-server answers to any name, so a server's only model stands for the one asked for.
	i := slices.IndexFunc(models, func(m listed) bool { return m.ID == cfg.Model || m.ID == cfg.Model+":latest" || len(models) == 1 })
	if i < 0 {
		return Details{}
	}
	switch m := models[i]; m.OwnedBy {
	case llamaServer:
		return llamaServerDetails(ctx, cfg, m)
	case lmStudio:
		if window := lmStudioWindow(ctx, cfg.BaseURL, cfg.APIKey, m.ID); window > 0 {
			return Details{Window: window}
		}
		return Details{Window: cmp.Or(cfg.MaxContextTokens, leastDefaultWindow), Unloaded: true}
	default:
		window := cmp.Or(m.MaxModelLen, m.ContextLength, m.ContextWindow)
		// Ollama lists each model with a tag, and its publisher as the owner.
		if window == 0 && strings.Contains(m.ID, ":") && isOllama(ctx, Root(cfg.BaseURL), cfg.APIKey) {
			// Through /v1 it drops, without a word, what does not fit its default window.
			window = cmp.Or(cfg.MaxContextTokens, leastDefaultWindow)
		}
		return Details{Window: window}
	}
}

func llamaServerDetails(ctx context.Context, cfg llm.Config, m listed) Details {
	var props struct {
		Settings struct {
			Window int `json:"n_ctx"`
		} `json:"default_generation_settings"`
		Template string         `json:"chat_template"`
		Caps     map[string]any `json:"chat_template_caps"`
	}
	// Only a server that routes to several models reads the name.
	_ = fetch(ctx, Root(cfg.BaseURL)+"/props?model="+url.QueryEscape(m.ID), cfg.APIKey, nil, &props)
	dropsCalls := props.Caps["supports_tool_calls"] == false
	return Details{
		Window: props.Settings.Window, Parameters: m.Meta.Parameters, DropsToolCalls: dropsCalls,
		// supports_tools alone cannot tell: older releases look only at whether the template reads a tool's name.
		DropsTools: dropsCalls && props.Caps["supports_tools"] == false && !strings.Contains(props.Template, "tools"),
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
