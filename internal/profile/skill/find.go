package skill

import (
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"scaup/internal/sys/textfile"
	"scaup/internal/text/suggest"
)

//go:embed bundled/*/SKILL.md
var bundledFiles embed.FS

var bundled = sync.OnceValue(func() []Skill {
	names, _ := fs.Glob(bundledFiles, "bundled/*/"+manifest)
	skills := make([]Skill, len(names))
	for i, name := range names {
		text, _ := bundledFiles.ReadFile(name)
		var err error
		if skills[i], err = parse(string(text), ""); err != nil {
			panic(err)
		}
	}
	return skills
})

// Set is the skills on offer, in order of name.
type Set []Skill

// Find returns the bundled skills and those under each folder, where a later one replaces an earlier one
// of its name. A skill that cannot be read is reported and stops no other.
func Find(folders []string) (Set, []error) {
	byName := map[string]Skill{}
	for _, s := range bundled() {
		byName[s.Name] = s
	}
	var problems []error
	for _, dir := range candidates(folders) {
		s, err := read(dir)
		switch {
		case errors.Is(err, fs.ErrNotExist):
		case err != nil:
			problems = append(problems, fmt.Errorf("the skill in %s was skipped: %w", filepath.Join(dir, manifest), err))
		default:
			byName[s.Name] = s
		}
	}
	return slices.SortedFunc(maps.Values(byName), func(a, b Skill) int { return strings.Compare(a.Name, b.Name) }), problems
}

// candidates lists each folder, which may itself be a skill, and the folders directly inside it.
func candidates(folders []string) []string {
	var dirs []string
	for _, folder := range folders {
		dirs = append(dirs, folder)
		entries, _ := os.ReadDir(folder) // A folder that is not there holds no skills.
		for _, entry := range entries {
			dir := filepath.Join(folder, entry.Name())
			if info, err := os.Stat(dir); err == nil && info.IsDir() {
				dirs = append(dirs, dir)
			}
		}
	}
	return dirs
}

func read(dir string) (Skill, error) {
	file := filepath.Join(dir, manifest)
	info, err := os.Stat(file)
	if err != nil {
		return Skill{}, err
	}
	if err := checkSize(info); err != nil {
		return Skill{}, err
	}
	text, err := textfile.Read(file)
	if err != nil {
		return Skill{}, err
	}
	s, err := parse(text, filepath.Base(dir))
	s.Dir = dir
	return s, err
}

// Get returns the skill of that name. Models often write an underscore for a hyphen, so the two count as one.
func (set Set) Get(name string) (Skill, error) {
	fold := func(s string) string { return strings.ToLower(strings.ReplaceAll(s, "_", "-")) }
	names := make([]string, len(set))
	for i, s := range set {
		if fold(s.Name) == fold(name) {
			return s, nil
		}
		names[i] = s.Name
	}
	return Skill{}, fmt.Errorf("there is no skill %q.%s The skills are %s", name, suggest.Hint(name, names), strings.Join(names, ", "))
}
