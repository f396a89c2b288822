package wire

import (
	"bytes"
	"encoding/json"
	"io"
	"log/slog"
	"net"
	"strings"
	"testing"

	"github.com/go-zeromq/zmq4"
)

// FuzzDecode checks that whatever decodes can be answered, and that only the key's holder is heard.
func FuzzDecode(f *testing.F) {
	f.Add([]byte("id|<IDS\x00MSG>||{\"msg_id\":\"1\",\"msg_type\":\"a\"}|{}|{}|{}|buffer"))
	f.Add([]byte("<IDS\x00MSG>|sig|null|[]|{}|"))
	f.Add([]byte("<IDS\x00MSG>"))
	open, keyed := NewCodec(""), NewCodec("key")
	f.Fuzz(func(t *testing.T, data []byte) {
		frames := bytes.Split(data, []byte("|"))
		for i := range frames {
			frames[i] = bytes.ReplaceAll(frames[i], []byte{0}, []byte("|"))
		}
		if _, err := keyed.Decode(frames); err == nil {
			t.Fatal("an unsigned message was accepted")
		}
		request, err := open.Decode(frames)
		if err != nil {
			return
		}
		_, frames, err = keyed.Encode(Outgoing{Route: request.Route, Type: "reply", Parent: request.Header, Buffers: request.Buffers})
		if err != nil {
			t.Fatal(err)
		}
		reply, err := NewCodec("key").Decode(frames)
		if err != nil || reply.ParentID != request.ID || len(reply.Buffers) != len(request.Buffers) || !json.Valid(reply.Content) {
			t.Fatalf("the reply reads back as %+v, %v", reply, err)
		}
	})
}

// FuzzStream checks that no bytes from a peer panic, pass the limits or leave the peer registered.
func FuzzStream(f *testing.F) {
	greeting := "\xff" + strings.Repeat("\x00", 8) + "\x7f\x03\x00NULL" + strings.Repeat("\x00", 48)
	ready := "\x04\x1c\x05READY\x0bSocket-Type\x00\x00\x00\x06DEALER"
	f.Add([]byte(greeting + ready + "\x01\x02hi\x00\x00"))
	f.Add([]byte(greeting + ready + "\x04\x05\x04PING\x02\x7f\xff\xff\xff\xff\xff\xff\xff"))
	f.Add([]byte(greeting + "\x04\x08\x05READY\x01x"))
	slog.SetDefault(slog.New(slog.DiscardHandler))
	f.Fuzz(func(t *testing.T, data []byte) {
		client, server := net.Pipe()
		go func() { _, _ = io.Copy(io.Discard, client) }()
		go func() {
			_, _ = client.Write(data)
			_ = client.Close()
		}()
		socket := NewSocket(zmq4.Router, unusedListener{})
		socket.servePeer(newQueuedConn(server), func(_ *Peer, frames [][]byte) {
			if len(frames) == 0 || len(frames) > maxFrames {
				t.Errorf("got a message of %d frames", len(frames))
			}
		})
		socket.writers.Wait()
		if len(socket.conns)+len(socket.peers) > 0 {
			t.Error("the peer is still registered")
		}
	})
}

type unusedListener struct{ net.Listener }

func (unusedListener) Addr() net.Addr { return &net.UnixAddr{} }
