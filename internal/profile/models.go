package profile

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"scaup/internal/llm"
	"scaup/internal/llm/discover"
	"scaup/internal/text/suggest"
)

// ErrNoModel means that the profile lists no model, the environment names none and none is running.
var ErrNoModel = errors.New("no language model was found")

// Choices lists the models that the profile may use, the default first: its own list; failing that,
// the model that SCAUP_BASE_URL and SCAUP_MODEL name; failing that, those running on this machine.
// The list is never empty, and holds no keys.
func (p *Profile) Choices(ctx context.Context) ([]llm.Config, error) {
	c := p.Config
	switch {
	case len(p.Models) > 0:
		choices := make([]llm.Config, len(p.Models))
		for i, name := range p.Models {
			choices[i] = c.Models[name]
		}
		return choices, nil
	case c.Getenv("SCAUP_BASE_URL") != "" || c.Getenv("SCAUP_MODEL") != "":
		cfg, err := c.endpoint(ctx, variables{url: "SCAUP_BASE_URL", model: "SCAUP_MODEL", key: "SCAUP_API_KEY"})
		if err != nil {
			return nil, err
		}
		return []llm.Config{cfg}, nil
	default:
		return p.discover(ctx)
	}
}

// Model returns the named one of Choices, or the default for "", with its key filled in.
func (p *Profile) Model(ctx context.Context, name string) (llm.Config, error) {
	choices, err := p.Choices(ctx)
	if err != nil {
		return llm.Config{}, err
	}
	names := make([]string, len(choices))
	for i, choice := range choices {
		if name == "" || name == choice.Name {
			return p.Config.WithKey(choice)
		}
		names[i] = choice.Name
	}
	hint := suggest.Hint(name, names)
	if _, defined := p.Config.Models[name]; defined {
		hint = fmt.Sprintf(" To allow it, add it to models under [profiles.%s] in %s.", p.Name, p.Config.Path())
	}
	return llm.Config{}, fmt.Errorf("profile %s does not allow the model %q.%s\nAllowed: %s",
		p.Name, name, hint, strings.Join(names, ", "))
}

// WithKey fills in the key that cfg names. No other variable is ever sent to a model's server.
func (c *Config) WithKey(cfg llm.Config) (llm.Config, error) {
	if cfg.APIKeyEnv == "" {
		return cfg, nil
	}
	if cfg.APIKey = strings.TrimSpace(c.Getenv(cfg.APIKeyEnv)); cfg.APIKey == "" {
		return cfg, fmt.Errorf("model %s takes its key from %s, which is not set.\nSet it before you start Jupyter or scaup",
			cfg.Name, cfg.APIKeyEnv)
	}
	return cfg, nil
}

func (p *Profile) discover(ctx context.Context) ([]llm.Config, error) {
	setting := cmp.Or(p.Config.Getenv("SCAUP_DISCOVER"), discover.DefaultAddresses)
	if setting == "off" {
		return nil, p.noModel("SCAUP_DISCOVER is off")
	}
	addresses := strings.Fields(strings.ReplaceAll(setting, ",", " "))
	for _, address := range addresses {
		if err := llm.CheckURL("each address in SCAUP_DISCOVER", address); err != nil {
			return nil, err
		}
	}
	found := discover.Local(ctx, addresses)
	if len(found) == 0 {
		return nil, cmp.Or(ctx.Err(), p.noModel("no Ollama, LM Studio or llama-server has a local one at "+strings.Join(addresses, ", ")))
	}
	return found, nil
}

func (p *Profile) noModel(why string) error {
	last := "add a model to " + p.Config.Path()
	if defined := slices.Sorted(maps.Keys(p.Config.Models)); len(defined) > 0 {
		last = fmt.Sprintf("add models = [%q] under [profiles.%s] in %s", defined[0], p.Name, p.Config.Path())
	}
	return fmt.Errorf("%w: %s. SQL works without one. To get one, either\n"+
		"- install Ollama (https://ollama.com) and run: ollama pull qwen3:4b-instruct\n"+
		"- set SCAUP_BASE_URL and SCAUP_MODEL (and SCAUP_API_KEY) to any OpenAI-compatible server, or\n"+
		"- %s", ErrNoModel, why, last)
}
