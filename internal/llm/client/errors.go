package client

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"strings"
	"time"
)

// ErrSevered means that a stream ended before the model had finished.
var ErrSevered = errors.New("the connection closed before the reply was complete")

var (
	errEmpty       = errors.New("the reply was empty")
	errLooping     = errors.New("it kept repeating the same words, and was stopped")
	errUnfinished  = errors.New("the server broke off the reply")
	errIdle        = errors.New("the server sent nothing")
	errTooLong     = errors.New("the reply was far longer than any model writes, and was dropped")
	errOutOfTokens = errors.New("it reached its token limit before it had written an answer")
)

// Withheld is the error for a reply that the vendor refused or filtered, with the vendor's reason.
func Withheld(reason string) error { return fmt.Errorf("the reply was withheld (%s)", reason) }

// Unfinished is the error for a reply that the server gave up on, with the vendor's reason. It is retried.
func Unfinished(reason string) error { return fmt.Errorf("%w (%s)", errUnfinished, reason) }

// ServerError is a failure that the server reported, as an HTTP status or in the middle of a stream.
type ServerError struct {
	Status     int
	Message    string
	retryAfter time.Duration
	// shouldRetry is "true" or "false" where the server overrules what its status implies.
	shouldRetry string
}

func (e *ServerError) Error() string {
	status := strings.TrimSpace(fmt.Sprintf("the server answered %d %s", e.Status, http.StatusText(e.Status)))
	return strings.TrimSuffix(status+": "+e.Message, ": ")
}

// ParseError reads the error body of any vendor. A status of zero is for an error inside a stream:
// the body may then give one, and otherwise it counts as the server's own fault.
func ParseError(status int, body []byte) *ServerError {
	// Google sometimes wraps its error in a list.
	if list := []json.RawMessage{}; json.Unmarshal(body, &list) == nil && len(list) == 1 {
		body = list[0]
	}
	var outer struct {
		Error           json.RawMessage
		Message, Detail string
	}
	var inner struct {
		Message string
		Code    int
		// Google gives its delay here, and sends no Retry-After.
		Details []struct{ RetryDelay string }
	}
	// Whatever does not fit stays empty, and then the body speaks for itself.
	_ = json.Unmarshal(body, &outer)
	_ = json.Unmarshal(outer.Error, &inner)
	_ = json.Unmarshal(outer.Error, &inner.Message)
	if http.StatusText(inner.Code) == "" {
		inner.Code = http.StatusInternalServerError
	}
	failure := &ServerError{
		Status:  cmp.Or(status, inner.Code),
		Message: cmp.Or(inner.Message, outer.Message, outer.Detail, strings.TrimSpace(string(body))),
	}
	for _, detail := range inner.Details {
		if delay, err := time.ParseDuration(detail.RetryDelay); err == nil {
			failure.retryAfter = delay
		}
	}
	return failure
}

// transient is true for failures that the same request may well not meet again.
func transient(err error) bool {
	if e, ok := errors.AsType[*ServerError](err); ok {
		return e.busy() && e.retryAfter <= maxRetryAfter
	}
	if e, ok := errors.AsType[net.Error](err); ok && e.Timeout() {
		return true
	}
	return errors.Is(err, ErrSevered) || errors.Is(err, errUnfinished) || errors.Is(err, errIdle) || isSlip(err)
}

// isSlip is true of a failure of the model itself, and not of its server.
func isSlip(err error) bool {
	return errors.Is(err, errEmpty) || errors.Is(err, errLooping)
}

// busy follows the rules of OpenAI's and Anthropic's own clients.
func (e *ServerError) busy() bool {
	switch {
	case e.shouldRetry == "true", e.shouldRetry == "false":
		return e.shouldRetry == "true"
	case e.Status == http.StatusRequestTimeout, e.Status == http.StatusConflict, e.Status == http.StatusTooManyRequests:
		return true
	case e.Mentions("image input is not supported", "--jinja"), e.tooLong():
		// llama-server, Ollama and LM Studio give these as a 500.
		return false
	default:
		return e.Status >= 500 && e.Status != http.StatusNotImplemented
	}
}

func retryAfter(err error) time.Duration {
	if e, ok := errors.AsType[*ServerError](err); ok {
		return e.retryAfter
	}
	return 0
}
