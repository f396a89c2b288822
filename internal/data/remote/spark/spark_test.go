package spark

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net"
	"path"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"

	"scaup/internal/data/remote"
	"scaup/internal/data/remote/internal/remotetest"
)

// codec hands gRPC the messages as they are.
type codec struct{}

func (codec) Name() string { return "proto" }

func (codec) Marshal(v any) ([]byte, error) {
	m, _ := v.(message)
	return m, nil
}

func (codec) Unmarshal(data []byte, v any) error {
	if m, ok := v.(*message); ok {
		*m = data
	}
	return nil
}

// server is Spark Connect for one query, whose result is 0, 1 and 2 in a batch each.
type server struct {
	mu sync.Mutex
	// fault is asked before a plan is accepted and before each response. An error ends the stream, as does io.EOF.
	fault      func(s *server) error
	operations map[string][]message
	commands   int
	headers    metadata.MD
	session    string
	sockets    []*socket
	net.Listener
}

func (s *server) Accept() (net.Conn, error) {
	conn, err := s.Listener.Accept()
	if err != nil {
		return nil, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.sockets = append(s.sockets, &socket{Conn: conn})
	return s.sockets[len(s.sockets)-1], nil
}

// socket, once mute, loses what the server writes, as a router does that has forgotten the connection.
type socket struct {
	net.Conn
	mute atomic.Bool
}

func (s *socket) Write(data []byte) (int, error) {
	if s.mute.Load() {
		return len(data), nil
	}
	return s.Conn.Write(data)
}

func (s *server) handle(_ any, stream grpc.ServerStream) error {
	var request message
	if err := stream.RecvMsg(&request); err != nil {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.headers, _ = metadata.FromIncomingContext(stream.Context())
	s.session = string(request.get(1))
	switch method, _ := grpc.MethodFromServerStream(stream); path.Base(method) {
	case "ExecutePlan":
		if err := s.fault(s); err != nil {
			return endWith(err)
		}
		responses := []message{batchOf(0), batchOf(1), batchOf(2)}
		if request.get(3, 2) != nil {
			s.commands++
			responses = []message{message{}.with(5, message{}.withText(1, "relation"))}
		}
		s.operations[string(request.get(6))] = append(responses, message{}.with(14, nil))
		return s.send(stream, string(request.get(6)), 0)
	case "ReattachExecute":
		received, _ := strconv.Atoi(string(request.get(5)))
		return s.send(stream, string(request.get(3)), received)
	default:
		return stream.SendMsg(message{})
	}
}

func (s *server) send(stream grpc.ServerStream, operation string, from int) error {
	responses, found := s.operations[operation]
	if !found {
		return status.Error(codes.Internal, "[INVALID_HANDLE.OPERATION_NOT_FOUND] The handle is invalid.")
	}
	for i := from; i < len(responses); i++ {
		if err := s.fault(s); err != nil {
			return endWith(err)
		}
		if err := stream.SendMsg(slices.Clone(responses[i]).withText(13, strconv.Itoa(i+1))); err != nil {
			return err
		}
	}
	return nil
}

func endWith(err error) error {
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

func batchOf(n int64) message {
	builder := array.NewRecordBuilder(memory.DefaultAllocator, arrow.NewSchema([]arrow.Field{{Name: "n", Type: arrow.PrimitiveTypes.Int64}}, nil))
	builder.Field(0).(*array.Int64Builder).Append(n)
	var data bytes.Buffer
	writer := ipc.NewWriter(&data, ipc.WithSchema(builder.Schema()))
	_, _ = writer.Write(builder.NewRecordBatch()), writer.Close()
	return message{}.with(2, message{}.with(2, data.Bytes()))
}

func connect(t *testing.T, options, retryTime string, fault func(*server) error) (*server, remotetest.Notebook) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	s := &server{fault: fault, operations: map[string][]message{}, Listener: listener}
	rpc := grpc.NewServer(grpc.ForceServerCodec(codec{}), grpc.UnknownServiceHandler(s.handle))
	go func() { _ = rpc.Serve(s) }()
	t.Cleanup(rpc.Stop)
	return s, remotetest.Connect(t, Driver, "sc://"+listener.Addr().String()+options, "SCAUP_LAKE_RETRY_TIME="+retryTime)
}

func TestAStreamCutAnywhereLosesAndRepeatsNothing(t *testing.T) {
	for name, cut := range map[string]func(*server) error{
		"ended early": func(*server) error { return io.EOF },
		"unavailable": func(*server) error { return status.Error(codes.Unavailable, "upstream reset") },
		"hung up": func(s *server) error {
			_ = s.sockets[len(s.sockets)-1].Close()
			return io.EOF
		},
	} {
		for at := range 8 {
			calls := 0
			s, n := connect(t, "", "1m", func(s *server) error {
				if calls++; calls == at+1 {
					return cut(s)
				}
				return nil
			})
			got, err := n.Pull(t, "SELECT n", "SELECT list(n) FROM pulled")
			s.mu.Lock()
			if got != "[0, 1, 2]" || s.commands != 1 || calls <= at {
				t.Errorf("%s at %d: got %s from %d commands: %v", name, at, got, s.commands, err)
			}
			s.mu.Unlock()
		}
	}
}

func TestASilentConnectionIsReplaced(t *testing.T) {
	calls := 0
	_, n := connect(t, "", "12s", func(s *server) error {
		if calls++; calls == 6 {
			s.sockets[len(s.sockets)-1].mute.Store(true)
		}
		return nil
	})
	if got, err := n.Pull(t, "SELECT n", "SELECT list(n) FROM pulled"); got != "[0, 1, 2]" {
		t.Error(got, err)
	}
}

func TestWhatCannotBeResumedFails(t *testing.T) {
	for want, fault := range map[string]error{
		"could not be resumed": status.Error(codes.Unavailable, "upstream reset"),
		"DIVIDE_BY_ZERO":       status.Error(codes.Internal, "[DIVIDE_BY_ZERO] Division by zero."),
		"in a new session":     status.Error(codes.Internal, "[INVALID_HANDLE.SESSION_CHANGED] The session was restarted."),
		"OPERATION_NOT_FOUND":  status.Error(codes.Internal, "[INVALID_HANDLE.OPERATION_NOT_FOUND] The handle is invalid."),
	} {
		calls := 0
		_, n := connect(t, "", "1s", func(*server) error {
			if calls++; calls > 5 {
				return fault
			}
			return nil
		})
		if got, err := n.Pull(t, "SELECT n", "SELECT list(n) FROM pulled"); !remotetest.Says(err, want) {
			t.Errorf("want %s, got %s: %v", want, got, err)
		}
	}
}

func TestDatabricksOptionsBecomeHeaders(t *testing.T) {
	s, _ := connect(t, "/;user_id=ana@example.com;user_agent=a+b;grpc_keepalive_enabled=false;x-databricks-session-id=0123-abc?tls=false", "1m", nil)
	s.mu.Lock()
	defer s.mu.Unlock()
	if got := fmt.Sprint(s.headers["x-databricks-session-id"], s.headers["user-agent"], s.session); got != "[0123-abc] [a+b]0123-abc" {
		t.Error(got)
	}
}

func TestATokenTurnsTLSOnAndDatabricksHasItsOwnPort(t *testing.T) {
	for url, want := range map[string]string{
		"sc://h/":                             "http://h:15002",
		"sc://h/;token=s3cret":                "https://h:15002",
		"sc://h/;x-databricks-cluster-id=1":   "https://h:443",
		"sc://h:1/;x-databricks-cluster-id=1": "http://h:1",
		"sc://h/;token=s3cret;use_ssl=false":  "only sent over TLS",
	} {
		// Nothing is contacted: the engine's address comes back as the error.
		driver := remote.Driver{Schemes: Driver.Schemes, Open: func(a remote.Address) (remote.Engine, error) {
			e, err := open(a)
			if err != nil {
				return nil, err
			}
			return nil, errors.New(e.(*engine).rpc.base)
		}}
		_, _, err := remote.New([]remote.Driver{driver}, t.TempDir(), remotetest.Getenv("URL="+url)).Connect(t.Context(), "lake", "$URL")
		if !remotetest.Says(err, want) {
			t.Errorf("%s gave %v, want %s", url, err, want)
		}
	}
}
