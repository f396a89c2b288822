package display

import (
	"html"
	"strings"
)

// Note is a quiet remark from the kernel, such as a guess about a file. The text stays text.
func Note(text string) Bundle {
	markup := `<div class="mathjax_ignore tex2jax_ignore" style="color:var(--jp-content-font-color2,#616161)">` +
		strings.ReplaceAll(html.EscapeString(text), "\n", "<br>") + `</div>`
	return Bundle{Data: map[string]any{"text/html": markup, "text/plain": text}}
}
