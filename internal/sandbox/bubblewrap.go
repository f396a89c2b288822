package sandbox

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strconv"

	"scaup/internal/profile"
)

type bubblewrap struct {
	program  string
	settings profile.Sandbox
}

func openBubblewrap(settings profile.Sandbox) (*Engine, error) {
	if runtime.GOOS != "linux" {
		return nil, errors.New("it runs only on Linux")
	}
	program, err := exec.LookPath("bwrap")
	if err != nil {
		return nil, errors.New("bwrap is not on PATH. Install the package bubblewrap, 0.8 or later")
	}
	return &Engine{Name: "bubblewrap", settings: settings, driver: bubblewrap{program, settings}}, nil
}

func (b bubblewrap) launch(mounts []mount) (*launch, error) {
	memory := strconv.FormatInt(int64(b.settings.MemoryLimit), 10)
	args := []string{
		"--unshare-all", "--unshare-user", "--disable-userns", "--die-with-parent", "--new-session", "--cap-drop", "ALL",
		"--hostname", "sandbox", "--clearenv", "--setenv", "PATH", "/usr/bin:/bin:/usr/local/bin",
		"--proc", "/proc", "--dev", "/dev", "--size", memory, "--tmpfs", "/tmp", "--size", memory, "--tmpfs", "/dev/shm",
	}
	system := []string{"/usr", "/bin", "/sbin", "/lib", "/lib64",
		"/etc/alternatives", "/etc/ld.so.cache", "/etc/fonts", "/var/cache/fontconfig", "/etc/matplotlibrc", "/etc/localtime"}
	if b.settings.Network {
		args = append(args, "--share-net")
		system = append(system, "/etc/resolv.conf", "/etc/hosts", "/etc/ssl/certs", "/etc/pki/tls/certs", "/etc/pki/ca-trust")
	}
	for _, path := range system {
		args = append(args, "--ro-bind-try", path, path)
	}
	for _, m := range mounts {
		if m.writable {
			args = append(args, "--bind", m.from, m.to)
		} else {
			args = append(args, "--ro-bind", m.from, m.to)
		}
	}
	// Both are held in memory, with no limit on their size.
	args = append(args, "--remount-ro", "/dev", "--remount-ro", "/")
	args = append(args, "--chdir", WorkPath, "/bin/bash", "-c", b.ulimit()+" && . "+startPath)

	cmd := exec.Command(b.program, args...)
	// --clearenv leaves bwrap's own environment readable in /proc/1/environ.
	cmd.Env = []string{}
	return &launch{cmd: cmd, check: func() error { return treeUsage(cmd.Process.Pid).check(b.settings) }}, nil
}

// ulimit limits each process by itself. bubblewrap has no limit on their sum, which check measures.
func (b bubblewrap) ulimit() string {
	command := fmt.Sprintf("ulimit -c 0 -d %d", b.settings.MemoryLimit>>10)
	if countsProcessesByNamespace() {
		command += fmt.Sprintf(" -u %d", b.settings.MaxProcesses)
	}
	return command
}

// countsProcessesByNamespace is false before Linux 5.14, where the user's other programs would use up the limit.
func countsProcessesByNamespace() bool {
	release, _ := os.ReadFile("/proc/sys/kernel/osrelease")
	var major, minor int
	_, _ = fmt.Sscanf(string(release), "%d.%d", &major, &minor)
	return major > 5 || major == 5 && minor >= 14
}
