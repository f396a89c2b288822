package kernel

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"strconv"
	"syscall"
	"time"
)

const parentPollInterval = 500 * time.Millisecond

// BindProcess ties the kernel to its process: SIGINT interrupts a cell, and the returned context
// ends on SIGTERM, on SIGHUP, or when the Jupyter process named by JPY_PARENT_PID dies.
func (k *Kernel) BindProcess(ctx context.Context) (context.Context, context.CancelFunc) {
	ctx, cancel := signal.NotifyContext(ctx, syscall.SIGTERM, syscall.SIGHUP)
	// SIGINT stays caught to the end: clients send one just before they ask for a shutdown.
	interrupts := make(chan os.Signal, 1)
	signal.Notify(interrupts, os.Interrupt)
	go func() {
		for range interrupts {
			k.Interrupt()
		}
	}()
	// A log line to a dead parent's pipe must not kill the process before it has cleaned up.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	if parent, err := strconv.Atoi(os.Getenv("JPY_PARENT_PID")); err == nil && parent > 1 {
		go func() {
			defer cancel()
			awaitExit(ctx, parent)
		}()
	}
	return ctx, cancel
}

func awaitExit(ctx context.Context, pid int) {
	// A dead parent that nobody has reaped still takes signals, but its children are given away at once.
	isChild := os.Getppid() == pid
	for !errors.Is(syscall.Kill(pid, 0), syscall.ESRCH) && (!isChild || os.Getppid() == pid) {
		select {
		case <-ctx.Done():
			return
		case <-time.After(parentPollInterval):
		}
	}
}
