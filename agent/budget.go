package agent

import (
	"fmt"
	"slices"
	"sort"
	"strings"

	"scaup/internal/llm"
)

// What chat templates add around the text, and what a picture costs at most on common models.
const (
	messageOverhead = 8
	toolOverhead    = 12
	imageTokens     = 1200
)

const elided = "(This result was removed to save space.)"

// inputTokens is the most that a request may hold.
func inputTokens(info llm.Info) int { return info.ContextTokens - info.OutputReserve }

// ResultRows is the most rows of a result that the model is shown. ResultTokens may allow fewer.
func (t *Turn) ResultRows() int {
	if t.Model == nil || t.Model.Info().Size == llm.Large {
		return 1000
	}
	return 100
}

func toolTokens(specs ...llm.ToolSpec) int {
	n := 0
	for _, s := range specs {
		// Tokenizers join JSON's runs of punctuation, so its quotes cost nothing of their own.
		schema := strings.ReplaceAll(string(s.Schema), `"`, "")
		n += toolOverhead + llm.EstimateTokens(s.Name) + llm.EstimateTokens(s.Description) + llm.EstimateTokens(schema)
	}
	return n
}

func messageTokens(messages ...llm.Message) int {
	n := 0
	for _, m := range messages {
		n += messageOverhead + llm.EstimateTokens(m.Text) + imageTokens*len(m.Images)
		for _, c := range m.ToolCalls {
			n += toolOverhead + llm.EstimateTokens(c.Name) + llm.EstimateTokens(c.Arguments)
		}
	}
	return n
}

// clip cuts text to about limit tokens, and says so.
func clip(text string, limit int) string {
	// No token is longer than this, so a huge text is never scanned whole.
	const bytesPerToken = 8
	most := min(len(text), max(limit, 0)*bytesPerToken)
	if most == len(text) && llm.EstimateTokens(text) <= limit {
		return text
	}
	end := sort.Search(most, func(n int) bool { return llm.EstimateTokens(text[:n]) >= limit })
	kept := strings.ToValidUTF8(text[:end], "")
	if line := strings.LastIndexByte(kept, '\n'); line > len(kept)/2 {
		kept = kept[:line]
	}
	return fmt.Sprintf("%s\n(Cut here: %d more bytes are not shown.)", kept, len(text)-len(kept))
}

// window builds the requests of one turn, none of which is larger than the model takes.
type window struct {
	info   llm.Info
	system string
	tools  []llm.ToolSpec
	// room is what the system prompt and the tools leave for messages.
	room int
	past past
}

// request holds the past and this turn's messages. If that is too much it leaves out earlier turns, oldest
// first, and then the text of this turn's older results. A call is never parted from its result.
func (w *window) request(current []llm.Message) (llm.Request, error) {
	past := w.past
	over := past.tokens() + messageTokens(current...) - w.room
	for over > 0 && len(past.turns) > 0 {
		over -= past.turns[0].tokens
		past.turns = past.turns[1:]
	}
	if over > 0 {
		over -= past.tokens()
		past.summary = ""
		current, over = shrink(current, over)
	}
	if over > 0 {
		return llm.Request{}, fmt.Errorf("the request is about %d tokens too long for the %d-token window of %s.\n"+
			"Ask in smaller steps, shorten the rules (%%context shows what is sent), or raise max_context_tokens",
			over, w.info.ContextTokens, w.info.Name)
	}
	return llm.Request{System: w.system, Tools: w.tools, Messages: past.before(current)}, nil
}

// shrink frees over tokens from tool results, and returns how many it could not. The model has yet to
// read the last round's results, so those are cut short rather than removed.
func shrink(messages []llm.Message, over int) ([]llm.Message, int) {
	messages = slices.Clone(messages)
	replace := func(i int, text string) {
		m := messages[i]
		m.Text, m.Images = text, nil
		if saved := messageTokens(messages[i]) - messageTokens(m); saved > 0 && m.Role == llm.RoleTool {
			messages[i], over = m, over-saved
		}
	}
	unread := len(messages)
	for unread > 0 && messages[unread-1].Role == llm.RoleTool {
		unread--
	}
	for i := 0; i < unread && over > 0; i++ {
		replace(i, elided)
	}
	const leastKept = 24
	whole := slices.Clone(messages)
	for limit := messageTokens(whole[unread:]...); limit >= leastKept && over > 0; limit = limit * 3 / 4 {
		for i := unread; i < len(whole); i++ {
			replace(i, clipData(whole[i].Text, limit))
		}
	}
	return messages, over
}
