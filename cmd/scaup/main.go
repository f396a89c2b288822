// Scaup is a Jupyter kernel for SQL on DuckDB, with an agent whose answers can be traced and rerun.
package main

import (
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/alecthomas/kong"

	_ "scaup/internal/duck/instance/early"
)

// commands has a field for each command, whose type stands in a file of the same name.
type commands struct {
	Install   installCommand   `cmd:"" help:"Register the kernel with Jupyter."`
	Uninstall uninstallCommand `cmd:"" help:"Remove what install wrote."`
	Kernel    kernelCommand    `cmd:"" help:"Serve a notebook. Jupyter starts this."`
	Run       runCommand       `cmd:"" help:"Run a notebook, with no Jupyter."`
	Publish   publishCommand   `cmd:"" help:"Write a notebook's reports, charts and answers as one page for a reader."`
	Freeze    freezeCommand    `cmd:"" help:"Turn a notebook's answers into reports that rerun with no model."`
	LLM       llmCommand       `cmd:"" name:"llm" help:"Send the prompt on stdin to the model, and print its answer."`
	MCP       mcpCommand       `cmd:"" name:"mcp" help:"Offer the analysis tools to outside agents, over stdio."`
	Eval      evalCommand      `cmd:"" help:"Score the agent on questions with gold SQL."`
	Doctor    doctorCommand    `cmd:"" help:"Say what was found and what is missing."`
	Version   versionCommand   `cmd:"" help:"Print the version."`
}

func main() {
	// Past `ulimit -f`, a write on one of DuckDB's threads should fail as on a full disk, not end the program.
	signal.Ignore(syscall.SIGXFSZ)
	startLogging()
	if len(os.Args) == 1 {
		os.Args = append(os.Args, "--help")
	}
	invocation := kong.Parse(&commands{},
		kong.Name("scaup"),
		kong.Description("A Jupyter kernel for SQL on DuckDB, with an agent whose answers can be traced and rerun."),
		kong.ConfigureHelp(kong.HelpOptions{Compact: true}),
		kong.ShortUsageOnError(),
	)
	if err := invocation.Run(); err != nil {
		fmt.Fprintln(os.Stderr, "scaup:", err)
		os.Exit(1)
	}
}
