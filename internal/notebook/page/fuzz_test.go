package page

import (
	"bytes"
	"slices"
	"strings"
	"testing"

	"golang.org/x/net/html"

	"scaup/internal/notebook"
)

// The page is parsed again as a browser would, since markup can change its meaning on the way.
func FuzzMarkdownPutsNothingActiveOnThePage(f *testing.F) {
	f.Add("# A <b onclick=x>title</b>\n\n[a](javascript:x) ![b](http://127.0.0.1/b.png) <svg><script>x</script></svg>\n\n| a |\n|-:|\n| <ol start=\"2\"><iframe> |")
	folder := f.TempDir()
	f.Fuzz(func(t *testing.T, source string) {
		page, err := Render(&notebook.Notebook{Cells: []*notebook.Cell{{Type: notebook.Markdown, Source: source}}}, Options{Folder: folder})
		if err != nil {
			return
		}
		document, err := html.Parse(bytes.NewReader(page.HTML))
		if err != nil {
			return // It refuses to nest deeply.
		}
		for n := range document.Descendants() {
			if n.Type == html.ElementNode && slices.Contains(dropped, n.Data) && n.Parent.Data != "head" {
				t.Errorf("the page has a %s", n.Data)
			}
			for _, a := range n.Attr {
				if strings.HasPrefix(a.Key, "on") || a.Key == "src" && !strings.HasPrefix(a.Val, "data:image/") ||
					a.Key == "href" && strings.HasPrefix(strings.ToLower(strings.TrimSpace(a.Val)), "javascript:") {
					t.Errorf("the page has %s=%q", a.Key, a.Val)
				}
			}
		}
	})
}
