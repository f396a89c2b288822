package schema

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"unicode"
)

// What a word counts for, by where in a table it stands.
const inName, inColumn, inComment = 4.0, 1.5, 1.0

// rank returns the tables that share a word with text, best first. A word counts for more the fewer tables have it.
func rank(tables []*table, text string) []*table {
	scores := map[*table]float64{}
	for _, word := range slices.Compact(slices.Sorted(slices.Values(words(text)))) {
		holders := slices.DeleteFunc(slices.Clone(tables), func(t *table) bool { return t.vocabulary()[word] == 0 })
		for _, t := range holders {
			scores[t] += t.words[word] * math.Log(1+float64(len(tables))/float64(len(holders)))
		}
	}
	ranked := slices.DeleteFunc(slices.Clone(tables), func(t *table) bool { return scores[t] == 0 })
	slices.SortStableFunc(ranked, func(a, b *table) int {
		return cmp.Or(cmp.Compare(scores[b], scores[a]), len(a.Name)-len(b.Name))
	})
	return ranked
}

func (t *table) vocabulary() map[string]float64 {
	if t.words != nil {
		return t.words
	}
	t.words = map[string]float64{}
	add := func(text string, weight float64) {
		for _, word := range words(text) {
			t.words[word] = max(t.words[word], weight)
		}
	}
	add(t.SQL, inName)
	add(t.Comment, inComment)
	for _, column := range t.Columns {
		add(column.Name, inColumn)
		add(column.Comment, inComment)
	}
	return t.words
}

// words splits prose, snake_case and camelCase alike, and cuts English plurals so that orders meets order_id.
func words(text string) []string {
	var spaced strings.Builder
	previous := ' '
	for _, r := range text {
		switch {
		case !unicode.IsLetter(r) && !unicode.IsDigit(r):
			r = ' '
		case unicode.IsUpper(r) && unicode.IsLower(previous), unicode.Is(unicode.Han, r), unicode.Is(unicode.Han, previous):
			spaced.WriteByte(' ')
		}
		spaced.WriteRune(unicode.ToLower(r))
		previous = r
	}
	found := slices.DeleteFunc(strings.Fields(spaced.String()), func(word string) bool {
		return strings.Contains(" a an and are by for from how in is it of on or select the to was what which with ", " "+word+" ")
	})
	for i, word := range found {
		if len(word) > 3 {
			found[i] = strings.TrimRight(word, "sey")
			found[i] = cmp.Or(strings.TrimSuffix(found[i], "i"), word)
		}
	}
	return found
}
