package display

import (
	"fmt"
	"strings"

	"github.com/yuin/goldmark/ast"
	extast "github.com/yuin/goldmark/extension/ast"
)

const (
	blockMargin   = "margin:4px 0 8px"
	tracedStyle   = "border-bottom:1px dotted;border-color:" + mutedColor
	doubtedStyle  = "border-bottom:2px solid;border-color:" + warningColor
	outdatedStyle = "opacity:0.6;background-color:" + surfaceColor
	warningStyle  = "font-size:11px;font-weight:normal;color:" + warningColor
)

func (d *document) htmlChildren(parent ast.Node) string {
	var b strings.Builder
	for n := parent.FirstChild(); n != nil; n = n.NextSibling() {
		t, ok := n.(*ast.Text)
		if !ok {
			b.WriteString(d.html(n))
			continue
		}
		source, last := d.run(t)
		b.WriteString(d.fill(source, d.htmlText, d.htmlValue))
		if breaksLine(last) {
			b.WriteString(lineEnd(last, "<br>"))
		}
		n = last
	}
	return b.String()
}

// lineEnd is a space where the text was only wrapped.
func lineEnd(n *ast.Text, hard string) string {
	if n.HardLineBreak() {
		return hard
	}
	return " "
}

func (d *document) html(node ast.Node) string {
	switch n := node.(type) {
	case *ast.Paragraph:
		return d.element("p", blockMargin+";text-align:left", n)
	case *ast.Heading:
		return d.element(fmt.Sprint("h", n.Level), "margin:12px 0 6px", n)
	case *ast.Blockquote:
		return d.element("blockquote", blockMargin, n)
	case *ast.List:
		if n.IsOrdered() {
			return fmt.Sprintf(`<ol start="%d" style="%s">%s</ol>`, n.Start, blockMargin, d.htmlChildren(n))
		}
		return d.element("ul", blockMargin, n)
	case *ast.ListItem:
		return d.element("li", "", n)
	case *ast.ThematicBreak:
		return "<hr>"
	case *ast.CodeBlock, *ast.FencedCodeBlock:
		return `<pre style="` + codeStyle + ";" + blockMargin + `">` + d.fill(d.code(n), attribute, d.htmlValue) + `</pre>`
	case *ast.CodeSpan:
		return "<code>" + d.fill(d.code(n), attribute, d.htmlValue) + "</code>"
	case *ast.Emphasis:
		return d.element([]string{"em", "strong"}[n.Level-1], "", n)
	case *ast.Link:
		return d.htmlLink(n, n.Destination)
	case *ast.Image:
		// Fetching an image would send its address, and any data in that, to a stranger.
		return d.htmlChildren(n)
	default:
		return d.htmlTablePart(n)
	}
}

func (d *document) htmlTablePart(node ast.Node) string {
	switch n := node.(type) {
	case *extast.Table:
		return d.element("table", blockMargin+";table-layout:auto;width:auto", n)
	case *extast.TableHeader:
		return "<thead>" + d.element("tr", "", n) + "</thead>"
	case *extast.TableRow:
		return d.element("tr", "", n)
	case *extast.TableCell:
		tag, align := "td", "left"
		if n.Parent().Kind() == extast.KindTableHeader {
			tag = "th"
		}
		if n.Alignment != extast.AlignNone {
			align = n.Alignment.String()
		}
		return d.element(tag, "text-align:"+align, n)
	default:
		return d.htmlChildren(n)
	}
}

func (d *document) element(tag, style string, n ast.Node) string {
	if style != "" {
		style = ` style="` + style + `"`
	}
	return "<" + tag + style + ">" + d.htmlChildren(n) + "</" + tag + ">"
}

func (d *document) htmlLink(n ast.Node, destination []byte) string {
	address := attribute(d.address(destination))
	if address == "" {
		return d.htmlChildren(n)
	}
	d.inLink = true
	defer func() { d.inLink = false }()
	return `<a href="` + address + `" title="` + address + `" rel="noopener noreferrer">` + d.htmlChildren(n) + `</a>`
}

func (d *document) htmlText(source string) string { return d.dimmed(escapeHTML(unescape(source))) }

func (d *document) dimmed(markup string) string {
	if !d.outdated || markup == "" {
		return markup
	}
	return `<span style="` + outdatedStyle + `">` + markup + `</span>`
}

func (d *document) htmlValue(s slot) string {
	mark := s.mark()
	if mark != "" {
		mark = `<span style="` + warningStyle + `">[` + escapeHTML(mark) + `]</span>`
	}
	if s.doubt != nil {
		return mark
	}
	value, title, style := d.dimmed(escapeHTML(s.Text)), attribute(d.origin(s.Number)), tracedStyle
	if mark != "" {
		mark = " " + mark
	}
	if mark != "" || s.doubted {
		style = doubtedStyle
	}
	switch target := d.target(s.Mention); {
	case title == "":
		return value + mark
	case target != "" && !d.inLink:
		return `<a href="#` + target + `" title="` + title + `" style="color:inherit;text-decoration:none;` + style + `">` + value + `</a>` + mark
	default:
		return `<span title="` + title + `" style="` + style + `">` + value + `</span>` + mark
	}
}
