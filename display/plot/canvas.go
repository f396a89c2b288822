package plot

import (
	"image"
	"image/color"
	"image/draw"
	"math"

	"github.com/go-text/typesetting/font/opentype"
	"golang.org/x/image/vector"
)

// density is the number of the PNG's pixels to a CSS pixel, which keeps it sharp on dense screens and on paper.
const density = 2

// point is in CSS pixels, with y growing downwards.
type point struct{ x, y float64 }

func (p point) plus(dx, dy float64) point { return point{p.x + dx, p.y + dy} }

func (p point) pixel() image.Point {
	return image.Pt(int(math.Round(p.x*density)), int(math.Round(p.y*density)))
}

// How text lies against its anchor.
const (
	alignStart  = 0
	alignMiddle = 0.5
	alignEnd    = 1
)

type canvas struct {
	*image.RGBA
	fonts  *typesetter
	raster vector.Rasterizer
}

func newCanvas(size point, fonts *typesetter) *canvas {
	c := &canvas{RGBA: image.NewRGBA(image.Rect(0, 0, int(size.x)*density, int(size.y)*density)), fonts: fonts}
	draw.Draw(c.RGBA, c.Rect, image.NewUniform(paper.at(1)), image.Point{}, draw.Src)
	return c
}

// box fills the rectangle with corners a and b, on whole pixels and at least one pixel thick.
func (c *canvas) box(a, b point, fill color.Color) {
	r := image.Rectangle{Min: a.pixel(), Max: b.pixel()}.Canon()
	r.Max = image.Pt(max(r.Max.X, r.Min.X+1), max(r.Max.Y, r.Min.Y+1))
	draw.Draw(c.RGBA, r, image.NewUniform(fill), image.Point{}, draw.Over)
}

// rule draws a level or upright line.
func (c *canvas) rule(a, b point, width float64, fill color.Color) {
	if a.x == b.x {
		c.box(a.plus(-width/2, 0), b.plus(width/2, 0), fill)
	} else {
		c.box(a.plus(0, -width/2), b.plus(0, width/2), fill)
	}
}

// polygons fills several outlines as one shape. Where two overlap, opposite windings make a hole.
func (c *canvas) polygons(fill color.Color, polygons ...[]point) {
	var xs, ys extent
	for _, polygon := range polygons {
		for _, p := range polygon {
			xs.add(p.x * density)
			ys.add(p.y * density)
		}
	}
	// The rasteriser's cost is the area that it covers.
	bounds := image.Rect(int(xs.lo), int(ys.lo), int(xs.hi)+1, int(ys.hi)+1).Intersect(c.Rect)
	if bounds.Empty() {
		return
	}
	c.raster.Reset(bounds.Dx(), bounds.Dy())
	for _, polygon := range polygons {
		to := c.raster.MoveTo
		for _, p := range polygon {
			to(float32(p.x*density-float64(bounds.Min.X)), float32(p.y*density-float64(bounds.Min.Y)))
			to = c.raster.LineTo
		}
		c.raster.ClosePath()
	}
	c.raster.Draw(c.RGBA, bounds, image.NewUniform(fill), image.Point{})
}

// arc returns points on a circle, clockwise from the top; from and to are shares of a turn.
func arc(centre point, radius, from, to float64) []point {
	n := int((to-from)*(10+2*radius)) + 1
	points := make([]point, n+1)
	for i := range points {
		sin, cos := math.Sincos(2 * math.Pi * (from + (to-from)*float64(i)/float64(n)))
		points[i] = centre.plus(radius*sin, -radius*cos)
	}
	return points
}

func (c *canvas) dot(centre point, radius float64, fill color.Color) {
	c.polygons(fill, arc(centre, radius, 0, 1))
}

// stroke draws a line through points, with round joins.
func (c *canvas) stroke(points []point, width float64, fill color.Color) {
	for i, b := range points[1:] {
		a := points[i]
		turn := math.Atan2(b.y-a.y, b.x-a.x) / (2 * math.Pi)
		c.polygons(fill, append(arc(b, width/2, turn, turn+0.5), arc(a, width/2, turn+0.5, turn+1)...))
	}
}

// text draws one line whose middle height is at anchor, turned anticlockwise by degrees.
func (c *canvas) text(text string, anchor point, style textStyle, align, degrees float64) {
	sin, cos := math.Sincos(degrees * math.Pi / 180)
	pen := point{-align * c.fonts.width(text, style), math.Round(style.size*0.35*density) / density}
	var outlines [][]point
	for _, run := range c.fonts.shape(text, style) {
		unit := style.size / float64(run.Face.Upem())
		for _, glyph := range run.Glyphs {
			origin := pen.plus(style.pixels(glyph.XOffset), -style.pixels(glyph.YOffset))
			outline, _ := run.Face.GlyphDataOutline(glyph.GlyphID)
			outlines = appendContours(outlines, outline.Segments, func(p opentype.SegmentPoint) point {
				q := origin.plus(float64(p.X)*unit, -float64(p.Y)*unit)
				return anchor.plus(q.x*cos+q.y*sin, q.y*cos-q.x*sin)
			})
			pen.x += style.pixels(glyph.Advance)
		}
	}
	c.polygons(style.color.at(1), outlines...)
}

// appendContours flattens a glyph's curves. At the size of a label, four lines to a curve look smooth.
func appendContours(contours [][]point, segments []opentype.Segment, place func(opentype.SegmentPoint) point) [][]point {
	for _, segment := range segments {
		if segment.Op == opentype.SegmentOpMoveTo {
			contours = append(contours, []point{place(segment.Args[0])})
			continue
		}
		contour := &contours[len(contours)-1]
		controls := [4]point{(*contour)[len(*contour)-1]}
		args := segment.ArgsSlice()
		for i, arg := range args {
			controls[i+1] = place(arg)
		}
		for t := 0.25; t < 1 && len(args) > 1; t += 0.25 {
			*contour = append(*contour, bezier(controls, len(args), t))
		}
		*contour = append(*contour, controls[len(args)])
	}
	return contours
}

func bezier(controls [4]point, degree int, t float64) point {
	for ; degree > 0; degree-- {
		for i, a := range controls[:degree] {
			b := controls[i+1]
			controls[i] = a.plus((b.x-a.x)*t, (b.y-a.y)*t)
		}
	}
	return controls[0]
}
