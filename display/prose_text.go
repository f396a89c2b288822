package display

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/yuin/goldmark/ast"
	extast "github.com/yuin/goldmark/extension/ast"
)

// maxNesting is how deep lists and quotes are indented. LaTeX refuses deeper lists.
const maxNesting = 4

// textWriter writes parsed prose as plain text or, with markup, as Markdown in which all text is escaped.
// Passing the source on would not do: pandoc, which makes nbconvert's PDF, runs any TeX in it.
type textWriter struct {
	*document
	markup bool
}

func (w textWriter) blocks(parent ast.Node, depth int) string {
	var blocks []string
	for n := parent.FirstChild(); n != nil; n = n.NextSibling() {
		blocks = append(blocks, w.block(n, depth))
	}
	return joinFilled(blocks, "\n\n")
}

func (w textWriter) block(node ast.Node, depth int) string {
	if depth >= maxNesting && node.HasChildren() && node.FirstChild().Type() == ast.TypeBlock {
		return w.blocks(node, depth)
	}
	switch n := node.(type) {
	case *ast.Heading:
		return w.mark(strings.Repeat("#", n.Level)+" ") + strings.ReplaceAll(w.inline(n), "\n", " ")
	case *ast.Blockquote:
		return indent(w.blocks(n, depth+1), "> ", "> ")
	case *ast.List:
		return w.list(n, depth)
	case *ast.ThematicBreak:
		return "* * *"
	case *ast.CodeBlock, *ast.FencedCodeBlock:
		code := w.fill(w.code(n), verbatim, marked)
		if w.markup {
			// A named language makes pandoc escape the code instead of trusting LaTeX's verbatim.
			return Fence(cmp.Or(w.language(n), "default"), code)
		}
		return indent(code, "    ", "    ")
	case *extast.Table:
		return w.table(n)
	default:
		return w.paragraph(n)
	}
}

func (w textWriter) paragraph(n ast.Node) string {
	lines := strings.Split(w.inline(n), "\n")
	if !w.markup {
		return strings.Join(lines, "\n")
	}
	for i, line := range lines {
		lines[i] = escapeBlockMarker(line)
	}
	return strings.Join(lines, "  \n")
}

func (w textWriter) list(list *ast.List, depth int) string {
	var items []string
	for item := list.FirstChild(); item != nil; item = item.NextSibling() {
		marker := "- "
		if list.IsOrdered() {
			marker = fmt.Sprintf("%d. ", list.Start+len(items))
		}
		items = append(items, indent(w.blocks(item, depth+1), marker, strings.Repeat(" ", len(marker))))
	}
	return strings.Join(items, "\n")
}

func (w textWriter) table(n *extast.Table) string {
	var rows [][]string
	for row := n.FirstChild(); row != nil; row = row.NextSibling() {
		var cells []string
		for cell := row.FirstChild(); cell != nil; cell = cell.NextSibling() {
			cells = append(cells, textWriter{document: w.document}.inline(cell))
		}
		rows = append(rows, cells)
	}
	form := "text/plain"
	if w.markup {
		form = "text/markdown"
	}
	text, _ := Listing(rows[0], rows[1:]).Data[form].(string)
	return strings.Trim(text, "\n")
}

func (w textWriter) inline(parent ast.Node) string {
	var b strings.Builder
	for node := parent.FirstChild(); node != nil; node = node.NextSibling() {
		switch n := node.(type) {
		case *ast.Text:
			source, last := w.run(n)
			b.WriteString(w.escape(w.fill(source, unescape, marked)))
			if breaksLine(last) {
				b.WriteString(lineEnd(last, "\n"))
			}
			node = last
		case *ast.CodeSpan:
			b.WriteString(w.codeSpan(w.fill(w.code(n), verbatim, marked)))
		case *ast.Emphasis:
			stars := w.mark(strings.Repeat("*", n.Level))
			b.WriteString(stars + w.inline(n) + stars)
		case *ast.Link:
			b.WriteString(w.link(w.inline(n), w.address(n.Destination)))
		default:
			b.WriteString(w.inline(n))
		}
	}
	return b.String()
}

func (w textWriter) escape(text string) string {
	text = strings.ReplaceAll(text, "\n", " ")
	if !w.markup {
		return text
	}
	// Before a link, an exclamation mark would make an image of it.
	if rest, ok := strings.CutSuffix(text, "!"); ok {
		return escapeInline(rest) + `\!`
	}
	return escapeInline(text)
}

func (w textWriter) codeSpan(code string) string {
	// Dialects disagree on where a span with these in it ends, and what follows would be live.
	if !w.markup || strings.ContainsAny(code, "`<\\$[]") || strings.TrimSpace(code) == "" {
		return w.escape(code)
	}
	return "`" + code + "`"
}

func (w textWriter) link(label, address string) string {
	switch {
	case address == "":
		return label
	case w.markup:
		return "[" + label + "](" + address + ")"
	default:
		return label + " (" + address + ")"
	}
}

func (w textWriter) mark(markup string) string {
	if w.markup {
		return markup
	}
	return ""
}

func indent(text, first, rest string) string {
	return first + strings.ReplaceAll(text, "\n", "\n"+rest)
}
