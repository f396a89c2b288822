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
	drivers []Driver
	home    string
	getenv  func(string) string
	all     []*Connection
	// since is when the running call began, in Unix nanoseconds, or 0.
	since atomic.Int64
}

// New returns an empty set. It records in home which host each stored secret is for.
func New(drivers []Driver, home string, getenv func(string) string) *Engines {
	return &Engines{drivers: drivers, home: home, getenv: getenv}
}

// Connect checks that the engine answers, and then gives it the name, in place of any that had it.
// url may be $VARIABLE, for a URL in the environment. A warning is for the user to read.
func (e *Engines) Connect(ctx context.Context, name, url string) (c *Connection, warning string, err error) {
	if !isPlainName(name) {
		return nil, "", errors.New("an engine's name is one word of letters, digits and _")
	}
	variable, fromEnvironment := strings.CutPrefix(url, "$")
	if fromEnvironment {
		if url = e.getenv(strings.Trim(variable, "{}")); url == "" {
			return nil, "", fmt.Errorf("there is no variable %s in the kernel's environment. Set it before Jupyter starts", variable)
		}
	}
	if c, err = e.newConnection(name, url); err != nil {
		return nil, "", err
	}
	a := c.address
	if a.secretInURL && !fromEnvironment {
		if !c.driver.PasswordInURL {
			return nil, "", fmt.Errorf("a secret in the URL would be saved with the notebook. Remove it, and set %s or %s before Jupyter starts",
				a.Variable("PASSWORD"), a.Variable("TOKEN"))
		}
		warning = fmt.Sprintf("The password in this cell is saved with the notebook. Before you share it, remove the password and set %s.", a.Variable("PASSWORD"))
	}
	if err := e.connectFirst(ctx, c); err != nil {
		return nil, "", err
	}
	if i := e.index(name); i >= 0 {
		e.all[i].disconnect()
		e.all[i] = c
	} else {
		e.all = append(e.all, c)
	}
	return c, warning, nil
}

func (e *Engines) newConnection(name, url string) (*Connection, error) {
	i := slices.IndexFunc(e.drivers, func(d Driver) bool { return slices.Contains(d.Schemes, schemeOf(url)) })
	if i < 0 && schemeOf(url) != "" {
		i = slices.IndexFunc(e.drivers, func(d Driver) bool { return len(d.Schemes) == 0 })
	}
	if i < 0 {
		return nil, errors.New("an engine's URL has one of these forms:\n  " + strings.Join(e.examples(), "\n  "))
	}
	a, err := parseURL(url)
	if err != nil {
		return nil, err
	}
	c := &Connection{Name: name, driver: e.drivers[i], address: a, since: &e.since}
	return c, c.address.readVariables(name, e.getenv)
}

// connectFirst connects, unless that would send a stored secret to another host than its own.
func (e *Engines) connectFirst(ctx context.Context, c *Connection) (err error) {
	defer func() {
		if err != nil {
			c.disconnect()
		}
	}()
	if err := c.open(); err != nil {
		return err
	}
	unbound, err := e.checkHost(c.address, c.Location)
	if err != nil {
		return err
	}
	if err := c.connect(ctx); err != nil || !unbound {
		return err
	}
	return e.recordHost(c.address, c.Location)
}

func (e *Engines) examples() []string {
	var examples []string
	for _, d := range e.drivers {
		examples = append(examples, d.Example)
	}
	return examples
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
