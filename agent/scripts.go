package agent

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"scaup/display"
	"scaup/internal/answer"
	"scaup/internal/llm"
	"scaup/internal/sandbox"
)

// The gate knows a script and its queries by the tools that do the same, so that one permission rules both.
const (
	scriptToolName = "sandbox_run_shell"
	queryToolName  = "query_sql"
)

// ScriptTurn is a turn in which the model writes scripts in place of tool calls. It gives package shell the
// model, under the profile's cap on calls, and the gate.
type ScriptTurn struct {
	*Turn
	meter    *meter
	approved sync.Once
}

// BeginScripts starts a ScriptTurn, if the profile lets a model run scripts.
func (a *Agent) BeginScripts(ctx context.Context, out display.Sink) (s *ScriptTurn, err error) {
	switch p := a.Profile; {
	case a.session.DB.InTransaction():
		return nil, errInTransaction
	case !p.Sandbox.Enabled:
		return nil, fmt.Errorf("--shell needs the sandbox, which is off. Set enabled = true under [profiles.%s.sandbox] in %s", p.Name, p.Config.Path())
	case a.verdict(scriptTool("")) == Deny:
		return nil, fmt.Errorf("--shell needs %s, which profile %s denies", scriptToolName, p.Name)
	}
	s = &ScriptTurn{meter: &meter{agent: a}, Turn: &Turn{
		Session: a.session, DB: a.session.DB, Catalog: a.catalog, Profile: a.Profile, Out: out, Now: time.Now(),
		agent: a, live: newLive(nil, answer.Answer{}),
	}}
	s.Model, err = a.Model(ctx)
	return s, err
}

func scriptTool(detail string) Tool {
	return Tool{Name: scriptToolName, Source: "sandbox", Default: Ask, Handler: Handler{
		detail: func(context.Context, *Turn, json.RawMessage) (string, error) { return detail, nil },
	}}
}

// Tables defines the tables that may matter to a question, within the model's budget for them.
func (s *ScriptTurn) Tables(ctx context.Context, question string) (string, error) {
	budget := schemaTokens(s.Model.Info(), inputTokens(s.Model.Info()))
	overview, err := s.Catalog.Overview(ctx, budget)
	if err != nil || overview.Whole {
		return overview.Text, err
	}
	return s.Catalog.Relevant(ctx, question, budget)
}

// Chat sends one request, and returns the reply's text.
func (s *ScriptTurn) Chat(ctx context.Context, request llm.Request, onText func(string)) (string, error) {
	return s.meter.chat(ctx, request, onText)
}

// Usage counts the model calls so far, those of the llm command included.
func (s *ScriptTurn) Usage() (calls int, usage llm.Usage) {
	s.meter.mu.Lock()
	defer s.meter.mu.Unlock()
	return s.meter.calls, s.meter.usage
}

// Commands returns a script's llm and sql. Each query passes the gate.
func (s *ScriptTurn) Commands() map[string]sandbox.Command {
	return map[string]sandbox.Command{"llm": s.meter.command(), "sql": sandbox.SQL(s.DB, func(ctx context.Context, query string) error {
		return s.admit(ctx, Tool{Name: queryToolName, Source: "built-in", Default: Allow}, compactJSON(map[string]string{"sql": query}))
	})}
}

// RefusedScript is the user's no to a script, with the reason that they typed.
type RefusedScript struct{ Reason string }

func (RefusedScript) Error() string { return "the script was refused, so it was not run" }

// Run passes a script through the gate, calls run, and audits the outcome. The user is asked only once in a
// turn, and is told what else that covers. Later scripts and queries still meet a deny and the hook.
func (s *ScriptTurn) Run(ctx context.Context, script, covers string, run func() error) error {
	tool := scriptTool(covers)
	asks := s.agent.verdict(tool) == Ask
	if err := s.admit(ctx, tool, compactJSON(map[string]string{"command": script})); err != nil {
		if r, refused := errors.AsType[*refusal](err); refused {
			return RefusedScript{r.reason}
		}
		return err
	}
	if asks {
		s.approved.Do(func() { s.agent.allow = append(slices.Clone(s.agent.allow), scriptToolName, queryToolName) })
	}
	began := time.Now()
	err := run()
	s.auditTool(scriptToolName, began, err)
	return err
}
