package python

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"unicode/utf8"

	"scaup/display"
	"scaup/internal/duck"
)

// Client is a connection to a kernel. Send gives a message the id of the header in its Parent.
type Client interface {
	Send(display.Message) error
	// Close first delivers what has arrived.
	Close()
}

// Connect waits for the kernel of a connection file, and from then on calls receive with its messages.
type Connect func(ctx context.Context, connectionFile string, receive func(display.Message)) (Client, error)

// Kernel is the ipykernel behind a notebook's Python cells, which starts on first use. Call its methods one at a time.
type Kernel struct {
	connect Connect
	child   *child
	// notice tells the next cell why its variables are gone.
	notice string
}

// NewKernel starts nothing.
func NewKernel(connect Connect) *Kernel { return &Kernel{connect: connect} }

// Notebook is what Python sees of the notebook during one call.
type Notebook struct {
	// Choice is what Find takes.
	Choice string
	DB     *duck.DB
	Magics Magics
}

// Exception is what a cell raised. Its traceback has been relayed already.
type Exception struct {
	Class  string   `json:"ename"`
	Value  string   `json:"evalue"`
	Frames []string `json:"traceback"`
}

func (e *Exception) Error() string       { return e.Value }
func (e *Exception) Name() string        { return e.Class }
func (e *Exception) Traceback() []string { return e.Frames }

// running returns a live child in the chosen environment.
func (k *Kernel) running(ctx context.Context, choice string) (*child, error) {
	if k.child != nil && k.child.hasEnded() {
		k.notice = fmt.Sprintf("Python %s since its last cell. This cell starts it afresh, without its variables. Every table is kept.", k.child.ending())
		k.Close()
	}
	if k.child != nil && k.child.choice == choice {
		return k.child, nil
	}
	environment, err := Find(choice)
	if err != nil {
		return nil, err
	}
	if k.child != nil {
		if k.child.choice = choice; k.child.environment.equal(environment) {
			return k.child, nil
		}
		k.notice = fmt.Sprintf("Python is now %s, which starts without the variables of the last one.", environment)
		k.Close()
	}
	k.child, err = startChild(ctx, environment, choice, k.connect)
	return k.child, err
}

// Execute runs a cell and relays its outputs. If the code raises, the error is an *Exception.
func (k *Kernel) Execute(ctx context.Context, nb Notebook, code string, out display.Sink) error {
	c, err := k.running(ctx, nb.Choice)
	if k.notice != "" {
		out.Show(display.Warning(k.notice))
		k.notice = ""
	}
	if err != nil {
		return err
	}
	frontend := out.Frontend()
	origin := frontend.Origin()
	var reply struct {
		Exception
		Status  string
		Payload []map[string]any
	}
	// The kernel drops the cells behind a failed one, so the child need not.
	content := object{"code": code, "silent": origin.Silent, "store_history": !origin.Silent, "allow_stdin": origin.CanAsk, "stop_on_error": false}
	m := display.Message{Type: "execute_request", Parent: origin.Header, Content: encode(content), Metadata: encode(object{"execution_count": origin.Count})}
	if err := c.ask(ctx, &request{Message: m, frontend: frontend, db: nb.DB, magics: nb.Magics}, &reply); err != nil {
		if errors.Is(err, errEnded) {
			k.Close()
			return fmt.Errorf("Python %s. Its variables are lost, and every table is kept. The next Python cell starts it afresh", c.ending())
		}
		return err
	}
	for _, item := range reply.Payload {
		switch item["source"] {
		case "ask_exit":
			k.Close()
			out.Show(display.Note("Python has exited. The next Python cell starts it afresh."))
		case "set_next_input":
			// The cell that %load or %recall writes would otherwise run as SQL.
			item["text"] = fmt.Sprintf("%s\n%v", "%%python", item["text"])
			fallthrough
		default:
			frontend.AddPayload(item)
		}
	}
	if reply.Status != "ok" {
		return &reply.Exception
	}
	return nil
}

// Match is one completion.
type Match struct {
	Text string
	Kind string `json:"type"`
}

// Complete offers matches for the bytes of the code from start to end. Where Python fails, there are none.
func (k *Kernel) Complete(ctx context.Context, nb Notebook, code string, cursor int) (matches []Match, start, end int) {
	var reply struct {
		Matches  []string
		Start    int `json:"cursor_start"`
		End      int `json:"cursor_end"`
		Metadata struct {
			Typed []Match `json:"_jupyter_types_experimental"`
		}
	}
	if k.askAt(ctx, nb, "complete_request", code, cursor, &reply) != nil {
		return nil, cursor, cursor
	}
	if matches = reply.Metadata.Typed; len(matches) != len(reply.Matches) {
		matches = nil
		for _, text := range reply.Matches {
			matches = append(matches, Match{Text: text})
		}
	}
	return matches, byteOffset(code, reply.Start), byteOffset(code, reply.End)
}

// Inspect explains the name at the cursor, a byte offset.
func (k *Kernel) Inspect(ctx context.Context, nb Notebook, code string, cursor int) (display.Bundle, bool) {
	var reply struct {
		display.Bundle
		Found bool
	}
	err := k.askAt(ctx, nb, "inspect_request", code, cursor, &reply)
	return reply.Bundle, err == nil && reply.Found
}

func (k *Kernel) askAt(ctx context.Context, nb Notebook, msgType, code string, cursor int, reply any) error {
	c, err := k.running(ctx, nb.Choice)
	if err != nil {
		return err
	}
	content := object{"code": code, "cursor_pos": utf8.RuneCountInString(code[:cursor]), "detail_level": 0}
	return c.ask(ctx, &request{Message: display.Message{Type: msgType, Content: encode(content)}, db: nb.DB, magics: nb.Magics}, reply)
}

func byteOffset(text string, codePoints int) int {
	for offset := range text {
		if codePoints--; codePoints < 0 {
			return offset
		}
	}
	return len(text)
}

// Comms gives the target of each open comm, by id.
func (k *Kernel) Comms() map[string]string {
	if k.child == nil {
		return nil
	}
	k.child.mu.Lock()
	defer k.child.mu.Unlock()
	return maps.Clone(k.child.comms)
}

// RelayComm hands Python a client's comm message and waits for the callbacks that it sets off.
// It reports false if Python is not running or has no such comm.
func (k *Kernel) RelayComm(ctx context.Context, nb Notebook, m display.Message, frontend display.Frontend) bool {
	if k.child == nil || k.child.hasEnded() || !k.child.trackComm(m) {
		return false
	}
	// Nobody awaits a reply. If Python ends here, its comms are closed and the next cell tells of it.
	_ = k.child.ask(ctx, &request{Message: m, frontend: frontend, db: nb.DB, magics: nb.Magics}, nil)
	return true
}

// Close ends Python, if it runs. The next call starts another.
func (k *Kernel) Close() {
	if k.child != nil {
		k.child.close()
		k.child = nil
	}
}

func (e Environment) equal(other Environment) bool {
	return slices.Equal(e.command, other.command) && slices.Equal(e.variables, other.variables)
}

type object = map[string]any

// encode is for values that this package made, which JSON can always hold.
func encode(value any) json.RawMessage {
	data, _ := json.Marshal(value)
	return data
}
