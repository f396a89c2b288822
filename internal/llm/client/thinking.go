package client

import (
	"strings"
	"unicode"
)

// thinkingTags are how models mark their reasoning where the server leaves it in the text.
var thinkingTags = []struct{ start, end string }{
	{"<think>", "</think>"},
	{"<thinking>", "</thinking>"},
	{"<thought>", "</thought>"},
	{"[THINK]", "[/THINK]"},
	{"<|channel>thought", "<channel|>"},
}

// withoutThinking removes the reasoning that a reply begins with. A tag further in is left alone,
// because it may be a value that the model quotes.
func withoutThinking(text string) string {
	text = strings.TrimLeftFunc(text, unicode.IsSpace)
	for _, tag := range thinkingTags {
		for strings.HasPrefix(text, tag.start) {
			_, text, _ = strings.Cut(text, tag.end)
			text = strings.TrimLeftFunc(text, unicode.IsSpace)
		}
	}
	// Some chat templates write the opening tag themselves, so that the reply has only the closing one.
	if thought, answer, found := strings.Cut(text, "</think>\n"); found && !strings.Contains(thought, "<think>") {
		return strings.TrimLeftFunc(answer, unicode.IsSpace)
	}
	return text
}

// visibleSoFar is withoutThinking for an unfinished reply: it also holds back what may become a tag.
func visibleSoFar(text string) string {
	text = withoutThinking(text)
	for _, tag := range thinkingTags {
		if strings.HasPrefix(tag.start, text) {
			return ""
		}
	}
	return text
}
