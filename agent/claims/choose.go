package claims

import (
	"slices"
	"strings"

	"scaup/internal/answer"
)

var sentenceEnd = pattern(`[.!?;。]\s|\n`)

// Sentence returns the bounds of the sentence, list item or table row around an offset.
func Sentence(wording string, at int) (start, end int) {
	const longest = 600
	start, end = max(0, at-longest), min(len(wording), at+longest)
	if ends := sentenceEnd().FindAllStringIndex(wording[start:at], -1); len(ends) > 0 {
		start += ends[len(ends)-1][1]
	}
	if next := sentenceEnd().FindStringIndex(wording[at:end]); next != nil {
		end = at + next[1]
	}
	return start, end
}

// Closeness scores how surely a name is what a value is said of, from 0 to 60.
// A name in the same sentence beats one in an earlier sentence, and a name before the value one after it.
func Closeness(wording string, name, value answer.Mention) float64 {
	start, end := Sentence(wording, value.Start)
	return closeness(start, end, name, value)
}

func closeness(start, end int, name, value answer.Mention) float64 {
	distance := float64(max(value.Start-name.End(), name.Start-value.End()))
	switch {
	case name.Start >= end:
		return 1
	case name.Start < start:
		return 20 - min(distance, 500)*0.02
	case name.Start < value.Start:
		return 60 - min(distance, 80)*0.3
	default:
		return 52 - min(distance, 80)*0.3
	}
}

type rowKey struct {
	result *result
	row    int
}

// anchor is a place where the prose may be naming a row.
type anchor struct {
	answer.Mention
	column int
}

// best picks, among the cells that give a value, the one that its sentence is about.
func (t *tracer) best(at answer.Mention, matches []match) match {
	start, end := Sentence(t.wording, at.Start)
	sentence := strings.ToLower(t.wording[start:end])
	var chosen match
	var highest float64
	for i, m := range matches {
		score := m.prior() + t.support(start, end, at, m)
		if columnIsNamed(m.columnName(), sentence) {
			score += 8
		}
		if slices.Contains(t.used[rowKey{m.result, m.row}], m.column) {
			score -= 15
		}
		if i == 0 || score > highest {
			chosen, highest = m, score
		}
	}
	return chosen
}

// support adds up, for each other column of the match's row, how close the prose names it.
func (t *tracer) support(start, end int, at answer.Mention, m match) float64 {
	nearest := map[int]float64{}
	for _, a := range t.anchors[rowKey{m.result, m.row}] {
		if a.Start != at.Start && a.column != m.column {
			nearest[a.column] = max(nearest[a.column], closeness(start, end, a.Mention, at))
		}
	}
	var sum float64
	for column := range m.result.Columns {
		sum += nearest[column]
	}
	return sum
}

// prior is how likely a cell is to be meant before the sentence is read.
func (m match) prior() float64 {
	score := float64(m.result.order) * 0.01
	switch rows := len(m.result.Result.Cells); {
	case m.row == 0 && rows == 1:
		score -= 20
	case m.row == 0:
		score += 22
	case rows == 1:
		score += 25
	case m.row == 1 && m.result.Ordered:
		score += 3
	}
	if m.exact {
		score += 10
	}
	if !m.result.Earlier {
		score += 12
	}
	return score
}

func columnIsNamed(column, sentence string) bool {
	const stem = 4
	return slices.ContainsFunc(words().FindAllString(strings.ToLower(column), -1), func(word string) bool {
		return len(word) > 2 && strings.Contains(sentence, word[:min(len(word), stem)])
	})
}
