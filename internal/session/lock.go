package session

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"scaup/internal/store"
)

const lockFile = "lock"

// claim is a folder that this process holds. The system frees the lock when the process dies, however it dies.
type claim struct {
	dir  string
	lock *flock.Flock
}

// inUseError says which process holds a session.
type inUseError struct{ name, holder string }

func (e inUseError) Error() string {
	return fmt.Sprintf("session %s is in use by %s. Shut that kernel down, or run %%session close there", e.name, e.holder)
}

func claimFolder(dir string) (*claim, error) {
	path := filepath.Join(dir, lockFile)
	lock := flock.New(path, flock.SetPermissions(store.FileMode))
	locked, err := lock.TryLock()
	if err != nil {
		return nil, err
	}
	if !locked {
		return nil, inUseError{filepath.Base(dir), cmp.Or(holderOf(dir), "another process")}
	}
	host, _ := os.Hostname()
	cwd, _ := os.Getwd()
	holder := fmt.Sprintf("process %d on %s, running in %s, since %s", os.Getpid(), host, cwd, time.Now().Format(time.DateTime))
	// The note is a courtesy. Without it a session on a full disk can still be opened or deleted.
	_ = os.WriteFile(path, []byte(holder), store.FileMode)
	return &claim{dir, lock}, nil
}

func holderOf(dir string) string {
	holder, _ := os.ReadFile(filepath.Join(dir, lockFile))
	return string(holder)
}

// claimTemp makes and holds a new folder in parent, and removes those with the same prefix that killed kernels left.
func claimTemp(parent, prefix string) (*claim, error) {
	sweep(parent, prefix)
	dir, err := os.MkdirTemp(parent, prefix)
	if err != nil {
		return nil, store.WriteFailed(parent, err)
	}
	c, err := claimFolder(dir)
	if err != nil {
		return nil, errors.Join(store.WriteFailed(parent, err), os.RemoveAll(dir))
	}
	return c, nil
}

func sweep(parent, prefix string) {
	entries, _ := os.ReadDir(parent)
	for _, entry := range entries {
		dir := filepath.Join(parent, entry.Name())
		// A folder that names no holder is either not ours or just being made.
		if !entry.IsDir() || !strings.HasPrefix(entry.Name(), prefix) || holderOf(dir) == "" {
			continue
		}
		lock := flock.New(filepath.Join(dir, lockFile), flock.SetFlag(os.O_RDONLY))
		if free, _ := lock.TryLock(); free {
			_ = (&claim{dir, lock}).remove()
		}
	}
}

// moveTo renames the folder, lock and all. It fails if dir exists.
func (c *claim) moveTo(dir string) error {
	if err := os.Rename(c.dir, dir); err != nil {
		return err
	}
	c.dir = dir
	parent, err := os.Open(filepath.Dir(dir))
	if err == nil {
		// The rename has happened, so a folder that cannot be synced is no reason to report failure.
		_, _ = parent.Sync(), parent.Close()
	}
	return nil
}

func (c *claim) release() error { return c.lock.Unlock() }

func (c *claim) remove() error { return errors.Join(os.RemoveAll(c.dir), c.release()) }
