package magics

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"scaup/agent/freeze"
	"scaup/internal/answer"
)

var freezeMagic = Magic{
	Name:    "freeze",
	Usage:   "%freeze",
	Summary: "Replace this cell with the last answer as a %%report, which reruns with no model.",
	Help: "The report holds the answer's loads, queries, charts and findings, and its prose with placeholders for the values. " +
		"scaup freeze does the same for every answer in a saved notebook.",
	Run: runFreeze,
}

func runFreeze(_ context.Context, c *Call) error {
	if len(c.Args) > 0 || !c.first || !c.last {
		return c.Misuse("it replaces its cell, so it must be all that the cell holds")
	}
	for _, turn := range slices.Backward(c.Session.Turns()) {
		if len(turn.Answer) == 0 {
			continue
		}
		var answer answer.Answer
		if err := json.Unmarshal(turn.Answer, &answer); err != nil {
			return fmt.Errorf("the last answer cannot be read: %w", err)
		}
		frozen, err := freeze.Answer(answer)
		if err != nil {
			return err
		}
		c.Out.ReplaceCell(frozen.Cell)
		c.notef("This cell is now the last answer as a report. Run it; it needs no model.")
		c.warn(frozen.Remarks)
		return nil
	}
	return errors.New("there is no answer to freeze. Ask a question with %agent first, or use scaup freeze on a saved notebook")
}

// BeforeQuestion returns what a cell holds before its %agent line, and whether it has one.
func BeforeQuestion(cell string) (string, bool) {
	steps, cell, err := parseCell(allMagics(), cell)
	if err != nil || len(steps) == 0 || steps[len(steps)-1].magic != &agentMagic {
		return "", false
	}
	return strings.TrimSpace(cell[:steps[len(steps)-1].start]), true
}
