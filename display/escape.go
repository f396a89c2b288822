package display

import (
	"html"
	"strings"
)

// escapeHTML makes text safe as an element's content, with line ends as <br>.
// Put the result inside div, or a pair of dollar signs becomes a formula.
func escapeHTML(text string) string {
	return strings.ReplaceAll(html.EscapeString(text), "\n", "<br>")
}

// EscapeMarkdown makes text read literally in CommonMark, GitHub's dialect and pandoc's,
// which nbconvert uses for LaTeX. Line ends become hard breaks.
func EscapeMarkdown(text string) string {
	lines := strings.Split(strings.TrimRight(text, "\n"), "\n")
	for i, line := range lines {
		lines[i] = escapeBlockMarker(escapeInline(line))
	}
	return strings.Join(lines, "  \n")
}

// escapeInline escapes one line that does not start a block.
func escapeInline(text string) string {
	var b strings.Builder
	b.Grow(len(text))
	var previous byte
	for i := range len(text) {
		c := text[i]
		switch {
		case c == '<':
			// nbconvert looks for citation tags before it reads backslashes.
			b.WriteString("&lt;")
		case c == '\r':
			b.WriteString("&#13;")
		case strings.IndexByte("\\`*_[]>|$~^&#@{}\"'", c) >= 0,
			c == previous && (c == '-' || c == '.'), // pandoc's dashes and ellipses
			c == '(' && previous == '\\':            // pandoc's \\( opens a formula
			b.WriteByte('\\')
			b.WriteByte(c)
		default:
			b.WriteByte(c)
		}
		previous = c
	}
	return b.String()
}

// escapeBlockMarker defuses what would start a list, a heading's underline or indented code.
func escapeBlockMarker(line string) string {
	if line == "" {
		return line
	}
	switch line[0] {
	case ' ':
		return "&#32;" + line[1:]
	case '\t':
		return "&#9;" + line[1:]
	case '-', '+', '=', ':', '(', '%':
		return `\` + line
	}
	// pandoc numbers lists with letters as well as digits.
	word, _, _ := strings.Cut(strings.ReplaceAll(line, "\t", " "), " ")
	if i := strings.IndexAny(word, ".)"); i > 0 && i == len(word)-1 && (i <= 4 || isDigits(word[:i])) {
		return line[:i] + `\` + line[i:]
	}
	return line
}

func isDigits(text string) bool { return strings.Trim(text, "0123456789") == "" }

// Fence puts text in a Markdown code block that no run of backticks in it can close.
func Fence(language, text string) string {
	fence := "```"
	for strings.Contains(text, fence) {
		fence += fence
	}
	return fence + language + "\n" + strings.TrimRight(text, "\n") + "\n" + fence
}

// attribute escapes text and keeps it on one line: a blank one would end the HTML in an exported Markdown file.
func attribute(text string) string {
	return strings.NewReplacer("\n", "&#10;", "\r", "&#13;").Replace(html.EscapeString(text))
}
