package profile

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"scaup/internal/llm"
	"scaup/internal/sys/folder"
	"scaup/internal/sys/textfile"
	"scaup/internal/text/suggest"
)

// defaultName is the profile that exists even if the config does not define it.
const defaultName = "default"

// Config is config.toml together with the environment that it is read in.
type Config struct {
	Home   string              `toml:"-"`
	Getenv func(string) string `toml:"-"`

	// Default names the profile to use where none is asked for. SCAUP_PROFILE overrides it.
	Default  string                `toml:"profile"`
	LogLevel slog.Level            `toml:"log_level"`
	Models   map[string]llm.Config `toml:"models"`
	Profiles map[string]*Profile   `toml:"profiles"`
}

// Home is the absolute path of SCAUP_HOME, or of scaup/ in the user's config folder. It may not exist yet.
func Home() (string, error) {
	if home := os.Getenv("SCAUP_HOME"); home != "" {
		return filepath.Abs(folder.ExpandTilde(home, os.Getenv))
	}
	dir, err := os.UserConfigDir()
	if err != nil {
		return "", fmt.Errorf("set SCAUP_HOME, as there is no config folder: %w", err)
	}
	return filepath.Join(dir, "scaup"), nil
}

// Load reads and checks config.toml in home; a missing file is an empty one. It keeps nothing and
// is cheap, so call it for each use, and edits take effect at once. getenv is os.Getenv outside tests.
func Load(home string, getenv func(string) string) (*Config, error) {
	c := &Config{Home: home, Getenv: getenv}
	text, err := textfile.Read(c.Path())
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	if err := decode(text, c); err != nil {
		return nil, fmt.Errorf("%s, %w", c.Path(), err)
	}
	c.fillDefaults()
	if err := c.validate(); err != nil {
		return nil, fmt.Errorf("%s, %w", c.Path(), err)
	}
	return c, nil
}

// Path is where the config file is, or would be.
func (c *Config) Path() string { return filepath.Join(c.Home, "config.toml") }

// Names lists the profiles in alphabetical order.
func (c *Config) Names() []string { return slices.Sorted(maps.Keys(c.Profiles)) }

// Profile returns the named profile, or the default one for "".
func (c *Config) Profile(name string) (*Profile, error) {
	name = cmp.Or(name, c.Getenv("SCAUP_PROFILE"), c.Default)
	if p, ok := c.Profiles[name]; ok {
		return p, nil
	}
	return nil, fmt.Errorf("there is no profile %q in %s.%s\nProfiles: %s",
		name, c.Path(), suggest.Hint(name, c.Names()), strings.Join(c.Names(), ", "))
}

func (c *Config) fillDefaults() {
	c.Default = cmp.Or(c.Default, defaultName)
	for name, m := range c.Models {
		m.Name, m.Provider = name, cmp.Or(m.Provider, llm.OpenAI)
		c.Models[name] = m
	}
	if len(c.Profiles) == 0 {
		c.Profiles = map[string]*Profile{}
		if len(c.Models) == 1 {
			// A file with one model and no profile can mean nothing else.
			c.Profiles[defaultName] = &Profile{Models: slices.Collect(maps.Keys(c.Models))}
		}
	}
	if c.Profiles[defaultName] == nil {
		c.Profiles[defaultName] = &Profile{}
	}
	for name, p := range c.Profiles {
		p.Name, p.Config = name, c
		p.fillDefaults()
		p.resolvePaths()
	}
}

func (p *Profile) fillDefaults() {
	p.MaxLLMCalls = cmp.Or(p.MaxLLMCalls, 500)
	p.Memory.MaxTokens = cmp.Or(p.Memory.MaxTokens, 1000)
	for name, server := range p.MCP {
		server.TimeoutSeconds = cmp.Or(server.TimeoutSeconds, 60)
		server.StartupTimeoutSeconds = cmp.Or(server.StartupTimeoutSeconds, 30)
		p.MCP[name] = server
	}
	s := &p.Sandbox
	s.Engine = cmp.Or(s.Engine, "auto")
	s.TimeoutSeconds = cmp.Or(s.TimeoutSeconds, 60)
	s.CPULimit = cmp.Or(s.CPULimit, 2)
	s.MemoryLimit = cmp.Or(s.MemoryLimit, 2<<30)
	s.MaxProcesses = cmp.Or(s.MaxProcesses, 256)
	s.MaxOutputBytes = cmp.Or(s.MaxOutputBytes, 8<<20)
}

// resolvePaths anchors paths at the home folder, so that nothing in a notebook's folder is picked up.
func (p *Profile) resolvePaths() {
	for _, paths := range [][]string{p.Files, p.Skills} {
		for i := range paths {
			paths[i] = p.Config.resolve(paths[i])
		}
	}
	commands := [][]string{p.Hooks.BeforeTool}
	for _, server := range p.MCP {
		commands = append(commands, server.Command)
	}
	for _, command := range commands {
		// A bare name is looked up on PATH.
		if len(command) > 0 && filepath.Base(command[0]) != command[0] {
			command[0] = p.Config.resolve(command[0])
		}
	}
}

func (c *Config) resolve(path string) string {
	if path = folder.ExpandTilde(path, c.Getenv); filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(c.Home, path)
}
