package providers

import (
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/tidwall/gjson"
)

// strictServer refuses what the vendors refuse, and answers the rest from testdata/streams, whose events have the
// shapes of the real services'. Of every four replies, three call a tool and the last answers.
type strictServer struct {
	URL string
	// pages answers requests other than chat, by path.
	pages map[string]string
	// rule is a further one for a test. It sees each chat request first.
	rule func(r *http.Request, body gjson.Result) *refusal

	mu       sync.Mutex
	accepted []gjson.Result
	paths    []string
	refusals []string
}

type refusal struct {
	status  int
	message string
}

func badRequest(format string, args ...any) *refusal {
	return &refusal{http.StatusBadRequest, fmt.Sprintf(format, args...)}
}

// strictAPI is one API's rules. They return the signature for the reply, or a refusal.
type strictAPI struct {
	pathEnd, stream string
	check           func(r *http.Request, body gjson.Result) (signature string, refused *refusal)
}

var strictAPIs = []strictAPI{
	{"/chat/completions", "chat-%s.sse", checkChat},
	{"/responses", "responses-%s.sse", checkResponses},
	{"/v1/messages", "messages-%s.sse", checkMessages},
	{":streamGenerateContent", "gemini-%s.sse", checkGemini},
	{"/api/chat", "ollama-%s.ndjson", func(*http.Request, gjson.Result) (string, *refusal) { return "", nil }},
}

func newStrictServer(t *testing.T) *strictServer {
	s := &strictServer{}
	listener := httptest.NewServer(s)
	t.Cleanup(listener.Close)
	s.URL = listener.URL
	return s
}

func (s *strictServer) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	raw, _ := io.ReadAll(r.Body)
	for _, api := range strictAPIs {
		if strings.HasSuffix(r.URL.Path, api.pathEnd) {
			s.chat(w, r, api, gjson.ParseBytes(raw))
			return
		}
	}
	page, ok := s.pages[r.URL.Path]
	if !ok {
		w.WriteHeader(http.StatusNotFound)
	}
	_, _ = io.WriteString(w, page)
}

func (s *strictServer) chat(w http.ResponseWriter, r *http.Request, api strictAPI, body gjson.Result) {
	signature, refused := api.check(r, body)
	if s.rule != nil {
		if own := s.rule(r, body); own != nil {
			refused = own
		}
	}
	if refused != nil {
		s.refusals = append(s.refusals, refused.message)
		w.WriteHeader(refused.status)
		_, _ = fmt.Fprintf(w, `{"error":{"type":"invalid_request_error","message":%s}}`, quote(refused.message))
		return
	}
	s.accepted, s.paths = append(s.accepted, body), append(s.paths, r.URL.RequestURI())
	kind := "call"
	if len(s.accepted)%4 == 0 {
		kind = "answer"
	}
	stream, _ := os.ReadFile(filepath.Join("testdata", "streams", fmt.Sprintf(api.stream, kind)))
	w.Header().Set("Content-Type", "text/event-stream; charset=utf-8")
	_, _ = strings.NewReplacer("@N@", strconv.Itoa(len(s.accepted)), "@SIGNATURE@", signature).WriteString(w, string(stream))
}

func sign(parts ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(parts, "")))
	return base64.StdEncoding.EncodeToString(sum[:9])
}

func checkOpenAIAccess(r *http.Request, body gjson.Result) *refusal {
	switch azure := strings.HasPrefix(r.URL.Path, "/openai/"); {
	case azure && !strings.HasPrefix(r.URL.Path, "/openai/v1/") && r.URL.Query().Get("api-version") == "",
		azure && strings.Contains(r.URL.Path, "/deployments/") && strings.HasSuffix(r.URL.Path, "/responses"):
		return &refusal{http.StatusNotFound, "Resource not found"}
	case r.URL.Path == "/openai/responses" && r.URL.Query().Get("api-version") < "2025-03-01":
		return &refusal{http.StatusBadRequest, "Responses API is enabled only for api-version 2025-03-01-preview and later"}
	case azure && r.Header.Get("Api-Key") != testKey, !azure && r.Header.Get("Authorization") != "Bearer "+testKey:
		return &refusal{http.StatusUnauthorized, "Incorrect API key provided"}
	case reasons(body) && body.Get("temperature").Exists():
		return badRequest("Unsupported parameter: 'temperature' is not supported with this model.")
	}
	return nil
}

// reasons takes the deployment named prod for a gpt-6.
func reasons(body gjson.Result) bool {
	model := body.Get("model").Str
	return strings.Contains(model, "gpt-6") || strings.Contains(model, "gpt-5.6") || model == "prod"
}

