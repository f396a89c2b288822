package client

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"scaup/internal/llm"
)

func failureFrom(t *testing.T, handler http.HandlerFunc) error {
	t.Helper()
	server := httptest.NewServer(handler)
	defer server.Close()
	resp, err := HTTP(llm.Config{}).Post(server.URL, "application/json", nil)
	if err == nil {
		_ = resp.Body.Close()
		t.Fatal("the request succeeded")
	}
	return err
}

func TestEachVendorsRetryHintsAreFollowed(t *testing.T) {
	const google = `{"error":{"code":429,"message":"quota","details":[{"links":[]},{"retryDelay":"45.5s"}]}}`
	for _, c := range []struct {
		status              int
		header, value, body string
		retried             bool
		delay               time.Duration
	}{
		{status: 429, body: google, retried: true, delay: 45500 * time.Millisecond},
		{status: 429, body: "[" + google + "]", retried: true, delay: 45500 * time.Millisecond},
		{status: 429, header: "Retry-After-Ms", value: "250", retried: true, delay: 250 * time.Millisecond},
		{status: 409, retried: true},
		{status: 400, header: "X-Should-Retry", value: "true", retried: true},
		{status: 500, header: "X-Should-Retry", value: "false"},
		{status: 400},
	} {
		err := failureFrom(t, func(w http.ResponseWriter, _ *http.Request) {
			if c.header != "" {
				w.Header().Set(c.header, c.value)
			}
			w.WriteHeader(c.status)
			_, _ = io.WriteString(w, c.body)
		})
		if transient(err) != c.retried || retryAfter(err) != c.delay {
			t.Errorf("%+v: retried is %v, after %v", c, transient(err), retryAfter(err))
		}
	}
}

func TestAnyBrokenConnectionIsRetried(t *testing.T) {
	for _, sent := range []string{"", "HTTP/1.1 2", "HTTP/1.1 200 OK\r\nContent-"} {
		err := failureFrom(t, func(w http.ResponseWriter, _ *http.Request) {
			if conn, _, err := http.NewResponseController(w).Hijack(); err == nil {
				_, _ = io.WriteString(conn, sent)
				_ = conn.Close()
			}
		})
		if !transient(err) {
			t.Errorf("after %q: %v", sent, err)
		}
	}
}

func TestEachVendorsOverflowNamesTheSetting(t *testing.T) {
	for _, message := range []string{
		"This model's maximum context length is 8192 tokens",
		"prompt is too long: 210000 tokens > 200000 maximum",
		"The input token count (1200000) exceeds the maximum number of tokens allowed",
	} {
		err := Explain(llm.Config{}, &ServerError{Status: http.StatusBadRequest, Message: message}, 1)
		if !strings.Contains(err.Error(), "max_context_tokens") {
			t.Error(err)
		}
	}
}
