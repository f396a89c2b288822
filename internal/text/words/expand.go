package words

import (
	"strings"

	"scaup/internal/sql/sqltext"
)

// Expand replaces each {{name}} in text by what value gives, which is not read again. \{{ is a literal {{.
func Expand(text string, value func(name string) (string, error)) (string, error) {
	var out strings.Builder
	for {
		i := strings.Index(text, "{{")
		if i < 0 {
			return out.String() + text, nil
		}
		length := placeholderLength(text[i:])
		switch {
		case strings.HasSuffix(text[:i], `\`):
			out.WriteString(text[:i-1] + "{{")
			length = 2
		case length == 0:
			out.WriteString(text[:i+1])
			length = 1
		default:
			expanded, err := value(strings.TrimSpace(text[i+2 : i+length-2]))
			if err != nil {
				return "", err
			}
			out.WriteString(text[:i] + expanded)
		}
		text = text[i+length:]
	}
}

// placeholderLength is the length of the {{ name }} that s starts with, or 0.
func placeholderLength(s string) int {
	inner, ok := strings.CutPrefix(s, "{{")
	// Stopping at the next brace keeps a text of many {{ from being read once for each.
	end := strings.IndexAny(inner, "{}")
	if !ok || end < 0 || !strings.HasPrefix(inner[end:], "}}") {
		return 0
	}
	name := strings.Trim(inner[:end], " ")
	if !sqltext.IsWord(name) {
		return 0
	}
	return end + len("{{}}")
}
