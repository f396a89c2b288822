// Package page writes a notebook as one HTML file for a reader.
//
// The page is built up from the machine-readable forms of outputs, so what is not chosen is not in the file.
// None of a notebook's own HTML is copied: see cleaner.
package page

import (
	"bytes"
	"cmp"
	_ "embed"
	"errors"
	"fmt"
	"html"
	"slices"
	"strings"

	"scaup/internal/answer"
	"scaup/internal/notebook"
)

//go:embed page.css
var styleSheet string

const (
	// leastSections is the number of headings, beside the title, from which a page has a table of contents.
	leastSections = 4
	// policy keeps a browser from running or fetching anything, whatever the page holds.
	policy = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"
)

// Options say how to publish.
type Options struct {
	// Name is the title of a page that has no heading.
	Name string
	// Folder holds the images that Markdown cells name.
	Folder string
	// Sources adds the query behind each figure.
	Sources bool
	// IsReportOf tells whether a cell is the frozen form of an answer, which it then stands in for.
	IsReportOf func(cell string, a answer.Answer) bool
}

// Page is a published notebook.
type Page struct {
	HTML []byte
	// Remarks tell the author what could not go on the page.
	Remarks []string
}

type heading struct {
	level    int
	id, text string
}

// builder holds the page so far.
type builder struct {
	Options
	body     bytes.Buffer
	headings []heading
	ids      map[string]bool
	// titleEnd is where the heading that opens the page ends in body, or 0.
	titleEnd int
	// queries is the SQL behind what the cell has shown so far.
	queries []answer.Query
	// warned holds the warnings that are on the page, and filled is set once more than those is.
	warned  map[string]bool
	filled  bool
	remarks []string
}

// Render makes the page of a notebook that has been run.
func Render(nb *notebook.Notebook, options Options) (Page, error) {
	b := &builder{Options: options, ids: map[string]bool{}, warned: map[string]bool{}}
	// latest is the cell that ran last of those above.
	latest, warned := 0, false
	for i, cell := range nb.Cells {
		before := b.body.Len()
		if err := b.cell(cell, nb.Cells[i+1:]); err != nil {
			return Page{}, fmt.Errorf("cell %d: %w", i+1, err)
		}
		switch {
		case !cell.Runs():
		case cell.Count >= nb.Cells[latest].Count || !nb.Cells[latest].Runs():
			latest = i
		case b.body.Len() > before && !warned:
			warned = true
			b.remarks = append(b.remarks, fmt.Sprintf("The page may be out of date: cell %d is on it, and cell %d above it ran later. "+
				"Run all cells and save, or use scaup run with an .html file.", i+1, latest+1))
		}
	}
	if !b.filled {
		return Page{}, errors.New("it has nothing for a reader. Add a Markdown cell, a %%report or a %chart, or tag a cell " + publishTag)
	}
	return Page{HTML: b.document(), Remarks: b.remarks}, nil
}

func (b *builder) document() []byte {
	title := b.Name
	if len(b.headings) > 0 {
		title = cmp.Or(b.headings[0].text, title)
	}
	var out bytes.Buffer
	fmt.Fprintf(&out, `<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="%s">
<title>%s</title>
<style>
%s</style>
</head>
<body>
<main>
`, policy, html.EscapeString(title), styleSheet)
	body := b.body.Bytes()
	out.Write(body[:b.titleEnd])
	out.WriteString(b.contents())
	out.Write(body[b.titleEnd:])
	out.WriteString("</main>\n</body>\n</html>\n")
	return out.Bytes()
}

// contents lists the two highest levels of headings below the title, or is "" for a short page.
func (b *builder) contents() string {
	sections := b.headings
	if len(sections) > 0 && !slices.ContainsFunc(sections[1:], func(h heading) bool { return h.level <= sections[0].level }) {
		sections = sections[1:]
	}
	top := 6
	for _, h := range sections {
		top = min(top, h.level)
	}
	var items []string
	for _, h := range sections {
		if h.level <= top+1 && h.text != "" {
			items = append(items, fmt.Sprintf(`<li class="level-%d"><a href="#%s">%s</a></li>`, h.level-top+1, html.EscapeString(h.id), html.EscapeString(h.text)))
		}
	}
	if len(items) < leastSections {
		return ""
	}
	return "\n<nav aria-label=\"Contents\"><ul>" + strings.Join(items, "") + "</ul></nav>\n"
}

// addHeading returns the heading's id, which is the one that Jupyter gives it unless that is taken.
func (b *builder) addHeading(level int, text string) string {
	words := strings.Fields(text)
	base := cmp.Or(strings.Join(words, "-"), "section")
	id := base
	for n := 2; b.ids[id]; n++ {
		id = fmt.Sprintf("%s-%d", base, n)
	}
	b.ids[id] = true
	b.headings = append(b.headings, heading{level, id, strings.Join(words, " ")})
	return id
}

// printf writes markup whose arguments are all text.
func (b *builder) printf(markup string, texts ...string) {
	escaped := make([]any, len(texts))
	for i, text := range texts {
		escaped[i] = html.EscapeString(text)
	}
	fmt.Fprintf(&b.body, markup, escaped...)
}
