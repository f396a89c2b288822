// Package jupyterdir names the data folders in which Jupyter looks for kernels and extensions.
package jupyterdir

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

// OfPrefix is the data folder of the Python installation at prefix.
func OfPrefix(prefix string) string { return filepath.Join(prefix, "share", "jupyter") }

// OfUser is the current user's data folder, by the rules of `jupyter --data-dir`.
func OfUser() (string, error) {
	if dir := os.Getenv("JUPYTER_DATA_DIR"); dir != "" {
		return dir, nil
	}
	home, err := os.UserHomeDir()
	if err != nil {
		return "", err
	}
	if runtime.GOOS == "darwin" {
		return filepath.Join(home, "Library", "Jupyter"), nil
	}
	share := cmp.Or(os.Getenv("XDG_DATA_HOME"), filepath.Join(home, ".local", "share"))
	return filepath.Join(share, "jupyter"), nil
}

// OfEnvironment is the data folder of the active Python environment.
func OfEnvironment() (string, error) {
	if prefix := cmp.Or(os.Getenv("VIRTUAL_ENV"), os.Getenv("CONDA_PREFIX")); prefix != "" {
		return OfPrefix(prefix), nil
	}
	prefix, err := exec.Command("python3", "-I", "-c", "import sys; print(sys.prefix)").Output()
	if err != nil {
		return "", fmt.Errorf("no Python environment is active (%w); activate one, or pass --prefix DIR", err)
	}
	return OfPrefix(strings.TrimSpace(string(prefix))), nil
}

// SearchPath lists the data folders in the order that they are searched.
func SearchPath() []string {
	var dirs []string
	add := func(dir string, err error) {
		if err == nil && !slices.Contains(dirs, dir) {
			dirs = append(dirs, dir)
		}
	}
	for _, dir := range filepath.SplitList(os.Getenv("JUPYTER_PATH")) {
		add(dir, nil)
	}
	add(OfEnvironment())
	// A wheel's binary stands in the bin folder of its environment, which need not be active.
	binary, err := os.Executable()
	add(OfPrefix(filepath.Dir(filepath.Dir(binary))), err)
	add(OfUser())
	add(OfPrefix("/usr/local"), nil)
	add(OfPrefix("/usr"), nil)
	return dirs
}
