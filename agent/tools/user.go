package tools

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"scaup/agent"
	"scaup/display"
)

var askUser = agent.Tool{
	Name:        "ask_user",
	Description: "Ask the user one short question, when theirs is ambiguous and the data cannot settle it.",
	Default:     agent.Allow, Available: hasModel,
	Handler: agent.Func(runAskUser),
}

type askUserArgs struct {
	Question string   `json:"question"`
	Choices  []string `json:"choices,omitempty"`
}

const assume = "Choose the likeliest meaning, go on, and state that assumption in your answer."

func runAskUser(ctx context.Context, t *agent.Turn, a askUserArgs) (agent.Result, error) {
	if strings.TrimSpace(a.Question) == "" {
		return agent.Result{}, errors.New("the question is empty")
	}
	lines := []string{a.Question}
	for i, choice := range a.Choices {
		lines = append(lines, fmt.Sprintf("%d. %s", i+1, choice))
	}
	reply, err := t.AskUser(ctx, strings.Join(lines, "\n"))
	switch {
	case errors.Is(err, display.ErrNoInput):
		t.Progress("no one to ask")
		return agent.Result{Text: "No one is at the keyboard. " + assume, Instructions: true}, nil
	case err != nil:
		return agent.Result{}, agent.Fatal(err)
	case reply == "":
		t.Progress("left to the model")
		return agent.Result{Text: "The user leaves it to you. " + assume, Instructions: true}, nil
	}
	// Among choices such as 3, 6 and 12, a 3 is the choice and not its number.
	if n, err := strconv.Atoi(reply); err == nil && n >= 1 && n <= len(a.Choices) && !slices.Contains(a.Choices, reply) {
		reply = a.Choices[n-1]
	}
	t.Progress(reply)
	return agent.Result{Text: "The user answers: " + reply, Instructions: true}, nil
}

var proposeCell = agent.Tool{
	Name: "propose_cell",
	Description: "Put SQL or a magic into a new cell below, for the user to read and run. It runs nothing. " +
		"For what SQL cannot do, such as a regression, start the cell with %%python. There scaup.sql(query) gives a pandas frame, " +
		"and scaup.save(name, frame) stores one as a table.",
	Default: agent.Allow, Available: hasModel,
	Handler: agent.Func(runProposeCell),
}

type proposeCellArgs struct {
	Code string `json:"code"`
}

// runProposeCell also shows the code, since only some clients insert a cell, and they take one.
func runProposeCell(_ context.Context, t *agent.Turn, a proposeCellArgs) (agent.Result, error) {
	code := agent.Unfence(a.Code)
	if code == "" {
		return agent.Result{}, errors.New("the code is empty")
	}
	if strings.HasPrefix(strings.TrimSpace(a.Code), "```py") && !strings.HasPrefix(code, "%%") {
		code = "%%python\n" + code
	}
	t.Out.Show(display.Note("The agent proposes this cell. It has not been run."))
	t.Out.Show(display.Preformatted(code))
	t.Out.InsertCell(code)
	return agent.Result{
		Text:         "The cell is offered to the user, in place of any that you proposed earlier in this answer. It has not run, so claim nothing of its outcome.",
		Instructions: true,
	}, nil
}

func hasModel(t *agent.Turn) bool { return t.Model != nil }
