package remote

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"scaup/internal/duck"
)

// Together with FarewellTimeout these keep the news of a silent server within 15 s.
const (
	pingEvery   = 2 * time.Second
	pingTimeout = 8 * time.Second
	// FarewellTimeout is how long an engine may take to cancel a query or end its session.
	FarewellTimeout = 2 * time.Second
)

// Connection is a named engine. After it is lost, the next call connects again.
type Connection struct {
	Name    string
	Dialect Dialect

	address Address
	open    Opener
	engine  Engine
	since   *atomic.Int64
	// tables is nil until they are listed, and again once they may have changed.
	tables []duck.Relation
}

// Host is the server's host and port.
func (c *Connection) Host() string { return c.address.Host }

func (c *Connection) connect(ctx context.Context) (err error) {
	if c.engine, err = c.open(c.address); err != nil {
		return err
	}
	c.Dialect = c.engine.Dialect()
	if err = c.ping(ctx); err == nil {
		return nil
	}
	c.disconnect()
	if ctx.Err() != nil {
		return ctx.Err()
	}
	return fmt.Errorf("cannot reach %s at %s: %w\nCheck the address, whether the server runs, and whether it wants ?tls=true", c.Dialect.Name, c.Host(), err)
}

func (c *Connection) disconnect() {
	if c.engine != nil {
		// The server drops a session that was not ended once it has been idle.
		_ = c.engine.Close()
		c.engine, c.tables = nil, nil
	}
}

func (c *Connection) ping(ctx context.Context) error {
	limited, cancel := context.WithTimeout(ctx, pingTimeout)
	defer cancel()
	switch err := c.engine.Ping(limited); {
	case err == nil:
		return nil
	case limited.Err() != nil:
		return fmt.Errorf("no answer in %s", pingTimeout)
	default:
		return errors.New(c.address.withoutSecrets(err.Error()))
	}
}

// use runs work while it watches the server, since a long query and a dead server are equally silent.
func (c *Connection) use(ctx context.Context, work func(context.Context) error) error {
	c.since.Store(time.Now().UnixNano())
	defer c.since.Store(0)
	if c.engine == nil {
		if err := c.connect(ctx); err != nil {
			return err
		}
	}
	watched, stop := context.WithCancel(ctx)
	silence := make(chan error, 1)
	go func() {
		silence <- c.watch(watched)
		stop()
	}()
	err := work(watched)
	stop()
	lost := <-silence
	switch {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		return ctx.Err()
	case lost == nil:
		if lost = c.ping(ctx); lost == nil {
			return fmt.Errorf("%s at %s: %s", c.Dialect.Name, c.Host(), c.address.withoutSecrets(err.Error()))
		}
	}
	c.disconnect()
	return fmt.Errorf("the connection to %s at %s was lost: %w\nThe next cell connects again, in a new session", c.Dialect.Name, c.Host(), lost)
}

// watch pings until ctx ends or the server fails to answer.
func (c *Connection) watch(ctx context.Context) error {
	for {
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(pingEvery):
		}
		if err := c.ping(ctx); err != nil && ctx.Err() == nil {
			return err
		}
	}
}
