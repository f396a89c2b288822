// Package window cuts a table or a document into overlapping parts that each fit a model's context.
// It keeps only their bounds, and reads each part when its turn comes.
package window

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"scaup/internal/llm"
)

// maxWindows bounds the model calls of one walk.
const maxWindows = 2000

// overlapShare is the part of a window that may repeat the one before, so that what spans a cut is seen whole.
const overlapShare = 10

// Source is a sequence of lines that is the same on each reading.
type Source interface {
	// Read passes up to count lines to fn, starting at position from, which counts from 0.
	Read(ctx context.Context, from, count int, fn func(line string) error) error
}

// Window is a run of lines, numbered from 1. A line too long for a window is cut into pieces.
type Window struct {
	First, Last int
	// Repeated is how many entries at the start were in the window before.
	Repeated int

	// skip counts the pieces of the first line that lie before the window, and entries those in it.
	skip, entries, budget int
}

// entry is a line, or one piece of a long one.
type entry struct{ line, piece, tokens int }

// Plan cuts source into windows of at most budget tokens. It stops reading once there are too many.
func Plan(ctx context.Context, source Source, budget int) ([]Window, error) {
	p := planner{budget: budget}
	// No line costs less than a token.
	if err := source.Read(ctx, 0, maxWindows*budget+1, p.addLine); err != nil {
		return nil, err
	}
	if len(p.open) > p.repeated {
		if err := p.cut(0); err != nil {
			return nil, err
		}
	}
	return p.windows, nil
}

type planner struct {
	budget, lines int
	windows       []Window
	// open is the window being filled.
	open             []entry
	tokens, repeated int
}

func (p *planner) addLine(line string) error {
	p.lines++
	for i, piece := range pieces(p.lines, line, p.budget) {
		cost := llm.EstimateTokens(piece)
		if p.tokens+cost > p.budget {
			if err := p.cut(min(p.budget/overlapShare, p.budget-cost)); err != nil {
				return err
			}
		}
		p.open, p.tokens = append(p.open, entry{p.lines, i, cost}), p.tokens+cost
	}
	return nil
}

// cut closes the open window, and starts the next with as much of its end as fits overlap tokens.
func (p *planner) cut(overlap int) error {
	if len(p.windows) == maxWindows {
		return fmt.Errorf("it would take more than %d model calls. Filter or aggregate it first", maxWindows)
	}
	first, last := p.open[0], p.open[len(p.open)-1]
	p.windows = append(p.windows, Window{First: first.line, Last: last.line, Repeated: p.repeated,
		skip: first.piece, entries: len(p.open), budget: p.budget})
	from := len(p.open)
	for p.tokens = 0; from > 1 && p.tokens+p.open[from-1].tokens <= overlap; from-- {
		p.tokens += p.open[from-1].tokens
	}
	p.open = p.open[from:]
	p.repeated = len(p.open)
	return nil
}

// pieces numbers a line, and cuts it if it would take more than budget.
func pieces(number int, line string, budget int) []string {
	whole := fmt.Sprintf("%d: %s\n", number, line)
	if llm.EstimateTokens(whole) <= budget {
		return []string{whole}
	}
	// Short pieces let windows overlap inside the line too. No character costs more than a token.
	size := max(budget/overlapShare, 1)
	var cut []string
	for label := ": "; line != ""; label = ", continued: " {
		piece := fmt.Sprintf("%.*s", size, line)
		if space := strings.LastIndexByte(piece, ' '); space > len(piece)/2 && len(piece) < len(line) {
			piece = piece[:space+1]
		}
		cut, line = append(cut, fmt.Sprint(number, label, piece, "\n")), line[len(piece):]
	}
	return cut
}

// Text reads the window's lines, each after its number.
func (w Window) Text(ctx context.Context, source Source) (string, error) {
	var all []string
	number := w.First
	err := source.Read(ctx, w.First-1, w.Last-w.First+1, func(line string) error {
		all = append(all, pieces(number, line, w.budget)...)
		number++
		return nil
	})
	if err != nil {
		return "", err
	}
	if len(all) < w.skip+w.entries {
		return "", errors.New("the data changed while it was being read")
	}
	return strings.Join(all[w.skip:w.skip+w.entries], ""), nil
}
