package main

import (
	"context"
	"errors"
	"os"
	"strings"
	"time"

	"scaup/display"
	"scaup/internal/data/remote"
	"scaup/internal/data/remote/mysql"
	"scaup/internal/data/remote/postgres"
	"scaup/internal/data/remote/spark"
	"scaup/internal/data/remote/sqlite"
	"scaup/internal/data/remote/trino"
	"scaup/internal/duck"
	"scaup/internal/llm/providers"
	"scaup/internal/stale"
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
	k.Serve(ctx, kernelInfo(), &commHandler{handler: handler{interpreter}})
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

// handler presents the interpreter to the protocol. Neither of the two imports the other.
type handler struct{ *magics.Interpreter }

func (h handler) Execute(ctx context.Context, code string, cell *kernel.Cell) error {
	who := cell.Identity()
	return h.ExecuteCell(ctx, stale.Run{ID: who.ID, Source: code, Count: who.Count}, who.Deleted, sink{cell})
}

func (h handler) Complete(ctx context.Context, code string, cursor int) kernel.Completion {
	found := h.Interpreter.Complete(ctx, code, cursor)
	completion := kernel.Completion{Start: found.Start, End: found.End}
	for _, match := range found.Matches {
		completion.Matches = append(completion.Matches, kernel.Match(match))
	}
	return completion
}

func (h handler) Inspect(ctx context.Context, code string, cursor int) (kernel.Bundle, bool) {
	bundle, found := h.Interpreter.Inspect(ctx, code, cursor)
	return kernel.Bundle(bundle), found
}

// sink presents a running cell as a display.Sink.
type sink struct{ *kernel.Cell }

func (s sink) Show(b display.Bundle)              { s.Cell.Show(kernel.Bundle(b)) }
func (s sink) Result(b display.Bundle)            { s.Cell.Result(kernel.Bundle(b)) }
func (s sink) Pin(id string, b display.Bundle)    { s.Cell.Pin(id, kernel.Bundle(b)) }
func (s sink) Revise(id string, b display.Bundle) { s.Cell.Revise(id, kernel.Bundle(b)) }
func (s sink) Update(id string, b display.Bundle) { s.Cell.Update(id, kernel.Bundle(b)) }

func (s sink) Ask(ctx context.Context, prompt string) (string, error) {
	answer, err := s.Cell.Ask(ctx, prompt)
	if errors.Is(err, kernel.ErrNoInput) {
		err = display.ErrNoInput
	}
	return answer, err
}
