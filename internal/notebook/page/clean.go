package page

import (
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	goldhtml "github.com/yuin/goldmark/renderer/html"
	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"scaup/internal/notebook"
	"scaup/internal/text/lazy"
)

var (
	// kept elements are written again. dropped ones go with their content, and any other leaves only its content.
	kept = strings.Fields(`p div br hr h1 h2 h3 h4 h5 h6 blockquote ul ol li dl dt dd pre code kbd em i strong b u s del ins
		sub sup small mark table caption thead tbody tfoot tr th td`)
	dropped = strings.Fields(`script style template noscript noembed noframes iframe object embed svg math title textarea select
		button audio video canvas dialog datalist`)

	hiding    = lazy.Regexp(`(?i)display\s*:\s*none|visibility\s*:\s*hidden`)
	alignment = lazy.Regexp(`\b(right|center)\b`)
)

// markdown writes the text of a Markdown cell, or with no cell that of an output.
func (b *builder) markdown(source string, cell *notebook.Cell) error {
	extensions := []goldmark.Extender{extension.Table, extension.Strikethrough}
	if cell != nil {
		extensions = append(extensions, extension.Linkify)
	}
	var markup strings.Builder
	// HTML in the Markdown is let through to the cleaner.
	converter := goldmark.New(goldmark.WithExtensions(extensions...), goldmark.WithRendererOptions(goldhtml.WithUnsafe()))
	if err := converter.Convert([]byte(source), &markup); err != nil {
		return err
	}
	return cleaner{builder: b, cell: cell}.write(markup.String())
}

// cleaner parses HTML and writes its text anew, in known elements with attributes of the page's own making.
type cleaner struct {
	*builder
	// cell is set for a Markdown cell, which alone may have images.
	cell *notebook.Cell
	// ours is set for HTML that package display has just made, whose marks keep their style.
	ours bool
}

func (c cleaner) write(markup string) error {
	nodes, err := html.ParseFragment(strings.NewReader(markup), &html.Node{Type: html.ElementNode, Data: "div", DataAtom: atom.Div})
	if err != nil {
		return err
	}
	for _, n := range nodes {
		if c.ours {
			c.children(n) // display wraps prose in a div
		} else {
			c.node(n)
		}
	}
	c.printf("\n")
	return nil
}

func (c cleaner) children(n *html.Node) {
	for child := range n.ChildNodes() {
		c.node(child)
	}
}

func (c cleaner) node(n *html.Node) {
	switch {
	case n.Type == html.TextNode:
		c.printf("%s", n.Data)
	case !visible(n):
	case n.Data == "img":
		c.image(n)
	case n.Data == "a" && isSafeLink(attribute(n, "href")):
		c.element(n, ` href="%s" rel="noreferrer"`, attribute(n, "href"))
	case n.Data == "span" && c.ours:
		c.element(n, ` style="%s"`, attribute(n, "style"))
	case !slices.Contains(kept, n.Data):
		c.children(n)
	case n.Data == "br" || n.Data == "hr":
		c.printf("<%s>", n.Data)
	case n.Data == "table":
		c.printf(`<div class="rows">`)
		c.element(n, "")
		c.printf(`</div>`)
	case n.Data == "th" || n.Data == "td":
		c.element(n, ` class="%s" colspan="%s" rowspan="%s"`,
			alignment().FindString(attribute(n, "style")+" "+attribute(n, "align")), count(n, "colspan"), count(n, "rowspan"))
	case n.Data == "ol":
		c.element(n, ` start="%s"`, count(n, "start"))
	case len(n.Data) == 2 && n.Data[0] == 'h':
		c.heading(n)
	default:
		c.element(n, "")
	}
}

func (c cleaner) heading(n *html.Node) {
	outermost := n.Parent == nil || c.ours && n.Parent.Parent == nil
	isTitle := outermost && len(c.headings) == 0 && !c.filled
	c.element(n, ` id="%s"`, c.addHeading(int(n.Data[1]-'0'), textOf(n)))
	if isTitle {
		c.titleEnd = c.body.Len()
	}
}

func (c cleaner) element(n *html.Node, attributes string, values ...string) {
	c.printf("<"+n.Data+attributes+">", values...)
	c.children(n)
	c.printf("</%s>", n.Data)
}

// image embeds a picture, or else leaves its description.
func (c cleaner) image(n *html.Node) {
	source, alt := attribute(n, "src"), attribute(n, "alt")
	if c.cell == nil {
		c.printf("%s", alt)
		return
	}
	embedded, err := c.embed(source, c.cell)
	if err != nil {
		c.remarks = append(c.remarks, fmt.Sprintf("The image %.80q is not on the page: %v.", source, err))
		c.printf("%s", alt)
		return
	}
	c.printf(`<img alt="%s"`, alt)
	if width := count(n, "width"); width != "1" {
		c.printf(` width="%s"`, width)
	}
	c.printf(` src="%s">`, embedded)
}

// visible reports whether n is an element that a reader of the notebook sees. What is hidden there is left out here.
func visible(n *html.Node) bool {
	hidden := slices.ContainsFunc(n.Attr, func(a html.Attribute) bool { return a.Key == "hidden" })
	return n.Type == html.ElementNode && !hidden && !slices.Contains(dropped, n.Data) && !hiding().MatchString(attribute(n, "style"))
}

func isSafeLink(address string) bool {
	u, err := url.Parse(address)
	return err == nil && address != "" && slices.Contains([]string{"", "http", "https", "mailto"}, u.Scheme)
}

func attribute(n *html.Node, key string) string {
	for _, a := range n.Attr {
		if a.Key == key {
			return a.Val
		}
	}
	return ""
}

// count returns an attribute that is a whole number, or else 1.
func count(n *html.Node, key string) string {
	value, err := strconv.Atoi(strings.TrimSuffix(attribute(n, key), "px"))
	if err != nil {
		return "1"
	}
	return strconv.Itoa(value)
}

func textOf(n *html.Node) string {
	if n.Type == html.TextNode {
		return n.Data
	}
	var text strings.Builder
	if visible(n) {
		for child := range n.ChildNodes() {
			text.WriteString(textOf(child))
		}
	}
	return text.String()
}
