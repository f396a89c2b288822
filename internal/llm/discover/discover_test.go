package discover

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"scaup/internal/llm"
)

// serve answers each path, followed by the name of a posted model, with its JSON.
func serve(t *testing.T, replies map[string]string) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var posted struct{ Model string }
		_ = json.NewDecoder(r.Body).Decode(&posted)
		reply, ok := replies[strings.TrimSpace(r.URL.Path+" "+posted.Model)]
		if !ok {
			w.WriteHeader(http.StatusNotFound)
		}
		_, _ = io.WriteString(w, reply)
	}))
	t.Cleanup(server.Close)
	return server.URL
}

var (
	anOllama = map[string]string{
		"/api/version": `{"version": "0.24.0"}`,
		"/api/tags": `{"models": [{"name": "big:cloud"}, {"name": "big:Cloud"}, {"name": "gpt-oss:120b-cloud"},
			{"name": "renamed:latest", "remote_host": "https://ollama.example"},
			{"name": "bge:latest"}, {"name": "plain:1b"}, {"name": "able:4b"}]}`,
		"/api/show bge:latest": `{"capabilities": ["embedding"]}`,
		"/api/show plain:1b":   `{"capabilities": ["completion"]}`,
		"/api/show able:4b":    `{"capabilities": ["completion", "tools"], "model_info": {"general.architecture": "x", "x.context_length": 8192}}`,
		"/v1/models": `{"data": [{"id": "able:4b", "owned_by": "library"},
			{"id": "hf.co/acme/m:Q4", "owned_by": "acme"}, {"id": "bare:latest", "owned_by": "library"}]}`,
	}
	anLMStudio = map[string]string{
		"/v1/models": `{"data": [{"id": "idle", "owned_by": "organization_owner"},
			{"id": "text-embedding", "owned_by": "organization_owner"}, {"id": "loaded", "owned_by": "organization_owner"}]}`,
		"/api/v0/models": `{"data": [{"id": "idle"}, {"id": "loaded", "loaded_context_length": 4000}]}`,
	}
	aLlamaServer = map[string]string{
		"/api/tags":  `{"models": [{"name": "m.gguf"}]}`,
		"/v1/models": `{"data": [{"id": "m.gguf", "owned_by": "llamacpp"}]}`,
		"/props":     `{"default_generation_settings": {"n_ctx": 2048}}`,
	}
	aGateway = map[string]string{
		"/v1/models": `{"data": [{"id": "gpt-5", "owned_by": "openai"}, {"id": "ft:gpt"}, {"id": "claude", "context_length": 200000}]}`,
	}
)

func TestLocalFindsOnlyLocalChatModels(t *testing.T) {
	addresses := []string{
		serve(t, aGateway), serve(t, map[string]string{"/v1/models": "<html>"}),
		serve(t, anOllama), serve(t, anLMStudio) + "/v1/", serve(t, aLlamaServer),
	}
	var got []string
	for _, cfg := range Local(t.Context(), addresses) {
		got = append(got, cfg.Provider+" "+cfg.Model)
	}
	if want := []string{"ollama able:4b", "ollama plain:1b", "openai loaded", "openai idle", "openai m.gguf"}; !slices.Equal(got, want) {
		t.Error(got)
	}
}

func TestWindow(t *testing.T) {
	for _, c := range []struct {
		server map[string]string
		model  string
		want   int
	}{
		{anOllama, "able:4b", 4096}, {anLMStudio, "loaded", 4000}, {anLMStudio, "idle", 4096},
		{anOllama, "hf.co/acme/m:Q4", 4096}, {anOllama, "bare", 4096}, {aGateway, "ft:gpt", 0},
		{aLlamaServer, "any name", 2048}, {aGateway, "claude", 200000}, {aGateway, "gpt-5", 0}, {nil, "x", 0},
	} {
		if got := Describe(t.Context(), llm.Config{BaseURL: serve(t, c.server) + "/v1", Model: c.model}).Window; got != c.want {
			t.Errorf("%s: %d", c.model, got)
		}
	}
}

func TestReachNamesAModelThatOllamaLacks(t *testing.T) {
	cfg := llm.Config{Provider: llm.Ollama, BaseURL: serve(t, anOllama), Model: "able:4b"}
	if err := Reach(t.Context(), cfg); err != nil || DescribeOllama(t.Context(), cfg).Window != 8192 {
		t.Error(err)
	}
	cfg.Model = "absent"
	if err := Reach(t.Context(), cfg); err == nil || !strings.Contains(err.Error(), "ollama pull absent") {
		t.Error(err)
	}
}
