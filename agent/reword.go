package agent

import (
	"context"
	"slices"
	"strings"

	"scaup/agent/claims"
	"scaup/internal/answer"
	"scaup/internal/llm"
)

const rewordPrompt = `Restate an analyst's answer so that it stays true when its queries run again on other data. Reply with the Markdown alone.
- ` + claims.HowToCite + `
- Cite every number, and every name that stands for a place in a ranking or for the latest period: {{q1[1].region}}, {{q1[-1].month:%B}}, {{q1[-1].total}}.
- Let the sign choose a direction: {{q1[-1].change:rose|fell}} by {{abs(q1[-1].change):.1f}}.
- Use plain verbs. Leave out judgements, such as "strong" or "flat", and explanations that no result shows.
- End a sentence that is true only of some data with its condition: {{while q1[-1].change > 0}}.`

// RejectedWording says that the model's new wording did not pass the checks.
type RejectedWording struct{ reason string }

func (e *RejectedWording) Error() string {
	return "The new wording did not pass the checks, so the report keeps the answer's own. " + e.reason
}

// Reword has the model restate a saved answer for any data. What it writes is checked as an answer is, and may be sent back once.
func (a *Agent) Reword(ctx context.Context, saved answer.Answer) (answer.Answer, error) {
	model, err := a.Model(ctx)
	if err != nil {
		return saved, err
	}
	results := clip(resultsText(saved), inputTokens(model.Info())/2)
	request := llm.Prompt(rewordPrompt, "Question: "+saved.Question+"\n\nResults:\n"+AsData(results)+"\n\nAnswer:\n"+AsData(saved.Text))
	var reason string
	for range 2 {
		reply, err := model.Chat(ctx, request, nil)
		if err != nil {
			return saved, err
		}
		prose := claims.Restate(saved, claims.WithoutApology(Unfence(reply.Message.Text)))
		if reason = claims.Doubts(prose); reason == "" {
			if reply.Truncated || !claims.Replaces(prose, saved.Prose, saved.Question, true) {
				return saved, &RejectedWording{"It was not a whole answer."}
			}
			prose.Warnings = slices.DeleteFunc(slices.Clone(saved.Warnings), func(w answer.Warning) bool { return !claims.IsAboutQuery(w) })
			saved.Prose, saved.Model = prose, model.Info().Name
			return saved, nil
		}
		request.Messages = append(request.Messages, reply.Message, llm.Message{Role: llm.RoleUser, Text: Correction(prose) + answerAgain})
	}
	return saved, &RejectedWording{"\n" + reason}
}

func resultsText(saved answer.Answer) string {
	var b strings.Builder
	for _, r := range claims.Results(saved.Queries) {
		fields := make([]string, len(r.Columns))
		for j, c := range r.Columns {
			fields[j] = c.Name
		}
		b.WriteString(r.ID + ": " + r.SQL + "\n" + strings.Join(fields, " | ") + "\n")
		for _, row := range r.Table.Cells {
			for j, cell := range row {
				fields[j] = cell.TextOrNull()
			}
			b.WriteString(strings.Join(fields, " | ") + "\n")
		}
	}
	return b.String()
}
