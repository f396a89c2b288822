package wire

import (
	"errors"
	"fmt"
	"io"
	"log/slog"
	"maps"
	"net"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/go-zeromq/zmq4"
	"github.com/go-zeromq/zmq4/security/null"
)

const (
	handshakeTimeout = 10 * time.Second
	flushTimeout     = 500 * time.Millisecond
	acceptRetryDelay = 50 * time.Millisecond
)

// Socket is a bound ZeroMQ socket. Each peer has its own goroutines and queue, because on zmq4's
// ready-made sockets one silent or stuck peer stalls all the others.
type Socket struct {
	kind     zmq4.SocketType
	listener net.Listener
	writers  sync.WaitGroup

	mu     sync.Mutex
	conns  map[*queuedConn]struct{}
	peers  []*Peer // those past the handshake, oldest first; never changed in place
	closed bool
}

// Peer is one client's connection to a Socket.
type Peer struct {
	// Identity is the routing id that the client chose, which is the same on its shell and stdin.
	Identity string

	socket *Socket
	conn   *queuedConn
	zmtp   *zmq4.Conn
	mu     sync.Mutex
	topics map[string]bool
}

// NewSocket takes over a listener. Peers wait in its backlog until Serve is called.
func NewSocket(kind zmq4.SocketType, listener net.Listener) *Socket {
	return &Socket{kind: kind, listener: listener, conns: map[*queuedConn]struct{}{}}
}

// Serve accepts peers until Close. It calls receive for each message, on that peer's own goroutine.
func (s *Socket) Serve(receive func(*Peer, [][]byte)) {
	for {
		conn, err := s.listener.Accept()
		if errors.Is(err, net.ErrClosed) {
			return
		}
		if err != nil {
			// Out of descriptors, most likely. Silent peers give theirs back at the handshake deadline.
			time.Sleep(acceptRetryDelay)
			continue
		}
		go s.servePeer(newQueuedConn(conn), receive)
	}
}

func (s *Socket) servePeer(conn *queuedConn, receive func(*Peer, [][]byte)) {
	defer s.remove(conn)
	if !s.add(conn) {
		return
	}
	peer, err := s.handshake(conn)
	for err == nil {
		var msg zmq4.Msg
		if msg, err = peer.zmtp.RecvMsg(); err == nil && msg.Type == zmq4.UsrMsg {
			receive(peer, msg.Frames)
		}
	}
	if !errors.Is(err, io.EOF) && !errors.Is(err, net.ErrClosed) && !errors.Is(err, syscall.ECONNRESET) {
		slog.Warn("dropped a peer", "socket", s.listener.Addr(), "cause", err)
	}
}

func (s *Socket) handshake(conn *queuedConn) (peer *Peer, err error) {
	defer func() {
		// zmq4 indexes a peer's metadata without checking its length.
		if r := recover(); r != nil {
			err = fmt.Errorf("malformed handshake: %v", r)
		}
	}()
	if err := conn.SetReadDeadline(time.Now().Add(handshakeTimeout)); err != nil {
		return nil, err
	}
	zmtp, err := zmq4.Open(conn, null.Security(), s.kind, nil, true, nil)
	if err != nil {
		return nil, err
	}
	peer = &Peer{Identity: zmtp.Peer.Meta["Identity"], socket: s, conn: conn, zmtp: zmtp, topics: map[string]bool{}}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.peers = append(slices.Clip(s.peers), peer)
	return peer, conn.SetReadDeadline(time.Time{})
}

func (s *Socket) add(conn *queuedConn) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed {
		return false
	}
	s.conns[conn] = struct{}{}
	s.writers.Go(conn.drain)
	return true
}

func (s *Socket) remove(conn *queuedConn) {
	conn.finish()
	_ = conn.Close()
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.conns, conn)
	s.peers = slices.DeleteFunc(slices.Clone(s.peers), func(p *Peer) bool { return p.conn == conn })
}

func (s *Socket) connected() []*Peer {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.peers
}

// Find returns the newest peer with the identity, or nil. An empty identity matches no peer.
func (s *Socket) Find(identity string) *Peer {
	for _, peer := range slices.Backward(s.connected()) {
		if identity != "" && peer.Identity == identity {
			return peer
		}
	}
	return nil
}

// Publish sends a message to each peer that has subscribed to a prefix of its first frame.
func (s *Socket) Publish(frames [][]byte) {
	for _, peer := range s.connected() {
		if peer.wants(string(frames[0])) {
			peer.conn.send(frames)
		}
	}
}

// Close stops accepting, gives each peer a moment to take what is queued for it, and disconnects it.
func (s *Socket) Close() {
	_ = s.listener.Close()
	s.mu.Lock()
	s.closed = true
	conns := slices.Collect(maps.Keys(s.conns))
	s.mu.Unlock()
	for _, conn := range conns {
		_ = conn.SetWriteDeadline(time.Now().Add(flushTimeout))
		conn.finish()
	}
	s.writers.Wait()
}

// Send queues a message and never blocks. If the client has connected anew under its identity, as
// the Jupyter server does when a browser comes back, the message follows it.
func (p *Peer) Send(frames [][]byte) {
	if p.conn.send(frames) {
		return
	}
	if successor := p.socket.Find(p.Identity); successor != nil {
		successor.conn.send(frames)
	}
}

// Subscribe adds a topic and sends the greeting, which thus precedes everything published to it.
func (p *Peer) Subscribe(topic string, greeting [][]byte) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.topics[topic] = true
	if len(p.topics) > maxTopics || len(topic) > maxTopicBytes {
		slog.Warn("dropped a peer", "cause", fmt.Sprintf("over %d subscriptions, or one of over %d bytes", maxTopics, maxTopicBytes))
		_ = p.conn.Close()
		return
	}
	p.conn.send(greeting)
}

// Unsubscribe removes a topic.
func (p *Peer) Unsubscribe(topic string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	delete(p.topics, topic)
}

func (p *Peer) wants(topic string) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	for prefix := range p.topics {
		if strings.HasPrefix(topic, prefix) {
			return true
		}
	}
	return false
}
