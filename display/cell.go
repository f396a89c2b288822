package display

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"scaup/internal/table"
)

// maxCellLength is the number of characters past which a value is cut.
const maxCellLength = 1000

// Shorten returns as much of a value as a table shows and, if that is not all, the mark that says so.
func Shorten(text string) (kept, mark string) {
	kept = firstRunes(text, maxCellLength)
	if len(kept) == len(text) {
		return text, ""
	}
	if strings.HasSuffix(text, table.CutMark) {
		return kept, table.CutMark // Its whole length is not known.
	}
	return kept, "… (" + Count(utf8.RuneCountInString(text), "character") + ")"
}

func firstRunes(text string, n int) string {
	if len(text) <= n {
		return text
	}
	for i := range text {
		if n == 0 {
			return text[:i]
		}
		n--
	}
	return text
}

// Ellipsis cuts text to so many characters, and marks the cut.
func Ellipsis(text string, length int) string {
	if kept := firstRunes(text, length); len(kept) < len(text) {
		return kept + "…"
	}
	return text
}

// invisible reports whether r would show nothing, or would reorder the text around it.
// The joiners are not among these, because emoji and several scripts need them.
func invisible(r rune) bool {
	if r < 0x200b {
		return unicode.IsControl(r)
	}
	return r == 0x200b || r == 0x2028 || r == 0x2029 || r == 0xfeff ||
		0x202a <= r && r <= 0x202e || 0x2066 <= r && r <= 0x2069
}

func escapeRune(r rune) string {
	switch {
	case r == '\n':
		return `\n`
	case r == '\r':
		return `\r`
	case r == '\t':
		return `\t`
	case r < 0x100:
		return fmt.Sprintf(`\x%02X`, r)
	default:
		return fmt.Sprintf(`\u%04X`, r)
	}
}

// oneLine spells out the invisible characters of text, line ends among them.
func oneLine(text string) string {
	if !strings.ContainsFunc(text, invisible) {
		return text
	}
	var b strings.Builder
	for _, r := range text {
		if invisible(r) {
			b.WriteString(escapeRune(r))
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}

// text is a cell for the forms that have no colour to tell values apart with.
func (s sheet) text(c table.Cell) string {
	if c.Null {
		return "NULL"
	}
	kept, mark := Shorten(c.Text)
	if s.listing {
		return oneLine(strings.ReplaceAll(kept, "\n", " ")) + mark
	}
	text := oneLine(kept) + mark
	if needsQuotes(text) {
		return "'" + text + "'"
	}
	return text
}

// needsQuotes reports whether text could be taken for NULL, for itself trimmed, or for the quoted form of either.
func needsQuotes(text string) bool {
	for len(text) >= 2 && text[0] == '\'' && text[len(text)-1] == '\'' {
		text = text[1 : len(text)-1]
	}
	return text == "NULL" || text != strings.TrimSpace(text)
}
