package magics

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"scaup/display"
	"scaup/internal/session"
	"scaup/internal/text/words"
)

var sessionMagic = Magic{
	Name:    "session",
	Usage:   "%session [open NAME | save NAME | close | list | rename OLD NEW | delete NAME | export FILE | import FILE [as NAME]]",
	Summary: "Keep tables, conversation, memory, findings and objects under a name.",
	Help: "A kernel starts in an ephemeral session, which ends with it. open creates or reopens a durable one, " +
		"save makes the present one durable, and close returns to an empty ephemeral one.\n\n" +
		"export writes a .scaup archive. import reads one, or a .shellagent archive, and does not open it.",
	Choices: []string{"open", "save", "close", "list", "rename", "delete", "export", "import"},
	Flags: []Flag{
		{Name: "private", Help: "With open or save: the session never writes to global memory."},
		{Name: "discard", Help: "With open or close: drop what has not been saved."},
		{Name: "yes", Help: "With delete: do not ask."},
	},
	Run: subcommands{
		"":       {run: showSession},
		"open":   {args: "NAME", flags: "private discard", run: openSession},
		"save":   {args: "NAME", flags: "private", run: saveSession},
		"close":  {flags: "discard", run: closeSession},
		"list":   {run: listSessions},
		"rename": {args: "OLD NEW", run: renameSession},
		"delete": {args: "NAME", flags: "yes", run: deleteSession},
		"export": {args: "FILE", run: exportSession},
		"import": {args: "FILE...", run: importSession},
	}.run,
}

func showSession(ctx context.Context, c *Call) error {
	s := c.Session
	contents, err := s.Contents(ctx)
	if err != nil {
		return err
	}
	if s.Name() == "" {
		c.notef("This session is ephemeral: %s.\nKeep it with %%session save NAME.", contents)
		return nil
	}
	lines := []string{fmt.Sprintf("Session %s%s: %s.", s.Name(), privateMark(s.Private()), contents)}
	for _, field := range [][2]string{{"Title", s.Title()}, {"Profile", s.Profile()}, {"Folder", s.Dir()}} {
		if field[1] != "" {
			lines = append(lines, field[0]+": "+field[1])
		}
	}
	c.Out.Show(display.Note(strings.Join(lines, "\n")))
	return nil
}

func privateMark(private bool) string {
	if private {
		return " (private)"
	}
	return ""
}

func openSession(ctx context.Context, c *Call) error {
	name, home := c.Args[0], c.Session.Home()
	existed := home.Has(name)
	if name == c.Session.Name() && c.Session.Broken(ctx) {
		if err := c.switchSession(ctx, home.New); err != nil {
			return err
		}
	}
	var err error
	// A notebook's first cell is run again and again.
	if name == c.Session.Name() && name != "" {
		err = c.applyPrivate()
	} else {
		err = c.switchSession(ctx, func() (*session.Session, error) { return home.Open(ctx, name, c.Has("private")) })
	}
	if err != nil {
		return err
	}
	if !existed {
		c.notef("Created session %s%s.", name, privateMark(c.Session.Private()))
		return nil
	}
	contents, err := c.Session.Contents(ctx)
	if err == nil {
		c.notef("Opened session %s%s: %s.", name, privateMark(c.Session.Private()), contents)
	}
	return err
}

func (c *Call) applyPrivate() error {
	if !c.Has("private") {
		return nil
	}
	return c.Session.MakePrivate()
}

func closeSession(ctx context.Context, c *Call) error {
	if err := c.switchSession(ctx, c.Session.Home().New); err != nil {
		return err
	}
	c.notef("This is now an empty, ephemeral session.")
	return nil
}

