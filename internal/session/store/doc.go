// Package store keeps small versioned JSON files that a crash or a full disk cannot leave half written.
package store

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"sync"

	"scaup/internal/sys/folder"
)

// Stored files and folders belong to their owner alone.
const (
	FileMode = 0o600
	DirMode  = 0o700
)

// Version is the version of every format that this package and its users write.
const Version = 1

type envelope[T any] struct {
	Version int `json:"version"`
	Data    T   `json:"data"`
}

// CheckVersion refuses a format version that this build cannot read.
func CheckVersion(name string, version int) error {
	switch {
	case version > Version:
		return fmt.Errorf("%s has format version %d, and this scaup reads version %d. Upgrade scaup to open it", name, version, Version)
	case version < 1:
		return Damaged(name, errors.New("it states no format version"))
	}
	return nil
}

// Damaged describes a stored file that cannot be understood.
func Damaged(name string, cause error) error {
	return fmt.Errorf("%s is damaged (%w) and was left as it is. Restore it from a backup, or move it away", name, cause)
}

// WriteFailed describes a write that left the old content in place.
func WriteFailed(path string, cause error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](cause); ok {
		cause = pathErr.Err // its path is that of a draft
	}
	return fmt.Errorf("cannot write %s: %w. Nothing was overwritten; check the free space and permissions there, then try again", path, cause)
}

// Decode reads what Encode wrote. Errors call the text name.
func Decode[T any](name string, text []byte) (T, error) {
	var value T
	var file envelope[json.RawMessage]
	if err := json.Unmarshal(text, &file); err != nil {
		return value, Damaged(name, err)
	}
	if err := CheckVersion(name, file.Version); err != nil {
		return value, err
	}
	if err := json.Unmarshal(file.Data, &value); err != nil {
		return value, Damaged(name, err)
	}
	return value, nil
}

// Read returns the value in a file, or the zero value if there is no file.
func Read[T any](path string) (T, error) {
	var zero T
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return zero, nil
	}
	if err != nil {
		return zero, err
	}
	return Decode[T](path, text)
}

// Write replaces a file with value, all or nothing.
func Write[T any](path string, value T) error {
	text, err := json.MarshalIndent(envelope[T]{Version, value}, "", "  ")
	if err != nil {
		return err
	}
	return WriteBytes(path, append(text, '\n'))
}

// WriteBytes replaces a file with data, all or nothing.
func WriteBytes(path string, data []byte) error {
	if err := folder.WriteFile(path, data, FileMode); err != nil {
		return WriteFailed(path, err)
	}
	return nil
}

// Doc is a value that one process owns. The zero Doc lives in memory; Load and MoveTo give it a file.
// It is safe for concurrent use.
type Doc[T any] struct {
	mu    sync.Mutex
	path  string
	value T
}

// Load reads the value from path and keeps later changes there.
func (d *Doc[T]) Load(path string) error {
	value, err := Read[T](path)
	if err != nil {
		return err
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	d.path, d.value = path, value
	return nil
}

// MoveTo writes the value to path and keeps later changes there.
func (d *Doc[T]) MoveTo(path string) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.path = path
	return Write(path, d.value)
}

// Durable reports whether the value has a file.
func (d *Doc[T]) Durable() bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.path != ""
}

// Get returns the value, which the caller may not change.
func (d *Doc[T]) Get() T {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.value
}

// Update applies change to a deep copy, which becomes the value only once it is safely stored.
func (d *Doc[T]) Update(change func(*T) error) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	text, err := json.Marshal(d.value)
	if err != nil {
		return err
	}
	var next T
	if err := json.Unmarshal(text, &next); err != nil {
		return err
	}
	if err := change(&next); err != nil {
		return err
	}
	if d.path != "" {
		if err := Write(d.path, next); err != nil {
			return err
		}
	}
	d.value = next
	return nil
}
