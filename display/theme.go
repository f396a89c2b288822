package display

// Colours for inline styles. Each reads on a light and on a dark theme, since an untrusted notebook
// drops any declaration that uses one of JupyterLab's variables, even with a fallback.
const (
	mutedColor   = "#7a7a7a"
	borderColor  = "rgba(128,128,128,0.3)"
	surfaceColor = "rgba(128,128,128,0.15)"
	accentColor  = "#2a85d8"
	warningColor = "#d96c00"
	errorColor   = "#e04040"
)

// Inline styles that outputs share. An untrusted notebook drops style elements.
const (
	// mutedStyle dims the theme's own text colour, since no one grey reads well on both white and black.
	mutedStyle = "opacity:0.72"
	// captionStyle is for footers, types and other small print.
	captionStyle = mutedStyle + ";font-size:11px;font-weight:normal"
	// codeStyle is for a pre element.
	codeStyle = "margin:0;white-space:pre;overflow:auto;line-height:1.3"
)

// noMath is the class attribute of an element in which $5 and $6 stay prices.
const noMath = `class="mathjax_ignore tex2jax_ignore"`

// div wraps markup with an inline style, and keeps MathJax out of it.
func div(style, markup string) string {
	return `<div ` + noMath + ` style="` + style + `">` + markup + `</div>`
}
