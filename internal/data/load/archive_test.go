package load

import (
	"archive/zip"
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"scaup/display"
)

// zipped takes names and contents in turn.
func zipped(t *testing.T, files ...string) string {
	t.Helper()
	var out bytes.Buffer
	w := zip.NewWriter(&out)
	for i := 0; i < len(files); i += 2 {
		member, err := w.Create(files[i])
		must(t, err)
		_, err = io.WriteString(member, files[i+1])
		must(t, err)
	}
	must(t, w.Close())
	return out.String()
}

func TestZips(t *testing.T) {
	const one, two = "n BIGINT / 1", "n BIGINT / 2"
	several := zipped(t, "data/a.csv", "n\n1\n", "data/b.json", `{"n": 2}`)
	var huge bytes.Buffer
	w := zip.NewWriter(&huge)
	_, err := w.CreateRaw(&zip.FileHeader{Name: "a.csv", Method: zip.Deflate, UncompressedSize64: 5 << 30})
	must(t, errors.Join(err, w.Close()))
	runCases(t, "a.zip", []loadCase{
		{name: "one file", text: zipped(t, "__MACOSX/._a.csv", "x", "README.txt", "Hello", "Liesmich.txt", "Hallo", "d/.DS_Store", "x", "d/", "", "d/a.csv", "n\n1\n"), table: one},
		{name: "a text file", text: zipped(t, "read_me.txt", "Hello", "a.txt", "n\n1\n"), table: one},
		{name: "a path that leads out", text: zipped(t, "../../a.csv", "n\n1\n"), table: one},
		{name: "a workbook", text: zipped(t, "a.xlsx", xlsx(t, [][]any{{"n"}, {1}}, nil)), options: Options{Sheet: "Sheet1"}, table: one},
		{name: "several", text: several, refuses: "2 files: data/a.csv, data/b.json...--table data/a.csv"},
		{name: "by path", text: several, options: Options{Part: "data/a.csv"}, table: one},
		{name: "by name", text: several, options: Options{Part: "B"}, table: two},
		{name: "by position", text: several, options: Options{Part: "2"}, table: two},
		{name: "as a model names it", text: several, options: Options{Sheet: "b.json"}, table: two},
		{name: "a table of its one file", text: zipped(t, "a.csv", "a,b\n1,2\n\nn,m,k\n2,3,4\n"), options: Options{Part: "2"}, table: "n BIGINT, m BIGINT, k BIGINT / 2|3|4"},
		{name: "no such file", text: several, options: Options{Part: "c.csv"}, refuses: "no file c.csv"},
		{name: "no data", text: zipped(t, "README.md", "Hello"), refuses: "no data file"},
		{name: "a fault names the member", text: zipped(t, "b.csv", "a,b\n1,2\n1,2,3\n"), refuses: "a.zip/b.csv, line 3"},
		{name: "too large", text: huge.String(), refuses: "5.0 GB...limit"},
		{name: "cut short", text: several[:40], refuses: "cannot be read"},
	})
}

// updates collects what a download shows.
type updates struct {
	display.Discard
	texts []string
}

func (u *updates) Update(_ string, b display.Bundle) {
	u.texts = append(u.texts, b.Data["text/plain"].(string))
}

func TestLinks(t *testing.T) {
	db := open(t)
	stalled := make(chan struct{})
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/Sales 2025.csv":
			_, _ = io.WriteString(w, "n\n1\n")
		case "/moved":
			http.SetCookie(w, &http.Cookie{Name: "guest", Value: "1"})
			http.Redirect(w, r, "/export", http.StatusFound)
		case "/export":
			if _, err := r.Cookie("guest"); err != nil {
				w.WriteHeader(http.StatusForbidden)
			}
			w.Header().Set("Content-Disposition", `attachment; filename="a.zip"`)
			_, _ = io.WriteString(w, zipped(t, "a.csv", "n\n2\n"))
		case "/api":
			w.Header().Set("Content-Type", "application/json")
			_, _ = io.WriteString(w, "{\n \"rows\": [{\"n\": 3}]}")
		case "/login.csv":
			_, _ = io.WriteString(w, "\n<!DOCTYPE html><p>Sign in</p>")
		case "/cut.csv", "/huge.csv":
			w.Header().Set("Content-Length", map[string]string{"/cut.csv": "100", "/huge.csv": "9000000000"}[r.URL.Path])
			_, _ = io.WriteString(w, "n\n1\n")
		case "/stalls.csv":
			_, _ = io.WriteString(w, "n\n")
			w.(http.Flusher).Flush()
			time.Sleep(progressEvery + 50*time.Millisecond)
			_, _ = io.WriteString(w, "1\n")
			w.(http.Flusher).Flush()
			time.Sleep(progressEvery)
			close(stalled)
			<-r.Context().Done()
		default:
			http.NotFound(w, r)
		}
	}))
	defer server.Close()

	secret := strings.Replace(server.URL, "://", "://ann:secret@", 1)
	report := load(t, db, secret+"/Sales%202025.csv?token=secret", Options{})
	expect(t, db, "FROM sales_2025", "n BIGINT / 1")
	if said := report.String() + dump(t, db, "SELECT comment FROM duckdb_tables()"); strings.Contains(said, "secret") {
		t.Error(said)
	}
	load(t, db, server.URL+"/moved", Options{})
	load(t, db, server.URL+"/api", Options{})
	expect(t, db, "FROM moved UNION ALL FROM api", "n BIGINT / 2 / 3")
	for path, parts := range map[string]string{"/no.csv": "404 Not Found", "/login.csv": "web page", "/cut.csv": "download failed", "/huge.csv": "limit of 4 GB"} {
		refused(t, db, secret+path, Options{}, server.URL+path+"..."+parts)
	}

	ctx, cancel := context.WithCancel(t.Context())
	go func() { <-stalled; cancel() }()
	shown := &updates{}
	if _, err := Load(ctx, db, server.URL+"/stalls.csv", Options{Progress: shown}); !errors.Is(err, context.Canceled) {
		t.Error(err)
	}
	contains(t, "the progress is", strings.Join(shown.texts, "\n"), "Downloading")
}
