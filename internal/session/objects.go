package session

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"scaup/internal/session/store"
	"scaup/internal/sys/textfile"
)

// Kinds say how an object came to be.
const (
	KindAttachment = "attachment"
	KindReport     = "report"
	KindFile       = "file"
)

const (
	objectPrefix   = "o"
	maxObjectBytes = 32 << 20
	binaryMIME     = "application/octet-stream"
)

// Object describes a stored document or image.
type Object struct {
	ID      string    `json:"id"`
	Name    string    `json:"name"`
	Kind    string    `json:"kind"`
	MIME    string    `json:"mime"`
	Size    int64     `json:"size"`
	Lines   int       `json:"lines,omitempty"`
	SHA256  string    `json:"sha256"`
	Created time.Time `json:"created"`
}

// Key implements store.Keyed.
func (o Object) Key() string { return o.ID }

// IsText reports whether the object is UTF-8 text.
func (o Object) IsText() bool { return strings.HasPrefix(o.MIME, "text/") }

// IsImage reports whether the object is a PNG, JPEG, GIF or WebP image.
func (o Object) IsImage() bool { return isImage(o.MIME) }

func isImage(mime string) bool {
	return slices.Contains([]string{"image/png", "image/jpeg", "image/gif", "image/webp"}, mime)
}

// describeObject takes the type from the content, since a name may lie.
func describeObject(name, kind string, data []byte) Object {
	o := Object{Name: name, Kind: kind, MIME: http.DetectContentType(data), Size: int64(len(data)), SHA256: digest(data), Created: now()}
	switch ext := strings.ToLower(filepath.Ext(name)); {
	case o.IsImage():
		return o
	case !utf8.Valid(data) || bytes.IndexByte(data, 0) >= 0 || o.MIME == "application/pdf":
		o.MIME = binaryMIME
		return o
	case kind == KindReport || ext == ".md" || ext == ".markdown":
		o.MIME = "text/markdown"
	default:
		o.MIME = "text/plain"
	}
	for range bytes.Lines(data) {
		o.Lines++
	}
	return o
}

func digest(data []byte) string { return fmt.Sprintf("%x", sha256.Sum256(data)) }

// AddObject stores data. The same name with the same content gives the object that is there, so a cell can be rerun.
func (s *Session) AddObject(name, kind string, data []byte) (Object, error) {
	if len(data) > maxObjectBytes {
		return Object{}, tooLarge(name)
	}
	dir, err := s.subfolder(objectsDir)
	if err != nil {
		return Object{}, err
	}
	o := describeObject(name, kind, data)
	err = s.objects.Update(func(list *store.List[Object]) error {
		if i := slices.IndexFunc(list.Items, func(old Object) bool { return old.Name == name && old.SHA256 == o.SHA256 }); i >= 0 {
			o = list.Items[i]
		} else {
			o.ID = list.NextID(objectPrefix)
			list.Items = append(list.Items, o)
		}
		return store.WriteBytes(filepath.Join(dir, o.ID), data)
	})
	return o, err
}

func tooLarge(name string) error {
	return fmt.Errorf("%s is larger than the %d MB that an object may be. Use %%load for data", name, maxObjectBytes>>20)
}

// Attach stores a Markdown, text or image file of the user's.
func (s *Session) Attach(path string) (Object, error) {
	data, err := readSmall(path, os.Stat, os.Open)
	if err != nil {
		return Object{}, err
	}
	if !isImage(http.DetectContentType(data)) {
		text, err := textfile.Decode(path, data)
		if err == nil && !describeObject(path, KindAttachment, []byte(text)).IsText() {
			err = fmt.Errorf("%s holds binary data, such as a NUL byte", path)
		}
		if err != nil {
			return Object{}, fmt.Errorf("%w.\nAn attachment is Markdown, text or a PNG, JPEG, GIF or WebP image. Use %%load for data", err)
		}
		data = []byte(text)
	}
	return s.AddObject(filepath.Base(path), KindAttachment, data)
}

// RegisterFile stores a file of the work folder, and cannot be led outside it. An empty name means the file's own.
func (s *Session) RegisterFile(path, name string) (Object, error) {
	root, err := s.WorkRoot()
	if err != nil {
		return Object{}, err
	}
	if relative, err := filepath.Rel(root.Name(), path); err == nil {
		path = relative
	}
	data, err := readSmall(path, root.Stat, root.Open)
	if err != nil {
		return Object{}, fmt.Errorf("in the work folder: %w", err)
	}
	if name == "" {
		name = filepath.Base(path)
	}
	return s.AddObject(name, KindFile, data)
}

// readSmall looks before it opens, because opening a pipe would block.
func readSmall(path string, stat func(string) (fs.FileInfo, error), open func(string) (*os.File, error)) ([]byte, error) {
	info, err := stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, fmt.Errorf("there is no file %s", path)
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, fmt.Errorf("%s is not a regular file", path)
	case info.Size() > maxObjectBytes:
		return nil, tooLarge(path)
	}
	file, err := open(path)
	if err != nil {
		return nil, err
	}
	data, err := io.ReadAll(io.LimitReader(file, maxObjectBytes+1))
	return data, errors.Join(err, file.Close())
}

// Objects returns every object, oldest first. The caller may not change them.
func (s *Session) Objects() []Object { return s.objects.Get().Items }

// Object returns the object with that id, or else the newest with that name.
func (s *Session) Object(idOrName string) (Object, error) {
	list := s.objects.Get()
	if i := list.Index(idOrName); i >= 0 {
		return list.Items[i], nil
	}
	for _, o := range slices.Backward(list.Items) {
		if o.Name == idOrName {
			return o, nil
		}
	}
	return Object{}, fmt.Errorf("there is no object %q. List the objects to see their ids", idOrName)
}

// ReadObject returns an object with its content.
func (s *Session) ReadObject(idOrName string) (Object, []byte, error) {
	o, err := s.Object(idOrName)
	if err != nil {
		return o, nil, err
	}
	dir, err := s.subfolder(objectsDir)
	if err != nil {
		return o, nil, err
	}
	path := filepath.Join(dir, o.ID)
	data, err := os.ReadFile(path)
	if err == nil && digest(data) != o.SHA256 {
		err = errors.New("its checksum differs")
	}
	if err != nil {
		return o, nil, store.Damaged(path, err)
	}
	return o, data, nil
}

// DeleteObjects removes objects. If one is unknown it removes none.
func (s *Session) DeleteObjects(idsOrNames ...string) error {
	ids := make([]string, len(idsOrNames))
	for i, idOrName := range idsOrNames {
		o, err := s.Object(idOrName)
		if err != nil {
			return err
		}
		ids[i] = o.ID
	}
	dir, err := s.subfolder(objectsDir)
	if err != nil {
		return err
	}
	err = s.objects.Update(func(list *store.List[Object]) error {
		list.Delete(ids...)
		return nil
	})
	if err != nil {
		return err
	}
	for _, id := range ids {
		err = errors.Join(err, os.RemoveAll(filepath.Join(dir, id)))
	}
	return err
}
