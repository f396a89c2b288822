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
// the model that SCAUP_MODEL names, at SCAUP_BASE_URL or at its vendor; failing that, those running on this machine.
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
	case c.Getenv("SCAUP_BASE_URL") != "":
		cfg, err := c.endpoint(ctx, variables{url: "SCAUP_BASE_URL", model: "SCAUP_MODEL", key: "SCAUP_API_KEY"})
		if err != nil {
			return nil, err
		}
		return []llm.Config{cfg}, nil
	case c.Getenv("SCAUP_MODEL") != "":
		cfg, err := c.vendorModel(strings.TrimSpace(c.Getenv("SCAUP_MODEL")))
		if err != nil {
			return nil, fmt.Errorf("SCAUP_MODEL: %w", err)
		}
		return []llm.Config{cfg}, nil
	default:
		return p.discover(ctx)
	}
}

// ChoicesWith is Choices, together with the vendor's model that has been chosen, if one has.
func (p *Profile) ChoicesWith(ctx context.Context, chosen string) ([]llm.Config, error) {
	choices, err := p.Choices(ctx)
	if !p.reachesVendor(chosen) || slices.ContainsFunc(choices, func(choice llm.Config) bool { return choice.Name == chosen }) {
		return choices, err
	}
	cfg, err := p.Config.vendorModel(chosen)
	return append(choices, cfg), err
}

func (p *Profile) reachesVendor(name string) bool {
	_, _, ok := vendorOf(name)
	return ok && p.namesVendors()
}

// namesVendors is true if VENDOR/NAME may be used. A list of models or SCAUP_BASE_URL says where data may go, and rules that out.
func (p *Profile) namesVendors() bool {
	return len(p.Models) == 0 && p.Config.Getenv("SCAUP_BASE_URL") == ""
}

// Model returns the named one of Choices, the default for "", or a vendor's for VENDOR/NAME, with its key filled in.
func (p *Profile) Model(ctx context.Context, name string) (llm.Config, error) {
	if p.reachesVendor(name) {
		cfg, err := p.Config.vendorModel(name)
		if err != nil {
			return cfg, err
		}
		return p.Config.WithKey(cfg)
	}
	choices, err := p.Choices(ctx)
	if errors.Is(err, ErrNoModel) && name != "" {
		err = fmt.Errorf("%q names no hosted model (the vendor is %s, before a slash), and %w", name, vendorNames(), err)
	}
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
	return llm.Config{}, fmt.Errorf("profile %s does not allow the model %q.%s\nAllowed: %s",
		p.Name, name, p.howToAllow(name, names), strings.Join(names, ", "))
}

func (p *Profile) howToAllow(name string, allowed []string) string {
	_, defined := p.Config.Models[name]
	switch _, _, atVendor := vendorOf(name); {
	case defined:
		return fmt.Sprintf(" To allow it, add it to models under [profiles.%s] in %s.", p.Name, p.Config.Path())
	case atVendor && len(p.Models) > 0:
		return fmt.Sprintf(" To allow it, define it in %s and add it to models under [profiles.%s].", p.Config.Path(), p.Name)
	case atVendor:
		return " SCAUP_BASE_URL names the one server to use; unset it to reach a vendor."
	case p.namesVendors():
		return suggest.Hint(name, allowed) + " Name a hosted model as VENDOR/NAME, where the vendor is " + vendorNames() + "."
	default:
		return suggest.Hint(name, allowed)
	}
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
	return fmt.Errorf("%w: %s. SQL works without one. To get one, either\n%s"+
		"- install Ollama (https://ollama.com) and run: ollama pull %s\n"+
		"- set SCAUP_BASE_URL and SCAUP_MODEL (and SCAUP_API_KEY) to any OpenAI-compatible server, or\n"+
		"- %s\nOutside a notebook, set SCAUP_MODEL in place of %%model. To try the model, run: scaup doctor --ask",
		ErrNoModel, why, p.Config.vendorAdvice(), llm.SuggestedOllamaModel, last)
}
