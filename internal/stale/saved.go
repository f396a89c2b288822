package stale

import (
	"maps"
	"slices"
	"strings"
)

// Saved is what a session keeps of an object, so that it can still be judged after the session is reopened.
type Saved struct {
	Object
	// Spelling is the name as it was written, where that differs.
	Spelling string   `json:"spelling,omitempty"`
	ID       uint64   `json:"id,string"`
	Sources  []source `json:"sources,omitempty"`
}

// Unsaved reports whether Save has something new to give. Nothing is new until its transaction has ended.
func (t *Tracker) Unsaved() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.unsaved && t.undo == nil
}

// Save lists the tables and macros, and the variables and files that any was made from.
func (t *Tracker) Save() []Saved {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.unsaved = false
	var all []Saved
	for _, o := range slices.SortedFunc(maps.Keys(t.current), compareObjects) {
		v := t.current[o]
		stored := o.stored() && v.id != 0
		if (stored || t.used[o]) && !v.assumed && (o.Kind != Table || !strings.HasPrefix(o.Name, TempPrefix)) {
			all = append(all, Saved{o, t.spellings[o], v.id, v.sources})
		}
	}
	return all
}

// Restore takes back what Save gave. A variable counts as it was then, until it is set.
func (t *Tracker) Restore(all []Saved) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, saved := range all {
		t.install(saved.Object, &version{id: saved.ID, sources: saved.Sources})
		if saved.Spelling != "" {
			t.spellings[saved.Object] = saved.Spelling
		}
		if saved.Kind == File {
			t.files[saved.Object] = fileState{content: saved.ID}
		}
		for _, s := range saved.Sources {
			t.used[s.Object] = true
		}
	}
	t.unsaved = false
}
