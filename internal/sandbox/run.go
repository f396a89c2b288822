package sandbox

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"runtime"
	"time"

	"scaup/internal/sys/folder"
	"scaup/internal/sys/process"
)

const checkEvery = 100 * time.Millisecond

// Job is one script.
type Job struct {
	// Source is bash, unless Python is set.
	Source string
	Python bool
	// Env holds NAME=VALUE pairs. The script gets nothing of the host's environment.
	Env []string
	// Commands are put on the script's PATH, by name.
	Commands map[string]Command
	// A nil Stderr goes to Stdout.
	Stdout, Stderr io.Writer
}

// ScriptError is a failure of the script itself, which another script might avoid.
type ScriptError struct{ message string }

func (e *ScriptError) Error() string { return e.message }

func overLimit(what, setting string) error {
	return &ScriptError{fmt.Sprintf("the script was stopped: %s. The limit is %s, in the profile's sandbox settings", what, setting)}
}

func (e *Engine) run(ctx context.Context, job Job, mounts []mount, timeout time.Duration) error {
	held, err := folder.Temp("", "run")
	if err != nil {
		return err
	}
	defer func() { _ = held.Remove() }()
	kit, err := e.writeKit(held.Dir, job)
	if err != nil {
		return err
	}
	commands, err := serve(ctx, kit, job.Commands)
	if err != nil {
		return err
	}
	defer commands.close()
	l, err := e.driver.launch(append(mounts, mount{from: kit, to: kitPath}))
	if err != nil {
		return err
	}
	limit := int(e.settings.MaxOutputBytes)
	l.cmd.Stdout = process.Cap(job.Stdout, limit)
	if l.cmd.Stderr = l.cmd.Stdout; job.Stderr != nil {
		l.cmd.Stderr = process.Cap(job.Stderr, limit)
	}
	return l.supervise(ctx, timeout, commands.waitsForModel)
}

// supervise runs the command until it ends, ctx does, or it passes a limit. Time does not count while paused is true.
func (l *launch) supervise(ctx context.Context, timeout time.Duration, paused func() bool) error {
	// bubblewrap dies with the thread that started it.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	stop, err := process.Start(l.cmd)
	if err != nil {
		return err
	}
	defer stop()
	ended := make(chan error, 1)
	go func() { ended <- l.cmd.Wait() }()

	ticker := time.NewTicker(checkEvery)
	defer ticker.Stop()
	for spent, last := time.Duration(0), time.Now(); err == nil; {
		select {
		case err := <-ended:
			return outcome(err)
		case <-ctx.Done():
			err = ctx.Err()
		case now := <-ticker.C:
			if !paused() {
				spent += now.Sub(last)
			}
			if last = now; spent > timeout {
				err = overLimit(fmt.Sprintf("it ran for more than %g s", timeout.Seconds()), "timeout_seconds")
			} else if l.check != nil {
				err = l.check()
			}
		}
	}
	if l.abort != nil {
		l.abort()
	}
	stop()
	<-ended
	return err
}

func outcome(err error) error {
	const killed = 128 + 9
	exit, failed := errors.AsType[*exec.ExitError](err)
	switch {
	case failed && exit.ExitCode() == killed:
		return &ScriptError{"the script was killed, perhaps at the sandbox's memory_limit"}
	case failed:
		return &ScriptError{"the script ended with " + exit.Error()}
	case errors.Is(err, exec.ErrWaitDelay):
		return nil
	}
	return err
}
