package folder

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// Draft is a file that replaces another in one step, once it is whole. It lies in a temporary folder beside
// its target, so if the process is killed, the next draft made there removes it.
type Draft struct {
	*os.File
	target string
	held   *Held
}

// NewDraft starts an empty file for target, or for the file that target links to. It keeps those of the old
// file's permissions that are in mode. The caller defers Discard.
func NewDraft(target string, mode fs.FileMode) (*Draft, error) {
	if linked, err := filepath.EvalSymlinks(target); err == nil {
		target = linked
	}
	// Not in the background, since a short command may end before it has finished.
	sweep(filepath.Dir(target))
	held, err := newTemp(filepath.Dir(target), "draft")
	if err != nil {
		return nil, err
	}
	d := &Draft{target: target, held: held}
	d.File, err = os.OpenFile(filepath.Join(held.Dir, "draft"), os.O_RDWR|os.O_CREATE|os.O_EXCL, mode)
	if old, statErr := os.Stat(target); err == nil && statErr == nil {
		err = d.Chmod(old.Mode().Perm() & mode)
	}
	if err != nil {
		d.Discard()
		return nil, err
	}
	return d, nil
}

// Publish puts the draft in its target's place. It may have been written by its Name, as DuckDB does.
func (d *Draft) Publish() error {
	if err := errors.Join(d.Sync(), d.Close()); err != nil {
		return err
	}
	return os.Rename(d.Name(), d.target)
}

// Discard removes whatever Publish has not moved. What it cannot remove, a later draft does.
func (d *Draft) Discard() {
	_, _ = d.Close(), d.held.Remove()
}

// WriteFile replaces the file at path with data, all or nothing.
func WriteFile(path string, data []byte, mode fs.FileMode) error {
	d, err := NewDraft(path, mode)
	if err != nil {
		return err
	}
	defer d.Discard()
	if _, err := d.Write(data); err != nil {
		return err
	}
	return d.Publish()
}
