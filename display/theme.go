package display

// Colours for inline styles. Each reads on a light and on a dark theme, since an untrusted notebook
// drops any declaration that uses one of JupyterLab's variables, even with a fallback.
const (
	MutedColor   = "#7a7a7a"
	BorderColor  = "rgba(128,128,128,0.3)"
	SurfaceColor = "rgba(128,128,128,0.15)"
	AccentColor  = "#2a85d8"
	WarningColor = "#d96c00"
	ErrorColor   = "#e04040"
)

// Inline styles that outputs share. An untrusted notebook drops style elements.
const (
	MutedStyle = "color:" + MutedColor
	// CaptionStyle is for footers, types and other small print.
	CaptionStyle = MutedStyle + ";font-size:11px;font-weight:normal"
	// CodeStyle is for a pre element.
	CodeStyle = "margin:0;white-space:pre;overflow:auto;line-height:1.3"
)

// NoMath is the class attribute of an element in which $5 and $6 stay prices.
const NoMath = `class="mathjax_ignore tex2jax_ignore"`

// Block wraps markup in a div with an inline style, and keeps MathJax out of it.
func Block(style, markup string) string {
	return `<div ` + NoMath + ` style="` + style + `">` + markup + `</div>`
}
