package claims

import (
	"context"
	"slices"

	"scaup/display"
	"scaup/internal/answer"
)

// maxFigures bounds the work on one text. Numbers past it are untraced.
const maxFigures = 2000

// tracer traces one text.
type tracer struct {
	text, wording string
	results       []*result
	anchors       map[rowKey][]anchor
	// used lists the columns of each row that numbers have been traced to.
	used map[rowKey][]int
}

// Trace finds the numbers and names in a model's Markdown and ties each to the cell that gave it.
func (e *Evidence) Trace(ctx context.Context, text string) answer.Prose {
	seen := e.Fork()
	return seen.trace(text, seen.results(ctx))
}

func (e *Evidence) trace(text string, results []*result) answer.Prose {
	t := &tracer{text: text, wording: display.Wording(text), results: results,
		anchors: map[rowKey][]anchor{}, used: map[rowKey][]int{}}
	names := t.names()
	for _, n := range names {
		for _, cell := range n.cells {
			t.anchor(n.Mention, cell)
		}
	}
	prose := answer.Prose{Text: text}
	numbers := t.numbers(t.claims(names, e.asked))
	// From here on it is the numbers that say which row a name means.
	t.anchors, t.used = map[rowKey][]anchor{}, nil
	for _, n := range numbers {
		if prose.Numbers = append(prose.Numbers, n.Number); n.Traced {
			t.anchor(n.Mention, n.match)
		}
	}
	slices.SortFunc(names, func(a, b name) int { return a.Start - b.Start })
	for _, n := range names {
		prose.Names = append(prose.Names, t.best(n.Mention, n.cells).at(n.Mention))
	}
	return prose
}

func (t *tracer) anchor(at answer.Mention, m match) {
	key := rowKey{m.result, m.row}
	t.anchors[key] = append(t.anchors[key], anchor{at, m.column})
}

func (m match) at(place answer.Mention) answer.Mention {
	mention := m.mention(place.Text, place.Start)
	mention.Format, mention.Unit = m.format, m.unit
	return mention
}

// claims returns the figures that are neither part of a name nor to be ignored.
func (t *tracer) claims(names []name, asked []question) []claim {
	all := figures(t.text, t.wording)
	grouped := slices.ContainsFunc(all, func(f figure) bool { return len(f.readings) > 0 && f.readings[0].format.Group == "," })
	var claims []claim
	for i, role := range roles(t.wording, all, asked) {
		f := all[i]
		if role == ignored || overlapsAny(names, f.start, f.digitsEnd) {
			continue
		}
		if overlapsAny(names, f.digitsEnd, f.end) {
			f.end = f.digitsEnd
		}
		start, end := Sentence(t.wording, f.start)
		claims = append(claims, claim{
			figure: f, role: role, grouped: grouped, text: t.text[f.start:f.end], number: t.text[f.start:f.digitsEnd],
			hedged: hedgeBefore().MatchString(before(t.wording, f.start)), falling: fallWords().MatchString(t.wording[start:end]),
		})
	}
	return claims
}

func (c claim) place() answer.Mention { return answer.Mention{Text: c.text, Start: c.start} }

type number struct {
	answer.Number
	match match
}

func (t *tracer) numbers(claims []claim) []number {
	all := sources(t.results)
	matches := make([][]match, len(claims))
	for i, c := range claims[:min(len(claims), maxFigures)] {
		for _, s := range all {
			m, ok := c.match(s)
			if !ok {
				continue
			}
			if matches[i] = append(matches[i], m); m.exact && s.row > 0 && s.result.labels[s.column] {
				t.anchor(c.place(), m)
			}
		}
	}
	var numbers []number
	for i, c := range claims {
		if len(matches[i]) > 0 {
			m := t.best(c.place(), matches[i])
			key := rowKey{m.result, m.row}
			t.used[key] = append(t.used[key], m.column)
			numbers = append(numbers, number{answer.Number{Mention: m.at(c.place()), Traced: true}, m})
		} else if c.role == quantity {
			numbers = append(numbers, number{Number: answer.Number{Mention: c.place()}})
		}
	}
	return numbers
}
