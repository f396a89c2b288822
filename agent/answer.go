package agent

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"scaup/display"
	"scaup/internal/answer"
	"scaup/internal/llm"
	"scaup/internal/session"
)

// MaxVotes is the most attempts that one question may compare.
const MaxVotes = 15

var errInTransaction = errors.New("the agent cannot work inside an open transaction. Run COMMIT or ROLLBACK first")

// NoReplyError ends a turn in which the model never replied, so that nothing has happened.
type NoReplyError struct {
	Err error
	// OutputID is that of the output which says so, if there is one.
	OutputID string
}

func (e *NoReplyError) Error() string { return e.Err.Error() }
func (e *NoReplyError) Unwrap() error { return e.Err }

// Answer takes a question through the tool loop. It shows the steps in one output of out, which ends as
// the answer, and adds the turn to the session's record.
func (a *Agent) Answer(ctx context.Context, q Question, out display.Sink) (answer.Answer, error) {
	if a.session.DB.InTransaction() {
		return answer.Answer{}, errInTransaction
	}
	l, err := a.open(ctx, q, out)
	if err != nil {
		return answer.Answer{}, &NoReplyError{Err: err}
	}
	for _, problem := range l.box.problems {
		out.Show(display.Warning(problem.Error()))
	}
	l.changes = l.DB.Changes()
	if a.stale() || q.Fresh {
		l.Evidence.Expire()
	}
	l.Evidence.Begin(q.Text, q.Variables, l.Formats)
	l.live = newLive(out, answer.Answer{Model: l.info.Name, Date: l.Now.Format(time.DateOnly)})
	defer l.live.close()

	text, err := l.respond(ctx, q)
	a.evidence = l.Evidence
	// A turn with no reply is not recorded, so the next one must still be told of changes.
	if len(l.messages) > 1 {
		a.changes = l.changes
	}
	final := l.live.close()
	final.Elapsed = l.DB.Elapsed(l.live.began)
	if err != nil {
		return answer.Answer{}, l.stop(ctx, final, err)
	}
	final.Version, final.Text = answer.AnswerVersion, text
	l.Evidence.Complete(ctx, &final)
	out.Update(l.live.id, display.Answer(final))
	return final, l.record(final)
}

// open readies the loop for a question. It sends nothing to the model and changes nothing.
func (a *Agent) open(ctx context.Context, q Question, out display.Sink) (*loop, error) {
	model, err := a.Model(ctx)
	if err != nil {
		return nil, err
	}
	t, box, err := a.begin(ctx, model, out)
	if err != nil {
		return nil, err
	}
	t.Question = cmp.Or(q.Typed, q.Text)
	return newLoop(ctx, t, box, q)
}

// pastBudget leaves room for the question and a few results.
func (l *loop) pastBudget() int {
	room := l.room - messageTokens(l.messages...)
	return min(room-min(3*l.info.MaxToolResultTokens, room/3), maxPastTokens(l.info))
}

func (l *loop) respond(ctx context.Context, q Question) (string, error) {
	// A question that cannot fit must not cost the conversation its recent turns.
	if _, err := l.request(l.messages); err != nil {
		return "", err
	}
	if n := len(l.Session.Turns()); q.Fresh && n > 0 {
		if err := l.Session.AppendSummary(session.Summary{Turns: n}); err != nil {
			return "", err
		}
	}
	const leastSummaryTokens = 200
	past, overflow := recall(l.Session, l.pastBudget())
	if len(overflow) > 0 {
		var err error
		if past.summary, err = l.summarise(ctx, overflow, max(l.pastBudget()/4, leastSummaryTokens)); err != nil {
			return "", err
		}
	}
	l.past = past
	if q.Votes > 1 {
		if err := l.vote(ctx, q.Votes); err != nil {
			return "", err
		}
	}
	return l.finish(ctx)
}

func (l *loop) record(answer answer.Answer) error {
	stored, err := json.Marshal(answer)
	if err != nil {
		return err
	}
	if err := l.Session.AppendTurn(session.Turn{Time: l.Now, Question: l.Question, Messages: l.messages, Answer: stored}); err != nil {
		return err
	}
	if l.Profile.Memory.Extracts(l.info.Local) {
		l.Session.Memory.ExtractLater(l.Model, l.Question, answer.Text)
	}
	return nil
}

// stop ends a turn that has no answer. If tools ran, the record keeps the turn, since they may have changed things.
func (l *loop) stop(ctx context.Context, answer answer.Answer, cause error) error {
	reason := "Stopped with no answer."
	shown := reason
	if ctx.Err() != nil {
		// The cell's error says so to the user.
		reason, shown, cause = "Interrupted.", "", ctx.Err()
	}
	l.agent.builder.forgetModels()
	answer.Text, answer.Queries = "", l.Evidence.Queries()
	l.Out.Update(l.live.id, display.StoppedAnswer(answer, shown))
	if len(l.messages) == 1 {
		return &NoReplyError{Err: cause, OutputID: l.live.id}
	}
	closing := llm.Message{Role: llm.RoleAssistant, Text: fmt.Sprintf("(%s)", reason)}
	return errors.Join(cause, l.Session.AppendTurn(session.Turn{Time: l.Now, Question: l.Question, Messages: append(l.messages, closing)}))
}
