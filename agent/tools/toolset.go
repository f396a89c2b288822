// Package tools holds the agent's tools, a file for each family.
package tools

import (
	"context"
	"errors"
	"slices"

	"scaup/agent"
	"scaup/agent/tools/internal/mcpclient"
	"scaup/internal/profile/skill"
)

// builtIn is in the order in which models are told of them. Where a window is tight, the last go first.
func builtIn(skills skill.Set) []agent.Tool {
	// The bundled skills are too long for a small model, but the user's own are there to be used.
	skillTool := useSkill
	skillTool.Advanced = !slices.ContainsFunc(skills, func(s skill.Skill) bool { return s.Dir != "" })
	return []agent.Tool{
		querySQL,
		queryRemote,
		findValues,
		listTables,
		loadData,
		createChart,
		describeData,
		promoteFinding,
		advanced(resolveDate),
		saveQuery,
		advanced(createReport),
		rememberFact,
		listObjects,
		getObject,
		grepText,
		getText,
		skillTool,
		delegate,
		advanced(askUser),
		advanced(proposeCell),
		advanced(analyzeData),
		analyzeText,
		registerObject,
		advanced(resetAnalysis),
	}
}

func advanced(tool agent.Tool) agent.Tool {
	tool.Advanced = true
	return tool
}

// source supplies tools that depend on the profile or the machine. It keeps what is slow to make, such as
// a server's process, from one question to the next.
type source interface {
	agent.Toolset
	Close() error
}

// Set is every source of tools. It starts nothing until it is asked for them.
type Set struct{ sources []source }

// New returns the tools of one kernel or command. The caller closes it.
func New() *Set {
	return &Set{sources: []source{sandboxTools{}, &mcpServers{started: map[[2]string]*mcpclient.Server{}}, scripts{}}}
}

// Analysis returns the built-in tools alone, which start no program.
func Analysis() *Set { return &Set{} }

// Tools implements agent.Toolset.
func (s *Set) Tools(ctx context.Context, t *agent.Turn) (tools []agent.Tool, problems []error) {
	tools = builtIn(t.Skills)
	for _, source := range s.sources {
		more, moreProblems := source.Tools(ctx, t)
		tools, problems = append(tools, more...), append(problems, moreProblems...)
	}
	return tools, problems
}

// Close stops whatever the sources have started.
func (s *Set) Close() (err error) {
	for _, source := range s.sources {
		err = errors.Join(err, source.Close())
	}
	return err
}
