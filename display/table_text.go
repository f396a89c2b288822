package display

import (
	"bytes"
	"slices"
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

// textColumn is one column as text: the name, the type if the sheet has types, then the values.
type textColumn struct {
	lines  []string
	widths []int
	// width is that of the widest line.
	width   int
	numeric bool
}

// textSheet is a sheet spelt out and measured, which its plain and Markdown forms share.
type textSheet struct {
	sheet
	spelt       []textColumn
	headerLines int
}

func (s sheet) spell() textSheet {
	t := textSheet{sheet: s, spelt: make([]textColumn, len(s.columns)), headerLines: 1}
	typed := s.typed()
	if typed {
		t.headerLines++
	}
	for i, column := range s.columns {
		lines := make([]string, 0, len(s.rows)+2)
		lines = append(lines, oneLine(Ellipsis(column.Name, maxCellLength)))
		if typed {
			lines = append(lines, oneLine(Ellipsis(column.Type, maxTypeLength)))
		}
		for _, row := range s.rows {
			lines = append(lines, s.text(row[i]))
		}
		widths := make([]int, len(lines))
		for j, line := range lines {
			widths[j] = min(textWidth(line), maxPadding)
		}
		t.spelt[i] = textColumn{lines: lines, widths: widths, width: slices.Max(widths), numeric: s.numeric[i]}
	}
	return t
}

func textWidth(text string) int {
	for i := range len(text) {
		if text[i] >= 0x80 {
			// Not the package's default, which varies with the locale.
			return (&runewidth.Condition{StrictEmojiNeutral: true}).StringWidth(firstRunes(text, 2*maxPadding))
		}
	}
	return len(text)
}

func (s textSheet) plain() string {
	var out []byte
	for line := range s.headerLines + len(s.rows) {
		for _, column := range s.spelt {
			left, right := column.lines[line], strings.Repeat(" ", column.width-column.widths[line])
			if column.numeric {
				left, right = right, left
			}
			out = append(append(append(out, left...), right...), "  "...)
		}
		out = endLine(out)
		if line == s.headerLines-1 {
			for _, column := range s.spelt {
				out = append(out, strings.Repeat("-", column.width)+"  "...)
			}
			out = endLine(out)
		}
	}
	return strings.TrimSuffix(string(out)+s.footer, "\n")
}

func endLine(out []byte) []byte { return append(bytes.TrimRight(out, " "), '\n') }

// markdown continues a wide table in further tables below, because LaTeX would run it off the page.
func (s textSheet) markdown() string {
	var b strings.Builder
	columns := s.spelt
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
func (s textSheet) writePipeTable(b *strings.Builder, columns []textColumn, offset int) {
	for line := range s.headerLines + len(s.rows) {
		row := line - s.headerLines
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
