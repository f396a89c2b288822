// Package sandbox runs scripts that see a session's work folder and nothing else of the user's.
// Each run gets a fresh sandbox, so the folder is all that lasts from one to the next.
package sandbox

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"strings"
	"sync"
	"time"

	"scaup/internal/profile"
	"scaup/internal/sys/folder"
	"scaup/internal/sys/process"
)

// Places inside the sandbox.
const (
	WorkPath   = "/work"
	SkillsPath = "/skills"
	kitPath    = "/scaup"
)

// engineTimeout bounds a question to an engine, whose daemon may hang.
const engineTimeout = time.Minute

// mount shows a folder of the host inside the sandbox.
type mount struct {
	from, to string
	writable bool
}

// driver is what differs between engines.
type driver interface {
	// launch prepares a command that runs the kit's start script among mounts.
	launch(mounts []mount) (*launch, error)
}

// launch is one run, not yet started.
type launch struct {
	cmd *exec.Cmd
	// check names a limit that the run has passed. It is nil where the engine holds the limits itself.
	check func() error
	// abort ends what killing cmd would leave running. It may be nil.
	abort func()
}

// Engine is a way to isolate a script that has been seen to work on this machine.
type Engine struct {
	// Name is the engine with its image, if it has one.
	Name string
	// Warning is about the settings, and may be empty.
	Warning string

	settings profile.Sandbox
	driver   driver
	warnOnce sync.Once
}

// Finder remembers the engines that it has found. Its zero value is ready, and it is safe for concurrent use.
type Finder struct{ found sync.Map }

// Find returns the engine that settings name, or for auto the first that works. Its error says why none does.
func (f *Finder) Find(ctx context.Context, settings profile.Sandbox) (*Engine, error) {
	if e, ok := f.found.Load(settings); ok {
		return e.(*Engine), nil
	}
	names := []string{settings.Engine}
	if settings.Engine == "auto" {
		names = []string{"bubblewrap", "podman", "docker"}
	}
	var reasons []string
	for _, name := range names {
		e, err := open(ctx, name, settings)
		if err == nil {
			f.found.Store(settings, e)
			return e, nil
		}
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		reasons = append(reasons, name+": "+err.Error())
	}
	return nil, fmt.Errorf("no sandbox engine works, and nothing runs on the host in its place.\n%s", strings.Join(reasons, "\n"))
}

func open(ctx context.Context, name string, settings profile.Sandbox) (e *Engine, err error) {
	if name == "bubblewrap" {
		e, err = openBubblewrap(settings)
	} else {
		e, err = openContainer(ctx, name, settings)
	}
	if err != nil {
		return nil, err
	}
	return e, e.probe(ctx)
}

// probe runs a script, since an engine that is installed may still be forbidden to start one.
func (e *Engine) probe(ctx context.Context) error {
	held, err := folder.Temp("", "probe")
	if err != nil {
		return err
	}
	defer func() { _ = held.Remove() }()
	var output process.Tail
	err = e.run(ctx, Job{Source: ": > written", Stdout: &output}, []mount{{held.Dir, WorkPath, true}}, engineTimeout)
	if err != nil {
		return fmt.Errorf("it does not start: %s", cmp.Or(output.String(), err.Error()))
	}
	return nil
}

// askEngine runs a command of an engine's own, and returns what it printed.
func askEngine(ctx context.Context, program string, args ...string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, engineTimeout)
	defer cancel()
	var stdout bytes.Buffer
	var stderr process.Tail
	cmd := exec.Command(program, args...)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := process.Run(ctx, cmd); err != nil {
		return "", errors.New(cmp.Or(stderr.String(), err.Error()))
	}
	return strings.TrimSpace(stdout.String()), nil
}
