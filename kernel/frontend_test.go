package kernel

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"net"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/go-zeromq/zmq4"
	"github.com/go-zeromq/zmq4/security/null"
	"github.com/google/uuid"

	"scaup/kernel/internal/wire"
)

// patience only bounds a test that has already failed.
const patience = time.Minute

// toy is a language in which each line is a verb and its text.
type toy struct{}

type namedError struct{ error }

func (namedError) Name() string { return "ToyError" }

func plain(text string) Bundle { return Bundle{Data: object{"text/plain": text}} }

func (toy) Execute(ctx context.Context, code string, cell *Cell) error {
	for line := range strings.SplitSeq(code, "\n") {
		switch verb, text, _ := strings.Cut(line, " "); verb {
		case "out":
			cell.Stdout(text)
		case "err":
			cell.Stderr(text)
		case "show":
			cell.Show(plain(text))
		case "result":
			cell.Result(plain(text))
		case "update":
			cell.Update("id", plain(text))
		case "clear":
			cell.Clear()
		case "replace":
			cell.ReplaceCell(text)
		case "nan":
			cell.Show(Bundle{Data: object{"application/json": math.NaN()}})
		case "megabyte":
			cell.Show(plain(strings.Repeat("x", 1<<20)))
		case "ask":
			answer, err := cell.Ask(ctx, text)
			if err != nil {
				return err
			}
			cell.Result(plain(answer))
		case "wait":
			<-ctx.Done()
			return ctx.Err()
		case "fail":
			return fmt.Errorf("wrapped: %w", namedError{errors.New(text)})
		case "panic":
			panic(text)
		}
	}
	return nil
}

func (toy) Complete(_ context.Context, code string, cursor int) Completion {
	start := strings.LastIndex(code[:cursor], " ") + 1
	return Completion{Matches: []Match{{code[start:cursor] + "!", "word"}}, Start: start, End: cursor}
}

func (toy) Inspect(_ context.Context, code string, cursor int) (Bundle, bool) {
	if code == "panic" {
		panic("in inspect")
	}
	return plain(code[:cursor]), cursor > 0
}

func (toy) IsComplete(code string) bool { return strings.HasSuffix(code, ";") }

func (toy) HasCommTarget(target string) bool { return target == "echo" }

func (toy) AnswerComm(_ context.Context, _ string, msg CommMessage) (CommMessage, error) {
	if len(msg.Buffers) == 0 {
		return msg, errors.New("no buffers")
	}
	return msg, nil
}

// served is a running kernel.
type served struct {
	connection Connection
	stopped    chan struct{}
	// cleaning stands for what a program does between Serve and Close, which waits while it is held.
	cleaning *sync.Mutex
}

func serve(t *testing.T) served {
	// t.TempDir can be too long for a socket's path.
	dir, err := os.MkdirTemp("", "kernel")
	must(t, err)
	s := served{stopped: make(chan struct{}), cleaning: &sync.Mutex{}, connection: Connection{
		Transport: "ipc", IP: filepath.Join(dir, "k"), Key: "secret",
		ShellPort: 1, ControlPort: 2, StdinPort: 3, IOPubPort: 4, HeartbeatPort: 5,
	}}
	k, err := Listen(s.connection)
	must(t, err)
	go func() {
		defer close(s.stopped)
		k.Serve(t.Context(), Info{Implementation: "toy"}, toy{})
		s.cleaning.Lock()
		defer s.cleaning.Unlock()
		k.Close()
	}()
	t.Cleanup(func() {
		<-s.stopped
		must(t, os.Remove(dir)) // fails if a socket is left
	})
	return s
}

func (s served) dial(t *testing.T, port int) net.Conn {
	conn, err := net.Dial("unix", fmt.Sprintf("%s-%d", s.connection.IP, port))
	must(t, err)
	must(t, conn.SetDeadline(time.Now().Add(patience)))
	t.Cleanup(func() { conn.Close() })
	return conn
}

// channel is one socket of a frontend.
type channel struct {
	t     *testing.T
	conn  *zmq4.Conn
	codec wire.Codec
}

