package words

import (
	"strings"

	"scaup/internal/sqltext"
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
	if !ok {
		return 0
	}
	inner = strings.TrimLeft(inner, " ")
	name := sqltext.Next(inner, 0)
	rest, closed := strings.CutPrefix(strings.TrimLeft(inner[name.End:], " "), "}}")
	if name.Kind != sqltext.Word || name.Start > 0 || !closed {
		return 0
	}
	return len(s) - len(rest)
}
