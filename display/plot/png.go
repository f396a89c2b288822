package plot

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"image"
	"image/color"
	"image/png"
	"maps"
	"slices"
)

// encodePNG writes the picture with a palette. That is smaller than true colour,
// and quicker, because the encoder tries no filters on it.
// A busy picture that is over budget bytes gets fewer shades.
func encodePNG(picture *image.RGBA, budget int) (encoded []byte, err error) {
	counts := map[uint32]int{}
	eachRun(picture, func(c uint32, from, to int) { counts[c] += to - from })
	for _, size := range []int{256, 48, 16} {
		if encoded, err = encodeWith(picture, counts, pickPalette(counts, size)); err != nil || len(encoded) <= budget {
			break
		}
	}
	return encoded, err
}

func encodeWith(picture *image.RGBA, counts map[uint32]int, palette color.Palette) ([]byte, error) {
	indexed := image.NewPaletted(picture.Rect, palette)
	nearest := make(map[uint32]uint8, len(counts))
	for c := range counts {
		nearest[c] = uint8(indexed.Palette.Index(unpack(c)))
	}
	eachRun(picture, func(c uint32, from, to int) {
		index := nearest[c]
		for i := from; i < to; i++ {
			indexed.Pix[i] = index
		}
	})
	var out bytes.Buffer
	err := png.Encode(&out, indexed)
	return out.Bytes(), err
}

// eachRun visits each stretch of pixels of one colour.
func eachRun(picture *image.RGBA, visit func(c uint32, from, to int)) {
	pix, from := picture.Pix, 0
	current := binary.LittleEndian.Uint32(pix)
	for i := 0; len(pix) >= 4; i, pix = i+1, pix[4:] {
		if c := binary.LittleEndian.Uint32(pix); c != current {
			visit(current, from, i)
			current, from = c, i
		}
	}
	visit(current, from, len(picture.Pix)/4)
}

func unpack(c uint32) color.RGBA {
	return color.RGBA{R: uint8(c), G: uint8(c >> 8), B: uint8(c >> 16), A: 0xff}
}

// pickPalette keeps the colours that fill areas as they are. Those along edges share one entry
// for each small cube of colour space, and the cubes grow until all have one.
func pickPalette(counts map[uint32]int, size int) color.Palette {
	const areaPixels = 400
	colors := slices.SortedFunc(maps.Keys(counts), func(a, b uint32) int {
		return cmp.Or(cmp.Compare(counts[b], counts[a]), cmp.Compare(a, b))
	})
	for side := uint8(12); ; side += 4 {
		var palette color.Palette
		taken := map[[3]uint8]bool{}
		for i, packed := range colors {
			c := unpack(packed)
			if cube := [3]uint8{c.R / side, c.G / side, c.B / side}; !taken[cube] || i < size/2 && counts[packed] >= areaPixels {
				taken[cube] = true
				palette = append(palette, c)
			}
		}
		if len(palette) <= size {
			return palette
		}
	}
}
