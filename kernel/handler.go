// Package kernel serves the Jupyter messaging protocol for a Handler. It knows no language.
package kernel

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"runtime/debug"
)

// Handler is the language behind a kernel. Its methods are called one at a time, and an interrupt
// cancels their context. Cursors are byte offsets. A panic fails the request, not the kernel.
type Handler interface {
	// Execute runs a cell. An error with a Name() string method is reported under that name.
	Execute(ctx context.Context, code string, cell *Cell) error
	Complete(ctx context.Context, code string, cursor int) Completion
	// Inspect reports false if there is nothing to say about the code at the cursor.
	Inspect(ctx context.Context, code string, cursor int) (Bundle, bool)
	// IsComplete tells a console whether Enter should run the code or begin another line.
	IsComplete(code string) bool
}

// Info is how a kernel introduces itself.
type Info struct {
	Implementation string
	Version        string
	Banner         string
	Language       Language
}

// Language tells clients how to highlight and export cells.
type Language struct {
	Name           string `json:"name"`
	Version        string `json:"version"`
	MIMEType       string `json:"mimetype"`
	FileExtension  string `json:"file_extension"`
	PygmentsLexer  string `json:"pygments_lexer"`
	CodeMirrorMode string `json:"codemirror_mode"`
}

// Bundle is one output in each of its forms, keyed by MIME type.
type Bundle struct {
	Data     map[string]any
	Metadata map[string]any
}

// Completion lists what may replace the bytes of the code from Start to End.
type Completion struct {
	Matches    []Match
	Start, End int
}

// Match is one completion. Clients show its kind, such as "column", beside it.
type Match struct {
	Text, Kind string
}

// Failure is an error as a notebook shows it.
type Failure struct {
	Name, Message string
	// Traceback is not nil for the error of a child kernel, which has shown it already.
	Traceback []string
}

// Attempt runs fn, and describes its error or its panic. It returns nil if fn succeeds.
func Attempt(fn func() error) (failure *Failure) {
	defer func() {
		if r := recover(); r != nil {
			slog.Error("recovered from a panic", "panic", r, "stack", string(debug.Stack()))
			failure = &Failure{Name: "InternalError", Message: fmt.Sprintf(
				"Internal error: %v\nThis is a fault in the kernel, whose log has the details. Other cells still work.", r)}
		}
	}()
	err := fn()
	var named interface{ Name() string }
	var relayed interface {
		Name() string
		Traceback() []string
	}
	switch {
	case err == nil:
		return nil
	case errors.As(err, &relayed):
		return &Failure{Name: relayed.Name(), Message: err.Error(), Traceback: append([]string{}, relayed.Traceback()...)}
	case errors.As(err, &named):
		return &Failure{Name: named.Name(), Message: err.Error()}
	case errors.Is(err, context.Canceled):
		return &Failure{Name: "Interrupted", Message: "Interrupted."}
	default:
		return &Failure{Name: "Error", Message: err.Error()}
	}
}

func (f *Failure) content() object {
	traceback := f.Traceback
	if traceback == nil {
		// Clients print the traceback alone, so it holds the message.
		traceback = []string{f.Message}
	}
	return object{"ename": f.Name, "evalue": f.Message, "traceback": traceback}
}

func (f *Failure) reply() object {
	reply := f.content()
	reply["status"] = "error"
	return reply
}

func (b Bundle) content() object {
	return object{"data": orEmpty(b.Data), "metadata": orEmpty(b.Metadata)}
}

// object is the content of a message.
type object = map[string]any

// orEmpty keeps null out of fields that the protocol declares as objects.
func orEmpty(o object) object {
	if o == nil {
		return object{}
	}
	return o
}
