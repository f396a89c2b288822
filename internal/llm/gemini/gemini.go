// Package gemini speaks to Google's models, through the Gemini API or through Vertex AI.
package gemini

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strings"

	"scaup/internal/llm"
	"scaup/internal/llm/client"
	"scaup/internal/llm/discover"
)

type provider struct {
	cfg llm.Config
	// credentials is nil where a key is used, or nothing.
	credentials *defaultCredentials
}

// Open is an llm.Opener for the providers gemini and vertex.
func Open(ctx context.Context, cfg llm.Config) (llm.Model, error) {
	p := &provider{cfg: cfg}
	var about struct{ InputTokenLimit int }
	// Vertex does not tell a model's limits.
	if cfg.Provider == llm.Gemini {
		ctx, cancel := context.WithTimeout(ctx, discover.Timeout)
		defer cancel()
		if api, err := p.api(ctx); err == nil {
			_ = api.Get(ctx, p.url(""), &about) // Gateways seldom tell.
		}
	} else if cfg.APIKey == "" {
		var err error
		if p.credentials, err = findCredentials(ctx); err != nil {
			return nil, client.Explain(cfg, fmt.Errorf("no Google credentials (%w); run: gcloud auth application-default login", err), 1)
		}
	}
	return client.New(cfg, about.InputTokenLimit, p.attempt), nil
}

// api is made for each request, since an access token runs out.
func (p *provider) api(ctx context.Context) (client.API, error) {
	if p.credentials == nil {
		return client.NewAPI(p.cfg, http.Header{"X-Goog-Api-Key": {cmp.Or(p.cfg.APIKey, "none")}}), nil
	}
	header, err := p.credentials.header(ctx)
	return client.NewAPI(p.cfg, header), err
}

func (p *provider) attempt(ctx context.Context, req llm.Request, emit func(string)) (llm.Reply, error) {
	api, err := p.api(ctx)
	if err != nil {
		return llm.Reply{}, err
	}
	resp, err := api.Post(ctx, p.url(":streamGenerateContent?alt=sse"), p.body(req))
	if err != nil {
		return llm.Reply{}, err
	}
	defer func() { _ = resp.Body.Close() }()
	return p.readReply(resp, emit)
}

// url is the model's address followed by method. It prefers a version that base_url ends with.
// The default is the beta, since v1 lacks the -latest and some -preview models.
func (p *provider) url(method string) string {
	base, _, _ := strings.Cut(cmp.Or(p.cfg.BaseURL, hostedURL(p.cfg)), "?")
	base = strings.TrimRight(base, "/")
	switch {
	case slices.Contains([]string{"v1", "v1alpha", "v1beta", "v1beta1"}, path.Base(base)):
	case p.cfg.Provider == llm.Vertex:
		base += "/v1beta1"
	default:
		base += "/v1beta"
	}
	return base + (&url.URL{Path: "/" + resourceName(p.cfg)}).EscapedPath() + method
}

// resourceName completes a model's name as Google's own clients do.
func resourceName(cfg llm.Config) string {
	name := cfg.Model
	first, rest, qualified := strings.Cut(name, "/")
	if cfg.Provider == llm.Gemini {
		if qualified && (first == "models" || first == "tunedModels") {
			return name
		}
		return "models/" + name
	}
	switch {
	case !qualified:
		name = "publishers/google/models/" + name
	case first == "projects":
		return name
	case first != "models" && first != "publishers":
		name = "publishers/" + first + "/models/" + rest
	}
	if cfg.Project == "" || cfg.Location == "" {
		return name
	}
	return "projects/" + cfg.Project + "/locations/" + cfg.Location + "/" + name
}

func hostedURL(cfg llm.Config) string {
	switch {
	case cfg.Provider == llm.Gemini:
		return "https://generativelanguage.googleapis.com/"
	// A key with no project is Vertex's express mode, which Google's own clients send to the global address.
	case cfg.Project == "" || cfg.Location == "" || cfg.Location == "global":
		return "https://aiplatform.googleapis.com/"
	case cfg.Location == "us" || cfg.Location == "eu":
		return "https://aiplatform." + cfg.Location + ".rep.googleapis.com/"
	default:
		return "https://" + cfg.Location + "-aiplatform.googleapis.com/"
	}
}

// opaqueKey names the model too, because a signature holds only for the model that made it.
func (p *provider) opaqueKey() string { return llm.Gemini + "/" + p.cfg.Model }
