package kernel

import (
	"context"
	"encoding/json"
	"log/slog"

	"scaup/kernel/internal/wire"
)

// Message passes between a client and a child kernel, with its parts as they were sent.
type Message struct {
	Type string
	// Parent is the header of the request that the message belongs to.
	Parent            json.RawMessage
	Metadata, Content json.RawMessage
	Buffers           [][]byte
}

// Origin is the request behind a cell, in whose name a child kernel is asked.
type Origin struct {
	Header         json.RawMessage
	Count          int
	Silent, CanAsk bool
	// Interrupts tells of each interrupt after the first, which ends the request's context.
	Interrupts <-chan struct{}
}

// RelayHandler is a Handler with a child kernel, whose widgets have comms of their own.
type RelayHandler interface {
	Handler
	// RelayedComms gives the target of each of the child's comms, by id.
	RelayedComms() map[string]string
	// RelayComm hands the child a comm_open, comm_msg or comm_close, and reports whether it took it.
	RelayComm(ctx context.Context, m Message, cell *Cell) bool
}

// Origin describes the request that the cell answers.
func (c *Cell) Origin() Origin {
	return Origin{Header: c.request.Header, Count: c.count, Silent: c.silent, CanAsk: c.canAsk, Interrupts: c.kernel.furtherInterrupts}
}

// Relay publishes a child kernel's message under its own parent, or else this cell's request.
// It works after the cell has ended too, since threads and widgets live on.
func (c *Cell) Relay(m Message) {
	c.flush()
	if m.Parent == nil {
		m.Parent = c.request.Header
	}
	err := c.kernel.broadcast(wire.Outgoing{Type: m.Type, Parent: m.Parent, Metadata: m.Metadata, Content: m.Content, Buffers: m.Buffers})
	if err != nil {
		slog.Warn("dropped a message from a child kernel", "cause", err)
	}
}

// AddPayload adds an item of a child kernel's reply, such as a page of help, to this cell's reply.
func (c *Cell) AddPayload(item map[string]any) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.payloads = append(c.payloads, item)
}

// relayComm offers a child kernel a comm message that is for none of this kernel's own targets.
func (k *Kernel) relayComm(ctx context.Context, r *request) bool {
	handler, ok := k.handler.(RelayHandler)
	m := Message{Type: r.Type, Parent: r.Header, Metadata: r.Metadata, Content: r.Content, Buffers: r.Buffers}
	return ok && handler.RelayComm(ctx, m, &Cell{kernel: k, request: r, count: k.count, muted: true})
}
