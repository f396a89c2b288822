package client

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptrace"
	"strconv"
	"sync/atomic"
	"syscall"
	"time"

	"scaup/internal/llm"
)

const (
	maxErrorBytes  = 64 << 10
	maxStreamBytes = 64 << 20
)

// HTTP is the client that every provider sends through, so that all fail in the same way: any status
// but 2xx is a *ServerError, redirects included, and a server that stays silent is given up on.
func HTTP(cfg llm.Config) *http.Client {
	return &http.Client{Transport: transport{idle: seconds(cmp.Or(cfg.RequestTimeoutSeconds, 300))}}
}

type transport struct{ idle time.Duration }

func (t transport) RoundTrip(req *http.Request) (*http.Response, error) {
	ctx, cancel := context.WithCancelCause(req.Context())
	body := &watchedBody{ctx: ctx, cancel: cancel, idle: t.idle}
	body.timer = time.AfterFunc(t.idle, func() { cancel(fmt.Errorf("%w for %s", errIdle, t.idle)) })

	// net/http has no one error for a connection that fails once made, as when the server closes an idle one.
	var connected atomic.Bool
	traced := httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{GotConn: func(httptrace.GotConnInfo) { connected.Store(true) }})
	resp, err := http.DefaultTransport.RoundTrip(req.WithContext(traced))
	if err != nil {
		if connected.Load() || errors.Is(err, io.EOF) || errors.Is(err, syscall.ECONNRESET) {
			err = fmt.Errorf("%w (%w)", ErrSevered, err)
		}
		err = cmp.Or(context.Cause(ctx), err)
		body.release()
		return nil, err
	}
	body.ReadCloser, resp.Body = resp.Body, body
	if resp.StatusCode/100 == 2 {
		return resp, nil
	}
	defer func() { _ = body.Close() }()
	text, _ := io.ReadAll(io.LimitReader(body, maxErrorBytes))
	failure := ParseError(resp.StatusCode, text)
	failure.shouldRetry = resp.Header.Get("X-Should-Retry")
	failure.retryAfter = cmp.Or(parseRetryAfter(resp.Header.Get("Retry-After-Ms"))/1000,
		parseRetryAfter(resp.Header.Get("Retry-After")), failure.retryAfter)
	return nil, failure
}

// parseRetryAfter reads a count of seconds or a date, and gives zero for anything else.
func parseRetryAfter(value string) time.Duration {
	if s, err := strconv.ParseFloat(value, 64); err == nil && s > 0 {
		return seconds(min(s, 1e9))
	}
	if date, err := http.ParseTime(value); err == nil {
		return time.Until(date)
	}
	return 0
}

// watchedBody cancels its request when no byte has come for the idle time.
type watchedBody struct {
	io.ReadCloser
	ctx    context.Context
	cancel context.CancelCauseFunc
	timer  *time.Timer
	idle   time.Duration
	total  int
}

func (b *watchedBody) Read(p []byte) (int, error) {
	b.timer.Reset(b.idle)
	n, err := b.ReadCloser.Read(p)
	switch b.total += n; {
	case b.total > maxStreamBytes:
		return 0, errTooLong
	case err != nil && !errors.Is(err, io.EOF):
		return n, cmp.Or(context.Cause(b.ctx), ErrSevered)
	}
	return n, err
}

func (b *watchedBody) Close() error {
	defer b.release()
	return b.ReadCloser.Close()
}

func (b *watchedBody) release() {
	b.timer.Stop()
	b.cancel(nil)
}
