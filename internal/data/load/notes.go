package load

import (
	"slices"
	"strings"
	"unicode"

	"scaup/display"
)

// settlePending judges rows that more data follows. Those of another shape than the data are headings.
func (b *body) settlePending() {
	for _, r := range b.pending {
		words := r.filled() == 1 && b.kindOf(r.cells[r.first()]) == kindText
		atLead, thin := r.first() <= b.lead, r.count < b.thinnest && r.count <= (b.width+1)/2
		switch {
		case b.settings.Ragged:
			b.keep(r)
			continue
		case atLead && words && (b.leadMisfits(r.record) || r.gap > 0 && thin):
			b.headings.add(r.line, r.label())
		case words && !b.hasWidth(r.record), atLead && thin && b.leadMisfits(r.record) && b.hasWidth(r.record):
			b.strays.add(r.line, r.label())
		default:
			b.keepDoubtful(r)
			continue
		}
		b.drop(r.line)
	}
	b.pending = b.pending[:0]
}

func (b *body) keepDoubtful(r row) {
	if b.keep(r); r.filled() == 1 && b.width > 2 && !isTyped(r.cells[r.first()]) {
		b.lone.add(r.line, r.label())
	}
}

// settleFooter judges the rows that no data follows. They are data up to the first that shows itself to be a note.
func (b *body) settleFooter() {
	start := slices.IndexFunc(b.pending, b.isNote)
	switch {
	case b.seen == 0 && start == 0 && !b.leadMisfits(b.pending[0].record), start < 0:
		start = len(b.pending)
	case b.endsInTotal, b.pending[start].gap == 0 && b.pending[start].first() > b.lead: // scattered words belong together
		start = 0
	}
	for _, r := range b.pending[:start] {
		b.keepDoubtful(r)
	}
	const shown = 5
	for i, r := range b.pending[start:] {
		if b.drop(r.line); i < shown {
			b.note("Skipped %s under the table: %s.", b.at(r.line), r.record)
		}
	}
	if len(b.pending)-start > shown {
		b.note("Skipped the rest, down to %s.", b.at(b.last))
	}
	if figures := slices.DeleteFunc(slices.Clone(b.pending[start:]), func(r row) bool { return r.fits < 2 }); len(figures) > 1 {
		b.warn("Skipped %s of figures under the table, from %s. Pass --range A%d:%s%d if they are data.",
			display.Count(int64(len(figures)), "row"), b.at(figures[0].line), b.top(), columnLetters(b.width-1), figures[len(figures)-1].line)
	} else if start < len(b.pending) {
		b.note("Pass --range A%d if these are data.", b.top())
	}
}

// top is the table's first line.
func (b *body) top() int {
	if b.header.line > 0 {
		return b.header.line
	}
	return b.first
}

func (b *body) isNote(r row) bool {
	label, thin := r.label(), r.count < b.thinnest
	switch {
	case startsNote(label) && r.fits == 0, b.leadMisfits(r.record) && thin:
		return true
	case r.gap > 0 || b.endsInTotal:
		return thin || b.isShort(r.record) || r.fits == 0 && r.misfits > 0
	}
	return r.filled() == 1 && thin && (isSentence(label) || b.isShort(r.record) && strings.Contains(label, " "))
}

var noteStarts = []string{"source:", "sources:", "note:", "notes:", "quelle:", "generated ", "generated:", "exported ", "exported:", "copyright ", "*", "©", "```", "# "}

func startsNote(text string) bool {
	lower := strings.ToLower(text)
	return strings.HasSuffix(text, ":") || slices.ContainsFunc(noteStarts, func(start string) bool { return strings.HasPrefix(lower, start) })
}

// isSentence tells prose, a footnote or a rule from a name such as "Acme Inc."
func isSentence(text string) bool {
	words := strings.Fields(text)
	first, last := []rune(words[0])[0], []rune(words[len(words)-1])[0]
	switch {
	case len(words) > 5, strings.Contains(text, ": "), strings.HasSuffix(text, "。"), strings.Trim(text, "-_=") == "":
		return true
	case len(words) == 2: // (1) Provisional
		return strings.ContainsAny(words[0], ")]¹²³†") || !unicode.IsLetter(first) && strings.HasSuffix(text, ".")
	}
	return len(words) > 2 && (!unicode.IsLetter(first) || strings.HasSuffix(text, ".") && unicode.IsLower(last))
}
