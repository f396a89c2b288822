package magics

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"strings"

	"scaup/display"
	"scaup/internal/python"
	"scaup/internal/sys/process"
	"scaup/internal/text/words"
	"scaup/magics/internal/complete"
)

var pythonMagic = Magic{
	Name:    "python",
	Usage:   "%%python",
	Summary: "Run the cell in Python, in your own environment.",
	Help: "scaup.sql(query) gives a result as a pandas frame, or as Arrow with arrow=True. scaup.save(name, frame) stores\n" +
		"a frame as a table, and scaup.variables holds the notebook's variables. %config python=KERNELSPEC picks another Python.",
	Extent: WholeCell,
	Run: func(ctx context.Context, c *Call) error {
		if strings.TrimSpace(c.Body) == "" {
			return nil
		}
		return c.python.Execute(ctx, c.pythonNotebook(), c.Body, c.Out)
	},
}

var pipMagic = Magic{
	Name:     "pip",
	Usage:    "%pip install PACKAGE...",
	Summary:  "Run pip in the environment of %%python.",
	Verbatim: true,
	Choices:  []string{"install", "uninstall", "list", "show"},
	Run:      runPip,
}

// runPip needs no ipykernel, so that it can install one.
func runPip(ctx context.Context, c *Call) error {
	// Lines that come from Python notebooks have its comments.
	line, _, _ := strings.Cut(c.Body, " # ")
	args, err := words.Split(line)
	if err != nil {
		return c.Misuse("%v", err)
	}
	if args, err = c.expandAll(ctx, args); err != nil {
		return err
	}
	if len(args) == 0 {
		return c.Misuse("say what pip should do")
	}
	environment, err := python.Find(c.settings.python)
	if err != nil {
		return err
	}
	stdout, stderr := process.Stream(c.Out.Stdout), process.Stream(c.Out.Stderr)
	cmd := environment.Command(append([]string{"-u", "-m", "pip"}, args...)...)
	cmd.Stdout, cmd.Stderr = process.Cap(stdout, process.MaxOutputBytes), process.Cap(stderr, process.MaxOutputBytes)
	err = process.Run(ctx, cmd)
	if exit, failed := errors.AsType[*exec.ExitError](err); failed {
		err = fmt.Errorf("%s -m pip ended with %w", environment, exit)
	}
	return errors.Join(err, stdout.Close(), stderr.Close())
}

func (in *Interpreter) pythonNotebook() python.Notebook {
	return python.Notebook{Choice: in.settings.python, DB: in.DB(), Magics: pythonMagics{in}}
}

func (p place) inPython() bool { return p.magic != nil && p.magic.Name == "python" && !p.inHead }

func (in *Interpreter) completePython(ctx context.Context, here place, cursor int) Completion {
	matches, start, end := in.python.Complete(ctx, in.pythonNotebook(), here.text, cursor-here.start)
	found := Completion{Start: here.start + start, End: here.start + end}
	for _, match := range matches {
		found.Matches = append(found.Matches, complete.Match(match))
	}
	return found
}

// RelayedComms gives the target of each comm of Python's widgets, by id.
func (in *Interpreter) RelayedComms() map[string]string { return in.python.Comms() }

// RelayComm hands Python a client's message to one of its widgets, and reports whether Python took it.
func (in *Interpreter) RelayComm(ctx context.Context, m display.Message, frontend display.Frontend) bool {
	return in.python.RelayComm(ctx, in.pythonNotebook(), m, frontend)
}
