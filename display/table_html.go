package display

import (
	"html"
	"strings"
	"unicode"

	"scaup/internal/table"
)

// JupyterLab aligns every cell right and lets it wrap, so only text pays for a style of its own.
const (
	tableStyle  = "border-collapse:collapse;margin:0;text-align:right"
	numberCell  = `<td>`
	wordCell    = `<td style="text-align:left">`
	phraseCell  = `<td style="text-align:left;white-space:pre">`
	proseCell   = `<td style="text-align:left;white-space:pre-wrap;min-width:24em;overflow-wrap:anywhere">`
	nullMarkup  = `<i style="opacity:0.55">NULL</i>`
	markStart   = `<span style="opacity:0.55">`
	quotedStyle = "padding:1px 3px;margin:0 -3px;background-color:rgba(42,133,216,0.18)"
	spacesStart = `<span style="background-color:rgba(128,128,128,0.3)">`
	// proseLength is the number of bytes past which a value may wrap.
	proseLength = 60
	// maxUncutBytes bounds the long values that one table holds whole, for its Copy button.
	maxUncutBytes = 64 << 10
)

func (s sheet) html() string {
	var b strings.Builder
	b.Grow(512 + 48*len(s.columns)*(len(s.rows)+4))
	b.WriteString(`<div ` + noMath + `><div style="overflow:auto"><table style="` + tableStyle + `"><thead><tr>`)
	for i := range s.columns {
		s.writeHeader(&b, i)
	}
	b.WriteString(`</tr></thead><tbody>`)
	room := maxUncutBytes
	for r, row := range s.rows {
		b.WriteString(`<tr>`)
		for i := range s.columns {
			if s.lastCellHTML != nil && i == len(s.columns)-1 {
				b.WriteString(wordCell + s.lastCellHTML(r))
			} else if id := s.targets[[2]int{r, i}]; id != "" {
				b.WriteString(cellStart(row[i], s.numeric[i]) + `<span` + target(id) + ` style="` + quotedStyle + `">`)
				writeValue(&b, row[i])
				b.WriteString(`</span>`)
			} else {
				start := cellStart(row[i], s.numeric[i])
				if s.exact != nil && s.exact.Cells[r][i] != row[i] {
					start = strings.TrimSuffix(start, ">") + titleAttribute(s.exact.Cells[r][i].Text) + ">"
				}
				if s.copyable && len(row[i].Text) > maxCellLength {
					start = strings.TrimSuffix(start, ">") + uncutAttribute(row[i].Text, &room) + ">"
				}
				b.WriteString(start)
				writeValue(&b, row[i])
			}
			b.WriteString(`</td>`)
		}
		b.WriteString(`</tr>`)
	}
	b.WriteString(`</tbody></table></div>`)
	if s.footer != "" {
		b.WriteString(`<div style="` + captionStyle + `;margin:4px 6px">` + s.footer + `</div>`)
	}
	b.WriteString(`</div>`)
	return b.String()
}

// titleAttribute keeps a value that is shown otherwise. Hovering shows it, and the table's script sorts and copies it.
func titleAttribute(text string) string {
	kept, mark := Shorten(text)
	return ` title="` + strings.ReplaceAll(html.EscapeString(kept+mark), "\n", "&#10;") + `"`
}

// uncutAttribute keeps the whole of a value that is shown cut, while there is room. After that it says that it does not.
func uncutAttribute(text string, room *int) string {
	if _, mark := Shorten(text); mark == "" {
		return ""
	}
	if len(text) > *room {
		return " data-cut"
	}
	*room -= len(text)
	return ` data-whole="` + attribute(text) + `"`
}

func (s sheet) writeHeader(b *strings.Builder, i int) {
	column, style := s.columns[i], "text-align:left;white-space:pre"
	if s.numeric[i] {
		style = "text-align:right;white-space:pre"
	}
	if s.capitalized != nil && s.capitalized[i] {
		style += ";text-transform:capitalize"
	}
	b.WriteString(`<th style="` + style + `">`)
	if s.exact != nil && s.exact.Columns[i].Name != column.Name {
		b.WriteString(`<span` + titleAttribute(s.exact.Columns[i].Name) + `>`)
		writeValue(b, table.Cell{Text: column.Name})
		b.WriteString(`</span>`)
	} else {
		writeValue(b, table.Cell{Text: column.Name})
	}
	if column.Type != "" {
		full := oneLine(Ellipsis(column.Type, maxCellLength))
		short := Ellipsis(full, maxTypeLength)
		b.WriteString(`<div style="` + captionStyle + `"`)
		if short != full {
			b.WriteString(` title="` + html.EscapeString(full) + `"`)
		}
		b.WriteString(`>` + html.EscapeString(short) + `</div>`)
	}
	b.WriteString(`</th>`)
}

func cellStart(c table.Cell, numeric bool) string {
	switch {
	case numeric:
		return numberCell
	case len(c.Text) > proseLength:
		return proseCell
	case strings.ContainsFunc(c.Text, mayBreak):
		return phraseCell
	default:
		return wordCell
	}
}

func mayBreak(r rune) bool {
	return r > unicode.MaxASCII || !unicode.IsLetter(r) && !unicode.IsDigit(r)
}

// writeValue shades the spaces around a value, and dims whatever is not the value's own text.
func writeValue(b *strings.Builder, c table.Cell) {
	if c.Null {
		b.WriteString(nullMarkup)
		return
	}
	text, mark := Shorten(c.Text)
	rest := strings.TrimLeftFunc(text, isBlank)
	core := strings.TrimRightFunc(rest, isBlank)
	writeSpan(b, spacesStart, text[:len(text)-len(rest)])
	writeText(b, core)
	writeSpan(b, spacesStart, rest[len(core):])
	writeSpan(b, markStart, mark)
}

func isBlank(r rune) bool { return unicode.IsSpace(r) && !invisible(r) }

func writeSpan(b *strings.Builder, start, text string) {
	if text != "" {
		b.WriteString(start + text + `</span>`)
	}
}

func writeText(b *strings.Builder, text string) {
	from := 0
	for i, r := range text {
		if !invisible(r) {
			continue
		}
		b.WriteString(html.EscapeString(text[from:i]))
		from = i + len(string(r))
		if r == '\n' && i > 0 && from < len(text) {
			// As an entity, because a blank line would end the HTML block in an exported Markdown file.
			b.WriteString("&#10;")
		} else {
			writeSpan(b, markStart, escapeRune(r))
		}
	}
	b.WriteString(html.EscapeString(text[from:]))
}
