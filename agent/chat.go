package agent

import (
	"context"

	"scaup/internal/llm"
)

// chat sends the turn so far. If the server refuses it and tells a smaller window than was assumed,
// the request is built again for that one.
func (l *loop) chat(ctx context.Context) (llm.Reply, error) {
	for {
		request, err := l.request(l.restart.apply(l.messages))
		if err != nil {
			return llm.Reply{}, err
		}
		request.Temperature = l.temperature
		if l.restart.after == len(l.messages) && l.info.Local {
			request.Temperature = new(retryTemperature)
		}
		reply, err := l.Model.Chat(ctx, request, func(soFar string) { l.live.stream(soFar, l.Evidence.Preview) })
		l.live.spend(reply.Usage)
		if err == nil || ctx.Err() != nil || l.Model.Info().ContextTokens >= l.info.ContextTokens {
			return reply, err
		}
		w, question, err := l.firstRequest(ctx, l.box, l.question)
		if err != nil {
			return llm.Reply{}, err
		}
		w.past = l.past
		l.window, l.messages[0] = w, question
	}
}
