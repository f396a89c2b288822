package magics

import (
	"context"
	"fmt"
	"strings"

	"github.com/mattn/go-runewidth"

	"scaup/display"
	"scaup/internal/data/remote"
	"scaup/internal/stale"
)

var staleMagic = Magic{
	Name:    "stale",
	Usage:   "%stale",
	Summary: "List the stored tables and the cells that are out of date, with the cause.",
	Help: "A table or an output is out of date when a table, view, macro, variable or local file that it was made from has changed. " +
		"Nothing reruns by itself. In JupyterLab, the command Rerun Stale Cells runs them in order.",
	Run: runStale,
}

func runStale(_ context.Context, c *Call) error {
	if len(c.Args) > 0 {
		return c.Misuse("it takes no argument")
	}
	var rows [][]string
	for _, outdated := range c.DB().Lineage().Outdated() {
		rows = append(rows, []string{outdated.Object.String(), outdated.Cause})
	}
	for _, mark := range c.DB().Lineage().AllMarks(c.tracking.notebook) {
		if mark.Stale {
			rows = append(rows, []string{cellTitle(mark.Run), mark.Cause})
		}
	}
	c.showList([]string{"out of date", "cause"}, rows, "Everything is up to date.")
	return nil
}

func cellTitle(run stale.Run) string {
	const maxLength = 50
	text := strings.Join(strings.Fields(remote.HideSecrets(run.Source)), " ")
	return fmt.Sprintf("cell [%d] %s", run.Count, runewidth.Truncate(text, maxLength, "…"))
}

// tracking is what the interpreter holds for the lineage of its database.
type tracking struct {
	// run is the running cell, which tracker has been told of. group is shared by its steps.
	run     stale.Run
	tracker *stale.Tracker
	endCell func(failed bool)
	group   stale.Group
	// notebook is as JupyterLab last described it.
	notebook stale.Notebook
}

// ExecuteCell is Execute for a client that names its cells, and those that were deleted since the last one ran.
func (in *Interpreter) ExecuteCell(ctx context.Context, run stale.Run, deleted []string, out display.Sink) error {
	t, failed := &in.tracking, true
	t.run, t.tracker = run, in.DB().Lineage()
	t.tracker.Delete(deleted)
	t.endCell = t.tracker.StartCell(run)
	defer func() {
		t.endCell(failed)
		t.tracker = nil
	}()
	err := in.Execute(ctx, run.Source, out)
	failed = err != nil
	return err
}

// trackStep records what is read and written until end, which warns of whatever was out of date when it was read.
func (in *Interpreter) trackStep(out display.Sink) (end func()) {
	t, tracker := &in.tracking, in.DB().Lineage()
	// The cell has opened another session, in which it goes on.
	if t.tracker != nil && t.tracker != tracker {
		t.tracker, t.endCell = tracker, tracker.StartCell(t.run)
	}
	endStep := tracker.StartStep(&t.group)
	return func() {
		for _, outdated := range endStep() {
			out.Show(display.Warning(outdated.String()))
		}
	}
}

// finishTracking ends a cell.
func (in *Interpreter) finishTracking(out display.Sink) {
	in.tracking.group = stale.Group{}
	if err := in.Session.SaveLineage(); err != nil {
		out.Show(display.Warning("The tables are saved, but not what they were made from: " + err.Error()))
	}
}
