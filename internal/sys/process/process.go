// Package process runs programs so that neither they nor their children outlive their use, or the kernel.
package process

import (
	"context"
	"errors"
	"os/exec"
	"sync"
	"syscall"
	"time"
)

// pipeGrace is how long output is awaited from children that outlast the program.
const pipeGrace = 500 * time.Millisecond

// Start starts cmd in a process group of its own, all of which stop kills. The caller waits for cmd.
func Start(cmd *exec.Cmd) (stop func(), err error) {
	// The group's leader only waits on a pipe, which the system closes however this process ends.
	leader := exec.Command("/bin/sh", "-c", "trap '' HUP INT TERM; read -r _; kill -s KILL 0")
	leader.Env, leader.SysProcAttr = []string{}, &syscall.SysProcAttr{Setpgid: true}
	if _, err := leader.StdinPipe(); err != nil {
		return nil, err
	}
	if err := leader.Start(); err != nil {
		return nil, err
	}
	stop = sync.OnceFunc(func() {
		_ = syscall.Kill(-leader.Process.Pid, syscall.SIGKILL)
		_ = leader.Wait()
	})
	cmd.SysProcAttr, cmd.WaitDelay = &syscall.SysProcAttr{Setpgid: true, Pgid: leader.Process.Pid}, pipeGrace
	if err := cmd.Start(); err != nil {
		stop()
		return nil, err
	}
	return stop, nil
}

// Run runs cmd to its end, or until ctx ends, whose error it then returns. Either way it kills what cmd left running.
func Run(ctx context.Context, cmd *exec.Cmd) error {
	stop, err := Start(cmd)
	if err != nil {
		return err
	}
	defer stop()
	// The program may have left the group.
	defer context.AfterFunc(ctx, func() { stop(); _ = cmd.Process.Kill() })()
	switch err := cmd.Wait(); {
	case ctx.Err() != nil:
		return ctx.Err()
	case errors.Is(err, exec.ErrWaitDelay):
		return nil
	default:
		return err
	}
}
