package sandbox

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/google/uuid"

	"scaup/internal/profile"
)

const defaultImage = "localhost/scaup-sandbox"

// firstProcess ends the container when stdin closes, as it does however the kernel dies.
const firstProcess = "/bin/bash " + startPath + " </dev/null & job=$!; { read -r _; kill -s KILL $job; } <&0 & wait $job"

// container drives podman and docker, whose command lines agree but for the user.
type container struct {
	program, image string
	settings       profile.Sandbox
}

func openContainer(ctx context.Context, name string, settings profile.Sandbox) (*Engine, error) {
	program, err := exec.LookPath(name)
	if err != nil {
		return nil, fmt.Errorf("%s is not on PATH", name)
	}
	image := cmp.Or(settings.Image, defaultImage)
	id, err := askEngine(ctx, program, "image", "inspect", "--format", "{{.Id}}", "--", image)
	if err != nil {
		return nil, fmt.Errorf("it cannot find the image %s: %w\n  Start %s, and in scaup's source run: %[3]s build -t %s -f install/Containerfile install",
			image, err, name, defaultImage)
	}
	e := &Engine{Name: name + " with " + image, settings: settings, driver: container{program, image, settings}}
	if id = strings.TrimPrefix(id, "sha256:"); !strings.Contains(image, "sha256:") && !strings.HasPrefix(id, image) {
		e.Warning = fmt.Sprintf("The sandbox's image %s is a tag, which may name another image tomorrow. To pin it, set image = \"sha256:%s\".", image, id)
	}
	return e, nil
}

func (c container) launch(mounts []mount) (*launch, error) {
	name, memory := "scaup-"+uuid.NewString(), fmt.Sprint(int64(c.settings.MemoryLimit))
	args := []string{
		"run", "--rm", "--interactive", "--name", name, "--pull", "never", "--log-driver", "none",
		"--read-only", "--tmpfs", "/tmp:rw,exec,size=" + memory, "--cap-drop", "ALL", "--security-opt", "no-new-privileges",
		// SELinux would refuse the mounts, unless the user's folders were labelled anew.
		"--security-opt", "label=disable",
		"--memory", memory, "--memory-swap", memory, "--cpus", fmt.Sprint(float64(c.settings.CPULimit)),
		"--pids-limit", fmt.Sprint(c.settings.MaxProcesses),
	}
	if !c.settings.Network {
		args = append(args, "--network", "none")
	}
	// Both engines would hand in the user's proxy settings, which may hold a password.
	for _, proxy := range []string{"http_proxy", "https_proxy", "ftp_proxy", "all_proxy", "no_proxy"} {
		args = append(args, "--env", proxy+"=", "--env", strings.ToUpper(proxy)+"=")
	}
	for _, m := range mounts {
		args = append(args, "--mount", m.option())
	}
	args = append(append(args, c.user()...), "--workdir", WorkPath, "--entrypoint", "/bin/bash", c.image, "-c", firstProcess)

	cmd := exec.Command(c.program, args...)
	_, err := cmd.StdinPipe()
	return &launch{cmd: cmd, abort: func() { _, _ = askEngine(context.Background(), c.program, "kill", name) }}, err
}

// user makes the files that a run writes belong to the user.
func (c container) user() []string {
	if filepath.Base(c.program) == "podman" && os.Getuid() != 0 {
		// A large id would lie outside the range that podman may map.
		return []string{"--userns", "keep-id:uid=1000,gid=1000", "--user", "1000:1000"}
	}
	return []string{"--user", fmt.Sprintf("%d:%d", os.Getuid(), os.Getgid())}
}

// option is a line of CSV, which is how --mount takes a path with a comma.
func (m mount) option() string {
	source := "source=" + m.from
	if strings.ContainsAny(source, ",\"\n") {
		source = `"` + strings.ReplaceAll(source, `"`, `""`) + `"`
	}
	return fmt.Sprintf("type=bind,%s,target=%s,readonly=%t", source, m.to, !m.writable)
}
