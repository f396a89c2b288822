package main

import (
	"context"

	"scaup/internal/data/grid"
	"scaup/kernel"
)

func (*handler) HasCommTarget(target string) bool {
	return target == grid.Target || target == staleTarget || target == inputTarget
}

func (h *handler) AnswerComm(ctx context.Context, target string, msg kernel.CommMessage) (answer kernel.CommMessage, err error) {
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
