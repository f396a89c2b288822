package display

import (
	"slices"
	"strings"

	"scaup/internal/answer"
)

const (
	maxLiveSteps  = 12
	maxStepLength = 120
)

// LiveAnswer renders an answer in the making: its latest steps and the text so far.
func LiveAnswer(a answer.Answer) Bundle {
	parts := []forms{stepLines(a.Steps[max(0, len(a.Steps)-maxLiveSteps):])}
	status := "Working"
	if a.Text != "" {
		parts = append(parts, renderProse(answer.Prose{Text: a.Text}, nil))
		status = "Writing; numbers are not checked yet"
	}
	if slices.ContainsFunc(a.Steps, func(s answer.Step) bool { return s.State == answer.StepWaiting }) {
		status = "Waiting for your answer"
	}
	return stack(append(parts, caption(joinParts(status, cost(a))))...).bundle().asProgress()
}

// StoppedAnswer renders the steps and queries of a turn that ended with no answer.
func StoppedAnswer(a answer.Answer, reason string) Bundle {
	a.Steps = slices.Clone(a.Steps)
	for i := range a.Steps {
		if a.Steps[i].State == answer.StepRunning {
			a.Steps[i].State = answer.StepStopped
		}
	}
	return stack(stepLines(a.Steps), queryFolds(a.Queries), caption(joinParts(reason, cost(a)))).bundle()
}

// Answer renders a finished answer.
func Answer(a answer.Answer) Bundle {
	a.Version = answer.AnswerVersion
	a.Numbers, a.Queries, a.Warnings = orEmpty(a.Numbers), orEmpty(a.Queries), orEmpty(a.Warnings)
	parts := []forms{renderProse(a.Prose, a.Queries)}
	for _, w := range a.Warnings {
		if w.End == 0 && w.Kind != answer.Untraced {
			parts = append(parts, warning(joinFilled([]string{w.Query, w.Text}, ": ")))
		}
	}
	parts = append(parts, caption(verdict(a)))
	for _, note := range a.Notes {
		parts = append(parts, caption(note))
	}
	parts = append(parts, caption(cost(a)), queryFolds(a.Queries, a.AllProse()...))
	if len(a.Steps) > 0 {
		parts = append(parts, forms{html: fold(Count(len(a.Steps), "step"), stepLines(a.Steps).html)})
	}
	b := stack(parts...).bundle()
	b.Data[answer.AnswerMIME] = a
	return b
}

// verdict says what was checked, and what was not.
func verdict(a answer.Answer) string {
	var checked []string
	if traced := len(a.Numbers) - len(a.Untraced()); traced > 0 {
		checked = append(checked, Count(traced, "number"))
	}
	if a.Checked == 1 {
		checked = append(checked, "1 direction, rank or comparison")
	} else if a.Checked > 1 {
		checked = append(checked, Thousands(a.Checked)+" directions, ranks or comparisons")
	}
	text := "Nothing here was checked against a query result."
	if len(checked) > 0 {
		text = "Checked against the results: " + strings.Join(checked, " and ") + ". Not checked: "
		if len(a.Unchecked) > 0 {
			text += "what the model worked out itself (" + strings.Join(a.Unchecked, "; ") + "), "
		}
		text += "other wording, and whether the SQL fits the question."
	}
	for _, w := range a.Warnings {
		if w.Kind == answer.Untraced && !strings.Contains(text, w.Text+".") {
			text += " " + w.Text + "."
		}
	}
	return text
}

// cost gives the model, tokens and time, as far as they are known.
func cost(a answer.Answer) string {
	var tokens, elapsed string
	if u := a.Usage; u != (answer.Usage{}) {
		tokens = Count(u.InputTokens, "token") + " in, " + Thousands(u.OutputTokens) + " out"
	}
	if a.Elapsed > 0 {
		elapsed = Duration(a.Elapsed)
	}
	return joinParts(a.Model, tokens, elapsed)
}

// Sources folds each query away with its result, in which the cells that the prose quotes are marked.
func Sources(queries []answer.Query, prose ...answer.Prose) Bundle {
	names := make([]string, len(queries))
	for i, q := range queries {
		names[i] = q.ID
	}
	return Bundle{
		Data:     map[string]any{"text/html": queryFolds(queries, prose...).html, "text/plain": "Queries: " + strings.Join(names, ", ")},
		Metadata: map[string]any{"scaup": map[string]any{"role": "sources"}},
	}
}

func queryFolds(queries []answer.Query, prose ...answer.Prose) forms {
	var quoted []answer.Mention
	for _, p := range prose {
		quoted = append(quoted, p.Quoted()...)
	}
	folds := make([]forms, len(queries))
	for i, q := range queries {
		folds[i] = queryFold(q, quoted)
	}
	return stack(folds...)
}

func queryFold(q answer.Query, quoted []answer.Mention) forms {
	size, earlier := "for a chart", ""
	result := forms{}
	if q.Result != nil {
		s := tableSheet(q.Result)
		s.targets = map[[2]int]string{}
		for _, m := range quoted {
			if m.Query == q.ID && m.Row > 0 && q.Anchor != "" {
				s.targets[[2]int{m.Row - 1, columnOf(q, m)}] = targetOf(q, m)
			}
		}
		size, result = rowTotal(q.Result), s.forms()
	}
	if q.Earlier {
		earlier = "from an earlier question"
	}
	title := joinParts("Query "+q.ID, q.Engine, size, earlier)
	sql := forms{
		html:     div("margin:4px 0", preformattedHTML(q.SQL)),
		markdown: escapeInline(title) + "\n\n" + Fence("sql", q.SQL),
		plain:    title + "\n" + q.SQL,
	}
	if q.Anchor != "" {
		sql.html = `<div` + target(q.Anchor) + `>` + sql.html + `</div>`
	}
	all := stack(sql, result)
	all.html = fold(title, all.html)
	return all
}

func stepLines(steps []answer.Step) forms {
	lines := make([]forms, len(steps))
	for i, step := range steps {
		state := map[answer.StepState]string{
			answer.StepRunning: "running", answer.StepFailed: "failed", answer.StepWaiting: "waiting", answer.StepStopped: "not finished",
		}[step.State]
		lines[i] = caption(joinParts(step.Tool, brief(step.Detail), state, brief(step.Note)))
	}
	return stack(lines...)
}

// brief puts text on one short line.
func brief(text string) string {
	return Ellipsis(strings.Join(strings.Fields(firstRunes(text, 4*maxStepLength)), " "), maxStepLength)
}

// orEmpty keeps a list that the format promises from being written as null.
func orEmpty[T any](list []T) []T {
	if list == nil {
		return []T{}
	}
	return list
}
