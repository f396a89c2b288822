package agent

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"scaup/display"
	"scaup/internal/answer"
	"scaup/internal/duck"
	"scaup/internal/llm"
	"scaup/internal/session"
	"scaup/internal/text/suggest"
)

const (
	// unreadableCall stands for a call that was written as text and could not be parsed.
	unreadableCall = "unreadable_call"
	maxCalls       = 32
	maxSideBySide  = 8
)

// Unless it first says what is wrong, a small model copies its failed query. With no limit on length, it lectures.
const correctIt = "\nSay in one sentence what must change, then run the corrected query."

// call is one tool call on its way from the model's words to a result.
type call struct {
	llm.ToolCall
	tool    Tool
	ignored []string
	step    int
	result  Result
	err     error
}

// prepare finds the tool and repairs the arguments. Afterwards they are always a JSON object,
// because servers reject a history that holds anything else.
func (box toolbox) prepare(raw llm.ToolCall) *call {
	c := &call{ToolCall: raw}
	c.Arguments = "{}"
	var known bool
	switch c.tool, known = box.find(raw.Name); {
	case raw.Name == unreadableCall:
		c.err = errors.New("the tool call was not valid JSON. Send it again")
	case !known:
		c.err = fmt.Errorf("there is no tool %s.%s", raw.Name, suggest.Hint(raw.Name, box.names()))
	default:
		var args json.RawMessage
		c.Name = c.tool.Name
		if args, c.ignored, c.err = c.tool.Handler.schema().repair(raw.Arguments); c.err == nil {
			c.Arguments = string(args)
		}
	}
	return c
}

// runCalls runs a reply's calls in order, except that neighbours which allow it run side by side.
// It returns only an error that ends the turn.
func (t *Turn) runCalls(ctx context.Context, calls []*call) error {
	for len(calls) > 0 {
		n := 1
		for n < len(calls) && calls[0].tool.Parallel && calls[n].tool.Parallel {
			n++
		}
		if err := t.runTogether(ctx, calls[:n]); err != nil {
			return err
		}
		calls = calls[n:]
	}
	return nil
}

func (t *Turn) runTogether(ctx context.Context, calls []*call) error {
	// The user answers one prompt at a time, so all pass the gate before any runs.
	for _, c := range calls {
		c.step = t.live.start(c.Name, c.detail())
		if c.err == nil {
			c.err = t.admit(ctx, c.tool, json.RawMessage(c.Arguments))
		}
		if c.err != nil {
			t.live.finish(c.step, c.err)
		}
		if err := c.fatal(ctx); err != nil {
			return err
		}
	}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(maxSideBySide)
	for _, c := range calls {
		if c.err == nil {
			group.Go(func() error {
				t.run(ctx, c)
				return c.fatal(ctx)
			})
		}
	}
	return group.Wait()
}

func (t *Turn) run(ctx context.Context, c *call) {
	start := time.Now()
	defer func() {
		// On this goroutine a panic would end the kernel, not just the cell.
		if p := recover(); p != nil {
			c.err = Fatal(fmt.Errorf("the tool %s crashed: %v", c.Name, p))
		}
		t.auditTool(c.Name, start, c.err)
		t.live.finish(c.step, c.err)
	}()
	own := *t
	own.progress = func(text string) { t.live.note(c.step, text) }
	c.result, c.err = c.tool.Handler.run(ctx, &own, json.RawMessage(c.Arguments))
	if c.err == nil && !c.result.Instructions && !slices.Contains(unquotable, c.Name) {
		t.Evidence.AddToolOutput(c.result.Text, c.Arguments)
	}
}

// unquotable names the tools whose output is no source of numbers: it is checked as a query's result, or a model wrote it.
var unquotable = []string{queryToolName, "query_remote", "create_chart", "create_report", "promote_finding", "delegate", "analyze_data", "analyze_text"}

func (t *Turn) auditTool(name string, start time.Time, err error) {
	outcome := "ok"
	if err != nil {
		outcome = "error"
	}
	t.Session.Audit(session.Event{Kind: "tool", Tool: name, Outcome: outcome, Elapsed: time.Since(start)})
}

func (c *call) fatal(ctx context.Context) error {
	if _, fatal := errors.AsType[*fatalError](c.err); fatal && ctx.Err() == nil {
		return c.err
	}
	return ctx.Err()
}

// detail is the call's required arguments, for the list of steps.
func (c *call) detail() string {
	if c.err != nil {
		return ""
	}
	var args map[string]any
	_ = json.Unmarshal([]byte(c.Arguments), &args) // Repair made it an object.
	var values []string
	for _, name := range c.tool.Handler.schema().Required {
		values = append(values, fmt.Sprint(args[name]))
	}
	return strings.Join(values, ", ")
}

// message is the call's outcome as the model reads it, in at most limit tokens.
func (c *call) message(limit int) llm.Message {
	m := llm.Message{Role: llm.RoleTool, CallID: c.ID, ToolName: c.Name, IsError: c.err != nil, Images: c.result.Images}
	_, refused := errors.AsType[*refusal](c.err)
	switch {
	case refused:
		m.Text = c.err.Error()
	case c.err != nil:
		// An error can quote a value from a table.
		m.Text = "Error:\n" + AsData(clip(c.err.Error(), limit))
		if _, inSQL := errors.AsType[*duck.Error](c.err); inSQL {
			m.Text += correctIt
		}
	case c.result.Instructions:
		m.Text = c.result.Text
	default:
		m.Text = AsData(clip(c.result.Text, limit))
		for _, line := range []string{c.result.Note, c.result.Advice} {
			if line != "" {
				m.Text += "\n" + line
			}
		}
	}
	m.Text += c.ignoredNote()
	return m
}

func (c *call) ignoredNote() string {
	if len(c.ignored) == 0 {
		return ""
	}
	return "\nThe tool has no argument " + strings.Join(c.ignored, " or ") + ", so that was ignored."
}

// Call runs one tool through the gate with no model, as for an outside agent. What the tool shows goes to out.
func (a *Agent) Call(ctx context.Context, name string, args json.RawMessage, out display.Sink) (Result, error) {
	t, box, err := a.begin(ctx, nil, out)
	if err != nil {
		return Result{}, err
	}
	// The count is taken before the call, so that what this call changes is noticed by the next.
	if a.stale() {
		t.Evidence.Expire()
		a.changes = t.DB.Changes()
	}
	t.Evidence.Begin("", nil, t.Formats)
	t.live = newLive(nil, answer.Answer{})
	c := box.prepare(llm.ToolCall{Name: name, Arguments: string(args)})
	if err := t.runCalls(ctx, []*call{c}); err != nil {
		return Result{}, err
	}
	c.result.Text = clip(c.result.Text, t.ResultTokens())
	if c.result.Note != "" {
		c.result.Text += "\n" + c.result.Note
	}
	c.result.Text += c.ignoredNote()
	return c.result, c.err
}
