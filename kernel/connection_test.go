package kernel

import (
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestListenReplacesAStaleSocketButNoOtherFile(t *testing.T) {
	t.Chdir(t.TempDir())
	stale, err := net.Listen("unix", "k-1")
	must(t, err)
	stale.(*net.UnixListener).SetUnlinkOnClose(false)
	must(t, stale.Close())
	must(t, os.WriteFile("k-2", nil, 0o600))

	c := Connection{Transport: "ipc", IP: "k"}
	listener, err := c.listen(1)
	must(t, err)
	must(t, listener.Close())
	if _, err := c.listen(2); err == nil {
		t.Error("a regular file was replaced")
	}
}

const allPorts = `"shell_port": 1, "control_port": 2, "stdin_port": 3, "iopub_port": 4, "hb_port": 5`

func readConnectionText(t *testing.T, content string) (Connection, error) {
	path := filepath.Join(t.TempDir(), "connection.json")
	must(t, os.WriteFile(path, []byte(content), 0o600))
	return ReadConnection(path)
}

func TestAConnectionFileDefaultsToLoopback(t *testing.T) {
	for _, fields := range []string{`"key": "k"`, `"ip": "", "kernel_name": "scaup"`, `"ip": null, "curve_secretkey": null`} {
		c, err := readConnectionText(t, "{"+allPorts+", "+fields+"}")
		if err != nil || c.Transport != "tcp" || c.IP != "127.0.0.1" {
			t.Errorf("%s: got %+v, %v", fields, c, err)
		}
	}
}

func TestABadConnectionFileIsNamed(t *testing.T) {
	for _, c := range []struct{ fields, want string }{
		{`[`, "not a Jupyter connection file"},
		{allPorts + `, "key": "k", "signature_scheme": "hmac-md5"`, "hmac-md5"},
		{allPorts + `, "transport": "udp"`, "tcp or ipc"},
		{allPorts + `, "curve_publickey": "p", "curve_secretkey": "s"`, "CurveZMQ"},
		{allPorts + `, "hb_port": 0`, "from 1 to 65535"},
		{allPorts + `, "shell_port": 65536`, "from 1 to 65535"},
		{`"kernel_id": "a", "transport": "tcp", "registration_port": 9`, "does not choose its own ports"},
	} {
		if _, err := readConnectionText(t, "{"+c.fields+"}"); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v, want %q", c.fields, err, c.want)
		}
	}
}
