package magics

import (
	"context"
	"strings"

	"scaup/display"
	"scaup/internal/sys/folder"
)

var attachMagic = Magic{
	Name:    "attach",
	Usage:   "%attach FILE...",
	Summary: "Store Markdown, text or images for the agent to read.",
	Help:    "The agent finds them with list_objects. %agent --attach FILE also sends one along with a question.",
	Run:     runAttach,
}

var objectsMagic = Magic{
	Name:    "objects",
	Usage:   "%objects [show ID | delete ID...]",
	Summary: "List, show and delete attachments, reports and images.",
	Help:    "A name will do for an ID. The list is also the table scaup.objects.",
	Choices: []string{"show", "delete"},
	Run: subcommands{
		"":       {run: listObjects},
		"show":   {args: "ID", run: showObject},
		"delete": {args: "ID...", run: deleteObjects},
	}.run,
}

var filesMagic = Magic{
	Name:    "files",
	Usage:   "%files",
	Summary: "List the session's work folder, where tools write.",
	Run:     subcommands{"": {run: listFiles}}.run,
}

// maxListedFiles bounds what one output holds.
const maxListedFiles = 500

func runAttach(_ context.Context, c *Call) error {
	if len(c.Args) == 0 {
		return c.Misuse("name a file")
	}
	for _, path := range c.Args {
		o, err := c.Session.Attach(c.userPath(path))
		if err != nil {
			return err
		}
		c.notef("Attached %s.", o)
	}
	return nil
}

func listObjects(_ context.Context, c *Call) error {
	var rows [][]string
	for _, o := range c.Session.Objects() {
		rows = append(rows, []string{o.ID, o.Name, o.Kind, o.MIME, fileSize(o.Size), c.localTime(o.Created)})
	}
	c.showList([]string{"id", "name", "kind", "type", "size", "created"}, rows, "There are no objects yet. Add one with %attach FILE.")
	return nil
}

func showObject(_ context.Context, c *Call) error {
	outputs, err := c.Session.ShowObject(c.Args[0])
	if err != nil {
		return err
	}
	last := len(outputs) - 1
	for _, note := range outputs[:last] {
		c.Out.Show(note)
	}
	c.ShowResult(outputs[last])
	return nil
}

func deleteObjects(_ context.Context, c *Call) error {
	if err := c.Session.DeleteObjects(c.Args...); err != nil {
		return err
	}
	c.notef("Deleted %s.", strings.Join(c.Args, ", "))
	return nil
}

func listFiles(_ context.Context, c *Call) error {
	dir, err := c.Session.WorkDir()
	if err != nil {
		return err
	}
	files, err := c.Session.Files()
	if err != nil {
		return err
	}
	c.notef("Work folder: %s", dir)
	if len(files) > maxListedFiles {
		c.notef("Showing the first %d of %s.", maxListedFiles, display.Count(int64(len(files)), "file"))
		files = files[:maxListedFiles]
	}
	var rows [][]string
	for _, file := range files {
		rows = append(rows, []string{file.Path, fileSize(file.Size), c.localTime(file.Modified)})
	}
	c.showList([]string{"file", "size", "changed"}, rows, "It is empty.")
	return nil
}

// userPath reads a path as the user typed it.
func (in *Interpreter) userPath(path string) string {
	return folder.ExpandTilde(path, in.options.Getenv)
}
