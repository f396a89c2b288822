package load

import (
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/klauspost/compress/zstd"

	"scaup/internal/data/load/workbook"
	"scaup/internal/data/remote/sqlite"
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
	sqliteFormat    format = "a SQLite database"
	zipFormat       format = "a zip archive"

	formatNames = "CSV, TSV, JSON, JSONL, Parquet, Arrow, xlsx, xls, ods or SQLite"
	maxFiles    = 10000
)

var dataExtensions = strings.Fields(".csv .tsv .tab .json .jsonl .ndjson .geojson .parquet .arrow .arrows .feather .xlsx .xlsm .xls .ods .sqlite .sqlite3 .db")

// file is one file to load.
type file struct {
	// name is what the user knows it by. The path differs for a download, or a member of an archive.
	name, path, extension string
	info                  fs.FileInfo
	format                format
	compression           string // gzip, zstd or ""
	head                  string // its first bytes, uncompressed
	// part and sheet are --table and --sheet, unless they have picked this file from a zip.
	part, sheet string
}

// findFiles takes a pattern as a link, as a file's name if there is such a file, and as a glob if not.
func (l *loader) findFiles(ctx context.Context, pattern string) (err error) {
	paths := []string{folder.ExpandTilde(pattern, os.Getenv)}
	if _, missing := os.Stat(paths[0]); strings.Contains(pattern, "://") && !IsLink(pattern) {
		return fmt.Errorf("%s is neither a local file nor an http or https link. Download it first", pattern)
	} else if missing != nil && !IsLink(pattern) && strings.ContainsAny(pattern, "*?[") {
		if paths, err = l.expandGlob(ctx, paths[0]); err != nil {
			return err
		}
	}
	for _, path := range paths {
		var f file
		if IsLink(pattern) {
			f, err = l.download(ctx, pattern)
		} else {
			f, err = inspect(path, path)
		}
		if f.part, f.sheet = l.settings.Part, l.settings.Sheet; err == nil && f.format == zipFormat {
			f, err = l.unzip(ctx, f)
		}
		if err != nil {
			return err
		}
		l.files = append(l.files, f)
	}
	return l.settings.checkUse(l.files)
}

