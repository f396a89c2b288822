package agent

import (
	"slices"
	"strings"

	"scaup/internal/llm"
)

// restart hides the beginning of a turn from a model that is stuck on it. A small model copies a failed
// query for as long as it can see it, whatever the error says. The record keeps every message.
type restart struct {
	// after is how many messages the note stands for, the question included. It is 0 if there is no restart.
	after int
	note  string
}

// restartOf gives a restart if the turn so far holds only failed queries, and the last two failed alike.
func restartOf(messages []llm.Message) restart {
	var failures []string
	rounds := 0
	for _, m := range messages {
		if m.Role == llm.RoleAssistant {
			rounds++
		}
		if m.Role != llm.RoleTool {
			continue
		}
		failure, inSQL := strings.CutSuffix(m.Text, correctIt)
		if !inSQL || m.ToolName != queryToolName {
			return restart{}
		}
		failures = append(failures, failure)
	}
	last := len(failures) - 1
	if rounds < 2 || last < 1 || failures[last] != failures[last-1] {
		return restart{}
	}
	return restart{len(messages), "\n\nAn earlier query for this failed. " + failures[last] + "\nWrite a new one that avoids that mistake."}
}

// apply returns the messages that the model is sent.
func (r restart) apply(messages []llm.Message) []llm.Message {
	if r.after == 0 {
		return messages
	}
	question := messages[0]
	question.Text += r.note
	return slices.Concat([]llm.Message{question}, messages[r.after:])
}
