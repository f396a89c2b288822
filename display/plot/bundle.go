package plot

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"html"
	"image/png"
	"math"
	"strings"

	"scaup/display"
)

const (
	// PictureMIME is the type under which an output holds its Picture.
	PictureMIME    = "application/vnd.scaup.chart+json"
	pictureVersion = 1
	// maxBytes is what all the forms of a chart may take together in a notebook.
	maxBytes = 280_000
	// slideWidth is the least width of a saved PNG, in pixels.
	slideWidth = 1920
)

// Picture is a chart for a page that runs no script. It holds nothing that the chart does not show.
type Picture struct {
	Version int `json:"version"`
	// SVG is empty if it would have made the output too large. The PNG then serves.
	SVG string `json:"svg,omitempty"`
	// NarrowSVG is the chart laid out for a phone. It is empty if SVG fits one, or there was no room for it.
	NarrowSVG string `json:"narrow_svg,omitempty"`
	Alt       string `json:"alt"`
	// Empty says that there was nothing to draw.
	Empty bool `json:"empty,omitempty"`
}

// PictureOf returns the picture in an output's data, fresh or read from a notebook, and reports whether it has one.
// A notebook may come from anyone, so show the SVG in an img element, where no script in it can run.
func PictureOf(data map[string]any) (Picture, bool) {
	var p Picture
	err := json.Unmarshal([]byte(asJSON(data[PictureMIME])), &p)
	return p, err == nil && p.Version == pictureVersion
}

// Drawing is a figure that has been laid out, ready to be drawn in any form.
type Drawing struct {
	figure Figure
	layout *layout
}

// Draw lays the figure out, with the colours that its categories have had before.
func (f Figure) Draw(colors *Colors) (Drawing, error) {
	fonts, err := loadFonts()
	if err != nil {
		return Drawing{}, fmt.Errorf("loading the chart's font: %w", err)
	}
	defer fonts.use()()
	return Drawing{f, arrange(f, fonts, colors.assign, 0)}, nil
}

// SVG draws the chart as a file that keeps its text as text.
func (d Drawing) SVG() string {
	defer d.layout.fonts.use()()
	return d.layout.svg(d.layout.frame())
}

func (l *layout) svg(f frame) string {
	s := newSVG(l.fonts, f.size, l.Title, l.alt())
	l.paint(s, f)
	return s.finish()
}

// SlidePNG draws the chart in full colour, large enough to fill a slide.
func (d Drawing) SlidePNG() ([]byte, error) {
	l := d.layout
	defer l.fonts.use()()
	f := l.frame()
	c := newCanvas(f.size, int(min(max(math.Ceil(slideWidth/math.Floor(f.size.x)), 3), 8)), l.fonts)
	l.paint(c, f)
	var out bytes.Buffer
	err := png.Encode(&out, c.RGBA)
	return out.Bytes(), err
}

// Bundle draws the chart in each form that an output holds.
func (d Drawing) Bundle() (display.Bundle, error) {
	l := d.layout
	defer l.fonts.use()()
	f, spec, alt := l.frame(), l.vegaLite(), l.alt()
	c := newCanvas(f.size, screenDensity, l.fonts)
	l.paint(c, f)
	room := maxBytes - len(asJSON(spec))
	picture := Picture{Version: pictureVersion, SVG: l.svg(f), Alt: alt, Empty: len(l.Marks) == 0}
	pictureBytes := len(asJSON(picture))
	// The PNG is there twice, in base64. It gives way to the SVG only so far.
	encoded, err := encodePNG(c.RGBA, (room-min(pictureBytes, room/4))*3/8-len(alt))
	if err != nil {
		return display.Bundle{}, fmt.Errorf("encoding the chart: %w", err)
	}
	width, height := int(f.size.x), int(f.size.y)
	data := map[string]any{"application/vnd.vegalite.v5+json": spec, "image/png": encoded, "text/plain": l.plain()}
	room -= base64.StdEncoding.EncodedLen(len(encoded))

	// nbconvert's HTML drops a PNG's alternative text, and prefers Markdown. JupyterLab still prefers Vega-Lite.
	image := fmt.Sprintf(`<img class="scaup-chart" width="%d" alt="%s" src="data:image/png;base64,%s">`,
		width, inertText(alt), base64.StdEncoding.EncodeToString(encoded))
	if len(image) <= room {
		data["text/markdown"], room = image, room-len(image)
	}
	if pictureBytes > room {
		picture.SVG = ""
	} else if 2*pictureBytes < room && f.size.x > phoneWidth {
		if picture.NarrowSVG = d.narrowSVG(); len(asJSON(picture)) > room {
			picture.NarrowSVG = ""
		}
	}
	data[PictureMIME] = picture
	return display.Bundle{
		Data:     data,
		Metadata: map[string]any{"image/png": map[string]any{"width": width, "height": height, "alt": alt}},
	}, nil
}

// inertText escapes text for an attribute in Markdown, where JupyterLab would take $ and \ for mathematics.
func inertText(text string) string {
	return strings.NewReplacer("$", "&#36;", `\`, "&#92;", "`", "&#96;", "@", "&#64;").Replace(html.EscapeString(text))
}
