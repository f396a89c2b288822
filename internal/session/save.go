package session

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"scaup/internal/session/dbfile"
	"scaup/internal/sys/folder"
)

var errInTransaction = errors.New("a transaction is open. COMMIT or ROLLBACK first")

// Save makes the session durable under a new name and carries on in it. If it was durable already,
// the old session stays as it is now.
func (s *Session) Save(ctx context.Context, name string) error {
	defer s.Memory.Pause()()
	held, err := s.home.create(name, func(dir string) error {
		if err := s.copyTo(ctx, dir, s.meta.Get()); err != nil {
			return err
		}
		return s.writeLineage(dir)
	})
	if err != nil {
		return fmt.Errorf("the session was not saved: %w", err)
	}
	if err := s.continueIn(context.WithoutCancel(ctx), name, held); err != nil {
		return errors.Join(err, held.Release())
	}
	s.home.auditSession(name, "saved")
	return nil
}

// continueIn moves the session to a folder that holds all that the session does.
func (s *Session) continueIn(ctx context.Context, name string, held *folder.Held) error {
	if err := s.mount(ctx, held.Dir); err != nil {
		return err
	}
	return errors.Join(s.Memory.MoveTo(held.Dir), s.loadStores(held.Dir), s.switchFolder(name, held))
}

// copyTo writes the whole session into an empty folder.
func (s *Session) copyTo(ctx context.Context, dir string, m meta) error {
	if s.DB.InTransaction() {
		return errInTransaction
	}
	if err := s.writeStores(dir, m); err != nil {
		return err
	}
	for _, o := range s.Objects() {
		name := objectsDir + "/" + o.ID
		if err := copyFile(os.DirFS(s.Dir()), name, filepath.Join(dir, name)); err != nil {
			return err
		}
	}
	if err := s.copyWork(filepath.Join(dir, workDir)); err != nil {
		return err
	}
	return dbfile.Write(ctx, s.DB, filepath.Join(dir, databaseFile), openScratch)
}

// Rename renames a durable session: this one, or one that no kernel has open.
func (s *Session) Rename(ctx context.Context, old, name string) error {
	dir, err := s.home.dirForNew(name)
	if err != nil {
		return err
	}
	if old != "" && old == s.Name() {
		err = s.move(context.WithoutCancel(ctx), dir)
	} else {
		var held *folder.Held
		if held, err = s.home.holdByName(old); err == nil {
			err = errors.Join(held.MoveTo(dir), held.Release())
		}
	}
	if err == nil {
		s.home.auditSession(old, "renamed-from")
		s.home.auditSession(name, "renamed-to")
	}
	return err
}

// move lets go of the database file first, since DuckDB finds its log by the path that it was opened with.
func (s *Session) move(ctx context.Context, dir string) error {
	if s.DB.InTransaction() {
		return errInTransaction
	}
	defer s.Memory.Pause()()
	if err := s.DB.Mount(ctx, ""); err != nil {
		return err
	}
	err := s.held.MoveTo(dir)
	if failure := s.continueIn(ctx, filepath.Base(s.held.Dir), s.held); failure != nil {
		// Later cells must not seem durable while they write to the empty database in memory.
		return errors.Join(err, fmt.Errorf("%w. Restart the kernel and open the session again", failure), s.DB.Close())
	}
	return err
}
