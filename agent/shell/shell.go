// Package shell is %agent --shell: the model writes bash scripts, which run in the sandbox.
package shell

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/google/uuid"

	"scaup/agent"
	"scaup/display"
	"scaup/internal/llm"
	"scaup/internal/sandbox"
	"scaup/internal/session"
	"scaup/internal/sys/process"
)

const (
	maxDepth    = 4
	maxRewrites = 2
	// redrawEvery keeps a fast stream far below the rate at which the Jupyter server drops messages.
	redrawEvery    = 100 * time.Millisecond
	approvalCovers = "This also covers up to two corrected scripts, and those that `agent` runs."
)

// shell is one task for which the model writes scripts, with the subtasks that those hand back to it.
type shell struct {
	*agent.ScriptTurn
	box    *sandbox.Sandbox
	system string
	// last is the latest script for the task itself, and output the end of what it printed.
	last, output string
}

// Run has the model write a bash script for a task, with no tool schema, and runs it in the sandbox after one approval.
// The scripts and what they print go to out.
func Run(ctx context.Context, a *agent.Agent, q agent.Question, out display.Sink) error {
	s, err := newShell(ctx, a, q, out)
	if err != nil {
		return err
	}
	stdout := process.Stream(out.Stdout)
	_, err = s.box.Watch(out, func() error { return errors.Join(s.solve(ctx, q.Text, 0, stdout), stdout.Close()) })
	if err != nil {
		return err
	}
	calls, usage := s.Usage()
	cost := fmt.Sprintf("%s · %s · %s", s.Model.Info().Name, display.Count(calls, "model call"),
		display.Count(usage.InputTokens+usage.OutputTokens, "token"))
	if s.DB.Timings() {
		cost += " · " + display.Duration(time.Since(s.Now))
	}
	out.Show(display.Note(cost))
	return s.Session.AppendTurn(session.Turn{Time: s.Now, Question: q.Typed, Messages: []llm.Message{
		{Role: llm.RoleUser, Text: q.Text},
		{Role: llm.RoleAssistant, Text: "This script ran in the sandbox:\n" + display.Fence("bash", s.last) + "\nIt printed:\n" + agent.AsData(s.output)},
	}})
}

func newShell(ctx context.Context, a *agent.Agent, q agent.Question, out display.Sink) (s *shell, err error) {
	s = &shell{}
	if s.ScriptTurn, err = a.BeginScripts(ctx, out); err != nil {
		return nil, err
	}
	if s.box, err = a.Sandbox(ctx); err != nil {
		return nil, err
	}
	s.system, err = s.prompt(ctx, a, q)
	return s, err
}

// solve runs scripts for a task until one succeeds. A failure, or a refusal with a reason, goes back to the model.
func (s *shell) solve(ctx context.Context, task string, depth int, stdout io.Writer) error {
	request := llm.Prompt(s.system, task)
	if depth > 0 {
		s.Out.Show(display.Note(fmt.Sprintf("agent, at depth %d: %.200s", depth, task)))
	}
	for rewrites := 0; ; rewrites++ {
		script, err := s.write(ctx, request)
		if err != nil {
			return err
		}
		// Whoever called a subtask must not read the output of a script that failed.
		var held strings.Builder
		target := stdout
		if depth > 0 {
			target = &held
		}
		feedback, err := s.attempt(ctx, script, depth, target)
		if err == nil {
			_, err = io.WriteString(stdout, held.String())
			return err
		}
		if feedback == "" || rewrites == maxRewrites {
			return err
		}
		s.Out.Show(display.Note("Asking for another script: " + firstLine(err.Error())))
		request.Messages = append(request.Messages,
			llm.Message{Role: llm.RoleAssistant, Text: display.Fence("bash", script)},
			llm.Message{Role: llm.RoleUser, Text: feedback + "\nReply with the whole corrected script."})
	}
}

// write shows the model's reply as it comes, and leaves the script in its place.
func (s *shell) write(ctx context.Context, request llm.Request) (string, error) {
	id, drawn := uuid.NewString(), time.Now()
	s.Out.Update(id, display.Note(s.Model.Info().Name+" is writing a script."))
	reply, err := s.Chat(ctx, request, func(soFar string) {
		if time.Since(drawn) > redrawEvery {
			s.Out.Update(id, display.Preformatted(soFar))
			drawn = time.Now()
		}
	})
	if err != nil {
		s.Out.Update(id, display.Note("No script was written."))
		return "", err
	}
	script := scriptIn(reply)
	s.Out.Update(id, display.Preformatted(agent.Visible(script)))
	return script, nil
}

// attempt passes a script through the gate and runs it. With an error that another script might avoid, it returns words for the model.
func (s *shell) attempt(ctx context.Context, script string, depth int, stdout io.Writer) (feedback string, err error) {
	var output process.Tail
	err = s.Run(ctx, script, approvalCovers, func() error { return s.execute(ctx, script, depth, stdout, &output) })
	if depth == 0 {
		s.last, s.output = script, output.String()
	}
	if r, refused := errors.AsType[agent.RefusedScript](err); refused && !slices.Contains([]string{"", "n", "no"}, strings.ToLower(r.Reason)) {
		return "The user refused this call and said: " + r.Reason, err
	}
	if _, failed := errors.AsType[*sandbox.ScriptError](err); failed || errors.Is(err, errBadQuery) {
		return fmt.Sprintf("It failed: %v. Its output ended with:\n%s", err, agent.AsData(output.String())), err
	}
	return "", err
}

var errBadQuery = errors.New("a query in the script failed")

// execute runs a script in the sandbox, and copies all that it prints to output.
func (s *shell) execute(ctx context.Context, script string, depth int, stdout, output io.Writer) error {
	var badQuery atomic.Bool
	commands := s.Commands()
	commands["sql"], commands["agent"] = noteFailure(commands["sql"], &badQuery), s.agentCommand(depth+1)
	stderr := process.Stream(s.Out.Stderr)
	err := s.box.Run(ctx, sandbox.Job{
		Source: script, Python: isPython(script), Stdout: io.MultiWriter(stdout, output), Stderr: io.MultiWriter(stderr, output), Commands: commands,
	})
	if err == nil && badQuery.Load() {
		// A pipeline hides the status, and would pass off no rows as the answer.
		err = errBadQuery
	}
	return errors.Join(err, stderr.Close())
}

func noteFailure(command sandbox.Command, failed *atomic.Bool) sandbox.Command {
	return sandbox.Command{Run: func(ctx context.Context, args []string, stdin string) (string, error) {
		rows, err := command.Run(ctx, args, stdin)
		if err != nil {
			failed.Store(true)
		}
		return rows, err
	}}
}

// agentCommand takes one subtask at a time, since each sandbox has limits of its own.
func (s *shell) agentCommand(depth int) sandbox.Command {
	var one sync.Mutex
	return sandbox.Command{AsksModel: true, Run: func(ctx context.Context, args []string, stdin string) (string, error) {
		task, err := sandbox.Text(args, stdin)
		if err != nil {
			return "", err
		}
		if depth > maxDepth {
			return "", fmt.Errorf("agents are already nested %d deep. Do the task in this script", maxDepth)
		}
		one.Lock()
		defer one.Unlock()
		var stdout strings.Builder
		err = s.solve(ctx, task, depth, &stdout)
		return stdout.String(), err
	}}
}

func firstLine(text string) string {
	line, _, _ := strings.Cut(text, "\n")
	return line
}
