package mcpclient

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"
)

func serverAt(t *testing.T, c Config) *Server {
	c.Name, c.Timeout, c.StartupTimeout = "test", time.Minute, time.Minute
	s := &Server{Config: c}
	t.Cleanup(s.Close)
	return s
}

func wantTool(t *testing.T, s *Server, name string) {
	t.Helper()
	if tools, err := s.Tools(t.Context()); err != nil || len(tools) != 1 || tools[0].Name != name {
		t.Fatalf("got %v, %v", tools, err)
	}
}

func toolList(name string) string {
	return `"result":{"tools":[{"name":"` + name + `","inputSchema":{"type":"object"}}]}`
}

// scripted is a stdio server that gives each request the next reply, and then reads no more.
func scripted(t *testing.T, delaySeconds int, replies ...string) *Server {
	script := fmt.Sprintf("sleep %d\n", delaySeconds)
	for i, reply := range replies {
		script += fmt.Sprintf("read -r _; echo '{\"jsonrpc\":\"2.0\",\"id\":%d,%s}'\n", i+1, reply)
	}
	return serverAt(t, Config{Command: []string{"/bin/sh", "-c", script + "sleep 600"}, Env: map[string]string{"PATH": "/bin:/usr/bin"}})
}

const discovered = `"result":{"supportedVersions":["2026-07-28"],"capabilities":{"tools":{}}}`

func TestAServerMayBeSlowToStart(t *testing.T) {
	t.Parallel()
	wantTool(t, scripted(t, 7, discovered, toolList("slow")), "slow")
}

func TestAServerThatStopsReadingBlocksNothing(t *testing.T) {
	t.Parallel()
	s := scripted(t, 0, discovered, toolList("deaf"))
	wantTool(t, s, "deaf")
	s.Config.Timeout = 200 * time.Millisecond
	pastThePipe := json.RawMessage(`{"text":"` + strings.Repeat("x", 1<<20) + `"}`)
	if _, err := s.Call(t.Context(), "deaf", pastThePipe); err == nil || !strings.Contains(err.Error(), "gave no result") {
		t.Error(err)
	}
	wantTool(t, s, "deaf")
}

// sessionServer speaks streamable HTTP as of 2025-11-25. Its one tool is named after its version.
type sessionServer struct {
	session, version atomic.Int64
	hung, cancelled  chan int
}

func newSessionServer(t *testing.T) (*sessionServer, *Server) {
	handler := &sessionServer{hung: make(chan int, 1), cancelled: make(chan int, 1)}
	listener := httptest.NewServer(handler)
	t.Cleanup(listener.Close)
	return handler, serverAt(t, Config{URL: listener.URL})
}

func (s *sessionServer) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var request struct {
		ID     int
		Method string
		Params struct {
			Name      string
			RequestID int
		}
	}
	_ = json.NewDecoder(r.Body).Decode(&request)
	reply := func(fields string) {
		w.Header().Set("Content-Type", "application/json")
		_, _ = fmt.Fprintf(w, `{"jsonrpc":"2.0","id":%d,%s}`, request.ID, fields)
	}
	switch session := fmt.Sprint(s.session.Load()); {
	case request.Method == "server/discover":
		w.WriteHeader(http.StatusBadRequest)
	case request.Method == "initialize":
		w.Header().Set("Mcp-Session-Id", session)
		reply(`"result":{"protocolVersion":"2025-11-25","capabilities":{"tools":{}},"serverInfo":{"name":"s","version":"1"}}`)
	case r.Header.Get("Mcp-Session-Id") != session:
		w.WriteHeader(http.StatusNotFound)
	case request.Method == "tools/list":
		reply(toolList(fmt.Sprint("v", s.version.Load())))
	case request.Params.Name == "hang":
		s.hung <- request.ID
		<-r.Context().Done()
	case request.Method == "tools/call":
		reply(`"result":{"content":[]}`)
	case request.Method == "notifications/cancelled":
		s.cancelled <- request.Params.RequestID
	}
}

func TestChangedToolsAreSeenWithoutANotification(t *testing.T) {
	remote, s := newSessionServer(t)
	wantTool(t, s, "v0")
	remote.version.Add(1)
	wantTool(t, s, "v1")
}

func TestAnExpiredSessionCostsNoCall(t *testing.T) {
	remote, s := newSessionServer(t)
	wantTool(t, s, "v0")
	remote.session.Add(1)
	wantTool(t, s, "v0")
	if _, err := s.Call(t.Context(), "v0", json.RawMessage("{}")); err != nil {
		t.Error(err)
	}
}

func TestAServerWithSessionsIsToldOfACancelledCall(t *testing.T) {
	remote, s := newSessionServer(t)
	ctx, interrupt := context.WithCancel(t.Context())
	go func() { _, _ = s.Call(ctx, "hang", json.RawMessage("{}")) }()
	call := <-remote.hung
	interrupt()
	select {
	case id := <-remote.cancelled:
		if id != call {
			t.Errorf("request %d was cancelled, not %d", id, call)
		}
	case <-time.After(time.Minute):
		t.Error("the server was not told")
	}
}
