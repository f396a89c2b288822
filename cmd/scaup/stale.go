package main

import (
	"encoding/json"
	"fmt"
	"maps"
	"sync"
	"time"

	"scaup/internal/stale"
	"scaup/kernel"
	"scaup/magics"
)

// staleTarget is the comm on which the JupyterLab extension asks what is out of date.
const staleTarget = "scaup.stale"

// staleRequest and staleAnswer mirror the types in the extension's stale-channel.ts.
type staleRequest struct {
	Op       string         `json:"op"`
	Notebook stale.Notebook `json:"notebook"`
	Skip     []string       `json:"skip"`
	ID       string         `json:"id"`
}

type staleAnswer struct {
	Marks []staleMark `json:"marks,omitempty"`
	Steps []staleStep `json:"steps,omitempty"`
	Batch int         `json:"batch,omitempty"`
}

type staleMark struct {
	ID    string `json:"id"`
	Cause string `json:"cause"`
	Stale bool   `json:"stale"`
}

type staleStep struct {
	ID      string `json:"id"`
	Caution string `json:"caution"`
}

// staleServer answers that comm, and tells each client once when its marks may no longer hold.
type staleServer struct {
	mu sync.Mutex
	// waiting holds the clients by comm. A goroutine watches for as long as it is not nil.
	waiting map[string]waiter
}

type waiter struct {
	tracker *stale.Tracker
	clock   int
	push    func(json.RawMessage)
}

func (s *staleServer) answer(in *magics.Interpreter, msg kernel.CommMessage) (json.RawMessage, error) {
	var r staleRequest
	if err := json.Unmarshal(msg.Data, &r); err != nil {
		return nil, fmt.Errorf("malformed request: %w", err)
	}
	var a staleAnswer
	switch tracker := in.DB().Lineage(); r.Op {
	case "marks":
		s.watch(msg.Comm, waiter{tracker, tracker.Clock(), msg.Push})
		for _, mark := range in.Marks(r.Notebook) {
			a.Marks = append(a.Marks, staleMark{mark.ID, mark.Cause, mark.Stale})
		}
	case "plan":
		steps := in.RerunPlan(r.Notebook, r.Skip)
		a.Batch = stale.Batch(steps)
		for _, step := range steps {
			a.Steps = append(a.Steps, staleStep{step.ID, step.Caution})
		}
	case "repeat":
		tracker.StartRerun(r.ID)
	default:
		return nil, fmt.Errorf("the kernel does not know the request %q. Reload the page", r.Op)
	}
	return json.Marshal(a)
}

func (s *staleServer) watch(comm string, w waiter) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.waiting == nil {
		s.waiting = map[string]waiter{}
		go s.poll()
	}
	s.waiting[comm] = w
}

// poll looks at the files, since no system tells of changes on every kind of disk.
func (s *staleServer) poll() {
	const (
		interval = 500 * time.Millisecond
		// restFactor keeps a large glob or a slow disk to a small share of the time.
		restFactor = 50
	)
	for rest := interval; ; {
		time.Sleep(rest)
		s.mu.Lock()
		waiting := maps.Clone(s.waiting)
		s.mu.Unlock()
		began := time.Now()
		checked := map[*stale.Tracker]bool{}
		for _, w := range waiting {
			if !checked[w.tracker] {
				checked[w.tracker] = true
				w.tracker.CheckFiles()
			}
		}
		rest = min(max(interval, restFactor*time.Since(began)), time.Minute)
		if !s.tell() {
			return
		}
	}
}

// tell reports whether any client is still waiting.
func (s *staleServer) tell() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	for comm, w := range s.waiting {
		if w.tracker.Clock() != w.clock {
			w.push(json.RawMessage(`{"changed":true}`))
			delete(s.waiting, comm)
		}
	}
	if len(s.waiting) == 0 {
		s.waiting = nil
	}
	return s.waiting != nil
}
