package spark

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"strings"
	"sync/atomic"
	"time"
)

const (
	service = "/spark.connect.SparkConnectService/"
	// maxMessageBytes is twice Spark's own default for a batch.
	maxMessageBytes = 256 << 20
	// windowBytes bounds what is in flight. Spark keeps only the last 10 MB that it sent for a stream to resume from.
	windowBytes    = 4 << 20
	connectTimeout = 20 * time.Second
	// A message follows one byte that says whether it is compressed, and four that give its length.
	prefixBytes = 5

	statusOK          = "0"
	statusUnavailable = "14"
)

// unavailableError is a failure of the way to the server, where any other error is the server's answer.
type unavailableError struct {
	error
	// unsent is set if the server cannot have seen the request.
	unsent bool
}

// rpcClient makes gRPC calls with one request each, over net/http. grpc-go would add 4 MB to the program
// for balancers, resolvers and reflection that are not used here; the tests run against its server.
type rpcClient struct {
	transport *http.Transport
	base      string
	header    http.Header
}

// newRPCClient sends header with every call. It speaks plain HTTP/2 if security is nil.
// All calls share one connection, so one that has been silent for patience is pinged, and dropped after as long again.
// An idle one is closed before that, since a gRPC server takes offence at pings between calls.
func newRPCClient(host string, security *tls.Config, header http.Header, patience time.Duration) *rpcClient {
	c := &rpcClient{header: header.Clone(), transport: &http.Transport{
		DialContext:     (&net.Dialer{Timeout: connectTimeout}).DialContext,
		TLSClientConfig: security, TLSHandshakeTimeout: connectTimeout,
		HTTP2:     &http.HTTP2Config{MaxReceiveBufferPerStream: windowBytes, SendPingTimeout: patience, PingTimeout: patience},
		Protocols: new(http.Protocols), DisableCompression: true, IdleConnTimeout: patience / 2,
	}}
	c.header.Set("Content-Type", "application/grpc")
	c.header.Set("TE", "trailers")
	if security == nil {
		c.base = "http://" + host
		c.transport.Protocols.SetUnencryptedHTTP2(true)
	} else {
		c.base, c.transport.Proxy = "https://"+host, http.ProxyFromEnvironment
		c.transport.Protocols.SetHTTP2(true)
	}
	return c
}

func (c *rpcClient) close() { c.transport.CloseIdleConnections() }

// call drops the responses.
func (c *rpcClient) call(ctx context.Context, method string, request message) error {
	responses, err := c.start(ctx, method, request)
	for err == nil {
		_, err = responses.next()
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

// start sends the request. The stream lasts until it gives an error or ctx ends.
func (c *rpcClient) start(ctx context.Context, method string, request message) (*responseStream, error) {
	var connected atomic.Bool
	ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{GotConn: func(httptrace.GotConnInfo) { connected.Store(true) }})
	body := append(binary.BigEndian.AppendUint32([]byte{0}, uint32(len(request))), request...)
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, c.base+service+method, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	req.Header = c.header
	resp, err := c.transport.RoundTrip(req)
	if err != nil {
		return nil, unavailableError{err, !connected.Load()}
	}
	if kind := resp.Header.Get("Content-Type"); !strings.HasPrefix(kind, "application/grpc") {
		_ = resp.Body.Close()
		err := fmt.Errorf("the server answered %s, and not as Spark Connect does", resp.Status)
		switch resp.StatusCode {
		case http.StatusUnauthorized, http.StatusForbidden:
			err = fmt.Errorf("the server answered %s. Check the token, and whether it has expired", resp.Status)
		case http.StatusTooManyRequests, http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout:
			err = unavailableError{error: err}
		}
		return nil, err
	}
	return &responseStream{resp}, nil
}

type responseStream struct{ resp *http.Response }

// next returns io.EOF once the server has ended the call well.
func (s *responseStream) next() (response message, err error) {
	defer func() {
		if err != nil {
			_ = s.resp.Body.Close()
		}
	}()
	var prefix [prefixBytes]byte
	if _, err := io.ReadFull(s.resp.Body, prefix[:]); errors.Is(err, io.EOF) {
		return nil, s.status()
	} else if err != nil {
		return nil, unavailableError{error: err}
	}
	length := binary.BigEndian.Uint32(prefix[1:])
	switch {
	case prefix[0] != 0:
		return nil, errors.New("the server sent a compressed message, which was not asked for")
	case length > maxMessageBytes:
		return nil, fmt.Errorf("the server sent a message of %d MiB, and the limit is %d MiB", length>>20, maxMessageBytes>>20)
	}
	response = make(message, length)
	if _, err := io.ReadFull(s.resp.Body, response); err != nil {
		return nil, unavailableError{error: err}
	}
	return response, nil
}

// status reads the trailers, or the headers of a call that had no responses.
func (s *responseStream) status() error {
	field := func(name string) string { return cmp.Or(s.resp.Trailer.Get(name), s.resp.Header.Get(name)) }
	code, text := field("Grpc-Status"), field("Grpc-Message")
	if decoded, err := url.PathUnescape(text); err == nil {
		text = decoded
	}
	err := errors.New(cmp.Or(text, "the call ended with gRPC status "+code))
	switch code {
	case statusOK:
		return io.EOF
	case "":
		return unavailableError{error: errors.New("the server closed the stream without a status")}
	case statusUnavailable:
		return unavailableError{error: err}
	default:
		return err
	}
}
