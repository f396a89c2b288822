package main

import (
	"context"

	"scaup/internal/data/grid"
	"scaup/kernel"
)

// gridHandler adds the comm of the JupyterLab extension to a handler.
type gridHandler struct {
	handler
	server grid.Server
}

func (*gridHandler) HasCommTarget(target string) bool { return target == grid.Target }

func (h *gridHandler) AnswerComm(ctx context.Context, _ string, msg kernel.CommMessage) (kernel.CommMessage, error) {
	data, buffers, err := h.server.Answer(ctx, h.DB(), msg.Data)
	return kernel.CommMessage{Data: data, Buffers: buffers}, err
}
