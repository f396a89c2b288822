package wire

import (
	"bufio"
	"net"
	"sync"
	"time"

	"github.com/go-zeromq/zmq4"
	"github.com/go-zeromq/zmq4/security/null"
)

// Link is a connection to one socket of a kernel that this process started. Its messages may have any size.
type Link struct {
	conn    net.Conn
	zmtp    *zmq4.Conn
	sending sync.Mutex
}

type bufferedConn struct {
	net.Conn
	in *bufio.Reader
}

func (c bufferedConn) Read(p []byte) (int, error) { return c.in.Read(p) }

// NewLink takes over conn and shakes hands. A SUB link is subscribed to everything.
func NewLink(conn net.Conn, kind zmq4.SocketType, identity string) (*Link, error) {
	zmtp, err := zmq4.Open(bufferedConn{conn, bufio.NewReader(conn)}, null.Security(), kind, zmq4.SocketIdentity(identity), false, nil)
	link := &Link{conn: conn, zmtp: zmtp}
	if err == nil && kind == zmq4.Sub {
		err = link.Send([][]byte{{1}})
	}
	if err != nil {
		_ = conn.Close()
		return nil, err
	}
	return link, nil
}

// Send writes a message.
func (l *Link) Send(frames [][]byte) error {
	l.sending.Lock()
	defer l.sending.Unlock()
	return l.zmtp.SendMsg(zmq4.NewMsgFrom(frames...))
}

// Serve calls receive for each message, until the connection ends.
func (l *Link) Serve(receive func([][]byte)) {
	defer l.conn.Close()
	for {
		msg, err := l.zmtp.RecvMsg()
		if err != nil {
			return
		}
		if msg.Type == zmq4.UsrMsg {
			receive(msg.Frames)
		}
	}
}

// Close makes Serve return once it has had a moment to take what the peer has already sent.
func (l *Link) Close() { _ = l.conn.SetDeadline(time.Now().Add(flushTimeout)) }
