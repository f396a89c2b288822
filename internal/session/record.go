package session

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/mattn/go-runewidth"

	"scaup/internal/llm"
	"scaup/internal/session/store"
)

const titleWidth = 60

// Turn is one question with everything that was said until its answer.
type Turn struct {
	Time     time.Time     `json:"time"`
	Question string        `json:"question"`
	Messages []llm.Message `json:"messages"`
	// Answer is the JSON form of an answer.Answer. A turn that failed or was imported may have none.
	Answer json.RawMessage `json:"answer,omitempty"`
}

// Summary stands in for the first Turns turns when they no longer fit a model's context.
type Summary struct {
	Turns int    `json:"turns"`
	Text  string `json:"text"`
}

// recordLine is one line of the record's file. The first line holds only the version.
type recordLine struct {
	Version int      `json:"version,omitempty"`
	Turn    *Turn    `json:"turn,omitempty"`
	Summary *Summary `json:"summary,omitempty"`
}

// record is the conversation. Lines are added and never changed.
type record struct {
	mu      sync.Mutex
	path    string // empty while the session is ephemeral
	size    int64  // of the whole lines in the file
	lines   []recordLine
	turns   []Turn
	summary Summary
}

// AppendTurn adds a turn to the record. The first answer gives the session its title.
func (s *Session) AppendTurn(t Turn) error {
	if t.Time.IsZero() {
		t.Time = now()
	}
	if err := s.record.append(recordLine{Turn: &t}); err != nil {
		return err
	}
	if len(t.Answer) == 0 || s.Title() != "" {
		return nil
	}
	return s.meta.Update(func(m *meta) error {
		m.Title = titleOf(t.Question)
		return nil
	})
}

func titleOf(text string) string {
	return runewidth.Truncate(strings.Join(strings.Fields(text), " "), titleWidth, "…")
}

// Turns returns the conversation, oldest first. It copies nothing, so the caller may not change it.
func (s *Session) Turns() []Turn {
	s.record.mu.Lock()
	defer s.record.mu.Unlock()
	return slices.Clip(s.record.turns)
}

// AppendSummary adds a summary to the record. The turns that it covers stay.
func (s *Session) AppendSummary(summary Summary) error {
	return s.record.append(recordLine{Summary: &summary})
}

// Summary returns the latest summary, or the zero Summary.
func (s *Session) Summary() Summary {
	s.record.mu.Lock()
	defer s.record.mu.Unlock()
	return s.record.summary
}

func (r *record) append(line recordLine) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if err := r.check(line); err != nil {
		return err
	}
	if r.path != "" {
		text, err := json.Marshal(line)
		if err != nil {
			return err
		}
		if err := r.write(append(text, '\n')); err != nil {
			return store.WriteFailed(r.path, err)
		}
	}
	r.add(line)
	return nil
}

// write first cuts off whatever a crash or a full disk left of an earlier line.
func (r *record) write(line []byte) error {
	file, err := os.OpenFile(r.path, os.O_WRONLY|os.O_APPEND, store.FileMode)
	if err != nil {
		return err
	}
	if err = file.Truncate(r.size); err == nil {
		_, err = file.Write(line)
	}
	if err := errors.Join(err, file.Sync(), file.Close()); err != nil {
		return err
	}
	r.size += int64(len(line))
	return nil
}

func (r *record) check(line recordLine) error {
	if (line.Turn == nil) == (line.Summary == nil) {
		return errors.New("a line must hold one turn or one summary")
	}
	if s := line.Summary; s != nil && (s.Turns < 0 || s.Turns > len(r.turns)) {
		return fmt.Errorf("a summary covers %d turns of %d", s.Turns, len(r.turns))
	}
	return nil
}

func (r *record) add(line recordLine) {
	r.lines = append(r.lines, line)
	if line.Turn != nil {
		r.turns = append(r.turns, *line.Turn)
	} else {
		r.summary = *line.Summary
	}
}

// load reads the file at path in place of what the record holds, and appends there from now on.
func (r *record) load(path string) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return store.Damaged(path, errors.New("it is missing"))
	}
	if err != nil {
		return err
	}
	// A last line without its end was being written by a cell that never finished.
	text = text[:bytes.LastIndexByte(text, '\n')+1]
	r.path, r.size, r.lines, r.turns, r.summary = path, int64(len(text)), nil, nil, Summary{}

	first, rest, _ := bytes.Cut(text, []byte("\n"))
	var header recordLine
	if err := json.Unmarshal(first, &header); err != nil {
		return store.Damaged(path, fmt.Errorf("line 1: %w", err))
	}
	if err := store.CheckVersion(path, header.Version); err != nil {
		return err
	}
	for text := range bytes.Lines(rest) {
		var line recordLine
		if err = json.Unmarshal(text, &line); err == nil {
			err = r.check(line)
		}
		if err != nil {
			return store.Damaged(path, fmt.Errorf("line %d: %w", len(r.lines)+2, err))
		}
		r.add(line)
	}
	return nil
}

func (r *record) copyTo(path string) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	for _, line := range append([]recordLine{{Version: store.Version}}, r.lines...) {
		if err := encoder.Encode(line); err != nil {
			return err
		}
	}
	return store.WriteBytes(path, text.Bytes())
}
