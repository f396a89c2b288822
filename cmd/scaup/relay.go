package main

import (
	"context"

	"scaup/display"
	"scaup/internal/python"
	"scaup/kernel"
)

func (h *handler) RelayComm(ctx context.Context, m kernel.Message, cell *kernel.Cell) bool {
	return h.Interpreter.RelayComm(ctx, display.Message(m), frontend{cell})
}

// frontend presents a running cell as a display.Frontend.
type frontend struct{ *kernel.Cell }

func (s sink) Frontend() display.Frontend { return frontend(s) }

func (f frontend) Origin() display.Origin  { return display.Origin(f.Cell.Origin()) }
func (f frontend) Relay(m display.Message) { f.Cell.Relay(kernel.Message(m)) }

// childClient presents the protocol's client as a python.Client.
type childClient struct{ *kernel.Client }

func (c childClient) Send(m display.Message) error { return c.Client.Send(kernel.Message(m)) }

func connectToChild(ctx context.Context, connectionFile string, receive func(display.Message)) (python.Client, error) {
	connection, err := kernel.ReadConnection(connectionFile)
	if err != nil {
		return nil, err
	}
	client, err := kernel.Connect(ctx, connection, func(m kernel.Message) { receive(display.Message(m)) })
	if err != nil {
		return nil, err
	}
	return childClient{client}, nil
}
