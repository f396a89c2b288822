package memory

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"sync/atomic"

	"scaup/internal/session/store"
)

// File is the name of the memory file, in a session's folder and in the home folder.
const File = "memory.json"

var errPrivate = errors.New("this session is private, so it never writes to global memory")

// Memory is one session's view of memory: its own entries and the global ones.
type Memory struct {
	home      string
	private   atomic.Bool
	local     store.Doc[entries]
	extractor extractor
}

// New returns an empty session memory. It touches no file.
func New(home string) *Memory { return &Memory{home: home} }

// MakePrivate stops all writes to global memory.
func (m *Memory) MakePrivate() { m.private.Store(true) }

// Load reads the session's entries from dir and keeps later changes there.
func (m *Memory) Load(dir string) error {
	path := filepath.Join(dir, File)
	if err := m.local.Load(path); err != nil {
		return err
	}
	list := m.local.Get()
	for _, e := range list.Items {
		if cleaned, err := e.clean(); err != nil || cleaned.Text != e.Text {
			return store.Damaged(path, fmt.Errorf("entry %q is not valid", e.ID))
		}
	}
	if err := list.Check(path, sessionPrefix); err != nil {
		return err
	}
	return m.extractor.pending.Load(filepath.Join(dir, pendingFile))
}

// CopyTo writes the session's entries into dir. Unfinished extractions are left out: elsewhere they could reach global memory.
func (m *Memory) CopyTo(dir string) error {
	return store.Write(filepath.Join(dir, File), m.local.Get())
}

// MoveTo keeps the session's entries in dir from now on.
func (m *Memory) MoveTo(dir string) error {
	return errors.Join(m.local.MoveTo(filepath.Join(dir, File)), m.extractor.pending.MoveTo(filepath.Join(dir, pendingFile)))
}

// Local returns the session's own entries.
func (m *Memory) Local() []Entry { return m.local.Get().Items }

// Entries returns the global entries and then the session's.
func (m *Memory) Entries() ([]Entry, error) {
	global, err := store.Read[entries](m.globalPath())
	return slices.Concat(global.Items, m.Local()), err
}

func (m *Memory) globalPath() string { return filepath.Join(m.home, File) }

// update makes every change to either list, so it is the one place that keeps a private session out of global memory.
func (m *Memory) update(ctx context.Context, global bool, change func(list *entries, prefix string) error) error {
	if !global {
		return m.local.Update(func(list *entries) error { return change(list, sessionPrefix) })
	}
	if m.private.Load() {
		return errPrivate
	}
	return store.UpdateShared(ctx, m.globalPath(), func(list *entries) error { return change(list, globalPrefix) })
}

// Add stores an entry on the user's own command. It takes the place of the entry with the id
// replaces, or else of the one that its text plainly corrects.
func (m *Memory) Add(ctx context.Context, e Entry, global bool, replaces string) (Change, error) {
	old, err := m.corrected(e.Text, replaces)
	if err != nil {
		return Change{}, err
	}
	if old != nil && isGlobal(old.ID) && (replaces != "" || !m.private.Load()) {
		global, e.Category = true, old.Category
	}
	return m.put(ctx, e, global, old)
}

// put stores e and then drops old, so that a failure between the two loses nothing.
// A session's entry never removes a global one.
func (m *Memory) put(ctx context.Context, e Entry, global bool, old *Entry) (Change, error) {
	e.Text, _ = cutCorrectionMark(e.Text)
	e, err := e.clean()
	if err != nil {
		return Change{}, err
	}
	var change Change
	err = m.update(ctx, global, func(list *entries, prefix string) (err error) {
		change, err = insert(list, prefix, e)
		return err
	})
	if err != nil || old == nil || old.ID == change.Entry.ID || isGlobal(old.ID) && !global {
		return change, err
	}
	change.Replaced, change.Known = old, false
	return change, m.drop(ctx, isGlobal(old.ID), old.ID)
}

func (m *Memory) drop(ctx context.Context, global bool, ids ...string) error {
	return m.update(ctx, global, func(list *entries, _ string) error {
		list.Delete(ids...)
		return nil
	})
}

func (m *Memory) find(id string) (*Entry, error) {
	list := m.local.Get()
	if isGlobal(id) {
		var err error
		if list, err = store.Read[entries](m.globalPath()); err != nil {
			return nil, err
		}
	}
	if i := list.Index(id); i >= 0 {
		return &list.Items[i], nil
	}
	return nil, fmt.Errorf("there is no memory %q. %%memory lists the ids", id)
}

// Pin moves a session's entry into global memory. It keeps its origin.
func (m *Memory) Pin(ctx context.Context, id string) (Change, error) {
	e, err := m.find(id)
	if err != nil {
		return Change{}, err
	}
	change, err := m.put(ctx, *e, true, e)
	change.Replaced = nil
	return change, err
}

// Forget removes entries. If an id is unknown it removes none.
func (m *Memory) Forget(ctx context.Context, ids ...string) error {
	for _, id := range ids {
		if _, err := m.find(id); err != nil {
			return err
		}
	}
	if slices.ContainsFunc(ids, isGlobal) {
		if err := m.drop(ctx, true, ids...); err != nil {
			return err
		}
	}
	return m.drop(ctx, false, ids...)
}
