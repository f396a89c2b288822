// Package llmtest is a scripted model for tests. It plays one script either in process or over
// OpenAI's wire format on a loopback port, and imports no SDK.
package llmtest

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"

	"scaup/internal/llm"
)

// ModelName is the one model that a Server lists.
const ModelName = "scripted"

// Step is the reply to one request.
type Step struct {
	Text string
	// Calls get ids where they have none.
	Calls     []llm.ToolCall
	Truncated bool
	// Fail, if set, fails the request with this message, in a way that is not retried.
	Fail string
	// Hang streams Text, then waits for the client to give up.
	Hang bool
}

// Say is a step that answers with text.
func Say(text string) Step { return Step{Text: text} }

// Call is a step that calls one tool.
func Call(name, arguments string) Step {
	return Step{Calls: []llm.ToolCall{{Name: name, Arguments: arguments}}}
}

// Server plays its steps in order, one for each request.
type Server struct {
	// URL is the value for SCAUP_BASE_URL or base_url.
	URL  string
	http *httptest.Server

	mu       sync.Mutex
	steps    []Step
	respond  func(llm.Request) Step
	requests []llm.Request
}

// New starts a server. The caller closes it.
func New(steps ...Step) *Server {
	s := &Server{steps: steps}
	s.respond = func(llm.Request) Step { return Step{Fail: "the script has no more replies"} }
	mux := http.NewServeMux()
	mux.HandleFunc("GET /v1/models", serveModels)
	mux.HandleFunc("POST /v1/chat/completions", s.serveChat)
	s.http = httptest.NewServer(mux)
	s.URL = s.http.URL + "/v1"
	return s
}

// Close stops the server.
func (s *Server) Close() {
	s.http.CloseClientConnections()
	s.http.Close()
}

// Script appends steps.
func (s *Server) Script(steps ...Step) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.steps = append(s.steps, steps...)
}

// Respond answers the requests that find the script empty. respond may be called concurrently.
func (s *Server) Respond(respond func(llm.Request) Step) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.respond = respond
}

// Requests returns what the model has been sent so far.
func (s *Server) Requests() []llm.Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

// Config describes the server as a model.
func (s *Server) Config() llm.Config {
	return llm.Config{Name: ModelName, Provider: llm.OpenAI, BaseURL: s.URL, Model: ModelName}
}

// Open is an llm.Opener whose models play the script in process, with the name and limits of cfg.
func (s *Server) Open(_ context.Context, cfg llm.Config) (llm.Model, error) {
	return model{s, cfg.Info(0)}, nil
}

// Model plays the script in process, with the default limits.
func (s *Server) Model() llm.Model { return model{s, s.Config().Info(0)} }

func (s *Server) next(req llm.Request) Step {
	req.Messages = slices.Clone(req.Messages)
	s.mu.Lock()
	s.requests = append(s.requests, req)
	number, respond := len(s.requests), s.respond
	if len(s.steps) > 0 {
		scripted := s.steps[0]
		s.steps, respond = s.steps[1:], func(llm.Request) Step { return scripted }
	}
	s.mu.Unlock()

	step := respond(req)
	step.Calls = slices.Clone(step.Calls)
	for i := range step.Calls {
		if step.Calls[i].ID == "" {
			step.Calls[i].ID = fmt.Sprintf("call_%d_%d", number, i+1)
		}
	}
	return step
}

// Every reply reports this usage, so that outputs can be compared as text.
const inputTokens, outputTokens = 100, 10

type model struct {
	server *Server
	info   llm.Info
}

func (m model) Info() llm.Info { return m.info }

func (m model) Chat(ctx context.Context, req llm.Request, onText func(string)) (llm.Reply, error) {
	if err := ctx.Err(); err != nil {
		return llm.Reply{}, err
	}
	step := m.server.next(req)
	if step.Fail != "" {
		return llm.Reply{}, fmt.Errorf("model %s: %s", m.info.Name, step.Fail)
	}
	if onText != nil && step.Text != "" {
		onText(step.Text)
	}
	if step.Hang {
		<-ctx.Done()
		return llm.Reply{}, ctx.Err()
	}
	return llm.Reply{
		Message:   llm.Message{Role: llm.RoleAssistant, Text: step.Text, ToolCalls: step.Calls},
		Usage:     llm.Usage{InputTokens: inputTokens, OutputTokens: outputTokens},
		Truncated: step.Truncated,
	}, nil
}
