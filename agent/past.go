package agent

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"scaup/internal/llm"
	"scaup/internal/session"
)

// maxPastTokens bounds earlier turns even in a huge window, where they would only add cost and delay.
func maxPastTokens(info llm.Info) int {
	if info.Size == llm.Large {
		return 100_000
	}
	return 12_000
}

const summaryPrompt = "Condense these notes on a conversation about data into at most %d words. Keep the user's " +
	"instructions and definitions, the names of tables and the main results with their exact numbers. Reply with the notes only."

// past is the earlier turns as the model gets them: a summary of the old ones, then the recent ones whole.
type past struct {
	summary string
	turns   []pastTurn
}

type pastTurn struct {
	messages []llm.Message
	tokens   int
}

func (p past) tokens() int {
	n := llm.EstimateTokens(p.preface())
	for _, turn := range p.turns {
		n += turn.tokens
	}
	return n
}

func (p past) preface() string {
	if p.summary == "" {
		return ""
	}
	return "Earlier in this conversation:\n" + AsData(p.summary) + "\n\n"
}

// before puts the past in front of current. The summary joins the first message, because some chat
// templates refuse two user messages in a row.
func (p past) before(current []llm.Message) []llm.Message {
	var messages []llm.Message
	for _, turn := range p.turns {
		messages = append(messages, turn.messages...)
	}
	messages = append(messages, current...)
	messages[0].Text = p.preface() + messages[0].Text
	return messages
}

// recall reads the record backwards until budget is spent. It also returns the turns that the summary
// must take in for the rest to fit. Those go down to half the budget, so that the prefix then holds for many turns.
func recall(s *session.Session, budget int) (p past, overflow []session.Turn) {
	summary := s.Summary()
	turns := s.Turns()
	turns = turns[min(summary.Turns, len(turns)):]
	p.summary = summary.Text
	used, halfFull := p.tokens(), 0
	for _, turn := range slices.Backward(turns) {
		cost := messageTokens(turn.Messages...)
		if used += cost; used > budget {
			p.turns = p.turns[:halfFull]
			break
		}
		p.turns = append(p.turns, pastTurn{turn.Messages, cost})
		if used <= budget/2 || len(p.turns) == 1 {
			halfFull++
		}
	}
	slices.Reverse(p.turns)
	return p, turns[:len(turns)-len(p.turns)]
}

// summarise adds turns to the summary and stores it. The record keeps them whole. Each turn becomes a
// line or two as it was said; the model is asked to condense only once those outgrow limit.
func (t *Turn) summarise(ctx context.Context, turns []session.Turn, limit int) (string, error) {
	summary := t.Session.Summary()
	room := min(inputTokens(t.Model.Info())/2, maxPastTokens(t.Model.Info()))
	notes := strings.TrimSpace(clip(summary.Text, room/2) + "\n" + digest(turns, room/2))
	if llm.EstimateTokens(notes) > limit {
		step := t.live.start("summarise", "earlier turns")
		reply, err := t.Model.Chat(ctx, llm.Prompt(fmt.Sprintf(summaryPrompt, limit/4), AsData(notes)), nil)
		t.live.spend(reply.Usage)
		t.live.finish(step, err)
		if err != nil {
			return "", err
		}
		notes = clip(reply.Message.Text, limit)
	}
	return notes, t.Session.AppendSummary(session.Summary{Turns: summary.Turns + len(turns), Text: notes})
}

// digest gives the question, last query and answer of the newest turns that fit in budget.
func digest(turns []session.Turn, budget int) string {
	const partTokens = 80
	brief := func(text string) string {
		return strings.Join(strings.Fields(clip(text, min(partTokens, budget/4))), " ")
	}
	var entries []string
	for i, turn := range slices.Backward(turns) {
		var answer struct {
			Text    string
			Queries []struct{ SQL string }
		}
		_ = json.Unmarshal(turn.Answer, &answer) // A turn that was stopped or imported has none.
		if n := len(turn.Messages); n > 0 && answer.Text == "" {
			answer.Text = turn.Messages[n-1].Text
		}
		entry := "Q: " + brief(turn.Question)
		if n := len(answer.Queries); n > 0 {
			entry += "\nSQL: " + brief(answer.Queries[n-1].SQL)
		}
		entry += "\nA: " + brief(answer.Text)
		if budget -= llm.EstimateTokens(entry); budget < 0 {
			entries = append(entries, fmt.Sprintf("(%d turns are left out here.)", i+1))
			break
		}
		entries = append(entries, entry)
	}
	slices.Reverse(entries)
	return strings.Join(entries, "\n")
}
