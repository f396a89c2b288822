package display

import (
	"fmt"
	"html"
	"strings"
	"time"
)

// Note is a quiet remark from the kernel, such as a guess about a file. The text stays text.
func Note(text string) Bundle {
	return textBundle(div(mutedStyle+";white-space:pre-wrap", escapeHTML(text)), text)
}

const warningBlockStyle = "white-space:pre-wrap;padding-left:8px;border-left:3px solid;border-color:" + warningColor

// Warning is a remark that the user should act on. The text stays text.
func Warning(text string) Bundle {
	text = "Warning: " + text
	return textBundle(div(warningBlockStyle, escapeHTML(text)), text)
}

// Preformatted shows text in a fixed-width font with its layout kept, as a query plan needs.
func Preformatted(text string) Bundle {
	return textBundle(preformattedHTML(text), text)
}

// preformattedHTML is the markup of Preformatted, for use inside another output.
func preformattedHTML(text string) string {
	// A blank line would end the HTML block in an exported Markdown file.
	escaped := strings.ReplaceAll(html.EscapeString(text), "\n", "&#10;")
	return `<pre ` + noMath + ` style="` + codeStyle + `">` + escaped + `</pre>`
}

// Progress shows how far some work has come. A negative fraction means that this is unknown.
func Progress(label string, fraction float64, elapsed time.Duration) Bundle {
	text, bar := label, ""
	if fraction >= 0 {
		percent := int(min(fraction, 1) * 100)
		text += fmt.Sprintf(" %d%%", percent)
		bar = fmt.Sprintf(`<div style="width:240px;margin-top:4px;background-color:%s">`+
			`<div style="width:%d%%;height:4px;background-color:%s"></div></div>`, surfaceColor, percent, accentColor)
	}
	text += separator + Duration(elapsed)
	return textBundle(div(mutedStyle, escapeHTML(text)+bar), text).asProgress()
}

// asProgress marks an output that only says how far a running cell is. If the kernel dies before it can
// replace that, the JupyterLab extension removes it.
func (b Bundle) asProgress() Bundle {
	b.Metadata = map[string]any{"scaup": map[string]any{"role": "progress"}}
	return b
}

func textBundle(markup, plain string) Bundle {
	return Bundle{Data: map[string]any{"text/html": markup, "text/plain": plain}}
}
