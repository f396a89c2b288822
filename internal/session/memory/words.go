package memory

import (
	"slices"
	"strings"
	"unicode"
)

// stopWords say nothing about a statement's subject. They include the frame that models put around
// a user's words, as in "the user prefers".
const stopWords = " a an the is are was were be been am of in on at to for from by with as and or that this it its" +
	" i we my our me us you your they their do does did have has had what which who how please" +
	" user prefer want like decided remember should "

// words splits text into lower-case words and numbers. Scripts without spaces give a word per character.
func words(text string) []string {
	var spaced strings.Builder
	for _, r := range strings.ToLower(text) {
		switch {
		case unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai):
			spaced.WriteString(" " + string(r) + " ")
		case unicode.In(r, unicode.Letter, unicode.Number, unicode.Mark):
			spaced.WriteRune(r)
		default:
			spaced.WriteByte(' ')
		}
	}
	return strings.Fields(spaced.String())
}

// keywords returns the distinct words that carry the subject, without a plural s.
func keywords(text string) []string {
	var found []string
	for _, word := range words(text) {
		stem := strings.TrimSuffix(word, "s")
		if stem != "" && !strings.Contains(stopWords, " "+word+" ") && !strings.Contains(stopWords, " "+stem+" ") {
			found = append(found, stem)
		}
	}
	slices.Sort(found)
	return slices.Compact(found)
}

// shared returns the keywords that two sorted lists have in common.
func shared(a, b []string) []string {
	return slices.DeleteFunc(slices.Clone(a), func(word string) bool {
		_, found := slices.BinarySearch(b, word)
		return !found
	})
}

// sentences splits text at line ends and at sentence marks. A point inside a number or a name ends nothing.
func sentences(text string) []string {
	var found []string
	runes, start := []rune(text), 0
	for i, r := range runes {
		last := i == len(runes)-1
		if last || strings.ContainsRune("\n。！？", r) || strings.ContainsRune(".!?", r) && unicode.IsSpace(runes[i+1]) {
			if sentence := strings.TrimSpace(string(runes[start : i+1])); sentence != "" {
				found = append(found, sentence)
			}
			start = i + 1
		}
	}
	return found
}
