package kernel

import (
	"reflect"
	"strings"
	"testing"

	"github.com/go-zeromq/zmq4"

	"scaup/kernel/internal/wire"
)

func TestOutputsKeepTheirOrder(t *testing.T) {
	f := start(t)
	id := f.begin("out a\nerr b\nshow c\nout d\nresult e\nreplace first\nreplace last\nout f")
	f.iopub.expect(id, "stream", object{"name": "stdout", "text": "a"})
	f.iopub.expect(id, "stream", object{"name": "stderr", "text": "b"})
	f.iopub.expect(id, "display_data", plain("c").content())
	f.iopub.expect(id, "stream", object{"text": "d"})
	f.iopub.expect(id, "execute_result", object{"execution_count": 1, "metadata": object{}})
	f.iopub.expect(id, "stream", object{"text": "f"})
	f.end(id, object{
		"status": "ok", "execution_count": 1,
		"payload": []object{{"source": "set_next_input", "text": "last", "replace": true}},
	})
}

func TestStreamTextIsGatheredAndArrivesWhileTheCellRuns(t *testing.T) {
	f := start(t)
	const writes = 5000
	id := f.begin(strings.Repeat("out x\n", writes) + "wait")
	messages := 0
	for length := 0; length < writes; messages++ {
		length += len(f.iopub.expect(id, "stream", nil).fields["text"].(string))
	}
	if messages > writes/10 {
		t.Errorf("%d writes took %d messages", writes, messages)
	}
}

func TestUpdatesReachOnlyTheirOwnOutput(t *testing.T) {
	f := start(t)
	var seen []any
	for range 2 {
		id := f.begin("update a\nupdate b\nclear\nupdate c")
		first := f.iopub.expect(id, "display_data", nil).fields["transient"]
		f.iopub.expect(id, "update_display_data", object{"transient": first, "data": plain("b").Data})
		f.iopub.expect(id, "clear_output", object{"wait": false})
		seen = append(seen, first, f.iopub.expect(id, "display_data", nil).fields["transient"])
		f.end(id, object{"status": "ok"})
	}
	if reflect.DeepEqual(seen[0], seen[1]) || reflect.DeepEqual(seen[0], seen[2]) {
		t.Errorf("a display id was used again: %v", seen)
	}
}

func TestSilentAndUnstoredCellsAreNotCounted(t *testing.T) {
	f := start(t)
	f.stillWorks()
	f.ask(f.shell, "execute", object{"code": "out a\nshow b\nfail c", "silent": true}, object{"status": "error", "execution_count": 1})

	id := f.shell.send("execute_request", object{"code": "", "store_history": false})
	f.status(id, "busy")
	f.iopub.expect(id, "execute_input", nil)
	f.end(id, object{"execution_count": 1})
	f.ask(f.shell, "history", object{"hist_access_type": "tail", "n": 9}, object{"history": [][]any{{1, 1, "result alive"}}})
}

func TestAFailureIsOnlyThatCells(t *testing.T) {
	f := start(t)
	for code, name := range map[string]string{"fail oops": "ToyError", "panic oops": "InternalError", "nan": "Error"} {
		f.endInError(f.begin(code), name)
		f.stillWorks()
	}
}

func TestAFailureAbortsTheCellsBehindIt(t *testing.T) {
	f := start(t)
	failing := f.begin("ask ready?\nfail oops")
	f.stdin.expect(failing, "input_request", nil)
	var queued []string
	for range 20 {
		queued = append(queued, f.shell.send("execute_request", object{"code": "result never"}))
	}
	other := f.shell.send("kernel_info_request", object{})
	f.stdin.send("input_reply", object{"value": "yes"})

	f.iopub.expect(failing, "execute_result", nil)
	f.endInError(failing, "ToyError")
	for _, id := range queued {
		f.status(id, "busy")
		f.end(id, object{"status": "aborted"})
	}
	f.status(other, "busy")
	f.status(other, "idle")
	f.shell.expect(other, "kernel_info_reply", object{"status": "ok"})
	f.stillWorks()
}

