package sandbox

import (
	"context"
	"encoding/csv"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"scaup/display"
	"scaup/internal/duck"
	"scaup/internal/table"
)

const (
	maxRequestBytes = 16 << 20
	maxSideBySide   = 4
	maxSQLRows      = 100_000
)

// Command is a program inside the sandbox whose work the kernel does, so that no key or network is needed there.
type Command struct {
	// Run returns what the command prints. An error is printed too, and makes the exit status 1.
	Run func(ctx context.Context, args []string, stdin string) (string, error)
	// AsksModel keeps the wait from counting against the script's time.
	AsksModel bool
}

// server answers the commands of one run. Its other end is kit/command.py.
type server struct {
	commands map[string]Command
	waiting  atomic.Int32
	cancel   context.CancelFunc
	workers  sync.WaitGroup
}

func serve(ctx context.Context, kit string, commands map[string]Command) (*server, error) {
	s := &server{commands: commands, cancel: func() {}}
	if len(commands) == 0 {
		return s, nil
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "unix", filepath.Join(kit, "socket"))
	if err != nil {
		return nil, fmt.Errorf("%w. If the path is too long for a socket, set TMPDIR to a shorter one", err)
	}
	ctx, s.cancel = context.WithCancel(ctx)
	context.AfterFunc(ctx, func() { _ = listener.Close() })
	for range maxSideBySide {
		s.workers.Go(func() {
			for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
				s.answer(ctx, conn)
			}
		})
	}
	return s, nil
}

func (s *server) waitsForModel() bool { return s.waiting.Load() > 0 }

func (s *server) close() {
	s.cancel()
	s.workers.Wait()
}

func (s *server) answer(ctx context.Context, conn net.Conn) {
	defer func() { _ = conn.Close() }()
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
	var reply struct {
		Stdout string `json:"stdout"`
		Error  string `json:"error"`
	}
	var err error
	if reply.Stdout, err = s.dispatch(ctx, conn); err != nil {
		reply.Error = err.Error()
	}
	_ = json.NewEncoder(conn).Encode(reply) // The script may have gone.
}

func (s *server) dispatch(ctx context.Context, conn io.Reader) (string, error) {
	var request struct {
		Name, Stdin string
		Args        []string
	}
	err := json.NewDecoder(io.LimitReader(conn, maxRequestBytes)).Decode(&request)
	// The other end reads the reply only once it has sent everything.
	_, _ = io.Copy(io.Discard, conn)
	if err != nil {
		return "", fmt.Errorf("the input is larger than %d MiB, or malformed", maxRequestBytes>>20)
	}
	command, known := s.commands[request.Name]
	if !known {
		return "", errors.New("there is no such command")
	}
	if command.AsksModel {
		s.waiting.Add(1)
		defer s.waiting.Add(-1)
	}
	return command.Run(ctx, request.Args, request.Stdin)
}

// Text joins a command's arguments and its input.
func Text(args []string, stdin string) (string, error) {
	text := strings.TrimSpace(strings.Join(args, " ") + "\n\n" + stdin)
	if text == "" {
		return "", errors.New("it was given no text, as an argument or on stdin")
	}
	return text, nil
}

// SQL is the command that prints the rows of a guarded query as CSV. admit may refuse the query first.
func SQL(db *duck.DB, admit func(ctx context.Context, query string) error) Command {
	return Command{Run: func(ctx context.Context, args []string, stdin string) (string, error) {
		words := slices.DeleteFunc(slices.Clone(args), func(arg string) bool { return arg == "--no-header" })
		query, err := Text(words, stdin)
		if err == nil {
			err = admit(ctx, query)
		}
		if err != nil {
			return "", err
		}
		result, err := db.GuardedWhole(ctx, query, maxSQLRows+1)
		if err != nil {
			return "", err
		}
		if len(result.Cells) > maxSQLRows {
			return "", fmt.Errorf("the query gives more than %s. Filter or aggregate it", display.Count(maxSQLRows, "row"))
		}
		return asCSV(result.Table, len(words) == len(args))
	}}
}

func asCSV(table *table.Table, header bool) (string, error) {
	var records [][]string
	if header {
		names := make([]string, len(table.Columns))
		for i, column := range table.Columns {
			names[i] = column.Name
		}
		records = append(records, names)
	}
	for _, row := range table.Cells {
		fields := make([]string, len(row))
		for i, cell := range row {
			if !cell.Null {
				fields[i] = cell.Text
			}
		}
		records = append(records, fields)
	}
	var text strings.Builder
	err := csv.NewWriter(&text).WriteAll(records)
	return text.String(), err
}
