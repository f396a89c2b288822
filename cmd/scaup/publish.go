package main

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"scaup/agent/freeze"
	"scaup/internal/notebook"
	"scaup/internal/notebook/page"
	"scaup/internal/sys/folder"
)

type publishCommand struct {
	In      string `arg:"" type:"path" help:"A notebook that was saved with its outputs."`
	Out     string `arg:"" type:"path" help:"The .html file to write."`
	Sources bool   `help:"Add the query behind each figure."`
	Images  string `type:"existingdir" placeholder:"DIR" help:"Where the images of Markdown cells are (default: the notebook's folder)."`
}

func isPage(path string) bool {
	ending := strings.ToLower(filepath.Ext(path))
	return ending == ".html" || ending == ".htm"
}

func (c publishCommand) Run() error {
	if !isPage(c.Out) {
		return fmt.Errorf("a page is an HTML file, and %s does not end in .html", filepath.Base(c.Out))
	}
	if err := notebook.CheckDestination(c.Out); err != nil {
		return err
	}
	nb, err := notebook.Read(c.In)
	if err != nil {
		return err
	}
	return c.write(nb)
}

// write replaces the page in one step, and only once all of it has been made.
func (c publishCommand) write(nb *notebook.Notebook) error {
	name := filepath.Base(c.In)
	made, err := page.Render(nb, page.Options{
		Name:       strings.TrimSuffix(name, filepath.Ext(name)),
		Folder:     cmp.Or(c.Images, filepath.Dir(c.In)),
		Sources:    c.Sources,
		IsReportOf: freeze.IsReportOf,
	})
	if err != nil {
		return fmt.Errorf("%s was not published: %w", name, err)
	}
	for _, remark := range made.Remarks {
		fmt.Fprintln(os.Stderr, remark)
	}
	return folder.WriteFile(c.Out, made.HTML, 0o666)
}
