package display

// Colours and fonts for inline styles. They follow JupyterLab's theme, and each has a fallback:
// other clients need one, and an untrusted notebook drops a variable that has none.
const (
	MutedColor   = "var(--jp-content-font-color2,#616161)"
	BorderColor  = "var(--jp-border-color2,#e0e0e0)"
	SurfaceColor = "var(--jp-layout-color2,#eeeeee)"
	AccentColor  = "var(--jp-brand-color1,#1976d2)"
	WarningColor = "var(--jp-warn-color1,#f57c00)"
	ErrorColor   = "var(--jp-error-color1,#d32f2f)"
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
