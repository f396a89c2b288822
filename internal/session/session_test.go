package session

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"scaup/internal/answer"
	"scaup/internal/llm"
	"scaup/internal/session/memory"
	"scaup/internal/sys/folder"
)

func TestMain(m *testing.M) {
	if os.Setenv("SCAUP_OFFLINE", "1") != nil {
		os.Exit(1)
	}
	os.Exit(m.Run())
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Fatalf("got %v, want an error with %q", err, text)
	}
}

func ephemeral(t *testing.T, h Home, sql string) *Session {
	t.Helper()
	s, err := h.New()
	check(t, err)
	t.Cleanup(func() { _ = s.Close() })
	check(t, s.DB.Exec(t.Context(), sql))
	return s
}

func open(t *testing.T, h Home, name string) *Session {
	t.Helper()
	s, err := h.Open(t.Context(), name, false)
	check(t, err)
	t.Cleanup(func() { _ = s.Close() })
	return s
}

func value(t *testing.T, s *Session, sql string) string {
	t.Helper()
	result, err := s.DB.Query(t.Context(), sql)
	check(t, err)
	return result.Cells[0][0].Text
}

// filled returns a session with something in every store.
func filled(t *testing.T, h Home) *Session {
	t.Helper()
	s := ephemeral(t, h, "CREATE TABLE sales AS SELECT 7 AS amount; CREATE VIEW total AS SELECT sum(amount) FROM sales")
	check(t, s.AppendTurn(Turn{Question: "What\nsold?", Answer: json.RawMessage(`{"text":"7"}`), Messages: []llm.Message{
		{Role: llm.RoleUser, Text: "What sold?"}, {Role: llm.RoleAssistant, Text: "7"},
	}}))
	check(t, s.AppendSummary(Summary{Turns: 1, Text: "Sales were asked for."}))
	_, err := s.AddFinding(answer.Finding{Content: "Sales are 7.", Severity: "high", Queries: []answer.Query{{ID: "q1", SQL: "FROM total"}}})
	check(t, err)
	_, err = s.AddObject("notes.md", KindAttachment, []byte("# Notes\n"))
	check(t, err)
	_, err = s.Memory.Add(t.Context(), memory.Entry{Text: "Amounts are net.", Category: memory.Fact, Origin: memory.UserStated}, false, "")
	check(t, err)
	root, err := s.WorkRoot()
	check(t, err)
	check(t, root.Mkdir("out", 0o700))
	check(t, root.WriteFile("out/a.txt", []byte("work"), 0o600))
	return s
}

func checkFilled(t *testing.T, s *Session) {
	t.Helper()
	_, notes, err := s.ReadObject("notes.md")
	check(t, err)
	root, err := s.WorkRoot()
	check(t, err)
	work, err := root.ReadFile("out/a.txt")
	check(t, err)
	got := []string{value(t, s, "FROM total"), s.Title(), s.Turns()[0].Messages[1].Text, string(s.Turns()[0].Answer), s.Summary().Text,
		value(t, s, "SELECT id || severity || queries[1] FROM scaup.findings"), value(t, s, "SELECT origin || text FROM scaup.memory"), string(notes), string(work)}
	want := []string{"7", "What sold?", "7", `{"text":"7"}`, "Sales were asked for.", "f1highFROM total", "user-statedAmounts are net.", "# Notes\n", "work"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q\nwant %q", got, want)
	}
}

// snapshot returns the digest of each file under dir but the locks.
func snapshot(t testing.TB, dir string) map[string]string {
	t.Helper()
	files := map[string]string{}
	check(t, filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || entry.Name() == folder.LockFile {
			return err
		}
		data, err := os.ReadFile(path)
		files[path] = digest(data)
		return err
	}))
	return files
}

func TestEphemeralSessionLeavesNothing(t *testing.T) {
	home, temp := t.TempDir(), t.TempDir()
	t.Setenv("TMPDIR", temp)
	s := filled(t, Home(home))
	checkFilled(t, s)
	check(t, s.Close())
	for _, dir := range []string{home, temp} {
		if entries, _ := os.ReadDir(dir); len(entries) > 0 {
			t.Errorf("%s is left", entries[0].Name())
		}
	}
}

