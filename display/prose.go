package display

import (
	"bufio"
	"bytes"
	"html"
	"net/url"
	"strconv"
	"strings"

	"scaup/internal/answer"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/parser"
	goldhtml "github.com/yuin/goldmark/renderer/html"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// A value is parsed as its index between these private-use characters, so that nothing in it is Markdown.
const (
	slotOpen  = "\uE000"
	slotClose = "\uE001"
)

// Past these bounds prose is shown as typed: Markdown that nests without end takes minutes to parse.
const (
	maxMarkdown    = 100_000
	maxDelimiters  = 4000
	maxLineMarkers = 20
)

// Prose renders prose as an output of its own. Each value leads to the cell of the query that gave it.
func Prose(p answer.Prose, queries []answer.Query) Bundle { return renderProse(p, queries).bundle() }

// ProseDocument is prose as a Markdown file with no HTML, image or formula, its marks kept and its queries appended.
func ProseDocument(p answer.Prose, queries []answer.Query) string {
	parts := []forms{renderProse(p, nil)}
	for _, q := range queries {
		parts = append(parts, forms{markdown: escapeInline("Query "+q.ID) + "\n\n" + Fence("sql", q.SQL)})
	}
	return stack(parts...).markdown + "\n"
}

// PlainProse is prose with its marks and without markup.
func PlainProse(p answer.Prose) string { return renderProse(p, nil).plain }

func renderProse(p answer.Prose, queries []answer.Query) forms {
	d := &document{slots: slotsOf(p), queries: queries}
	var source strings.Builder
	end := 0
	for i, s := range d.slots {
		source.WriteString(strings.ReplaceAll(p.Text[end:s.Start], slotOpen, "\uFFFD") + s.spaced(slotOpen+strconv.Itoa(i)+slotClose))
		end = s.End()
	}
	source.WriteString(strings.ReplaceAll(p.Text[end:], slotOpen, "\uFFFD"))
	d.source = []byte(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(source.String()))
	root := parseMarkdown(d.source)
	return forms{
		html:     div("overflow-wrap:anywhere", d.htmlChildren(root)),
		markdown: textWriter{document: d, markup: true}.blocks(root, 0),
		plain:    textWriter{document: d}.blocks(root, 0),
	}
}

// parseMarkdown reads CommonMark with tables and without HTML, whose tags are left as text.
func parseMarkdown(source []byte) ast.Node {
	if tooIntricate(source) {
		root, code := ast.NewDocument(), ast.NewCodeBlock()
		code.Lines().Append(text.NewSegment(0, len(source)))
		root.AppendChild(root, code)
		return root
	}
	return parser.NewParser(
		parser.WithBlockParsers(inOrder(
			parser.NewSetextHeadingParser(), parser.NewThematicBreakParser(), parser.NewListParser(),
			parser.NewListItemParser(), parser.NewCodeBlockParser(), parser.NewATXHeadingParser(),
			parser.NewFencedCodeBlockParser(), parser.NewBlockquoteParser(), parser.NewParagraphParser())...),
		parser.WithInlineParsers(inOrder(parser.NewCodeSpanParser(), parser.NewLinkParser(), parser.NewEmphasisParser())...),
		parser.WithParagraphTransformers(inOrder(extension.NewTableParagraphTransformer())...),
		parser.WithASTTransformers(inOrder(extension.NewTableASTTransformer())...),
	).Parse(text.NewReader(source))
}

func tooIntricate(source []byte) bool {
	delimiters := bytes.Count(source, []byte("*")) + bytes.Count(source, []byte("_")) + bytes.Count(source, []byte("["))
	if len(source) > maxMarkdown || delimiters > maxDelimiters {
		return true
	}
	for line := range bytes.Lines(source) {
		markers := line[:len(line)-len(bytes.TrimLeft(line, "> \t-+*0123456789.)"))]
		if len(bytes.Fields(markers))+bytes.Count(markers, []byte(">")) > maxLineMarkers {
			return true
		}
	}
	return false
}

func inOrder(parsers ...any) []util.PrioritizedValue {
	values := make([]util.PrioritizedValue, len(parsers))
	for i, p := range parsers {
		values[i] = util.Prioritized(p, i)
	}
	return values
}

// document is parsed prose and what its slots stand for.
type document struct {
	source  []byte
	slots   []slot
	queries []answer.Query
	// outdated is set while an outdated passage is being written, and inLink while a link is.
	outdated, inLink bool
}

// fill rewrites source text: literal gets the stretches between slots and value the slots.
func (d *document) fill(source string, literal func(string) string, value func(slot) string) string {
	var b strings.Builder
	for {
		before, rest, found := strings.Cut(source, slotOpen)
		b.WriteString(literal(before))
		if !found {
			return b.String()
		}
		var index string
		index, source, _ = strings.Cut(rest, slotClose)
		if i, err := strconv.Atoi(index); err == nil && i < len(d.slots) {
			if s := d.slots[i]; s.opens {
				d.outdated, source = true, strings.TrimPrefix(source, " ")
			} else {
				d.outdated = d.outdated && s.doubt == nil
				b.WriteString(value(s))
			}
		}
	}
}

// run returns the source of the text nodes from n up to a line end or other markup, and the last of them.
// goldmark splits text at every character that might have been markup, even inside an entity.
func (d *document) run(n *ast.Text) (source string, last *ast.Text) {
	var b strings.Builder
	for {
		b.Write(n.Value(d.source))
		next, ok := n.NextSibling().(*ast.Text)
		if !ok || breaksLine(n) {
			return b.String(), n
		}
		n = next
	}
}

func breaksLine(n *ast.Text) bool { return n.SoftLineBreak() || n.HardLineBreak() }

// code returns the source of a code span or code block.
func (d *document) code(n ast.Node) string {
	if n.Type() == ast.TypeBlock {
		return strings.TrimRight(string(n.Lines().Value(d.source)), "\n")
	}
	var b strings.Builder
	for c := n.FirstChild(); c != nil; c = c.NextSibling() {
		if t, ok := c.(*ast.Text); ok {
			b.Write(t.Value(d.source))
		}
	}
	return strings.ReplaceAll(b.String(), "\n", " ")
}

// address returns where a link or image points, or "" unless that is a web or mail address.
func (d *document) address(destination []byte) string {
	whole := bytes.HasPrefix(destination, []byte(slotOpen))
	address := d.fill(string(destination), unescape, func(v slot) string {
		if whole {
			return v.Text
		}
		return strings.ReplaceAll(url.QueryEscape(v.Text), "+", "%20")
	})
	u, err := url.Parse(address)
	if err != nil || (u.Scheme != "http" && u.Scheme != "https" && u.Scheme != "mailto") {
		return ""
	}
	return strings.NewReplacer("(", "%28", ")", "%29", "$", "%24").Replace(string(util.URLEscape([]byte(address), false)))
}

// unescape resolves Markdown's backslashes and entities. goldmark does so only on the way to HTML.
func unescape(source string) string {
	if !strings.ContainsAny(source, "\\&\x00") {
		return source
	}
	var b strings.Builder
	w := bufio.NewWriterSize(&b, len(source))
	goldhtml.DefaultWriter.Write(w, []byte(source))
	_ = w.Flush() // a strings.Builder cannot fail
	return html.UnescapeString(b.String())
}

func verbatim(source string) string { return source }
