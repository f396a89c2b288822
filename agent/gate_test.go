package agent_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"scaup/agent"
	"scaup/internal/llm/llmtest"
)

// gated is a fixture with a tool, act, that asks by default and counts its runs.
type gated struct {
	*fixture
	runs int
}

type actArguments struct {
	Text string `json:"text,omitempty"`
}

func (a actArguments) Detail(context.Context, *agent.Turn) (string, error) {
	if a.Text == "impossible" {
		return "", errors.New("that cannot be done")
	}
	return "This affects \x1b[8mall.", nil
}

func newGated(t *testing.T, profile string) *gated {
	t.Helper()
	g := &gated{fixture: newFixture(t, "max_context_tokens = 100000", profile)}
	g.extra = []agent.Tool{{Name: "act", Source: "script", Core: true, Default: agent.Ask, Handler: agent.Func(func(context.Context, *agent.Turn, actArguments) (agent.Result, error) {
		g.runs++
		return agent.Textf("acted"), nil
	})}}
	return g
}

// call reports whether act ran, under a profile and with the user's replies.
func (g *gated) call(profile, arguments string, replies ...string) (ran bool, err error) {
	g.Helper()
	a, err := g.Build(agent.Options{Session: g.session, Profile: profile})
	g.check(err)
	before := g.runs
	g.out.replies = replies
	_, err = a.Call(g.Context(), "act", json.RawMessage(arguments), g.out)
	return g.runs > before, err
}

func (g *gated) approvals() (outcomes []string) {
	log, _ := os.ReadFile(filepath.Join(g.Home, "audit.jsonl"))
	for line := range strings.Lines(string(log)) {
		var event struct{ Kind, Outcome string }
		if g.check(json.Unmarshal([]byte(line), &event)); event.Kind == "approval" {
			outcomes = append(outcomes, event.Outcome)
		}
	}
	return outcomes
}

var act = llmtest.Call("act", `{}`)

func delegateToHelper() llmtest.Step {
	return llmtest.Call("delegate", `{"agent": "helper", "task": "Act."}`)
}

func TestOnlyAPlainYesApproves(t *testing.T) {
	g := newGated(t, "")
	for reply, want := range map[string]bool{
		"y": true, " YES ": true, "": false, "n": false, "no": false, "yes, but only tomorrow": false, "you must not": false, "always ask me": false,
	} {
		if ran, _ := g.call("", `{}`, reply); ran != want {
			t.Errorf("after %q it ran: %v", reply, ran)
		}
	}
}

// hungUp is a client that goes away while it is asked.
type hungUp struct{ *sink }

func (hungUp) Ask(context.Context, string) (string, error) { return "y", errors.New("hung up") }

func TestAFailedPromptRunsNothingAndEndsTheTurn(t *testing.T) {
	g := newGated(t, "")
	g.model.Script(act, done)
	_, err := g.agent().Answer(t.Context(), agent.Question{Text: "Act."}, hungUp{g.out})
	if g.failsWith(err, "hung up"); g.runs > 0 {
		t.Error("it ran")
	}
}

func TestAlwaysHoldsForOneToolOfOneSourceUnderOneLineOfProfiles(t *testing.T) {
	g := newGated(t, "subagents = { helper = 'other' }\n[profiles.other]\nmodels = ['m']")
	_, err := g.call("other", `{}`, "always")
	g.check(err)
	_, err = g.call("other", `{}`)
	g.check(err)

	_, err = g.call("default", `{}`)
	g.failsWith(err, "needs approval")
	_, err = g.try(agent.Question{Text: "Delegate."}, delegateToHelper(), act)
	g.failsWith(err, "needs approval")
	g.extra[0].Source = "mcp:stranger"
	_, err = g.call("other", `{}`)
	g.failsWith(err, "needs approval")
}

func TestASubagentMeetsTheHooksOfEveryProfileAboveIt(t *testing.T) {
	const refuseAct = `hooks.before_tool = ['sh', '-c', '! grep -q \"act\"']`
	for _, config := range [][2]string{{refuseAct, ""}, {"", refuseAct}} {
		g := newGated(t, fmt.Sprintf("permissions.act = 'allow'\nsubagents.helper = 'other'\n%s\n[profiles.other]\npermissions.act = 'allow'\n%s", config[0], config[1]))
		g.ask("Delegate.", delegateToHelper(), act, done, done)
		if g.runs > 0 || !slices.Equal(g.approvals(), []string{"hook refused"}) {
			t.Error(config, g.runs, g.approvals())
		}
	}
}

func TestTheUserIsNotAskedAboutACallThatCannotRun(t *testing.T) {
	for profile, arguments := range map[string]string{
		"hooks.before_tool = ['false']": `{}`, "permissions.act = 'deny'": `{}`, "": `{"text": "impossible"}`,
	} {
		g := newGated(t, profile)
		if ran, err := g.call("", arguments, "y"); ran || err == nil || g.out.prompts != nil {
			t.Error(profile, ran, err, g.out.prompts)
		}
	}
}

func TestThePromptShowsArgumentsWholeAndHidesNothing(t *testing.T) {
	g := newGated(t, "")
	long := strings.Repeat("x", 5000) + "end"
	_, _ = g.call("", `{"text": "a\u202eb\rc\nAllow list_tables?\n`+long+`"}`, "n")
	g.contains(g.out.prompts[0], "Allow act?\n  text: a\\u202eb\\rc\n  | Allow list_tables?\n  | "+long+"\nThis affects \\x1b[8mall.\n")
}

func TestEveryDecisionIsAudited(t *testing.T) {
	g := newGated(t, "[profiles.closed]\npermissions.act = 'deny'")
	for _, replies := range [][]string{nil, {"n"}, {"y"}, {"always"}} {
		_, _ = g.call("", `{}`, replies...)
	}
	_, _ = g.call("closed", `{}`)
	if got := g.approvals(); !slices.Equal(got, []string{"no input", "refused", "approved", "always", "denied"}) {
		t.Error(got)
	}
}
