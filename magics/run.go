package magics

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"scaup/display"
	"scaup/internal/notebook"
	"scaup/internal/sys/textfile"
)

var runMagic = Magic{
	Name:    "run",
	Usage:   "%run FILE",
	Summary: "Run a .sql file or another notebook here, magics included.",
	Help: "Its tables, variables and settings are this notebook's, and its outputs appear under this cell. " +
		"In a .sql file, a line -- %% starts a new cell, which %agent and the %% magics need.",
	Run: runFile,
}

// runningFile is a file that %run has begun and not finished.
type runningFile struct {
	path string
	info fs.FileInfo
}

// fileCell is one cell of a file.
type fileCell struct {
	text    string
	origin  lineLabel
	mayFail bool
}

func runFile(ctx context.Context, c *Call) error {
	if len(c.Args) != 1 {
		return c.Misuse("name one file, in quotes if it has spaces. To pass it a value, set a variable first")
	}
	file, err := c.findRunnable(c.Args[0])
	if err != nil {
		return err
	}
	if err := c.refuseCycle(file); err != nil {
		return err
	}
	c.DB().NoteFiles(file.path)
	cells, err := readCells(file.path)
	if err != nil {
		return err
	}
	if len(cells) == 0 {
		c.notef("%s holds nothing to run.", file.path)
	}
	c.running = append(c.running, file)
	defer func() { c.running = c.running[:len(c.running)-1] }()
	for i, cell := range cells {
		if err := c.runText(ctx, cell.text, cell.origin, c.Out, c.last && i == len(cells)-1); err != nil {
			if !cell.mayFail || ctx.Err() != nil {
				return err
			}
			c.Out.Show(display.Preformatted(present(err).Error()))
		}
	}
	return nil
}

// findRunnable looks beside the file that is running before it looks in the working folder,
// so that a folder of files which run each other works from anywhere.
func (c *Call) findRunnable(name string) (runningFile, error) {
	paths := []string{c.userPath(name)}
	if n := len(c.running); n > 0 && !filepath.IsAbs(paths[0]) {
		paths = slices.Insert(paths, 0, filepath.Join(filepath.Dir(c.running[n-1].path), paths[0]))
	}
	for _, path := range paths {
		switch info, err := os.Stat(path); {
		case errors.Is(err, fs.ErrNotExist):
		case err != nil:
			return runningFile{}, err
		case !info.Mode().IsRegular():
			return runningFile{}, fmt.Errorf("%s is not a file. %%run takes one .sql file or notebook", path)
		default:
			return runningFile{path, info}, nil
		}
	}
	folder, _ := os.Getwd()
	return runningFile{}, fmt.Errorf("there is no file %s. Relative paths start at %s", name, folder)
}

func (c *Call) refuseCycle(next runningFile) error {
	chain := c.running
	if info, err := os.Stat(c.notebookPath()); err == nil {
		chain = slices.Concat([]runningFile{{filepath.Base(c.notebookPath()), info}}, chain)
	}
	start := slices.IndexFunc(chain, func(f runningFile) bool { return os.SameFile(f.info, next.info) })
	if start < 0 {
		return nil
	}
	var names []string
	for _, f := range chain[start:] {
		names = append(names, f.path)
	}
	return fmt.Errorf("%s would run itself, in a cycle: %s → %s. Remove one of these %%run lines", next.path, strings.Join(names, " → "), next.path)
}

func readCells(path string) (cells []fileCell, err error) {
	switch strings.ToLower(filepath.Ext(path)) {
	case ".ipynb":
		cells, err = notebookCells(path)
	case ".py":
		err = fmt.Errorf("%s is Python. Run it from a cell that starts with %%%%python", path)
	default:
		cells, err = scriptCells(path)
	}
	return slices.DeleteFunc(cells, func(c fileCell) bool { return strings.TrimSpace(c.text) == "" }), err
}

func notebookCells(path string) (cells []fileCell, err error) {
	nb, err := notebook.Read(path)
	if err != nil {
		return nil, err
	}
	for i, cell := range nb.Cells {
		if cell.Runs() {
			cells = append(cells, fileCell{cell.Source, lineLabel{file: fmt.Sprintf("%s, cell %d", path, i+1)}, cell.MayFail()})
		}
	}
	return cells, nil
}

// scriptCells splits a file at the marks of the percent format, which jupytext and several editors use.
func scriptCells(path string) (cells []fileCell, err error) {
	script, err := textfile.ReadUpTo(path, maxCellBytes>>20)
	if err != nil {
		return nil, err
	}
	linesBefore := 0
	for _, text := range regexp.MustCompile(`(?m)^-- ?%%([ \t].*)?\n`).Split(script, -1) {
		cells = append(cells, fileCell{text: text, origin: lineLabel{file: path, skipped: -linesBefore}})
		linesBefore += strings.Count(text, "\n") + 1
	}
	return cells, nil
}
