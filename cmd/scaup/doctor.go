package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strings"

	"scaup/install"
	"scaup/internal/duck"
)

// doctorSections run in this order.
var doctorSections = []func(context.Context, *checkup){
	checkEngine,
	checkKernelspec,
	checkClients,
	checkModels,
	checkSandbox,
}

type doctorCommand struct {
	Ask     bool   `help:"Play one tiny tool loop on the model, and say how it went. It sends none of your data."`
	Profile string `placeholder:"NAME" help:"The profile to check."`
	Model   string `placeholder:"NAME" help:"The model to ask: one of the profile's, or VENDOR/NAME."`
}

func (d doctorCommand) Run() error {
	c := checkup{flags: d}
	for _, section := range doctorSections {
		section(context.Background(), &c)
	}
	if c.faulty {
		return errors.New("something is broken; see the lines above")
	}
	return nil
}

// checkup prints a line for each thing that doctor looks at.
type checkup struct {
	flags  doctorCommand
	faulty bool
}

// found reports something that works.
func (c *checkup) found(subject, detail string) { printCheck("ok", subject, detail) }

// missing reports something that scaup can do without, and how to get it.
func (c *checkup) missing(subject, advice string) { printCheck("missing", subject, advice) }

// broken reports something that is set up but cannot work, which fails the command.
func (c *checkup) broken(subject, advice string) {
	c.faulty = true
	printCheck("broken", subject, advice)
}

func printCheck(verdict, subject, detail string) {
	head := fmt.Sprintf("%-8s %-11s ", verdict, subject)
	fmt.Println(head + strings.ReplaceAll(detail, "\n", "\n"+strings.Repeat(" ", len(head))))
}

func checkEngine(ctx context.Context, c *checkup) {
	c.found("scaup", fmt.Sprintf("%s, %s/%s", version, runtime.GOOS, runtime.GOARCH))
	db, err := duck.Open()
	if err == nil {
		err = errors.Join(db.Exec(ctx, "SELECT 1"), db.Close())
	}
	if err != nil {
		c.broken("DuckDB", err.Error())
		return
	}
	c.found("DuckDB", duckVersion())
}

func checkKernelspec(_ context.Context, c *checkup) {
	specs := install.Find()
	if len(specs) == 0 {
		c.missing("kernel", "Jupyter cannot see scaup. Run `scaup install`.")
	}
	for _, spec := range specs {
		switch {
		case spec.Err != nil:
			c.broken("kernel", fmt.Sprintf("%s: %v\nRun `scaup install` for that place again, or delete the folder.", spec.Dir, spec.Err))
		case !isThisProgram(spec.Binary):
			c.found("kernel", fmt.Sprintf("%s\nIt starts another copy of scaup, %s.", spec.Dir, spec.Binary))
		default:
			c.found("kernel", spec.Dir)
		}
	}
}

func isThisProgram(path string) bool {
	own, _ := os.Executable()
	ownInfo, ownErr := os.Stat(own)
	info, err := os.Stat(path)
	return ownErr == nil && err == nil && os.SameFile(ownInfo, info)
}

func checkClients(_ context.Context, c *checkup) {
	for _, client := range []struct{ name, program, pipPackage string }{
		{"JupyterLab", "jupyter-lab", "jupyterlab"},
		{"nbconvert", "jupyter-nbconvert", "nbconvert"},
		{"papermill", "papermill", "papermill"},
	} {
		if path, err := exec.LookPath(client.program); err == nil {
			c.found(client.name, path)
		} else {
			c.missing(client.name, "Not on PATH. `pip install "+client.pipPackage+"` gets it.")
		}
	}
}
