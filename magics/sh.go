package magics

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"scaup/internal/sys/folder"
	"scaup/internal/sys/process"
)

var shMagic = Magic{
	Name:    "sh",
	Usage:   "%%sh [--sandbox]",
	Summary: "Run the cell in bash, in the notebook's folder.",
	Help: "Each variable is in the environment, as \"$region\", and is never pasted. llm sends its stdin to the model.\n" +
		"A non-zero exit fails the cell, and what the script left running ends with it.",
	Extent: WholeCell,
	Flags: []Flag{
		{Name: "sandbox", Help: "Run it in the sandbox, which sees only the work folder. There sql prints a query as CSV, and new images are shown."},
		{Name: "export", Value: "TABLE.csv", Help: "First write that table into the work folder, as .csv or .parquet. Needs --sandbox."},
		{Name: "load", Value: "TABLE.csv", Help: "Afterwards load that file of the work folder as a table. Needs --sandbox."},
	},
	Run: runSh,
}

func runSh(ctx context.Context, c *Call) error {
	if strings.TrimSpace(c.Body) == "" {
		return c.Misuse("the script is empty. Write it on the lines below")
	}
	variables, err := c.variablesAsEnvironment(ctx)
	if err != nil {
		return err
	}
	if c.Has("sandbox") {
		return c.runInSandbox(ctx, variables)
	}
	if c.Has("export") || c.Has("load") {
		return c.Misuse("--export and --load need --sandbox. On the host, use %%export and %%load")
	}
	stdout, stderr := process.Stream(c.Out.Stdout), process.Stream(c.Out.Stderr)
	err = c.runOnHost(ctx, variables, process.Cap(stdout, process.MaxOutputBytes), process.Cap(stderr, process.MaxOutputBytes))
	if exit, failed := errors.AsType[*exec.ExitError](err); failed {
		err = fmt.Errorf("the script ended with %w", exit)
	}
	return errors.Join(err, stdout.Close(), stderr.Close())
}

// variablesAsEnvironment leaves out a NULL, which a script then finds unset.
func (c *Call) variablesAsEnvironment(ctx context.Context) ([]string, error) {
	variables, err := c.DB().Variables(ctx)
	var environment []string
	for name, v := range variables {
		if strings.ContainsAny(name, "=\x00") || strings.ContainsRune(v.Text, 0) {
			return nil, fmt.Errorf("the variable %q cannot stand in an environment. Remove it with RESET VARIABLE", name)
		}
		if !v.Null {
			environment = append(environment, name+"="+v.Text)
		}
	}
	return environment, err
}

func (c *Call) runOnHost(ctx context.Context, variables []string, stdout, stderr io.Writer) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	held, err := folder.Temp("", "sh")
	if err != nil {
		return err
	}
	defer func() { _ = held.Remove() }()
	script := filepath.Join(held.Dir, "cell.sh")
	err = errors.Join(
		os.WriteFile(script, []byte(c.Body), 0o600),
		os.WriteFile(filepath.Join(held.Dir, "llm"), []byte("#!/bin/sh\nexec \"$SCAUP\" llm \"$@\"\n"), 0o700),
	)
	if err != nil {
		return err
	}
	cmd := exec.Command("bash", script)
	cmd.Env = append(os.Environ(), "SCAUP="+self, "PATH="+held.Dir+string(os.PathListSeparator)+os.Getenv("PATH"))
	if profile := c.Session.Profile(); profile != "" {
		cmd.Env = append(cmd.Env, "SCAUP_PROFILE="+profile)
	}
	cmd.Env, cmd.Stdout, cmd.Stderr = append(cmd.Env, variables...), stdout, stderr
	return process.Run(ctx, cmd)
}
