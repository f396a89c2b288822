package mcpclient

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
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

func wantError(t *testing.T, err error, part string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), part) {
		t.Errorf("the error is %v; want %q in it", err, part)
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
	return shell(t, script+"sleep 600")
}

func shell(t *testing.T, script string) *Server {
	return serverAt(t, Config{Command: []string{"/bin/sh", "-c", script}, Env: map[string]string{"PATH": "/bin:/usr/bin"}})
}

const discovered = `"result":{"supportedVersions":["2026-07-28"],"capabilities":{"tools":{}}}`

func TestAServerMayBeSlowToStart(t *testing.T) {
	t.Parallel()
	wantTool(t, scripted(t, 7, discovered, toolList("slow")), "slow")
}

func TestAServerThatNeverStartsNamesTheSetting(t *testing.T) {
	t.Parallel()
	s := shell(t, "cat >/dev/null; exit")
	s.Config.StartupTimeout = 100 * time.Millisecond
	_, err := s.Tools(t.Context())
	wantError(t, err, "startup_timeout_seconds")
}

func TestOlderServersConnectWhateverTheyDoWithTheNewestProtocol(t *testing.T) {
	t.Parallel()
	const script = `reply() { id=${line#*'"id":'}; echo '{"jsonrpc":"2.0","id":'"${id%%%%,*},$1}"; }
		refuse() { reply '"error":{"code":-32601,"message":"no"}'; }
		while read -r line; do case $line in
			*server/discover*) %s;;
			*'"initialize"'*) reply '"result":{"protocolVersion":"2024-11-05","capabilities":{"tools":{}}}';;
			*tools/list*) reply '%s';;
		esac; done`
	for _, reaction := range []string{"refuse", "exit 1", "refuse; exit 1"} {
		wantTool(t, shell(t, fmt.Sprintf(script, reaction, toolList("old"))), "old")
	}
}

func TestAnEndlessLineEndsTheServer(t *testing.T) {
	t.Parallel()
	s := scripted(t, 0, discovered, toolList("flood"))
	s.Config.Command[2] = strings.Replace(s.Config.Command[2], "sleep 600", "read -r _; cat /dev/zero", 1)
	_, err := s.Call(t.Context(), "flood", json.RawMessage("{}"))
	wantError(t, err, "32 MiB")
	if s.link.alive() {
		t.Error("the server was kept")
	}
}

func TestTheBoundIsOnEachLine(t *testing.T) {
	r, w := io.Pipe()
	defer func() { _ = w.Close() }()
	go func() { _, _ = io.Copy(io.Discard, r) }()
	lines, full := &boundedLines{pipe: w}, make([]byte, maxMessageBytes)
	for i, piece := range [][]byte{full, []byte("\nx\n"), full, []byte("x\n")} {
		if _, err := lines.Write(piece); (err != nil) != (i == 3) {
			t.Errorf("piece %d: %v", i, err)
		}
	}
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
	// expired answers a request from a session that has ended.
	expired http.HandlerFunc
}

func newSessionServer(t *testing.T) (*sessionServer, *Server) {
	handler := &sessionServer{hung: make(chan int, 1), cancelled: make(chan int, 1), expired: http.NotFound}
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
		s.expired(w, r)
	case request.Method == "tools/list":
		reply(toolList(fmt.Sprint("v", s.version.Load())))
	case request.Params.Name == "busy":
		w.WriteHeader(http.StatusTooManyRequests)
	case request.Params.Name == "huge":
		reply(`"result":{"content":[{"type":"text","text":"` + strings.Repeat("x", maxMessageBytes) + `"}]}`)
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
	for _, expired := range []http.HandlerFunc{
		http.NotFound,
		func(w http.ResponseWriter, _ *http.Request) { http.Error(w, "no session", http.StatusBadRequest) },
		func(w http.ResponseWriter, _ *http.Request) {
			http.Error(w, `{"jsonrpc":"2.0","id":null,"error":{"code":-32000,"message":"no session"}}`, http.StatusBadRequest)
		},
	} {
		remote, s := newSessionServer(t)
		remote.expired = expired
		wantTool(t, s, "v0")
		remote.session.Add(1)
		wantTool(t, s, "v0")
		if _, err := s.Call(t.Context(), "v0", json.RawMessage("{}")); err != nil {
			t.Error(err)
		}
	}
}

func TestAFailedRequestKeepsTheSession(t *testing.T) {
	_, s := newSessionServer(t)
	wantTool(t, s, "v0")
	for tool, want := range map[string]string{"busy": "429", "huge": "32 MiB"} {
		_, err := s.Call(t.Context(), tool, json.RawMessage("{}"))
		if wantError(t, err, want); !s.link.alive() {
			t.Errorf("%s ended the session", tool)
		}
	}
}

func TestHeadersGoWithEveryRequestAndToNoOtherServer(t *testing.T) {
	headers, remote, ended := map[string]string{"X-Key": "k"}, &sessionServer{}, make(chan string, 1)
	elsewhere := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("a redirect was followed") }))
	defer elsewhere.Close()
	guarded := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.Header.Get("X-Key") != "k":
			w.WriteHeader(http.StatusUnauthorized)
		case r.URL.Path == "/away":
			http.Redirect(w, r, elsewhere.URL, http.StatusTemporaryRedirect)
		case r.URL.Path == "/mcp":
			http.Redirect(w, r, "/mcp/", http.StatusTemporaryRedirect)
		case r.URL.Path != "/mcp/":
			http.NotFound(w, r)
		case r.Method == http.MethodDelete:
			ended <- r.Header.Get("Mcp-Session-Id")
		default:
			remote.ServeHTTP(w, r)
		}
	}))
	defer guarded.Close()
	for want, c := range map[string]Config{
		"valid token in headers":      {URL: guarded.URL + "/mcp"},
		"redirects to another server": {URL: guarded.URL + "/away", Headers: headers},
		"Check its url":               {URL: guarded.URL + "/wrong", Headers: headers},
	} {
		_, err := serverAt(t, c).Tools(t.Context())
		wantError(t, err, want)
	}
	s := serverAt(t, Config{URL: guarded.URL + "/mcp", Headers: headers})
	wantTool(t, s, "v0")
	s.Close()
	select {
	case session := <-ended:
		if session != "0" {
			t.Errorf("session %q was ended", session)
		}
	case <-time.After(time.Minute):
		t.Error("the session was not ended")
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
