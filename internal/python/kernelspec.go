package python

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"scaup/internal/sys/jupyterdir"
	"scaup/internal/text/suggest"
)

type kernelspec struct {
	Argv     []string          `json:"argv"`
	Env      map[string]string `json:"env"`
	Language string            `json:"language"`
	dir      string
}

// kernelspecs reads those that Jupyter would find, by their names, which have no case.
func kernelspecs() map[string]kernelspec {
	specs := map[string]kernelspec{}
	for _, dataDir := range slices.Backward(jupyterdir.SearchPath()) {
		entries, _ := os.ReadDir(filepath.Join(dataDir, "kernels"))
		for _, entry := range entries {
			spec := kernelspec{dir: filepath.Join(dataDir, "kernels", entry.Name())}
			if data, err := os.ReadFile(filepath.Join(spec.dir, "kernel.json")); err == nil && json.Unmarshal(data, &spec) == nil {
				specs[strings.ToLower(entry.Name())] = spec
			}
		}
	}
	return specs
}

func findKernelspec(name string) (Environment, error) {
	specs := kernelspecs()
	spec, found := specs[strings.ToLower(name)]
	if found {
		return spec.environment()
	}
	maps.DeleteFunc(specs, func(_ string, s kernelspec) bool { return !strings.EqualFold(s.Language, "python") })
	names := slices.Sorted(maps.Keys(specs))
	if len(names) == 0 {
		return Environment{}, fmt.Errorf("there is no kernelspec for Python. Give the path of an interpreter, or make one with: python -m ipykernel install --user --name %s", name)
	}
	return Environment{}, fmt.Errorf("there is no such kernelspec. Those for Python are %s.%s", strings.Join(names, ", "), suggest.Hint(name, names))
}

func (s kernelspec) environment() (Environment, error) {
	module := slices.Index(s.Argv, "-m")
	if module < 1 || !strings.EqualFold(s.Language, "python") {
		return Environment{}, fmt.Errorf("the kernelspec in %s does not start Python with -m. Give the path of an interpreter instead", s.dir)
	}
	var e Environment
	for _, word := range s.Argv[:module] {
		e.command = append(e.command, strings.ReplaceAll(word, "{resource_dir}", s.dir))
	}
	// ipykernel's own kernelspec says just "python", and means that of the environment which holds it.
	if name := e.command[0]; name == "python" || name == "python3" {
		own, err := findAtPath(filepath.Join(s.dir, "..", "..", "..", ".."))
		if err != nil {
			if own, err = findDefault(); err != nil {
				return Environment{}, err
			}
		}
		e.command[0] = own.command[0]
	}
	for name, value := range s.Env {
		e.variables = append(e.variables, name+"="+os.Expand(value, variableOrItsName))
	}
	slices.Sort(e.variables)
	return e, nil
}

// variableOrItsName leaves an unknown variable as it is written, as Jupyter does.
func variableOrItsName(name string) string {
	if value, set := os.LookupEnv(name); set {
		return value
	}
	return "${" + name + "}"
}
