package providers

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"scaup/internal/llm"
)

const testKey = "sk-test-0123456789"

// server is a vendor on loopback. It answers chat requests with its handlers in turn, and then with the last again.
type server struct {
	vendor
	cfg llm.Config

	mu       sync.Mutex
	handlers []http.HandlerFunc
	bodies   []string
	// headers are those of every request, not only of chat.
	headers []http.Header
}

func (v vendor) serve(t *testing.T, handlers ...http.HandlerFunc) *server {
	s := &server{vendor: v, handlers: handlers}
	listener := httptest.NewServer(s)
	t.Cleanup(listener.Close)
	s.cfg = llm.Config{
		Name: "mine", Provider: v.provider, BaseURL: listener.URL, Model: "m",
		APIKeyEnv: "MY_KEY", APIKey: testKey, RetryBackoffBaseSeconds: 0.001,
	}
	return s
}

func (s *server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	handler := http.NotFound
	s.mu.Lock()
	s.headers = append(s.headers, r.Header)
	if r.Method == http.MethodPost && strings.HasSuffix(r.URL.Path, s.chatPath) {
		handler = s.handlers[min(len(s.bodies), len(s.handlers)-1)]
		s.bodies = append(s.bodies, string(body))
	}
	s.mu.Unlock()
	handler(w, r)
}

func (s *server) received() ([]string, []http.Header) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.bodies, s.headers
}

func (s *server) attempts() int {
	bodies, _ := s.received()
	return len(bodies)
}

func (s *server) open(t *testing.T) llm.Model {
	model, err := Open(t.Context(), s.cfg)
	if err != nil {
		t.Fatal(err)
	}
	return model
}

func (s *server) ask(t *testing.T) (llm.Reply, error) {
	return s.open(t).Chat(t.Context(), llm.Prompt("", "Hi"), nil)
}

func (v vendor) stream(events ...string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", v.contentType)
		for _, event := range events {
			_, _ = io.WriteString(w, event)
			_ = http.NewResponseController(w).Flush()
		}
	}
}

func (v vendor) reply(t turn) http.HandlerFunc {
	events, _ := v.events(t)
	return v.stream(events...)
}

func (v vendor) say(pieces ...string) http.HandlerFunc { return v.reply(turn{pieces: pieces}) }

// unfinished is a stream of text up to the event that would finish it.
func (v vendor) unfinished() (before []string, finishing string) {
	events, finish := v.events(turn{pieces: []string{"Half"}})
	return events[:finish:finish], events[finish]
}

func (v vendor) fail(status int, message string, headers ...string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		if len(headers) == 2 {
			w.Header().Set(headers[0], headers[1])
		}
		w.WriteHeader(status)
		_, _ = io.WriteString(w, v.failure(message))
	}
}

func then(first, second http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		first(w, r)
		second(w, r)
	}
}

func hang(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }

func abort(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }

func forEachVendor(t *testing.T, test func(*testing.T, vendor)) {
	for _, v := range vendors {
		t.Run(v.provider, func(t *testing.T) { test(t, v) })
	}
}

func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("the error is %v; want %q in it", err, part)
		}
	}
}
