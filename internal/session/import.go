package session

import (
	"archive/zip"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"scaup/internal/session/archive"
	"scaup/internal/session/memory"
	"scaup/internal/session/store"
	"scaup/internal/sys/folder"
)

// maxStoreBytes bounds each file of an archive that is read into memory.
const maxStoreBytes = 256 << 20

// Imported describes the session that an archive became.
type Imported struct {
	Name    string
	Private bool
	Notes   []string
}

// Import makes a durable session of a .scaup or .shellagent archive, and does not open it. An empty
// name means the one in the archive, or else the file's.
func (h Home) Import(ctx context.Context, path, name string) (Imported, error) {
	result, err := h.importFile(ctx, path, name)
	if err != nil {
		return result, fmt.Errorf("%s was not imported: %w", path, err)
	}
	h.auditSession(result.Name, "imported")
	return result, nil
}

func (h Home) importFile(ctx context.Context, path, name string) (Imported, error) {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return Imported{}, errors.New("there is no such file")
	}
	file, err := os.Open(path)
	if err != nil {
		return Imported{}, err
	}
	defer func() { _ = file.Close() }()
	z, err := archive.Open(ctx, file, info.Size())
	if err != nil {
		return Imported{}, err
	}
	format, err := readManifest(z)
	if err != nil {
		return Imported{}, err
	}
	result := Imported{Name: cmp.Or(name, format.name, strings.TrimSuffix(info.Name(), filepath.Ext(path)))}
	if _, err := h.dirForNew(result.Name); err != nil {
		return result, fmt.Errorf("%w: %%session import FILE as NAME", err)
	}
	held, err := h.create(result.Name, func(dir string) error { return h.unpack(ctx, z, format, dir, &result) })
	if err != nil {
		return result, err
	}
	return result, held.Release()
}

// archiveFormat is how to read one kind of archive.
type archiveFormat struct {
	name string
	// restore fills dir, and returns a session that holds the stores but no database.
	restore func(h Home, z *zip.Reader, dir string) (*Session, error)
}

func readManifest(z *zip.Reader) (archiveFormat, error) {
	for _, file := range z.File {
		limit := uint64(maxStoreBytes)
		if strings.HasPrefix(file.Name, objectsDir+"/") {
			limit = maxObjectBytes
		}
		if file.UncompressedSize64 > limit && !strings.HasPrefix(file.Name, workDir+"/") && filepath.Ext(file.Name) != ".duckdb" {
			return archiveFormat{}, fmt.Errorf("%s is larger than its limit of %d MB", file.Name, limit>>20)
		}
	}
	text, err := fs.ReadFile(z, manifestFile)
	if err != nil {
		return archiveFormat{}, fmt.Errorf("it is neither a .scaup nor a .shellagent archive (%w)", err)
	}
	var foreign shellAgentManifest
	if json.Unmarshal(text, &foreign) == nil && foreign.SchemaVersion != 0 {
		return archiveFormat{restore: foreign.restore}, store.CheckVersion("it", foreign.SchemaVersion)
	}
	m, err := store.Decode[manifest]("its manifest", text)
	return archiveFormat{m.Name, restoreScaup}, err
}

func (h Home) unpack(ctx context.Context, z *zip.Reader, format archiveFormat, dir string, result *Imported) error {
	s, err := format.restore(h, z, dir)
	if err != nil {
		return err
	}
	// Anyone may have written the archive, so its profile and its list of imported views are ignored.
	m := s.meta.Get()
	m.Profile, m.Title, result.Private = "", titleOf(m.Title), m.Private
	if m.ImportedViews, result.Notes, err = vetDatabase(ctx, filepath.Join(dir, databaseFile)); err != nil {
		return err
	}
	return s.writeStores(dir, m)
}

// restoreScaup takes only the files that a session has. Others, such as a log for DuckDB to replay, stay out.
func restoreScaup(h Home, z *zip.Reader, dir string) (*Session, error) {
	for _, name := range []string{metaFile, recordFile, findingsFile, objectsFile, memory.File, databaseFile} {
		if err := copyFile(z, name, filepath.Join(dir, name)); err != nil {
			return nil, fmt.Errorf("unpacking %s: %w", name, err)
		}
	}
	s := h.blank()
	if err := s.loadStores(dir); err != nil {
		return nil, errors.New(strings.ReplaceAll(err.Error(), dir+"/", "its "))
	}
	s.held = &folder.Held{Dir: dir}
	for _, o := range s.Objects() {
		name := objectsDir + "/" + o.ID
		if err := copyFile(z, name, filepath.Join(dir, name)); err != nil {
			return nil, fmt.Errorf("unpacking %s: %w", name, err)
		}
		_, data, err := s.ReadObject(o.ID)
		if err != nil || describeObject(o.Name, o.Kind, data).MIME != o.MIME {
			return nil, fmt.Errorf("the object %s is not what %s says it is", o.ID, objectsFile)
		}
	}
	return s, restoreWork(z, dir)
}

func restoreWork(z *zip.Reader, dir string) error {
	for _, file := range z.File {
		if !strings.HasPrefix(file.Name, workDir+"/") || file.Mode().IsDir() {
			continue
		}
		if err := copyFile(z, file.Name, filepath.Join(dir, file.Name)); err != nil {
			return fmt.Errorf("unpacking %s: %w", file.Name, err)
		}
	}
	return nil
}
