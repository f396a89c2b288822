package magics

import (
	"context"
	"strings"

	"scaup/display"
	"scaup/internal/answer"
	"scaup/internal/session/memory"
)

var findingsMagic = Magic{
	Name:    "findings",
	Usage:   "%findings [--severity S] [--search TEXT] | pin ID | delete ID...",
	Summary: "List, search, pin and delete the session's findings.",
	Help:    "pin copies a finding into global memory. The findings are also the table scaup.findings.",
	Choices: []string{"pin", "delete"},
	Flags: []Flag{
		{Name: "severity", Value: strings.Join(answer.Severities, "|"), Help: "Only findings of this severity."},
		{Name: "search", Value: "TEXT", Help: "Only findings whose text or tags hold each of these words."},
	},
	Run: subcommands{
		"":       {flags: "severity search", run: listFindings},
		"pin":    {args: "ID", run: pinFinding},
		"delete": {args: "ID...", run: deleteFindings},
	}.run,
}

// maxListedFindings keeps the outputs of one cell well below the rate at which the server drops them.
const maxListedFindings = 100

func listFindings(_ context.Context, c *Call) error {
	found, err := c.Session.SearchFindings(c.Flag("severity"), c.Flag("search"))
	if err != nil {
		return err
	}
	switch total := len(c.Session.Findings()); {
	case total == 0:
		c.notef("There are no findings yet. The agent records them as it works.")
	case len(found) == 0:
		c.notef("No match among %s.", display.Count(int64(total), "finding"))
	case len(found) > maxListedFindings:
		c.notef("Showing the latest %d of %d findings. Use --search, or query scaup.findings.", maxListedFindings, len(found))
		found = found[len(found)-maxListedFindings:]
	}
	for _, f := range found {
		c.Out.Show(display.Finding(f.Finding))
	}
	return nil
}

func pinFinding(ctx context.Context, c *Call) error {
	f, err := c.Session.Finding(c.Args[0])
	if err != nil {
		return err
	}
	// The plain form keeps the marks on untraced numbers.
	e := memory.Entry{Text: display.PlainProse(f.Prose()), Category: memory.Fact, Origin: memory.Derived}
	return c.noteChange(c.Session.Memory.Add(ctx, e, true, ""))
}

func deleteFindings(_ context.Context, c *Call) error {
	if err := c.Session.DeleteFindings(c.Args...); err != nil {
		return err
	}
	c.notef("Deleted %s.", strings.Join(c.Args, ", "))
	return nil
}
