package mcpclient

import (
	"context"
	"errors"
	"io"
	"os/exec"
	"sync"
	"sync/atomic"
	"time"

	"github.com/mark3labs/mcp-go/client"
	"github.com/mark3labs/mcp-go/client/transport"
	"github.com/mark3labs/mcp-go/mcp"

	"scaup/internal/sys/process"
)

// exitGrace is how long a server has to end by itself once its stdin is closed. Jupyter allows the kernel 2.5 s.
const exitGrace = time.Second

// link is one connection, and for a stdio server its process.
type link struct {
	client *client.Client
	stderr process.Tail
	// exited and stop are nil for a server on HTTP.
	exited  chan struct{}
	stop    func()
	closing sync.Once
	closed  atomic.Bool
}

// connect returns a link to close and to read stderr from, even if it fails. It negotiates down from version.
func connect(ctx context.Context, c Config, version string) (*link, error) {
	l := &link{}
	var wire transport.Interface
	var err error
	if c.URL != "" {
		wire, err = newHTTPWire(c)
	} else {
		wire, err = l.start(c)
	}
	if err != nil {
		return l, err
	}
	// After five seconds mcp-go would take a server that is still starting for an old one, and be refused by it.
	l.client = client.NewClient(wire, client.WithProtocolVersion(version), client.WithDiscoverTimeout(c.StartupTimeout*2/3))
	if err := l.client.Start(context.WithoutCancel(ctx)); err != nil {
		return l, err
	}
	_, err = l.client.Initialize(ctx, mcp.InitializeRequest{Params: mcp.InitializeParams{ClientInfo: mcp.Implementation{Name: "scaup", Version: "1"}}})
	return l, err
}

// start runs the program itself, since mcp-go would hand it every variable, API keys too, and leave its children.
func (l *link) start(c Config) (transport.Interface, error) {
	cmd := exec.Command(c.Command[0], c.Command[1:]...)
	cmd.Env = []string{}
	for name, value := range c.Env {
		cmd.Env = append(cmd.Env, name+"="+value)
	}
	replies, stdout := io.Pipe()
	bounded := &boundedLines{pipe: stdout}
	cmd.Dir, cmd.Stdout, cmd.Stderr = c.Dir, bounded, &l.stderr
	requests, err := cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	stop, err := process.Start(cmd)
	if err != nil {
		return nil, err
	}
	l.exited = make(chan struct{})
	l.stop = func() {
		stop()
		_ = stdout.Close()
	}
	go func() {
		_ = cmd.Wait()
		close(l.exited)
		_ = stdout.Close()
	}()
	return stdioWire{transport.NewIO(replies, requests, nil), bounded}, nil
}

func (l *link) alive() bool {
	select {
	case <-l.exited:
		return false
	default:
		return !l.closed.Load()
	}
}

// lostBy is true if err is the end of the link. On HTTP a request that fails leaves the session and other calls as they are.
func (l *link) lostBy(err error) bool {
	if l.exited == nil {
		return errors.Is(err, transport.ErrSessionTerminated)
	}
	_, lost := errors.AsType[*transport.Error](err)
	return lost
}

func (l *link) close() {
	if l == nil {
		return
	}
	l.closing.Do(func() {
		l.closed.Store(true)
		if l.client != nil {
			_ = l.client.Close()
		}
		if l.stop != nil {
			select {
			case <-l.exited:
			case <-time.After(exitGrace):
			}
			l.stop()
		}
	})
}
