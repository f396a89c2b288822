package agent

import (
	"cmp"
	"slices"
	"strings"

	"scaup/agent/internal/schema"
	"scaup/internal/llm"
)

// snapshot is the tables and remote engines at one moment. A conversation's system prompt keeps its first one,
// because any change there empties the server's prompt cache and voids the signatures of earlier thinking.
type snapshot struct {
	engines string
	tables  schema.Overview
}

func (s snapshot) text() string {
	text := "\n\n# Tables\n" + tableList(s.tables)
	if s.engines != "" {
		return "\n\n" + s.engines + text
	}
	return text
}

// firstSnapshot returns the snapshot that the conversation began with, or else now. key is all that stands before
// it in a request. Once that has changed, as when the user edits the rules, there is no cache left to keep.
func (t *Turn) firstSnapshot(q Question, key string, now snapshot) snapshot {
	if t.agent.parent != nil {
		return now
	}
	if !t.continues(q) {
		t.agent.snapshots.Clear()
	}
	stored, _ := t.agent.snapshots.LoadOrStore(key, now)
	first, _ := stored.(snapshot)
	return first
}

const (
	changedHeading  = "The database now differs from the system prompt.\n"
	restoredNote    = "The database is again as the system prompt describes it.\n\n"
	unchangedSince  = "The database still differs from the system prompt, as told above. describe_data gives a table's columns.\n"
	definedHeading  = "New or changed:\n"
	droppedHeading  = "No longer there:\n"
	noEnginesRemain = "No remote engine is connected any more.\n"
)

// changesNote opens the user's message with all that differs between first and now, in about budget tokens.
// whole is true if the model then has the definition of every table.
func (t *Turn) changesNote(q Question, first, now snapshot, budget int) (note string, whole bool) {
	changed, dropped := first.tables.Differences(now.tables)
	var definitions string
	for _, name := range changed {
		definitions += now.tables.Definitions[name]
	}
	names := section(definedHeading, clip(strings.Join(changed, ", "), budget/4))
	rest := section(droppedHeading, clip(strings.Join(dropped, ", "), budget/4))
	if first.engines != now.engines {
		rest += cmp.Or(now.engines, noEnginesRemain) + "\n"
	}
	whole = now.tables.Whole && llm.EstimateTokens(definitions) <= budget
	if note = names + rest; whole {
		note = section(definedHeading, strings.TrimSpace(definitions)) + rest
	}
	switch last := t.lastChangesNote(q); {
	case note == "" && last == "":
		return "", whole
	case note == "":
		return restoredNote, whole
	case strings.HasPrefix(last, changedHeading+note+"\n"):
		// The names are repeated, since a summary may yet take the place of that turn.
		return unchangedSince + names + "\n", whole
	default:
		return changedHeading + note + "\n", whole
	}
}

// lastChangesNote returns the latest message that told of changes and still holds, if no summary stands for it.
func (t *Turn) lastChangesNote(q Question) string {
	if !t.continues(q) {
		return ""
	}
	turns := t.Session.Turns()
	for _, turn := range slices.Backward(turns[min(t.Session.Summary().Turns, len(turns)):]) {
		switch {
		case len(turn.Messages) == 0:
		case strings.HasPrefix(turn.Messages[0].Text, restoredNote):
			return ""
		case strings.HasPrefix(turn.Messages[0].Text, changedHeading):
			return turn.Messages[0].Text
		}
	}
	return ""
}

func section(heading, data string) string {
	if data == "" {
		return ""
	}
	return heading + AsData(data) + "\n"
}
