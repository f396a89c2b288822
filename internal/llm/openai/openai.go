// Package openai speaks the Chat Completions and Responses APIs, to OpenAI, Azure or any server that imitates them.
package openai

import (
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"

	"scaup/internal/llm"
	"scaup/internal/llm/client"
	"scaup/internal/llm/discover"
)

const hostedURL = "https://api.openai.com/v1"

type object = map[string]any

type provider struct {
	cfg     llm.Config
	api     client.API
	details discover.Details
	// usesResponses says which API is tried first. It changes once the other one has had to answer.
	usesResponses atomic.Bool
}

// Open is an llm.Opener for the providers openai and azure.
func Open(ctx context.Context, cfg llm.Config) (llm.Model, error) {
	var details discover.Details
	switch {
	case cfg.Provider == llm.Azure:
		cfg.BaseURL = azureBase(cfg.BaseURL, cfg.Model)
	case cfg.BaseURL == "":
		cfg.BaseURL = hostedURL
	default:
		details = discover.Describe(ctx, cfg)
	}
	if details.Unloaded {
		return &unloaded{cfg: cfg, model: newModel(cfg, details)}, nil
	}
	return newModel(cfg, details), nil
}

func newModel(cfg llm.Config, details discover.Details) llm.Model {
	cfg.Parameters = details.Parameters
	p := &provider{cfg: cfg, api: client.NewAPI(cfg, keyHeader(cfg)), details: details}
	p.usesResponses.Store(cfg.API == llm.ResponsesAPI || cfg.API == "" && p.responsesURL() != "" && needsResponses(cfg.Model))
	return client.New(cfg, details.Window, p.attempt)
}

// needsResponses is true of the models that Chat Completions refuses, with tools or altogether.
func needsResponses(model string) bool {
	name := llm.BareName(model)
	var major, minor int
	_, _ = fmt.Sscanf(name, "gpt-%d.%d", &major, &minor) // A name may have no minor version, or be no GPT's.
	// Azure spells gpt-3.5 as gpt-35.
	if major > 5 && major != 35 || major == 5 && minor >= 6 {
		return true
	}
	openAIs := major > 0 || strings.HasPrefix(name, "o1") || strings.HasPrefix(name, "o3")
	return openAIs && (strings.Contains(name, "-pro") || strings.Contains(name, "-codex"))
}

func (p *provider) attempt(ctx context.Context, req llm.Request, emit func(string)) (llm.Reply, error) {
	responses := p.usesResponses.Load()
	reply, err := p.send(ctx, responses, req, emit)
	if !p.wantsOtherAPI(responses, err) {
		return reply, err
	}
	reply, otherErr := p.send(ctx, !responses, req, emit)
	switch refusedToo := p.wantsOtherAPI(!responses, otherErr); {
	case !refusedToo:
		p.usesResponses.Store(!responses)
	case !responses:
		return reply, err // The refusal of Chat Completions says more than a 404.
	}
	return reply, otherErr
}

// wantsOtherAPI is true if Chat Completions points to the Responses API, or if a gateway has no Responses API.
func (p *provider) wantsOtherAPI(responses bool, err error) bool {
	e, answered := errors.AsType[*client.ServerError](err)
	switch {
	case !answered || p.cfg.API != "" || p.responsesURL() == "":
		return false
	case responses:
		absent := e.Status == http.StatusNotFound || e.Status == http.StatusMethodNotAllowed || e.Status == http.StatusNotImplemented
		return absent && !e.Mentions("model", "deployment", "item")
	default:
		return e.Mentions("/responses", "responses api", "chatcompletion operation does not work")
	}
}

func (p *provider) send(ctx context.Context, responses bool, req llm.Request, emit func(string)) (llm.Reply, error) {
	url, body, read := cmp.Or(p.cfg.ChatURL, llm.JoinURL(p.cfg.BaseURL, "/chat/completions")), p.chatBody, p.readChat
	if responses {
		url, body, read = cmp.Or(p.responsesURL(), url), p.responsesBody, p.readResponse
	}
	resp, err := p.api.Post(ctx, url, body(req))
	if err != nil {
		return llm.Reply{}, err
	}
	defer func() { _ = resp.Body.Close() }()
	return read(resp, emit)
}

// responsesURL is "" where the user gave a full URL of their own making, from which no other follows.
func (p *provider) responsesURL() string {
	if p.cfg.ChatURL != "" && !strings.Contains(p.cfg.ChatURL, "/chat/completions") {
		return ""
	}
	return llm.JoinURL(withoutDeployment(p.cfg.BaseURL), "/responses")
}

func dataURL(image llm.Image) string {
	return "data:" + image.MIME + ";base64," + base64.StdEncoding.EncodeToString(image.Data)
}
