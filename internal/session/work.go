package session

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"scaup/internal/session/store"
	"scaup/internal/sys/folder"
)

// subfolder returns a folder inside the session's. An ephemeral session gets a temporary one on first use.
func (s *Session) subfolder(name string) (string, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.held == nil {
		held, err := folder.Temp("", "session")
		if err != nil {
			return "", err
		}
		s.held = held
	}
	dir := filepath.Join(s.held.Dir, name)
	if err := os.MkdirAll(dir, store.DirMode); err != nil {
		return "", store.WriteFailed(dir, err)
	}
	return dir, nil
}

// WorkDir returns the folder for the files that tools make. Saving or renaming the session moves it, so ask each time.
func (s *Session) WorkDir() (string, error) { return s.subfolder(workDir) }

// WorkRoot confines paths to the work folder. The session closes it.
func (s *Session) WorkRoot() (*os.Root, error) {
	dir, err := s.WorkDir()
	if err != nil {
		return nil, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.root == nil {
		s.root, err = os.OpenRoot(dir)
	}
	return s.root, err
}

// WriteWork makes a file in the work folder, with the folders that lead to it. It replaces a link or a pipe of that name.
func (s *Session) WriteWork(name string, content io.Reader) error {
	root, err := s.WorkRoot()
	if err != nil {
		return err
	}
	if err := root.MkdirAll(filepath.Dir(name), store.DirMode); err != nil {
		return err
	}
	if err := root.Remove(name); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	file, err := root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, store.FileMode)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, content)
	return errors.Join(err, file.Close())
}

func (s *Session) closeRoot() {
	if s.root != nil {
		_ = s.root.Close()
		s.root = nil
	}
}

// File describes a file of the work folder.
type File struct {
	Path     string
	Size     int64
	Modified time.Time
	// Regular is false for links, pipes and the like, which are never saved or exported.
	Regular bool
}

// Files lists the work folder and all below it, by path.
func (s *Session) Files() ([]File, error) {
	if s.Dir() == "" {
		return nil, nil
	}
	root, err := s.WorkRoot()
	if err != nil {
		return nil, err
	}
	var files []File
	err = fs.WalkDir(root.FS(), ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		info, err := entry.Info()
		if err == nil {
			files = append(files, File{path, info.Size(), info.ModTime(), info.Mode().IsRegular()})
		}
		return err
	})
	return files, err
}

// copyWork copies the regular files of the work folder into dir. A link could lead to any file of the user's.
func (s *Session) copyWork(dir string) error {
	files, err := s.Files()
	if err != nil {
		return err
	}
	for _, file := range files {
		if !file.Regular {
			continue
		}
		if err := copyFile(s.root.FS(), file.Path, filepath.Join(dir, file.Path)); err != nil {
			return err
		}
	}
	return nil
}

// copyFile makes a new file at target, with the folders that lead to it.
func copyFile(from fs.FS, name, target string) error {
	source, err := from.Open(name)
	if err != nil {
		return err
	}
	defer func() { _ = source.Close() }()
	if err := os.MkdirAll(filepath.Dir(target), store.DirMode); err != nil {
		return err
	}
	file, err := os.OpenFile(target, os.O_WRONLY|os.O_CREATE|os.O_EXCL, store.FileMode)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, source)
	return errors.Join(err, file.Sync(), file.Close())
}
