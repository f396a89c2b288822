// Package gemini speaks to Google's models, through the Gemini API or through Vertex AI.
package gemini

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"path"
	"slices"
	"strings"

	"cloud.google.com/go/auth/credentials"
	"cloud.google.com/go/auth/httptransport"
	"google.golang.org/genai"

	"scaup/internal/llm"
	"scaup/internal/llm/client"
	"scaup/internal/llm/discover"
)

type provider struct {
	model  string
	models *genai.Models
}

// Open is an llm.Opener for the providers gemini and vertex.
func Open(ctx context.Context, cfg llm.Config) (llm.Model, error) {
	api, err := connect(ctx, cfg)
	if err != nil {
		return nil, client.Explain(cfg, err, 1)
	}
	p := &provider{cfg.Model, api.Models}
	served := 0
	// Vertex does not tell a model's limits.
	if cfg.Provider == llm.Gemini {
		ctx, cancel := context.WithTimeout(ctx, discover.Timeout)
		defer cancel()
		if about, err := api.Models.Get(ctx, cfg.Model, nil); err == nil {
			served = int(about.InputTokenLimit)
		}
	}
	return client.New(cfg, served, p.attempt), nil
}

// connect always gives the SDK an address, a version and a credential, since it takes what is missing
// from the GOOGLE_* variables.
func connect(ctx context.Context, cfg llm.Config) (*genai.Client, error) {
	settings := &genai.ClientConfig{HTTPClient: client.HTTP(cfg), APIKey: cfg.APIKey}
	settings.HTTPOptions.BaseURL, settings.HTTPOptions.APIVersion = address(cfg)
	if cfg.Provider == llm.Gemini {
		settings.Backend, settings.APIKey = genai.BackendGeminiAPI, cmp.Or(cfg.APIKey, "none")
		return genai.NewClient(ctx, settings)
	}
	settings.Backend, settings.Project, settings.Location = genai.BackendVertexAI, cfg.Project, cfg.Location
	if cfg.APIKey == "" {
		if err := useDefaultCredentials(ctx, settings); err != nil {
			return nil, fmt.Errorf("no Google credentials (%w); run: gcloud auth application-default login", err)
		}
	}
	return genai.NewClient(ctx, settings)
}

// address prefers a version that base_url ends with. The default is the beta, since v1 lacks the -latest and some -preview models.
func address(cfg llm.Config) (base, version string) {
	base = strings.TrimRight(cmp.Or(cfg.BaseURL, hostedURL(cfg)), "/")
	if last := path.Base(base); slices.Contains([]string{"v1", "v1alpha", "v1beta", "v1beta1"}, last) {
		return strings.TrimSuffix(base, last), last
	}
	if cfg.Provider == llm.Vertex {
		return base, "v1beta1"
	}
	return base, "v1beta"
}

func hostedURL(cfg llm.Config) string {
	switch {
	case cfg.Provider == llm.Gemini:
		return "https://generativelanguage.googleapis.com/"
	case cfg.Location == "" || cfg.Location == "global":
		return "https://aiplatform.googleapis.com/"
	case cfg.Location == "us" || cfg.Location == "eu":
		return "https://aiplatform." + cfg.Location + ".rep.googleapis.com/"
	default:
		return "https://" + cfg.Location + "-aiplatform.googleapis.com/"
	}
}

func useDefaultCredentials(ctx context.Context, settings *genai.ClientConfig) error {
	found, err := credentials.DetectDefault(&credentials.DetectOptions{
		Scopes: []string{"https://www.googleapis.com/auth/cloud-platform"},
	})
	if err != nil {
		return err
	}
	quotaProject, err := found.QuotaProjectID(ctx)
	if err != nil {
		return err
	}
	if quotaProject != "" {
		settings.HTTPOptions.Headers = http.Header{"X-Goog-User-Project": {quotaProject}}
	}
	settings.Credentials = found
	return httptransport.AddAuthorizationMiddleware(settings.HTTPClient, found)
}

// opaqueKey names the model too, because a signature holds only for the model that made it.
func (p *provider) opaqueKey() string { return llm.Gemini + "/" + p.model }
