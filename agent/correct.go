package agent

import (
	"context"
	"errors"
	"slices"

	"scaup/agent/claims"
	"scaup/internal/answer"
	"scaup/internal/llm"
)

const answerAgain = " Then write your whole answer to the question again, for a reader who has seen neither it nor this message."

// Correction words the doubts about some prose for the model. It is "" if there are none.
func Correction(p answer.Prose) string {
	doubts := claims.Doubts(p)
	if doubts == "" {
		return ""
	}
	how := claims.HowToMend
	if !slices.ContainsFunc(p.Warnings, func(w answer.Warning) bool { return w.Kind != claims.Undone }) {
		how = "Call the tool that makes it now: promote_finding for a finding, or create_chart for a chart. If you cannot, say so."
	}
	return "The results do not bear these out:\n" + AsData(doubts) + "\n" + how
}

// correct sends the doubts about an answer back once. Unless the reply is a whole answer, the first stands with its marks.
func (l *loop) correct(ctx context.Context, text string) (string, error) {
	first := l.Evidence.CheckAnswer(ctx, text)
	correction := Correction(first)
	if correction == "" {
		return text, nil
	}
	answered, rounds := len(l.messages), l.rounds
	l.messages = append(l.messages, llm.Message{Role: llm.RoleUser, Text: correction + answerAgain})
	reply, err := l.lastWord(ctx)
	if _, fatal := errors.AsType[*fatalError](err); fatal || ctx.Err() != nil {
		return "", errors.Join(err, ctx.Err())
	}
	reply = claims.WithoutApology(reply)
	if err == nil && claims.Replaces(l.Evidence.CheckAnswer(ctx, reply), first, l.question.Text, l.rounds > rounds) {
		return reply, nil
	}
	// The conversation goes on from the answer that the user saw.
	l.messages = l.messages[:answered]
	return text, nil
}
