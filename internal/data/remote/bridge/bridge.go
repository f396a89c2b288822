// Package bridge is the engine for every database that is not built in. It reaches one through its SQLAlchemy dialect
// or ADBC driver, in a Python child for each connection. Several of those drivers bring a Go runtime, of which a
// process can hold only one.
package bridge

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"scaup/internal/data/remote"
	"scaup/internal/duck"
	"scaup/internal/python"
	"scaup/internal/text/suggest"
)

// connectTime allows for slow imports, and for a sign-in that the user confirms in a browser or on a phone.
const connectTime = 2 * time.Minute

// Driver takes the URLs that no built-in driver does. findPython is called for each new session.
func Driver(findPython func() (python.Environment, error)) remote.Driver {
	return remote.Driver{
		Example: "DIALECT://USER@HOST/DATABASE, for any SQLAlchemy dialect or ADBC driver", PasswordInURL: true, ConnectTime: connectTime,
		Open: func(a remote.Address) (remote.Engine, error) { return open(a, findPython) },
	}
}

// The routes, as a URL's scheme may start with them.
const (
	adbc    = "adbc"
	alchemy = "sqlalchemy"
)

type engine struct {
	address remote.Address
	// route is empty until Connect has chosen one, unless the URL names it. scheme is what follows it there.
	route, scheme string
	vendor        vendor
	findPython    func() (python.Environment, error)
	child         *child
	// inTransaction is set between the user's own BEGIN and its end.
	inTransaction bool
	// probes is set if the database understands the query that tells whether the session still stands.
	probes bool
}

func open(a remote.Address, findPython func() (python.Environment, error)) (remote.Engine, error) {
	e := &engine{address: a, scheme: a.FullScheme(), findPython: findPython}
	if a.Scheme == adbc || a.Scheme == alchemy {
		e.route = a.Scheme
		if _, e.scheme, _ = strings.Cut(e.scheme, "+"); e.scheme == "" {
			return nil, fmt.Errorf("name the database after %s+, as in %[1]s+snowflake://", e.route)
		}
	}
	if a.CAFile != "" {
		return nil, fmt.Errorf("%s serves only the built-in engines. Name the certificates in the URL, with the driver's own option", a.Variable("CA_FILE"))
	}
	e.vendor = vendorOf(e.database())
	return e, nil
}

// database is the scheme without its library.
func (e *engine) database() string {
	name, _, _ := strings.Cut(e.scheme, "+")
	return name
}

func (e *engine) Dialect() remote.Dialect {
	d := e.vendor.Dialect
	// The child spells each parameter as its driver wants. No statement holds a NUL.
	d.Marker = func(int) string { return "\x00" }
	return d
}

// Location includes the options that can send the connection elsewhere, so that a stored secret is bound to them too.
func (e *engine) Location() string {
	const redirects = `(?i)(host|hostname|hostaddr|port|server|addr|address|account|dsn|socket|proxy|endpoint|url|uri|service)`
	option, inODBC := regexp.MustCompile(redirects+`$`), regexp.MustCompile(`(?:^|;)\s*`+redirects+`\s*=([^;]*)`)
	places := []string{e.address.Host}
	for _, name := range slices.Sorted(maps.Keys(e.address.Options)) {
		for _, value := range e.address.Options[name] {
			if option.MatchString(name) {
				places = append(places, remote.HideSecrets(value))
			}
			for _, match := range inODBC.FindAllStringSubmatch(value, -1) {
				places = append(places, match[2])
			}
		}
	}
	places = slices.DeleteFunc(places, func(place string) bool { return place == "" })
	return cmp.Or(strings.Join(places, ","), e.address.Path, "its default address")
}

// connectRequest is the first that the child gets. Target holds the password, which so stays off its command line.
type connectRequest struct {
	Route   string `json:"route"`
	Scheme  string `json:"scheme"`
	Target  string `json:"target"`
	Session string `json:"session_sql"`
	Cancel  string `json:"cancel_sql"`
}

func (e *engine) Connect(ctx context.Context) error {
	environment, err := e.findPython()
	if err != nil {
		return fmt.Errorf("%s:// needs a driver in Python.%s\n%w", e.scheme, e.spellingHint(), err)
	}
	if e.child, err = start(environment); err != nil {
		return err
	}
	defer context.AfterFunc(ctx, e.child.kill)()
	outcome, err := e.child.call(ctx, request{Connect: &connectRequest{
		Route: e.route, Scheme: e.scheme, Target: e.address.WithoutScheme(), Session: e.vendor.sessionSQL, Cancel: e.vendor.cancelSQL,
	}}).finish()
	if outcome.Missing {
		return e.missingDriver(environment, err)
	} else if err != nil {
		return err
	}
	e.route = outcome.Route
	// Some drivers contact the server only for the first statement, and a wrong address must fail here.
	err = e.exec(ctx, e.vendor.probe())
	if e.probes = err == nil; e.vendor.known || !e.Alive() {
		return err
	}
	return nil
}

func (e *engine) missingDriver(environment python.Environment, cause error) error {
	packages := e.vendor.packages(e.route, e.scheme)
	if packages == nil {
		return fmt.Errorf("no driver for %s:// is installed (%w).%s\n"+
			"Install its SQLAlchemy dialect or ADBC driver with: %s\n%%help connect lists what is built in",
			e.scheme, cause, e.spellingHint(), environment.InstallLine("pyarrow", "PACKAGE"))
	}
	return fmt.Errorf("its driver is not installed (%w). Run this, and then the cell again:\n%s", cause, environment.InstallLine(packages...))
}

func (e *engine) spellingHint() string {
	if e.vendor.known {
		return ""
	}
	return suggest.Hint(e.database(), slices.Sorted(maps.Keys(vendors())))
}

// Ping cannot ask the server, since a driver's connection serves one call at a time and a second one may need a second
// sign-in. A silent server is left to the driver's own timeouts, and to an interrupt.
func (e *engine) Ping(context.Context) error {
	if !e.Alive() {
		return errors.New("Python has ended")
	}
	return nil
}

func (e *engine) Alive() bool { return e.child != nil && e.child.running() }

func (e *engine) Close() error {
	if e.child != nil {
		e.child.stop()
	}
	return nil
}

// Tables runs read-only where it can, so that a failure spoils no open transaction.
func (e *engine) Tables(ctx context.Context) ([]duck.Relation, error) {
	q := remote.Query{SQL: e.vendor.columnsSQL, Limit: remote.MaxColumns, ReadOnly: e.vendor.readOnlyWithin.begin != nil}
	rows, err := remote.Texts(ctx, e, q)
	return remote.GroupColumns(rows, e.vendor.quoteName), err
}
