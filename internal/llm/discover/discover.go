// Package discover finds models that run on this machine, and asks servers what they serve.
package discover

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

	"scaup/internal/llm"
)

// OllamaAddress is where Ollama listens unless told otherwise.
const OllamaAddress = "http://127.0.0.1:11434"

// DefaultAddresses are where Ollama, LM Studio and llama-server listen unless told otherwise.
const DefaultAddresses = OllamaAddress + ",http://127.0.0.1:1234,http://127.0.0.1:8080"

// Timeout is how long a server has to say what it serves.
const Timeout = 3 * time.Second

const maxListBytes = 8 << 20

// Local lists the chat models at the addresses, likeliest first. It leaves out any model that is not
// known to run on this machine: Ollama's cloud models, and all that a gateway on the same port offers.
func Local(ctx context.Context, addresses []string) []llm.Config {
	found := make([][]llm.Config, len(addresses))
	var probes sync.WaitGroup
	for i, address := range addresses {
		probes.Go(func() { found[i] = at(ctx, Root(address)) })
	}
	probes.Wait()
	return slices.DeleteFunc(slices.Concat(found...), func(c llm.Config) bool { return !c.Local() })
}

func at(ctx context.Context, address string) []llm.Config {
	ctx, cancel := context.WithTimeout(ctx, Timeout)
	defer cancel()
	provider, base, names := llm.Ollama, address, ollamaModels(ctx, address)
	if names == nil {
		provider, base = llm.OpenAI, address+"/v1"
		names = compatibleModels(ctx, base)
	}
	configs := make([]llm.Config, len(names))
	for i, name := range names {
		configs[i] = llm.Config{Name: name, Provider: provider, BaseURL: base, Model: name}
	}
	return configs
}

// Reach checks that a local model's server is running and, for Ollama, that it has the model.
func Reach(ctx context.Context, cfg llm.Config) error {
	ctx, cancel := context.WithTimeout(ctx, Timeout)
	defer cancel()
	address := cmp.Or(cfg.BaseURL, OllamaAddress)
	_, err := list(ctx, address, cfg.APIKey)
	if _, silent := errors.AsType[*url.Error](err); silent {
		return fmt.Errorf("nothing answers at %s. Start the server, or correct its address", address)
	}
	if cfg.Provider == llm.Ollama && showOllama(ctx, Root(address), cfg.APIKey, cfg.Model).Info == nil {
		return fmt.Errorf("the server at %s does not have it. Fetch it with: ollama pull %s", address, cfg.Model)
	}
	return nil
}

// Root is a server's address without the path of its OpenAI-compatible API, and without a query string.
func Root(address string) string {
	address, _, _ = strings.Cut(address, "?")
	return strings.TrimSuffix(strings.TrimRight(address, "/"), "/v1")
}

// fetch decodes the reply to a GET, or to a POST if there is a body.
func fetch(ctx context.Context, address, key string, body io.Reader, reply any) error {
	method := http.MethodGet
	if body != nil {
		method = http.MethodPost
	}
	req, err := http.NewRequestWithContext(ctx, method, address, body)
	if err != nil {
		return err
	}
	if key != "" {
		req.Header.Set("Authorization", "Bearer "+key)
	}
	client := http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	resp, err := client.Do(req)
	if err != nil {
		return err
	}
	defer func() { _ = resp.Body.Close() }()
	if resp.StatusCode != http.StatusOK {
		return fmt.Errorf("the server answered %s", resp.Status)
	}
	return json.NewDecoder(io.LimitReader(resp.Body, maxListBytes)).Decode(reply)
}
