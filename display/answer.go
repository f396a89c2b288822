package display

import (
	"html"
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
	return stack(append(parts, caption(joinParts(status, cost(a))))...).bundle()
}

// StoppedAnswer renders the steps and queries of a turn that ended with no answer.
func StoppedAnswer(a answer.Answer, reason string) Bundle {
	return stack(stepLines(a.Steps), queryFolds(a), caption(joinParts(reason, cost(a)))).bundle()
}

// Answer renders a finished answer.
func Answer(a answer.Answer) Bundle {
	a.Version = answer.AnswerVersion
	a.Numbers, a.Queries = orEmpty(a.Numbers), orEmpty(a.Queries)
	parts := []forms{renderProse(a.Prose, a.Queries), caption(joinParts(verdict(a), cost(a)))}
	for _, note := range a.Notes {
		parts = append(parts, caption(note))
	}
	parts = append(parts, queryFolds(a))
	if len(a.Steps) > 0 {
		parts = append(parts, forms{html: fold(Count(int64(len(a.Steps)), "step"), stepLines(a.Steps).html)})
	}
	b := stack(parts...).bundle()
	b.Data[answer.AnswerMIME] = a
	return b
}

// verdict sums up the tracing.
func verdict(a answer.Answer) string {
	total, untraced := int64(len(a.Numbers)), int64(len(a.Untraced()))
	switch {
	case total == 0:
		return ""
	case untraced == 0:
		return Count(total, "number") + " traced"
	default:
		return Thousands(untraced) + " of " + Count(total, "number") + " not found in any query result"
	}
}

// cost gives the model, tokens and time, as far as they are known.
func cost(a answer.Answer) string {
	var tokens, elapsed string
	if u := a.Usage; u != (answer.Usage{}) {
		tokens = Count(int64(u.InputTokens), "token") + " in, " + Thousands(int64(u.OutputTokens)) + " out"
	}
	if a.Elapsed > 0 {
		elapsed = Duration(a.Elapsed)
	}
	return joinParts(a.Model, tokens, elapsed)
}

func queryFolds(a answer.Answer) forms {
	folds := make([]forms, len(a.Queries))
	for i, q := range a.Queries {
		folds[i] = queryFold(q)
	}
	return stack(folds...)
}

func queryFold(q answer.Query) forms {
	size, earlier := "for a chart", ""
	result := forms{}
	if q.Result != nil {
		size = rowTotal(q.Result)
		result = tableSheet(q.Result).forms()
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
	all := stack(sql, result)
	all.html = fold(title, all.html)
	return all
}

func stepLines(steps []answer.Step) forms {
	lines := make([]forms, len(steps))
	for i, step := range steps {
		state := map[answer.StepState]string{answer.StepRunning: "running", answer.StepFailed: "failed"}[step.State]
		lines[i] = caption(joinParts(step.Tool, brief(step.Detail), state, brief(step.Note)))
	}
	return stack(lines...)
}

// brief puts text on one short line.
func brief(text string) string {
	return ellipsis(strings.Join(strings.Fields(firstRunes(text, 4*maxStepLength)), " "), maxStepLength)
}

func caption(text string) forms {
	return forms{html: div(captionStyle+";line-height:1.7", escapeHTML(text)), markdown: EscapeMarkdown(text), plain: text}
}

func fold(summary, markup string) string {
	return `<details style="margin:0"><summary style="cursor:pointer;display:list-item;line-height:1.7;` + captionStyle + `">` +
		html.EscapeString(summary) + `</summary>` + div("margin:0 0 6px 14px", markup) + `</details>`
}

func joinParts(parts ...string) string { return joinFilled(parts, separator) }

func joinFilled(parts []string, between string) string {
	return strings.Join(slices.DeleteFunc(parts, func(p string) bool { return p == "" }), between)
}

// orEmpty keeps a list that the format promises from being written as null.
func orEmpty[T any](list []T) []T {
	if list == nil {
		return []T{}
	}
	return list
}

// forms is one piece of output in the three text forms.
type forms struct{ html, markdown, plain string }

func stack(parts ...forms) forms {
	var markup, markdown, plain []string
	for _, p := range parts {
		markup, markdown, plain = append(markup, p.html), append(markdown, strings.Trim(p.markdown, "\n")), append(plain, p.plain)
	}
	return forms{html: strings.Join(markup, ""), markdown: joinFilled(markdown, "\n\n"), plain: joinFilled(plain, "\n\n")}
}

func (f forms) bundle() Bundle {
	return Bundle{Data: map[string]any{"text/html": f.html, "text/markdown": f.markdown + "\n", "text/plain": f.plain}}
}
