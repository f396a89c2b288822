package session

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"scaup/internal/session/archive"
	"scaup/internal/session/store"
	"scaup/internal/sys/folder"
)

// extension ends the name of an archive.
const extension = ".scaup"

const manifestFile = "manifest.json"

// manifest is an archive's first file. The rest is a copy of the session's folder.
type manifest struct {
	Format   string    `json:"format"`
	Name     string    `json:"name,omitempty"`
	Exported time.Time `json:"exported"`
}

// Export writes the session as one archive, all or nothing. It returns the size, and remarks for the user.
func (s *Session) Export(ctx context.Context, path string) (size int64, notes []string, err error) {
	if filepath.Ext(path) != extension {
		// A mistyped name must not replace a notebook or a data file.
		return 0, nil, fmt.Errorf("an archive's name ends in %s, as in %s", extension, path+extension)
	}
	if err := s.Memory.Wait(ctx); err != nil {
		return 0, nil, err
	}
	staged, err := folder.Temp("", "export")
	if err != nil {
		return 0, nil, err
	}
	defer func() { err = errors.Join(err, staged.Remove()) }()

	m := s.meta.Get()
	m.Profile = "" // it names a part of this machine's config
	if err = s.copyTo(ctx, staged.Dir, m); err == nil {
		err = checkImportable(ctx, filepath.Join(staged.Dir, databaseFile))
	}
	if err != nil {
		return 0, nil, fmt.Errorf("%s was not written: %w", path, err)
	}
	if err := store.Write(filepath.Join(staged.Dir, manifestFile), manifest{"scaup", s.Name(), now()}); err != nil {
		return 0, nil, err
	}
	contents, names := os.DirFS(staged.Dir), []string{manifestFile}
	err = fs.WalkDir(contents, ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && name != manifestFile && name != folder.LockFile {
			names = append(names, name)
		}
		return err
	})
	if err != nil {
		return 0, nil, err
	}
	if size, err = archive.Write(ctx, path, contents, names); err != nil {
		return 0, nil, err
	}
	s.home.auditSession(s.Name(), "exported")
	return size, s.LeftBehind(ctx), nil
}
