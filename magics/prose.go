package magics

import (
	"regexp"
	"strings"

	"scaup/internal/text/suggest"
	"scaup/internal/text/words"
)

// cutProse splits the rest of a magic's line into text, to be kept as typed, and the flags that end it.
// It finds none if the line goes on with a flag, or with text that is wholly in quotes.
func (m *Magic) cutProse(line string) (text, flags string, found bool) {
	first, _, err := words.Next(line, 0)
	quoted := err == nil && first.Quoted && line[first.End-1] == line[first.Start]
	if !m.startsProse(line) || quoted && !m.startsProse(line[first.End:]) {
		return "", "", false
	}
	patterns := make([]string, len(m.Flags))
	for i, f := range m.Flags {
		if patterns[i] = regexp.QuoteMeta(f.Name); f.Value != "" {
			patterns[i] += `(=|\s+)\S+`
		}
	}
	flags = regexp.MustCompile(`(\s+--(` + strings.Join(patterns, "|") + `))*\s*$`).FindString(line)
	return strings.TrimSpace(strings.TrimSuffix(line, flags)), flags, true
}

// startsProse is false for nothing, a comment, and one of the magic's flags, even misspelt.
func (m *Magic) startsProse(line string) bool {
	word, found, err := words.Next(line, 0)
	if err != nil || !found || word.Quoted || !strings.HasPrefix(word.Text, "--") {
		return found || err != nil
	}
	name, _, _ := strings.Cut(word.Text, "=")
	return suggest.Hint(name, m.flagNames()) == ""
}
