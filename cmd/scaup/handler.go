package main

import (
	"context"
	"errors"

	"scaup/display"
	"scaup/internal/data/grid"
	"scaup/internal/stale"
	"scaup/kernel"
	"scaup/magics"
)

// handler presents the interpreter to the protocol. Neither of the two imports the other.
type handler struct {
	*magics.Interpreter
	grid  grid.Server
	stale staleServer
}

func (h *handler) Execute(ctx context.Context, code string, cell *kernel.Cell) error {
	who := cell.Identity()
	return h.ExecuteCell(ctx, stale.Run{ID: who.ID, Source: code, Count: who.Count}, who.Deleted, sink{cell})
}

func (h *handler) Complete(ctx context.Context, code string, cursor int) kernel.Completion {
	found := h.Interpreter.Complete(ctx, code, cursor)
	completion := kernel.Completion{Start: found.Start, End: found.End}
	for _, match := range found.Matches {
		completion.Matches = append(completion.Matches, kernel.Match(match))
	}
	return completion
}

func (h *handler) Inspect(ctx context.Context, code string, cursor int) (kernel.Bundle, bool) {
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
