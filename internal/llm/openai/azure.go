package openai

import (
	"net/http"
	"net/url"
	"strings"

	"scaup/internal/llm"
	"scaup/internal/llm/client"
)

const deployments = "/openai/deployments/"

// azureBase turns any address that Azure's portal shows into the one below which Chat Completions is served.
// A dated api-version has a path for each deployment; the v1 API has one for all.
func azureBase(address, deployment string) string {
	base, query, _ := strings.Cut(address, "?")
	for _, tail := range []string{"/chat/completions", "/responses", "/openai"} {
		base = strings.TrimSuffix(strings.TrimRight(base, "/"), tail)
	}
	switch {
	case strings.Contains(base, deployments), strings.HasSuffix(base, "/v1"), strings.HasSuffix(base, "/models"):
	case strings.Contains(query, "api-version=20"):
		base += deployments + url.PathEscape(deployment)
	default:
		base += "/openai/v1"
	}
	return strings.TrimSuffix(base+"?"+query, "?")
}

// withoutDeployment is where Azure serves the Responses API, which takes the deployment's name in the body.
func withoutDeployment(address string) string {
	resource, rest, found := strings.Cut(address, deployments)
	if !found {
		return address
	}
	_, query, _ := strings.Cut(rest, "?")
	// An older dated version has no Responses API.
	if values, _ := url.ParseQuery(query); values.Get("api-version") < "2025-03-01" {
		return resource + "/openai/v1"
	}
	return resource + "/openai?" + query
}

// keyHeader gives Azure a key in its own header, and an Entra ID token, which is a JWT, as a bearer.
func keyHeader(cfg llm.Config) http.Header {
	header := client.Bearer(cfg.APIKey)
	switch {
	case cfg.APIKey == "" || strings.HasPrefix(cfg.APIKey, "eyJ"):
	case cfg.Provider == llm.Azure:
		header = http.Header{"Api-Key": {cfg.APIKey}}
	case strings.Contains(cfg.BaseURL, deployments):
		// SCAUP_BASE_URL names no provider, and this may be Azure or a gateway in front of it.
		header.Set("Api-Key", cfg.APIKey)
	}
	return header
}
