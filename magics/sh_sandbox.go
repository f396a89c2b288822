package magics

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"scaup/internal/data/load"
	"scaup/internal/sandbox"
)

// runInSandbox exports the tables that the flags name, runs the script, and loads the files that they name.
func (c *Call) runInSandbox(ctx context.Context, variables []string) error {
	a, err := c.agent()
	if err != nil {
		return err
	}
	box, err := a.Sandbox(ctx)
	if err != nil {
		return err
	}
	for _, file := range c.Flags("export") {
		table, _, _ := strings.Cut(filepath.Base(file), ".")
		relation, err := c.relation(ctx, table)
		if err == nil {
			_, err = box.Export(ctx, "FROM "+relation, file)
		}
		if err != nil {
			return fmt.Errorf("--export %s: %w", file, err)
		}
	}
	if err := a.RunScript(ctx, box, sandbox.Job{Source: c.Body, Env: variables}, c.Out); err != nil {
		return err
	}
	for _, file := range c.Flags("load") {
		report, err := box.Load(ctx, file, load.Options{})
		if err == nil {
			err = c.showLoad(ctx, report)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
