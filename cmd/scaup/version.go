package main

import "fmt"

// version is the wheel's version too: pyproject.toml reads it from this line.
const version = "0.1.0"

type versionCommand struct{}

func (versionCommand) Run() error {
	fmt.Println("scaup", version)
	return nil
}
