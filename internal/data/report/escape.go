package report

import (
	"strings"

	"scaup/internal/data/report/formula"
)

// Writer builds a report's prose in which the given Markdown can open no block and no placeholder.
type Writer struct {
	done, pending strings.Builder
}

// Markdown adds text that the report will show as Markdown and nothing more.
func (w *Writer) Markdown(text string) { w.pending.WriteString(text) }

// Value adds a placeholder.
func (w *Writer) Value(p formula.Placeholder) {
	// The text is escaped together with the opening braces, since it may end in a brace or a backslash.
	escaped := escapeBraces(w.pending.String() + "{{")
	w.done.WriteString(strings.TrimSuffix(escaped, `\{{`) + "{{" + p.String() + "}}")
	w.pending.Reset()
}

// String returns the prose so far.
func (w *Writer) String() string {
	text := strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(w.done.String() + escapeBraces(w.pending.String()))
	return editFenceLines(text, func(line string) string { return `\` + line })
}

func escapeBraces(text string) string {
	var b strings.Builder
	for {
		before, slashes, after, found := cutBraces(text)
		b.WriteString(before)
		if !found {
			return b.String()
		}
		b.WriteString(strings.Repeat(`\`, 2*slashes+1) + "{{")
		text = after
	}
}

// cutBraces cuts text around the next {{ and the backslashes before it. In an odd run of braces the first is text.
func cutBraces(text string) (before string, slashes int, after string, found bool) {
	start := strings.Index(text, "{{")
	if start < 0 {
		return text, 0, "", false
	}
	const longestRun = 1000 // keeps the scan linear
	run := text[start:min(len(text), start+longestRun)]
	start += (len(run) - len(strings.TrimLeft(run, "{"))) % 2
	before = strings.TrimRight(text[:start], `\`)
	return before, start - len(before), text[start+2:], true
}

func unescapeFences(text string) string {
	return editFenceLines(text, func(line string) string { return strings.TrimPrefix(line, `\`) })
}

// editFenceLines edits, after their indent, the lines that would be fences but for any backslashes.
func editFenceLines(text string, edit func(string) string) string {
	var b strings.Builder
	for line := range strings.Lines(text) {
		rest := strings.TrimSpace(line)
		if !startsFence(strings.TrimLeft(rest, `\`)) {
			b.WriteString(line)
			continue
		}
		indent := strings.Index(line, rest)
		b.WriteString(line[:indent] + edit(line[indent:]))
	}
	return b.String()
}

// piece is a stretch of Markdown and the placeholder, if any, that follows it.
type piece struct {
	markdown string
	value    *formula.Placeholder
}

func lines(b block) ([]line, error) {
	var all []line
	for text := range strings.Lines(unescapeFences(b.body)) {
		l := line{number: b.line + len(all)}
		for found := true; found; {
			var before string
			var slashes int
			before, slashes, text, found = cutBraces(text)
			p := piece{markdown: before + strings.Repeat(`\`, slashes/2)}
			if slashes%2 == 1 {
				p.markdown += "{{"
			} else if found {
				var err error
				if p.value, text, err = formula.Parse(text); err != nil {
					return nil, atLine(l.number, err)
				}
			}
			l.pieces = append(l.pieces, p)
		}
		all = append(all, l)
	}
	return all, nil
}
