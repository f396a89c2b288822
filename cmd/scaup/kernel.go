package main

import (
	"context"
	"os"
	"strings"
	"time"

	"scaup/internal/data/remote"
	"scaup/internal/data/remote/mysql"
	"scaup/internal/data/remote/postgres"
	"scaup/internal/data/remote/spark"
	"scaup/internal/data/remote/sqlite"
	"scaup/internal/data/remote/trino"
	"scaup/internal/duck"
	"scaup/internal/llm/providers"
	"scaup/kernel"
	"scaup/magics"
)

// closeTimeout ends a kernel whose cell will not stop. Once Jupyter has died, nobody else would.
const closeTimeout = 10 * time.Second

type kernelCommand struct {
	ConnectionFile string `short:"f" required:"" placeholder:"FILE" help:"The connection file that Jupyter wrote."`
	// Some clients, such as `jupyter run`, pass their own arguments on to the kernel.
	Ignored []string `arg:"" optional:"" passthrough:"all" hidden:""`
}

func (c kernelCommand) Run() error {
	connection, err := kernel.ReadConnection(c.ConnectionFile)
	if err != nil {
		return err
	}
	k, err := kernel.Listen(connection)
	if err != nil {
		return err
	}
	defer k.Close()
	ctx, stop := k.BindProcess(context.Background())
	defer stop()
	interpreter, err := newInterpreter(magics.Options{})
	if err != nil {
		return err
	}
	k.Serve(ctx, kernelInfo(), &handler{Interpreter: interpreter})
	time.AfterFunc(closeTimeout, func() { os.Exit(1) })
	return interpreter.Close()
}

func newInterpreter(options magics.Options) (*magics.Interpreter, error) {
	options.OpenModel = providers.Open
	options.ConnectPython = connectToChild
	options.Engines = []remote.Driver{postgres.Driver, mysql.Driver, sqlite.Driver, spark.Driver, trino.Driver}
	return magics.New(options)
}

func kernelInfo() kernel.Info {
	return kernel.Info{
		Implementation: "scaup",
		Version:        version,
		Banner:         "scaup " + version + ": SQL on DuckDB " + duckVersion() + ". %help lists the magics.",
		Language: kernel.Language{
			Name: "sql", Version: duckVersion(), MIMEType: "text/x-sql", FileExtension: ".sql",
			PygmentsLexer: "sql", CodeMirrorMode: "sql",
		},
	}
}

func duckVersion() string { return strings.TrimPrefix(duck.Version(), "v") }
