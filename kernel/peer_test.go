package kernel

import (
	"encoding/binary"
	"errors"
	"io"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/go-zeromq/zmq4"

	"scaup/kernel/internal/wire"
)

func TestHeartbeatEchoes(t *testing.T) {
	f := start(t)
	f.begin("wait")
	heartbeat := f.open(t, f.connection.HeartbeatPort, zmq4.Req, "")
	heartbeat.sendFrames(nil, []byte("ping"))
	echo, err := heartbeat.conn.RecvMsg()
	must(t, err)
	if len(echo.Frames) != 2 || string(echo.Frames[1]) != "ping" {
		t.Errorf("got %v", echo)
	}
}

func TestUnsignedAndMalformedMessagesAreIgnored(t *testing.T) {
	f := start(t)
	for _, key := range []string{"wrong", ""} {
		forged := f.shell
		forged.codec = wire.NewCodec(key)
		forged.send("shutdown_request", object{})
	}
	f.shell.sendFrames([]byte("garbage"))
	f.shell.sendFrames([]byte("<IDS|MSG>"), nil, nil)
	f.iopub.sendFrames(nil)
	f.stillWorks()
}

func TestBrokenPeersAreDroppedAlone(t *testing.T) {
	f := start(t)
	greeting := "\xff" + strings.Repeat("\x00", 8) + "\x7f\x03\x00NULL" + strings.Repeat("\x00", 48)
	longFrame := func(size uint64) string { return string(binary.BigEndian.AppendUint64([]byte{2}, size)) }
	for _, stream := range []string{
		strings.Repeat("GET / HTTP/1.1\r\n", 8),
		greeting + "\x04\x08\x05READY\x01x", // metadata that ends early, on which zmq4 panics
		greeting + longFrame(wire.MaxMessageBytes+1),
		greeting + longFrame(1<<62),
		greeting + "\x01\x01x" + longFrame(1<<64-1),
		greeting + strings.Repeat("\x01\x00", 2000),
	} {
		for port := 1; port <= 5; port++ {
			f.dial(t, port) // stays silent
			conn := f.dial(t, port)
			_, err := io.WriteString(conn, stream)
			must(t, err)
			expectDropped(t, conn)
		}
		f.stillWorks()
	}
	f.connect(t).stillWorks()
}

func TestAStuckPeerStallsNobodyAndIsDropped(t *testing.T) {
	f := start(t)
	stuck := f.subscribe(t, "")
	deaf := f.open(t, f.connection.ShellPort, zmq4.Dealer, "")
	big := strings.Repeat("x", 1<<20)
	for range 4 {
		id := deaf.send("inspect_request", object{"code": big, "cursor_pos": len(big)})
		f.status(id, "busy")
		f.status(id, "idle")
	}
	f.stillWorks()

	must(t, f.iopub.conn.Close())
	for range wire.MaxQueuedBytes>>20 + 8 {
		f.shell.expect(f.shell.send("execute_request", object{"code": "megabyte"}), "execute_reply", object{"status": "ok"})
	}
	expectDropped(t, stuck.conn)
}

func expectDropped(t *testing.T, conn io.Reader) {
	t.Helper()
	if _, err := io.Copy(io.Discard, conn); errors.Is(err, os.ErrDeadlineExceeded) {
		t.Fatal("the peer is still connected")
	}
}

func TestListenReplacesAStaleSocketButNoOtherFile(t *testing.T) {
	t.Chdir(t.TempDir())
	stale, err := net.Listen("unix", "k-1")
	must(t, err)
	stale.(*net.UnixListener).SetUnlinkOnClose(false)
	must(t, stale.Close())
	must(t, os.WriteFile("k-2", nil, 0o600))

	c := Connection{Transport: "ipc", IP: "k"}
	listener, err := c.listen(1)
	must(t, err)
	must(t, listener.Close())
	if _, err := c.listen(2); err == nil {
		t.Error("a regular file was replaced")
	}
}

func TestABadConnectionFileIsNamed(t *testing.T) {
	for content, want := range map[string]string{
		`[`: "not a Jupyter connection file",
		`{"key": "k", "signature_scheme": "hmac-md5"}`: "hmac-md5",
		`{"transport": "udp"}`:                         "tcp or ipc",
	} {
		path := filepath.Join(t.TempDir(), "connection.json")
		must(t, os.WriteFile(path, []byte(content), 0o600))
		c, err := ReadConnection(path)
		if err == nil {
			_, err = Listen(c)
		}
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", content, err, want)
		}
	}
}
