// Package display turns tables, charts, findings and reports into MIME bundles. It runs no query.
package display

import (
	"context"
	"errors"
)

// Bundle is one output in every form that a client may pick from, keyed by MIME type.
// Binary forms are held as []byte, which JSON writes as base64.
type Bundle struct {
	Data     map[string]any
	Metadata map[string]any
}

// ErrNoInput is what Sink.Ask returns where the client has no stdin, as under papermill.
var ErrNoInput = errors.New("this client cannot ask for input")

// Sink receives the outputs of one cell. Its methods are safe for concurrent use.
type Sink interface {
	// Show appends an output.
	Show(Bundle)
	// Result appends an output as the value of the cell.
	Result(Bundle)
	// Update appends an output the first time it sees id in this cell, and replaces it after that.
	// Callers throttle: the Jupyter server drops messages past 1,000 a second.
	Update(id string, b Bundle)
	// Pin appends an output that Revise can replace, even from a later cell. No other output may have had its id.
	Pin(id string, b Bundle)
	Revise(id string, b Bundle)
	// Stdout and Stderr append text to the cell's streams.
	Stdout(text string)
	Stderr(text string)
	// Clear removes the cell's outputs so far and forgets the ids that Update has seen.
	Clear()
	// Ask reads one line from the user. It returns ErrNoInput, or ctx's error on interrupt.
	Ask(ctx context.Context, prompt string) (string, error)
	// ReplaceCell replaces the source of the running cell.
	ReplaceCell(source string)
	// InsertCell adds a cell below the running one, and does not run it. Of this and ReplaceCell, the last call counts.
	InsertCell(source string)
	// Frontend reaches the same client in Jupyter's own messages.
	Frontend() Frontend
}

// Discard is a Sink with nobody behind it.
type Discard struct{}

func (Discard) Show(Bundle)           {}
func (Discard) Result(Bundle)         {}
func (Discard) Update(string, Bundle) {}
func (Discard) Pin(string, Bundle)    {}
func (Discard) Revise(string, Bundle) {}
func (Discard) Stdout(string)         {}
func (Discard) Stderr(string)         {}
func (Discard) Clear()                {}
func (Discard) ReplaceCell(string)    {}
func (Discard) InsertCell(string)     {}

func (Discard) Ask(context.Context, string) (string, error) { return "", ErrNoInput }
