package kernel

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
)

// maxComms bounds what clients that vanish without a comm_close can leave behind.
const maxComms = 10_000

// CommHandler is a Handler that also answers on comms, the side channels that a client's widgets open.
// Comm messages wait their turn behind cells.
type CommHandler interface {
	Handler
	// HasCommTarget reports whether clients may open comms to the target.
	HasCommTarget(target string) bool
	// AnswerComm returns the answer to a message on an open comm. An error closes the comm, with
	// the data {"error": text}.
	AnswerComm(ctx context.Context, target string, msg CommMessage) (CommMessage, error)
}

// CommMessage is a JSON object and the binary buffers that travel with it.
type CommMessage struct {
	Data    json.RawMessage
	Buffers [][]byte
	// Comm and Push are set on a client's message. Push sends a further one on that comm, at any later time.
	Comm string
	Push func(data json.RawMessage)
}

type commContent struct {
	ID     string          `json:"comm_id"`
	Target string          `json:"target_name"`
	Data   json.RawMessage `json:"data"`
}

func (k *Kernel) commOpen(ctx context.Context, r *request) (object, error) {
	var content commContent
	if err := r.decode(&content); err != nil {
		return nil, err
	}
	if handler, ok := k.handler.(CommHandler); ok && handler.HasCommTarget(content.Target) && len(k.comms) < maxComms {
		k.comms[content.ID] = content.Target
	} else if !k.relayComm(ctx, r) {
		k.closeComm(r, content.ID, fmt.Sprintf("The kernel cannot open a comm to %q.", content.Target))
	}
	return nil, nil
}

func (k *Kernel) commMessage(ctx context.Context, r *request) (object, error) {
	var content commContent
	if err := r.decode(&content); err != nil {
		return nil, err
	}
	target, open := k.comms[content.ID]
	if !open {
		if !k.relayComm(ctx, r) {
			k.closeComm(r, content.ID, "The comm is not open.")
		}
		return nil, nil
	}
	push := func(data json.RawMessage) { k.publishOwn(r, "comm_msg", object{"comm_id": content.ID, "data": data}) }
	failure := Attempt(func() error {
		answer, err := k.handler.(CommHandler).AnswerComm(ctx, target, CommMessage{content.Data, r.Buffers, content.ID, push})
		if err != nil {
			return err
		}
		return k.publish(r, "comm_msg", object{"comm_id": content.ID, "data": answer.Data}, answer.Buffers...)
	})
	if failure != nil {
		k.closeComm(r, content.ID, failure.Message)
	}
	return nil, nil
}

func (k *Kernel) commClose(ctx context.Context, r *request) (object, error) {
	var content commContent
	err := r.decode(&content)
	if _, own := k.comms[content.ID]; !own && err == nil {
		k.relayComm(ctx, r)
	}
	delete(k.comms, content.ID)
	return nil, err
}

func (k *Kernel) closeComm(parent *request, id, reason string) {
	delete(k.comms, id)
	k.publishOwn(parent, "comm_close", object{"comm_id": id, "data": object{"error": reason}})
}

func (k *Kernel) commInfo(_ context.Context, r *request) (object, error) {
	var content commContent
	if err := r.decode(&content); err != nil {
		return nil, err
	}
	targets := maps.Clone(k.comms)
	if handler, ok := k.handler.(RelayHandler); ok {
		maps.Copy(targets, handler.RelayedComms())
	}
	comms := object{}
	for id, target := range targets {
		if content.Target == "" || content.Target == target {
			comms[id] = object{"target_name": target}
		}
	}
	return object{"comms": comms}, nil
}
