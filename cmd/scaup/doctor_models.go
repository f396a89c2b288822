package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"scaup/display"
	"scaup/internal/llm"
	"scaup/internal/llm/discover"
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
	p, err := config.Profile("")
	if err != nil {
		c.broken("profile", err.Error())
		return
	}
	c.found("profile", fmt.Sprintf("%s (%s: %s)", p.Name, display.Count(int64(len(config.Profiles)), "profile"), strings.Join(config.Names(), ", ")))

	choices, err := p.Choices(ctx)
	if errors.Is(err, profile.ErrNoModel) {
		c.missing("model", err.Error())
	} else if err != nil {
		c.broken("model", err.Error())
	}
	for _, choice := range choices {
		if detail, err := describeModel(ctx, config, choice); err != nil {
			c.broken("model", err.Error())
		} else {
			c.found("model", detail)
		}
	}
}

// describeModel sends no prompt, and contacts no server beyond this machine.
func describeModel(ctx context.Context, config *profile.Config, cfg llm.Config) (string, error) {
	cfg, err := config.WithKey(cfg)
	if err != nil {
		return "", err
	}
	detail := fmt.Sprintf("%s: %s through %s", cfg.Name, cfg.Model, cfg.Provider)
	if !cfg.Local() {
		return detail + ", hosted (not contacted)", nil
	}
	if err := discover.Reach(ctx, cfg); err != nil {
		return "", fmt.Errorf("%s: %w", detail, err)
	}
	return detail + ", on this machine", nil
}
