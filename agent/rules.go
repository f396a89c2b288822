package agent

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"

	"scaup/internal/sys/textfile"
)

const maxRuleMiB = 1

// Rule is standing text from the user, which every request holds.
type Rule struct {
	// Source is the file's path, or the profile's setting.
	Source string
	Text   string
}

// Rules reads the profile's prompt, rules.md, the folder's AGENTS.md and the profile's files, in that order.
func (a *Agent) Rules() ([]Rule, error) {
	var rules []Rule
	add := func(source, text string) {
		if text = strings.TrimSpace(text); text != "" {
			rules = append(rules, Rule{source, text})
		}
	}
	add("profiles."+a.Profile.Name+".prompt", a.Profile.Prompt)
	for _, path := range []string{filepath.Join(a.builder.Home, "rules.md"), filepath.Join(a.builder.Dir, "AGENTS.md")} {
		text, err := textfile.ReadUpTo(path, maxRuleMiB)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		add(path, text)
	}
	for _, path := range a.Profile.Files {
		text, err := textfile.ReadUpTo(path, maxRuleMiB)
		if err != nil {
			return nil, fmt.Errorf("%w\nIt is one of the files of profile %s in %s", err, a.Profile.Name, a.Profile.Config.Path())
		}
		add(path, text)
	}
	return rules, nil
}
