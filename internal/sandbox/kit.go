package sandbox

import (
	_ "embed"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"

	"scaup/internal/session/store"
)

const startPath = kitPath + "/start"

var (
	//go:embed kit/command.py
	commandSource string
	//go:embed kit/scaup_figures.py
	figuresSource string
)

// writeKit makes, inside parent, the folder that a run sees read-only: its script, its commands and what starts it.
// The environment travels in it too, since every user of the machine can read a command line.
func (e *Engine) writeKit(parent string, job Job) (dir string, err error) {
	start, script := "/bin/bash", "script.sh"
	if job.Python {
		// Unbuffered, what it printed survives its being stopped.
		start, script = "python3 -u", "script.py"
	}
	cores := int(math.Ceil(float64(e.settings.CPULimit)))
	// matplotlib takes seconds to index the fonts, so it keeps its index where that lasts.
	variables := fmt.Sprintf(`PATH="%[1]s/bin:$PATH" HOME=/tmp LANG=C.UTF-8 PYTHONPATH=%[1]s/python:%[2]s PYTHONDONTWRITEBYTECODE=1 `+
		`MPLBACKEND=module://scaup_figures MPLCONFIGDIR=%[2]s/.matplotlib OMP_NUM_THREADS=%[3]d`, kitPath, WorkPath, cores)
	for _, variable := range job.Env {
		variables += " '" + strings.ReplaceAll(variable, "'", `'\''`) + "'"
	}
	files := map[string]string{
		"start":                   fmt.Sprintf("exec env -- %s %s %s/%s\n", variables, start, kitPath, script),
		script:                    job.Source,
		"python/scaup_figures.py": figuresSource,
	}
	for name := range job.Commands {
		files["bin/"+name] = commandSource
	}
	dir = filepath.Join(parent, "kit")
	for name, text := range files {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), store.DirMode); err != nil {
			return "", err
		}
		if err := os.WriteFile(path, []byte(text), 0o700); err != nil {
			return "", err
		}
	}
	return dir, nil
}