func TestWithoutStopOnErrorTheQueueRuns(t *testing.T) {
	f := start(t)
	failing := f.shell.send("execute_request", object{"code": "fail oops", "stop_on_error": false})
	next := f.shell.send("execute_request", object{"code": ""})
	f.shell.expect(failing, "execute_reply", object{"status": "error"})
	f.shell.expect(next, "execute_reply", object{"status": "ok", "execution_count": 2})
}

func TestControlAnswersAndInterruptsDuringACell(t *testing.T) {
	f := start(t)
	f.ask(f.control, "interrupt", object{}, object{"status": "ok"})
	running := f.begin("wait")
	f.ask(f.control, "kernel_info", object{}, object{"implementation": "toy"})
	f.control.expect(f.control.send("interrupt_request", object{}), "interrupt_reply", object{"status": "ok"})
	f.shell.expect(running, "execute_reply", object{"ename": "Interrupted"})
	f.shell.expect(f.shell.send("execute_request", object{"code": ""}), "execute_reply", object{"status": "ok"})
}

func TestOnlyTheAskedClientsAnswerToThisQuestionCounts(t *testing.T) {
	f := start(t)
	stranger := f.connect(t)
	interrupted := f.begin("ask first?")
	first := f.stdin.expect(interrupted, "input_request", object{"prompt": "first?", "password": false})
	f.control.expect(f.control.send("interrupt_request", object{}), "interrupt_reply", nil)
	f.shell.expect(interrupted, "execute_reply", object{"ename": "Interrupted"})

	f.iopub = f.subscribe(t, "kernel.execute_result")
	id := f.shell.send("execute_request", object{"code": "ask second?"})
	second := f.stdin.expect(id, "input_request", nil)
	stranger.stdin.send("input_reply", object{"value": "stranger"})
	f.stdin.sendMessage(wire.Outgoing{Type: "input_reply", Parent: first.Header, Content: object{"value": "late"}})
	f.stdin.sendMessage(wire.Outgoing{Type: "input_reply", Parent: second.Header, Content: object{"value": "meant"}})
	f.iopub.expect(id, "execute_result", plain("meant").content())
}

func TestAskFailsWithoutStdin(t *testing.T) {
	f := start(t)
	noInput := object{"evalue": ErrNoInput.Error()}
	id := f.shell.send("execute_request", object{"code": "ask who?", "allow_stdin": false})
	f.shell.expect(id, "execute_reply", noInput)

	id = f.shell.send("execute_request", object{"code": "ask who?"})
	f.stdin.expect(id, "input_request", nil)
	f.stdin.send("input_reply", object{"value": endOfInput})
	f.shell.expect(id, "execute_reply", noInput)

	// Nothing ties together two sockets that have no identity.
	f.open(t, f.connection.StdinPort, zmq4.Dealer, "")
	nameless := f.open(t, f.connection.ShellPort, zmq4.Dealer, "")
	nameless.expect(nameless.send("execute_request", object{"code": "ask who?"}), "execute_reply", noInput)
}

func TestShutdownStopsARunningCellAndIsAnsweredAfterCleaningUp(t *testing.T) {
	f := start(t)
	running := f.begin("wait")
	var id string
	func() {
		f.cleaning.Lock()
		defer f.cleaning.Unlock()
		id = f.control.send("shutdown_request", object{"restart": true})
		f.status(id, "busy")
		f.endInError(running, "Interrupted")
		// An early shutdown_reply would come before this request's reply.
		f.ask(f.control, "kernel_info", object{}, nil)
	}()
	<-f.stopped
	f.control.expect(id, "shutdown_reply", object{"status": "ok", "restart": true})
	f.iopub.expect(id, "shutdown_reply", object{"restart": true})
	f.status(id, "idle")
}
