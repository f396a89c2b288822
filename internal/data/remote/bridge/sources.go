package bridge

import (
	"bytes"
	"embed"
	"encoding/json"
	"os/exec"
	"strings"

	"scaup/internal/python"
)

//go:embed child/*.py
var sources embed.FS

// bootstrap imports the child's modules from its standard input, so that it needs no files. It takes the notebook's
// folder off the import path, where a file such as random.py would stand in for the library's.
const bootstrap = `import sys
sys.path[:] = [folder for folder in sys.path if folder]
import importlib.util, json
class Sources(dict):
    def find_spec(self, name, *_): return importlib.util.spec_from_loader(name, self) if name in self else None
    def create_module(self, spec): return None
    def exec_module(self, module): exec(compile(self[module.__name__], module.__name__, "exec"), vars(module))
sys.meta_path.insert(0, Sources(json.load(sys.stdin.buffer)))
import bridge_main
bridge_main.serve()`

func command(environment python.Environment) (*exec.Cmd, error) {
	files, err := sources.ReadDir("child")
	if err != nil {
		return nil, err
	}
	modules := map[string]string{}
	for _, file := range files {
		source, err := sources.ReadFile("child/" + file.Name())
		if err != nil {
			return nil, err
		}
		modules[strings.TrimSuffix(file.Name(), ".py")] = string(source)
	}
	input, err := json.Marshal(modules)
	cmd := environment.Command("-c", bootstrap)
	cmd.Stdin = bytes.NewReader(input)
	return cmd, err
}
