package kernel

import (
	"context"
	"errors"
	"slices"
	"time"

	"scaup/kernel/internal/wire"
)

const (
	inputQueueSize = 16
	// A client connects each channel separately, so its stdin can lag behind its first cell.
	stdinConnectTimeout = 3 * time.Second
	stdinPollInterval   = 20 * time.Millisecond
	// endOfInput is the answer of a client whose own stdin has ended.
	endOfInput = "\x04"
)

// ErrNoInput is what Ask returns if the client that sent the cell has no stdin.
var ErrNoInput = errors.New("the client has no stdin")

// Ask reads a line from the user who ran the cell. It returns ctx's error on interrupt.
func (c *Cell) Ask(ctx context.Context, prompt string) (string, error) {
	return c.Input(ctx, prompt, false)
}

// Input is Ask, and has the client hide what is typed if password is set.
func (c *Cell) Input(ctx context.Context, prompt string, password bool) (string, error) {
	if !c.canAsk {
		return "", ErrNoInput
	}
	c.asking.Lock()
	defer c.asking.Unlock()
	c.flush()
	k := c.kernel
	peer, err := k.stdinOf(ctx, c.request.peer)
	if err != nil {
		return "", err
	}
	id, frames, err := k.codec.Encode(wire.Outgoing{
		Route: c.request.Route, Type: "input_request", Parent: c.request.Header,
		Content: object{"prompt": prompt, "password": password},
	})
	if err != nil {
		return "", err
	}
	// A late answer to an interrupted question must not approve this one.
	for range len(k.inputs) {
		<-k.inputs
	}
	peer.Send(frames)
	// JupyterLab gives the question as the parent of its answer, and jupyter_client gives none.
	return k.awaitInput(ctx, peer.Identity, []string{id, c.request.ID, ""})
}

func (k *Kernel) awaitInput(ctx context.Context, identity string, parents []string) (string, error) {
	for {
		select {
		case <-ctx.Done():
			return "", ctx.Err()
		case r := <-k.inputs:
			if r.peer.Identity != identity || !slices.Contains(parents, r.ParentID) {
				continue
			}
			var content struct{ Value string }
			err := r.decode(&content)
			if content.Value == endOfInput {
				return "", ErrNoInput
			}
			return content.Value, err
		}
	}
}

func (k *Kernel) stdinOf(ctx context.Context, shell *wire.Peer) (*wire.Peer, error) {
	for deadline := time.Now().Add(stdinConnectTimeout); time.Now().Before(deadline); time.Sleep(stdinPollInterval) {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if peer := k.stdin.Find(shell.Identity); peer != nil {
			return peer, nil
		}
	}
	return nil, ErrNoInput
}

func (k *Kernel) acceptInput(r *request) {
	if r.Type != "input_reply" {
		return
	}
	select {
	case k.inputs <- r:
	default: // Nobody is asking, or the queue would be draining.
	}
}
