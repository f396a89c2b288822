package gemini

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"time"

	"golang.org/x/oauth2"
	"golang.org/x/oauth2/google"

	"scaup/internal/llm/client"
)

const tokenTimeout = 30 * time.Second

// defaultCredentials are Google's application default credentials.
type defaultCredentials struct {
	tokens       oauth2.TokenSource
	quotaProject string
}

func findCredentials(ctx context.Context) (*defaultCredentials, error) {
	// oauth2 keeps this context for every later refresh.
	ctx = context.WithValue(context.WithoutCancel(ctx), oauth2.HTTPClient, &http.Client{Timeout: tokenTimeout})
	found, err := google.FindDefaultCredentials(ctx, "https://www.googleapis.com/auth/cloud-platform")
	if err != nil {
		return nil, err
	}
	var file struct {
		QuotaProject string `json:"quota_project_id"`
	}
	_ = json.Unmarshal(found.JSON, &file) // There is no file on Google's own machines.
	return &defaultCredentials{found.TokenSource, cmp.Or(os.Getenv("GOOGLE_CLOUD_QUOTA_PROJECT"), file.QuotaProject)}, nil
}

// header waits for a token only until ctx ends.
func (c *defaultCredentials) header(ctx context.Context) (http.Header, error) {
	var token *oauth2.Token
	done := make(chan error, 1)
	go func() {
		var err error
		token, err = c.tokens.Token()
		done <- err
	}()
	select {
	case <-ctx.Done():
		return nil, ctx.Err()
	case err := <-done:
		if err != nil {
			return nil, fmt.Errorf("the Google credentials gave no access token (%w); run: gcloud auth application-default login", err)
		}
	}
	header := client.Bearer(token.AccessToken)
	if c.quotaProject != "" {
		header.Set("X-Goog-User-Project", c.quotaProject)
	}
	return header, nil
}
