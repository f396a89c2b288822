package display

import (
	"bytes"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/text"

	"scaup/internal/text/lazy"
)

var (
	sqlStart = lazy.Regexp(`(?is)^\s*(select\s|with\s.*\sselect\s|from\s+\S+\s+(select|where)\s|where\s|limit\s|(order|group) by\s)|^\w+\(.*\)$`)
	entity   = lazy.Regexp(`&#?\w+;`)
)

// Wording returns Markdown with all that is not a statement to the reader turned into spaces:
// markup, list numbers, link addresses and quoted SQL. Offsets and line ends are kept.
func Wording(markdown string) string {
	source := []byte(markdown)
	wording := bytes.Repeat([]byte(" "), len(source))
	keep := func(s text.Segment) { copy(wording[s.Start:s.Stop], source[s.Start:s.Stop]) }
	d := document{source: source}
	_ = ast.Walk(parseMarkdown(source), func(n ast.Node, _ bool) (ast.WalkStatus, error) { // never fails
		switch n := n.(type) {
		case *ast.Text:
			keep(n.Segment)
		case *ast.CodeSpan:
			if sqlStart().MatchString(d.code(n)) {
				return ast.WalkSkipChildren, nil
			}
		case *ast.CodeBlock, *ast.FencedCodeBlock:
			if !sqlStart().MatchString(d.code(n)) && d.language(n) != "sql" {
				for i := range n.Lines().Len() {
					keep(n.Lines().At(i))
				}
			}
		}
		return ast.WalkContinue, nil
	})
	for i, c := range source {
		if c == '\n' || c == '|' {
			wording[i] = c
		}
	}
	return string(entity().ReplaceAllFunc(wording, func(e []byte) []byte { return bytes.Repeat([]byte(" "), len(e)) }))
}

// language returns "sql" for a block fenced as SQL, and "" for any other.
func (d *document) language(n ast.Node) string {
	if fenced, ok := n.(*ast.FencedCodeBlock); ok && bytes.EqualFold(fenced.Language(d.source), []byte("sql")) {
		return "sql"
	}
	return ""
}
