package kernel

import (
	"context"
	"log/slog"
	"net"
	"sync"
	"time"

	"github.com/go-zeromq/zmq4"
	"github.com/google/uuid"

	"scaup/kernel/internal/wire"
)

const redialDelay = 10 * time.Millisecond

// Client speaks to another kernel, whose messages a Cell can relay.
type Client struct {
	codec                        wire.Codec
	shell, control, stdin, iopub *wire.Link
	readers                      sync.WaitGroup
}

// Connect waits until the kernel has bound its channels, or ctx ends. It then calls receive for
// each message, on a goroutine for each channel.
func Connect(ctx context.Context, c Connection, receive func(Message)) (*Client, error) {
	client := &Client{codec: wire.NewCodec(c.Key)}
	identity := uuid.NewString()
	for _, channel := range []struct {
		link **wire.Link
		kind zmq4.SocketType
		port int
	}{
		{&client.shell, zmq4.Dealer, c.ShellPort},
		{&client.stdin, zmq4.Dealer, c.StdinPort},
		{&client.control, zmq4.Dealer, c.ControlPort},
		{&client.iopub, zmq4.Sub, c.IOPubPort},
	} {
		network, address := c.address(channel.port)
		link, err := dial(ctx, network, address, channel.kind, identity)
		if err != nil {
			client.Close()
			return nil, err
		}
		*channel.link = link
		client.readers.Go(func() { link.Serve(func(frames [][]byte) { client.deliver(frames, receive) }) })
	}
	return client, nil
}

func dial(ctx context.Context, network, address string, kind zmq4.SocketType, identity string) (*wire.Link, error) {
	for {
		if conn, err := net.Dial(network, address); err == nil {
			defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
			return wire.NewLink(conn, kind, identity)
		}
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-time.After(redialDelay):
		}
	}
}

func (c *Client) deliver(frames [][]byte, receive func(Message)) {
	msg, err := c.codec.Decode(frames)
	if err != nil {
		slog.Warn("ignored a message from a child kernel", "cause", err)
		return
	}
	receive(Message{Type: msg.Type, Parent: msg.Parent, Metadata: msg.Metadata, Content: msg.Content, Buffers: msg.Buffers})
}

// Send sends a message on the channel that its type belongs to. It takes the id and session of the request
// whose header is m.Parent, so that what the kernel sends back answers that request.
func (c *Client) Send(m Message) error {
	_, frames, err := c.codec.Encode(wire.Outgoing{Type: m.Type, As: m.Parent, Metadata: m.Metadata, Content: m.Content, Buffers: m.Buffers})
	if err != nil {
		return err
	}
	switch m.Type {
	case "input_reply":
		return c.stdin.Send(frames)
	case "shutdown_request":
		return c.control.Send(frames)
	default:
		return c.shell.Send(frames)
	}
}

// Close delivers what the kernel has already sent, and disconnects.
func (c *Client) Close() {
	for _, link := range []*wire.Link{c.shell, c.control, c.stdin, c.iopub} {
		if link != nil {
			link.Close()
		}
	}
	c.readers.Wait()
}
