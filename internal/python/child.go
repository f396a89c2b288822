package python

import (
	"context"
	"crypto/rand"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"sync"
	"syscall"
	"time"

	"scaup/display"
	"scaup/internal/sys/folder"
	"scaup/internal/sys/process"
)

//go:embed child/*.py
var childSource embed.FS

const (
	// noIPykernel is how __main__.py exits if it cannot import that.
	noIPykernel = 3
	// exitGrace is how long Python has to close its files. Jupyter kills the kernel 5 s after it asks for a shutdown.
	exitGrace = 2 * time.Second
	// maxSocketParent leaves room for a folder and a socket's name in the 104 bytes that macOS allows.
	maxSocketParent = 60
	greetEvery      = 500 * time.Millisecond
)

var errEnded = errors.New("Python has ended")

// child is one ipykernel process. Its sockets are in a folder that only this user can enter.
type child struct {
	environment Environment
	choice      string
	folder      *folder.Held
	cmd         *exec.Cmd
	kill        func()
	client      Client
	data        net.Listener
	// ended is closed once the process has gone, and its last messages have been relayed.
	ended chan struct{}

	mu sync.Mutex
	// pending is the request that is being answered, if any.
	pending *request
	// frontend is that of the latest request which had one.
	frontend display.Frontend
	comms    map[string]string
}

func startChild(ctx context.Context, environment Environment, choice string, connect Connect) (*child, error) {
	parent := os.TempDir()
	if len(parent) > maxSocketParent {
		parent = "/tmp"
	}
	held, err := folder.Temp(parent, "python")
	if err != nil {
		return nil, fmt.Errorf("cannot start Python: %w", err)
	}
	c := &child{
		environment: environment, choice: choice, folder: held,
		ended: make(chan struct{}), frontend: display.Discard{}, comms: map[string]string{},
	}
	if err := c.start(ctx, connect); err != nil {
		c.release()
		return nil, err
	}
	return c, nil
}

func (c *child) path(name string) string { return filepath.Join(c.folder.Dir, name) }

func (c *child) prepareFolder() (err error) {
	source, err := fs.Sub(childSource, "child")
	if err != nil {
		return err
	}
	if c.data, err = net.Listen("unix", c.path("data")); err != nil {
		return err
	}
	connection := object{
		"transport": "ipc", "ip": c.path("zmq"), "key": rand.Text(), "signature_scheme": "hmac-sha256",
		"shell_port": 1, "control_port": 2, "stdin_port": 3, "iopub_port": 4, "hb_port": 5,
	}
	return errors.Join(os.CopyFS(c.folder.Dir, source), os.WriteFile(c.path("kernel.json"), encode(connection), 0o600))
}

func (c *child) start(ctx context.Context, connect Connect) (err error) {
	if err := c.prepareFolder(); err != nil {
		return fmt.Errorf("cannot start Python: %w", err)
	}
	var output process.Tail
	// A folder that is run is on Python's path even under PYTHONSAFEPATH, which a script's folder is not.
	c.cmd = c.environment.Command(c.folder.Dir, "-f", c.path("kernel.json"))
	c.cmd.Env = append(c.cmd.Env, "JPY_PARENT_PID="+strconv.Itoa(os.Getpid()))
	c.cmd.Stdout, c.cmd.Stderr = &output, &output
	if c.kill, err = process.Start(c.cmd); err != nil {
		return fmt.Errorf("cannot start Python: %w. Choose another with %%config python=KERNELSPEC", err)
	}
	connecting, giveUp := context.WithCancel(ctx)
	defer giveUp()
	connected := make(chan struct{})
	go func() {
		_ = c.cmd.Wait()
		c.kill()
		giveUp()
		<-connected
		c.disconnect()
	}()
	c.client, err = connect(connecting, c.path("kernel.json"), c.receive)
	close(connected)
	if err == nil {
		err = c.greet(connecting)
	}
	if err == nil {
		go c.serveData()
		return nil
	}
	c.forceEnd()
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case c.cmd.ProcessState.ExitCode() == noIPykernel:
		return fmt.Errorf("Python cells need ipykernel, which %s lacks. Install it with: %%pip install ipykernel pyarrow pandas\n"+
			"In a terminal, that is: %s\nOr choose another Python with %%config python=KERNELSPEC", c.environment, c.environment.InstallLine("ipykernel", "pyarrow", "pandas"))
	default:
		return fmt.Errorf("Python (%s) %s as it started.\n%s", c.environment, c.ending(), &output)
	}
}

// greet asks until an answer comes on iopub too, which drops what is sent before the subscription has arrived.
func (c *child) greet(ctx context.Context) error {
	for {
		attempt, cancel := context.WithTimeout(ctx, greetEvery)
		err := c.ask(attempt, &request{Message: display.Message{Type: "kernel_info_request", Content: encode(object{})}}, &struct{}{})
		cancel()
		if ctx.Err() != nil || !errors.Is(err, context.DeadlineExceeded) {
			return err
		}
	}
}

// disconnect follows the end of the process. It closes the comms, so that widgets show that they are dead.
func (c *child) disconnect() {
	defer close(c.ended)
	if c.client != nil {
		c.client.Close()
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	for id := range c.comms {
		c.frontend.Relay(display.Message{Type: "comm_close", Content: encode(object{"comm_id": id, "data": object{}})})
	}
	clear(c.comms)
}

func (c *child) hasEnded() bool {
	select {
	case <-c.ended:
		return true
	default:
		return false
	}
}

// ending says what became of a process that has ended.
func (c *child) ending() string {
	status, _ := c.cmd.ProcessState.Sys().(syscall.WaitStatus)
	switch {
	case !status.Signaled():
		return fmt.Sprintf("exited with status %d", status.ExitStatus())
	case status.Signal() == syscall.SIGKILL:
		return "was killed (SIGKILL, which may mean that memory ran out)"
	case status.Signal() == syscall.SIGTERM:
		return "was killed (SIGTERM)"
	default:
		return fmt.Sprintf("crashed (%s)", status.Signal())
	}
}

// interrupt signals the whole group, as Jupyter does, so that the programs which a cell runs stop too.
func (c *child) interrupt() {
	if group, err := syscall.Getpgid(c.cmd.Process.Pid); err == nil {
		_ = syscall.Kill(-group, syscall.SIGINT)
	}
}

func (c *child) close() {
	if !c.hasEnded() && c.client.Send(display.Message{Type: "shutdown_request", Content: encode(object{"restart": false})}) == nil {
		select {
		case <-c.ended:
		case <-time.After(exitGrace):
		}
	}
	c.forceEnd()
	c.release()
}

func (c *child) forceEnd() {
	c.kill()
	_ = c.cmd.Process.Kill() // It may have left the group.
	<-c.ended
}

func (c *child) release() {
	if c.data != nil {
		_ = c.data.Close()
	}
	_ = c.folder.Remove()
}
