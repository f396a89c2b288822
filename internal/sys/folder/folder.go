// Package folder lets one process hold a private folder. The system frees the hold when the process
// dies, however it dies, and that is how temporary folders of killed kernels are found and removed.
package folder

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"
)

const (
	// LockFile is in every held folder, and names the latest holder.
	LockFile = "lock"
	// tempPrefix marks a folder that is worthless once nobody holds it.
	tempPrefix = ".scaup-temp-"
	lockMode   = 0o600
	// holderDetails follows the holder's name in the lock file.
	holderDetails = ", running in "
	holdPatience  = 100 * time.Millisecond
	// setUpTime is far longer than it takes to make a folder and hold it.
	setUpTime = time.Minute
)

// Held is a folder that this process holds.
type Held struct {
	Dir  string
	lock *flock.Flock
}

// InUseError says who holds a folder.
type InUseError struct{ Holder string }

func (e InUseError) Error() string { return "in use by " + e.Holder }

// Hold takes a folder that exists, or returns an InUseError.
func Hold(dir string) (*Held, error) {
	path := filepath.Join(dir, LockFile)
	lock := flock.New(path, flock.SetPermissions(lockMode))
	// Holder takes the lock for a moment, which must not pass for a hold.
	ctx, cancel := context.WithTimeout(context.Background(), holdPatience)
	defer cancel()
	locked, err := lock.TryLock()
	if !locked && err == nil {
		_, err = lock.TryLockContext(ctx, holdPatience/20)
	}
	if errors.Is(err, context.DeadlineExceeded) {
		return nil, InUseError{lastHolder(path)}
	}
	if err != nil {
		return nil, err
	}
	// The note is a courtesy. Without it a session on a full disk can still be opened or deleted.
	_ = os.WriteFile(path, []byte(describeProcess()), lockMode)
	return &Held{dir, lock}, nil
}

// Holder names the notebook or process that holds dir, or returns "".
func Holder(dir string) string {
	path := filepath.Join(dir, LockFile)
	lock := flock.New(path, flock.SetFlag(os.O_RDONLY))
	defer func() { _ = lock.Close() }()
	if free, err := lock.TryRLock(); free || err != nil {
		return ""
	}
	name, _, _ := strings.Cut(lastHolder(path), holderDetails)
	return name
}

func lastHolder(lockPath string) string {
	note, _ := os.ReadFile(lockPath)
	return cmp.Or(string(note), "another process")
}

func describeProcess() string {
	host, _ := os.Hostname()
	cwd, _ := os.Getwd()
	name := fmt.Sprintf("process %d on %s", os.Getpid(), host)
	// Jupyter gives a kernel the path of its notebook.
	if notebook := os.Getenv("JPY_SESSION_NAME"); notebook != "" {
		return fmt.Sprintf("%s%s%s as %s, since %s", filepath.Base(notebook), holderDetails, cwd, name, time.Now().Format(time.DateTime))
	}
	return fmt.Sprintf("%s%s%s, since %s", name, holderDetails, cwd, time.Now().Format(time.DateTime))
}

// Temp makes and holds a new folder, for its owner alone, in parent or else in the system's temporary
// folder. In the background it removes those that dead processes left there.
func Temp(parent, purpose string) (*Held, error) {
	parent = cmp.Or(parent, os.TempDir())
	go sweep(parent)
	return newTemp(parent, purpose)
}

func newTemp(parent, purpose string) (*Held, error) {
	dir, err := os.MkdirTemp(parent, tempPrefix+purpose+"-")
	if err != nil {
		return nil, err
	}
	held, err := Hold(dir)
	if err != nil {
		return nil, errors.Join(err, os.RemoveAll(dir))
	}
	return held, nil
}

func sweep(parent string) {
	entries, _ := os.ReadDir(parent)
	for _, entry := range entries {
		if !entry.IsDir() || !strings.HasPrefix(entry.Name(), tempPrefix) {
			continue
		}
		dir := filepath.Join(parent, entry.Name())
		path := filepath.Join(dir, LockFile)
		info, err := os.Lstat(path)
		if err != nil || info.Size() == 0 {
			// A folder that names no holder is just being made, unless it is old.
			if made, err := entry.Info(); err != nil || time.Since(made.ModTime()) < setUpTime {
				continue
			}
		}
		if err != nil || !info.Mode().IsRegular() {
			_ = os.Remove(dir) // only if it is empty
			continue
		}
		lock := flock.New(path, flock.SetFlag(os.O_RDONLY))
		if free, _ := lock.TryLock(); free {
			_ = (&Held{dir, lock}).empty()
		}
	}
}

// MoveTo renames the folder, hold and all. It fails if dir exists.
func (h *Held) MoveTo(dir string) error {
	if err := os.Rename(h.Dir, dir); err != nil {
		return err
	}
	h.Dir = dir
	if parent, err := os.Open(filepath.Dir(dir)); err == nil {
		// The rename has happened, so a folder that cannot be synced is no reason to report failure.
		_, _ = parent.Sync(), parent.Close()
	}
	return nil
}

// Release lets go of the folder and leaves it in place.
func (h *Held) Release() error { return h.lock.Unlock() }

// Remove deletes the folder. It gets a temporary name first, so that a crash leaves no half of it in sight.
func (h *Held) Remove() error {
	if !strings.HasPrefix(filepath.Base(h.Dir), tempPrefix) {
		hidden := filepath.Join(filepath.Dir(h.Dir), fmt.Sprint(tempPrefix, "deleted-", os.Getpid(), "-", time.Now().UnixNano()))
		if err := h.MoveTo(hidden); err != nil {
			return errors.Join(err, h.Release())
		}
	}
	return h.empty()
}

// empty removes the lock file last, so that a later sweep can finish the job.
func (h *Held) empty() (err error) {
	entries, _ := os.ReadDir(h.Dir)
	for _, entry := range entries {
		if entry.Name() != LockFile {
			err = errors.Join(err, os.RemoveAll(filepath.Join(h.Dir, entry.Name())))
		}
	}
	if err == nil {
		err = os.RemoveAll(h.Dir)
	}
	return errors.Join(err, h.Release())
}
