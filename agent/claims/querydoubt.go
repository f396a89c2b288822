package claims

import (
	"regexp"
	"slices"
	"strings"

	"scaup/agent/claims/querycheck"
	"scaup/internal/answer"
)

// IsAboutQuery tells a doubt about a query from one about a claim.
func IsAboutQuery(w answer.Warning) bool {
	_, known := disclosures[w.Kind]
	return known || w.Kind == querycheck.JoinMultiplies
}

// disclosures are the words by which an answer owns up to each kind of doubt.
var disclosures = map[string]string{
	querycheck.PartialPeriod:     `partial|incomplete|unfinished|in progress|to[ -]date|so far|not (?:yet )?(?:a )?(?:complete|full|over|finished)|only (?:covers?|runs?|includes?|\d+ (?:days|weeks|months))|(?:covers?|has) only|\b[MQY]TD\b`,
	querycheck.NullDropped:       `\b(?:null|missing|blank|unknown|no recorded|without an?|with no|not recorded)\b`,
	querycheck.JoinDrops:         `\b(?:null|missing|unmatched|unknown|without an?|with no|no match\w*|not (?:found|listed) in)\b`,
	querycheck.AverageOfAverages: `unweighted|simple (?:average|mean)|(?:average|mean) of the \S+ (?:averages|means|rates)|weighted equally|equal(?:ly)? weight`,
}

// queryWarnings returns the doubts about the queries that an answer rests on, less those that it states itself.
// A query that the model has mended is not quoted, so its doubt is dropped.
func (e *Evidence) queryWarnings(a *answer.Answer, all results) []answer.Warning {
	var quoted []answer.Mention
	var text string
	for _, p := range a.AllProse() {
		quoted, text = append(quoted, p.Quoted()...), text+"\n"+p.Text
	}
	var warnings []answer.Warning
	for i, q := range a.Queries {
		charted := slices.ContainsFunc(a.Charts, func(c answer.Plot) bool { return c.Query == q.ID })
		// An answer that quotes no number rests on its last query.
		last := i == len(a.Queries)-1 && !slices.ContainsFunc(a.Numbers, func(n answer.Number) bool { return n.Traced })
		for _, d := range e.doubts[q.ID] {
			spoiled := func(m answer.Mention) bool { return spoils(d, all.find(q.ID), m) }
			if (charted || last && d.Rows == nil || slices.ContainsFunc(quoted, spoiled)) && !discloses(text, d) {
				warnings = append(warnings, answer.Warning{Kind: d.Kind, Text: d.Text, Query: q.ID})
			}
		}
	}
	return warnings
}

func spoils(d querycheck.Doubt, r *Result, m answer.Mention) bool {
	if r == nil || m.Query != r.ID && !strings.Contains(m.Formula, r.ID+"[") && !strings.Contains(m.Formula, r.ID+".") {
		return false
	}
	column := slices.IndexFunc(r.Columns, func(c Column) bool { return c.Name == m.Column })
	isName := column >= 0 && r.Columns[column].Label
	inRow := d.Rows == nil || slices.ContainsFunc(d.Rows, func(row int) bool {
		key := r.KeyOf(row)
		return m.Query == r.ID && m.Row == row+1 || len(key) > 0 && strings.Contains(m.Formula, key[len(key)-1].Text)
	})
	inColumn := d.Columns == nil || slices.ContainsFunc(d.Columns, func(j int) bool { return j == column || strings.Contains(m.Formula, r.Columns[j].Name) })
	if isName {
		// A name alone shows which query is meant only where it is the suspect period.
		return d.Rows != nil && inRow
	}
	return inRow && inColumn
}

func discloses(text string, d querycheck.Doubt) bool {
	words, known := disclosures[d.Kind]
	if !known {
		return false
	}
	admits := regexp.MustCompile(`(?i)` + words)
	for _, p := range passages(text, text) {
		sentence := text[p.Start:p.End]
		about := !strings.Contains(d.Kind, "drop") || slices.ContainsFunc(nameWords(strings.Join(d.Subject, " ")), func(w string) bool {
			return slices.Contains(nameWords(sentence), w)
		})
		if about && admits.MatchString(sentence) {
			return true
		}
	}
	return false
}
