// Package python finds the user's Python, and runs children in it that end with this process.
package python

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"scaup/internal/sys/folder"
	"scaup/internal/text/words"
)

// Environment is one Python installation, and how to start it.
type Environment struct {
	// command starts the interpreter. A kernelspec may put a wrapper before it, or options after it.
	command []string
	// variables are what a kernelspec adds to this process's own, as NAME=VALUE.
	variables []string
}

var errNoPython = errors.New("there is no Python on the PATH. Install Python 3 and run: python3 -m pip install ipykernel pyarrow pandas\n" +
	"If Python is installed elsewhere, name it with %config python=KERNELSPEC, or by its path")

// Find returns the environment that choice names: a kernelspec, an interpreter's path or an environment's folder.
// With no choice it is the active virtual environment, else the one that scaup is installed in, else the first on the PATH.
func Find(choice string) (Environment, error) {
	switch {
	case choice == "":
		return findDefault()
	case strings.ContainsRune(choice, filepath.Separator):
		return findAtPath(folder.ExpandTilde(choice, os.Getenv))
	default:
		return findKernelspec(choice)
	}
}

func findDefault() (Environment, error) {
	var candidates []string
	if prefix := os.Getenv("VIRTUAL_ENV"); prefix != "" {
		candidates = append(candidates, interpreterIn(prefix))
	}
	// pipx and uv give a program an environment of its own, in which nobody works. Theirs has no ipykernel.
	if binary, err := os.Executable(); err == nil {
		prefix := filepath.Dir(filepath.Dir(binary))
		if found, _ := filepath.Glob(filepath.Join(prefix, "lib", "python3*", "site-packages", "ipykernel")); len(found) > 0 {
			candidates = append(candidates, interpreterIn(prefix))
		}
	}
	for _, candidate := range append(candidates, "python3", "python") {
		if path, err := exec.LookPath(candidate); err == nil {
			return Environment{command: []string{path}}, nil
		}
	}
	return Environment{}, errNoPython
}

func interpreterIn(prefix string) string { return filepath.Join(prefix, "bin", "python3") }

func findAtPath(path string) (Environment, error) {
	// Links are left alone: a virtual environment's interpreter is a link to one that lacks its packages.
	path, err := filepath.Abs(path)
	if err != nil {
		return Environment{}, err
	}
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		path = interpreterIn(path)
	}
	if _, err := exec.LookPath(path); err != nil {
		return Environment{}, fmt.Errorf("there is no program at %s", path)
	}
	return Environment{command: []string{path}}, nil
}

// Command runs the interpreter with args. Start it with process.Start, so that it cannot outlive the kernel.
func (e Environment) Command(args ...string) *exec.Cmd {
	cmd := exec.Command(e.command[0], slices.Concat(e.command[1:], args)...)
	cmd.Env = append(os.Environ(), e.variables...)
	return cmd
}

// String is the interpreter as a shell would start it.
func (e Environment) String() string {
	quoted := make([]string, len(e.command))
	for i, word := range e.command {
		quoted[i] = words.Quote(word)
	}
	return strings.Join(quoted, " ")
}

// InstallLine is the shell command that adds packages to the environment.
func (e Environment) InstallLine(packages ...string) string {
	return e.String() + " -m pip install " + strings.Join(packages, " ")
}
