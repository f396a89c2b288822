package plot

import (
	"fmt"

	"scaup/display"
)

// maxBytes is what the specification and the PNG, in base64, may take together.
const maxBytes = 270_000

// Bundle draws the figure as Vega-Lite, as a PNG with alternative text, and as plain text.
func (f Figure) Bundle(colors *Colors) (display.Bundle, error) {
	fonts, err := loadFonts()
	if err != nil {
		return display.Bundle{}, fmt.Errorf("loading the chart's font: %w", err)
	}
	fonts.Lock()
	defer fonts.Unlock()

	l := arrange(f, fonts, colors)
	spec, picture := l.vegaLite(), l.paint()
	png, err := encodePNG(picture, (maxBytes-len(literal(spec)))*3/4)
	if err != nil {
		return display.Bundle{}, fmt.Errorf("encoding the chart: %w", err)
	}
	size := picture.Bounds().Size().Div(density)
	return display.Bundle{
		Data: map[string]any{
			"application/vnd.vegalite.v5+json": spec,
			"image/png":                        png,
			"text/plain":                       l.plain(),
		},
		Metadata: map[string]any{
			"image/png": map[string]any{"width": size.X, "height": size.Y, "alt": l.alt()},
		},
	}, nil
}
