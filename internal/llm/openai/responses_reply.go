package openai

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"

	"scaup/internal/llm"
	"scaup/internal/llm/client"
)

// event is one event of a stream of the Responses API.
type event struct {
	Type     string
	Delta    any
	Item     json.RawMessage
	Response response
	// An event of the type error has a failure's fields itself, or under error.
	failure
	Error *failure
	// Object is "response" if the server sent one whole, in place of events.
	Object string
}

type response struct {
	Status     string
	Output     []json.RawMessage
	Error      *failure
	Incomplete struct{ Reason string } `json:"incomplete_details"`
	Usage      struct {
		Input   int `json:"input_tokens"`
		Output  int `json:"output_tokens"`
		Details struct {
			Cached int `json:"cached_tokens"`
		} `json:"input_tokens_details"`
	}
}

type failure struct {
	Code    any
	Message string
}

// serverError gives a failure inside a stream the status that it has outside one.
func (f failure) serverError() error {
	status := http.StatusBadRequest
	switch code := fmt.Sprint(f.Code); {
	case code == "rate_limit_exceeded", code == "too_many_requests", code == "429":
		status = http.StatusTooManyRequests
	case f.Code == nil, strings.HasPrefix(code, "server_"), strings.HasPrefix(code, "5"):
		status = http.StatusInternalServerError
	}
	return &client.ServerError{Status: status, Message: f.Message}
}

type outputItem struct {
	Type, Name string
	CallID     string `json:"call_id"`
	Arguments  client.Arguments
	Encrypted  string `json:"encrypted_content"`
	Content    []struct{ Text, Refusal string }
}

// responseStream is a response while its events arrive.
type responseStream struct {
	emit func(string)
	// gap goes before the next piece of text: a response may hold several messages.
	gap      string
	streamed bool
	items    []json.RawMessage
	final    response
}

func (s *responseStream) add(data []byte) error {
	var e event
	if err := json.Unmarshal(data, &e); err != nil {
		return fmt.Errorf("the reply is not in the format of the Responses API: %w", err)
	}
	switch {
	case e.Object == "response":
		return json.Unmarshal(data, &s.final)
	case e.Type == "error", e.Error != nil:
		return cmp.Or(e.Error, &e.failure).serverError()
	case e.Type == "response.output_text.delta", e.Type == "response.refusal.delta":
		s.emit(s.gap + asString(e.Delta))
		s.gap, s.streamed = "", true
	case e.Type == "response.output_item.done":
		s.gap, s.items = "\n\n", append(s.items, e.Item)
	case e.Type == "response.completed", e.Type == "response.incomplete", e.Type == "response.failed":
		s.final = e.Response
		s.final.Status = strings.TrimPrefix(e.Type, "response.")
	}
	return nil
}

func (p *provider) readResponse(resp *http.Response, emit func(string)) (llm.Reply, error) {
	s := responseStream{emit: emit}
	err := client.ReadEvents(resp, s.add)
	switch r := s.final; {
	case r.Status == "":
		return llm.Reply{}, cmp.Or(err, client.ErrSevered)
	case r.Error != nil:
		return llm.Reply{}, r.Error.serverError()
	case r.Incomplete.Reason == "content_filter":
		return llm.Reply{}, client.Withheld(r.Incomplete.Reason)
	case r.Status != "completed" && r.Status != "incomplete":
		return llm.Reply{}, client.Unfinished(r.Status)
	}
	// Some gateways leave the items out of the last event, and some out of the others.
	if len(s.final.Output) > 0 {
		s.items = s.final.Output
	}
	u := s.final.Usage
	m, err := s.message(p.itemsKey())
	return llm.Reply{
		Message: m, Truncated: s.final.Status == "incomplete",
		Usage: llm.Usage{InputTokens: u.Input, OutputTokens: u.Output, CachedTokens: u.Details.Cached},
	}, err
}

// message keeps the items under key, unless one is reasoning that only its id stands for: nothing is stored under that id.
func (s *responseStream) message(key string) (m llm.Message, err error) {
	replayable := true
	for _, raw := range s.items {
		var item outputItem
		if err := json.Unmarshal(raw, &item); err != nil {
			return m, fmt.Errorf("the reply is not in the format of the Responses API: %w", err)
		}
		switch {
		case item.Type == "function_call":
			m.ToolCalls = append(m.ToolCalls, llm.ToolCall{ID: item.CallID, Name: item.Name, Arguments: string(item.Arguments)})
		case item.Type == "reasoning":
			replayable = replayable && (item.Encrypted != "" || len(item.Content) > 0)
		case item.Type == "message" && !s.streamed:
			for _, part := range item.Content {
				s.emit(part.Text + part.Refusal + "\n\n")
			}
		}
	}
	if replayable {
		data, _ := json.Marshal(s.items)
		m.Opaque = map[string]json.RawMessage{key: data}
	}
	return m, nil
}
