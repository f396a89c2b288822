package claims

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"scaup/display"
	"scaup/internal/answer"
	"scaup/internal/text/lazy"
)

// Doubts lists, for the model, each doubted claim with the facts. It quotes data, and is empty for sound prose.
func Doubts(p answer.Prose) string {
	const most = 20
	var lines []string
	for _, w := range p.Warnings {
		line := fmt.Sprintf("- %q: %s", strings.Join(strings.Fields(p.Text[w.Start:w.End]), " "), w.Text)
		if w.Kind == answer.Untraced || w.Kind == "citation" {
			line = "- " + w.Text
		} else if w.Query != "" {
			line += " (" + w.Query + ")"
		}
		if !slices.Contains(lines, line) && len(lines) < most {
			lines = append(lines, line)
		}
	}
	return strings.Join(lines, "\n")
}

// HowToMend follows Doubts.
const HowToMend = "Correct each from the results, or compute it from the tables with query_sql without typing it into the SQL, or leave it out."

var aboutCorrection = lazy.Regexp(`(?i)\b(?:apolog|sorry|you(?:'| a)re (?:right|correct)|good catch|thanks?\b|correction|corrected|mistake|my (?:previous|earlier|last)|` +
	`previous (?:answer|response|reply)|no query result|query results? (?:do|does|contain)|those numbers|these numbers|rewrit|revised)`)

// WithoutApology drops the sentences about a correction with which a reply to one may open.
func WithoutApology(reply string) string {
	for _, p := range passages(reply, display.Wording(reply)) {
		sentence := reply[p.Start:p.End]
		if !aboutCorrection().MatchString(sentence) || strings.ContainsAny(sentence, "0123456789") {
			return reply[p.Start:]
		}
	}
	return ""
}

// Replaces reports whether the reply to a correction is a whole answer, which can take the place of the first.
// requeried says that queries ran in between, so its values may be others.
func Replaces(reply, first answer.Prose, question string, requeried bool) bool {
	if strings.TrimSpace(reply.Text) == "" || aboutCorrection().MatchString(reply.Text) && !aboutCorrection().MatchString(first.Text+question) {
		return false
	}
	has := map[string]bool{}
	for _, m := range reply.Quoted() {
		has[m.Value] = true
	}
	if len(has) == 0 && len(first.Quoted()) == 0 {
		topic := nameWords(question + " " + first.Text)
		return slices.ContainsFunc(nameWords(reply.Text), func(w string) bool { return len(w) > 3 && !neutral.has(w) && slices.Contains(topic, w) })
	}
	// The names may rightly be others, but most of the sound numbers must still be there.
	had, kept := map[string]bool{}, 0
	for _, n := range first.Numbers {
		if n.Traced && !had[n.Value] && has[n.Value] {
			kept++
		}
		had[n.Value] = had[n.Value] || n.Traced
	}
	maps.DeleteFunc(had, func(_ string, traced bool) bool { return !traced })
	return (requeried || 2*kept >= len(had)) && 2*len(reply.InOrder()) >= min(len(first.Quoted()), 2*len(had)+len(first.Warnings))
}
