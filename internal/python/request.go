package python

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/google/uuid"

	"scaup/display"
	"scaup/internal/duck"
)

const (
	// lostReplyWait follows idle. An interrupt that lands in ipykernel's own code leaves a request with no reply.
	lostReplyWait = 2 * time.Second
	// stuckAfter is how long Python may outlive an interrupt before the user is told.
	stuckAfter = 5 * time.Second
	// endOfInput makes input() raise EOFError.
	endOfInput = "\x04"
)

// request is a message to the child, and what the child may use while it answers.
type request struct {
	display.Message
	// frontend is nil for a request that runs none of the user's code.
	frontend display.Frontend
	db       *duck.DB
	magics   Magics

	id string
	// events takes the messages that tell how the request is going, until live ends.
	events chan display.Message
	live   context.Context
	// users counts the calls of scaup.sql and its like that hold db.
	users sync.WaitGroup
}

// announced reports whether the child sends execute_input as it begins the request.
func (r *request) announced() bool {
	return r.Type == "execute_request" && !r.frontend.Origin().Silent
}

// receive takes each of the child's messages. Outputs go straight to the client, whether or not a request is pending.
func (c *child) receive(m display.Message) {
	c.mu.Lock()
	pending, frontend := c.pending, c.frontend
	c.mu.Unlock()
	switch {
	case m.Type == "iopub_welcome":
	case m.Type == "status", m.Type == "execute_input", m.Type == "input_request", strings.HasSuffix(m.Type, "_reply"):
		if pending != nil && messageID(m.Parent) == pending.id {
			select {
			case pending.events <- m:
			case <-pending.live.Done():
			}
		}
	default:
		if strings.HasPrefix(m.Type, "comm_") {
			c.trackComm(m)
		}
		frontend.Relay(m)
	}
}

func messageID(header json.RawMessage) string {
	var fields struct {
		ID string `json:"msg_id"`
	}
	_ = json.Unmarshal(header, &fields) // The codec has read it before.
	return fields.ID
}

// trackComm follows the comms that either side opens and closes. It reports whether m is for one of them.
func (c *child) trackComm(m display.Message) bool {
	var content struct {
		ID     string `json:"comm_id"`
		Target string `json:"target_name"`
	}
	if json.Unmarshal(m.Content, &content) != nil {
		return false
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if m.Type == "comm_open" {
		c.comms[content.ID] = content.Target
	}
	_, open := c.comms[content.ID]
	if m.Type == "comm_close" {
		delete(c.comms, content.ID)
	}
	return open
}

// ask sends a request and waits until the child is idle. It fills reply, which is nil for a message that gets none.
func (c *child) ask(ctx context.Context, r *request, reply any) error {
	if r.Parent == nil {
		r.Parent = encode(object{"msg_id": uuid.NewString(), "session": "scaup"})
	}
	// The user's code may catch an interrupt and go on, so what it uses does not end with ctx.
	live, finish := context.WithCancel(context.WithoutCancel(ctx))
	r.id, r.events, r.live = messageID(r.Parent), make(chan display.Message), live
	c.setPending(r)
	defer func() {
		c.setPending(nil)
		finish()
		r.users.Wait()
	}()
	// Only a child that is ending refuses a message, and await reports that.
	_ = c.client.Send(r.Message)
	w := &waiter{child: c, request: r, reply: reply, stopAsking: func() {}}
	defer func() { w.stopAsking() }()
	return w.await(ctx)
}

func (c *child) setPending(r *request) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.pending = r; r != nil && r.frontend != nil {
		c.frontend = r.frontend
	}
}

// waiter follows one request to its end.
type waiter struct {
	child   *child
	request *request
	// reply is nil once it is filled.
	reply any
	// begun is set once the child takes interrupts. It ignores them between requests.
	begun, interrupted, idle bool
	stuck, replyLost         <-chan time.Time
	stopAsking               func()
}

func (w *waiter) await(ctx context.Context) error {
	cancelled := ctx.Done()
	var further <-chan struct{}
	if w.request.frontend != nil {
		further = w.request.frontend.Origin().Interrupts
	}
	for !w.idle || w.reply != nil {
		select {
		case m := <-w.request.events:
			if err := w.handle(m); err != nil {
				return err
			}
		case <-cancelled:
			if w.interrupt(); w.request.frontend == nil {
				return ctx.Err()
			}
			cancelled, w.stuck = nil, time.After(stuckAfter)
		case <-further:
			w.interrupt()
		case <-w.stuck:
			text := fmt.Sprintf("Python has not stopped. Interrupt it again, or end it with `kill -9 %d`, which keeps every table.\n", w.child.cmd.Process.Pid)
			w.request.frontend.Relay(display.Message{Type: "stream", Content: encode(object{"name": "stderr", "text": text})})
		case <-w.replyLost:
			return context.Canceled
		case <-w.child.ended:
			return errEnded
		}
	}
	return nil
}

func (w *waiter) interrupt() {
	w.stopAsking()
	if w.interrupted = true; w.begun && w.request.Type != "kernel_info_request" {
		w.child.interrupt()
	}
}

func (w *waiter) handle(m display.Message) error {
	var content struct {
		State    string `json:"execution_state"`
		Prompt   string
		Password bool
	}
	if err := json.Unmarshal(m.Content, &content); err != nil {
		return fmt.Errorf("Python sent a malformed %s: %w", m.Type, err)
	}
	switch {
	case m.Type == "execute_input", content.State == "busy" && !w.request.announced():
		if w.begun = true; w.interrupted {
			w.interrupt()
		}
	case content.State == "idle":
		w.idle, w.replyLost = true, time.After(lostReplyWait)
	case m.Type == "input_request" && w.request.frontend != nil:
		w.askUser(content.Prompt, content.Password)
	case strings.HasSuffix(m.Type, "_reply") && w.reply != nil:
		reply := w.reply
		w.reply = nil
		return json.Unmarshal(m.Content, reply)
	}
	return nil
}

func (w *waiter) askUser(prompt string, password bool) {
	w.stopAsking()
	ctx, cancel := context.WithCancel(w.request.live)
	done := make(chan struct{})
	w.stopAsking = func() { cancel(); <-done }
	go func() {
		defer close(done)
		answer, err := w.request.frontend.Input(ctx, prompt, password)
		if err != nil {
			answer = endOfInput
		}
		if ctx.Err() == nil {
			_ = w.child.client.Send(display.Message{Type: "input_reply", Content: encode(object{"value": answer})})
		}
	}()
}
