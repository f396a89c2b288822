package client

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strings"
	"syscall"
	"time"

	"scaup/internal/llm"
)

// ErrSevered means that a stream ended before the model had finished.
var ErrSevered = errors.New("the connection closed before the reply was complete")

var (
	errEmpty       = errors.New("the reply was empty")
	errIdle        = errors.New("the server sent nothing")
	errTooLong     = errors.New("the reply was far longer than any model writes, and was dropped")
	errOutOfTokens = errors.New("it reached its token limit before it had written an answer")
)

// Withheld is the error for a reply that the vendor refused or filtered, with the vendor's reason.
func Withheld(reason string) error { return fmt.Errorf("the reply was withheld (%s)", reason) }

// ServerError is a failure that the server reported, as an HTTP status or in the middle of a stream.
type ServerError struct {
	Status     int
	Message    string
	retryAfter time.Duration
}

func (e *ServerError) Error() string {
	status := strings.TrimSpace(fmt.Sprintf("the server answered %d %s", e.Status, http.StatusText(e.Status)))
	return strings.TrimSuffix(status+": "+e.Message, ": ")
}

// ParseError reads the error body of any vendor. A status of zero is for an error inside a stream:
// the body may then give one, and otherwise it counts as the server's own fault.
func ParseError(status int, body []byte) *ServerError {
	var outer struct {
		Error           json.RawMessage
		Message, Detail string
	}
	var inner struct {
		Message string
		Code    int
	}
	// Whatever does not fit stays empty, and then the body speaks for itself.
	_ = json.Unmarshal(body, &outer)
	_ = json.Unmarshal(outer.Error, &inner)
	_ = json.Unmarshal(outer.Error, &inner.Message)
	if http.StatusText(inner.Code) == "" {
		inner.Code = http.StatusInternalServerError
	}
	return &ServerError{
		Status:  cmp.Or(status, inner.Code),
		Message: cmp.Or(inner.Message, outer.Message, outer.Detail, strings.TrimSpace(string(body))),
	}
}

// transient is true for failures that the same request may well not meet again.
func transient(err error) bool {
	if e, ok := errors.AsType[*ServerError](err); ok {
		busy := e.Status == http.StatusRequestTimeout || e.Status == http.StatusTooManyRequests ||
			e.Status >= 500 && e.Status != http.StatusNotImplemented
		return busy && e.retryAfter <= maxRetryAfter
	}
	if e, ok := errors.AsType[*net.OpError](err); ok && e.Timeout() {
		return true
	}
	return errors.Is(err, ErrSevered) || errors.Is(err, errEmpty) || errors.Is(err, errIdle)
}

func retryAfter(err error) time.Duration {
	if e, ok := errors.AsType[*ServerError](err); ok {
		return e.retryAfter
	}
	return 0
}

// rejectsTemperature recognises the refusal of reasoning models, which take only their default.
func rejectsTemperature(err error) bool {
	e, ok := errors.AsType[*ServerError](err)
	return ok && e.Status == http.StatusBadRequest && strings.Contains(strings.ToLower(e.Message), "temperature")
}

const maxMessageRunes = 500

// Explain words a failure for the user, with the next step. The result wraps nothing and holds no
// key, whatever the server or an SDK put into err.
func Explain(cfg llm.Config, err error, attempts int) error {
	message := cause(err).Error()
	// A key this short is a placeholder, and blanking it would garble the message.
	if len(cfg.APIKey) >= 4 {
		message = strings.ReplaceAll(message, cfg.APIKey, "[key]")
	}
	message = strings.TrimSuffix(strings.Join(strings.Fields(message), " "), ".")
	if runes := []rune(message); len(runes) > maxMessageRunes {
		message = string(runes[:maxMessageRunes]) + "…"
	}
	if attempts > 1 {
		message += fmt.Sprintf(" (tried %d times)", attempts)
	}
	return errors.New(strings.TrimSpace(fmt.Sprintf("model %s: %s.\n%s", cfg.Info(0).Name, message, advice(cfg, err))))
}

// cause strips the layers that net/http and the SDKs put around a failure.
func cause(err error) error {
	if e, ok := errors.AsType[*ServerError](err); ok {
		return e
	}
	if e, ok := errors.AsType[*url.Error](err); ok {
		return e.Err
	}
	return err
}

func advice(cfg llm.Config, err error) string {
	e, answered := errors.AsType[*ServerError](err)
	switch {
	case errors.Is(err, syscall.ECONNREFUSED):
		return "Start the server, or correct its address."
	case errors.Is(err, errIdle):
		return "If it is only slow, raise request_timeout_seconds."
	case errors.Is(err, errOutOfTokens):
		return "Give it a larger context window, or turn its thinking off in the server."
	case !answered:
		return ""
	case e.retryAfter > maxRetryAfter:
		return fmt.Sprintf("It asks to wait %s before the next request.", e.retryAfter.Round(time.Second))
	case e.Status == http.StatusUnauthorized, e.Status == http.StatusForbidden:
		return credentialAdvice(cfg)
	case e.Status == http.StatusNotFound && cfg.Provider == llm.Ollama:
		return "Fetch it with: ollama pull " + cfg.Model
	case e.Status == http.StatusNotFound && cfg.Provider == llm.OpenAI:
		return "Check the model's name, and the address, which usually ends in /v1."
	case e.Status == http.StatusNotFound:
		return "Check the model's name."
	case e.Status < http.StatusBadRequest:
		return "Redirects are not followed, so that data and keys stay with the server you named. Correct its address."
	case e.Status == http.StatusBadRequest && strings.Contains(e.Message, "context"):
		return "Shorten the input, or set max_context_tokens to the window that the server really has."
	}
	return ""
}

func credentialAdvice(cfg llm.Config) string {
	switch {
	case cfg.APIKeyEnv != "":
		return "Check the key in " + cfg.APIKeyEnv + "."
	case cfg.Provider == llm.Vertex:
		return "Check the project, and run: gcloud auth application-default login"
	default:
		return "No key was sent. Name its variable in api_key_env, or set SCAUP_API_KEY beside SCAUP_BASE_URL."
	}
}
