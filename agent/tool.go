package agent

import (
	"context"
	"encoding/json"
	"fmt"

	"scaup/internal/llm"
	"scaup/internal/profile"
)

// Verdict is what the gate does with a call.
type Verdict = profile.Verdict

// The three verdicts, from the most permissive to the least.
const (
	Allow = profile.Allow
	Ask   = profile.Ask
	Deny  = profile.Deny
)

// Tool is something that a model may call. Every call passes the gate first.
type Tool struct {
	Name string
	// Description is sent with every request, so it is a sentence or two.
	Description string
	// Source is where the tool comes from, such as "script" or "mcp:tickets". Empty means built in.
	Source string
	// Default is the verdict where the profile gives none. Empty means Ask.
	Default Verdict
	// Core tools are the ones still offered when the model's window is small.
	Core bool
	// ReadOnly says that the tool changes nothing and shows nothing, so each attempt of a vote may call it.
	ReadOnly bool
	// Parallel lets calls from one reply run side by side. It gains nothing for SQL, which has one connection.
	Parallel bool
	// Advanced tools are offered to a small model only if the profile or --allow names them.
	Advanced bool
	// Available reports whether this agent can use the tool at all. Nil means that it can.
	Available func(*Turn) bool
	// Offered reports whether the tool is of use now, as when the session has objects. Nil means always.
	// A large model is offered it either way, since a change in the offer empties the server's prompt cache.
	Offered func(*Turn) bool
	// Extra is a permission that some calls need beside the tool's own.
	Extra   *Permission
	Handler Handler
}

// Permission is granted by name as a tool is, in a profile or with --allow. It is Ask until then.
type Permission struct {
	Name   string
	Needed func(args json.RawMessage) bool
}

// Result is what a tool tells the model. What the user should see goes to Turn.Out.
type Result struct {
	Text string
	// Note says what Text is, and Advice what to do next. They hold nothing from the data, and are not marked as data.
	Note, Advice string
	Images       []Image
	// Instructions marks text that the user wrote for the model to follow. All other text is sent as data.
	Instructions bool
}

// Image is a picture for the model to look at.
type Image = llm.Image

// Textf returns a result of formatted text.
func Textf(format string, args ...any) Result {
	return Result{Text: fmt.Sprintf(format, args...)}
}

// Detailer may be implemented by a tool's argument struct to add to its approval prompt, such as
// the number of model calls that it will make. It runs before approval, so it must change nothing.
// An error goes to the model and the user is not asked.
type Detailer interface {
	Detail(ctx context.Context, t *Turn) (string, error)
}

// RawFunc runs a tool on a JSON object of arguments.
type RawFunc func(ctx context.Context, t *Turn, args json.RawMessage) (Result, error)

// Fatal marks a tool's error as one that fails the cell. Any other error goes to the model, which may try again.
func Fatal(err error) error { return &fatalError{err} }

type fatalError struct{ error }

func (e *fatalError) Unwrap() error { return e.error }
