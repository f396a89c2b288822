package session

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode"

	"scaup/internal/session/store"
	"scaup/internal/sys/folder"
	"scaup/internal/text/suggest"
)

const maxNameBytes = 100

// Home is the folder that holds the durable sessions, global memory and the audit log.
type Home string

func (h Home) sessionsDir() string { return filepath.Join(string(h), "sessions") }

// dirOf returns the folder for a session's name, whether it exists or not.
func (h Home) dirOf(name string) (string, error) {
	odd := func(r rune) bool {
		return !unicode.In(r, unicode.Letter, unicode.Number, unicode.Mark) && !strings.ContainsRune("-_. ", r)
	}
	if name == "" || len(name) > maxNameBytes || strings.ContainsFunc(name, odd) || strings.Trim(name, "-. ") != name {
		return "", fmt.Errorf("%q cannot name a session. Use up to %d letters and digits, with - _ . or spaces between them", name, maxNameBytes)
	}
	return filepath.Join(h.sessionsDir(), name), nil
}

// Has reports whether there is a session of that name.
func (h Home) Has(name string) bool {
	dir, err := h.dirOf(name)
	if err == nil {
		_, err = os.Lstat(dir)
	}
	return err == nil
}

func (h Home) names() ([]string, error) {
	entries, err := os.ReadDir(h.sessionsDir())
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	var names []string
	for _, entry := range entries {
		if entry.IsDir() && !strings.HasPrefix(entry.Name(), ".") {
			names = append(names, entry.Name())
		}
	}
	return names, err
}

// Find returns the folder of a session that exists.
func (h Home) Find(name string) (string, error) {
	if !h.Has(name) {
		names, _ := h.names()
		return "", fmt.Errorf("there is no session %q.%s %%session list shows them all", name, suggest.Hint(name, names))
	}
	return h.dirOf(name)
}

// dirForNew returns the folder for a session that does not exist yet.
func (h Home) dirForNew(name string) (string, error) {
	if h.Has(name) {
		return "", fmt.Errorf("session %s exists already. Choose another name, or delete that session first", name)
	}
	return h.dirOf(name)
}

func (h Home) holdByName(name string) (*folder.Held, error) {
	dir, err := h.Find(name)
	if err != nil {
		return nil, err
	}
	held, err := folder.Hold(dir)
	if _, inUse := errors.AsType[folder.InUseError](err); inUse {
		return nil, fmt.Errorf("session %s is %w. Shut that kernel down, or run %%session close there", name, err)
	}
	return held, err
}

// tempFolder returns a hidden folder beside the sessions.
func (h Home) tempFolder() (*folder.Held, error) {
	var held *folder.Held
	err := os.MkdirAll(h.sessionsDir(), store.DirMode)
	if err == nil {
		held, err = folder.Temp(h.sessionsDir(), "new")
	}
	if err != nil {
		return nil, store.WriteFailed(h.sessionsDir(), err)
	}
	return held, nil
}

// create has fill build a session out of sight, so that it appears whole or not at all.
func (h Home) create(name string, fill func(dir string) error) (*folder.Held, error) {
	dir, err := h.dirForNew(name)
	if err != nil {
		return nil, err
	}
	held, err := h.tempFolder()
	if err != nil {
		return nil, err
	}
	if err = fill(held.Dir); err == nil {
		if err = held.MoveTo(dir); errors.Is(err, fs.ErrExist) {
			_, err = h.dirForNew(name) // another kernel was quicker
		}
	}
	if held.Dir != dir {
		return nil, errors.Join(err, held.Remove())
	}
	return held, nil
}

// Open opens the session of that name, and creates it if there is none.
func (h Home) Open(ctx context.Context, name string, private bool) (*Session, error) {
	s, err := h.New()
	if err != nil {
		return nil, err
	}
	if private {
		err = s.MakePrivate()
	}
	if err == nil && !h.Has(name) {
		if err = s.Save(ctx, name); err == nil {
			return s, nil
		}
	}
	if h.Has(name) {
		err = s.reopen(ctx, name, private)
	}
	if err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

func (s *Session) reopen(ctx context.Context, name string, private bool) error {
	held, err := s.home.holdByName(name)
	if err != nil {
		return err
	}
	if err = s.loadStores(held.Dir); err == nil {
		err = s.loadLineage(held.Dir)
	}
	if err == nil {
		err = s.mount(ctx, held.Dir)
	}
	if err == nil && private {
		err = s.MakePrivate()
	}
	if err != nil {
		return errors.Join(err, held.Release())
	}
	s.home.auditSession(name, "opened")
	return s.switchFolder(name, held)
}

func (s *Session) mount(ctx context.Context, dir string) error {
	path := filepath.Join(dir, databaseFile)
	// DuckDB would start an empty database in place of a missing one.
	if _, err := os.Stat(path); err != nil {
		return store.Damaged(dir, err)
	}
	if err := s.DB.Mount(ctx, path); err != nil {
		return fmt.Errorf("cannot open %s, which was left as it is: %w", path, err)
	}
	// The session's own views may read the stores without a statement naming them.
	return s.DB.Exec(ctx, "FROM "+StoresDatabase+".main.findings LIMIT 0")
}

// Info describes a durable session without opening it.
type Info struct {
	Name, Title string
	Private     bool
	Modified    time.Time
	Size        int64
	// Holder names the notebook or process that has the session open, if any does.
	Holder string
	// Err is why the description cannot be read.
	Err error
}

// List describes the sessions, the latest changed first.
func (h Home) List() ([]Info, error) {
	names, err := h.names()
	infos := make([]Info, len(names))
	for i, name := range names {
		infos[i] = describeFolder(filepath.Join(h.sessionsDir(), name))
	}
	slices.SortStableFunc(infos, func(a, b Info) int { return b.Modified.Compare(a.Modified) })
	return infos, err
}

func describeFolder(dir string) Info {
	m, err := store.Read[meta](filepath.Join(dir, metaFile))
	info := Info{Name: filepath.Base(dir), Title: m.Title, Private: m.Private, Holder: folder.Holder(dir), Err: err}
	// Files come and go while another kernel works, so those that cannot be read are passed over.
	_ = filepath.WalkDir(dir, func(path string, _ fs.DirEntry, _ error) error {
		if file, err := os.Lstat(path); err == nil && file.Mode().IsRegular() && file.Name() != folder.LockFile {
			info.Size += file.Size()
			if file.ModTime().After(info.Modified) {
				info.Modified = file.ModTime()
			}
		}
		return nil
	})
	return info
}

// Delete removes a session that no kernel has open.
func (h Home) Delete(name string) error {
	held, err := h.holdByName(name)
	if err != nil {
		return err
	}
	if err := held.Remove(); err != nil {
		return err
	}
	h.auditSession(name, "deleted")
	return nil
}
