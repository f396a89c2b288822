// Package archive reads ZIP files from strangers, and writes ones that it would read.
package archive

import (
	"archive/zip"
	"compress/flate"
	"context"
	"fmt"
	"io"
	"io/fs"
	"path"
	"strings"

	"scaup/internal/session/store"
	"scaup/internal/sys/folder"
)

const (
	maxEntries    = 100_000
	maxDepth      = 64
	maxTotalBytes = 64 << 30
	// An almost empty database packs a thousand to one, so the ratio counts only past a size.
	maxRatio       = 200
	ratioFromBytes = 256 << 20
)

// Open checks every entry's path and size before any is unpacked. archive/zip then fails an entry
// that grows past its stated size. The files stop being readable when ctx ends.
func Open(ctx context.Context, r io.ReaderAt, size int64) (*zip.Reader, error) {
	z, err := zip.NewReader(cancellable{ctx, r}, size)
	if err != nil {
		return nil, fmt.Errorf("it is not a whole ZIP archive (%w)", err)
	}
	if len(z.File) > maxEntries {
		return nil, fmt.Errorf("it has %d entries, and the limit is %d", len(z.File), maxEntries)
	}
	var total uint64
	for _, file := range z.File {
		if total += min(file.UncompressedSize64, maxTotalBytes+1); total > maxTotalBytes {
			return nil, fmt.Errorf("it unpacks to more than the limit of %d GB", maxTotalBytes>>30)
		}
	}
	if total > ratioFromBytes && total/maxRatio > uint64(size) {
		return nil, fmt.Errorf("it unpacks to %d MB, more than %d times its size", total>>20, maxRatio)
	}
	return z, checkPaths(z.File)
}

func checkPaths(files []*zip.File) error {
	isFile := map[string]bool{}
	for _, file := range files {
		name := strings.TrimSuffix(file.Name, "/")
		switch {
		case !fs.ValidPath(name) || name == "." || strings.ContainsAny(name, "\\\x00") || strings.HasPrefix(name[1:], ":"):
			return fmt.Errorf("the path %q could lead outside the session", file.Name)
		case strings.Count(name, "/") > maxDepth:
			return fmt.Errorf("a path lies more than %d folders deep", maxDepth)
		case file.Mode().IsDir():
			continue
		case !file.Mode().IsRegular():
			return fmt.Errorf("%q is a link or a special file", name)
		case isFile[name]:
			return fmt.Errorf("%q is there twice", name)
		}
		isFile[name] = true
	}
	for name := range isFile {
		for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
			if isFile[dir] {
				return fmt.Errorf("%q is both a file and a folder", dir)
			}
		}
	}
	return nil
}

type cancellable struct {
	ctx context.Context
	io.ReaderAt
}

func (c cancellable) ReadAt(p []byte, offset int64) (int, error) {
	if err := c.ctx.Err(); err != nil {
		return 0, err
	}
	return c.ReaderAt.ReadAt(p, offset)
}

type cancellableWriter struct {
	ctx context.Context
	io.Writer
}

func (c cancellableWriter) Write(p []byte) (int, error) {
	if err := c.ctx.Err(); err != nil {
		return 0, err
	}
	return c.Writer.Write(p)
}

// Write packs the named files into a ZIP at target, all or nothing, and returns its size.
func Write(ctx context.Context, target string, from fs.FS, names []string) (int64, error) {
	file, err := folder.NewDraft(target, store.FileMode)
	if err != nil {
		return 0, store.WriteFailed(target, err)
	}
	defer file.Discard()

	z := zip.NewWriter(cancellableWriter{ctx, file})
	// DuckDB has compressed the bulk already, so more effort would buy little.
	z.RegisterCompressor(zip.Deflate, func(w io.Writer) (io.WriteCloser, error) { return flate.NewWriter(w, flate.BestSpeed) })
	for _, name := range names {
		if err := add(z, from, name); err != nil {
			return 0, store.WriteFailed(target, err)
		}
	}
	if err := z.Close(); err != nil {
		return 0, store.WriteFailed(target, err)
	}
	size, err := file.Seek(0, io.SeekCurrent)
	if err == nil {
		_, err = Open(ctx, file, size)
	}
	if err != nil {
		return 0, fmt.Errorf("%s was not written, because it could not be imported: %w", target, err)
	}
	if err := file.Publish(); err != nil {
		return 0, store.WriteFailed(target, err)
	}
	return size, nil
}

func add(z *zip.Writer, from fs.FS, name string) error {
	source, err := from.Open(name)
	if err != nil {
		return err
	}
	defer func() { _ = source.Close() }()
	info, err := source.Stat()
	if err != nil {
		return err
	}
	header := &zip.FileHeader{Name: name, Method: zip.Deflate, Modified: info.ModTime()}
	header.SetMode(store.FileMode)
	entry, err := z.CreateHeader(header)
	if err != nil {
		return err
	}
	_, err = io.Copy(entry, source)
	return err
}
