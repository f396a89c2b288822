package tools

import (
	"cmp"
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"

	"scaup/agent"
	"scaup/agent/tools/internal/script"
)

// scripts is the source of the user's script tools, and of the bundled file tools that they may replace.
type scripts struct{}

func (scripts) Close() error { return nil }

func (scripts) Tools(_ context.Context, t *agent.Turn) (tools []agent.Tool, problems []error) {
	found, problems := script.Find(scriptDir(t))
	for _, s := range found {
		tools = append(tools, scriptTool(s))
	}
	for _, bundled := range fileTools() {
		if !slices.ContainsFunc(found, func(s script.Script) bool { return s.Name == bundled.Name }) {
			tools = append(tools, bundled)
		}
	}
	return tools, problems
}

func scriptDir(t *agent.Turn) string { return filepath.Join(t.Profile.Config.Home, "tools") }

func hasScripts(t *agent.Turn) bool {
	entries, _ := os.ReadDir(scriptDir(t))
	return len(entries) > 0
}

func scriptTool(s script.Script) agent.Tool {
	verdict := agent.Ask
	if s.ReadOnly {
		verdict = agent.Allow
	}
	return agent.Tool{
		Name: s.Name, Description: s.Description, Source: "script " + filepath.Base(s.Path), Default: verdict, Parallel: s.ReadOnly,
		Handler: agent.Raw(s.Schema(), func(ctx context.Context, t *agent.Turn, args json.RawMessage) (agent.Result, error) {
			workDir, err := t.Session.WorkDir()
			if err != nil {
				return agent.Result{}, err
			}
			output, err := s.Run(ctx, args, t.Dir, workDir)
			return agent.Result{Text: cmp.Or(output, "It printed nothing.")}, err
		}),
	}
}
