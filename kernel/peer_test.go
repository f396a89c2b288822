package kernel

import (
	"encoding/binary"
	"errors"
	"io"
	"net"
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/go-zeromq/zmq4"
	"github.com/go-zeromq/zmq4/security/null"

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

func TestAReplayIsIgnoredOnEveryChannel(t *testing.T) {
	f := start(t)
	sendOnce := func(on channel, msgType string, content object) (string, [][]byte) {
		id, frames, err := on.codec.Encode(wire.Outgoing{Type: msgType, Content: content})
		must(t, err)
		on.sendFrames(frames...)
		return id, frames
	}
	id, cell := sendOnce(f.shell, "execute_request", object{"code": "ask sure?"})
	f.stdin.expect(id, "input_request", nil)
	_, yes := sendOnce(f.stdin, "input_reply", object{"value": "yes"})
	f.status(id, "busy")
	f.iopub.expect(id, "execute_input", nil)
	f.iopub.expect(id, "execute_result", plain("yes").content())
	idle, err := f.iopub.conn.RecvMsg()
	must(t, err)
	f.shell.expect(id, "execute_reply", nil)

	other := f.open(t, f.connection.ShellPort, zmq4.Dealer, "")
	for _, on := range []channel{f.shell, f.control, other} {
		on.sendFrames(cell...)
		on.sendFrames(idle.Frames...)
		f.ask(on, "kernel_info", object{}, object{"status": "ok"})
	}
	id = f.begin("ask again?")
	f.stdin.expect(id, "input_request", nil)
	f.stdin.sendFrames(yes...)
	f.stdin.send("input_reply", object{"value": "no"})
	f.iopub.expect(id, "execute_result", plain("no").content())
}

func TestAReplyFollowsAClientThatReconnects(t *testing.T) {
	f := start(t)
	conn := f.dial(t, f.connection.ShellPort)
	zmtp, err := zmq4.Open(conn, null.Security(), zmq4.Dealer, zmq4.SocketIdentity("tab"), false, nil)
	must(t, err)
	f.shell.conn = zmtp
	running := f.begin("wait")
	must(t, conn.(*net.UnixConn).CloseWrite())
	expectDropped(t, conn)

	again := f.open(t, f.connection.ShellPort, zmq4.Dealer, "tab")
	// The answer to a ping shows that the kernel has finished its side of the handshake.
	must(t, again.conn.SendCmd(zmq4.CmdPing, []byte{0, 0}))
	_, err = again.conn.RecvCmd()
	must(t, err)
	f.control.send("interrupt_request", object{})
	again.expect(running, "execute_reply", object{"ename": "Interrupted"})
}

func TestPongsNeverLandInsideAMessage(t *testing.T) {
	f := start(t)
	const rounds = 2000
	f.shell.send("execute_request", object{"code": strings.Repeat("show x\n", rounds)})
	f.shell.send("kernel_info_request", object{})
	const messages = rounds + 5 // with execute_input, and busy and idle for each request
	pongs := 0
	for seen := 0; seen < messages; {
		must(t, f.iopub.conn.SendCmd(zmq4.CmdPing, []byte{0, 0}))
		msg, err := f.iopub.conn.RecvMsg()
		must(t, err)
		if msg.Type == zmq4.CmdMsg {
			pongs++
			continue
		}
		_, err = f.iopub.codec.Decode(msg.Frames)
		must(t, err)
		seen++
	}
	if pongs == 0 {
		_, err := f.iopub.conn.RecvCmd()
		must(t, err)
	}
}

func TestFramesOfEverySizeArriveWhole(t *testing.T) {
	f := start(t)
	heartbeat := f.open(t, f.connection.HeartbeatPort, zmq4.Req, "")
	for _, size := range []int{0, 1, 255, 256, 1 << 16} {
		frame := strings.Repeat("x", size)
		heartbeat.sendFrames(nil, []byte(frame), []byte(frame))
		echo, err := heartbeat.conn.RecvMsg()
		must(t, err)
		if len(echo.Frames) != 3 || string(echo.Frames[1]) != frame || string(echo.Frames[2]) != frame {
			t.Errorf("frames of %d bytes came back changed", size)
		}
	}
}

func TestASubscriberPastItsLimitsIsDropped(t *testing.T) {
	f := start(t)
	for _, c := range []struct{ topics, length int }{{257, 1}, {1, 1025}} {
		greedy := f.open(t, f.connection.IOPubPort, zmq4.Sub, "")
		for n := range c.topics {
			greedy.sendFrames([]byte("\x01" + strconv.Itoa(n) + strings.Repeat("x", c.length-1)))
		}
		expectDropped(t, greedy.conn)
	}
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