// expandGlob asks DuckDB, so that a glob means what it does in SQL, ** included.
func (l *loader) expandGlob(ctx context.Context, pattern string) ([]string, error) {
	found, err := l.db.Query(ctx, "SELECT file FROM system.main.glob(?) ORDER BY file", pattern)
	if err != nil {
		return nil, err
	}
	var paths []string
	for _, row := range found.Cells {
		if !isHidden(filepath.Base(row[0].Text)) {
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

// isHidden is true of Excel's lock files and macOS's ._ files, which are not data.
func isHidden(name string) bool { return strings.HasPrefix(name, "~$") || strings.HasPrefix(name, ".") }

func searchedIn(path string) string {
	dir, err := os.Getwd()
	if err != nil || filepath.IsAbs(path) {
		return ""
	}
	return " in " + dir
}

func inspect(path, name string) (file, error) { return inspectAs(path, name, extension(name)) }

func inspectAs(path, name, extension string) (file, error) {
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
		return file{}, &refusal{name, "the file is empty", "Check the export that made it."}
	}
	f := file{name: name, path: path, extension: extension, info: info}
	err = f.readHead()
	for magic, compression := range map[string]string{"\x1f\x8b": "gzip", "\x28\xb5\x2f\xfd": "zstd"} {
		if f.compression == "" && strings.HasPrefix(f.head, magic) {
			f.compression = compression
			err = f.readHead()
		}
	}
	if err != nil {
		return file{}, unreadable(name, err)
	}
	f.format, err = f.findFormat()
	return f, err
}

func namesIn(dir string) (names []string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names
}

func (f *file) readHead() error {
	input, err := f.open()
	if err != nil {
		return err
	}
	defer func() { _ = input.Close() }()
	head, err := io.ReadAll(io.LimitReader(input, 64))
	f.head = string(head)
	return err
}

func uncompressedName(name string) string {
	if ext := path.Ext(name); strings.EqualFold(ext, ".gz") || strings.EqualFold(ext, ".zst") {
		return strings.TrimSuffix(name, ext)
	}
	return name
}

// extension is in lower case, and looks past .gz.
func extension(name string) string { return strings.ToLower(path.Ext(uncompressedName(name))) }

// stem is a file's name without its folder and extension.
func stem(name string) string {
	name = path.Base(uncompressedName(name))
	return strings.TrimSuffix(name, path.Ext(name))
}

// findFormat trusts a binary format's signature before the file's name.
func (f file) findFormat() (format, error) {
	starts := func(signature string) bool { return strings.HasPrefix(f.head, signature) }
	is := func(extensions string) bool { return slices.Contains(strings.Fields(extensions), f.extension) }
	text := strings.ToLower(strings.TrimLeft(f.head, "\ufeff \t\r\n"))
	switch {
	case starts(sqlite.Magic):
		return sqliteFormat, nil
	case is(".duckdb"), strings.Index(f.head, "DUCK") == 8 && strings.Contains(f.head, "\x00"):
		return "", &refusal{f.name, "this is a DuckDB database", "Open it with ATTACH."}
	case is(".numbers .xlsb .bz2 .xz .7z .rar .tar .tgz .pdf"):
		return "", &refusal{f.name, f.extension + " files are not read", "Use " + formatNames + ", plain or in zip, gzip or zstd."}
	case slices.ContainsFunc([]string{"<!doctype", "<html", "<?xml", "<table", "<meta", "<head"}, func(tag string) bool { return strings.HasPrefix(text, tag) }) && !is(".parquet"):
		return "", &refusal{f.name, "this is a web page or XML, not a data file", "Use the link to the file itself, or open it in a spreadsheet program and save it as .xlsx."}
	case starts(workbook.OLEMagic), is(".xlsx .xlsm .ods"):
		return workbookFormat, nil
	case starts("PK\x03\x04"), is(".zip"):
		return zipFormat, nil
	case is(".parquet") && !starts("PAR"):
		return "", &refusal{f.name, "this is not a Parquet file", "Check the export or download that made it."}
	case is(".sqlite .sqlite3"):
		return "", &refusal{f.name, "this is not a SQLite database, or it is encrypted", "Check the export or download that made it."}
	case starts("PAR1\x15"), is(".parquet"):
		return parquetFormat, nil
	case starts("ARROW1\x00"), starts("\xff\xff\xff\xff"), is(".arrow .arrows .feather"):
		return arrowFormat, nil
	case is(".json .jsonl .ndjson .geojson"), starts(`{"`), starts(`[{`):
		return jsonFormat, nil
	}
	return delimitedFormat, nil
}

func (f file) usualDelimiter() string {
	if f.extension == ".tsv" || f.extension == ".tab" {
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
	if err != nil || f.compression == "" {
		return raw, err
	}
	var plain io.Reader
	if f.compression == "gzip" {
		plain, err = gzip.NewReader(raw)
	} else {
		plain, err = zstd.NewReader(raw, zstd.WithDecoderConcurrency(1)) // which starts no goroutine, and so needs no Close
	}
	if err != nil {
		return nil, errors.Join(err, raw.Close())
	}
	return readCloser{plain, raw}, nil
}

// changed reports whether the file has been written since it was found.
func (f file) changed() bool {
	now, err := os.Stat(f.path)
	return err != nil || now.Size() != f.info.Size() || !now.ModTime().Equal(f.info.ModTime())
}

func unreadable(name string, err error) error {
	return &refusal{name, "it cannot be read (" + err.Error() + ")", "Check that it is whole and that you may read it."}
}

// LooksLikeFile reports whether name is a link, a file that exists, or a path or glob with the extension of a data file.
func LooksLikeFile(name string) bool {
	if strings.Contains(name, "://") || extension(name) == ".duckdb" {
		return IsLink(name)
	}
	info, err := os.Stat(folder.ExpandTilde(name, os.Getenv))
	return err == nil && info.Mode().IsRegular() || slices.Contains(dataExtensions, extension(name)) || extension(name) == ".zip"
}