func checkChat(r *http.Request, body gjson.Result) (string, *refusal) {
	if reasons(body) && body.Get("tools").Exists() {
		return "", badRequest("Function tools with reasoning_effort are not supported for %s in /v1/chat/completions. "+
			"To use function tools, use /v1/responses or set reasoning_effort to 'none'.", body.Get("model"))
	}
	calls, results := body.Get("messages.#.tool_calls.#.id|@flatten").Raw, body.Get("messages.#.tool_call_id").Raw
	if calls != results {
		return "", badRequest("tool_call_ids %s did not have response messages", calls)
	}
	return "", checkOpenAIAccess(r, body)
}

func checkResponses(r *http.Request, body gjson.Result) (string, *refusal) {
	signature := sign(body.Get("model").Str)
	if body.Get("store").Raw != "false" || body.Get("previous_response_id").Exists() {
		return "", badRequest("This organization has Zero Data Retention.")
	}
	if !strings.Contains(body.Get("include").Raw, "reasoning.encrypted_content") {
		signature = ""
	}
	for _, tool := range body.Get("tools").Array() {
		if !tool.Get("name").Exists() || tool.Get("strict").Raw != "false" {
			return "", badRequest("Invalid schema for function: 'additionalProperties' is required to be supplied and to be false.")
		}
	}
	items := body.Get("input").Array()
	for i, item := range items {
		switch id := item.Get("id").Str; {
		case item.Get("type").Str == "reasoning" && item.Get("encrypted_content").Str != sign(body.Get("model").Str):
			return "", &refusal{http.StatusNotFound, "Item with id '" + id + "' not found. Items are not persisted when `store` is set to false."}
		case item.Get("type").Str == "reasoning" && (i+1 == len(items) || !items[i+1].Get("id").Exists() || !item.Get("summary").Exists()):
			return "", badRequest("Item '%s' of type 'reasoning' was provided without its required following item.", id)
		case item.Get("type").Str != "reasoning" && id != "" && (i == 0 || items[i-1].Get("type").Str != "reasoning"):
			return "", badRequest("Item '%s' was provided without its required 'reasoning' item.", id)
		}
	}
	if body.Get(`input.#(type=="function_call")#.call_id`).Raw != body.Get(`input.#(type=="function_call_output")#.call_id`).Raw {
		return "", badRequest("No tool output found for function call.")
	}
	return signature, checkOpenAIAccess(r, body)
}

func checkMessages(r *http.Request, body gjson.Result) (string, *refusal) {
	switch {
	case r.Header.Get("X-Api-Key") != testKey || r.Header.Get("Authorization") != "":
		return "", &refusal{http.StatusUnauthorized, "invalid x-api-key"}
	case r.Header.Get("Anthropic-Version") == "":
		return "", badRequest("anthropic-version: header is required")
	case body.Get("temperature").Exists():
		return "", badRequest("temperature: Extra inputs are not permitted")
	}
	prefix := []string{body.Get("system").Raw, body.Get("tools").Raw}
	for i, m := range body.Get("messages").Array() {
		for _, block := range m.Get("content").Array() {
			if block.Get("type").Str == "thinking" && (block.Get("signature").Str != sign(prefix...) || !block.Get("thinking").Exists()) {
				return "", badRequest("messages.%d.content.0: Invalid `signature` in `thinking` block. The block is bound to a different conversation.", i)
			}
			if block.Get("type").Str == "text" && strings.TrimSpace(block.Get("text").Str) == "" {
				return "", badRequest("messages: text content blocks must be non-empty")
			}
		}
		if m.Get(`content.#(type=="tool_use")#.id`).Raw != body.Get(fmt.Sprintf(`messages.%d.content.#(type=="tool_result")#.tool_use_id`, i+1)).Raw && m.Get("role").Str == "assistant" {
			return "", badRequest("messages.%d: `tool_use` ids were found without `tool_result` blocks immediately after", i)
		}
		prefix = append(prefix, m.Raw)
	}
	return sign(prefix...), nil
}

func checkGemini(r *http.Request, body gjson.Result) (string, *refusal) {
	switch {
	case !strings.HasPrefix(r.URL.Path, "/v1beta"):
		return "", &refusal{http.StatusNotFound, "The model is not found for API version v1, or is not supported for generateContent."}
	case r.Header.Get("X-Goog-Api-Key") != testKey:
		return "", badRequest("API key not valid. Please pass a valid API key.")
	}
	for _, part := range body.Get("contents.#.parts|@flatten").Array() {
		switch call := part.Get("functionCall").Exists(); {
		case !call && part.Get("text").Str == "" && !part.Get("functionResponse").Exists():
			return "", badRequest("required oneof field 'data' must have one initialized field")
		case call && part.Get("thoughtSignature").Str != sign("gemini"):
			return "", badRequest("Function call is missing a thought_signature in functionCall parts.")
		}
	}
	return sign("gemini"), nil
}
