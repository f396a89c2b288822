package wire

import (
	"bufio"
	"encoding/binary"
	"fmt"
	"net"
	"sync"
)

// Limits on one peer. A peer that passes any of them is disconnected.
const (
	MaxMessageBytes = 64 << 20
	maxFrames       = 1024
	MaxQueuedBytes  = 64 << 20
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

func (c *queuedConn) Read(p []byte) (int, error) { return c.limiter.Read(p) }

func (c *queuedConn) Write(p []byte) (int, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.finished {
		return 0, net.ErrClosed
	}
	c.queue = append(c.queue, p...)
	c.changed.Signal()
	return len(p), nil
}

func (c *queuedConn) queued() int {
	c.mu.Lock()
	defer c.mu.Unlock()
	return len(c.queue)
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
