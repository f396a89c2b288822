package magics

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"scaup/agent"
	"scaup/agent/freeze"
	"scaup/internal/answer"
)

var freezeMagic = Magic{
	Name:    "freeze",
	Usage:   "%freeze [--reword]",
	Summary: "Replace this cell with the last answer as a %%report, which reruns with no model.",
	Help: "The report holds the answer's loads, queries, charts and findings, and its prose with placeholders for the values. " +
		"A passage that fresh data no longer bears out is marked as outdated. scaup freeze does the same for every answer in a saved notebook.",
	Flags: []Flag{{Name: "reword", Help: "First have the model restate the answer so that it holds for any data."}, modelFlag, profileFlag},
	Run:   runFreeze,
}

func runFreeze(ctx context.Context, c *Call) error {
	if len(c.running) > 0 {
		c.notef("%%freeze was skipped, since it would replace this cell and not its own.")
		return nil
	}
	if len(c.Args) > 0 || !c.first || !c.last {
		return c.Misuse("it replaces its cell, so it must be all that the cell holds")
	}
	for _, turn := range slices.Backward(c.Session.Turns()) {
		if len(turn.Answer) == 0 {
			continue
		}
		var last answer.Answer
		if err := json.Unmarshal(turn.Answer, &last); err != nil {
			return fmt.Errorf("the last answer cannot be read: %w", err)
		}
		frozen, err := c.freeze(ctx, last)
		if err != nil {
			return err
		}
		if err := c.keepFrozen(turn.Question, last); err != nil {
			frozen.Remarks = append(frozen.Remarks, "The %agent cell will still need a model, since its answer could not be kept: "+err.Error())
		}
		c.Out.ReplaceCell(frozen.Cell)
		c.notef("This cell is now the last answer as a report. Run it; it needs no model.")
		c.warn(frozen.Remarks)
		return nil
	}
	return errors.New("there is no answer to freeze. Ask a question with %agent first, or use scaup freeze on a saved notebook")
}

func (c *Call) freeze(ctx context.Context, last answer.Answer) (freeze.Frozen, error) {
	frozen, err := freeze.Answer(last)
	if err != nil || !c.Has("reword") {
		return frozen, err
	}
	a, err := c.agent()
	if err != nil {
		return frozen, err
	}
	reworded, err := a.Reword(ctx, last)
	if rejected, ok := errors.AsType[*agent.RejectedWording](err); ok {
		frozen.Remarks = append(frozen.Remarks, rejected.Error())
		return frozen, nil
	}
	if err != nil {
		return frozen, err
	}
	return freeze.Answer(reworded)
}

// BeforeQuestion returns what a cell holds before its %agent line, and whether it has one.
func BeforeQuestion(cell string) (string, bool) {
	steps, cell, err := parseCell(allMagics(), cell)
	if err != nil || len(steps) == 0 || steps[len(steps)-1].magic != &agentMagic {
		return "", false
	}
	return strings.TrimSpace(cell[:steps[len(steps)-1].start]), true
}
