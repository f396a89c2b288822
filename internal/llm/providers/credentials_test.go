package providers

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"scaup/internal/llm"
)

// setGoogleCredentials gives the default credentials a file, so that they never look for a metadata server.
func setGoogleCredentials(t *testing.T, content []byte) {
	path := filepath.Join(t.TempDir(), "credentials.json")
	if err := os.WriteFile(path, content, 0o600); err != nil {
		t.Fatal(err)
	}
	t.Setenv("GOOGLE_APPLICATION_CREDENTIALS", path)
}

func serviceAccount(t *testing.T) []byte {
	tokens := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, `{"access_token":"granted","token_type":"Bearer","expires_in":3600}`)
	}))
	t.Cleanup(tokens.Close)
	key, err := rsa.GenerateKey(rand.Reader, 1024)
	if err != nil {
		t.Fatal(err)
	}
	content, _ := json.Marshal(map[string]string{
		"type": "service_account", "client_email": "test@example.invalid", "token_uri": tokens.URL,
		"private_key": string(pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(key)})),
	})
	return content
}

func TestVendorsOwnVariablesAreIgnored(t *testing.T) {
	setGoogleCredentials(t, serviceAccount(t))
	for _, name := range []string{
		"OPENAI_API_KEY", "OPENAI_ADMIN_KEY", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID", "OLLAMA_API_KEY",
		"ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "ANTHROPIC_PROFILE", "GOOGLE_API_KEY",
	} {
		t.Setenv(name, "ambient")
	}
	t.Setenv("OPENAI_CUSTOM_HEADERS", "X-Extra: ambient")
	t.Setenv("ANTHROPIC_CUSTOM_HEADERS", "X-Extra: ambient")
	forEachVendor(t, func(t *testing.T, v vendor) {
		elsewhere, s := v.serve(t, v.say("No")), v.serve(t, v.say("Yes"))
		for _, name := range []string{"OPENAI_BASE_URL", "ANTHROPIC_BASE_URL", "GOOGLE_GEMINI_BASE_URL", "GOOGLE_VERTEX_BASE_URL", "OLLAMA_HOST"} {
			t.Setenv(name, elsewhere.cfg.BaseURL)
		}
		s.cfg.APIKey, s.cfg.APIKeyEnv, s.cfg.Project, s.cfg.Location = "", "", "acme", "europe-west4"
		reply, err := s.ask(t)
		_, headers := s.received()
		if sent := fmt.Sprint(headers); err != nil || reply.Message.Text != "Yes" || strings.Contains(sent, "ambient") ||
			strings.Contains(sent, "Bearer granted") != (v.provider == llm.Vertex) {
			t.Error(err, reply, sent)
		}
	})
}

func TestVertexUsesItsProject(t *testing.T) {
	setGoogleCredentials(t, serviceAccount(t))
	v := google(llm.Vertex, "/projects/acme/locations/europe-west4/publishers/google/models/m:streamGenerateContent")
	s := v.serve(t, v.say("Yes"))
	s.cfg.APIKey, s.cfg.APIKeyEnv, s.cfg.Project, s.cfg.Location = "", "", "acme", "europe-west4"
	if _, err := s.ask(t); err != nil {
		t.Error(err)
	}
	setGoogleCredentials(t, []byte("{"))
	_, err := Open(t.Context(), s.cfg)
	wantError(t, err, "gcloud auth application-default login")
}
