package plot

import (
	"bytes"
	"io"
	"log"
	"math"
	"os"
	"path/filepath"
	"slices"
	"sort"
	"strings"
	"sync"
	"unicode"

	"codeberg.org/go-fonts/liberation/liberationsansbold"
	"codeberg.org/go-fonts/liberation/liberationsansregular"
	"github.com/go-text/typesetting/di"
	"github.com/go-text/typesetting/font"
	"github.com/go-text/typesetting/fontscan"
	"github.com/go-text/typesetting/shaping"
	"golang.org/x/image/math/fixed"
)

// fontFamily is what a browser is asked for. All of these are as wide as the built-in Liberation Sans.
const fontFamily = "Helvetica, Arial, 'Liberation Sans', sans-serif"

// shapingSize is the size at which text is shaped; the shaper rounds to whole units, so it is large.
const shapingSize = 1000

type textStyle struct {
	size  float64
	bold  bool
	color rgb
}

var (
	titleStyle   = textStyle{size: 15, bold: true, color: ink}
	noteStyle    = textStyle{size: 11, color: noteInk}
	facetStyle   = textStyle{size: 12, bold: true, color: ink}
	headingStyle = textStyle{size: 12, color: ink}
	labelStyle   = textStyle{size: 11, color: labelInk}
	valueStyle   = textStyle{size: 11, color: ink}
)

// typesetter shapes and measures text. Its faces keep caches, so one caller uses it at a time.
type typesetter struct {
	mu            sync.Mutex
	regular, bold *font.Face
	segmenter     shaping.Segmenter
	shaper        shaping.HarfbuzzShaper
	// widths spares shaping a label each time that it is measured.
	widths map[styledText]float64
}

type styledText struct {
	text  string
	style textStyle
}

// use takes the lock, and returns what gives it back.
func (t *typesetter) use() (done func()) {
	t.mu.Lock()
	t.widths = map[styledText]float64{}
	return t.mu.Unlock
}

var loadFonts = sync.OnceValues(func() (*typesetter, error) {
	regular, err := font.ParseTTF(bytes.NewReader(liberationsansregular.TTF))
	if err != nil {
		return nil, err
	}
	bold, err := font.ParseTTF(bytes.NewReader(liberationsansbold.TTF))
	return &typesetter{regular: regular, bold: bold}, err
})

// systemFonts indexes the machine's fonts, or is nil if that fails. Only text outside the built-in font waits for it.
var systemFonts = sync.OnceValue(func() *fontscan.FontMap {
	cache, err := os.UserCacheDir()
	if err != nil {
		return nil
	}
	fonts := fontscan.NewFontMap(log.New(io.Discard, "", 0))
	if fonts.UseSystemFonts(filepath.Join(cache, "scaup")) != nil {
		return nil
	}
	fonts.SetQuery(fontscan.Query{Families: []string{fontscan.SansSerif}})
	return fonts
})

// fallback picks the built-in face for the characters that it has, and a system font for the rest.
type fallback struct{ builtIn *font.Face }

func (f fallback) ResolveFace(r rune) *font.Face {
	if _, ok := f.builtIn.NominalGlyph(r); ok || systemFonts() == nil {
		return f.builtIn
	}
	if face := systemFonts().ResolveFace(r); face != nil {
		// A colour emoji has no outline, and the built-in face's empty box is better than a gap.
		if id, ok := face.NominalGlyph(r); ok {
			if _, ok := face.GlyphDataOutline(id); ok {
				return face
			}
		}
	}
	return f.builtIn
}

// shape returns the runs of text from left to right, at shapingSize.
func (t *typesetter) shape(text string, style textStyle) []shaping.Output {
	faces := fallback{t.regular}
	if style.bold {
		faces.builtIn = t.bold
	}
	runes := []rune(text)
	if len(runes) == 0 {
		return nil
	}
	whole := shaping.Input{Text: runes, RunEnd: len(runes), Direction: di.DirectionLTR, Size: fixed.I(shapingSize)}
	var runs []shaping.Output
	phrase := -1 // where the current right-to-left phrase starts; numbers do not end one
	for _, input := range t.segmenter.Split(whole, faces) {
		switch {
		case input.Direction == di.DirectionRTL && phrase < 0:
			phrase = len(runs)
		case input.Direction == di.DirectionLTR && slices.ContainsFunc(runes[input.RunStart:input.RunEnd], unicode.IsLetter):
			phrase = -1
		}
		if run := t.shaper.Shape(input); phrase >= 0 {
			runs = slices.Insert(runs, phrase, run)
		} else {
			runs = append(runs, run)
		}
	}
	return runs
}

func (t *typesetter) width(text string, style textStyle) float64 {
	if width, known := t.widths[styledText{text, style}]; known {
		return width
	}
	var total fixed.Int26_6
	for _, run := range t.shape(text, style) {
		total += run.Advance
	}
	t.widths[styledText{text, style}] = style.pixels(total)
	return style.pixels(total)
}

// baseline is how far the foot of the letters lies below a line's middle height.
func (s textStyle) baseline() float64 { return math.Round(s.size*0.35*screenDensity) / screenDensity }

func (s textStyle) pixels(v fixed.Int26_6) float64 { return float64(v) / 64 * s.size / shapingSize }

func (t *typesetter) widest(texts []string, style textStyle) float64 {
	var widest float64
	for _, text := range texts {
		widest = max(widest, t.width(text, style))
	}
	return widest
}

// fit cuts the middle out of text that is too wide: long names often differ only at the end.
func (t *typesetter) fit(text string, style textStyle, width float64) string {
	if t.width(text, style) <= width {
		return text
	}
	runes := []rune(text)
	cut := func(kept int) string {
		tail := kept * 2 / 5
		return strings.TrimSpace(string(runes[:kept-tail])) + "…" + strings.TrimSpace(string(runes[len(runes)-tail:]))
	}
	tooMany := sort.Search(len(runes), func(kept int) bool { return t.width(cut(kept), style) > width })
	return cut(max(tooMany-1, 1))
}

// wrap breaks text into lines at spaces, and inside a word that is longer than a line.
func (t *typesetter) wrap(text string, style textStyle, width float64) []string {
	var lines []string
	for rest := []rune(strings.Join(strings.Fields(text), " ")); len(rest) > 0; {
		end := len(rest)
		if t.width(string(rest), style) > width {
			end = max(1, sort.Search(end, func(n int) bool { return t.width(string(rest[:n+1]), style) > width }))
			if space := strings.LastIndexByte(string(rest[:end]), ' '); space > 0 {
				end = len([]rune(string(rest)[:space+1]))
			}
		}
		lines = append(lines, strings.TrimSpace(string(rest[:end])))
		rest = rest[end:]
	}
	return lines
}
