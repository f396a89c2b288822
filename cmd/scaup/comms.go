package main

import (
	"context"

	"scaup/internal/data/grid"
	"scaup/kernel"
)

// commHandler adds the comms of the JupyterLab extension to a handler.
type commHandler struct {
	handler
	grid  grid.Server
	stale staleServer
}

func (*commHandler) HasCommTarget(target string) bool {
	return target == grid.Target || target == staleTarget || target == inputTarget
}

func (h *commHandler) AnswerComm(ctx context.Context, target string, msg kernel.CommMessage) (answer kernel.CommMessage, err error) {
	switch target {
	case grid.Target:
		answer.Data, answer.Buffers, err = h.grid.Answer(ctx, h.DB(), msg.Data)
	case staleTarget:
		answer.Data, err = h.stale.answer(h.Interpreter, msg)
	case inputTarget:
		answer.Data, err = answerInput(ctx, h.Interpreter, msg.Data)
	}
	return answer, err
}
