package page

import (
	"strings"

	"scaup/display"
	"scaup/internal/answer"
	"scaup/internal/notebook"
)

func (b *builder) part(p display.Part) error {
	if p.Prose != nil {
		if err := b.prose(*p.Prose); err != nil {
			return err
		}
	}
	if p.Table != nil {
		b.table(*p.Table)
	}
	if p.Tiles != nil {
		b.tiles(p.Tiles)
	}
	if p.Note != "" {
		b.printf("<p class=\"note\">%s</p>\n", p.Note)
	}
	for _, text := range p.Warnings {
		b.warning(text)
	}
	return nil
}

// prose writes Markdown with its marks, and then the doubts that have no place in it.
func (b *builder) prose(p answer.Prose) error {
	if err := (cleaner{builder: b, ours: true}).write(display.ReaderProse(p)); err != nil {
		return err
	}
	for _, w := range p.Warnings {
		if w.End == 0 && w.Kind != answer.Untraced {
			b.warning(w.Text)
		}
	}
	return nil
}

func (b *builder) warning(text string) {
	b.printf("<p class=\"warning\"><strong>Warning:</strong> %s</p>\n", text)
}

func (b *builder) answer(o notebook.Output) error {
	var a answer.Answer
	if _, err := o.Decode(answer.AnswerMIME, &a); err != nil {
		return err
	}
	b.printf("<p class=\"question\">%s</p>\n", a.Question)
	for _, p := range append([]answer.Prose{a.Prose}, a.Reports...) {
		if err := b.prose(p); err != nil {
			return err
		}
	}
	credit := strings.TrimSuffix("Answered by a language model on "+a.Date, " on ") + "."
	b.queries = a.Queries
	return b.part(display.Part{Note: strings.Join(append([]string{credit}, a.Notes...), " ")})
}

func (b *builder) finding(o notebook.Output) error {
	var f answer.Finding
	if _, err := o.Decode(answer.FindingMIME, &f); err != nil {
		return err
	}
	title := "Finding"
	if f.Severity != "" && f.Severity != answer.Severities[0] {
		title += " · " + f.Severity
	}
	b.printf(`<aside class="finding" data-severity="%s"><p class="label">%s</p>`, f.Severity, title)
	err := b.prose(f.Prose())
	b.printf("</aside>\n")
	b.queries = f.Queries
	return err
}

func (b *builder) tiles(tiles []display.Tile) {
	b.printf(`<dl class="tiles">`)
	for _, t := range tiles {
		b.printf(`<div><dt>%s</dt><dd class="value">%s</dd>`, t.Label, t.Value)
		if t.Change != "" || t.Note != "" {
			b.printf(`<dd class="change"><b data-tone="%s">%s</b> %s</dd>`, t.Tone, t.Change, t.Note)
		}
		b.printf(`</div>`)
	}
	b.printf("</dl>\n")
}

// sources writes the queries behind the last output, if they are wanted.
func (b *builder) sources() {
	queries := b.queries
	if b.queries = nil; !b.Sources || len(queries) == 0 {
		return
	}
	b.printf(`<details class="sources"><summary>Source</summary>`)
	for _, q := range queries {
		if q.ID != "" {
			b.printf(`<p class="label">%s</p>`, q.ID)
		}
		b.printf(`<pre>%s</pre>`, strings.TrimSpace(q.SQL))
	}
	b.printf("</details>\n")
}
