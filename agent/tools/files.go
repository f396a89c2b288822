package tools

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"scaup/agent"
	"scaup/internal/sandbox"
)

const (
	maxListedFiles  = 200
	maxPreviewBytes = 64 << 10
)

func fileTools() []agent.Tool {
	return []agent.Tool{
		{Name: "list_files", Description: "List a folder: . is the notebook's, /work the work folder.", Source: "bundled",
			Default: agent.Allow, ReadOnly: true, Handler: agent.Func(runListFiles)},
		{Name: "file_info", Description: "Get a file's size and date.", Source: "bundled",
			Default: agent.Allow, ReadOnly: true, Handler: agent.Func(runFileInfo)},
		{Name: "preview_file", Description: "Read the first lines of a text file.", Source: "bundled",
			Default: agent.Ask, Handler: agent.Func(runPreviewFile)},
		{Name: "write_note", Description: "Write a text file into the work folder.", Source: "bundled",
			Default: agent.Ask, Handler: agent.Func(runWriteNote)},
	}
}

// confined lends use the folder that path is in, the notebook's or the work folder, with no way out of it.
func confined(t *agent.Turn, path string, use func(root *os.Root, name string) (string, error)) (agent.Result, error) {
	dir, name, err := locate(t, cmp.Or(path, "."))
	if err != nil {
		return agent.Result{}, err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return agent.Result{}, err
	}
	defer root.Close()
	text, err := use(root, name)
	return agent.Result{Text: text}, err
}

func locate(t *agent.Turn, path string) (dir, name string, err error) {
	if dir, err = filepath.Abs(t.Dir); err != nil || filepath.IsLocal(path) {
		return dir, path, err
	}
	work, err := t.Session.WorkDir()
	if err != nil {
		return "", "", err
	}
	for _, place := range [][2]string{{work, work}, {dir, dir}, {sandbox.WorkPath, work}} {
		if name, err := filepath.Rel(place[0], path); err == nil && filepath.IsLocal(name) {
			return place[1], name, nil
		}
	}
	return "", "", fmt.Errorf("%s is outside the notebook's folder and the work folder, %s", path, sandbox.WorkPath)
}

func describeFile(info fs.FileInfo) string {
	if info.IsDir() {
		return info.Name() + "/"
	}
	return fmt.Sprintf("%s, %d bytes, changed %s", info.Name(), info.Size(), info.ModTime().Format(time.DateTime))
}

type folderArgs struct {
	Path string `json:"path,omitempty"`
}

func runListFiles(_ context.Context, t *agent.Turn, a folderArgs) (agent.Result, error) {
	return confined(t, a.Path, func(root *os.Root, name string) (string, error) {
		// Opening a pipe would block.
		if info, err := root.Stat(name); err != nil || !info.IsDir() {
			return "", cmp.Or(err, fmt.Errorf("%s is not a folder", a.Path))
		}
		entries, err := fs.ReadDir(root.FS(), filepath.Clean(name))
		var lines []string
		for _, entry := range entries {
			if info, err := entry.Info(); err == nil && !strings.HasPrefix(entry.Name(), ".") {
				lines = append(lines, describeFile(info))
			}
		}
		if more := len(lines) - maxListedFiles; more > 0 {
			lines = append(lines[:maxListedFiles], fmt.Sprintf("[and %d more]", more))
		}
		return cmp.Or(strings.Join(lines, "\n"), "The folder is empty."), err
	})
}

type fileArgs struct {
	Path string `json:"path"`
}

func runFileInfo(_ context.Context, t *agent.Turn, a fileArgs) (agent.Result, error) {
	return confined(t, a.Path, func(root *os.Root, name string) (string, error) {
		info, err := root.Stat(name)
		if err != nil {
			return "", err
		}
		return describeFile(info), nil
	})
}

type previewArgs struct {
	Path  string `json:"path"`
	Lines int    `json:"lines,omitempty"`
}

func runPreviewFile(_ context.Context, t *agent.Turn, a previewArgs) (agent.Result, error) {
	return confined(t, a.Path, func(root *os.Root, name string) (string, error) {
		if info, err := root.Stat(name); err != nil || !info.Mode().IsRegular() {
			return "", cmp.Or(err, fmt.Errorf("%s is not a regular file", a.Path))
		}
		file, err := root.Open(name)
		if err != nil {
			return "", err
		}
		defer file.Close()
		data, err := io.ReadAll(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(unicode.UTF8.NewDecoder())), maxPreviewBytes))
		if strings.ContainsRune(string(data), 0) {
			return "", fmt.Errorf("%s is not text. load_data reads Parquet, Arrow, workbooks, SQLite and zip", a.Path)
		}
		count := cmp.Or(max(a.Lines, 0), 20)
		lines := strings.SplitAfter(strings.ToValidUTF8(string(data), ""), "\n")
		text := strings.Join(lines[:min(count, len(lines))], "")
		if len(text) < len(data) || len(data) == maxPreviewBytes {
			text += "[The file goes on.]"
		}
		return text, err
	})
}

type noteArgs struct {
	Filename string `json:"filename"`
	Content  string `json:"content"`
}

func runWriteNote(_ context.Context, t *agent.Turn, a noteArgs) (agent.Result, error) {
	name := filepath.Base(a.Filename)
	return agent.Textf("Wrote %s/%s.", sandbox.WorkPath, name), t.Session.WriteWork(name, strings.NewReader(a.Content))
}
