package install

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"scaup/internal/sys/jupyterdir"
)

// DataDir is a folder in which Jupyter looks for kernels and extensions.
type DataDir string

// PrefixDir is the data folder of the Python installation at prefix.
func PrefixDir(prefix string) DataDir { return DataDir(jupyterdir.OfPrefix(prefix)) }

// UserDir is the current user's data folder.
func UserDir() (DataDir, error) {
	dir, err := jupyterdir.OfUser()
	return DataDir(dir), err
}

// EnvironmentDir is the data folder of the active Python environment.
func EnvironmentDir() (DataDir, error) {
	dir, err := jupyterdir.OfEnvironment()
	return DataDir(dir), err
}

// Installed is a kernelspec that Jupyter would find.
type Installed struct {
	Dir string
	// Binary is the program that it starts, unless Err says why it would start none.
	Binary string
	Err    error
}

// Find lists the kernelspecs named KernelName on Jupyter's search path.
func Find() []Installed {
	var found []Installed
	for _, path := range jupyterdir.SearchPath() {
		dir := DataDir(path)
		if _, err := os.Stat(dir.KernelDir()); err != nil {
			continue
		}
		binary, err := dir.binary()
		found = append(found, Installed{dir.KernelDir(), binary, err})
	}
	return found
}

func (d DataDir) binary() (string, error) {
	s, err := d.readSpec()
	if err != nil {
		return "", err
	}
	// The wheel cannot know where it will be unpacked, so its kernelspec names the binary relative to itself.
	return exec.LookPath(filepath.Clean(strings.ReplaceAll(s.Argv[0], "{resource_dir}", d.KernelDir())))
}
