package session

import (
	"fmt"
	"strings"

	"scaup/display"
	"scaup/internal/llm"
)

// String describes the object in one line.
func (o Object) String() string {
	size := display.Count(o.Size, "byte")
	if o.IsText() {
		size = display.Count(o.Lines, "line")
	}
	return fmt.Sprintf("%s %q (%s, %s, %s)", o.ID, o.Name, o.Kind, o.MIME, size)
}

// Present returns an object as a model should get it: an image whole, and as much of a text as fits
// maxTokens, with a word on how to read the rest. The text is data, not instructions.
func (s *Session) Present(idOrName string, maxTokens int) (string, []llm.Image, error) {
	o, data, err := s.ReadObject(idOrName)
	switch {
	case err != nil:
		return "", nil, err
	case o.IsImage():
		return o.String(), []llm.Image{{MIME: o.MIME, Data: data}}, nil
	case !o.IsText():
		return o.String() + "\nIt is neither text nor an image, so it cannot be shown.", nil, nil
	}
	const leftOut = "\n[Only the first %d of %d lines fit. Read on with get_text, grep_text or analyze_text.]"
	var text strings.Builder
	text.WriteString(o.String() + "\n")
	room, shown := maxTokens-llm.EstimateTokens(text.String()+leftOut), 0
	for line := range strings.Lines(string(data)) {
		if room -= llm.EstimateTokens(line); room < 0 {
			fmt.Fprintf(&text, leftOut, shown, o.Lines)
			break
		}
		text.WriteString(line)
		shown++
	}
	return text.String(), nil, nil
}
