package magics

import (
	"context"
	"strings"

	"scaup/display"
	"scaup/internal/sql"
	"scaup/magics/internal/jupysql"
	"scaup/magics/internal/pyliteral"
)

// Execute runs one cell, up to its first error, whose message is fit to show as it is.
func (in *Interpreter) Execute(ctx context.Context, cell string, out display.Sink) error {
	defer func() { in.Session.ProtectLog() }()
	in.progress = newProgressSink(out, in.DB(), in.engines)
	defer in.progress.finish()
	defer in.noteLLMCalls(in.progress)
	defer in.finishTracking(in.progress)
	return present(in.runText(ctx, cell, lineLabel{}, in.progress, true))
}

// runText runs a cell of the notebook or, if origin names one, of a file. last is set if no other text follows it.
func (in *Interpreter) runText(ctx context.Context, cell string, origin lineLabel, out display.Sink, last bool) error {
	if len(cell) > maxCellBytes {
		return origin.blame(errLargeCell)
	}
	cell, err := jupysql.Cell(strings.ReplaceAll(cell, "\r\n", "\n"))
	if err != nil {
		return origin.blame(err)
	}
	if isParameterCell(cell) {
		return origin.blame(in.setParameters(ctx, cell, out))
	}
	steps, cell, err := cellParser{magics: in.magics, cell: cell, jupysql: in.jupysql.translator()}.parse()
	for i := range steps {
		steps[i].label = steps[i].label.within(origin)
	}
	if err != nil {
		return in.locate(err, cell, steps[len(steps)-1], false)
	}
	warnOfChartAboveQuery(steps, out)
	for i, s := range steps {
		in.progress.watch(in.DB())
		if err := in.applyTimings(ctx); err != nil {
			return err
		}
		if err := in.run(ctx, s, out, last && i == len(steps)-1); err != nil {
			return in.locate(err, cell, s, len(steps) > 1)
		}
		if err := in.keepChanges(ctx); err != nil {
			return err
		}
	}
	return nil
}

func (in *Interpreter) run(ctx context.Context, s step, out display.Sink, last bool) (err error) {
	if err := ctx.Err(); err != nil {
		return err
	}
	if s.hint != "" {
		out.Show(display.Note(s.hint))
		return nil
	}
	if s.strayFlag != "" {
		out.Show(display.Warning("The line that starts with " + s.strayFlag + " is a comment. " + s.magic.spelling() + " takes its flags on its own line."))
	}
	c := &Call{Interpreter: in, Out: out, Body: s.body, magic: s.magic, flags: map[string][]string{}, first: s.first, last: last}
	defer in.trackStep(out)()
	defer c.noteRecomputed()
	if s.magic == nil {
		return c.runStatement(ctx, s.body)
	}
	if c.Args, err = in.expandAll(ctx, s.args); err != nil {
		return err
	}
	for name, values := range s.flags {
		if c.flags[name], err = in.expandAll(ctx, values); err != nil {
			return err
		}
	}
	return s.magic.Run(ctx, c)
}

func (c *Call) noteRecomputed() {
	if c.DB().RecomputedLast() {
		c.Out.Show(display.Note("_ was too large to keep, so its query ran again on the present data. name << QUERY keeps a result."))
	}
}

// IsComplete reports whether a console should run the text when Enter is pressed.
func (in *Interpreter) IsComplete(cell string) bool {
	steps, cell, err := parseCell(in.magics, cell)
	if err != nil || len(steps) == 0 || pyliteral.Detect(cell) {
		return true
	}
	last := steps[len(steps)-1]
	blankLine := strings.HasSuffix(strings.TrimRight(cell, " \t"), "\n")
	switch {
	case last.hint != "":
		return true
	case last.magic == nil || last.magic.Extent == ToStatementEnd:
		return statementComplete(cell[last.bodyStart:], blankLine)
	case last.magic.Extent == WholeCell:
		return blankLine
	default:
		return true
	}
}

func statementComplete(text string, blankLine bool) bool {
	unfinished, open := sql.Analyze(text).Unfinished()
	return !unfinished || blankLine && !open
}
