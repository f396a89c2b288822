package main

import (
	"fmt"
	"os"

	"scaup/install"
)

// place is where the kernel is registered, in the terms of `jupyter kernelspec install`.
type place struct {
	User      bool   `xor:"place" help:"For the current user (the default)."`
	SysPrefix bool   `xor:"place" help:"For the active Python environment."`
	Prefix    string `xor:"place" help:"Under DIR/share/jupyter." placeholder:"DIR" type:"path"`
}

func (p place) dataDir() (install.DataDir, error) {
	switch {
	case p.SysPrefix:
		return install.EnvironmentDir()
	case p.Prefix != "":
		return install.PrefixDir(p.Prefix), nil
	default:
		return install.UserDir()
	}
}

type installCommand struct{ place }

func (c installCommand) Run() error {
	dir, err := c.dataDir()
	if err != nil {
		return err
	}
	binary, err := os.Executable()
	if err != nil {
		return err
	}
	if err := dir.Install(binary); err != nil {
		return err
	}
	fmt.Printf(`Installed the kernel %s in %s
It starts %s, so install again if you move that file.
To pass parameters with papermill, add -l python: papermill IN.ipynb OUT.ipynb -l python -p NAME VALUE
`, install.KernelName, dir.KernelDir(), binary)
	return nil
}

type uninstallCommand struct{ place }

func (c uninstallCommand) Run() error {
	dir, err := c.dataDir()
	if err != nil {
		return err
	}
	if err := dir.Uninstall(); err != nil {
		return err
	}
	fmt.Println("Removed", dir.KernelDir())
	return nil
}
