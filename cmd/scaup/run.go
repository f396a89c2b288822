package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/alecthomas/kong"

	"scaup/display"
	"scaup/internal/notebook"
	"scaup/kernel"
	"scaup/magics"
)

type runCommand struct {
	In      string     `arg:"" type:"path" help:"The notebook to run."`
	Out     string     `arg:"" type:"path" optional:"" help:"A .ipynb file for the notebook with its outputs, or a .html file for its page. Without this they are printed."`
	Param   parameters `short:"p" placeholder:"NAME VALUE" help:"Set a variable. Numbers, True, False and None get their type."`
	Raw     parameters `short:"r" placeholder:"NAME VALUE" help:"Set a variable to text."`
	Strict  bool       `help:"Fail if a report has an outdated passage."`
	Sources bool       `help:"Add the query behind each figure to the page."`
	Folder  string     `name:"cwd" type:"existingdir" placeholder:"DIR" help:"Where relative paths start (default: the notebook's folder)."`
}

// parameters collects a repeated flag that takes two words, as papermill's do.
type parameters []notebook.Parameter

func (p *parameters) Decode(ctx *kong.DecodeContext) error {
	name, value := ctx.Scan.Pop(), ctx.Scan.Pop()
	if value.IsEOL() || strings.Contains(name.String(), "=") {
		return errors.New("it takes a name and a value as two words, as in -p region EU")
	}
	*p = append(*p, notebook.Parameter{Name: name.String(), Value: value.String(), Raw: ctx.Value.Name == "raw"})
	return nil
}

func (c runCommand) Run() error {
	nb, err := notebook.Read(c.In)
	if err != nil {
		return err
	}
	if err := nb.Inject(slices.Concat(c.Param, c.Raw)); err != nil {
		return err
	}
	if err := c.checkOut(); err != nil {
		return err
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	// The first signal stops the cell and saves the notebook. A second one ends the program.
	context.AfterFunc(ctx, stop)
	// A reader that leaves early, such as head, must not end the run before it has cleaned up.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	interpreter, err := newInterpreter(magics.Options{Notebook: c.In, Strict: c.Strict})
	if err != nil {
		return err
	}
	err = errors.Join(c.execute(ctx, nb, interpreter), interpreter.Close())
	if err != nil || !isPage(c.Out) {
		return err
	}
	return publishCommand{In: c.In, Out: c.Out, Sources: c.Sources}.write(nb)
}

func (c runCommand) checkOut() error {
	switch ending := filepath.Ext(c.Out); {
	case c.Sources && !isPage(c.Out):
		return errors.New("--sources is for a page. Name an .html file after the notebook")
	case c.Out == "":
		return nil
	case ending != "" && !strings.EqualFold(ending, ".ipynb") && !isPage(c.Out):
		return fmt.Errorf("cannot write a %s file. End its name in .ipynb for the notebook, or in .html for its page", ending)
	}
	return notebook.CheckDestination(c.Out)
}

func (c runCommand) execute(ctx context.Context, nb *notebook.Notebook, interpreter *magics.Interpreter) error {
	if err := os.Chdir(cmp.Or(c.Folder, filepath.Dir(c.In))); err != nil {
		return err
	}
	runCell := func(ctx context.Context, code string, out display.Sink) *notebook.Failure {
		return (*notebook.Failure)(kernel.Attempt(func() error { return interpreter.Execute(ctx, code, out) }))
	}
	if c.Out == "" {
		return nb.Run(ctx, runCell, printOutputs)
	}
	nb.Metadata["language_info"] = kernelInfo().Language
	failure := nb.Run(ctx, runCell, func(*notebook.Cell) {})
	if isPage(c.Out) {
		return failure
	}
	return errors.Join(failure, nb.Write(c.Out))
}

func printOutputs(cell *notebook.Cell) {
	for _, output := range cell.Outputs {
		if text := strings.TrimRight(output.Text(), "\n"); text != "" {
			fmt.Print(text, "\n\n")
		}
		// Any other error ends the run, which reports it.
		if message, failed := output["evalue"]; failed && cell.MayFail() {
			fmt.Print(message, "\n\n")
		}
	}
}
