package script

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"scaup/internal/sys/folder"
	"scaup/internal/sys/process"
	"scaup/internal/sys/textfile"
)

// maxScriptBytes keeps a program that a script calls, and that lies beside it, from being read at every question.
const maxScriptBytes = 1 << 20

// Find returns the tools in dir, in order of file name, and a problem for each script that cannot be one.
func Find(dir string) (scripts []Script, problems []error) {
	entries, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, []error{err}
	}
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), ".") || strings.HasSuffix(entry.Name(), "~") {
			continue
		}
		switch s, err := read(filepath.Join(dir, entry.Name())); {
		case err != nil:
			problems = append(problems, err)
		case s.Name != "":
			scripts = append(scripts, s)
		}
	}
	return scripts, problems
}

func read(path string) (Script, error) {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() || info.Size() > maxScriptBytes {
		return Script{}, err
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return Script{}, err
	}
	text, err := textfile.Decode(path, data)
	if err != nil && bytes.Contains(data, []byte("@tool")) {
		return Script{}, err
	}
	s, err := parseHeader(path, text)
	switch {
	case err != nil || s.Name == "":
		return s, err
	case !strings.HasPrefix(text, "#!"):
		return s, fmt.Errorf("%s, line 1: a script starts with its interpreter, such as #!/bin/sh", path)
	case info.Mode()&0o111 == 0:
		return s, fmt.Errorf("%s is not executable. Run chmod +x on it", path)
	}
	return s, nil
}

// Run runs the script in dir with its arguments, a JSON object, on stdin, and returns its stdout and stderr.
func (s Script) Run(ctx context.Context, args []byte, dir, workDir string) (string, error) {
	path, remove, err := s.runnable()
	if err != nil {
		return "", err
	}
	defer remove()
	limited, cancel := context.WithTimeout(ctx, s.Timeout)
	defer cancel()
	var output bytes.Buffer
	cmd := exec.Command(path)
	cmd.Dir, cmd.Stdin, cmd.Stdout = dir, bytes.NewReader(append(args[:len(args):len(args)], '\n')), process.Cap(&output, process.MaxOutputBytes)
	cmd.Stderr = cmd.Stdout
	cmd.Env = append(os.Environ(), "SCAUP_WORK_DIR="+workDir, "SHELL_AGENT_WORK_DIR="+workDir)
	err = process.Run(limited, cmd)
	text := strings.ToValidUTF8(output.String(), "\uFFFD")
	switch {
	case err == nil || ctx.Err() != nil:
		return text, ctx.Err()
	case limited.Err() != nil:
		return "", fmt.Errorf("%s was stopped after %s, its @timeout.\n%s", s.Name, s.Timeout, text)
	default:
		return "", fmt.Errorf("%s failed: %w\n%s", s.Name, err, text)
	}
}

// runnable returns the script's path or, since the system cannot start one that has a byte-order mark
// or CRLF line ends, that of a clean copy.
func (s Script) runnable() (path string, remove func(), err error) {
	data, err := os.ReadFile(s.Path)
	if err != nil {
		return "", nil, err
	}
	if first, _, _ := bytes.Cut(data, []byte("\n")); bytes.HasPrefix(first, []byte("#!")) && !bytes.ContainsRune(first, '\r') {
		path, err = filepath.Abs(s.Path)
		return path, func() {}, err
	}
	text, err := textfile.Decode(s.Path, data)
	if err != nil {
		return "", nil, err
	}
	held, err := folder.Temp("", "script")
	if err != nil {
		return "", nil, err
	}
	path = filepath.Join(held.Dir, s.Name)
	if err := os.WriteFile(path, []byte(text), 0o700); err != nil {
		return "", nil, errors.Join(err, held.Remove())
	}
	return path, func() { _ = held.Remove() }, nil
}
