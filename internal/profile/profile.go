// Package profile reads config.toml and the SCAUP_* variables. A Profile is an agent's whole contract.
package profile

import (
	"cmp"
	"fmt"
	"os"
	"path"
	"slices"
	"strings"

	"scaup/internal/llm"
)

// Profile is one [profiles.NAME] table, with its defaults filled in and its paths made absolute.
type Profile struct {
	Name string `toml:"-"`
	// Config is the file that the profile came from. It gives the home folder and the other profiles.
	Config *Config `toml:"-" json:"-"`

	// Models is the allow list, and its first entry the default. See Choices.
	Models []string `toml:"models"`
	Prompt string   `toml:"prompt"`
	// Files hold business definitions, and are always in context.
	Files []string `toml:"files"`
	// Skills are folders of skills, beside skills/ in the home folder.
	Skills []string `toml:"skills"`
	// MaxToolRounds is zero if it is left to the model's size. See ToolRounds.
	MaxToolRounds int `toml:"max_tool_rounds"`
	// MaxLLMCalls caps the requests that llm() may make in one cell.
	MaxLLMCalls int `toml:"max_llm_calls"`

	Permissions Permissions `toml:"permissions"`
	Hooks       Hooks       `toml:"hooks"`
	// Subagents maps the name that delegate takes to the name of a profile.
	Subagents map[string]string    `toml:"subagents"`
	MCP       map[string]MCPServer `toml:"mcp"`
	Sandbox   Sandbox              `toml:"sandbox"`
	Memory    Memory               `toml:"memory"`
}

// ToolRounds is how many rounds of tool calls a question may take on a model of that size.
func (p *Profile) ToolRounds(size llm.Size) int {
	if size == llm.Large {
		return cmp.Or(p.MaxToolRounds, 30)
	}
	return cmp.Or(p.MaxToolRounds, 10)
}

// Verdict is what the gate does with a call.
type Verdict string

// The verdicts, from the most to the least permissive.
const (
	Allow Verdict = "allow"
	Ask   Verdict = "ask"
	Deny  Verdict = "deny"
)

func (v Verdict) strictness() int { return slices.Index([]Verdict{Allow, Ask, Deny}, v) }

// Stricter returns whichever of v and other permits less.
func (v Verdict) Stricter(other Verdict) Verdict {
	if other.strictness() > v.strictness() {
		return other
	}
	return v
}

// Permissions maps a tool's name, or a pattern such as sandbox_*, to a verdict.
type Permissions map[string]Verdict

// Verdict returns the entry with the tool's exact name, or else the strictest of the longest
// patterns that match it, or else fallback.
func (p Permissions) Verdict(tool string, fallback Verdict) Verdict {
	if verdict, ok := p[tool]; ok {
		return verdict
	}
	verdict, longest := fallback, 0
	for pattern, v := range p {
		switch matched, _ := path.Match(pattern, tool); {
		case matched && len(pattern) > longest:
			verdict, longest = v, len(pattern)
		case matched && len(pattern) == longest:
			verdict = verdict.Stricter(v)
		}
	}
	return verdict
}

// Hooks are commands, each a program and its arguments. They run in the home folder.
type Hooks struct {
	// BeforeTool gets each call as JSON on stdin, and refuses it with a non-zero exit.
	BeforeTool []string `toml:"before_tool"`
}

// MCPServer is either a command, which runs in the home folder, or a URL.
type MCPServer struct {
	Command []string `toml:"command"`
	URL     string   `toml:"url"`
	// Env and Headers may name variables as ${NAME}: pass them through Config.Expand when connecting.
	Env                   map[string]string `toml:"env"`
	Headers               map[string]string `toml:"headers"`
	TimeoutSeconds        float64           `toml:"timeout_seconds"`
	StartupTimeoutSeconds float64           `toml:"startup_timeout_seconds"`
}

// Expand replaces each $NAME or ${NAME} in the values with that variable, and $$ with $.
func (c *Config) Expand(values map[string]string) (expanded map[string]string, err error) {
	expanded = make(map[string]string, len(values))
	for key, value := range values {
		expanded[key] = os.Expand(value, func(name string) string {
			if name == "$" {
				return name
			}
			if c.Getenv(name) == "" {
				err = fmt.Errorf("%s needs the environment variable %s, which is not set", key, name)
			}
			return c.Getenv(name)
		})
	}
	return expanded, err
}

// Secrets returns the variables that Expand would put into the values, other than paths and the like.
func (c *Config) Secrets(values ...map[string]string) []string {
	const shortest = 8
	var secrets []string
	for _, group := range values {
		for _, value := range group {
			os.Expand(value, func(name string) string {
				if secret := c.Getenv(name); len(secret) >= shortest && !strings.HasPrefix(secret, "/") {
					secrets = append(secrets, secret)
				}
				return ""
			})
		}
	}
	slices.Sort(secrets)
	return secrets
}

// Sandbox holds the settings of the sandbox_* tools.
type Sandbox struct {
	Enabled bool `toml:"enabled"`
	// Engine is auto, bubblewrap, podman or docker.
	Engine         string  `toml:"engine"`
	Image          string  `toml:"image"`
	Network        bool    `toml:"network"`
	TimeoutSeconds float64 `toml:"timeout_seconds"`
	// CPULimit counts cores.
	CPULimit       Number `toml:"cpu_limit"`
	MemoryLimit    Size   `toml:"memory_limit"`
	MaxProcesses   int    `toml:"max_processes"`
	MaxOutputBytes Size   `toml:"max_output_bytes"`
}

// Memory holds the settings of what the agent remembers.
type Memory struct {
	// Extract turns the extraction of facts after an answer on or off. See Extracts.
	Extract *bool `toml:"extract"`
	// MaxTokens is the most that memory may take of a request.
	MaxTokens int `toml:"max_tokens"`
}

// Extracts says whether to extract facts after an answer. By default a local model does not,
// because a side call would evict the conversation from its server's prompt cache.
func (m Memory) Extracts(localModel bool) bool {
	if m.Extract != nil {
		return *m.Extract
	}
	return !localModel
}
