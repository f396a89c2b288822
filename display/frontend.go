package display

import (
	"context"
	"encoding/json"
)

// Frontend is the client behind a Sink, for a child kernel that speaks to it in Jupyter's own messages.
// Its methods are safe for concurrent use.
type Frontend interface {
	Origin() Origin
	// Relay passes on a message from iopub. It may be called after the cell has ended.
	Relay(Message)
	// Input is Sink.Ask, and hides what is typed if password is set.
	Input(ctx context.Context, prompt string, password bool) (string, error)
	// AddPayload adds an item, such as a page of help, to the cell's reply.
	AddPayload(map[string]any)
}

// Message is one of Jupyter's, with its parts as they were sent.
type Message struct {
	Type string
	// Parent is the header of the request that the message belongs to. Relay takes nil for the running cell's.
	Parent            json.RawMessage
	Metadata, Content json.RawMessage
	Buffers           [][]byte
}

// Origin is the request behind a cell.
type Origin struct {
	// Header is nil where no client sent the cell.
	Header         json.RawMessage
	Count          int
	Silent, CanAsk bool
	// Interrupts tells of each interrupt after the first, which ends the request's context.
	Interrupts <-chan struct{}
}

func (d Discard) Frontend() Frontend      { return d }
func (Discard) Origin() Origin            { return Origin{} }
func (Discard) Relay(Message)             {}
func (Discard) AddPayload(map[string]any) {}

func (Discard) Input(context.Context, string, bool) (string, error) { return "", ErrNoInput }
