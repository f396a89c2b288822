package remote_test

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/apache/arrow-go/v18/arrow/array"

	"scaup/internal/data/remote"
	"scaup/internal/data/remote/internal/remotetest"
)

// fake is an engine whose statements end once a ping is answered. The first few pings fail.
type fake struct {
	remote.Engine
	address      remote.Address
	failingPings atomic.Int64
	answered     chan struct{}
	connects     int
}

func (f *fake) driver() remote.Driver {
	f.answered = make(chan struct{})
	return remote.Driver{Schemes: []string{"fake"}, PasswordInURL: true, Open: func(a remote.Address) (remote.Engine, error) {
		f.address = a
		return f, nil
	}}
}

func (*fake) Dialect() remote.Dialect { return remote.Dialect{Name: "Fake"} }
func (f *fake) Location() string      { return f.address.Host }
func (*fake) Alive() bool             { return true }
func (*fake) Close() error            { return nil }

func (f *fake) Connect(context.Context) error {
	if f.connects++; strings.HasPrefix(f.address.Host, "down") {
		return errors.New("refused " + f.address.Token)
	}
	return nil
}

func (f *fake) Ping(ctx context.Context) error {
	if f.failingPings.Add(-1) >= 0 {
		return errors.New("no route")
	}
	select {
	case f.answered <- struct{}{}:
	case <-ctx.Done():
	}
	return nil
}

func (f *fake) Query(ctx context.Context, _ remote.Query) (array.RecordReader, error) {
	select {
	case <-f.answered:
		return remote.NoResult(0), nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func TestOnlyLongSilenceEndsAStatementAndNoneEndsTheSession(t *testing.T) {
	f := &fake{}
	n := remotetest.Connect(t, f.driver(), "fake://host", "SCAUP_LAKE_RETRY_TIME=1200ms")
	f.failingPings.Store(2)
	if _, err := n.Show(t.Context(), n.DB, remote.Statement{SQL: "SET a"}, 1); err != nil {
		t.Fatal(err)
	}
	f.failingPings.Store(1000)
	if _, err := n.Show(t.Context(), n.DB, remote.Statement{SQL: "SET a"}, 1); !remotetest.Says(err, "Fake at host: no answer in 1.2s") {
		t.Fatal(err)
	}
	f.failingPings.Store(0)
	if _, err := n.Show(t.Context(), n.DB, remote.Statement{SQL: "SET a"}, 1); err != nil || f.connects != 1 {
		t.Errorf("connected %d times: %v", f.connects, err)
	}
}

func TestAStoredTokenGoesOnlyToItsHost(t *testing.T) {
	home := t.TempDir()
	connect := func(host string, variables ...string) (sent bool, err error) {
		f := &fake{}
		getenv := remotetest.Getenv(append(variables, "SCAUP_LAKE_TOKEN=s3cret")...)
		_, _, err = remote.New([]remote.Driver{f.driver()}, home, getenv).Connect(t.Context(), "Lake", "fake://"+host)
		if remotetest.Says(err, "s3cret") {
			t.Errorf("the token is in %q", err)
		}
		return f.connects > 0, err
	}
	for _, c := range []struct {
		host, variable string
		sent           bool
	}{
		{"down:1", "", true}, {"own:1", "", true}, {"OWN:1", "", true}, {"other:1", "", false}, {"own:2", "", false},
		{"own:1,other:1", "", false}, {"own:1@other:1", "", true},
		{"other:1", "SCAUP_LAKE_HOST=other", true}, {"own:1", "SCAUP_LAKE_HOST=other", false}, {"other:1", "", false},
	} {
		if sent, err := connect(c.host, c.variable); sent != c.sent || !sent && !remotetest.Says(err, "SCAUP_LAKE_HOST="+c.host) {
			t.Errorf("%+v: %v", c, err)
		}
	}
	// Later versions must read this file as it is.
	if stored, err := os.ReadFile(filepath.Join(home, "engines", "lake.host")); string(stored) != "own:1\n" {
		t.Errorf("stored %q: %v", stored, err)
	}
}

func TestURLsAreReadAsPeopleWriteThem(t *testing.T) {
	for url, want := range map[string]string{
		"FAKE+lib://ana%40corp:p%2Fw@[::1]:5/my%20db?a=b": "ana@corp|p/w|[::1]:5|my db|a=b",
		"fake://ana:p@s/s#100%@host/db":                   "ana|p@s/s#100%|host|db|",
		"fake://host:443/;user_id=ana@corp;x-id=1":        "ana@corp||host:443||x-id=1",
		"fake://a:1,b:2/db?user=ana&password=pw":          "ana|pw|a:1,b:2|db|",
		"fake:////data/a@b;c.db":                          "|||/data/a@b;c.db|",
	} {
		f := &fake{}
		remotetest.Connect(t, f.driver(), url)
		a := f.address
		if got := fmt.Sprintf("%s|%s|%s|%s|%s", a.User, a.Password, a.Host, a.Path, a.Options.Encode()); got != want {
			t.Errorf("%s is %s, want %s", url, got, want)
		}
	}
}

func TestBadURLsAreExplainedWithoutTheirSecrets(t *testing.T) {
	server := httptest.NewUnstartedServer(nil)
	server.Config.ConnState = func(net.Conn, http.ConnState) { t.Error("the server was contacted") }
	server.Start()
	defer server.Close()
	host := server.Listener.Addr().String()
	engines := remote.New(drivers, t.TempDir(), remotetest.Getenv("PLAIN=trino://ana:s3cret@"+host))
	for url, want := range map[string]string{
		"oracle://ana:s3cret@HOST":                          "postgresql://USER@HOST",
		"postgresql://ana:s3cret?s3cret@HOST":               "%3F",
		"postgresql://ana:s3cret":                           "cannot be read",
		"postgresql://HOST?sslpassword=s3cret&sslmode=some": "sslmode is invalid",
		"mysql://ana:s3cret@HOST?ssl-mode=some":             "VERIFY_CA",
		"mysql://HOST?local_infile=1":                       "no option local_infile",
		"sc://HOST/;token=s3cret":                           "SCAUP_LAKE_TOKEN",
		"sc://HOST/;use_sll=true":                           "no option use_sll",
		"trino://ana:s3cret@HOST":                           "saved with the notebook",
		"trino://":                                          "needs one host",
		"sqlite://shop.db":                                  "three slashes",
		"sqlite:///missing.db":                              "no such file",
		"sqlite:///engine.go":                               "not a database",
		"$PLAIN":                                            "only sent over TLS",
		"$MISSING":                                          "no variable MISSING",
	} {
		if _, _, err := engines.Connect(t.Context(), "lake", strings.Replace(url, "HOST", host, 1)); !remotetest.Says(err, want) || remotetest.Says(err, "s3cret") {
			t.Errorf("%s: %v", url, err)
		}
		if hidden := remote.HideSecrets("see " + url); strings.Contains(hidden, "s3cret") && url != "postgresql://ana:s3cret" {
			t.Errorf("a secret is left in %s", hidden)
		}
	}
}
