package agent

import (
	"time"

	"scaup/display"
)

// Turn is what a tool may use while one question is being answered.
type Turn struct {
	Out display.Sink
	// Question is the user's text as typed, before variables were filled in.
	Question string
	Now      time.Time

	progress func(string)
}

// Progress shows text beside the running call, in place of what it showed before. It is cheap to call often.
func (t *Turn) Progress(text string) {
	if t.progress != nil {
		t.progress(text)
	}
}
