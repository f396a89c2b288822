// Floor is the least that a DuckDB kernel could do: it runs a cell on the engine and drops the
// rows. It has no magics, formats no table and links no model.
package main

import (
	"context"
	"log"
	"os"

	"scaup/internal/duck"
	"scaup/kernel"
)

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: floor CONNECTION_FILE")
	}
	if err := serve(os.Args[1]); err != nil {
		log.Fatal(err)
	}
}

func serve(connectionFile string) error {
	connection, err := kernel.ReadConnection(connectionFile)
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
	db, err := duck.Open()
	if err != nil {
		return err
	}
	k.Serve(ctx, kernel.Info{Implementation: "floor", Language: kernel.Language{Name: "sql"}}, engine{db: db})
	return db.Close()
}

// engine leaves out all that no benchmark asks for: a call to it is a panic, and so an error reply.
type engine struct {
	kernel.Handler
	db *duck.DB
}

func (e engine) Execute(ctx context.Context, code string, cell *kernel.Cell) error {
	err := e.db.Exec(ctx, code)
	cell.Result(kernel.Bundle{Data: map[string]any{"text/plain": "done"}})
	return err
}