func TestSaveRenameAndReopenKeepEverything(t *testing.T) {
	h := Home(filepath.Join(t.TempDir(), "it's home"))
	s := filled(t, h)
	check(t, s.BindProfile("strict"))
	check(t, s.Save(t.Context(), "first"))
	checkFilled(t, s)
	check(t, s.Rename(t.Context(), "first", "Süd 2"))
	checkFilled(t, s)
	check(t, s.DB.Exec(t.Context(), "CREATE TABLE later AS SELECT 1"))
	check(t, s.AppendTurn(Turn{Question: "And?", Answer: json.RawMessage(`{}`)}))
	s.ProtectLog()
	check(t, filepath.Walk(string(h), func(path string, info fs.FileInfo, err error) error {
		if err == nil && info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%s has mode %v", path, info.Mode())
		}
		return err
	}))
	check(t, s.Close())

	s = open(t, h, "Süd 2")
	checkFilled(t, s)
	if value(t, s, "FROM later") != "1" || len(s.Turns()) != 2 || s.Profile() != "strict" || h.Has("first") {
		t.Error("changes after the rename were lost")
	}
}

func TestSaveLeavesLinksBehind(t *testing.T) {
	s := filled(t, Home(t.TempDir()))
	outside := filepath.Join(t.TempDir(), "outside.txt")
	check(t, os.WriteFile(outside, []byte("not the session's"), 0o600))
	work, err := s.WorkDir()
	check(t, err)
	check(t, os.Symlink(outside, filepath.Join(work, "link")))
	for _, path := range []string{"link", outside, "../lock"} {
		_, err := s.RegisterFile(path, "")
		wantError(t, err, "escapes")
	}
	if notes := s.LeftBehind(t.Context()); len(notes) != 1 {
		t.Error(notes)
	}
	check(t, s.Save(t.Context(), "saved"))
	if files, _ := s.Files(); len(files) != 1 {
		t.Error(files)
	}
}

func TestASessionInUseNamesItsHolder(t *testing.T) {
	h := Home(t.TempDir())
	open(t, h, "busy")
	other := ephemeral(t, h, "SELECT 1")
	_, err := h.Open(t.Context(), "busy", false)
	for _, err := range []error{err, h.Delete("busy"), other.Rename(t.Context(), "busy", "idle")} {
		wantError(t, err, fmt.Sprintf("in use by process %d", os.Getpid()))
	}
}

func TestNamesCannotLeaveTheHome(t *testing.T) {
	h := Home(t.TempDir())
	for _, name := range []string{"", ".", "..", "../x", "a/b", `a\b`, ".hidden", "a\x00", "a\n", "-x", strings.Repeat("x", 101)} {
		_, err := h.Open(t.Context(), name, false)
		wantError(t, err, "cannot name a session")
		wantError(t, h.Delete(name), "there is no session")
	}
}

func TestDamageIsNamedAndNothingIsOverwritten(t *testing.T) {
	h := Home(t.TempDir())
	s := filled(t, h)
	check(t, s.Save(t.Context(), "s"))
	dir := s.Dir()
	check(t, s.Close())
	for _, name := range []string{metaFile, recordFile, findingsFile, objectsFile, memory.File, databaseFile} {
		path := filepath.Join(dir, name)
		good, err := os.ReadFile(path)
		check(t, err)
		for _, bad := range []string{"", "garbage\n", string(good[:12]), `{"version":2}` + "\n"} {
			check(t, os.WriteFile(path, []byte(bad), 0o600))
			before := snapshot(t, dir)
			_, err := h.Open(t.Context(), "s", true)
			wantError(t, err, path)
			if !maps.Equal(before, snapshot(t, dir)) {
				t.Errorf("opening with %q in %s changed the folder", bad, name)
			}
		}
		check(t, os.WriteFile(path, good, 0o600))
	}
	s = open(t, h, "s")
	checkFilled(t, s)
	check(t, os.WriteFile(filepath.Join(dir, objectsDir, "o1"), []byte("# Motes\n"), 0o600))
	_, _, err := s.ReadObject("o1")
	wantError(t, err, "checksum")
}

func TestATornLastLineIsDropped(t *testing.T) {
	h := Home(t.TempDir())
	s := filled(t, h)
	check(t, s.Save(t.Context(), "s"))
	path := filepath.Join(s.Dir(), recordFile)
	check(t, s.Close())
	whole, err := os.ReadFile(path)
	check(t, err)
	check(t, os.WriteFile(path, append(whole, `{"turn":{"quest`...), 0o600))

	s = open(t, h, "s")
	check(t, s.AppendTurn(Turn{Question: "next"}))
	check(t, s.Close())
	if turns := open(t, h, "s").Turns(); len(turns) != 2 || turns[1].Question != "next" {
		t.Error(turns)
	}
}

