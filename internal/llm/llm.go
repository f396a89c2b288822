// Package llm is the one interface to language models.
// It imports no vendor's SDK: the providers live in its subfolders, and only cmd/scaup links them.
package llm

import (
	"context"
	"encoding/json"
)

// Model is a language model that is ready for requests. It is safe for concurrent use.
type Model interface {
	// Info may change after a request, when the server has told its real window.
	Info() Info
	// Chat streams one reply. If onText is not nil it receives the whole visible text so far,
	// which starts again from nothing when a request is retried. The reply holds no thinking, each of
	// its calls has an id of its own, and it has text or calls: anything less is an error.
	Chat(ctx context.Context, req Request, onText func(soFar string)) (Reply, error)
}

// Opener connects to the model that cfg describes. It may ask the server for its context window.
type Opener func(ctx context.Context, cfg Config) (Model, error)

// Info is a model's name and limits, with every default filled in.
type Info struct {
	// Name is what the user calls the model; ID is what its server does.
	Name, ID string
	// Local is true if the model runs on this machine.
	Local bool
	Size  Size
	// ContextTokens is the whole window, of which OutputReserve must stay free for the reply.
	ContextTokens, OutputReserve int
	MaxToolResultTokens          int
	MaxConcurrentRequests        int
}

// Role says who wrote a message.
type Role string

// The roles. The system prompt is Request.System, not a message.
const (
	RoleUser      Role = "user"
	RoleAssistant Role = "assistant"
	RoleTool      Role = "tool"
)

// Message is one entry of a conversation. Its JSON form is stored in sessions.
type Message struct {
	Role Role   `json:"role"`
	Text string `json:"text,omitempty"`
	// Images may come with a user's message or a tool's result.
	Images    []Image    `json:"images,omitempty"`
	ToolCalls []ToolCall `json:"tool_calls,omitempty"`
	// CallID and ToolName say which call a RoleTool message answers, and IsError that it failed.
	CallID   string `json:"call_id,omitempty"`
	ToolName string `json:"tool_name,omitempty"`
	IsError  bool   `json:"is_error,omitempty"`
	// Opaque is what a provider needs back unchanged, such as reasoning and its signatures, under its own key.
	Opaque map[string]json.RawMessage `json:"opaque,omitempty"`
}

// Image is a picture's bytes and their MIME type.
type Image struct {
	MIME string `json:"mime"`
	Data []byte `json:"data"`
}

// ToolCall is a model's request to run a tool.
type ToolCall struct {
	ID   string `json:"id"`
	Name string `json:"name"`
	// Arguments is as the model wrote it: usually a JSON object, but it may be empty or malformed.
	Arguments string `json:"arguments"`
}

// ToolSpec offers a tool to a model. Schema is the JSON Schema of an object.
type ToolSpec struct {
	Name        string          `json:"name"`
	Description string          `json:"description"`
	Schema      json.RawMessage `json:"schema"`
}

// Request is all that a model is sent.
type Request struct {
	System   string     `json:"system,omitempty"`
	Messages []Message  `json:"messages"`
	Tools    []ToolSpec `json:"tools,omitempty"`
	// Temperature, if nil, is the configured one, or else the server's.
	Temperature *float64 `json:"temperature,omitempty"`
	// MaxTokens caps the reply, thinking included. Zero leaves that to the server.
	MaxTokens int `json:"max_tokens,omitempty"`
}

// Prompt is a request of one user message with no tools.
func Prompt(system, text string) Request {
	return Request{System: system, Messages: []Message{{Role: RoleUser, Text: text}}}
}

// Reply is a model's finished message.
type Reply struct {
	Message Message `json:"message"`
	Usage   Usage   `json:"usage"`
	// Truncated is true if the model ran into a token limit before it was done.
	Truncated bool `json:"truncated,omitempty"`
}

// Usage counts tokens as the server reported them. InputTokens includes CachedTokens.
type Usage struct {
	InputTokens  int `json:"input_tokens"`
	OutputTokens int `json:"output_tokens"`
	CachedTokens int `json:"cached_tokens,omitempty"`
}

// Add adds other to u.
func (u *Usage) Add(other Usage) {
	u.InputTokens += other.InputTokens
	u.OutputTokens += other.OutputTokens
	u.CachedTokens += other.CachedTokens
}
