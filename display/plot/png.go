package plot

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"image"
	"image/color"
	"image/png"
	"slices"
)

// areaPixels is how many pixels a colour has if it fills an area, not just an edge.
const areaPixels = 400

// shade is a colour of the picture and the number of its pixels.
type shade struct {
	packed uint32
	pixels int
}

// encodePNG writes the picture with a palette. That is smaller than true colour,
// and quicker, because the encoder tries no filters on it.
// A busy picture that is over budget bytes is packed harder, and then gets fewer shades.
func encodePNG(picture *image.RGBA, budget int) ([]byte, error) {
	shades := shadesOf(picture)
	var out bytes.Buffer
	for _, attempt := range []struct {
		colors int
		effort png.CompressionLevel
	}{{256, png.BestSpeed}, {256, png.DefaultCompression}, {48, png.DefaultCompression}, {16, png.DefaultCompression}} {
		out.Reset()
		encoder := png.Encoder{CompressionLevel: attempt.effort}
		if err := encoder.Encode(&out, withPalette(picture, shades, pickPalette(shades, attempt.colors))); err != nil {
			return nil, err
		}
		if out.Len() <= budget {
			break
		}
	}
	return out.Bytes(), nil
}

// shadesOf lists the picture's colours, the commonest first.
func shadesOf(picture *image.RGBA) []shade {
	counts := map[uint32]int{}
	eachRun(picture, func(c uint32, from, to int) { counts[c] += to - from })
	shades := make([]shade, 0, len(counts))
	for c, pixels := range counts {
		shades = append(shades, shade{c, pixels})
	}
	slices.SortFunc(shades, func(a, b shade) int { return cmp.Or(cmp.Compare(b.pixels, a.pixels), cmp.Compare(a.packed, b.packed)) })
	return shades
}

func withPalette(picture *image.RGBA, shades []shade, palette color.Palette) *image.Paletted {
	// Crossing lines leave a hundred thousand shades, so rare ones that differ only in their low bits share a search.
	const highBits = 0xf8f8f8
	nearest, alike := make(map[uint32]uint8, len(shades)), map[uint32]uint8{}
	for _, s := range shades {
		index, known := alike[s.packed&highBits]
		if !known || s.pixels >= areaPixels {
			index = uint8(palette.Index(unpack(s.packed)))
			alike[s.packed&highBits] = index
		}
		nearest[s.packed] = index
	}
	indexed := image.NewPaletted(picture.Rect, palette)
	eachRun(picture, func(c uint32, from, to int) {
		// The commonest colour, mostly the paper, is entry 0 and so is there already.
		if index := nearest[c]; index != 0 {
			for i := from; i < to; i++ {
				indexed.Pix[i] = index
			}
		}
	})
	return indexed
}

// eachRun visits each stretch of pixels of one colour.
func eachRun(picture *image.RGBA, visit func(c uint32, from, to int)) {
	// Most runs are long, and a block that equals itself moved by a pixel is of one colour.
	const block = 4 * 32
	pix := picture.Pix
	for from, to := 0, 0; from < len(pix); from = to {
		c := binary.LittleEndian.Uint32(pix[from:])
		for to+4+block <= len(pix) && bytes.Equal(pix[to:to+block], pix[to+4:to+4+block]) {
			to += block
		}
		for to < len(pix) && binary.LittleEndian.Uint32(pix[to:]) == c {
			to += 4
		}
		visit(c, from/4, to/4)
	}
}

func unpack(c uint32) color.RGBA {
	return color.RGBA{R: uint8(c), G: uint8(c >> 8), B: uint8(c >> 16), A: 0xff}
}

// pickPalette keeps the colours that fill areas as they are. Those along edges share one entry
// for each small cube of colour space, and the cubes grow until all have one.
func pickPalette(shades []shade, size int) color.Palette {
	for side := uint8(12); ; side += 4 {
		var palette color.Palette
		taken := map[[3]uint8]bool{}
		for i, s := range shades {
			c := unpack(s.packed)
			if cube := [3]uint8{c.R / side, c.G / side, c.B / side}; !taken[cube] || i < size/2 && s.pixels >= areaPixels {
				taken[cube] = true
				palette = append(palette, c)
			}
			if len(palette) > size {
				break
			}
		}
		if len(palette) <= size {
			return palette
		}
	}
}
