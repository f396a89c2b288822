// Package mcpclient calls the tools of MCP servers, over stdio and streamable HTTP.
package mcpclient

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/mark3labs/mcp-go/client/transport"
	"github.com/mark3labs/mcp-go/mcp"
)

// refreshTimeout is how long a question waits for a busy server whose tools are already known.
const refreshTimeout = 2 * time.Second

// Config says how to reach a server: by Command, which runs in Dir, or by URL.
type Config struct {
	Name         string
	Command      []string
	Dir, URL     string
	Env, Headers map[string]string
	// Secrets are kept out of errors.
	Secrets                 []string
	Timeout, StartupTimeout time.Duration
}

// Server connects on first use, and again after the connection is lost. It is safe for concurrent use.
type Server struct {
	Config Config

	mu   sync.Mutex
	link *link
	// tools outlives the link, so that a server that died is still offered.
	tools []mcp.Tool
}

// Tools lists the server's tools. It asks every time, since most servers announce a change only to a
// client that holds a stream open for it.
func (s *Server) Tools(ctx context.Context) ([]mcp.Tool, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.tools == nil {
		_, err := s.connected(ctx)
		return s.tools, err
	}
	if s.link.alive() {
		limited, cancel := context.WithTimeout(ctx, refreshTimeout)
		defer cancel()
		// An HTTP session that expired between questions is found here, before it costs a call.
		if err := s.list(limited); isLost(err) && limited.Err() == nil {
			s.link.close()
		}
	}
	return s.tools, nil
}

// list reads every page. It is called with s.mu held.
func (s *Server) list(ctx context.Context) error {
	listed, err := s.link.client.ListTools(ctx, mcp.ListToolsRequest{})
	if err == nil {
		s.tools = append([]mcp.Tool{}, listed.Tools...)
	}
	return err
}

// connected is called with s.mu held.
func (s *Server) connected(ctx context.Context) (*link, error) {
	if s.link != nil && s.link.alive() {
		return s.link, nil
	}
	s.link.close()
	limited, cancel := context.WithTimeout(ctx, s.Config.StartupTimeout)
	defer cancel()
	var err error
	what := "did not start"
	if s.link, err = connect(limited, s.Config); err == nil {
		// Every connection lists, because only so does mcp-go learn which arguments must also travel as headers.
		what, err = "did not list its tools", s.list(limited)
	}
	if err != nil {
		s.link.close()
		return nil, s.failure(ctx, s.link, what, err)
	}
	return s.link, nil
}

func isLost(err error) bool {
	_, lost := errors.AsType[*transport.Error](err)
	return lost
}

// Call runs a tool. Ending ctx, or the timeout, tells the server to cancel it.
func (s *Server) Call(ctx context.Context, tool string, args json.RawMessage) (*mcp.CallToolResult, error) {
	s.mu.Lock()
	l, err := s.connected(ctx)
	s.mu.Unlock()
	if err != nil {
		return nil, err
	}
	limited, cancel := context.WithTimeout(ctx, s.Config.Timeout)
	defer cancel()
	result, err := l.client.CallTool(limited, mcp.CallToolRequest{Params: mcp.CallToolParams{Name: tool, Arguments: args}})
	switch {
	case err == nil:
		return result, nil
	case limited.Err() != nil:
		return nil, s.failure(ctx, nil, "gave no result in "+s.Config.Timeout.String(), limited.Err())
	case isLost(err):
		l.close()
		return nil, s.failure(ctx, l, "was lost, and is started again on the next call", err)
	default:
		return nil, s.failure(ctx, nil, "refused the call", err)
	}
}

// failure adds the end of the server's stderr, if l has one.
func (s *Server) failure(ctx context.Context, l *link, what string, cause error) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	text := fmt.Sprintf("the MCP server %s %s", s.Config.Name, what)
	if !errors.Is(cause, context.DeadlineExceeded) {
		text += ": " + cause.Error()
	}
	if l != nil && l.stderr.String() != "" {
		text += "\nIts stderr ends:\n" + l.stderr.String()
	}
	for _, secret := range s.Config.Secrets {
		text = strings.ReplaceAll(text, secret, "[hidden]")
	}
	return errors.New(text)
}

// Close stops the server, if it was started.
func (s *Server) Close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.link.close()
}
