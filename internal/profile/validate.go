package profile

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path"
	"reflect"
	"slices"
	"strings"

	"scaup/internal/llm"
	"scaup/internal/text/suggest"
)

func (c *Config) validate() error {
	if c.Profiles[c.Default] == nil {
		return fmt.Errorf("profile: there is no [profiles.%s].%s", c.Default, suggest.Hint(c.Default, c.Names()))
	}
	return cmp.Or(
		checkEach("models", c.Models, validateModel),
		checkEach("profiles", c.Profiles, (*Profile).validate),
	)
}

// checkEach checks the entries of a table in a fixed order, and names the first bad one.
func checkEach[T any](table string, entries map[string]T, check func(T) error) error {
	for _, name := range slices.Sorted(maps.Keys(entries)) {
		if err := check(entries[name]); err != nil {
			return fmt.Errorf("%s.%s: %w", table, name, err)
		}
	}
	return nil
}

func validateModel(m llm.Config) error {
	if strings.Trim(m.APIKeyEnv, "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_") != "" && !isShortName(m.APIKeyEnv) {
		return errors.New("api_key_env must be the name of an environment variable, not the key itself")
	}
	return cmp.Or(checkNumbers(m), m.Validate())
}

// isShortName tells a lower-case variable name from a pasted key, which later errors would repeat.
func isShortName(text string) bool {
	return len(text) < 24 && !strings.ContainsAny(text, "-$ ")
}

func (p *Profile) validate() error {
	c := p.Config
	for _, name := range p.Models {
		if _, ok := c.Models[name]; !ok {
			return fmt.Errorf("models lists %q, but there is no [models.%s].%s",
				name, name, suggest.Hint(name, slices.Sorted(maps.Keys(c.Models))))
		}
	}
	if !slices.Contains([]string{"auto", "bubblewrap", "podman", "docker"}, p.Sandbox.Engine) {
		return fmt.Errorf("sandbox.engine %q is not one of auto, bubblewrap, podman and docker", p.Sandbox.Engine)
	}
	return cmp.Or(
		checkNumbers(*p), checkNumbers(p.Sandbox), checkNumbers(p.Memory),
		p.Permissions.validate(),
		checkEach("mcp", p.MCP, MCPServer.validate),
		checkEach("subagents", p.Subagents, func(name string) error {
			if c.Profiles[name] == nil {
				return fmt.Errorf("there is no [profiles.%s].%s", name, suggest.Hint(name, c.Names()))
			}
			return nil
		}),
	)
}

func (p Permissions) validate() error {
	for _, pattern := range slices.Sorted(maps.Keys(p)) {
		if _, err := path.Match(pattern, ""); err != nil {
			return fmt.Errorf("permissions: %q is not a tool's name or a pattern such as \"sandbox_*\"", pattern)
		}
		if p[pattern].strictness() < 0 {
			return fmt.Errorf("permissions.%s: %q is not one of allow, ask and deny", pattern, p[pattern])
		}
	}
	return nil
}

func (s MCPServer) validate() error {
	switch {
	case (len(s.Command) == 0) == (s.URL == ""):
		return errors.New("give either command or url")
	case s.URL == "" && len(s.Headers) > 0:
		return errors.New("headers go with url; a command takes env")
	case s.URL == "":
		return checkNumbers(s)
	case len(s.Env) > 0:
		return errors.New("env goes with command; a url takes headers")
	}
	return cmp.Or(checkNumbers(s), llm.CheckURL("url", s.URL))
}

// maxSetting keeps a count of seconds within what a time.Duration holds.
const maxSetting = 1e9

// checkNumbers holds every number in a table to the range that counts and timeouts share.
func checkNumbers(table any) error {
	for field, value := range reflect.ValueOf(table).Fields() {
		value = reflect.Indirect(value)
		if value.CanInt() && value.Int() < 0 || value.CanFloat() && !(value.Float() >= 0 && value.Float() <= maxSetting) {
			return fmt.Errorf("%s = %v is out of range", field.Tag.Get("toml"), value)
		}
	}
	return nil
}
