package claims

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"scaup/internal/text/lazy"
)

var (
	blockStart   = lazy.Regexp(`^\s*(?:>|[-+*]\s|\d{1,9}[.)]\s|#{1,6}\s)`)
	tableRule    = lazy.Regexp(`^\s*\|?\s*:?-+:?\s*(?:\|\s*:?-+:?\s*)*\|?\s*$`)
	sentenceEnd  = lazy.Regexp(`[.!?][*_)"”]*\s+|。`)
	abbreviation = lazy.Regexp(`(?i)(?:^|[\s(.])(?:\pL|vs|inc|co|corp|ltd|approx|ca|no|st|mr|mrs|dr|etc|bzw|mio|mrd|jan|feb|aug|sept?|oct|nov|dec)$`)
	dayOrdinal   = lazy.Regexp(`(?:^|\s)\d\d?$`)
)

// passages cuts a text by its layout. text has no markup inside a cited value.
func passages(text, wording string) []*Passage {
	var all []*Passage
	var header, open *Passage
	fenced := false
	lines := slices.Collect(strings.Lines(text))
	for i, at := 0, 0; i < len(lines); at, i = at+len(lines[i]), i+1 {
		line := strings.TrimRight(lines[i], " \t\r\n")
		p := &Passage{Start: at, End: at + len(line)}
		isFence := strings.HasPrefix(strings.TrimSpace(line), "```") || strings.HasPrefix(strings.TrimSpace(line), "~~~")
		piped := strings.Contains(line, "|")
		switch {
		case isFence, line == "", tableRule().MatchString(line):
			if fenced, open = fenced != isFence, nil; !piped {
				header = nil
			}
			continue
		case fenced:
			p.Layout = Code
		case piped && header != nil:
			p.Layout, p.header = TableRow, header
		case piped && i+1 < len(lines) && tableRule().MatchString(lines[i+1]):
			p.Layout, header = TableHeader, p
		case strings.HasPrefix(strings.TrimSpace(line), "#") && blockStart().MatchString(line):
			p.Layout = Heading
		case open != nil && !blockStart().MatchString(line) && !startsAfresh(text, open.End, at):
			open.End = p.End
			continue
		}
		if all, open = append(all, p), nil; p.Layout == Sentence {
			open, header = p, nil
		}
	}
	return sentences(all, text, wording)
}

// startsAfresh tells a line that was broken on purpose from one that was only wrapped.
func startsAfresh(text string, end, next int) bool {
	first, _ := utf8.DecodeRuneInString(strings.TrimLeft(text[next:], " \t*_"))
	return strings.HasPrefix(text[end:], "  ") || text[end-1] == '\\' || unicode.IsUpper(first) && strings.ContainsAny(text[end-1:end], ".:*%0123456789")
}

func sentences(blocks []*Passage, text, wording string) []*Passage {
	var all []*Passage
	for _, p := range blocks {
		from := p.Start + len(blockStart().FindString(text[p.Start:p.End]))
		for _, at := range sentenceEnd().FindAllStringIndex(text[from:p.End], -1) {
			stop, next := from+at[0], from+at[1]
			if p.Layout == Sentence && next < p.End && endsSentence(text, wording, p.Start, stop, next) {
				end := len(strings.TrimRight(text[:next], " \t\r\n"))
				all = append(all, &Passage{Start: p.Start, End: end, Continues: p.Continues})
				p.Start, p.Continues = next, true
			}
		}
		all = append(all, p)
	}
	for i, p := range all[min(1, len(all)):] {
		p.before = all[i]
	}
	return all
}

func endsSentence(text, wording string, start, stop, next int) bool {
	const longest = 2000
	sentence := text[max(start, next-longest):next]
	if marker := blockStart().FindString(sentence); marker != "" {
		sentence = sentence[len(marker):]
	}
	first, _ := utf8.DecodeRuneInString(strings.TrimLeft(wording[next:], " "))
	lead := before(text, stop)
	// A passage must hold its own emphasis whole, and a full stop inside code is no end.
	balanced := strings.Count(sentence, "**")%2 == 0 && strings.Count(sentence, "*")%2 == 0 && strings.Count(sentence, "`")%2 == 0 &&
		len(underscoreEdge().FindAllString(sentence, -1))%2 == 0 && strings.Count(sentence, "(") <= strings.Count(sentence, ")") && strings.Count(sentence, "[") <= strings.Count(sentence, "]")
	isDay := dayOrdinal().MatchString(lead) && dayBeforeMonth().MatchString(text[stop:min(len(text), stop+contextBytes)])
	return balanced && wording[stop] != ' ' && !unicode.IsLower(first) && !isDay && !blockStart().MatchString(after(text, next)) &&
		(text[stop] != '.' || !abbreviation().MatchString(lead) || neutral.has(strings.ToLower(words().FindString(after(text, next)))))
}

var underscoreEdge = lazy.Regexp(`(?:^|[\s*(])_+[^\s_]|[^\s_]_+(?:$|[\s*).,;:])`)

// dayBeforeMonth matches what follows the day in 30. Dezember, in the languages that write it so.
var dayBeforeMonth = lazy.Regexp(`^\. (?:Jan|Jän|Feb|Mär|Mar|Apr|Mai|Maj|Jun|Jul|Aug|Sep|Okt|Nov|De[zcs])\pL*\b`)
