package install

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

// DataDir is a folder in which Jupyter looks for kernels and extensions.
type DataDir string

// PrefixDir is the data folder of the Python installation at prefix.
func PrefixDir(prefix string) DataDir { return DataDir(filepath.Join(prefix, "share", "jupyter")) }

// UserDir is the current user's data folder, by the rules of `jupyter --data-dir`.
func UserDir() (DataDir, error) {
	if dir := os.Getenv("JUPYTER_DATA_DIR"); dir != "" {
		return DataDir(dir), nil
	}
	home, err := os.UserHomeDir()
	if err != nil {
		return "", err
	}
	if runtime.GOOS == "darwin" {
		return DataDir(filepath.Join(home, "Library", "Jupyter")), nil
	}
	share := cmp.Or(os.Getenv("XDG_DATA_HOME"), filepath.Join(home, ".local", "share"))
	return DataDir(filepath.Join(share, "jupyter")), nil
}

// EnvironmentDir is the data folder of the active Python environment.
func EnvironmentDir() (DataDir, error) {
	if prefix := cmp.Or(os.Getenv("VIRTUAL_ENV"), os.Getenv("CONDA_PREFIX")); prefix != "" {
		return PrefixDir(prefix), nil
	}
	prefix, err := exec.Command("python3", "-I", "-c", "import sys; print(sys.prefix)").Output()
	if err != nil {
		return "", fmt.Errorf("no Python environment is active (%w); activate one, or pass --prefix DIR", err)
	}
	return PrefixDir(strings.TrimSpace(string(prefix))), nil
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
	for _, dir := range searchPath() {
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

func searchPath() []DataDir {
	var dirs []DataDir
	add := func(dir DataDir, err error) {
		if err == nil && !slices.Contains(dirs, dir) {
			dirs = append(dirs, dir)
		}
	}
	for _, dir := range filepath.SplitList(os.Getenv("JUPYTER_PATH")) {
		add(DataDir(dir), nil)
	}
	add(EnvironmentDir())
	// A wheel's binary stands in the bin folder of its environment, which need not be active.
	binary, err := os.Executable()
	add(PrefixDir(filepath.Dir(filepath.Dir(binary))), err)
	add(UserDir())
	add(PrefixDir("/usr/local"), nil)
	add(PrefixDir("/usr"), nil)
	return dirs
}
