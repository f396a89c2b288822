package main

import (
	"context"
	"fmt"
	"strings"

	"scaup/internal/sandbox"
)

func checkSandbox(ctx context.Context, c *checkup) {
	config, err := loadConfig()
	if err != nil {
		return // checkModels has said why.
	}
	p, err := config.Profile(c.flags.Profile)
	if err != nil {
		return
	}
	if !p.Sandbox.Enabled {
		c.missing("sandbox", fmt.Sprintf("It is off for models. Set enabled = true under [profiles.%s.sandbox] to let them run Python.", p.Name))
		return
	}
	engine, err := new(sandbox.Finder).Find(ctx, p.Sandbox)
	if err != nil {
		c.broken("sandbox", err.Error())
		return
	}
	c.found("sandbox", strings.TrimSpace(engine.Describe()+"\n"+engine.Warning))
}
