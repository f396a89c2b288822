package agent

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/google/uuid"

	"scaup/display"
	"scaup/internal/answer"
	"scaup/internal/llm"
	"scaup/internal/sandbox"
	"scaup/internal/session"
	"scaup/internal/sys/process"
)

const (
	maxShellDepth = 4
	maxRewrites   = 2
	// The gate knows a script and its queries by the tools that do the same, so that one permission rules both.
	scriptToolName = "sandbox_run_shell"
	queryToolName  = "query_sql"
)

// shell is one task for which the model writes scripts, with the subtasks that those hand back to it.
type shell struct {
	*Turn
	meter    *meter
	box      *sandbox.Sandbox
	system   string
	approved sync.Once
	// last is the latest script for the task itself, and output the end of what it printed.
	last, output string
}

// Shell has the model write a bash script for a task, with no tool schema, and runs it in the sandbox after one approval.
// The scripts and what they print go to out.
func (a *Agent) Shell(ctx context.Context, q Question, out display.Sink) error {
	s, err := a.newShell(ctx, q, out)
	if err != nil {
		return err
	}
	stdout := process.Stream(out.Stdout)
	_, err = s.box.Watch(out, func() error { return errors.Join(s.solve(ctx, q.Text, 0, stdout), stdout.Close()) })
	if err != nil {
		return err
	}
	out.Show(display.Note(fmt.Sprintf("%s · %s · %s · %s", s.Model.Info().Name, display.Count(int64(s.meter.calls), "model call"),
		display.Count(int64(s.meter.usage.InputTokens+s.meter.usage.OutputTokens), "token"), display.Duration(time.Since(s.Now)))))
	return a.session.AppendTurn(session.Turn{Time: s.Now, Question: q.Typed, Messages: []llm.Message{
		{Role: llm.RoleUser, Text: q.Text},
		{Role: llm.RoleAssistant, Text: "This script ran in the sandbox:\n" + display.Fence("bash", s.last) + "\nIt printed:\n" + asData(s.output)},
	}})
}

func (a *Agent) newShell(ctx context.Context, q Question, out display.Sink) (s *shell, err error) {
	switch p := a.Profile; {
	case a.session.DB.InTransaction():
		return nil, errInTransaction
	case !p.Sandbox.Enabled:
		return nil, fmt.Errorf("--shell needs the sandbox, which is off. Set enabled = true under [profiles.%s.sandbox] in %s", p.Name, p.Config.Path())
	case a.verdict(scriptTool()) == Deny:
		return nil, fmt.Errorf("--shell needs %s, which profile %s denies", scriptToolName, p.Name)
	}
	s = &shell{meter: &meter{agent: a}, Turn: &Turn{
		Session: a.session, DB: a.session.DB, Catalog: a.catalog, Profile: a.Profile, Out: out, Now: time.Now(),
		agent: a, live: newLive(nil, answer.Answer{}),
	}}
	if s.box, err = a.Sandbox(ctx); err != nil {
		return nil, err
	}
	if s.Model, err = a.Model(ctx); err != nil {
		return nil, err
	}
	s.system, err = s.prompt(ctx, q)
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
		complaint, err := s.attempt(ctx, script, depth, target)
		if err == nil {
			_, err = io.WriteString(stdout, held.String())
			return err
		}
		if complaint == "" || rewrites == maxRewrites {
			return err
		}
		s.Out.Show(display.Note("Asking for another script: " + firstLine(err.Error())))
		request.Messages = append(request.Messages,
			llm.Message{Role: llm.RoleAssistant, Text: display.Fence("bash", script)},
			llm.Message{Role: llm.RoleUser, Text: complaint + "\nReply with the whole corrected script."})
	}
}

// write shows the model's reply as it comes, and leaves the script in its place.
func (s *shell) write(ctx context.Context, request llm.Request) (string, error) {
	id, drawn := uuid.NewString(), time.Now()
	s.Out.Update(id, display.Note(s.Model.Info().Name+" is writing a script."))
	reply, err := s.meter.chat(ctx, request, func(soFar string) {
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
	s.Out.Update(id, display.Preformatted(visible(script)))
	return script, nil
}

// attempt passes a script through the gate and runs it. With an error that another script might avoid, it returns words for the model.
func (s *shell) attempt(ctx context.Context, script string, depth int, stdout io.Writer) (complaint string, err error) {
	if err := s.approve(ctx, script); err != nil {
		if r, refused := errors.AsType[*refusal](err); refused {
			if !slices.Contains([]string{"", "n", "no"}, strings.ToLower(r.reason)) {
				complaint = r.Error()
			}
			err = errors.New("the script was refused, so it was not run")
		}
		return complaint, err
	}
	var output process.Tail
	var badQuery atomic.Bool
	began, stderr := time.Now(), process.Stream(s.Out.Stderr)
	err = s.box.Run(ctx, sandbox.Job{
		Source: script, Python: isPython(script), Stdout: io.MultiWriter(stdout, &output), Stderr: io.MultiWriter(stderr, &output),
		Commands: map[string]sandbox.Command{"llm": s.meter.command(), "sql": s.sqlCommand(&badQuery), "agent": s.agentCommand(depth + 1)},
	})
	_, failed := errors.AsType[*sandbox.ScriptError](err)
	if err == nil && badQuery.Load() {
		// A pipeline hides the status, and would pass off no rows as the answer.
		failed, err = true, errors.New("a query in the script failed")
	}
	s.auditTool(scriptToolName, began, err)
	if depth == 0 {
		s.last, s.output = script, output.String()
	}
	if failed {
		complaint = fmt.Sprintf("It failed: %v. Its output ended with:\n%s", err, asData(output.String()))
	}
	return complaint, errors.Join(err, stderr.Close())
}

func scriptTool() Tool {
	const covered = "This also covers up to two corrected scripts, and those that `agent` runs."
	return Tool{Name: scriptToolName, Source: "sandbox", Default: Ask, Handler: Handler{
		detail: func(context.Context, *Turn, json.RawMessage) (string, error) { return covered, nil },
	}}
}

// approve asks once. Later scripts and queries still meet a deny and the hook.
func (s *shell) approve(ctx context.Context, script string) error {
	asks := s.agent.verdict(scriptTool()) == Ask
	err := s.admit(ctx, scriptTool(), compactJSON(map[string]string{"command": script}))
	if err == nil && asks {
		s.approved.Do(func() { s.agent.allow = append(slices.Clone(s.agent.allow), scriptToolName, queryToolName) })
	}
	return err
}

func (s *shell) sqlCommand(failed *atomic.Bool) sandbox.Command {
	command := sandbox.SQL(s.DB, func(ctx context.Context, query string) error {
		return s.admit(ctx, Tool{Name: queryToolName, Source: "built-in", Default: Allow}, compactJSON(map[string]string{"sql": query}))
	})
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
		if depth > maxShellDepth {
			return "", fmt.Errorf("agents are already nested %d deep. Do the task in this script", maxShellDepth)
		}
		one.Lock()
		defer one.Unlock()
		var stdout strings.Builder
		err = s.solve(ctx, task, depth, &stdout)
		return stdout.String(), err
	}}
}
