package bridge

import (
	"bufio"
	"bytes"
	"context"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"scaup/internal/data/remote"
	"scaup/internal/data/remote/internal/batch"
	"scaup/internal/python"
	"scaup/internal/sys/process"
)

// child is the Python process of one session. child/bridge_main.py describes what passes through its pipes.
type child struct {
	requests, cancels *os.File
	replies           *bufio.Reader
	// kill ends the process and all that it started, and returns when ended is closed.
	kill  func()
	ended chan struct{}
	// exit says how it ended. Its output stays out of the kernel's log, since a driver may print its URL.
	exit   string
	output process.Tail
	calls  int
	pipes  []*os.File
}

func start(environment python.Environment) (*child, error) {
	cmd, err := command(environment)
	if err != nil {
		return nil, err
	}
	c := &child{ended: make(chan struct{})}
	defer func() { closeAll(cmd.ExtraFiles) }()
	for _, childWrites := range []bool{false, false, true} {
		theirs, ours, err := os.Pipe()
		if err != nil {
			closeAll(c.pipes)
			return nil, err
		}
		if childWrites {
			theirs, ours = ours, theirs
		}
		cmd.ExtraFiles, c.pipes = append(cmd.ExtraFiles, theirs), append(c.pipes, ours)
	}
	c.requests, c.cancels, c.replies = c.pipes[0], c.pipes[1], bufio.NewReaderSize(c.pipes[2], 64<<10)
	cmd.Stdout, cmd.Stderr = &c.output, &c.output
	stop, err := process.Start(cmd)
	if err != nil {
		closeAll(c.pipes)
		return nil, fmt.Errorf("%s cannot be started: %w", environment, err)
	}
	c.kill = func() { stop(); _ = cmd.Process.Kill(); <-c.ended }
	go func() {
		defer close(c.ended)
		_ = cmd.Wait()
		c.exit = cmd.ProcessState.String()
		stop()
	}()
	return c, nil
}

func closeAll(files []*os.File) {
	for _, file := range files {
		_ = file.Close()
	}
}

func (c *child) running() bool {
	select {
	case <-c.ended:
		return false
	default:
		return true
	}
}

// stop gives the child a moment to end its session.
func (c *child) stop() {
	_ = c.requests.Close()
	select {
	case <-c.ended:
	case <-time.After(remote.CancelTimeout):
	}
	c.kill()
	closeAll(c.pipes)
}

// Close is how a batch.Canceller gives up on a statement.
func (c *child) Close() error {
	c.kill()
	return nil
}

type request struct {
	ID      int             `json:"id"`
	Connect *connectRequest `json:"connect,omitempty"`
	Query   *queryRequest   `json:"query,omitempty"`
}

// outcome ends each reply.
type outcome struct {
	Error string
	// Missing is set if the error is that of a package which is not installed.
	Missing bool
	Route   string
	Changed int64
}

// reply reads as the Arrow stream of a request's rows, which is empty if it has none.
type reply struct {
	child  *child
	cancel *batch.Canceller
	// left counts the bytes of the current frame that are still to be read.
	left           int
	hasRows, ended bool
	outcome        outcome
	err            error
}

// call sends a request, which is cancelled once ctx ends. The caller calls finish.
func (c *child) call(ctx context.Context, r request) *reply {
	c.calls++
	r.ID = c.calls
	cancel := func(context.Context) error {
		// Only an interrupt or a time limit is worth the session, where a driver has no gentler way.
		return json.NewEncoder(c.cancels).Encode(map[string]any{"id": r.ID, "force": ctx.Err() != nil})
	}
	answer := &reply{child: c, cancel: batch.CancelWith(ctx, cancel, c)}
	if json.NewEncoder(c.requests).Encode(r) != nil {
		answer.breakOff()
	}
	return answer
}

func (r *reply) Read(p []byte) (int, error) {
	for r.left == 0 && !r.ended {
		r.nextFrame()
	}
	if r.ended {
		return 0, io.EOF
	}
	n, err := r.child.replies.Read(p[:min(len(p), r.left)])
	if r.left -= n; err != nil {
		r.breakOff()
	}
	return n, err
}

func (r *reply) nextFrame() {
	var head struct {
		Kind   byte
		Length uint32
	}
	if binary.Read(r.child.replies, binary.LittleEndian, &head) != nil {
		r.breakOff()
		return
	}
	if head.Kind == 'R' {
		r.left, r.hasRows = int(head.Length), true
		return
	}
	var text bytes.Buffer
	if _, err := io.CopyN(&text, r.child.replies, int64(head.Length)); err != nil || json.Unmarshal(text.Bytes(), &r.outcome) != nil {
		r.breakOff()
		return
	}
	if r.ended = true; r.outcome.Error != "" {
		r.err = errors.New(r.outcome.Error)
	}
}

// breakOff follows a pipe that has closed, which the child's only do as it ends.
func (r *reply) breakOff() {
	select {
	case <-r.child.ended:
	case <-time.After(remote.CancelTimeout):
		r.child.kill()
	}
	r.ended, r.err = true, fmt.Errorf("the driver's Python ended (%s)", r.child.exit)
	if output := r.child.output.String(); output != "" {
		r.err = fmt.Errorf("%w. Its last output was:\n%s", r.err, output)
	}
}

// finish drops any rows that are left.
func (r *reply) finish() (outcome, error) {
	_, _ = io.Copy(io.Discard, r)
	r.cancel.Stop()
	return r.outcome, r.err
}
