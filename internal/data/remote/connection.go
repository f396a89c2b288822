package remote

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"sync/atomic"
	"time"

	"scaup/internal/duck"
)

const (
	connectTimeout = 12 * time.Second
	// pingsPerRetryTime is how many pings in a row must fail before a query is given up.
	pingsPerRetryTime = 6
	// CancelTimeout is how long an engine may take to cancel a query or end its session.
	CancelTimeout = 3 * time.Second
)

var (
	errSilent = errors.New("the server is silent")
	errLost   = errors.New("was lost")
)

// Connection is a named engine. After its session is lost, the next call connects again.
type Connection struct {
	Name    string
	Dialect Dialect
	// Location is the server's host and port, or the database's file.
	Location string

	driver  Driver
	address Address
	engine  Engine
	since   *atomic.Int64
	// hasState is set once the session may hold a setting, a temporary table or a transaction.
	hasState bool
	// tables is nil until they are listed, and again once they may have changed.
	tables []duck.Relation
}

func (c *Connection) open() error {
	a := c.address
	a.Options = maps.Clone(a.Options)
	engine, err := c.driver.Open(a)
	if err != nil {
		return a.withoutSecrets(err)
	}
	c.engine, c.Dialect, c.Location = engine, engine.Dialect(), engine.Location()
	return nil
}

func (c *Connection) connect(ctx context.Context) error {
	timeout := cmp.Or(c.driver.ConnectTime, connectTimeout)
	limited, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	err := c.engine.Connect(limited)
	if err == nil {
		c.Dialect = c.engine.Dialect()
		return nil
	}
	if limited.Err() != nil {
		err = fmt.Errorf("no answer in %s\nCheck the address, and whether a firewall lets you through", timeout)
	}
	c.disconnect()
	if ctx.Err() != nil {
		return ctx.Err()
	}
	return fmt.Errorf("cannot reach %s: %w", c.title(), c.address.withoutSecrets(err))
}

func (c *Connection) title() string { return c.Dialect.Name + " at " + c.Location }

func (c *Connection) disconnect() {
	if c.engine != nil {
		// The server drops a session that was not ended once it has been idle.
		_ = c.engine.Close()
		c.engine, c.tables = nil, nil
	}
}

func (c *Connection) lose(cause error) error {
	c.disconnect()
	return fmt.Errorf("the connection to %s %w: %w\nThe next cell connects again, in a new session", c.title(), errLost, cause)
}

// ensureSession replaces a session that the server ended while it was idle, unless the user had put something in it.
func (c *Connection) ensureSession(ctx context.Context) error {
	switch {
	case c.engine != nil && c.engine.Alive():
		return nil
	case c.hasState:
		return c.lose(errors.New("its settings, temporary tables and any open transaction are gone"))
	}
	c.disconnect()
	if err := c.open(); err != nil {
		return err
	}
	return c.connect(ctx)
}

// use runs work while it watches the server, since a long query and a dead server are equally silent.
func (c *Connection) use(ctx context.Context, work func(context.Context) error) error {
	c.since.Store(time.Now().UnixNano())
	defer c.since.Store(0)
	if err := c.ensureSession(ctx); err != nil {
		return err
	}
	watched, stop := context.WithCancelCause(ctx)
	done := make(chan struct{})
	go func() {
		defer close(done)
		c.watch(watched, stop)
	}()
	err := work(watched)
	stop(nil)
	<-done
	switch {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		return ctx.Err()
	case errors.Is(context.Cause(watched), errSilent):
		err = fmt.Errorf("no answer in %s, so the statement was given up. Check the network and the server", c.address.RetryTime)
	}
	if err = c.address.withoutSecrets(err); !c.engine.Alive() {
		return c.lose(err)
	}
	return fmt.Errorf("%s: %w", c.title(), err)
}

// watch pings until ctx ends, and ends it once no ping has been answered for the retry time.
func (c *Connection) watch(ctx context.Context, stop context.CancelCauseFunc) {
	retryTime := c.address.RetryTime
	deadline := time.AfterFunc(retryTime, func() { stop(errSilent) })
	defer deadline.Stop()
	interval := retryTime / pingsPerRetryTime
	for ticks := time.Tick(interval); ; {
		select {
		case <-ctx.Done():
			return
		case <-ticks:
		}
		limited, cancel := context.WithTimeout(ctx, interval)
		if c.engine.Ping(limited) == nil {
			deadline.Reset(retryTime)
		}
		cancel()
	}
}
