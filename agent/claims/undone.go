package claims

import (
	"context"
	"slices"
	"strings"

	"scaup/internal/answer"
	"scaup/internal/text/lazy"
)

// Undone is the kind of warning about a finding, chart or report that an answer only claims to have made.
const Undone = "undone"

const (
	madeVerb = `(?:recorded|saved|promoted|added|created|generated|drawn)`
	madeNoun = `(finding|chart|report)`
)

var (
	saysMade = lazy.Regexp(`(?i)\b` + madeVerb + ` (?:\pL+ ){0,4}?(?:an?|the) (?:\pL+ )?` + madeNoun + `\b|` +
		`\b` + madeNoun + ` (?:has been|was|is) (?:\pL+ )?` + madeVerb + `\b|\b(chart) (?:above |below )?(?:shows|displays|illustrates)\b`)
	asksToMake    = lazy.Regexp(`(?i)\b(?:record|save|promote|add|create|generate|draw|plot|make|write)\b[^.?!]*`)
	notOfThisTurn = lazy.Regexp(`(?i)\b(?:not?|cannot|can|could|would|will|should|if|earlier|previously|already|before)\b|n['’]t\b`)
)

// CheckAnswer is Check for the text that ends a turn, which may also say what the model has made.
func (e *Evidence) CheckAnswer(ctx context.Context, markdown string) answer.Prose {
	seen := e.Fork()
	return seen.withUndone(seen.check(markdown, seen.results(ctx)))
}

// withUndone doubts each claim to have made a thing that was asked for, and that no tool made.
func (e *Evidence) withUndone(p answer.Prose) answer.Prose {
	asked := strings.ToLower(strings.Join(asksToMake().FindAllString(e.question, -1), " "))
	// A report may hold findings and charts.
	if asked == "" || len(e.reports) > 0 {
		return p
	}
	made := map[string]int{"finding": len(e.findings), "chart": len(e.charts)}
	for _, s := range passages(p.Text, p.Text) {
		sentence := p.Text[s.Start:s.End]
		match := saysMade().FindStringSubmatch(sentence)
		if match == nil || notOfThisTurn().MatchString(sentence) {
			continue
		}
		thing := strings.ToLower(match[1] + match[2] + match[3])
		// A table of reports or charts is only data.
		isData := func(q answer.Query) bool { return strings.Contains(strings.ToLower(q.SQL), thing) }
		if made[thing] == 0 && strings.Contains(asked, thing) && !slices.ContainsFunc(e.queries, isData) {
			start := s.Start + strings.Index(sentence, match[0])
			p.Warnings = append(p.Warnings, answer.Warning{Kind: Undone, Text: "no tool made a " + thing, Start: start, End: start + len(match[0])})
		}
	}
	return p
}
