package load

import (
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"scaup/internal/duck"
	"scaup/internal/sys/folder"
	"scaup/internal/text/suggest"
)

type format string

const (
	delimitedFormat format = "delimited text"
	jsonFormat      format = "JSON"
	workbookFormat  format = "a workbook"
	parquetFormat   format = "Parquet"
	arrowFormat     format = "Arrow"
)

const maxFiles = 10000

// file is one file to load.
type file struct {
	path    string
	info    fs.FileInfo
	format  format
	gzipped bool
	head    string // its first bytes, unzipped
}

// findFiles takes a pattern as a file's name if there is such a file, and as a glob if not.
func findFiles(ctx context.Context, db *duck.DB, pattern string) ([]file, error) {
	path, err := localPath(pattern)
	if err != nil {
		return nil, err
	}
	paths := []string{path}
	if _, err := os.Stat(path); err != nil && strings.ContainsAny(path, "*?[") {
		if paths, err = expandGlob(ctx, db, path); err != nil {
			return nil, err
		}
	}
	files := make([]file, len(paths))
	for i, path := range paths {
		if files[i], err = inspect(path); err != nil {
			return nil, err
		}
	}
	return files, nil
}

func localPath(path string) (string, error) {
	if strings.Contains(path, "://") {
		return "", fmt.Errorf("%s is not a local file. Use DuckDB's own FROM or COPY for an address", path)
	}
	return folder.ExpandTilde(path, os.Getenv), nil
}

// expandGlob asks DuckDB, so that a glob means what it does in SQL, ** included.
func expandGlob(ctx context.Context, db *duck.DB, pattern string) ([]string, error) {
	found, err := db.Query(ctx, "SELECT file FROM system.main.glob(?) ORDER BY file", pattern)
	if err != nil {
		return nil, err
	}
	var paths []string
	for _, row := range found.Cells {
		// Excel's lock files and macOS's ._ files are not data, and a shell would pass over the second too.
		if name := filepath.Base(row[0].Text); !strings.HasPrefix(name, "~$") && !strings.HasPrefix(name, ".") {
			paths = append(paths, filepath.Clean(row[0].Text))
		}
	}
	switch {
	case len(paths) == 0:
		return nil, fmt.Errorf("no file matches %s%s", pattern, searchedIn(pattern))
	case len(paths) > maxFiles:
		return nil, fmt.Errorf("%s matches %d files, and the limit is %d. Narrow the pattern", pattern, len(paths), maxFiles)
	}
	return paths, nil
}

func searchedIn(path string) string {
	dir, err := os.Getwd()
	if err != nil || filepath.IsAbs(path) {
		return ""
	}
	return " in " + dir
}

func inspect(path string) (file, error) {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return file{}, fmt.Errorf("there is no file %s%s.%s", path, searchedIn(path), suggest.Hint(filepath.Base(path), namesIn(filepath.Dir(path))))
	case err != nil:
		return file{}, err
	case info.IsDir():
		return file{}, fmt.Errorf("%s is a folder. Name its files with a glob, such as %s", path, filepath.Join(path, "*.csv"))
	case !info.Mode().IsRegular():
		return file{}, fmt.Errorf("%s is a pipe or a device, which cannot be read twice. Save it to a file first", path)
	case info.Size() == 0:
		return file{}, &refusal{path, "the file is empty", "Check the export that made it."}
	}
	f := file{path: path, info: info}
	if err = f.readHead(); err == nil && strings.HasPrefix(f.head, "\x1f\x8b") {
		f.gzipped = true
		err = f.readHead()
	}
	if err != nil {
		return file{}, unreadable(path, err)
	}
	f.format, err = f.findFormat()
	return f, err
}

func namesIn(dir string) []string {
	entries, _ := os.ReadDir(dir)
	names := make([]string, len(entries))
	for i, entry := range entries {
		names[i] = entry.Name()
	}
	return names
}

func (f *file) readHead() error {
	input, err := f.open()
	if err != nil {
		return err
	}
	defer func() { _ = input.Close() }()
	head, err := io.ReadAll(io.LimitReader(input, 8))
	f.head = string(head)
	return err
}

// extension is in lower case, and looks past .gz.
func extension(path string) string {
	return filepath.Ext(strings.TrimSuffix(strings.ToLower(path), ".gz"))
}

// findFormat trusts a binary format's signature before the file's name.
func (f file) findFormat() (format, error) {
	starts := func(signature string) bool { return strings.HasPrefix(f.head, signature) }
	switch ext := extension(f.path); {
	case ext == ".zip", ext == ".ods", ext == ".numbers", ext == ".xlsb", ext == ".zst", ext == ".bz2", ext == ".xz", ext == ".duckdb", ext == ".sqlite", ext == ".pdf":
		return "", &refusal{f.path, ext + " files are not read", "Use CSV, TSV, JSON, JSONL, Parquet, Arrow or xlsx, plain or in gzip."}
	case starts("\xd0\xcf\x11\xe0"):
		return "", &refusal{f.path, "this is an old .xls workbook, or one with a password", "Save it as .xlsx with no password."}
	case starts("PK\x03\x04"), ext == ".xlsx", ext == ".xlsm":
		return workbookFormat, nil
	case ext == ".parquet" && !starts("PAR"):
		return "", &refusal{f.path, "this is not a Parquet file", "Check the export or download that made it."}
	case starts("PAR1\x15"), ext == ".parquet":
		return parquetFormat, nil
	case starts("ARROW1\x00"), starts("\xff\xff\xff\xff"), ext == ".arrow", ext == ".arrows", ext == ".feather":
		return arrowFormat, nil
	case ext == ".json", ext == ".jsonl", ext == ".ndjson", ext == ".geojson", starts(`{"`), starts(`[{`):
		return jsonFormat, nil
	}
	return delimitedFormat, nil
}

func (f file) usualDelimiter() string {
	if ext := extension(f.path); ext == ".tsv" || ext == ".tab" {
		return "\t"
	}
	return ","
}

type readCloser struct {
	io.Reader
	io.Closer
}

func (f file) open() (io.ReadCloser, error) {
	raw, err := os.Open(f.path)
	if err != nil || !f.gzipped {
		return raw, err
	}
	unzipped, err := gzip.NewReader(raw)
	if err != nil {
		return nil, errors.Join(err, raw.Close())
	}
	return readCloser{unzipped, raw}, nil
}

// openText decodes by the file's byte-order mark, or else by the named encoding. With neither, the bytes pass as they are.
func (f file) openText(named encoding.Encoding) (io.ReadCloser, error) {
	input, err := f.open()
	if err != nil {
		return nil, unreadable(f.path, err)
	}
	if named == nil {
		named = encoding.Nop
	}
	return readCloser{transform.NewReader(input, unicode.BOMOverride(named.NewDecoder())), input}, nil
}

// changed reports whether the file has been written since it was found.
func (f file) changed() bool {
	now, err := os.Stat(f.path)
	return err != nil || now.Size() != f.info.Size() || !now.ModTime().Equal(f.info.ModTime())
}

func unreadable(path string, err error) error {
	return &refusal{path, "it cannot be read (" + err.Error() + ")", "Check that it is whole and that you may read it."}
}
