package spark

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/google/uuid"
)

// execution is one operation on the server. It outlives its stream: when that is cut, or the server ends it,
// as it does every two minutes, another is attached after the last response.
type execution struct {
	engine *engine
	ctx    context.Context
	cancel context.CancelFunc
	plan   message
	id     string

	stream *responseStream
	// sent is set while the server may have the plan, and answered once it is known to.
	sent, answered bool
	lastResponse   string
	ended          bool
	batches        *ipc.Reader
}

func (e *engine) execute(ctx context.Context, plan message) *execution {
	x := &execution{engine: e, plan: plan, id: uuid.NewString()}
	x.ctx, x.cancel = context.WithCancel(ctx)
	return x
}

func (x *execution) close() {
	x.cancel()
	e := x.engine
	// Dropping the stream does not stop the job.
	if !x.ended {
		_ = e.callBriefly("Interrupt", e.request().interruptAll())
	}
	e.releases.Go(func() { _ = e.callBriefly("ReleaseExecute", e.request().releaseAll(x.id)) })
}

// receive returns the next response. It gives up once no stream has held for the retry time.
func (x *execution) receive() (message, error) {
	var failingSince time.Time
	for delay := time.Duration(0); ; delay = min(2*delay+50*time.Millisecond, maxRetryDelay) {
		began := time.Now()
		response, err := x.receiveOnce()
		if err == nil {
			return response, nil
		}
		x.stream = nil
		if !x.mayRetry(err) {
			return nil, plainError(err)
		}
		// A balancer may cut a quiet stream again and again while the query gets on.
		if failingSince.IsZero() || time.Since(began) > maxRetryDelay {
			failingSince, delay = time.Now(), 0
		}
		if time.Since(failingSince) > x.engine.retryTime {
			return nil, fmt.Errorf("the result was cut off, and could not be resumed in %s: %w", x.engine.retryTime, plainError(err))
		}
		select {
		case <-x.ctx.Done():
			return nil, x.ctx.Err()
		case <-time.After(delay):
		}
	}
}

func (x *execution) receiveOnce() (response message, err error) {
	if x.stream == nil {
		if err := x.attach(); err != nil {
			return nil, err
		}
	}
	response, err = x.stream.next()
	switch {
	case err == nil:
		x.answered, x.lastResponse, x.ended = true, response.responseID(), response.isLast()
		if session := response.serverSession(); session != "" {
			x.engine.serverSession = session
		}
	case errors.Is(err, io.EOF) && x.predatesReattach():
		x.ended, err = true, nil
	}
	return response, err
}

// predatesReattach recognises Spark 3.4, which does not number its responses.
func (x *execution) predatesReattach() bool { return x.answered && x.lastResponse == "" }

func (x *execution) attach() (err error) {
	e := x.engine
	method, request := "ExecutePlan", e.request().executePlan(x.plan, e.userAgent, x.id, e.serverSession)
	if x.sent {
		method, request = "ReattachExecute", e.request().reattach(e.userAgent, x.id, x.lastResponse, e.serverSession)
	}
	x.stream, err = e.rpc.start(x.ctx, method, request)
	if failure, _ := errors.AsType[unavailableError](err); !failure.unsent {
		x.sent = true
	}
	return err
}

// mayRetry sorts an error into a cut stream, a plan that never arrived, a lost session and the statement's own.
func (x *execution) mayRetry(err error) bool {
	text := err.Error()
	switch {
	case x.ctx.Err() != nil || x.predatesReattach():
		return false
	case strings.HasPrefix(text, "[INVALID_HANDLE.OPERATION_NOT_FOUND]") && !x.answered,
		strings.HasPrefix(text, "[INVALID_HANDLE.SESSION_NOT_FOUND]") && x.engine.serverSession == "":
		x.sent = false
		return true
	case strings.HasPrefix(text, "[INVALID_HANDLE.SESSION_"):
		x.engine.lost = true
		return false
	}
	_, unavailable := errors.AsType[unavailableError](err)
	return unavailable || errors.Is(err, io.EOF) || strings.HasPrefix(text, "[INVALID_CURSOR.DISCONNECTED]")
}
