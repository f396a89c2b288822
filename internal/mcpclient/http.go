package mcpclient

import (
	"context"
	"time"

	"github.com/mark3labs/mcp-go/client/transport"
	"github.com/mark3labs/mcp-go/mcp"
)

// Each of mcp-go's transports has a case in which the end of a request's context does not end the request.

const cancelTimeout = 5 * time.Second

// stdioWire gives up on a request whose write is blocked, because the server has stopped reading.
type stdioWire struct{ *transport.Stdio }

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
		return response, err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// httpWire tells a server with sessions that a call is cancelled. Only since 2026-07-28, which has no
// sessions, does a dropped connection mean so.
type httpWire struct{ *transport.StreamableHTTP }

func newHTTPWire(c Config) (httpWire, error) {
	inner, err := transport.NewStreamableHTTP(c.URL, transport.WithHTTPHeaders(c.Headers))
	return httpWire{inner}, err
}

func (w httpWire) SendRequest(ctx context.Context, request transport.JSONRPCRequest) (*transport.JSONRPCResponse, error) {
	response, err := w.StreamableHTTP.SendRequest(ctx, request)
	if err != nil && ctx.Err() != nil && request.Method == string(mcp.MethodToolsCall) && w.GetSessionId() != "" {
		go w.cancel(request.ID)
	}
	return response, err
}

func (w httpWire) cancel(id mcp.RequestId) {
	ctx, stop := context.WithTimeout(context.Background(), cancelTimeout)
	defer stop()
	_ = w.SendNotification(ctx, mcp.JSONRPCNotification{JSONRPC: mcp.JSONRPC_VERSION, Notification: mcp.Notification{
		Method: string(mcp.MethodNotificationCancelled),
		Params: mcp.NotificationParams{AdditionalFields: map[string]any{"requestId": id}},
	}})
}
