// Package install registers the kernel with Jupyter.
package install

import (
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// KernelName is the name by which notebooks and clients ask for the kernel.
const KernelName = "scaup"

const specFile = "kernel.json"

//go:embed kernelspec grid/labextension
var assets embed.FS

// spec is the content of kernel.json.
type spec struct {
	Argv          []string       `json:"argv"`
	DisplayName   string         `json:"display_name"`
	Language      string         `json:"language"`
	InterruptMode string         `json:"interrupt_mode"`
	Metadata      map[string]any `json:"metadata"`
}

// KernelDir is the folder of the kernelspec.
func (d DataDir) KernelDir() string { return filepath.Join(string(d), "kernels", KernelName) }

func (d DataDir) gridDir() string { return filepath.Join(string(d), "labextensions", "scaup-grid") }

// Install writes a kernelspec that starts binary, and the JupyterLab extension, in place of any earlier ones.
func (d DataDir) Install(binary string) error {
	if err := replaceDir(d.gridDir(), assets, "grid/labextension"); err != nil {
		return err
	}
	if err := replaceDir(d.KernelDir(), assets, "kernelspec"); err != nil {
		return err
	}
	s, err := d.readSpec()
	if err != nil {
		return err
	}
	s.Argv[0] = binary
	data, err := json.MarshalIndent(s, "", "  ")
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(d.KernelDir(), specFile), append(data, '\n'), 0o644)
}

// Uninstall removes what Install wrote.
func (d DataDir) Uninstall() error {
	if _, err := os.Stat(d.KernelDir()); errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("there is no kernel in %s; `scaup doctor` lists where it is installed", d.KernelDir())
	}
	return errors.Join(os.RemoveAll(d.KernelDir()), os.RemoveAll(d.gridDir()))
}

func (d DataDir) readSpec() (spec, error) {
	var s spec
	path := filepath.Join(d.KernelDir(), specFile)
	data, err := os.ReadFile(path)
	if err != nil {
		return s, err
	}
	if err := json.Unmarshal(data, &s); err != nil || len(s.Argv) == 0 {
		return s, fmt.Errorf("%s is not a kernelspec", path)
	}
	return s, nil
}

// replaceDir makes target a copy of the folder dir in source.
func replaceDir(target string, source fs.FS, dir string) error {
	files, err := fs.Sub(source, dir)
	if err != nil {
		return err
	}
	if err := os.RemoveAll(target); err != nil {
		return err
	}
	return os.CopyFS(target, files)
}