// switchSession keeps the present session until the next one is open, so that a failure loses nothing.
func (c *Call) switchSession(ctx context.Context, open func() (*session.Session, error)) error {
	old := c.Session
	if !c.Has("discard") && !old.Broken(ctx) {
		if err := old.CheckSaved(ctx); err != nil {
			return err
		}
	}
	if old.Name() == "" {
		var err error
		if c.parameters, err = old.DB.Variables(ctx); err != nil && !c.Has("discard") {
			return err
		}
	}
	dropped := old.DroppedOnClose(ctx)
	next, err := open()
	if err != nil {
		return err
	}
	if !c.Has("discard") {
		c.warn(dropped)
	}
	err = c.adopt(next)
	c.warn(next.SetVariables(ctx, c.parameters))
	return errors.Join(err, old.Close())
}

func saveSession(ctx context.Context, c *Call) error {
	name := c.Args[0]
	if name == c.Session.Name() && name != "" {
		c.notef("Session %s is durable, so every finished cell is saved already.", name)
		return c.applyPrivate()
	}
	left := c.Session.LeftBehind(ctx)
	if err := c.Session.Save(ctx, name); err != nil {
		return err
	}
	if err := c.applyPrivate(); err != nil {
		return err
	}
	c.notef("Saved as session %s%s. From now on every finished cell is kept there.", name, privateMark(c.Session.Private()))
	c.warn(left)
	return nil
}

func listSessions(_ context.Context, c *Call) error {
	infos, err := c.Session.Home().List()
	if err != nil {
		return err
	}
	var rows [][]string
	for _, info := range infos {
		var state []string
		if info.Name == c.Session.Name() {
			state = append(state, "open here")
		} else if info.Holder != "" {
			state = append(state, "in use by "+info.Holder)
		}
		if info.Private {
			state = append(state, "private")
		}
		if info.Err != nil {
			state = append(state, "unreadable")
		}
		rows = append(rows, []string{info.Name, info.Title, c.localTime(info.Modified), fileSize(info.Size), strings.Join(state, ", ")})
	}
	c.showList([]string{"session", "title", "changed", "size", "state"}, rows, "There are no sessions yet. Start one with %session open NAME.")
	return nil
}

func renameSession(ctx context.Context, c *Call) error {
	if err := c.Session.Rename(ctx, c.Args[0], c.Args[1]); err != nil {
		return err
	}
	c.notef("Renamed session %s to %s.", c.Args[0], c.Args[1])
	return nil
}

func deleteSession(ctx context.Context, c *Call) error {
	name, home := c.Args[0], c.Session.Home()
	if _, err := home.Find(name); err != nil {
		return err
	}
	if !c.Has("yes") {
		answer, err := c.Out.Ask(ctx, fmt.Sprintf("Delete session %s with its tables, conversation and files? [y/N] ", name))
		if errors.Is(err, display.ErrNoInput) {
			return fmt.Errorf("this client cannot ask for confirmation. Add --yes to delete session %s", name)
		}
		if err != nil {
			return err
		}
		if answer = strings.ToLower(strings.TrimSpace(answer)); answer != "y" && answer != "yes" {
			c.notef("Session %s was kept.", name)
			return nil
		}
	}
	if name == c.Session.Name() {
		if err := closeSession(ctx, c); err != nil {
			return err
		}
	}
	if err := home.Delete(name); err != nil {
		return err
	}
	c.notef("Deleted session %s.", name)
	return nil
}

func exportSession(ctx context.Context, c *Call) error {
	size, warnings, err := c.Session.Export(ctx, c.userPath(c.Args[0]))
	if err != nil {
		return err
	}
	c.notef("Exported the session to %s (%s).", c.Args[0], fileSize(size))
	c.warn(warnings)
	return nil
}

func importSession(ctx context.Context, c *Call) error {
	var name string
	if len(c.Args) == 3 && strings.EqualFold(c.Args[1], "as") {
		name = c.Args[2]
	} else if len(c.Args) != 1 {
		return c.Misuse("import takes FILE, or FILE as NAME")
	}
	imported, err := c.Session.Home().Import(ctx, c.userPath(c.Args[0]), name)
	if err != nil {
		return err
	}
	c.notef("Imported session %s%s. Continue it with %%session open %s", imported.Name, privateMark(imported.Private), words.Quote(imported.Name))
	c.warn(imported.Notes)
	return nil
}
