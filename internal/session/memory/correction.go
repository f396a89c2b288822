package memory

import (
	"slices"
	"strings"
)

var correctionMarks = []string{"correction:", "correction,", "actually,", "actually ", "no,", "update:"}

// cutCorrectionMark removes an opening such as "Actually," and reports whether there was one.
func cutCorrectionMark(text string) (string, bool) {
	text = strings.TrimSpace(text)
	for _, mark := range correctionMarks {
		if len(text) > len(mark) && strings.EqualFold(text[:len(mark)], mark) {
			return strings.TrimSpace(text[len(mark):]), true
		}
	}
	return text, false
}

// corrected returns the entry that text corrects: the one with the id replaces or, if the text calls
// itself a correction, the only one that it restates. It returns nil if there is none.
func (m *Memory) corrected(text, replaces string) (*Entry, error) {
	if replaces != "" {
		return m.find(replaces)
	}
	text, marked := cutCorrectionMark(text)
	text, _, contrasts := strings.Cut(text, ", not ")
	if !marked && !contrasts {
		return nil, nil
	}
	all, err := m.Entries()
	if err != nil {
		return nil, err
	}
	all = slices.DeleteFunc(all, func(e Entry) bool {
		old, _, _ := strings.Cut(e.Text, ", not ")
		return !restates(words(text), words(old))
	})
	if len(all) != 1 {
		return nil, nil
	}
	return &all[0], nil
}

// restates reports whether two statements open alike and differ in one place, which is at most half of the old one.
func restates(text, old []string) bool {
	size, head, tail := min(len(text), len(old)), 0, 0
	for head < size && text[head] == old[head] {
		head++
	}
	for head+tail < size && text[len(text)-1-tail] == old[len(old)-1-tail] {
		tail++
	}
	subject := keywords(strings.Join(old[:head], " "))
	changed := text[head : len(text)-tail]
	twoPlaces := slices.ContainsFunc(old[head:len(old)-tail], func(word string) bool { return slices.Contains(changed, word) })
	return len(subject) > 0 && 2*(head+tail) >= len(old) && !twoPlaces
}
