package trino

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"scaup/internal/data/remote"
	"scaup/internal/data/remote/internal/remotetest"
)

// coordinator answers every statement with the number 42, or with 503 while it is busy.
type coordinator struct {
	mu        sync.Mutex
	busyUntil time.Time
	// cutPages is how many pages end in the middle.
	cutPages int
	// statements holds each one's transaction and text.
	statements []string
}

func (c *coordinator) beBusy(d time.Duration) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.busyUntil = time.Now().Add(d)
}

func (c *coordinator) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	c.mu.Lock()
	defer c.mu.Unlock()
	switch {
	case time.Now().Before(c.busyUntil):
		w.WriteHeader(http.StatusServiceUnavailable)
	case r.Method == http.MethodPost:
		sql, _ := io.ReadAll(r.Body)
		c.statements = append(c.statements, r.Header.Get("X-Trino-Transaction-Id")+":"+string(sql))
		if strings.HasPrefix(string(sql), "START") {
			w.Header().Set("X-Trino-Started-Transaction-Id", "tx")
		}
		_, _ = fmt.Fprintf(w, `{"id": "q", "nextUri": "http://%s/rows"}`, r.Host)
	case r.URL.Path == "/rows" && c.cutPages > 0:
		c.cutPages--
		w.Header().Set("Content-Length", "100")
		_, _ = io.WriteString(w, `{"id": "q", "data": [[4`)
	case r.URL.Path == "/rows":
		_, _ = io.WriteString(w, `{"id": "q", "data": [[42]],
			"columns": [{"name": "n", "type": "bigint", "typeSignature": {"rawType": "bigint", "arguments": []}}]}`)
	default:
		_, _ = io.WriteString(w, "{}")
	}
}

func connect(t *testing.T, c *coordinator) remotetest.Notebook {
	server := httptest.NewServer(c)
	t.Cleanup(server.Close)
	return remotetest.Connect(t, Driver, "trino://"+server.Listener.Addr().String(), "SCAUP_LAKE_RETRY_TIME=3s")
}

func TestABusyServerIsWaitedForAndACutPageFetchedAgain(t *testing.T) {
	c := &coordinator{cutPages: 1}
	c.beBusy(busyDelay)
	n := connect(t, c)
	c.beBusy(4 * time.Second)
	if got, err := n.Pull(t, "SELECT 42", "FROM pulled"); got != "42" || len(c.statements) != 1 {
		t.Error(got, err, c.statements)
	}
}

func TestTheAgentReadsInAReadOnlyTransaction(t *testing.T) {
	c := &coordinator{}
	n := connect(t, c)
	if _, err := n.Fetch(t.Context(), n.DB, remote.Statement{SQL: "DROP TABLE t"}, 5); !remotetest.Says(err, "only read") {
		t.Error(err)
	}
	if _, err := n.Fetch(t.Context(), n.DB, remote.Statement{SQL: "SELECT 42"}, 5); err != nil {
		t.Error(err)
	}
	if _, err := n.Show(t.Context(), n.DB, remote.Statement{SQL: "DROP TABLE t"}, 5); err != nil {
		t.Error(err)
	}
	if want := []string{"NONE:START TRANSACTION READ ONLY", "tx:SELECT 42", "tx:ROLLBACK", ":DROP TABLE t"}; !slices.Equal(c.statements, want) {
		t.Errorf("the server got %q", c.statements)
	}
}
