package discover

import (
	"bytes"
	"context"
	"encoding/json"
	"slices"
	"strings"

	"scaup/internal/llm"
)

// isOllama asks for the version, since llama-server imitates /api/tags.
func isOllama(ctx context.Context, address, key string) bool {
	var about struct{ Version string }
	return fetch(ctx, address+"/api/version", key, nil, &about) == nil && about.Version != ""
}

// ollamaModels lists an Ollama's own chat models, those that can call tools first.
// It returns nil if the server is not an Ollama.
func ollamaModels(ctx context.Context, address string) []string {
	if !isOllama(ctx, address, "") {
		return nil
	}
	var tags struct {
		Models []struct {
			Name       string
			RemoteHost string `json:"remote_host"`
		}
	}
	if fetch(ctx, address+"/api/tags", "", nil, &tags) != nil {
		return nil
	}
	withTools, others := []string{}, []string{}
	for _, m := range tags.Models {
		if m.RemoteHost != "" || llm.IsOllamaCloud(m.Name) {
			continue
		}
		switch can := showOllama(ctx, address, "", m.Name).Capabilities; {
		case slices.Contains(can, "tools"):
			withTools = append(withTools, m.Name)
		case slices.Contains(can, "completion"), len(can) == 0 && !strings.Contains(m.Name, "embed"):
			others = append(others, m.Name)
		}
	}
	return append(withTools, others...)
}

type ollamaDetails struct {
	Capabilities []string
	Info         map[string]any `json:"model_info"`
}

// showOllama returns no details where the server gives none.
func showOllama(ctx context.Context, address, key, model string) (details ollamaDetails) {
	body, _ := json.Marshal(map[string]string{"model": model})
	_ = fetch(ctx, address+"/api/show", key, bytes.NewReader(body), &details)
	return details
}

// DescribeOllama asks Ollama about the model. The window is the longest that the model was trained for.
func DescribeOllama(ctx context.Context, cfg llm.Config) Details {
	ctx, cancel := context.WithTimeout(ctx, Timeout)
	defer cancel()
	info := showOllama(ctx, Root(cfg.BaseURL), cfg.APIKey, cfg.Model).Info
	family, _ := info["general.architecture"].(string)
	tokens, _ := info[family+".context_length"].(float64)
	parameters, _ := info["general.parameter_count"].(float64)
	return Details{Window: int(tokens), Parameters: parameters}
}
