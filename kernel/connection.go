package kernel

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"net"
	"os"
	"slices"
	"strconv"
)

// Connection is the content of the connection file that Jupyter writes for a kernel.
type Connection struct {
	Transport       string `json:"transport"`
	IP              string `json:"ip"`
	ShellPort       int    `json:"shell_port"`
	ControlPort     int    `json:"control_port"`
	StdinPort       int    `json:"stdin_port"`
	IOPubPort       int    `json:"iopub_port"`
	HeartbeatPort   int    `json:"hb_port"`
	Key             string `json:"key"`
	SignatureScheme string `json:"signature_scheme"`
	CurveSecretKey  string `json:"curve_secretkey"`
}

const signatureScheme = "hmac-sha256"

// ReadConnection reads a connection file, with Jupyter's defaults for what it leaves out.
func ReadConnection(path string) (Connection, error) {
	var c Connection
	data, err := os.ReadFile(path)
	if err != nil {
		return c, err
	}
	if err := json.Unmarshal(data, &c); err != nil {
		return c, fmt.Errorf("%s is not a Jupyter connection file: %w", path, err)
	}
	// An empty host would mean every interface.
	c.Transport, c.IP = cmp.Or(c.Transport, "tcp"), cmp.Or(c.IP, "127.0.0.1")
	if err := c.check(); err != nil {
		return c, fmt.Errorf("%s: %w", path, err)
	}
	return c, nil
}

func (c Connection) check() error {
	ports := []int{c.ShellPort, c.ControlPort, c.StdinPort, c.IOPubPort, c.HeartbeatPort}
	switch {
	case c.Transport != "tcp" && c.Transport != "ipc":
		return fmt.Errorf("transport is %q, and must be tcp or ipc", c.Transport)
	case c.Key != "" && cmp.Or(c.SignatureScheme, signatureScheme) != signatureScheme:
		return fmt.Errorf("signature_scheme is %q, and only %s is supported", c.SignatureScheme, signatureScheme)
	case c.CurveSecretKey != "":
		return errors.New("it asks for CurveZMQ encryption, which this kernel lacks. Turn that off, and use the ipc transport for privacy")
	case slices.Min(ports) < 1 || slices.Max(ports) > math.MaxUint16:
		return errors.New("shell_port, control_port, stdin_port, iopub_port and hb_port must each be from 1 to 65535. This kernel does not choose its own ports")
	}
	return nil
}

func (c Connection) address(port int) (network, address string) {
	if c.Transport == "ipc" {
		return "unix", c.IP + "-" + strconv.Itoa(port)
	}
	host := c.IP
	if host == "*" {
		host = ""
	}
	return "tcp", net.JoinHostPort(host, strconv.Itoa(port))
}

func (c Connection) listen(port int) (net.Listener, error) {
	network, address := c.address(port)
	if network == "unix" {
		// A kernel that was killed leaves its sockets behind, and its restart gets the same paths.
		if stale, err := os.Lstat(address); err == nil && stale.Mode().Type() == fs.ModeSocket {
			_ = os.Remove(address)
		}
	}
	return net.Listen(network, address)
}
