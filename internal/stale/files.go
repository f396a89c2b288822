package stale

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"
)

const (
	// maxHashedBytes is how much of a file or glob is read to tell a change from saving the same content again.
	maxHashedBytes = 4 << 20
	// maxWalked bounds the search of a folder.
	maxWalked = 100_000
)

// fileState is what was last seen of the files that a path or glob names.
type fileState struct {
	// listing stands for their names, sizes and times, and content for what they hold. Both are 0 if there is no file.
	listing, content uint64
}

// readFiles reads no content if the listing is as it was.
func readFiles(pattern string, before fileState) fileState {
	var listing strings.Builder
	var paths []string
	var size int64
	for _, path := range expand(pattern) {
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
			fmt.Fprintln(&listing, path, info.Size(), info.ModTime().UnixNano())
			paths, size = append(paths, path), size+info.Size()
		}
	}
	state := fileState{listing: hash(listing.String())}
	switch {
	case len(paths) == 0:
		return fileState{}
	case state.listing == before.listing:
		return before
	case size > maxHashedBytes:
		state.content = state.listing
		return state
	}
	for _, path := range paths {
		data, _ := os.ReadFile(path) // A file that cannot be read counts as empty.
		state.content = hash(string(data), hash(path), state.content)
	}
	return state
}

// expand finds what a path, a folder or a glob names, less hidden files such as an editor's. ** crosses folders.
func expand(pattern string) []string {
	root, rest, recursive := strings.Cut(pattern, "**")
	name := filepath.Base("*" + rest)
	if info, err := os.Stat(pattern); err == nil && !info.IsDir() {
		return []string{pattern}
	} else if err == nil {
		recursive = true
	}
	found, _ := filepath.Glob(filepath.Clean(root)) // Text that is no pattern names no file.
	var paths []string
	walked := 0
	for _, top := range found {
		// WalkDir follows a link only if a separator ends it.
		if info, err := os.Stat(top); err == nil && info.IsDir() {
			top += string(filepath.Separator)
		}
		_ = filepath.WalkDir(top, func(path string, entry fs.DirEntry, err error) error {
			if walked++; walked > maxWalked {
				return fs.SkipAll
			} else if err != nil {
				return nil //nolint:nilerr // A folder that cannot be read must not hide the others.
			}
			hidden := strings.HasPrefix(entry.Name(), ".") && (path != top || !entry.IsDir())
			if entry.IsDir() && (hidden || !recursive) {
				return fs.SkipDir
			}
			if matches, _ := filepath.Match(name, entry.Name()); matches && !hidden {
				paths = append(paths, path)
			}
			return nil
		})
	}
	return paths
}

func (t *Tracker) checkFile(o Object) {
	t.setFile(o, readFiles(o.Name, t.files[o]))
	if t.step != nil {
		t.step.check(o)
	}
}

// checkFileOnce spares a step that runs many statements a look at the same files for each.
func (t *Tracker) checkFileOnce(o Object) {
	if t.step == nil || !t.step.checked[o] {
		t.checkFile(o)
	}
}

func (t *Tracker) setFile(o Object, state fileState) {
	t.files[o] = state
	if v := t.current[o]; v == nil || v.id != state.content {
		t.install(o, &version{id: state.content, at: t.clock + 1})
	}
}

// wroteFile looks at a file only if something reads it. A cell that writes what it has read is not out of date for that.
func (t *Tracker) wroteFile(o Object) {
	if _, read := t.files[o]; read {
		t.checkFile(o)
	}
	if c := t.cell; c != nil {
		c.use(o, t.step.sources(nil, true))
		c.writes[o] = t.now(o)
		if i, read := c.index[o]; read {
			c.reads[i].version = t.now(o)
		}
	}
}

// CheckFiles looks at every file that has been read. It holds up no cell while it does.
func (t *Tracker) CheckFiles() {
	t.mu.Lock()
	files := maps.Clone(t.files)
	t.mu.Unlock()
	for o, before := range files {
		if state := readFiles(o.Name, before); state != before {
			t.mu.Lock()
			if t.files[o] == before {
				t.setFile(o, state)
			}
			t.mu.Unlock()
		}
	}
}
