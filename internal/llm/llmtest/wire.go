package llmtest

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"

	"scaup/internal/llm"
)

type object = map[string]any

func serveModels(w http.ResponseWriter, _ *http.Request) {
	_ = json.NewEncoder(w).Encode(object{"data": []object{{"id": ModelName, "owned_by": "llamacpp"}}})
}

func (s *Server) serveChat(w http.ResponseWriter, r *http.Request) {
	var body chatRequest
	if err := json.NewDecoder(r.Body).Decode(&body); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	step := s.next(body.request())
	if step.Fail != "" {
		w.WriteHeader(http.StatusBadRequest)
		_ = json.NewEncoder(w).Encode(object{"error": object{"message": step.Fail}})
		return
	}
	w.Header().Set("Content-Type", "text/event-stream")
	for word := range strings.SplitAfterSeq(step.Text, " ") {
		send(w, object{"choices": []object{{"delta": object{"content": word}}}})
	}
	if step.Hang {
		<-r.Context().Done()
		return
	}
	finish := "stop"
	for i, call := range step.Calls {
		finish = "tool_calls"
		part := object{"index": i, "id": call.ID, "function": object{"name": call.Name, "arguments": call.Arguments}}
		send(w, object{"choices": []object{{"delta": object{"tool_calls": []object{part}}}}})
	}
	if step.Truncated {
		finish = "length"
	}
	send(w, object{
		"choices": []object{{"delta": object{}, "finish_reason": finish}},
		"usage":   object{"prompt_tokens": inputTokens, "completion_tokens": outputTokens},
	})
	_, _ = fmt.Fprint(w, "data: [DONE]\n\n")
}

// send ignores write errors: a client that has gone is what some tests are about.
func send(w http.ResponseWriter, event object) {
	data, _ := json.Marshal(event)
	_, _ = fmt.Fprintf(w, "data: %s\n\n", data)
	_ = http.NewResponseController(w).Flush()
}

type chatRequest struct {
	Messages []struct {
		Role      llm.Role
		Content   content
		CallID    string `json:"tool_call_id"`
		ToolCalls []struct {
			ID       string
			Function struct{ Name, Arguments string }
		} `json:"tool_calls"`
	}
	Tools []struct {
		Function struct {
			Name, Description string
			Parameters        json.RawMessage
		}
	}
	Temperature *float64
}

func (c chatRequest) request() llm.Request {
	req := llm.Request{Temperature: c.Temperature}
	for _, m := range c.Messages {
		if m.Role == "system" {
			req.System = string(m.Content)
			continue
		}
		message := llm.Message{Role: m.Role, Text: string(m.Content), CallID: m.CallID}
		for _, call := range m.ToolCalls {
			message.ToolCalls = append(message.ToolCalls,
				llm.ToolCall{ID: call.ID, Name: call.Function.Name, Arguments: call.Function.Arguments})
		}
		req.Messages = append(req.Messages, message)
	}
	for _, tool := range c.Tools {
		f := tool.Function
		req.Tools = append(req.Tools, llm.ToolSpec{Name: f.Name, Description: f.Description, Schema: f.Parameters})
	}
	return req
}

// content is the text of a message, which the wire gives as a string or as a list of parts.
type content string

func (c *content) UnmarshalJSON(data []byte) error {
	var parts []struct{ Text string }
	if json.Unmarshal(data, &parts) != nil {
		return json.Unmarshal(data, (*string)(c))
	}
	for _, part := range parts {
		*c += content(part.Text)
	}
	return nil
}
