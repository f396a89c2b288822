package wire

import (
	"bufio"
	"encoding/binary"
	"fmt"
	"math"
	"net"
	"sync"
)

// Limits on one peer. A peer that passes any of them is disconnected.
const (
	MaxMessageBytes = 64 << 20
	maxFrames       = 1024
	MaxQueuedBytes  = 64 << 20
	maxTopics       = 256
	maxTopicBytes   = 1024
)

// The framing of ZMTP 3, https://rfc.zeromq.org/spec/23/.
const (
	greetingBytes   = 64
	shortHeaderSize = 2
	longHeaderSize  = 9
	flagMore        = 1 << 0
	flagLong        = 1 << 1
)

// frameLimiter passes a ZMTP stream through and fails at the header of a frame that is too large.
// zmq4 allocates whatever length a peer announces, long before a signature can be checked.
type frameLimiter struct {
	in        *bufio.Reader
	unchecked uint64 // bytes until the next frame header
	bytes     uint64 // of the current message so far
	frames    int
}

func (l *frameLimiter) Read(p []byte) (int, error) {
	if l.unchecked == 0 {
		if err := l.admitFrame(); err != nil {
			return 0, err
		}
	}
	n, err := l.in.Read(p[:min(uint64(len(p)), l.unchecked)])
	l.unchecked -= uint64(n)
	return n, err
}

func (l *frameLimiter) admitFrame() error {
	header, err := l.in.Peek(shortHeaderSize)
	if err != nil {
		return err
	}
	flags, size := header[0], uint64(header[1])
	if flags&flagLong != 0 {
		if header, err = l.in.Peek(longHeaderSize); err != nil {
			return err
		}
		size = binary.BigEndian.Uint64(header[1:])
	}
	if size > MaxMessageBytes-l.bytes || l.frames == maxFrames {
		return fmt.Errorf("a message is over the limit of %d MiB or %d frames", MaxMessageBytes>>20, maxFrames)
	}
	l.unchecked = uint64(len(header)) + size
	l.bytes += size
	l.frames++
	if flags&flagMore == 0 {
		l.bytes, l.frames = 0, 0
	}
	return nil
}

// queuedConn is a connection whose reads are limited in size and whose writes never block.
type queuedConn struct {
	net.Conn
	limiter frameLimiter
	staged  []byte // only the reading goroutine touches it

	mu       sync.Mutex
	changed  sync.Cond
	queue    []byte
	finished bool
}

func newQueuedConn(conn net.Conn) *queuedConn {
	c := &queuedConn{Conn: conn, limiter: frameLimiter{in: bufio.NewReader(conn), unchecked: greetingBytes}}
	c.changed.L = &c.mu
	return c
}

// Write takes what zmq4 sends by itself: its handshake, and a PONG from within RecvMsg. It writes
// these in pieces, between which no message may land, so they are queued whole by the next Read.
func (c *queuedConn) Write(p []byte) (int, error) {
	c.staged = append(c.staged, p...)
	return len(p), nil
}

func (c *queuedConn) Read(p []byte) (int, error) {
	if len(c.staged) > 0 {
		c.enqueue(func(queue []byte) []byte { return append(queue, c.staged...) })
		c.staged = nil
	}
	return c.limiter.Read(p)
}

// send queues a message, and reports false if the peer has gone.
func (c *queuedConn) send(frames [][]byte) bool {
	return c.enqueue(func(queue []byte) []byte {
		for i, frame := range frames {
			var flags byte
			if i < len(frames)-1 {
				flags = flagMore
			}
			if len(frame) > math.MaxUint8 {
				queue = binary.BigEndian.AppendUint64(append(queue, flags|flagLong), uint64(len(frame)))
			} else {
				queue = append(queue, flags, byte(len(frame)))
			}
			queue = append(queue, frame...)
		}
		return queue
	})
}

// enqueue extends the queue in one step. It disconnects a peer that has stopped reading.
func (c *queuedConn) enqueue(extend func(queue []byte) []byte) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.finished {
		return false
	}
	if len(c.queue) > MaxQueuedBytes {
		_ = c.Close()
		return false
	}
	c.queue = extend(c.queue)
	c.changed.Signal()
	return true
}

// finish refuses further writes and lets drain return once the queue is empty.
func (c *queuedConn) finish() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.finished = true
	c.changed.Signal()
}

// drain writes the queue out until finish is called or the connection fails, and then closes it.
func (c *queuedConn) drain() {
	defer c.Close()
	defer c.finish()
	for {
		batch := c.take()
		if len(batch) == 0 {
			return
		}
		if _, err := c.Conn.Write(batch); err != nil {
			return
		}
	}
}

func (c *queuedConn) take() []byte {
	c.mu.Lock()
	defer c.mu.Unlock()
	for len(c.queue) == 0 && !c.finished {
		c.changed.Wait()
	}
	batch := c.queue
	c.queue = nil
	return batch
}
