package magics

import (
	"context"
	"strings"

	"scaup/display"
	"scaup/internal/session/memory"
)

var memoryMagic = Magic{
	Name:    "memory",
	Usage:   "%memory [add [--global] [--replaces ID] TEXT | pin ID | forget ID... | export FILE | import FILE]",
	Summary: "Show and edit what the agent remembers.",
	Help: "Session memory holds facts for this session. Global memory holds preferences and decisions for all sessions; " +
		"pin moves an entry there, and export and import copy it between machines.\n\nThe entries are also the table scaup.memory.",
	Prose:   "add",
	Choices: []string{"add", "pin", "forget", "export", "import"},
	Flags: []Flag{
		{Name: "global", Help: "With add: keep it for every session."},
		{Name: "replaces", Value: "ID", Help: "With add: the entry that this corrects."},
	},
	Run: func(ctx context.Context, c *Call) error {
		// What the last answer taught belongs in every listing, export and correction.
		if err := c.Session.Memory.Wait(ctx); err != nil {
			return err
		}
		return subcommands{
			"":       {run: listMemory},
			"add":    {args: "TEXT", flags: "global replaces", run: addMemory},
			"pin":    {args: "ID", run: pinMemory},
			"forget": {args: "ID...", run: forgetMemory},
			"export": {args: "FILE", run: exportMemory},
			"import": {args: "FILE", run: importMemory},
		}.run(ctx, c)
	},
}

func listMemory(_ context.Context, c *Call) error {
	entries, err := c.Session.Memory.Entries()
	if err != nil {
		return err
	}
	var rows [][]string
	for _, e := range entries {
		rows = append(rows, []string{e.ID, e.Scope(), e.Category, e.Origin, e.Text})
	}
	c.showList([]string{"id", "scope", "category", "origin", "text"}, rows, "Nothing is remembered yet. Add something with %memory add TEXT.")
	return nil
}

func addMemory(ctx context.Context, c *Call) error {
	e := memory.Entry{Text: c.Args[0], Category: memory.Fact, Origin: memory.UserStated}
	if c.Has("global") {
		e.Category = memory.Preference
	}
	return c.noteChange(c.Session.Memory.Add(ctx, e, c.Has("global"), c.Flag("replaces")))
}

func (c *Call) noteChange(change memory.Change, err error) error {
	if err == nil {
		c.Out.Show(display.Note(change.String()))
	}
	return err
}

func pinMemory(ctx context.Context, c *Call) error {
	return c.noteChange(c.Session.Memory.Pin(ctx, c.Args[0]))
}

func forgetMemory(ctx context.Context, c *Call) error {
	if err := c.Session.Memory.Forget(ctx, c.Args...); err != nil {
		return err
	}
	c.notef("Forgot %s.", strings.Join(c.Args, ", "))
	return nil
}

func exportMemory(_ context.Context, c *Call) error {
	count, err := c.Session.Memory.Export(c.userPath(c.Args[0]))
	if err == nil {
		c.notef("Exported %s of global memory to %s.", display.Count(int64(count), "item"), c.Args[0])
	}
	return err
}

func importMemory(ctx context.Context, c *Call) error {
	added, known, err := c.Session.Memory.Import(ctx, c.userPath(c.Args[0]))
	if err == nil {
		c.notef("Imported into global memory: %d new, %d there already.", added, known)
	}
	return err
}
