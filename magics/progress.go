package magics

import (
	"context"
	"sync"
	"time"

	"scaup/display"
	"scaup/internal/data/remote"
	"scaup/internal/duck"
)

const (
	// progressAfter is how long a statement runs before its bar appears.
	progressAfter = time.Second
	progressEvery = 200 * time.Millisecond
	// stuckAfter is how long a statement may outlive an interrupt before the user is told.
	stuckAfter = 2 * time.Second
	progressID = "progress"
	// maxReplayed bounds the outputs that are held to be sent again. Past it, the cell gets no bar.
	maxReplayed = 200
)

const stuckNotice = "DuckDB was told to stop, but it is inside one long function call, which it cannot leave. " +
	"Wait for the call to end, or restart the kernel. A restart loses variables, temporary tables and an open transaction, " +
	"and every table unless the session is saved."

// progressSink shows a bar under a cell's outputs while a long statement runs. Jupyter cannot remove one
// output, so to leave nothing behind it clears the cell and sends the other outputs again.
type progressSink struct {
	mu      sync.Mutex
	out     display.Sink
	timer   *time.Timer
	db      *duck.DB
	engines *remote.Engines
	// replay sends each output so far again, and updates holds the place in it of each id.
	replay  []func()
	updates map[string]int
	showing bool
	// off is set once no bar may appear any more.
	off, finished bool
}

func newProgressSink(out display.Sink, db *duck.DB, engines *remote.Engines) *progressSink {
	p := &progressSink{out: out, db: db, engines: engines, updates: map[string]int{}}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.timer = time.AfterFunc(progressAfter, p.tick)
	return p
}

func (p *progressSink) watch(db *duck.DB) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.db = db
}

func (p *progressSink) tick() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.finished {
		return
	}
	if p.off {
		// The outputs can no longer be sent again, so the notice is one that stays.
		if p.db.Stopping() >= stuckAfter {
			p.out.Show(display.Warning(stuckNotice))
		} else {
			p.timer.Reset(progressEvery)
		}
		return
	}
	elapsed, done := p.db.Progress()
	if waiting := p.engines.Waiting(); waiting > 0 {
		elapsed, done = waiting, -1
	}
	if p.db.Stopping() >= stuckAfter {
		p.out.Update(progressID, display.Warning(stuckNotice))
		p.showing = true
	} else if elapsed >= progressAfter {
		p.out.Update(progressID, display.Progress("Running", done, elapsed))
		p.showing = true
	} else {
		p.removeBar()
	}
	p.timer.Reset(progressEvery)
}

func (p *progressSink) removeBar() {
	if !p.showing {
		return
	}
	p.showing = false
	p.out.Clear()
	for _, send := range p.replay {
		send()
	}
}

func (p *progressSink) finish() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.off, p.finished = true, true
	p.timer.Stop()
	p.removeBar()
}

// emit sends an output and holds it for replay, in place of the earlier one with its id, if it has one.
func (p *progressSink) emit(id string, send func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if at, known := p.updates[id]; known && !p.off {
		p.replay[at] = send
		send()
		return
	}
	p.removeBar()
	send()
	if p.off = p.off || len(p.replay) == maxReplayed; p.off {
		p.replay = nil
		return
	}
	if id != "" {
		p.updates[id] = len(p.replay)
	}
	p.replay = append(p.replay, send)
}

func (p *progressSink) Show(b display.Bundle)   { p.emit("", func() { p.out.Show(b) }) }
func (p *progressSink) Result(b display.Bundle) { p.emit("", func() { p.out.Result(b) }) }
func (p *progressSink) Stdout(text string)      { p.emit("", func() { p.out.Stdout(text) }) }
func (p *progressSink) Stderr(text string)      { p.emit("", func() { p.out.Stderr(text) }) }

func (p *progressSink) Update(id string, b display.Bundle) {
	p.emit(id, func() { p.out.Update(id, b) })
}

func (p *progressSink) Pin(id string, b display.Bundle) {
	p.emit("", func() { p.out.Pin(id, b) })
}

func (p *progressSink) Revise(id string, b display.Bundle) {
	p.emit("", func() { p.out.Revise(id, b) })
}

func (p *progressSink) Clear() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.replay, p.updates, p.showing = nil, map[string]int{}, false
	p.out.Clear()
}

// Ask holds the lock, since clearing the cell would take away the prompt.
func (p *progressSink) Ask(ctx context.Context, prompt string) (string, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.removeBar()
	return p.out.Ask(ctx, prompt)
}

// Frontend ends the bars, since what is relayed could not be sent again.
func (p *progressSink) Frontend() display.Frontend {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.removeBar()
	p.off, p.replay = true, nil
	return p.out.Frontend()
}

func (p *progressSink) ReplaceCell(source string) { p.out.ReplaceCell(source) }
func (p *progressSink) InsertCell(source string)  { p.out.InsertCell(source) }
