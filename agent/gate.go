package agent

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"scaup/display"
	"scaup/internal/session"
)

// grant is an answer of always. It holds for one tool under one chain of delegating profiles, until the session or the kernel ends.
type grant struct{ profiles, source, tool string }

// grantFor names the agents above a too, so that delegating borrows nothing that was granted to the subagent's profile alone.
func (a *Agent) grantFor(tool Tool) grant {
	g := grant{source: tool.Source, tool: tool.Name}
	for at := a; at != nil; at = at.parent {
		g.profiles += strconv.Quote(at.Profile.Name)
	}
	return g
}

func matches(pattern, name string) bool {
	matched, _ := path.Match(pattern, name)
	return matched
}

// allowedByFlag reports whether --allow names the tool.
func (a *Agent) allowedByFlag(tool Tool) bool {
	return slices.ContainsFunc(a.allow, func(pattern string) bool { return matches(pattern, tool.Name) })
}

// verdict is what the gate will do with a call to tool. A subagent gets the strictest verdict of its own profile and those above it.
func (a *Agent) verdict(tool Tool) Verdict {
	verdict := Allow
	for at := a; at != nil; at = at.parent {
		verdict = verdict.Stricter(at.Profile.Permissions.Verdict(tool.Name, tool.Default))
	}
	if verdict != Ask {
		return verdict
	}
	_, granted := a.always.Load(a.grantFor(tool))
	if granted || a.allowedByFlag(tool) {
		return Allow
	}
	return Ask
}

// admit is the gate. It returns nil if the call may run, and otherwise the reason for the model or a fatal error.
func (t *Turn) admit(ctx context.Context, tool Tool, args json.RawMessage) error {
	a := t.agent
	gated, verdict := tool, a.verdict(tool)
	if tool.Extra != nil && tool.Extra.Needed(args) {
		extra := Tool{Name: tool.Extra.Name, Default: Ask, Handler: tool.Handler}
		if stricter := verdict.Stricter(a.verdict(extra)); stricter != verdict {
			gated, verdict = extra, stricter
		}
	}
	if verdict == Deny {
		t.auditApproval(gated, "denied")
		return fmt.Errorf("the profile does not permit %s. Do without it, or tell the user", gated.Name)
	}
	for at := a; at != nil; at = at.parent {
		if err := runHook(ctx, at.Profile, tool, args); err != nil {
			t.auditApproval(tool, "hook refused")
			return err
		}
	}
	if verdict == Allow {
		return nil
	}
	return t.ask(ctx, gated, args)
}

func (t *Turn) ask(ctx context.Context, tool Tool, args json.RawMessage) error {
	detail, err := tool.Handler.detail(ctx, t, args)
	if err != nil {
		return err
	}
	reply, err := t.live.ask(ctx, t.Out, approvalPrompt(tool, args, detail))
	if errors.Is(err, display.ErrNoInput) {
		t.auditApproval(tool, "no input")
		return Fatal(fmt.Errorf("%s needs approval, and %w.\nPass --allow %[1]s, or set %[1]s = \"allow\" under [profiles.%[3]s.permissions]",
			tool.Name, err, t.agent.Profile.Name))
	}
	if err != nil {
		return Fatal(err)
	}
	switch reply = strings.TrimSpace(reply); strings.ToLower(reply) {
	case "always":
		t.agent.always.Store(t.agent.grantFor(tool), true)
		t.auditApproval(tool, "always")
		return nil
	case "y", "yes":
		t.auditApproval(tool, "approved")
		return nil
	}
	t.auditApproval(tool, "refused")
	return &refusal{reason: reply}
}

// refusal is the user's no. Unlike other errors, its text is the user's own and is not sent as data.
type refusal struct{ reason string }

func (r *refusal) Error() string {
	if r.reason == "" {
		return "The user refused this call."
	}
	return "The user refused this call and said: " + r.reason
}

func (t *Turn) auditApproval(tool Tool, outcome string) {
	t.Session.Audit(session.Event{Kind: "approval", Tool: tool.Name, Outcome: outcome})
}

// approvalPrompt shows every argument whole. Further lines of a value are marked, so that none can pose as the prompt.
func approvalPrompt(tool Tool, args json.RawMessage, detail string) string {
	var values map[string]json.RawMessage
	_ = json.Unmarshal(args, &values) // Repair made it an object.
	var b strings.Builder
	fmt.Fprintf(&b, "Allow %s?\n", tool.Name)
	for _, name := range slices.Sorted(maps.Keys(values)) {
		text := string(values[name])
		if strings.HasPrefix(text, `"`) {
			_ = json.Unmarshal(values[name], &text)
		}
		fmt.Fprintf(&b, "  %s\n", strings.ReplaceAll(Visible(name+": "+text), "\n", "\n  | "))
	}
	if detail != "" {
		b.WriteString(Visible(detail) + "\n")
	}
	return b.String() + "y, always, or a reason to refuse: "
}

// Visible spells out the characters that could hide or reorder text on the screen.
func Visible(text string) string {
	var b strings.Builder
	for _, r := range text {
		if strconv.IsPrint(r) || r == '\n' || r == '\t' {
			b.WriteRune(r)
		} else {
			b.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		}
	}
	return b.String()
}
