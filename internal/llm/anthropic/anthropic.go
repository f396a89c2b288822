// Package anthropic speaks Anthropic's Messages API.
package anthropic

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"net/url"
	"strings"

	"scaup/internal/llm"
	"scaup/internal/llm/client"
	"scaup/internal/llm/discover"
)

const (
	hostedURL  = "https://api.anthropic.com"
	apiVersion = "2026-10-21"
	// leastMaxTokens is within the limit of every model.
	leastMaxTokens = 8192
)

type provider struct {
	cfg llm.Config
	api client.API
	// maxTokens is for requests that give no limit, since this API needs one. Thinking counts against it.
	maxTokens int
}

// Open is an llm.Opener.
func Open(ctx context.Context, cfg llm.Config) (llm.Model, error) {
	header := http.Header{"Anthropic-Version": {apiVersion}}
	if cfg.APIKey != "" {
		// Anthropic takes a bearer token too, but servers that imitate it read only this header.
		header.Set("X-Api-Key", cfg.APIKey)
	}
	p := &provider{cfg: cfg, api: client.NewAPI(cfg, header)}

	ctx, cancel := context.WithTimeout(ctx, discover.Timeout)
	defer cancel()
	var limits struct {
		Input  int `json:"max_input_tokens"`
		Output int `json:"max_tokens"`
	}
	_ = p.api.Get(ctx, p.url("/v1/models/"+url.PathEscape(cfg.Model)), &limits) // Gateways seldom tell.

	// A max_context_tokens that was set to save cost takes nothing from the room to think.
	window := cmp.Or(limits.Input, llm.FamilyWindow(cfg.Model), cfg.Info(0).ContextTokens)
	p.maxTokens = max(cfg.OutputReserve, min(window/4, llm.ThinkingTokens), leastMaxTokens)
	p.maxTokens = min(p.maxTokens, cmp.Or(limits.Output, p.maxTokens))
	return client.New(cfg, limits.Input, p.attempt), nil
}

func (p *provider) url(path string) string {
	_, query, _ := strings.Cut(p.cfg.BaseURL, "?")
	return llm.JoinURL(discover.Root(cmp.Or(p.cfg.BaseURL, hostedURL))+"?"+query, path)
}

// isClaude is false for the other models that are served through this API.
func (p *provider) isClaude() bool { return strings.Contains(llm.BareName(p.cfg.Model), "claude") }

func (p *provider) attempt(ctx context.Context, req llm.Request, emit func(string)) (llm.Reply, error) {
	body, prefix := p.body(req)
	resp, err := p.api.Post(ctx, p.url("/v1/messages"), body)
	if e, ok := errors.AsType[*client.ServerError](err); ok && e.Status == http.StatusBadRequest && e.Mentions("max_tokens") &&
		req.MaxTokens == 0 && p.maxTokens > leastMaxTokens {
		// An older model behind a gateway has a lower limit, and nothing told it.
		req.MaxTokens = leastMaxTokens
		return p.attempt(ctx, req, emit)
	}
	if err != nil {
		return llm.Reply{}, err
	}
	defer func() { _ = resp.Body.Close() }()
	return p.readReply(resp, prefix, emit)
}

// opaqueKey names the model too, because a signature holds only for the model that made it.
func (p *provider) opaqueKey() string { return llm.Anthropic + "/" + p.cfg.Model }
