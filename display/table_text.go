package display

import (
	"strings"

	"github.com/mattn/go-runewidth"
)

const (
	// maxPadding is the widest that one long value can make its whole column in plain text.
	maxPadding = 80
	// pageWidth is about the number of characters that fit across a page of nbconvert's PDF.
	pageWidth = 88
	// maxPageShare is the most of a page that one column claims before its values wrap.
	maxPageShare = 44
)

// textColumn is one column as text: the name, the type unless it is a listing, then the values.
type textColumn struct {
	lines   []string
	width   int
	numeric bool
}

func (s sheet) headerLines() int {
	if s.listing {
		return 1
	}
	return 2
}

func (s sheet) textColumns() []textColumn {
	columns := make([]textColumn, len(s.columns))
	for i, column := range s.columns {
		lines := make([]string, 0, len(s.rows)+2)
		lines = append(lines, oneLine(ellipsis(column.Name, maxCellLength)))
		if !s.listing {
			lines = append(lines, oneLine(ellipsis(column.Type, maxTypeLength)))
		}
		for _, row := range s.rows {
			lines = append(lines, s.text(row[i]))
		}
		columns[i] = textColumn{lines: lines, numeric: s.numeric[i]}
		for _, line := range lines {
			columns[i].width = max(columns[i].width, textWidth(line))
		}
	}
	return columns
}

func textWidth(text string) int {
	for i := range len(text) {
		if text[i] >= 0x80 {
			// Not the package's default, which varies with the locale.
			return (&runewidth.Condition{StrictEmojiNeutral: true}).StringWidth(text)
		}
	}
	return len(text)
}

func (s sheet) plain() string {
	columns := s.textColumns()
	lines := make([]string, 0, len(s.rows)+4)
	add := func(text func(textColumn) string) {
		var b strings.Builder
		for _, column := range columns {
			value := text(column)
			padding := strings.Repeat(" ", max(0, min(column.width, maxPadding)-textWidth(value)))
			if column.numeric {
				value, padding = padding, value
			}
			b.WriteString(value)
			b.WriteString(padding)
			b.WriteString("  ")
		}
		lines = append(lines, strings.TrimRight(b.String(), " "))
	}
	for i := range s.headerLines() + len(s.rows) {
		add(func(c textColumn) string { return c.lines[i] })
		if i == s.headerLines()-1 {
			add(func(c textColumn) string { return strings.Repeat("-", min(c.width, maxPadding)) })
		}
	}
	if s.footer != "" {
		lines = append(lines, s.footer)
	}
	return strings.Join(lines, "\n")
}

// markdown continues a wide table in further tables below, because LaTeX would run it off the page.
func (s sheet) markdown() string {
	var b strings.Builder
	columns := s.textColumns()
	for from := 0; from < len(columns); {
		to, width := from+1, columns[from].pageShare()
		for to < len(columns) && (s.listing || width+columns[to].pageShare() <= pageWidth) {
			width += columns[to].pageShare()
			to++
		}
		s.writePipeTable(&b, columns[from:to], from)
		from = to
	}
	return strings.TrimRight(b.String()+s.footer, "\n")
}

// pageShare counts the gap between columns too.
func (c textColumn) pageShare() int { return min(c.width+4, maxPageShare) }

// writePipeTable writes columns, of which the first is column number offset of the sheet.
func (s sheet) writePipeTable(b *strings.Builder, columns []textColumn, offset int) {
	for line := range s.headerLines() + len(s.rows) {
		row := line - s.headerLines()
		for i, column := range columns {
			text := escapeInline(column.lines[line])
			isType := line > 0 && row < 0
			if isType && text != "" || row >= 0 && s.rows[row][offset+i].Null {
				text = "*" + text + "*"
			}
			b.WriteString("| ")
			b.WriteString(text)
			b.WriteByte(' ')
		}
		b.WriteString("|\n")
		if line == 0 {
			writePipeRule(b, columns)
		}
	}
	b.WriteByte('\n')
}

// writePipeRule gives each column dashes in proportion to its width, which is how pandoc shares out the page.
func writePipeRule(b *strings.Builder, columns []textColumn) {
	for _, column := range columns {
		dashes := strings.Repeat("-", column.pageShare()-1)
		if column.numeric {
			b.WriteString("|" + dashes + ":")
		} else {
			b.WriteString("|:" + dashes)
		}
	}
	b.WriteString("|\n")
}
