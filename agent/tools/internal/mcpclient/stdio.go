package mcpclient

import (
	"bytes"
	"context"
	"io"
	"sync/atomic"

	"github.com/mark3labs/mcp-go/client/transport"
)

// maxMessageBytes is the bound that mcp-go has on HTTP. On stdio it has none.
const maxMessageBytes = int(transport.DefaultMaxMessageBytes)

// stdioWire gives up on a request whose write is blocked, because the server has stopped reading.
type stdioWire struct {
	*transport.Stdio
	stdout *boundedLines
}

func (w stdioWire) SendRequest(ctx context.Context, request transport.JSONRPCRequest) (*transport.JSONRPCResponse, error) {
	var response *transport.JSONRPCResponse
	done := make(chan error, 1)
	go func() {
		var err error
		response, err = w.Stdio.SendRequest(ctx, request)
		done <- err
	}()
	select {
	case err := <-done:
		if err != nil && w.stdout.passed.Load() {
			err = transport.ErrMessageTooLarge
		}
		return response, err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// boundedLines closes its pipe at a line of more than maxMessageBytes.
type boundedLines struct {
	pipe   *io.PipeWriter
	length int
	passed atomic.Bool
}

func (b *boundedLines) Write(p []byte) (int, error) {
	for line := range bytes.Lines(p) {
		text, ended := bytes.CutSuffix(line, []byte("\n"))
		if b.length += len(text); b.length > maxMessageBytes {
			b.passed.Store(true)
			_ = b.pipe.CloseWithError(transport.ErrMessageTooLarge)
			return 0, transport.ErrMessageTooLarge
		}
		if ended {
			b.length = 0
		}
	}
	return b.pipe.Write(p)
}
