package remote

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"scaup/internal/text/suggest"
)

// Engines are a notebook's connections, in the order they were made. A nil one has none.
type Engines struct {
	openers map[string]Opener
	getenv  func(string) string
	all     []*Connection
	// since is when the running call began, in Unix nanoseconds, or 0.
	since atomic.Int64
}

// New returns an empty set. openers holds an Opener for each URL scheme.
func New(openers map[string]Opener, getenv func(string) string) *Engines {
	return &Engines{openers: openers, getenv: getenv}
}

// Connect checks that the engine answers, and then gives it the name, in place of any that had it.
func (e *Engines) Connect(ctx context.Context, name, url string) (*Connection, error) {
	if name == "" || QuoteName(name, `"`) != name {
		return nil, errors.New("an engine's name is one word of letters, digits and _")
	}
	address, err := parseAddress(name, url, e.getenv)
	if err != nil {
		return nil, err
	}
	c := &Connection{Name: name, address: address, open: e.openers[address.Scheme], since: &e.since}
	if c.open == nil {
		return nil, fmt.Errorf("%s:// is not available here", address.Scheme)
	}
	if err := c.connect(ctx); err != nil {
		return nil, err
	}
	if i := e.index(name); i >= 0 {
		e.all[i].disconnect()
		e.all[i] = c
	} else {
		e.all = append(e.all, c)
	}
	return c, nil
}

func (e *Engines) index(name string) int {
	return slices.IndexFunc(e.All(), func(c *Connection) bool { return strings.EqualFold(c.Name, name) })
}

// All lists the connections.
func (e *Engines) All() []*Connection {
	if e == nil {
		return nil
	}
	return e.all
}

// Names lists the connections' names.
func (e *Engines) Names() []string {
	var names []string
	for _, c := range e.All() {
		names = append(names, c.Name)
	}
	return names
}

// Find returns the connection of that name.
func (e *Engines) Find(name string) (*Connection, error) {
	if i := e.index(name); i >= 0 {
		return e.all[i], nil
	}
	return nil, fmt.Errorf("there is no engine %s.%s %%connect NAME URL adds one", name, suggest.Hint(name, e.Names()))
}

// Waiting tells how long the running call to an engine has taken, or 0 if there is none.
func (e *Engines) Waiting() time.Duration {
	if since := e.since.Load(); since != 0 {
		return time.Since(time.Unix(0, since))
	}
	return 0
}

// Close ends every session.
func (e *Engines) Close() {
	for _, c := range e.All() {
		c.disconnect()
	}
}
