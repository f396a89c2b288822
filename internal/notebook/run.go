package notebook

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"scaup/display"
	"scaup/internal/text/lazy"
)

// Tags that nbclient and papermill give a meaning.
const (
	skipTag        = "skip-execution"
	mayFailTag     = "raises-exception"
	errorBannerTag = "papermill-error-cell-tag"
)

// Runs reports whether a run of the notebook executes the cell.
func (c *Cell) Runs() bool {
	return c.Type == Code && !c.HasTag(skipTag) && strings.TrimSpace(c.Source) != ""
}

// MayFail reports whether the run goes on after the cell fails.
func (c *Cell) MayFail() bool { return c.HasTag(mayFailTag) }

// Failure is the error of a cell, as its output shows it.
type Failure struct {
	Name, Message string
	// Traceback is not nil for the error of a child kernel, which is among the outputs already.
	Traceback []string
}

var colorCode = lazy.Regexp("\x1b\\[[0-9;]*m")

// text is the failure as a log should show it.
func (f *Failure) text() string {
	if len(f.Traceback) == 0 {
		return f.Message
	}
	return colorCode().ReplaceAllString(strings.Join(f.Traceback, "\n"), "")
}

// Executor runs one cell. It returns nil if the cell succeeds.
type Executor func(ctx context.Context, code string, out display.Sink) *Failure

// Run executes the code cells in order, calling done after each, and stops at the first that fails.
// The cells after that one are left with no outputs, so that none from an earlier run passes for new.
func (nb *Notebook) Run(ctx context.Context, execute Executor, done func(*Cell)) error {
	nb.forgetEarlierRun()
	count, state := 0, newRunState()
	defer state.widgets.saveIn(nb.Metadata)
	// The parameters may revise the outputs above them, so those are not done before they are set.
	injected := nb.firstTagged(injectedTag)
	var waiting []*Cell
	release := func() {
		for _, cell := range waiting {
			done(cell)
		}
		waiting = nil
	}
	defer release()
	for i, cell := range nb.Cells {
		if !cell.Runs() {
			continue
		}
		if ctx.Err() != nil {
			return fmt.Errorf("interrupted before cell %d", i+1)
		}
		count++
		failure := cell.run(ctx, execute, newRecorder(count, state))
		if waiting = append(waiting, cell); i >= injected {
			release()
		}
		if failure != nil && (!cell.MayFail() || ctx.Err() != nil) {
			return fmt.Errorf("cell %d (In [%d]) failed:\n%s", i+1, count, failure.text())
		}
	}
	return nil
}

// forgetEarlierRun drops outputs, and the parameters, times and failures that other runners record.
func (nb *Notebook) forgetEarlierRun() {
	delete(nb.Metadata, "papermill")
	delete(nb.Metadata, "widgets")
	nb.Cells = slices.DeleteFunc(nb.Cells, func(c *Cell) bool { return c.HasTag(errorBannerTag) })
	for _, cell := range nb.Cells {
		if !cell.HasTag(skipTag) {
			cell.Outputs, cell.Count = nil, 0
			delete(cell.Metadata, "execution")
			delete(cell.Metadata, "papermill")
		}
	}
}

func (c *Cell) run(ctx context.Context, execute Executor, out *recorder) *Failure {
	failure := execute(ctx, c.Source, out)
	c.Outputs, c.Count = out.finish(failure), out.count
	// One output that JSON cannot hold would otherwise cost the whole notebook.
	if _, err := json.Marshal(c.Outputs); err != nil {
		failure = &Failure{Name: "Error", Message: "An output could not be saved: " + err.Error()}
		c.Outputs = newRecorder(out.count, out.run).finish(failure)
	}
	return failure
}
