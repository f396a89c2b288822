package load

import (
	"archive/zip"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"scaup/internal/sys/folder"
	"scaup/internal/text/suggest"
	"scaup/internal/text/words"
)

const (
	// maxUnpackedBytes bounds what is written to the temporary folder for one file.
	maxUnpackedBytes = 4 << 30
	// Past largeBytes, an archive may unpack to maxPacking times its size. Real data packs far less tightly.
	largeBytes, maxPacking = 256 << 20, 200
)

var errTooLarge = errors.New("it is larger than the limit of 4 GB")

type limitedWriter struct {
	io.Writer
	left int64
}

func (w *limitedWriter) Write(data []byte) (int, error) {
	if w.left -= int64(len(data)); w.left < 0 {
		return 0, errTooLarge
	}
	return w.Writer.Write(data)
}

// tempFile makes a file that lasts as long as the load.
func (l *loader) tempFile(name string) (*os.File, error) {
	held, err := folder.Temp("", "load")
	if err != nil {
		return nil, err
	}
	out, err := os.Create(filepath.Join(held.Dir, name))
	l.cleanups = append(l.cleanups, func() { _, _ = out.Close(), held.Remove() })
	return out, err
}

// save copies input to a temporary file, and closes it.
func (l *loader) save(ctx context.Context, input io.ReadCloser) (*os.File, error) {
	defer func() { _ = input.Close() }()
	out, err := l.tempFile("data")
	if err != nil {
		return nil, err
	}
	defer context.AfterFunc(ctx, func() { _ = out.Close() })()
	_, err = io.Copy(&limitedWriter{out, maxUnpackedBytes}, input)
	return out, err
}

// openPlain opens the file's uncompressed bytes, for readers that seek. It lasts as long as the load.
func (l *loader) openPlain(ctx context.Context, f file) (plain *os.File, size int64, err error) {
	input, err := f.open()
	if err != nil {
		return nil, 0, unreadable(f.name, err)
	}
	if plain, ok := input.(*os.File); ok {
		l.cleanups = append(l.cleanups, func() { _ = plain.Close() })
		return plain, f.info.Size(), nil
	}
	if plain, err = l.save(ctx, input); err != nil {
		return nil, 0, cmp.Or(ctx.Err(), unreadable(f.name, err))
	}
	size, err = plain.Seek(0, io.SeekCurrent)
	return plain, size, err
}

// checkUnpacked goes by the sizes that the archive states, to which archive/zip holds it.
func (f file) checkUnpacked(members []*zip.File) error {
	var packed, size float64
	for _, m := range members {
		packed, size = packed+float64(m.CompressedSize64), size+float64(m.UncompressedSize64)
	}
	if size > maxUnpackedBytes || size > largeBytes && size > maxPacking*packed {
		return &refusal{f.name, fmt.Sprintf("it would unpack to %.1f GB, and the limit is 4 GB, or %d times its packed size past 256 MB", size/(1<<30), maxPacking),
			"If you trust it, unpack it yourself, or save the sheet as CSV, and load that."}
	}
	return nil
}

// unzip returns the one data file of a zip archive, or the one that is wanted.
func (l *loader) unzip(ctx context.Context, f file) (file, error) {
	input, size, err := l.openPlain(ctx, f)
	if err != nil {
		return f, err
	}
	archive, err := zip.NewReader(input, size)
	if err != nil {
		return f, unreadable(f.name, err)
	}
	if slices.ContainsFunc(archive.File, func(m *zip.File) bool { return m.Name == "[Content_Types].xml" || m.Name == "content.xml" }) {
		f.format = workbookFormat
		return f, nil
	}
	member, err := f.takeMember(archive.File)
	if err != nil {
		return f, err
	}
	if member.Flags&1 != 0 {
		return f, &refusal{f.name, "it has a password", "Unpack it, and load the file."}
	}
	if err := f.checkUnpacked([]*zip.File{member}); err != nil {
		return f, err
	}
	name := f.name + "/" + strings.ToValidUTF8(member.Name, "?")
	packed, err := member.Open()
	if err == nil {
		input, err = l.save(ctx, packed)
	}
	if err != nil {
		return f, cmp.Or(ctx.Err(), unreadable(name, err))
	}
	inner, err := inspect(input.Name(), name)
	if inner.part, inner.sheet = f.part, f.sheet; inner.format == zipFormat {
		inner.format = workbookFormat
	}
	return inner, err
}

// takeMember uses up --table if that names a member, or else --sheet, which is all that a model's load has.
func (f *file) takeMember(all []*zip.File) (*zip.File, error) {
	all = slices.DeleteFunc(slices.Clone(all), func(m *zip.File) bool {
		return m.FileInfo().IsDir() || strings.HasPrefix(m.Name, "__MACOSX/") || isHidden(path.Base(m.Name))
	})
	data := dataFiles(all)
	names := make([]string, len(data))
	for i, m := range data {
		names[i] = strings.ToValidUTF8(m.Name, "?")
	}
	wanted := &f.part
	if f.part == "" {
		wanted = &f.sheet
	}
	for _, shorten := range []func(string) string{path.Clean, path.Base, stem} {
		named := slices.DeleteFunc(slices.Clone(all), func(m *zip.File) bool { return !strings.EqualFold(compose(shorten(m.Name)), *wanted) })
		// A workbook is often named as its sheet is.
		if len(named) == 1 && (f.part != "" || len(data) > 1 || extension(f.sheet) != "") {
			*wanted = ""
			return named[0], nil
		}
	}
	switch i := find(names, f.part); {
	case len(data) == 0:
		return nil, &refusal{f.name, "it holds no data file", "It may hold " + formatNames + ". Name any other text file in it with --table."}
	case len(data) == 1 && f.part != "1" && extension(f.part) == "":
		return data[0], nil
	case i >= 0:
		f.part = ""
		return data[i], nil
	}
	return nil, pickOne(f.name, "file", f.part, names)
}

// dataFiles leaves out read-me files, and other text files that lie beside real data.
func dataFiles(all []*zip.File) []*zip.File {
	for _, extensions := range [][]string{dataExtensions, {".txt", ".dat", ""}} {
		data := slices.DeleteFunc(slices.Clone(all), func(m *zip.File) bool {
			name := strings.NewReplacer("_", "", "-", "", " ", "").Replace(strings.ToLower(stem(m.Name)))
			return !slices.Contains(extensions, extension(m.Name)) || strings.Contains(name, "readme") || name == "license" || name == "licence" || name == "datapackage"
		})
		if len(data) > 0 {
			return data
		}
	}
	return nil
}

// pickOne is the error for a file that holds several of something, none of which has been named.
func pickOne(file, noun, wanted string, names []string) error {
	if wanted != "" {
		return fmt.Errorf("%s has no %s %s.%s It holds: %s", file, noun, wanted, suggest.Hint(wanted, names), list(names))
	}
	return &refusal{file, fmt.Sprintf("it holds %d %ss: %s", len(names), noun, list(names)), "Pick one by name or position, such as --table " + words.Quote(names[0])}
}
