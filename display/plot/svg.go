package plot

import (
	"bytes"
	"encoding/xml"
	"fmt"
	"image/color"
	"math"
	"strconv"
	"strings"
	"unicode"
)

const (
	// svgScale is the number of the SVG's units to a CSS pixel. Most places are then whole numbers.
	svgScale = 2
	// maxHeld is how many boxes and dots are grouped by colour at a time. Grouping halves a busy picture,
	// and doing it in batches keeps one colour from hiding the others.
	maxHeld = 200
	// longText is the number of bytes from which a text is held to the width that it was laid out with.
	longText = 12
)

// svg is a surface that writes SVG, with no script, style sheet or link.
type svg struct {
	fonts *typesetter
	out   bytes.Buffer
	held  []*shapes
	count int
}

// shapes are boxes and dots of one colour.
type shapes struct {
	fill        color.NRGBA
	boxes, dots bytes.Buffer
}

func newSVG(fonts *typesetter, size point, title, description string) *svg {
	s := &svg{fonts: fonts}
	width, height := int(size.x), int(size.y)
	fmt.Fprintf(&s.out, `<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" viewBox="0 0 %d %d" role="img" font-family="%s">`,
		width, height, width*svgScale, height*svgScale, fontFamily)
	fmt.Fprintf(&s.out, `<title>%s</title><desc>%s</desc><rect width="%d" height="%d"%s/>`,
		escaped(title), escaped(description), width*svgScale, height*svgScale, paint("fill", paper.at(1)))
	return s
}

func (s *svg) finish() string {
	s.flush()
	return s.out.String() + "</svg>"
}

func escaped(text string) string {
	var b bytes.Buffer
	_ = xml.EscapeText(&b, []byte(text)) // a buffer takes all
	return b.String()
}

func paint(attribute string, c color.NRGBA) string {
	text := fmt.Sprintf(` %s="#%02x%02x%02x"`, attribute, c.R, c.G, c.B)
	if c.A < 255 {
		text += fmt.Sprintf(` %s-opacity="%.2f"`, attribute, float64(c.A)/255)
	}
	return text
}

func length(v float64) string {
	return strconv.FormatFloat(math.Round(v*svgScale*10)/10, 'f', -1, 64)
}

func (s *svg) hold(fill color.NRGBA) *shapes {
	if s.count++; s.count > maxHeld {
		s.flush()
	}
	for _, held := range s.held {
		if held.fill == fill {
			return held
		}
	}
	s.held = append(s.held, &shapes{fill: fill})
	return s.held[len(s.held)-1]
}

func (s *svg) flush() {
	for _, held := range s.held {
		if held.boxes.Len() > 0 {
			fmt.Fprintf(&s.out, `<path%s d="%s"/>`, paint("fill", held.fill), &held.boxes)
		}
		if held.dots.Len() > 0 {
			fmt.Fprintf(&s.out, `<g%s>%s</g>`, paint("fill", held.fill), &held.dots)
		}
	}
	s.held, s.count = nil, 0
}

func (s *svg) box(a, b point, fill color.NRGBA) {
	r := pixels(a, b, svgScale)
	fmt.Fprintf(&s.hold(fill).boxes, "M%d %dh%dv%dh-%[3]dz", r.Min.X, r.Min.Y, r.Dx(), r.Dy())
}

func (s *svg) dot(centre point, radius float64, fill color.NRGBA) {
	fmt.Fprintf(&s.hold(fill).dots, `<circle cx="%.0f" cy="%.0f" r="%s"/>`, centre.x*svgScale, centre.y*svgScale, length(radius))
}

func (s *svg) path(attributes, end string, outlines ...[]point) {
	s.flush()
	s.out.WriteString(`<path` + attributes + ` d="`)
	for _, outline := range outlines {
		separator := "M"
		for _, p := range outline {
			s.out.WriteString(separator + length(p.x) + " " + length(p.y))
			separator = " "
		}
		s.out.WriteString(end)
	}
	s.out.WriteString(`"/>`)
}

func (s *svg) polygons(fill color.NRGBA, outlines ...[]point) {
	s.path(paint("fill", fill), "z", outlines...)
}

func (s *svg) stroke(points []point, width float64, fill color.NRGBA) {
	s.path(` fill="none"`+paint("stroke", fill)+` stroke-width="`+length(width)+`" stroke-linejoin="round" stroke-linecap="round"`, "", points)
}

// needsOtherFont reports whether r is of a script whose width the built-in font does not know.
func needsOtherFont(r rune) bool {
	return r > unicode.MaxLatin1 && !unicode.In(r, unicode.Latin, unicode.Greek, unicode.Cyrillic, unicode.Pd, unicode.Sc, unicode.Sm) && r != '…'
}

func (s *svg) text(text string, anchor point, style textStyle, align, degrees float64) {
	if text == "" {
		return
	}
	s.flush()
	fmt.Fprintf(&s.out, `<text x="%s" y="%s" font-size="%s"%s`, length(anchor.x), length(anchor.y+style.baseline()), length(style.size), paint("fill", style.color.at(1)))
	if style.bold {
		s.out.WriteString(` font-weight="bold"`)
	}
	s.out.WriteString(map[float64]string{alignMiddle: ` text-anchor="middle"`, alignEnd: ` text-anchor="end"`}[align])
	// A reader who lacks the font may get a wider one, in which a long text would run off the picture.
	if len(text) >= longText && !strings.ContainsFunc(text, needsOtherFont) {
		fmt.Fprintf(&s.out, ` textLength="%s" lengthAdjust="spacingAndGlyphs"`, length(s.fonts.width(text, style)))
	}
	if degrees != 0 {
		fmt.Fprintf(&s.out, ` transform="rotate(%g %s %s)"`, -degrees, length(anchor.x), length(anchor.y))
	}
	s.out.WriteString(">" + escaped(text) + "</text>")
}
