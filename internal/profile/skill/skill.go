// Package skill reads folders in the Agent Skills format: a SKILL.md with a name and a description
// in YAML front matter, and any files that its instructions refer to.
package skill

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"strings"

	"go.yaml.in/yaml/v3"

	"scaup/internal/sys/textfile"
	"scaup/internal/text/lazy"
)

const (
	manifest       = "SKILL.md"
	maxFileBytes   = 256 << 10
	maxListedFiles = 50
	maxDescription = 1024
)

var validName = lazy.Regexp(`^[\pL\pN][\pL\pN_-]{0,63}$`)

// Skill is one set of instructions that a model loads on demand.
type Skill struct {
	Name        string
	Description string
	Body        string
	// Dir is the skill's folder. It is empty for a bundled skill, which has no other files.
	Dir string
}

// parse reads the text of a SKILL.md. A skill that states no name takes its folder's.
func parse(text, folder string) (Skill, error) {
	first, rest, _ := strings.Cut(text, "\n")
	if strings.TrimSpace(first) != "---" {
		return Skill{}, errors.New("it must begin with --- and front matter that has a name and a description")
	}
	front, body, closed := strings.Cut("\n"+rest, "\n---")
	if !closed {
		return Skill{}, errors.New("the front matter has no closing ---")
	}
	head := struct{ Name, Description string }{Name: folder}
	if err := yaml.Unmarshal([]byte(front), &head); err != nil {
		return Skill{}, fmt.Errorf("the front matter is not YAML (quote a value that holds a colon): %w", err)
	}
	s := Skill{Name: head.Name, Description: strings.Join(strings.Fields(head.Description), " "), Body: strings.TrimSpace(body)}
	switch {
	case !validName().MatchString(s.Name):
		return Skill{}, fmt.Errorf("the name %q must be 1 to 64 letters, digits and hyphens", s.Name)
	case s.Description == "":
		return Skill{}, errors.New("the front matter has no description")
	case len([]rune(s.Description)) > maxDescription:
		return Skill{}, fmt.Errorf("the description is over %d characters", maxDescription)
	}
	return s, nil
}

// Files lists the first of the skill's other files, by their paths inside its folder.
func (s Skill) Files() []string {
	if s.Dir == "" {
		return nil
	}
	var names []string
	// A folder that cannot be listed has no files to offer.
	_ = fs.WalkDir(os.DirFS(s.Dir), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || name == ".":
			return err
		case len(names) == maxListedFiles:
			return fs.SkipAll
		case strings.HasPrefix(path.Base(name), ".") && entry.IsDir():
			return fs.SkipDir
		case entry.Type().IsRegular() && name != manifest && !strings.HasPrefix(path.Base(name), "."):
			names = append(names, name)
		}
		return nil
	})
	return names
}

// ReadFile returns the text of a file in the skill's folder. No path or link leads outside it.
func (s Skill) ReadFile(name string) (string, error) {
	if s.Dir == "" {
		return "", fmt.Errorf("the skill %s has no other files", s.Name)
	}
	root, err := os.OpenRoot(s.Dir)
	if err != nil {
		return "", err
	}
	defer root.Close()
	info, err := root.Stat(name)
	if err != nil {
		return "", err
	}
	if err := checkSize(info); err != nil {
		return "", err
	}
	data, err := root.ReadFile(name)
	if err != nil {
		return "", err
	}
	return textfile.Decode(name, data)
}

func checkSize(info fs.FileInfo) error {
	if !info.Mode().IsRegular() || info.Size() > maxFileBytes {
		return fmt.Errorf("%s must be a text file of at most %d KiB", info.Name(), maxFileBytes>>10)
	}
	return nil
}