// withFullDisk fails each write that would take a file past a few bytes.
func withFullDisk(t *testing.T, run func()) {
	t.Helper()
	var limit syscall.Rlimit
	check(t, syscall.Getrlimit(syscall.RLIMIT_FSIZE, &limit))
	check(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: 100, Max: limit.Max}))
	defer func() { check(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &limit)) }()
	run()
}

func TestAFullDiskLosesNothing(t *testing.T) {
	// The limit holds for a whole process, and go test keeps a log of its own.
	if os.Getenv("FULL_DISK_CHILD") == "" {
		t.Setenv("FULL_DISK_CHILD", "1")
		if out, err := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$").CombinedOutput(); err != nil {
			t.Fatalf("%v\n%s", err, out)
		}
		return
	}
	h, ctx := Home(t.TempDir()), t.Context()
	s := filled(t, h)
	check(t, s.Save(ctx, "s"))
	exported := filepath.Join(t.TempDir(), "s.scaup")
	_, _, err := s.Export(ctx, exported)
	check(t, err)
	before := snapshot(t, filepath.Dir(exported))

	var failures []error
	withFullDisk(t, func() {
		_, finding := s.AddFinding(answer.Finding{Content: "lost"})
		_, object := s.AddObject("big", KindFile, make([]byte, 1000))
		_, _, export := s.Export(ctx, exported)
		_, imported := h.Import(ctx, exported, "copy")
		failures = []error{finding, object, export, imported, s.AppendTurn(Turn{Question: "lost"}), s.Save(ctx, "other"),
			s.DB.Exec(ctx, "INSERT INTO sales SELECT 1 FROM range(1000)")}
	})
	for _, err := range failures {
		wantError(t, err, "ile too large")
	}
	checkFilled(t, s)
	check(t, s.Close())
	s = open(t, h, "s")
	checkFilled(t, s)
	names, _ := h.names()
	if len(s.Findings())+len(s.Objects())+len(s.Turns())+len(names) != 4 || !maps.Equal(before, snapshot(t, filepath.Dir(exported))) {
		t.Error("a failed write left a trace")
	}
}

func TestAFailedCheckpointIsRecognised(t *testing.T) {
	h := Home(t.TempDir())
	s := open(t, h, "s")
	check(t, s.DB.Exec(t.Context(), "CREATE TABLE t AS SELECT 1; PRAGMA debug_checkpoint_abort = 'before_header'"))
	if s.Broken(t.Context()) || s.DB.Exec(t.Context(), "CHECKPOINT") == nil || !s.Broken(t.Context()) {
		t.Error("the session is broken only after the checkpoint")
	}
	check(t, s.Close())
	if value(t, open(t, h, "s"), "FROM t") != "1" {
		t.Error("the table was lost")
	}
}

func TestStoresAreCurrentInViewsAndTransactions(t *testing.T) {
	h := Home(t.TempDir())
	s := open(t, h, "s")
	check(t, s.DB.Exec(t.Context(), "CREATE VIEW mine AS SELECT count(*) FROM scaup.findings"))
	check(t, s.Close())
	s = open(t, h, "s")
	_, err := s.AddFinding(answer.Finding{Content: "it's \"one\""})
	check(t, err)
	if result, err := s.DB.Guarded(t.Context(), "FROM mine", 1); err != nil || result.Cells[0][0].Text != "1" {
		t.Fatal(result, err)
	}
	wantError(t, s.DB.Exec(t.Context(), "DELETE FROM scaup.findings"), "base table")

	s = ephemeral(t, h, "BEGIN; CREATE TABLE t AS SELECT 1")
	for _, next := range []string{"INSERT INTO t VALUES (2)", "ROLLBACK", "SELECT 1"} {
		if value(t, s, "SELECT count(*) FROM scaup.objects") != "0" {
			t.Error("an object from nowhere")
		}
		check(t, s.DB.Exec(t.Context(), next))
	}
}

func TestAuditLineKeepsItsFormat(t *testing.T) {
	h := Home(t.TempDir())
	h.audit("shop", Event{Kind: "tool", Tool: "query_sql", Outcome: "ok", Elapsed: 12 * time.Millisecond})
	var lines [2]map[string]any
	for i, path := range []string{"testdata/audit-v1.jsonl", filepath.Join(string(h), auditFile)} {
		text, err := os.ReadFile(path)
		check(t, err)
		check(t, json.Unmarshal(text, &lines[i]))
		lines[i]["time"], lines[i]["pid"] = lines[i]["time"] != nil, lines[i]["pid"] != nil
	}
	if !reflect.DeepEqual(lines[0], lines[1]) {
		t.Error(lines)
	}
}
