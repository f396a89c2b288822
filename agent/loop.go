package agent

import (
	"context"
	"fmt"

	"scaup/display"
	"scaup/internal/llm"
)

const maxLikeFailures = 3

const (
	answerNow = "\nNo more tool calls are allowed. Answer now from the results above, and say what is still unknown."
	repeated  = "\nYou have made this call before, with the same result. Use it."
)

// loop is one turn's exchange with the model.
type loop struct {
	*Turn
	*window
	box      toolbox
	question Question
	// messages is this turn so far, and never holds a call without its result.
	messages []llm.Message
	// next is a reply that has been received and not yet acted on.
	next        *reply
	temperature *float64
	rounds      int
	// outcomes counts the rounds in which each failure, or each call with its result, was seen.
	outcomes map[string]int
	restart  restart
	// changes is the database's count of changes before the oldest result that the evidence holds.
	changes int64
}

// reply is a model's message with its calls made ready.
type reply struct {
	llm.Message
	calls []*call
}

func newLoop(ctx context.Context, t *Turn, box toolbox, q Question) (*loop, error) {
	w, question, err := t.firstRequest(ctx, box, q)
	return &loop{Turn: t, window: w, box: box, question: q, messages: []llm.Message{question}, outcomes: map[string]int{}}, err
}

// finish runs the loop to the model's answer, which still holds its citations.
func (l *loop) finish(ctx context.Context) (string, error) {
	text, err := l.lastWord(ctx)
	if err != nil {
		return "", err
	}
	if l.rounds >= l.maxRounds() {
		l.live.remark(fmt.Sprintf("The limit of %s was reached, so the answer may be incomplete.", display.Count(l.rounds, "tool round")))
		return text, nil
	}
	return l.correct(ctx, text)
}

func (l *loop) lastWord(ctx context.Context) (string, error) {
	if err := l.advance(ctx, func(*call) bool { return true }); err != nil {
		return "", err
	}
	last := l.next.Message
	l.messages, l.next = append(l.messages, last), nil
	return last.Text, nil
}

// advance plays rounds until the model replies with no call, or with one that may not run. That reply is left in l.next.
func (l *loop) advance(ctx context.Context, mayRun func(*call) bool) error {
	for {
		if l.next == nil {
			if err := l.receive(ctx); err != nil {
				return err
			}
		}
		for _, c := range l.next.calls {
			if !mayRun(c) {
				return nil
			}
		}
		if len(l.next.calls) == 0 {
			return nil
		}
		if err := l.act(ctx); err != nil {
			return err
		}
	}
}

func (l *loop) receive(ctx context.Context) error {
	received, err := l.chat(ctx)
	if err != nil {
		return err
	}
	if received.Truncated {
		return fmt.Errorf("%s ran out of tokens before it finished its reply.\nAsk for less, or raise max_context_tokens, output_reserve or the server's own limit", l.info.Name)
	}
	m := withCallsInText(received.Message, l.box.has)
	if len(m.ToolCalls) == 0 && l.rounds < l.maxRounds() && offers(l.tools, queryToolName) {
		if sql := l.queryInText(ctx, m.Text); sql != "" {
			m = messageWithCalls("", llm.ToolCall{Name: queryToolName, Arguments: string(compactJSON(map[string]string{"sql": sql}))})
		}
	}
	if len(m.ToolCalls) > maxCalls {
		return fmt.Errorf("%s made %d tool calls at once, and the limit is %d. Ask for less at a time", l.info.Name, len(m.ToolCalls), maxCalls)
	}
	l.next = &reply{Message: m}
	l.next.ToolCalls = nil
	for _, raw := range m.ToolCalls {
		c := l.box.prepare(raw)
		l.next.calls, l.next.ToolCalls = append(l.next.calls, c), append(l.next.ToolCalls, c.ToolCall)
	}
	return nil
}

// act runs the calls of l.next and appends them with their results.
func (l *loop) act(ctx context.Context) error {
	if l.rounds >= l.maxRounds() {
		return fmt.Errorf("%s gave no answer in %d rounds of tool calls.\nAsk something narrower, or raise max_tool_rounds in profile %s",
			l.info.Name, l.rounds, l.agent.Profile.Name)
	}
	r := l.next
	l.next = nil
	l.rounds++
	l.live.clearText()
	if err := l.runCalls(ctx, r.calls); err != nil {
		return err
	}
	if l.Evidence.Empty() {
		l.changes = l.DB.Changes()
	}
	l.messages = append(l.messages, r.Message)
	var stuck error
	seen := map[string]bool{}
	for _, c := range r.calls {
		m := c.message(l.ResultTokens())
		key := c.outcome()
		if !seen[key] {
			seen[key] = true
			l.outcomes[key]++
		}
		switch {
		case c.err != nil && l.outcomes[key] >= maxLikeFailures:
			stuck = fmt.Errorf("%s failed three times in the same way, calling %s: %w\nRephrase the question, or try another model with %%model",
				l.info.Name, c.Name, c.err)
		case c.err == nil && l.outcomes[key] > 1:
			m.Text += repeated
		}
		l.messages = append(l.messages, m)
	}
	if l.restart.after == 0 && l.rounds < l.maxRounds() {
		l.restart = restartOf(l.messages)
	}
	if l.rounds == l.maxRounds() && stuck == nil {
		l.messages[len(l.messages)-1].Text += answerNow
	}
	return stuck
}

func (l *loop) maxRounds() int { return l.agent.Profile.ToolRounds(l.info.Size) }

// outcome is equal for two calls that failed alike, or that had the same arguments and result.
func (c *call) outcome() string {
	if c.err != nil {
		return c.Name + " failed: " + firstLine(c.err.Error())
	}
	return c.Name + c.Arguments + c.result.Text + c.result.Note
}
