// Package session holds the state of an analysis: its database, conversation, memory, findings,
// objects and work folder. A session is ephemeral until it is saved or opened by name.
package session

import (
	"errors"
	"os"
	"path/filepath"
	"sync"
	"time"

	"scaup/internal/duck"
	"scaup/internal/session/memory"
	"scaup/internal/session/store"
	"scaup/internal/sys/folder"
)

// The contents of a session's folder. memory.File is there too.
const (
	metaFile     = "session.json"
	databaseFile = "data.duckdb"
	recordFile   = "record.jsonl"
	findingsFile = "findings.json"
	objectsFile  = "objects.json"
	objectsDir   = "objects"
	workDir      = "work"
)

type meta struct {
	Title   string    `json:"title"`
	Created time.Time `json:"created"`
	Private bool      `json:"private"`
	Profile string    `json:"profile,omitempty"`
	// ImportedViews are those whose bodies the guard checks.
	ImportedViews []importedView `json:"imported_views,omitempty"`
}

// Session is one analysis. Its stores are safe for concurrent use; Save, Rename and Close must run alone.
type Session struct {
	DB     *duck.DB
	Memory *memory.Memory

	home     Home
	meta     store.Doc[meta]
	record   record
	findings store.Doc[store.List[Finding]]
	objects  store.Doc[store.List[Object]]

	mu   sync.Mutex
	name string       // empty while ephemeral
	held *folder.Held // nil until an ephemeral session needs a folder
	root *os.Root
}

func now() time.Time { return time.Now().UTC().Truncate(time.Second) }

func (h Home) blank() *Session { return &Session{home: h, Memory: memory.New(string(h))} }

// New returns an ephemeral session. It touches no file.
func (h Home) New() (*Session, error) {
	s := h.blank()
	return s, s.connect()
}

func (s *Session) connect() (err error) {
	if s.DB, err = duck.Open(duck.WithUntrustedViews(s.isImported), s.storeViewsOnDemand()); err != nil {
		return err
	}
	if err := s.registerStoresFunction(); err != nil {
		return errors.Join(err, s.DB.Close())
	}
	return nil
}

// Home returns the folder that holds the durable sessions.
func (s *Session) Home() Home { return s.home }

// Name is empty while the session is ephemeral.
func (s *Session) Name() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.name
}

// Dir is the session's folder, or empty if it has none yet.
func (s *Session) Dir() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.held == nil {
		return ""
	}
	return s.held.Dir
}

// Title is the first question that was answered.
func (s *Session) Title() string { return s.meta.Get().Title }

// Private reports whether the session keeps out of global memory.
func (s *Session) Private() bool { return s.meta.Get().Private }

// MakePrivate keeps the session out of global memory for good.
func (s *Session) MakePrivate() error {
	s.Memory.MakePrivate()
	return s.meta.Update(func(m *meta) error {
		m.Private = true
		return nil
	})
}

// Profile is the name of the profile that the session is bound to, or empty.
func (s *Session) Profile() string { return s.meta.Get().Profile }

// BindProfile binds the session to a profile, now and whenever it is reopened.
func (s *Session) BindProfile(name string) error {
	return s.meta.Update(func(m *meta) error {
		m.Profile = name
		return nil
	})
}

// loadStores reads everything in dir but the database, and keeps later changes there. It writes nothing.
func (s *Session) loadStores(dir string) error {
	metaPath := filepath.Join(dir, metaFile)
	if _, err := os.Stat(metaPath); err != nil {
		return store.Damaged(dir, err)
	}
	// A newer version is the likeliest cause of anything else that is strange, so it is reported alone.
	if err := s.meta.Load(metaPath); err != nil {
		return err
	}
	if s.Private() {
		s.Memory.MakePrivate()
	}
	return errors.Join(
		s.record.load(filepath.Join(dir, recordFile)),
		loadList(&s.findings, filepath.Join(dir, findingsFile), findingPrefix),
		loadList(&s.objects, filepath.Join(dir, objectsFile), objectPrefix),
		s.Memory.Load(dir),
	)
}

func loadList[T store.Keyed](doc *store.Doc[store.List[T]], path, prefix string) error {
	if err := doc.Load(path); err != nil {
		return err
	}
	list := doc.Get()
	return list.Check(path, prefix)
}

// writeStores writes everything but the database and the folders into dir.
func (s *Session) writeStores(dir string, m meta) error {
	if m.Created.IsZero() {
		m.Created = now()
	}
	for _, write := range []func() error{
		func() error { return store.Write(filepath.Join(dir, metaFile), m) },
		func() error { return s.record.copyTo(filepath.Join(dir, recordFile)) },
		func() error { return store.Write(filepath.Join(dir, findingsFile), s.findings.Get()) },
		func() error { return store.Write(filepath.Join(dir, objectsFile), s.objects.Get()) },
		func() error { return s.Memory.CopyTo(dir) },
	} {
		if err := write(); err != nil {
			return err
		}
	}
	return nil
}

// ProtectLog takes others' read access from DuckDB's log, which DuckDB makes anew, by the umask, after each checkpoint.
func (s *Session) ProtectLog() {
	if s.Name() != "" {
		_ = os.Chmod(filepath.Join(s.Dir(), databaseFile+".wal"), store.FileMode)
	}
}

// Close ends the session. An ephemeral one leaves nothing behind.
func (s *Session) Close() error {
	err := errors.Join(s.Memory.Close(), s.DB.Close())
	if name := s.Name(); name != "" {
		s.home.auditSession(name, "closed")
	}
	return errors.Join(err, s.switchFolder("", nil))
}

// switchFolder gives up the session's folder for another.
func (s *Session) switchFolder(name string, next *folder.Held) (err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.closeRoot()
	switch {
	case s.held == nil || s.held == next:
	case s.name == "":
		err = s.held.Remove()
	default:
		err = s.held.Release()
	}
	s.name, s.held = name, next
	return err
}
