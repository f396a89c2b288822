package plot

import (
	"fmt"
	"image/color"
	"math"
)

// rgb is a colour written 0xRRGGBB.
type rgb uint32

const (
	paper      rgb = 0xffffff
	ink        rgb = 0x1f2328
	labelInk   rgb = 0x44494f
	noteInk    rgb = 0x676e76
	ruleInk    rgb = 0x8c9299
	otherColor rgb = 0xb4b9bf

	gridOpacity = 0.2
)

// MaxColors is the number of categories that can be told apart by colour.
const MaxColors = 10

var (
	categorical = [MaxColors]rgb{0x4c7cb0, 0xec9040, 0x56a066, 0xd65f5f, 0x9579b8, 0x6cb8b8, 0xe3c14f, 0x997059, 0xe89bb8, 0x9cc0e8}
	sequential  = []rgb{0xd3e3f3, 0x5f9bcf, 0x143f72}
	diverging   = []rgb{0xb5541c, 0xeceae6, 0x235b99}
)

func (c rgb) String() string { return fmt.Sprintf("#%06x", uint32(c)) }

func (c rgb) at(opacity float64) color.NRGBA {
	return color.NRGBA{R: uint8(c >> 16), G: uint8(c >> 8), B: uint8(c), A: uint8(math.Round(255 * opacity))}
}

// light reports whether dark text reads better on c than white does.
func (c rgb) light() bool { return 299*(c>>16)+587*(c>>8&0xff)+114*(c&0xff) > 150_000 }

// blend returns the colour a share t of the way along evenly spaced stops.
func blend(stops []rgb, t float64) rgb {
	// Shades that the eye cannot tell apart would only crowd the PNG's palette.
	const shades = 96
	place := math.Round(min(max(t, 0), 1)*shades) / shades * float64(len(stops)-1)
	i := min(int(place), len(stops)-2)
	var mixed rgb
	for shift := 0; shift < 24; shift += 8 {
		from, to := float64(stops[i]>>shift&0xff), float64(stops[i+1]>>shift&0xff)
		mixed |= rgb(math.Round(from+(to-from)*(place-float64(i)))) << shift
	}
	return mixed
}

// fill returns the colour for a value of the colour field.
func (l *layout) fill(v float64) rgb {
	switch {
	case l.ramp != nil:
		return blend(l.ramp, l.color.share(v))
	case l.Color.other(v):
		return otherColor
	case l.hues == nil:
		return categorical[0]
	default:
		return categorical[l.hues[int(v)]]
	}
}

// markColor is fill, except that folded categories are grey where colour has no other meaning.
func (l *layout) markColor(m Mark) rgb {
	if !l.Color.used() && l.X.other(m.X) {
		return otherColor
	}
	return l.fill(m.Color)
}

func (l *layout) opacity() float64 {
	switch {
	case l.Kind == Scatter && (len(l.Marks) > 300 || l.Size.used()):
		return 0.55
	case l.Kind == Area && l.Color.used() && !l.stacked:
		return 0.45
	case l.Kind == Scatter, l.Kind == Area:
		return 0.8
	default:
		return 1
	}
}
