package kernel

import (
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"strings"

	"scaup/kernel/internal/wire"
)

// request is a client's message and the connection that its reply goes to.
type request struct {
	*wire.Message
	peer *wire.Peer
	// aborted marks a request that was already on its way when a cell failed.
	aborted bool
}

// A route gives the content of the reply to one type of request. Its status defaults to "ok".
type route func(*Kernel, context.Context, *request) (object, error)

// controlRoutes run beside the shell, so none of them may call the handler.
var controlRoutes = map[string]route{
	"kernel_info_request": (*Kernel).kernelInfo,
	"interrupt_request":   (*Kernel).interrupt,
	"shutdown_request":    (*Kernel).shutdown,
}

var shellRoutes = map[string]route{
	"kernel_info_request": (*Kernel).kernelInfo,
	"shutdown_request":    (*Kernel).shutdown,
	"execute_request":     (*Kernel).execute,
	"complete_request":    (*Kernel).complete,
	"inspect_request":     (*Kernel).inspect,
	"is_complete_request": (*Kernel).isComplete,
	"history_request":     (*Kernel).searchHistory,
	"comm_info_request":   (*Kernel).commInfo,
	"comm_open":           (*Kernel).commOpen,
	"comm_msg":            (*Kernel).commMessage,
	"comm_close":          (*Kernel).commClose,
}

// handle brackets every request alike: busy, its outputs, its reply, idle.
func (k *Kernel) handle(ctx context.Context, r *request, routes map[string]route) {
	k.publishOwn(r, "status", object{"execution_state": "busy"})
	var reply object
	failure := Attempt(func() (err error) {
		handle, known := routes[r.Type]
		if !known {
			return fmt.Errorf("this channel does not take %s", r.Type)
		}
		reply, err = handle(k, ctx, r)
		return err
	})
	if r.Type == "shutdown_request" && failure == nil {
		k.stopAndAnswerAtClose(r, reply)
		return
	}
	k.replyAndIdle(r, reply, failure)
}

func (k *Kernel) replyAndIdle(r *request, reply object, failure *Failure) {
	// The protocol has a kernel without subshells leave requests about them unanswered.
	if name, wantsReply := strings.CutSuffix(r.Type, "_request"); wantsReply && !strings.HasSuffix(name, "_subshell") {
		k.reply(r, name+"_reply", reply, failure)
	} else if failure != nil {
		slog.Warn("ignored a message", "type", r.Type, "cause", failure.Message)
	}
	k.publishOwn(r, "status", object{"execution_state": "idle"})
}

func (k *Kernel) reply(r *request, msgType string, content object, failure *Failure) {
	if failure != nil {
		content = failure.reply()
	} else if content["status"] == nil {
		content["status"] = "ok"
	}
	_, frames, err := k.codec.Encode(wire.Outgoing{Route: r.Route, Type: msgType, Parent: r.Header, Content: content})
	if err != nil {
		k.reply(r, msgType, nil, &Failure{Name: "Error", Message: err.Error()})
		return
	}
	r.peer.Send(frames)
}

// publishOwn publishes content that the kernel made itself, which always encodes.
func (k *Kernel) publishOwn(parent *request, msgType string, content object) {
	_ = k.publish(parent, msgType, content)
}

func (r *request) decode(content any) error {
	if err := json.Unmarshal(r.Content, content); err != nil {
		return fmt.Errorf("malformed %s: %w", r.Type, err)
	}
	return nil
}

func (k *Kernel) kernelInfo(context.Context, *request) (object, error) {
	return object{
		"protocol_version":       wire.ProtocolVersion,
		"implementation":         k.info.Implementation,
		"implementation_version": k.info.Version,
		"banner":                 k.info.Banner,
		"language_info":          k.info.Language,
		"help_links":             []object{},
		"debugger":               false,
	}, nil
}

func (k *Kernel) interrupt(context.Context, *request) (object, error) {
	k.Interrupt()
	return object{}, nil
}

func (k *Kernel) shutdown(_ context.Context, r *request) (object, error) {
	var content struct{ Restart bool }
	if err := r.decode(&content); err != nil {
		return nil, err
	}
	return object{"status": "ok", "restart": content.Restart}, nil
}

func (k *Kernel) stopAndAnswerAtClose(r *request, reply object) {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.farewells = append(k.farewells, func() {
		// The other clients learn of it on iopub.
		k.publishOwn(r, "shutdown_reply", reply)
		k.replyAndIdle(r, reply, nil)
	})
	k.stop()
}
