package agent

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"scaup/internal/llm"
	"scaup/internal/profile"
	"scaup/internal/text/suggest"
)

// smallWindow is the size of context below which only core tools are offered.
const smallWindow = 8192

// toolbox is the tools of one turn, with what went wrong in gathering them.
type toolbox struct {
	tools    []Tool
	problems []error
}

// newToolbox keeps the first tool of each name, so that no script or server takes over a built-in tool's verdict.
func newToolbox(tools []Tool, problems []error) toolbox {
	box := toolbox{problems: problems}
	for _, tool := range tools {
		tool.Source, tool.Default = cmp.Or(tool.Source, "built-in"), cmp.Or(tool.Default, Ask)
		if first, taken := box.find(tool.Name); taken {
			box.problems = append(box.problems, fmt.Errorf("the tool %s from %s was skipped: %s has one of that name", tool.Name, tool.Source, first.Source))
			continue
		}
		box.tools = append(box.tools, tool)
	}
	return box
}

func (box toolbox) names() []string {
	names := make([]string, len(box.tools))
	for i, tool := range box.tools {
		names[i] = tool.Name
	}
	return names
}

// find forgives the ways in which models misspell a name: case, hyphens and a namespace.
func (box toolbox) find(name string) (Tool, bool) {
	loose := strings.ReplaceAll(strings.TrimPrefix(strings.TrimSpace(name), "functions."), "-", "_")
	for _, same := range []func(Tool) bool{
		func(t Tool) bool { return t.Name == name },
		func(t Tool) bool { return strings.EqualFold(t.Name, loose) },
	} {
		if i := slices.IndexFunc(box.tools, same); i >= 0 {
			return box.tools[i], true
		}
	}
	return Tool{}, false
}

func (box toolbox) has(name string) bool {
	_, ok := box.find(name)
	return ok
}

// permissions lists the names that a profile or --allow can grant.
func (box toolbox) permissions() []string {
	names := box.names()
	for _, tool := range box.tools {
		if tool.Extra != nil {
			names = append(names, tool.Extra.Name)
		}
	}
	return names
}

func (box toolbox) checkAllowed(patterns []string) error {
	names := box.permissions()
	for _, pattern := range patterns {
		if !slices.ContainsFunc(names, func(name string) bool { return matches(pattern, name) }) {
			// A source that failed may be why.
			unknown := fmt.Errorf("--allow %s matches no tool.%s %%tools lists them", pattern, suggest.Hint(pattern, names))
			return errors.Join(unknown, errors.Join(box.problems...))
		}
	}
	return nil
}

// checkPermissions reports a misspelt name, whose deny would hold nothing back. Other unknown names may
// belong to a source that is off at present.
func (box *toolbox) checkPermissions(p *profile.Profile) {
	names := box.permissions()
	for _, key := range slices.Sorted(maps.Keys(p.Permissions)) {
		if slices.ContainsFunc(names, func(name string) bool { return matches(key, name) }) {
			continue
		}
		if hint := suggest.Hint(key, names); hint != "" {
			box.problems = append(box.problems, fmt.Errorf("profile %s has a permission for %s, which is no tool.%s", p.Name, key, hint))
		}
	}
}

// offer returns the tools that the model is told of: core ones always, and others while they take
// less than a third of the window.
func (box toolbox) offer(t *Turn) []llm.ToolSpec {
	var specs []llm.ToolSpec
	room, limited := 0, t.Model != nil
	if limited && t.Model.Info().ContextTokens >= smallWindow {
		room = inputTokens(t.Model.Info()) / 3
	}
	for _, core := range []bool{true, false} {
		for _, tool := range box.tools {
			if tool.Core != core || !t.suits(tool) {
				continue
			}
			spec := llm.ToolSpec{Name: tool.Name, Description: tool.Description, Schema: tool.Handler.Schema()}
			if cost := toolTokens(spec); core || !limited || cost <= room {
				room -= cost
				specs = append(specs, spec)
			}
		}
	}
	return specs
}

// suits is true if the model should hear of the tool, room allowing.
func (t *Turn) suits(tool Tool) bool {
	a, size := t.agent, llm.Medium
	if t.Model != nil {
		size = t.Model.Info().Size
	}
	switch {
	case a.verdict(tool) == Deny, tool.Available != nil && !tool.Available(t):
		return false
	case size == llm.Large:
		return true
	case size == llm.Small && tool.Advanced && a.Profile.Permissions.Verdict(tool.Name, Deny) == Deny && !a.allowedByFlag(tool):
		return false
	default:
		return tool.Offered == nil || tool.Offered(t)
	}
}

func offers(specs []llm.ToolSpec, name string) bool {
	return slices.ContainsFunc(specs, func(s llm.ToolSpec) bool { return s.Name == name })
}
