package plot

import (
	"image"
	"image/color"
	"image/draw"
	"math"

	"github.com/go-text/typesetting/font/opentype"
	"golang.org/x/image/vector"
)

// screenDensity is the number of the PNG's pixels to a CSS pixel, which keeps it sharp on dense screens and on paper.
const screenDensity = 2

// canvas is a surface of pixels.
type canvas struct {
	*image.RGBA
	density float64
	fonts   *typesetter
	raster  vector.Rasterizer
}

func newCanvas(size point, density int, fonts *typesetter) *canvas {
	c := &canvas{RGBA: image.NewRGBA(image.Rect(0, 0, int(size.x)*density, int(size.y)*density)), density: float64(density), fonts: fonts}
	draw.Draw(c.RGBA, c.Rect, image.NewUniform(paper.at(1)), image.Point{}, draw.Src)
	return c
}

// pixels returns the rectangle with corners a and b, on whole pixels and at least one pixel thick.
func pixels(a, b point, density float64) image.Rectangle {
	round := func(v float64) int { return int(math.Round(v * density)) }
	r := image.Rect(round(a.x), round(a.y), round(b.x), round(b.y))
	r.Max = image.Pt(max(r.Max.X, r.Min.X+1), max(r.Max.Y, r.Min.Y+1))
	return r
}

func (c *canvas) box(a, b point, fill color.NRGBA) {
	draw.Draw(c.RGBA, pixels(a, b, c.density), image.NewUniform(fill), image.Point{}, draw.Over)
}

func (c *canvas) polygons(fill color.NRGBA, polygons ...[]point) {
	var xs, ys extent
	for _, polygon := range polygons {
		for _, p := range polygon {
			xs.add(p.x * c.density)
			ys.add(p.y * c.density)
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
			to(float32(p.x*c.density-float64(bounds.Min.X)), float32(p.y*c.density-float64(bounds.Min.Y)))
			to = c.raster.LineTo
		}
		c.raster.ClosePath()
	}
	c.raster.Draw(c.RGBA, bounds, image.NewUniform(fill), image.Point{})
}

// arc returns points on a circle, clockwise from the top; from and to are shares of a turn.
func arc(centre point, radius, from, to float64) []point {
	n := int((to-from)*(16+3*radius)) + 1
	points := make([]point, n+1)
	for i := range points {
		sin, cos := math.Sincos(2 * math.Pi * (from + (to-from)*float64(i)/float64(n)))
		points[i] = centre.plus(radius*sin, -radius*cos)
	}
	return points
}

func (c *canvas) dot(centre point, radius float64, fill color.NRGBA) {
	c.polygons(fill, arc(centre, radius, 0, 1))
}

func (c *canvas) stroke(points []point, width float64, fill color.NRGBA) {
	for i, b := range points[1:] {
		a := points[i]
		turn := math.Atan2(b.y-a.y, b.x-a.x) / (2 * math.Pi)
		c.polygons(fill, append(arc(b, width/2, turn, turn+0.5), arc(a, width/2, turn+0.5, turn+1)...))
	}
}

func (c *canvas) text(text string, anchor point, style textStyle, align, degrees float64) {
	sin, cos := math.Sincos(degrees * math.Pi / 180)
	pen := point{-align * c.fonts.width(text, style), style.baseline()}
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
