package kernel

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"

	"scaup/kernel/internal/wire"
)

func TestCursorsCountCodePoints(t *testing.T) {
	f := start(t)
	for _, c := range []struct {
		cursor, start, end int
		match              string
	}{{5, 3, 5, "aü!"}, {0, 0, 0, "!"}, {-4, 0, 0, "!"}, {99, 3, 6, "aüz!"}} {
		f.ask(f.shell, "complete", object{"code": "🦆é aüz", "cursor_pos": c.cursor},
			object{"matches": []string{c.match}, "cursor_start": c.start, "cursor_end": c.end})
	}
	f.ask(f.shell, "complete", object{"code": "🦆é", "cursor_pos": nil}, object{"cursor_end": 2})
	f.ask(f.shell, "inspect", object{"code": "🦆é", "cursor_pos": 1}, object{"found": true, "data": plain("🦆").Data})
	f.ask(f.shell, "inspect", object{"code": "", "cursor_pos": 0}, object{"found": false, "metadata": object{}})
}

func TestIsComplete(t *testing.T) {
	f := start(t)
	f.ask(f.shell, "is_complete", object{"code": "a;"}, object{"status": "complete"})
	f.ask(f.shell, "is_complete", object{"code": "a"}, object{"status": "incomplete", "indent": ""})
}

func TestABadRequestGetsAnErrorReply(t *testing.T) {
	f := start(t)
	failed := object{"status": "error"}
	f.ask(f.shell, "unheard_of", object{}, failed)
	f.ask(f.control, "execute", object{"code": "result no"}, failed)
	f.ask(f.shell, "inspect", object{"code": "panic"}, failed)
	f.ask(f.shell, "history", object{"hist_access_type": "all"}, failed)
	for _, name := range []string{"execute", "complete", "inspect", "is_complete", "history", "comm_info", "shutdown"} {
		f.ask(f.shell, name, []int{1}, failed)
	}
	f.stillWorks()
	deep := json.RawMessage(strings.Repeat("[", 10_000) + strings.Repeat("]", 10_000))
	f.ask(f.shell, "is_complete", object{"extra": deep}, failed)
	f.ask(f.shell, "execute", object{"code": 7}, object{"status": "error", "execution_count": 1})
}

func TestSubshellRequestsGetNoReply(t *testing.T) {
	f := start(t)
	for _, verb := range []string{"create", "delete", "list"} {
		id := f.control.send(verb+"_subshell_request", object{})
		f.status(id, "busy")
		f.status(id, "idle")
	}
	f.ask(f.control, "kernel_info", object{}, object{"status": "ok"})
}

func TestHistory(t *testing.T) {
	f := start(t)
	cells := []string{"result a.b", "result aXb", "result a.b", "result c"}
	for _, code := range cells {
		id := f.begin(code)
		f.iopub.expect(id, "execute_result", nil)
		f.end(id, nil)
	}
	for _, c := range []struct {
		query object
		lines []int
	}{
		{object{"hist_access_type": "tail", "n": 2}, []int{3, 4}},
		{object{"hist_access_type": "tail", "n": 0}, nil},
		{object{"hist_access_type": "tail", "n": nil}, []int{1, 2, 3, 4}},
		{object{"hist_access_type": "range", "start": 3, "stop": nil, "n": 1}, []int{3, 4}},
		{object{"hist_access_type": "search", "pattern": "*a?b", "n": 1}, []int{3}},
		{object{"hist_access_type": "range", "session": 0, "start": 2, "stop": 4}, []int{2, 3}},
		{object{"hist_access_type": "range", "session": -1}, nil},
		{object{"hist_access_type": "search", "pattern": "*a.b"}, []int{1, 3}},
		{object{"hist_access_type": "search", "pattern": "*a?b", "unique": true}, []int{2, 3}},
	} {
		rows := [][]any{}
		for _, line := range c.lines {
			rows = append(rows, []any{1, line, cells[line-1]})
		}
		f.ask(f.shell, "history", c.query, object{"history": rows})
	}
	f.ask(f.shell, "history", object{"hist_access_type": "tail", "n": 1, "output": true},
		object{"history": [][]any{{1, 4, []string{"result c", "c"}}}})
}

func TestHistoryIsBounded(t *testing.T) {
	var h history
	for line := range maxHistoryEntries + 1 {
		h.add(entry{line: line})
	}
	if h.entries[0].line != 1 {
		t.Errorf("the oldest line is %d", h.entries[0].line)
	}
	h.add(entry{input: strings.Repeat("x", maxHistoryBytes)})
	h.add(entry{input: "y"})
	if len(h.entries) != 1 || h.bytes != 1 {
		t.Errorf("%d entries of %d bytes are left", len(h.entries), h.bytes)
	}
}

func TestComms(t *testing.T) {
	f := start(t)
	exchange := func(d wire.Outgoing, answer string, want object) (got received) {
		t.Helper()
		id := f.shell.sendMessage(d)
		f.status(id, "busy")
		if answer != "" {
			got = f.iopub.expect(id, answer, want)
		}
		f.status(id, "idle")
		return got
	}
	open := func(id, target string) wire.Outgoing {
		return wire.Outgoing{Type: "comm_open", Content: object{"comm_id": id, "target_name": target}}
	}
	exchange(open("x", "unknown"), "comm_close", object{"comm_id": "x"})
	exchange(open("a", "echo"), "", nil)
	exchange(open("b", "echo"), "", nil)
	exchange(wire.Outgoing{Type: "comm_close", Content: object{"comm_id": "b"}}, "", nil)
	f.ask(f.shell, "comm_info", object{}, object{"comms": object{"a": object{"target_name": "echo"}}})
	f.ask(f.shell, "comm_info", object{"target_name": "other"}, object{"comms": object{}})

	content := object{"comm_id": "a", "data": object{"page": 2}}
	buffers := [][]byte{{0, 255, 1}, {}}
	if got := exchange(wire.Outgoing{Type: "comm_msg", Content: content, Buffers: buffers}, "comm_msg", content); !reflect.DeepEqual(got.Buffers, buffers) {
		t.Errorf("got the buffers %v", got.Buffers)
	}
	for _, reason := range []string{"no buffers", "The comm is not open."} {
		exchange(wire.Outgoing{Type: "comm_msg", Content: content}, "comm_close", object{"data": object{"error": reason}})
	}
}
