package agent

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/google/uuid"

	"scaup/display"
	"scaup/internal/answer"
	"scaup/internal/llm"
)

const (
	// redrawEvery keeps a fast stream far below the rate at which the Jupyter server drops messages.
	redrawEvery = 100 * time.Millisecond
	// clockEvery shows that a slow model is still at work.
	clockEvery = time.Second
)

// live is the one output that shows a turn's steps and text as they come, and then its answer.
type live struct {
	out   display.Sink
	id    string
	began time.Time

	mu     sync.Mutex
	answer answer.Answer
	// fillIn gives the text as a reader may see it. It is called at each redraw, which is far rarer than a token.
	fillIn func(string) string
	timer  *time.Timer
	dirty  bool
	drawn  time.Time
	closed bool
}

// newLive shows the output at once, so that it stands above whatever tools show. A nil out shows nothing.
func newLive(out display.Sink, answer answer.Answer) *live {
	l := &live{out: out, id: uuid.NewString(), began: time.Now(), answer: answer, closed: out == nil}
	l.draw()
	return l
}

func (l *live) draw() {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.closed {
		return
	}
	shown := l.current()
	if shown.Text != "" {
		shown.Text = l.fillIn(shown.Text)
	}
	l.out.Update(l.id, display.LiveAnswer(shown))
	l.dirty, l.drawn = false, time.Now()
	l.schedule(clockEvery)
}

func (l *live) schedule(after time.Duration) {
	if l.timer != nil {
		l.timer.Stop()
	}
	l.timer = time.AfterFunc(after, l.draw)
}

func (l *live) current() answer.Answer {
	answer := l.answer
	answer.Steps, answer.Elapsed = slices.Clone(answer.Steps), time.Since(l.began)
	return answer
}

func (l *live) change(edit func(*answer.Answer)) {
	l.mu.Lock()
	defer l.mu.Unlock()
	edit(&l.answer)
	if !l.dirty && !l.closed {
		l.dirty = true
		l.schedule(redrawEvery - time.Since(l.drawn))
	}
}

// close ends the redrawing and returns what was gathered, for the last form of the output.
func (l *live) close() answer.Answer {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.closed = true
	if l.timer != nil {
		l.timer.Stop()
	}
	return l.current()
}

func (l *live) stream(soFar string, fillIn func(string) string) {
	l.change(func(a *answer.Answer) { a.Text, l.fillIn = soFar, fillIn })
}

func (l *live) clearText() { l.stream("", nil) }

func (l *live) remark(text string) {
	l.change(func(a *answer.Answer) { a.Notes = append(a.Notes, text) })
}

func (l *live) spend(u llm.Usage) {
	l.change(func(a *answer.Answer) {
		a.Usage.InputTokens += u.InputTokens
		a.Usage.OutputTokens += u.OutputTokens
	})
}

func (l *live) start(tool, detail string) (step int) {
	l.change(func(a *answer.Answer) {
		step, a.Steps = len(a.Steps), append(a.Steps, answer.Step{Tool: tool, Detail: detail})
	})
	return step
}

func (l *live) note(step int, text string) {
	l.change(func(a *answer.Answer) { a.Steps[step].Note = text })
}

func (l *live) finish(step int, err error) {
	l.change(func(a *answer.Answer) {
		a.Steps[step].State = answer.StepDone
		if errors.Is(err, context.Canceled) {
			a.Steps[step].State, a.Steps[step].Note = answer.StepStopped, ""
		} else if err != nil {
			a.Steps[step].State, a.Steps[step].Note = answer.StepFailed, firstLine(err.Error())
		}
	})
}

// ask shows the unfinished steps as waiting until the user has answered the prompt.
func (l *live) ask(ctx context.Context, out display.Sink, prompt string) (string, error) {
	l.restate(answer.StepRunning, answer.StepWaiting)
	defer l.restate(answer.StepWaiting, answer.StepRunning)
	l.draw()
	return out.Ask(ctx, prompt)
}

func (l *live) restate(from, to answer.StepState) {
	l.change(func(a *answer.Answer) {
		for i := range a.Steps {
			if a.Steps[i].State == from {
				a.Steps[i].State = to
			}
		}
	})
}

func firstLine(text string) string {
	line, _, _ := strings.Cut(text, "\n")
	return line
}
