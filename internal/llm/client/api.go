package client

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"maps"
	"net/http"
	"strings"

	"github.com/openai/openai-go/v3/packages/ssestream"

	"scaup/internal/llm"
)

// API sends JSON to a model's server. The vendors' own clients are not used for this,
// because each links the types of its vendor's whole API: tens of megabytes for one call.
type API struct {
	http   *http.Client
	header http.Header
}

// NewAPI makes an API that sends header with every request.
func NewAPI(cfg llm.Config, header http.Header) API { return API{HTTP(cfg), header} }

// Bearer is the usual header for a key, or no header for no key.
func Bearer(key string) http.Header {
	if key == "" {
		return http.Header{}
	}
	return http.Header{"Authorization": {"Bearer " + key}}
}

// Post sends body as JSON. The caller closes the response.
func (a API) Post(ctx context.Context, url string, body any) (*http.Response, error) {
	var data bytes.Buffer
	encoder := json.NewEncoder(&data)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(body); err != nil {
		return nil, err
	}
	return a.send(ctx, http.MethodPost, url, &data)
}

// Get decodes the JSON at url into reply.
func (a API) Get(ctx context.Context, url string, reply any) error {
	resp, err := a.send(ctx, http.MethodGet, url, nil)
	if err != nil {
		return err
	}
	defer func() { _ = resp.Body.Close() }()
	return json.NewDecoder(resp.Body).Decode(reply)
}

func (a API) send(ctx context.Context, method, url string, body io.Reader) (*http.Response, error) {
	req, err := http.NewRequestWithContext(ctx, method, url, body)
	if err != nil {
		return nil, err
	}
	req.Header = http.Header{"Content-Type": {"application/json"}, "Accept": {"application/json"}, "User-Agent": {"scaup"}}
	maps.Copy(req.Header, a.header)
	return a.http.Do(req)
}

// ReadEvents passes the data of each server-sent event to handle, until the stream ends or handle fails.
// From a server that ignores the request to stream, the whole body is the one event.
func ReadEvents(resp *http.Response, handle func(data []byte) error) error {
	switch kind := resp.Header.Get("Content-Type"); {
	case strings.HasPrefix(kind, "text/html"):
		return errors.New("the server sent a web page; the address of its API usually ends in /v1")
	case strings.HasPrefix(kind, "application/json"):
		data, err := io.ReadAll(resp.Body)
		if err != nil || len(data) == 0 {
			return err
		}
		return handle(data)
	}
	events := ssestream.NewDecoder(resp)
	for events.Next() {
		data := bytes.TrimSpace(events.Event().Data)
		if string(data) == "[DONE]" {
			break
		}
		if len(data) == 0 {
			continue
		}
		if err := handle(data); err != nil {
			return err
		}
	}
	return events.Err()
}
