package sandbox

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"scaup/internal/data/export"
	"scaup/internal/data/load"
	"scaup/internal/sys/folder"
)

// maxLoadBytes keeps a sparse file, which costs a script nothing, from filling the disk when it is copied.
const maxLoadBytes = 8 << 30

// Local turns a path as a script would write it into one inside the work folder.
func Local(path string) (string, error) {
	name := filepath.Clean(strings.TrimPrefix(path, WorkPath+"/"))
	if !filepath.IsLocal(name) || name == "." {
		return "", fmt.Errorf("%q is not a file in %s. Give a path such as data.csv", path, WorkPath)
	}
	return name, nil
}

// Write makes a file in the work folder, at a path as a script would write it.
func (s *Sandbox) Write(path string, content io.Reader) error {
	name, err := Local(path)
	if err != nil {
		return err
	}
	return s.Session.WriteWork(name, content)
}

// Export writes the rows of a query into the work folder. The caller guards a model's query.
func (s *Sandbox) Export(ctx context.Context, query, path string) (exported export.Written, err error) {
	_, err = withCopy(path, func(_, copied string) error {
		// A script reads this file, so text such as =1+1 gets no protecting apostrophe.
		if exported, err = export.File(ctx, s.Session.DB, query, copied, export.Options{Formulas: true}); err != nil {
			return err
		}
		file, err := os.Open(copied)
		if err != nil {
			return err
		}
		return errors.Join(s.Write(path, file), file.Close())
	})
	return exported, err
}

// Load reads a file of the work folder into a table.
func (s *Sandbox) Load(ctx context.Context, path string, options load.Options) (report *load.Report, err error) {
	inside, err := withCopy(path, func(name, copied string) error {
		if err := s.copyOut(ctx, name, copied); err != nil {
			return err
		}
		options.Origin = filepath.Join(WorkPath, name)
		if report, err = load.Load(ctx, s.Session.DB, copied, options); err != nil && strings.Contains(err.Error(), " --") {
			return fmt.Errorf("%w\nA load from the sandbox takes no flags, so have the script write the file another way", err)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	report.Files = []string{inside}
	return report, nil
}

// withCopy calls use with a private path in place of one in the work folder, where DuckDB would follow a script's links.
// It returns the path as a script knows it, which its errors name too.
func withCopy(path string, use func(name, copied string) error) (inside string, err error) {
	name, err := Local(path)
	if err != nil {
		return "", err
	}
	held, err := folder.Temp("", "copy")
	if err != nil {
		return "", err
	}
	defer func() { _ = held.Remove() }()
	inside, copied := filepath.Join(WorkPath, name), filepath.Join(held.Dir, "copy."+filepath.Base(name))
	if err = use(name, copied); err != nil && strings.Contains(err.Error(), copied) {
		err = errors.New(strings.ReplaceAll(err.Error(), copied, inside))
	}
	return inside, err
}

func (s *Sandbox) copyOut(ctx context.Context, name, target string) error {
	root, err := s.Session.WorkRoot()
	if err != nil {
		return err
	}
	// Opening a pipe would block.
	switch info, err := root.Stat(name); {
	case errors.Is(err, fs.ErrNotExist):
		return fmt.Errorf("there is no file %s in %s", name, WorkPath)
	case err != nil:
		return err
	case !info.Mode().IsRegular():
		return fmt.Errorf("%s is not a regular file", name)
	case info.Size() > maxLoadBytes:
		return fmt.Errorf("%s is larger than the %d GiB that may be loaded from the sandbox", name, maxLoadBytes>>30)
	}
	source, err := root.Open(name)
	if err != nil {
		return err
	}
	defer func() { _ = source.Close() }()
	defer context.AfterFunc(ctx, func() { _ = source.Close() })()
	file, err := os.Create(target)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, io.LimitReader(source, maxLoadBytes))
	return errors.Join(ctx.Err(), err, file.Close())
}