func (s served) open(t *testing.T, port int, kind zmq4.SocketType, identity string) channel {
	conn, err := zmq4.Open(s.dial(t, port), null.Security(), kind, zmq4.SocketIdentity(identity), false, nil)
	must(t, err)
	return channel{t, conn, wire.NewCodec(s.connection.Key)}
}

func (s served) subscribe(t *testing.T, topic string) channel {
	iopub := s.open(t, s.connection.IOPubPort, zmq4.Sub, "")
	iopub.sendFrames([]byte("\x01" + topic))
	iopub.expect("", "iopub_welcome", object{"subscription": topic})
	return iopub
}

func (c channel) sendFrames(frames ...[]byte) {
	c.t.Helper()
	must(c.t, c.conn.SendMsg(zmq4.NewMsgFrom(frames...)))
}

func (c channel) sendMessage(d wire.Outgoing) string {
	c.t.Helper()
	id, frames, err := c.codec.Encode(d)
	must(c.t, err)
	c.sendFrames(frames...)
	return id
}

func (c channel) send(msgType string, content any) string {
	c.t.Helper()
	return c.sendMessage(wire.Outgoing{Type: msgType, Content: content})
}

// received is a message with its content decoded.
type received struct {
	*wire.Message
	fields object
}

// expect reads the next message, which must have the parent, the type and at least the given fields.
func (c channel) expect(parent, msgType string, want object) received {
	c.t.Helper()
	raw, err := c.conn.RecvMsg()
	must(c.t, err)
	msg, err := c.codec.Decode(raw.Frames)
	must(c.t, err)
	if msg.Type != msgType || msg.ParentID != parent {
		c.t.Fatalf("got %s %.200s for request %q, want %s for %q", msg.Type, msg.Content, msg.ParentID, msgType, parent)
	}
	got := received{Message: msg}
	must(c.t, json.Unmarshal(msg.Content, &got.fields))
	wanted, err := json.Marshal(want)
	must(c.t, err)
	var fields object
	must(c.t, json.Unmarshal(wanted, &fields))
	for name, value := range fields {
		if !reflect.DeepEqual(got.fields[name], value) {
			c.t.Fatalf("got %s %.400s, want %s", msgType, msg.Content, wanted)
		}
	}
	return got
}

// frontend is a client that asserts each message in the order in which it arrives.
type frontend struct {
	served
	shell, control, stdin, iopub channel
}

func (s served) connect(t *testing.T) frontend {
	identity, c := uuid.NewString(), s.connection
	return frontend{
		served:  s,
		shell:   s.open(t, c.ShellPort, zmq4.Dealer, identity),
		control: s.open(t, c.ControlPort, zmq4.Dealer, ""),
		stdin:   s.open(t, c.StdinPort, zmq4.Dealer, identity),
		iopub:   s.subscribe(t, ""),
	}
}

func start(t *testing.T) frontend {
	t.Parallel()
	return serve(t).connect(t)
}

func (f frontend) status(parent, state string) {
	f.iopub.t.Helper()
	f.iopub.expect(parent, "status", object{"execution_state": state})
}

// begin sends a cell and reads its messages up to its first output.
func (f frontend) begin(code string) string {
	f.iopub.t.Helper()
	id := f.shell.send("execute_request", object{"code": code})
	f.status(id, "busy")
	f.iopub.expect(id, "execute_input", object{"code": code})
	return id
}

// end reads a cell's messages after its last output.
func (f frontend) end(id string, reply object) {
	f.iopub.t.Helper()
	f.status(id, "idle")
	f.shell.expect(id, "execute_reply", reply)
}

func (f frontend) endInError(id, name string) {
	f.iopub.t.Helper()
	f.iopub.expect(id, "error", object{"ename": name})
	f.end(id, object{"status": "error", "ename": name})
}

// ask makes a request that has no output.
func (f frontend) ask(on channel, name string, content any, reply object) {
	on.t.Helper()
	id := on.send(name+"_request", content)
	f.status(id, "busy")
	f.status(id, "idle")
	on.expect(id, name+"_reply", reply)
}

func (f frontend) stillWorks() {
	f.iopub.t.Helper()
	id := f.begin("result alive")
	f.iopub.expect(id, "execute_result", plain("alive").content())
	f.end(id, object{"status": "ok"})
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
