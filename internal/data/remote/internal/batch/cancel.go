package batch

import (
	"context"
	"io"
	"time"

	"scaup/internal/data/remote"
)

const (
	// drainTime is how long unwanted rows are read and dropped, which costs less than a cancellation.
	drainTime = 100 * time.Millisecond
	// repeatDelay spaces the requests, since one that arrives between two statements does nothing.
	repeatDelay = 500 * time.Millisecond
)

// Canceller stops a running statement and keeps its session, which neither database's driver does.
type Canceller struct {
	trigger       context.CancelFunc
	stop, stopped chan struct{}
}

// CancelWith asks the server to cancel once ctx ends. If the statement still runs after remote.CancelTimeout,
// it closes conn. The caller calls Stop when the statement has ended.
func CancelWith(ctx context.Context, request func(context.Context) error, conn io.Closer) *Canceller {
	ctx, trigger := context.WithCancel(ctx)
	c := &Canceller{trigger: trigger, stop: make(chan struct{}), stopped: make(chan struct{})}
	go func() {
		defer close(c.stopped)
		select {
		case <-c.stop:
			return
		case <-ctx.Done():
		}
		limited, cancel := context.WithTimeout(context.Background(), remote.CancelTimeout)
		defer cancel()
		for limited.Err() == nil {
			_ = request(limited)
			select {
			case <-c.stop:
				return
			case <-time.After(repeatDelay):
			}
		}
		_ = conn.Close()
	}()
	return c
}

// Soon cancels the statement unless it ends at once.
func (c *Canceller) Soon() { time.AfterFunc(drainTime, c.trigger) }

// Stop returns when no request is under way, so that none can hit the next statement.
func (c *Canceller) Stop() {
	close(c.stop)
	<-c.stopped
	c.trigger()
}
