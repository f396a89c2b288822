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
		// Servers should say so with a 404, but many give a 400.
		if err := s.list(limited); err != nil && limited.Err() == nil && (s.Config.URL != "" || s.link.lostBy(err)) {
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
	s.link, err = connect(limited, s.Config, mcp.LATEST_PROTOCOL_VERSION)
	// Some older programs exit if their first request is not initialize, as the newest protocol's is not.
	if s.Config.URL == "" && s.link.lostBy(err) && limited.Err() == nil {
		s.link.close()
		s.link, err = connect(limited, s.Config, mcp.LATEST_LEGACY_PROTOCOL_VERSION)
	}
	if err == nil {
		// Every connection lists, because only so does mcp-go learn which arguments must also travel as headers.
		what, err = "did not list its tools", s.list(limited)
	}
	if err != nil {
		if limited.Err() != nil {
			what += fmt.Sprintf(" in %s. If it is only slow, raise startup_timeout_seconds", s.Config.StartupTimeout)
		}
		s.link.close()
		return nil, s.failure(ctx, s.link, what, err)
	}
	return s.link, nil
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
		return nil, s.failure(ctx, nil, "gave no result in "+s.Config.Timeout.String()+". If it is only slow, raise timeout_seconds", limited.Err())
	case l.lostBy(err):
		l.close()
		return nil, s.failure(ctx, l, "was lost, and is started again on the next call", err)
	default:
		return nil, s.failure(ctx, nil, "failed the call", err)
	}
}

// failure adds the end of the server's stderr, if l has one.
func (s *Server) failure(ctx context.Context, l *link, what string, cause error) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	text := fmt.Sprintf("the MCP server %s %s", s.Config.Name, what)
	if !errors.Is(cause, context.DeadlineExceeded) {
		text += ": " + cause.Error() + advice(cause)
	}
	if l != nil && l.stderr.String() != "" {
		text += "\nIts stderr ends:\n" + l.stderr.String()
	}
	for _, secret := range s.Config.Secrets {
		text = strings.ReplaceAll(text, secret, "[hidden]")
	}
	return errors.New(text)
}

func advice(err error) string {
	switch {
	case errors.Is(err, transport.ErrMessageTooLarge):
		return fmt.Sprintf("\nA message may take %d MiB. Ask the tool for less.", maxMessageBytes>>20)
	case errors.Is(err, transport.ErrAuthorizationRequired):
		return "\nGive it a valid token in headers; OAuth is not supported."
	case errors.Is(err, transport.ErrLegacySSEServer):
		// mcp-go says so of a 403 or a 404 too.
		return "\nCheck its url and headers. The url must be that of streamable HTTP, which often ends in /mcp."
	}
	return ""
}

// Close stops the server, if it was started.
func (s *Server) Close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.link.close()
}
