package agent

import (
	"strings"

	"scaup/internal/text/lazy"
)

// The tags are fixed, because a fresh nonce in each request would defeat prompt caches.
const dataOpen, dataClose = "<data>\n", "\n</data>"

// framing matches our own tags, and those with which chat templates open and close a message.
var framing = lazy.Regexp(`(?i)<(\s*/?\s*(?:data|tool_call|tool_response|start_of_turn|end_of_turn)\s*>|\|\w+\|>)`)

// AsData marks text from a table, a file or a tool, so that a model does not take it for instructions.
// Nothing inside can end the mark.
func AsData(text string) string {
	if strings.Contains(text, "<") {
		text = framing().ReplaceAllString(text, "&lt;$1")
	}
	return dataOpen + text + dataClose
}

// clipData is clip for text that may be marked as data, whose mark it keeps closed.
func clipData(text string, limit int) string {
	clipped := clip(text, limit)
	if strings.Contains(clipped, dataOpen) && !strings.Contains(clipped, dataClose) {
		clipped += dataClose
	}
	return clipped
}
