package kernel

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"net"
	"os"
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
}

// ReadConnection reads a connection file.
func ReadConnection(path string) (Connection, error) {
	var c Connection
	data, err := os.ReadFile(path)
	if err != nil {
		return c, err
	}
	if err := json.Unmarshal(data, &c); err != nil {
		return c, fmt.Errorf("%s is not a Jupyter connection file: %w", path, err)
	}
	if c.Key != "" && c.SignatureScheme != "hmac-sha256" {
		return c, fmt.Errorf("%s: signature_scheme is %q, and only hmac-sha256 is supported", path, c.SignatureScheme)
	}
	return c, nil
}

func (c Connection) listen(port int) (net.Listener, error) {
	switch c.Transport {
	case "tcp":
		host := c.IP
		if host == "*" {
			host = ""
		}
		return net.Listen("tcp", net.JoinHostPort(host, strconv.Itoa(port)))
	case "ipc":
		path := c.IP + "-" + strconv.Itoa(port)
		// A kernel that was killed leaves its sockets behind, and its restart gets the same paths.
		if stale, err := os.Lstat(path); err == nil && stale.Mode().Type() == fs.ModeSocket {
			_ = os.Remove(path)
		}
		return net.Listen("unix", path)
	default:
		return nil, fmt.Errorf("the connection file's transport is %q, and must be tcp or ipc", c.Transport)
	}
}
