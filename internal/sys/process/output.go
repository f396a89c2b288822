package process

import (
	"fmt"
	"io"
	"strings"
	"sync"
	"time"
	"unicode/utf8"
)

// MaxOutputBytes is the usual bound on what is kept of a program's output.
const MaxOutputBytes = 8 << 20

// Cap passes the first limit bytes on to w, then a mark, and drops the rest so that the program never blocks.
func Cap(w io.Writer, limit int) io.Writer { return &capped{w: w, limit: limit} }

type capped struct {
	w              io.Writer
	limit, written int
}

func (c *capped) Write(p []byte) (int, error) {
	room := c.limit - c.written
	c.written += len(p)
	switch {
	case room < 0:
		return len(p), nil
	case len(p) <= room:
		return c.w.Write(p)
	default:
		_, err := fmt.Fprintf(c.w, "%s\n[The output is cut here, after %d bytes.]\n", p[:room], c.limit)
		return len(p), err
	}
}

// Tail keeps the end of what is written to it, which is where a program says why it died.
type Tail struct {
	mu   sync.Mutex
	text []byte
}

const tailBytes = 2000

func (t *Tail) Write(p []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.text = append(t.text, p...)
	t.text = t.text[max(0, len(t.text)-tailBytes):]
	return len(p), nil
}

func (t *Tail) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return strings.TrimSpace(strings.ToValidUTF8(string(t.text), ""))
}

// streamEvery keeps far below the 1,000 messages a second past which the Jupyter server drops them.
const streamEvery = 50 * time.Millisecond

// Stream hands what is written to it to send, as valid text and in few pieces. Close sends the rest.
func Stream(send func(text string)) io.WriteCloser { return &stream{send: send} }

type stream struct {
	mu      sync.Mutex
	send    func(string)
	pending []byte
	timer   *time.Timer
}

func (s *stream) Write(p []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.pending = append(s.pending, p...)
	if s.timer == nil {
		s.timer = time.AfterFunc(streamEvery, func() { s.flush(false) })
	}
	return len(p), nil
}

func (s *stream) Close() error {
	s.flush(true)
	return nil
}

func (s *stream) flush(all bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.timer = nil
	end := len(s.pending)
	// A character may be split between two writes.
	for start := end - 1; !all && start >= max(0, end-utf8.UTFMax); start-- {
		if utf8.RuneStart(s.pending[start]) {
			if !utf8.FullRune(s.pending[start:]) {
				end = start
			}
			break
		}
	}
	if end > 0 {
		s.send(strings.ToValidUTF8(string(s.pending[:end]), "\uFFFD"))
	}
	s.pending = s.pending[end:]
}
