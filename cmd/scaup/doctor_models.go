package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"scaup/agent"
	"scaup/display"
	"scaup/internal/llm"
	"scaup/internal/llm/discover"
	"scaup/internal/llm/providers"
	"scaup/internal/profile"
)

func checkModels(ctx context.Context, c *checkup) {
	config, err := loadConfig()
	if err != nil {
		c.broken("config", err.Error())
		return
	}
	if _, err := os.Stat(config.Path()); err == nil {
		c.found("config", config.Path())
	} else {
		c.missing("config", config.Path()+" does not exist, so the defaults apply.")
	}
	p, err := config.Profile(c.flags.Profile)
	if err != nil {
		c.broken("profile", err.Error())
		return
	}
	c.found("profile", fmt.Sprintf("%s (%s: %s)", p.Name, display.Count(int64(len(config.Profiles)), "profile"), strings.Join(config.Names(), ", ")))

	choices, err := p.ChoicesWith(ctx, c.flags.Model)
	if errors.Is(err, profile.ErrNoModel) && !c.flags.Ask {
		c.missing("model", err.Error())
	} else if err != nil {
		c.broken("model", err.Error())
		return
	}
	for _, choice := range choices {
		if detail, err := describeModel(ctx, config, choice); err != nil {
			c.broken("model", err.Error())
		} else {
			c.found("model", detail)
		}
	}
	if !c.flags.Ask {
		return
	}
	if detail, err := askModel(ctx, p, c.flags.Model); err != nil {
		c.broken("tool loop", err.Error())
	} else {
		c.found("tool loop", detail)
	}
}

func askModel(ctx context.Context, p *profile.Profile, name string) (string, error) {
	cfg, err := p.Model(ctx, name)
	if err != nil {
		return "", err
	}
	model, err := providers.Open(ctx, cfg)
	if err != nil {
		return "", err
	}
	began := time.Now()
	if err := agent.Probe(ctx, model); err != nil {
		return "", err
	}
	info := model.Info()
	return fmt.Sprintf("%s called a tool and answered from its result in %.1f s.\nIt counts as a %s model, with a window of %s tokens.",
		info.Name, time.Since(began).Seconds(), info.Size, display.Thousands(int64(info.ContextTokens))), nil
}

// describeModel sends no prompt, and contacts no server beyond this machine.
func describeModel(ctx context.Context, config *profile.Config, cfg llm.Config) (string, error) {
	cfg, err := config.WithKey(cfg)
	if err != nil {
		return "", err
	}
	detail := fmt.Sprintf("%s: %s through %s", cfg.Name, cfg.Model, cfg.Provider)
	if !cfg.Local() {
		return detail + ", hosted (only --ask contacts it)", nil
	}
	if err := discover.Reach(ctx, cfg); err != nil {
		return "", fmt.Errorf("%s: %w", detail, err)
	}
	return detail + ", on this machine", nil
}
