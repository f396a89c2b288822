package store

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

const (
	lockPoll    = 5 * time.Millisecond
	lockTimeout = time.Minute
)

// UpdateShared applies change to a file that many processes write. Readers need no lock.
func UpdateShared[T any](ctx context.Context, path string, change func(*T) error) error {
	if err := os.MkdirAll(filepath.Dir(path), DirMode); err != nil {
		return WriteFailed(path, err)
	}
	ctx, cancel := context.WithTimeout(ctx, lockTimeout)
	defer cancel()
	lock := flock.New(path+".lock", flock.SetPermissions(FileMode))
	if _, err := lock.TryLockContext(ctx, lockPoll); err != nil {
		return fmt.Errorf("cannot lock %s: %w", path, err)
	}
	defer func() { _ = lock.Unlock() }()

	value, err := Read[T](path)
	if err != nil {
		return err
	}
	if err := change(&value); err != nil {
		return err
	}
	return Write(path, value)
}
