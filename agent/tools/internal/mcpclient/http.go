package mcpclient

import (
	"context"
	"errors"
	"net/http"
	"time"

	"github.com/mark3labs/mcp-go/client/transport"
	"github.com/mark3labs/mcp-go/mcp"
)

const (
	cancelTimeout = 5 * time.Second
	maxRedirects  = 10
)

// httpWire tells a server with sessions that a call is cancelled. Only since 2026-07-28, which has no
// sessions, does a dropped connection mean so.
type httpWire struct{ *transport.StreamableHTTP }

func newHTTPWire(c Config) (httpWire, error) {
	client := &http.Client{Transport: withHeaders(c.Headers), CheckRedirect: stayOnServer}
	inner, err := transport.NewStreamableHTTP(c.URL, transport.WithHTTPBasicClient(client))
	return httpWire{inner}, err
}

// withHeaders sets the headers on every request. mcp-go would leave them off the DELETE that ends a
// session, and wait longer for that than Jupyter waits for the kernel.
type withHeaders map[string]string

func (headers withHeaders) RoundTrip(req *http.Request) (*http.Response, error) {
	ctx := req.Context()
	if req.Method == http.MethodDelete {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, exitGrace)
		defer cancel() // Nothing reads the reply's body.
	}
	req = req.Clone(ctx)
	for name, value := range headers {
		req.Header.Set(name, value)
	}
	return http.DefaultTransport.RoundTrip(req)
}

// stayOnServer keeps the headers, which hold keys, from any other.
func stayOnServer(req *http.Request, via []*http.Request) error {
	if first := via[0].URL; req.URL.Scheme != first.Scheme || req.URL.Host != first.Host || len(via) >= maxRedirects {
		return errors.New("it redirects to another server, or in a circle. Correct its url")
	}
	return nil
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
