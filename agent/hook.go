package agent

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os/exec"
	"time"

	"scaup/internal/profile"
	"scaup/internal/sys/process"
)

const hookTimeout = 30 * time.Second

// hookInput is what a before_tool hook reads on stdin.
type hookInput struct {
	Version   int             `json:"version"`
	Tool      string          `json:"tool"`
	Source    string          `json:"source"`
	Profile   string          `json:"profile"`
	Arguments json.RawMessage `json:"arguments"`
}

// runHook asks the profile's before_tool hook about a call. A hook that gives no answer lets nothing through.
func runHook(ctx context.Context, p *profile.Profile, tool Tool, args json.RawMessage) error {
	argv := p.Hooks.BeforeTool
	if len(argv) == 0 {
		return nil
	}
	limited, cancel := context.WithTimeout(ctx, hookTimeout)
	defer cancel()
	cmd := exec.Command(argv[0], argv[1:]...)
	input := compactJSON(hookInput{Version: 1, Tool: tool.Name, Source: tool.Source, Profile: p.Name, Arguments: args})
	var output process.Tail
	cmd.Dir, cmd.Stdin, cmd.Stdout, cmd.Stderr = p.Config.Home, bytes.NewReader(append(input, '\n')), &output, &output

	var exit *exec.ExitError
	switch err := process.Run(limited, cmd); {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		return ctx.Err()
	case limited.Err() != nil:
		return Fatal(fmt.Errorf("the before_tool hook %s gave no answer in %s, so %s was not run", argv[0], hookTimeout, tool.Name))
	case errors.As(err, &exit):
		return fmt.Errorf("the before_tool hook refused this call: %s", cmp.Or(output.String(), exit.Error()))
	default:
		return Fatal(fmt.Errorf("the before_tool hook did not start, so %s was not run: %w\nCheck [profiles.%s.hooks] in %s",
			tool.Name, err, p.Name, p.Config.Path()))
	}
}
