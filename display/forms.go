package display

import (
	"html"
	"slices"
	"strings"
)

// forms is one piece of output in the three text forms.
type forms struct{ html, markdown, plain string }

func stack(parts ...forms) forms {
	var markup, markdown, plain []string
	for _, p := range parts {
		markup, markdown, plain = append(markup, p.html), append(markdown, strings.Trim(p.markdown, "\n")), append(plain, p.plain)
	}
	return forms{html: strings.Join(markup, ""), markdown: joinFilled(markdown, "\n\n"), plain: joinFilled(plain, "\n\n")}
}

func (f forms) bundle() Bundle {
	return Bundle{Data: map[string]any{"text/html": f.html, "text/markdown": f.markdown + "\n", "text/plain": f.plain}}
}

func warning(text string) forms {
	text = "Warning: " + text
	return forms{html: div(warningBlockStyle+";margin:4px 0", escapeHTML(text)), markdown: EscapeMarkdown(text), plain: text}
}

func caption(text string) forms {
	if text == "" {
		return forms{}
	}
	return forms{html: div(captionStyle+";line-height:1.7", escapeHTML(text)), markdown: EscapeMarkdown(text), plain: text}
}

func fold(summary, markup string) string {
	return `<details style="margin:0"><summary style="cursor:pointer;display:list-item;line-height:1.7;` + captionStyle + `">` +
		html.EscapeString(summary) + `</summary>` + div("margin:0 0 6px 14px", markup) + `</details>`
}

func joinParts(parts ...string) string { return joinFilled(parts, separator) }

func joinFilled(parts []string, between string) string {
	return strings.Join(slices.DeleteFunc(parts, func(p string) bool { return p == "" }), between)
}
