package kernel

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"github.com/go-zeromq/zmq4"

	"scaup/kernel/internal/wire"
)

const (
	// shellQueueSize is how many requests wait in the kernel. Further ones wait in their connection.
	shellQueueSize = 256
	// shutdownGrace is how long a running cell has to stop. Jupyter sends SIGTERM after 2.5 s.
	shutdownGrace = time.Second
)

// Kernel is a set of bound Jupyter channels.
type Kernel struct {
	codec                                   wire.Codec
	shell, control, stdin, iopub, heartbeat *wire.Socket

	info    Info
	handler Handler
	queue   chan *request
	inputs  chan *request
	stop    context.CancelFunc
	// furtherInterrupts takes those that come after the running request was cancelled.
	furtherInterrupts chan struct{}

	mu            sync.Mutex
	cancelRunning context.CancelFunc
	interrupted   bool
	farewells     []func() // the answers to shutdown requests

	// Only the shell's goroutine touches the rest.
	backlog []*request
	count   int
	history history
	comms   map[string]string // target by id
}

// Listen binds the channels. Call it before any slow set-up: a client that finds a port closed
// waits 100 ms or more before it tries again.
func Listen(c Connection) (*Kernel, error) {
	k := &Kernel{
		codec:             wire.NewCodec(c.Key),
		queue:             make(chan *request, shellQueueSize),
		inputs:            make(chan *request, inputQueueSize),
		cancelRunning:     func() {},
		furtherInterrupts: make(chan struct{}, 1),
		comms:             map[string]string{},
	}
	for _, channel := range []struct {
		socket **wire.Socket
		kind   zmq4.SocketType
		port   int
	}{
		{&k.iopub, zmq4.XPub, c.IOPubPort},
		{&k.shell, zmq4.Router, c.ShellPort},
		{&k.control, zmq4.Router, c.ControlPort},
		{&k.stdin, zmq4.Router, c.StdinPort},
		{&k.heartbeat, zmq4.Rep, c.HeartbeatPort},
	} {
		listener, err := c.listen(channel.port)
		if err != nil {
			k.Close()
			return nil, err
		}
		*channel.socket = wire.NewSocket(channel.kind, listener)
	}
	return k, nil
}

// Serve answers clients until one asks for a shutdown or ctx ends. A restart is a shutdown too:
// Jupyter starts the next process.
func (k *Kernel) Serve(ctx context.Context, info Info, handler Handler) {
	ctx, k.stop = context.WithCancel(ctx)
	defer k.stop()
	k.info, k.handler = info, handler

	go k.heartbeat.Serve((*wire.Peer).Send)
	go k.iopub.Serve(k.subscribe)
	go k.stdin.Serve(k.verified(k.acceptInput))
	go k.control.Serve(k.verified(func(r *request) { k.handle(ctx, r, controlRoutes) }))
	go k.shell.Serve(k.verified(func(r *request) {
		select {
		case k.queue <- r:
		case <-ctx.Done():
		}
	}))

	stopped := make(chan struct{})
	go func() {
		defer close(stopped)
		k.runShell(ctx)
	}()
	<-ctx.Done()
	select {
	case <-stopped:
	case <-time.After(shutdownGrace):
	}
}

// Interrupt cancels the request that the shell is working on. It does nothing to an idle kernel.
func (k *Kernel) Interrupt() {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.interrupted {
		select {
		case k.furtherInterrupts <- struct{}{}:
		default:
		}
	}
	k.interrupted = true
	k.cancelRunning()
}

// Close answers a shutdown request, delivers what is still queued and unbinds the channels.
// Call it after all other cleaning up: a client that has that answer may kill the process.
func (k *Kernel) Close() {
	k.mu.Lock()
	farewells := k.farewells
	k.mu.Unlock()
	for _, farewell := range farewells {
		farewell()
	}
	var closing sync.WaitGroup
	for _, socket := range []*wire.Socket{k.shell, k.control, k.stdin, k.iopub, k.heartbeat} {
		if socket != nil {
			closing.Go(socket.Close)
		}
	}
	closing.Wait()
}

func (k *Kernel) runShell(ctx context.Context) {
	for r := k.next(ctx); r != nil; r = k.next(ctx) {
		running, cancel := context.WithCancel(ctx)
		k.mu.Lock()
		k.cancelRunning, k.interrupted = cancel, false
		for range len(k.furtherInterrupts) {
			<-k.furtherInterrupts
		}
		k.mu.Unlock()
		k.handle(running, r, shellRoutes)
		cancel()
	}
}

// next returns the oldest shell request, or nil once ctx has ended.
func (k *Kernel) next(ctx context.Context) *request {
	if ctx.Err() != nil {
		return nil
	}
	if len(k.backlog) > 0 {
		r := k.backlog[0]
		k.backlog[0], k.backlog = nil, k.backlog[1:]
		return r
	}
	select {
	case r := <-k.queue:
		return r
	case <-ctx.Done():
		return nil
	}
}

// verified passes on the messages that are well formed and rightly signed.
func (k *Kernel) verified(accept func(*request)) func(*wire.Peer, [][]byte) {
	return func(peer *wire.Peer, frames [][]byte) {
		msg, err := k.codec.Decode(frames)
		if err != nil {
			slog.Warn("ignored a message", "cause", err)
			return
		}
		accept(&request{Message: msg, peer: peer})
	}
}

// subscribe reads what a SUB socket sends: 1 to subscribe or 0 to cancel, and then the topic.
func (k *Kernel) subscribe(peer *wire.Peer, frames [][]byte) {
	if len(frames[0]) == 0 {
		return
	}
	topic := frames[0][1:]
	switch frames[0][0] {
	case 0:
		peer.Unsubscribe(string(topic))
	case 1:
		welcome := wire.Outgoing{Route: [][]byte{topic}, Type: "iopub_welcome", Content: object{"subscription": string(topic)}}
		if _, greeting, err := k.codec.Encode(welcome); err == nil {
			peer.Subscribe(string(topic), greeting)
		}
	}
}

// publish sends a message on iopub. It fails only on content that JSON cannot hold.
func (k *Kernel) publish(parent *request, msgType string, content object, buffers ...[]byte) error {
	return k.broadcast(wire.Outgoing{Type: msgType, Parent: parent.Header, Content: content, Buffers: buffers})
}

func (k *Kernel) broadcast(m wire.Outgoing) error {
	m.Route = [][]byte{[]byte("kernel." + m.Type)}
	_, frames, err := k.codec.Encode(m)
	if err == nil {
		k.iopub.Publish(frames)
	}
	return err
}
