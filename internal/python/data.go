package python

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"net"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/arrow/memory/mallocator"

	"scaup/internal/duck"
	"scaup/internal/sql"
	"scaup/internal/sql/sqltext"
)

// A call from scaup_data.py is one connection: a line of JSON each way. An Arrow stream follows the
// first for a save. One that answers a query comes before the second, announced by rowsFollow.
const (
	rowsFollow      = `{"rows": true}` + "\n"
	socketBufferLen = 1 << 20
)

type call struct {
	Op, Text string
	// Literals stand in for the $names of a query.
	Literals map[string]string
	Magic    MagicCall
	// Rows is the size of a result whose first rows follow.
	Rows int64
	// Names are globals of Python.
	Names []string
}

type answer struct {
	Error   string   `json:"error,omitempty"`
	Warning string   `json:"warning,omitempty"`
	Names   []string `json:"names"`
	Value   any      `json:"value"`
}

// exchange is one call while it is being answered.
type exchange struct {
	call
	db     *duck.DB
	magics Magics
	in     *bufio.Reader
	out    *bufio.Writer
	// watch ends the call's context once Python hangs up, as it does on an interrupt. It takes over in.
	watch  func()
	answer answer
}

var operations = map[string]func(*exchange, context.Context) error{
	"sql":       (*exchange).runSQL,
	"save":      (*exchange).save,
	"variables": (*exchange).listVariables,
	"magic":     (*exchange).runMagic,
	"lend":      (*exchange).lend,
	"render":    (*exchange).render,
	"assigned":  (*exchange).takeAssigned,
	"uses":      (*exchange).noteUses,
	"assigns":   (*exchange).noteAssignments,
}

func (c *child) serveData() {
	for {
		conn, err := c.data.Accept()
		if err != nil {
			return
		}
		go c.serveCall(conn.(*net.UnixConn))
	}
}

func (c *child) serveCall(conn *net.UnixConn) {
	defer conn.Close()
	_ = conn.SetWriteBuffer(socketBufferLen)
	e := &exchange{in: bufio.NewReader(conn), out: bufio.NewWriterSize(conn, socketBufferLen/4)}
	if err := c.answerCall(conn, e); err != nil {
		e.answer.Error = err.Error()
	}
	// Python finds this even if it is still sending, and its write fails.
	_ = json.NewEncoder(e.out).Encode(e.answer)
	_ = e.out.Flush()
}

func (c *child) answerCall(conn net.Conn, e *exchange) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("internal error: %v", cause)
		}
	}()
	line, err := e.in.ReadBytes('\n')
	if err = errors.Join(err, json.Unmarshal(line, &e.call)); err != nil {
		return err
	}
	operation, known := operations[e.Op]
	if !known {
		return fmt.Errorf("there is no operation %q", e.Op)
	}
	r := c.borrowPending()
	if r == nil {
		return errors.New("The notebook's database can be used only while a Python cell or a widget's callback runs.")
	}
	defer r.users.Done()
	ctx, cancel := context.WithCancel(r.live)
	defer cancel()
	// A thread that outlasts its cell must not keep the database from the next one.
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
	e.db, e.magics, e.watch = r.db, r.magics, func() {
		go func() {
			_, _ = io.Copy(io.Discard, e.in)
			cancel()
		}()
	}
	return operation(e, ctx)
}

// borrowPending returns the request whose database a call may use, or nil. At other times the
// database may be in the midst of another cell's work, such as the agent's read-only transaction.
func (c *child) borrowPending() *request {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.pending == nil || c.pending.db == nil {
		return nil
	}
	c.pending.users.Add(1)
	return c.pending
}

// runSQL runs each statement, and sends the rows of the last if it has any.
func (e *exchange) runSQL(ctx context.Context) error {
	e.watch()
	statements := sql.Analyze(e.withLiterals()).Split()
	if len(statements) == 0 {
		return errors.New("There is no SQL to run.")
	}
	last := statements[len(statements)-1]
	for _, s := range statements[:len(statements)-1] {
		if err := e.db.Exec(ctx, s.Text); err != nil {
			return err
		}
	}
	return e.sendResult(ctx, last.Text)
}

func (e *exchange) sendResult(ctx context.Context, statement string) error {
	if s := sql.Analyze(statement); s.IsQuery() && len(s.Writes().Relations) == 0 {
		return e.streamRows(ctx, statement)
	}
	result, err := e.db.Page(ctx, statement, math.MaxInt32)
	if err != nil || result.Table == nil {
		return err
	}
	_, _ = e.out.WriteString(rowsFollow)
	_, err = e.out.Write(result.Arrow)
	return err
}

func (e *exchange) withLiterals() string {
	return sqltext.Rewrite(e.Text, func(t sqltext.Token) string {
		if t.Kind == sqltext.Variable {
			if literal, given := e.Literals[strings.ToLower(t.Name())]; given {
				return literal
			}
		}
		return t.Text
	})
}

func (e *exchange) streamRows(ctx context.Context, query string) error {
	var writer *ipc.Writer
	err := e.db.EachArrow(ctx, query, func(batch arrow.RecordBatch) error {
		if writer == nil {
			_, _ = e.out.WriteString(rowsFollow)
			writer = ipc.NewWriter(e.out, ipc.WithSchema(batch.Schema()))
		}
		return writer.Write(batch)
	})
	if writer != nil {
		err = errors.Join(err, writer.Close())
	}
	return err
}

func (e *exchange) save(ctx context.Context) error {
	rows, err := e.readRows()
	if err != nil {
		return err
	}
	defer rows.Release()
	if _, err = e.db.StoreArrow(ctx, e.Text, rows); err == nil {
		e.answer.Warning, err = e.db.ShadowWarning(ctx, e.Text)
	}
	return err
}

func (e *exchange) readRows() (*ipc.Reader, error) {
	// On Go's small heap, every few batches would set off a garbage collection.
	return ipc.NewReader(wholeStream{e.in}, ipc.WithAllocator(mallocator.NewMallocator()), ipc.WithBodySizeLimit(0))
}

// wholeStream fails where its source ends. Arrow's reader would take a cut between two batches for the stream's own end.
type wholeStream struct{ io.Reader }

func (s wholeStream) Read(p []byte) (int, error) {
	n, err := s.Reader.Read(p)
	if err != nil {
		err = errors.New("Python stopped before it had sent every row")
	}
	return n, err
}

func (e *exchange) noteUses(context.Context) error {
	e.db.NotePythonUses(e.Names)
	return nil
}

func (e *exchange) noteAssignments(context.Context) error {
	e.db.NotePythonAssigns(e.Names)
	return nil
}

func (e *exchange) listVariables(ctx context.Context) error {
	variables, err := e.db.Variables(ctx)
	e.answer.Names = slices.Sorted(maps.Keys(variables))
	return err
}
