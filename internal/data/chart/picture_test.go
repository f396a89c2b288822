package chart

import (
	"bytes"
	"encoding/xml"
	"errors"
	"flag"
	"image"
	"image/color"
	"image/png"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"scaup/display/plot"
	"scaup/internal/table/cellfmt"
	"scaup/internal/text/words"
)

var update = flag.Bool("update", false, "write the gallery's pictures to testdata")

func must[T any](t testing.TB) func(T, error) T {
	return func(v T, err error) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return v
	}
}

func parse(t testing.TB, line string) Spec {
	t.Helper()
	return must[Spec](t)(Parse(must[[]string](t)(words.Split(line))))
}

// shrink averages squares of four by four pixels, so that processors that round an edge differently still agree.
func shrink(picture image.Image) *image.RGBA {
	const side = 4
	small := image.NewRGBA(image.Rectangle{Max: picture.Bounds().Size().Div(side)})
	for y := range small.Rect.Dy() {
		for x := range small.Rect.Dx() {
			var sum [3]uint32
			for i := range side * side {
				r, g, b, _ := picture.At(x*side+i%side, y*side+i/side).RGBA()
				sum = [3]uint32{sum[0] + r, sum[1] + g, sum[2] + b}
			}
			small.SetRGBA(x, y, color.RGBA{uint8(sum[0] >> 12), uint8(sum[1] >> 12), uint8(sum[2] >> 12), 255})
		}
	}
	return small
}

// difference returns the greatest difference in any channel of any pixel, and the number of pixels that differ visibly.
func difference(a, b image.Image) (greatest, visible int) {
	for y := range a.Bounds().Dy() {
		for x := range a.Bounds().Dx() {
			p, q := color.RGBAModel.Convert(a.At(x, y)).(color.RGBA), color.RGBAModel.Convert(b.At(x, y)).(color.RGBA)
			apart := func(u, v uint8) int { return int(max(u, v) - min(u, v)) }
			d := max(apart(p.R, q.R), apart(p.G, q.G), apart(p.B, q.B))
			if greatest = max(greatest, d); d > 8 {
				visible++
			}
		}
	}
	return greatest, visible
}

// TestGalleryLooksAsItDid compares each chart with its stored picture. After a change that is meant,
// run it with -update and look at what changed. tests/test_charts.py holds the Vega-Lite and the SVG to the same charts.
func TestGalleryLooksAsItDid(t *testing.T) {
	db := open(t, string(must[[]byte](t)(os.ReadFile("testdata/gallery.sql"))))
	formats := cellfmt.Set{}.With(cellfmt.Rule{Column: "revenue", Spec: "$s"}).With(cellfmt.Rule{Column: "margin", Spec: ".1%", Label: "Gross margin"})
	for line := range strings.Lines(string(must[[]byte](t)(os.ReadFile("testdata/gallery.txt")))) {
		name, chart, _ := strings.Cut(strings.TrimSpace(line), ": ")
		t.Run(name, func(t *testing.T) {
			spec := parse(t, chart)
			bundle, err := Draw(t.Context(), db, "FROM "+spec.Relation, spec, Options{Formats: formats})
			if err != nil {
				t.Fatal(err)
			}
			got := shrink(must[image.Image](t)(png.Decode(bytes.NewReader(bundle.Data["image/png"].([]byte)))))
			path := filepath.Join("testdata", "gallery", name+".png")
			if *update {
				var out bytes.Buffer
				if err := errors.Join(png.Encode(&out, got), os.WriteFile(path, out.Bytes(), 0o600)); err != nil {
					t.Fatal(err)
				}
			}
			want := must[image.Image](t)(png.Decode(bytes.NewReader(must[[]byte](t)(os.ReadFile(path)))))
			if got.Rect != want.Bounds() {
				t.Fatalf("the picture is %v, not %v", got.Rect, want.Bounds())
			}
			// One edge that moves by a pixel changes a row of squares by a quarter at most.
			if greatest, visible := difference(got, want); greatest > 64 || visible > 160 {
				t.Errorf("%d squares differ from %s, by up to %d of 255", visible, path, greatest)
			}
		})
	}
}

// svgTexts returns the text of an SVG, which must be well formed and hold nothing but shapes and text.
func svgTexts(t *testing.T, svg string) (texts []string) {
	t.Helper()
	decoder := xml.NewDecoder(strings.NewReader(svg))
	for {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return texts
		} else if err != nil {
			t.Fatal(err)
		}
		switch token := token.(type) {
		case xml.CharData:
			texts = append(texts, string(token))
		case xml.StartElement:
			if !strings.Contains(" svg title desc rect path g circle text ", " "+token.Name.Local+" ") {
				t.Errorf("the SVG has a %s element", token.Name.Local)
			}
		}
	}
}

func TestSavedFiles(t *testing.T) {
	t.Chdir(t.TempDir())
	db := open(t, "")
	const hostile = `</text><script>"&`
	save := func(path string) error {
		_, err := Draw(t.Context(), db, "SELECT '"+hostile+"' AS k, 1 AS v", Spec{Title: hostile, Save: path}, Options{MaySave: true})
		return err
	}
	if err := errors.Join(save("a.PNG"), save("a.svg")); err != nil {
		t.Fatal(err)
	}
	if size := must[image.Config](t)(png.DecodeConfig(bytes.NewReader(must[[]byte](t)(os.ReadFile("a.PNG"))))); size.Width < 1920 {
		t.Errorf("the PNG is %d pixels wide", size.Width)
	}
	texts := strings.Join(svgTexts(t, string(must[[]byte](t)(os.ReadFile("a.svg")))), "|")
	if !strings.Contains(texts, "|"+hostile+"|"+hostile+"|k|") {
		t.Errorf("the SVG says %s", texts)
	}
	if err := save("nowhere/a.png"); err == nil || !strings.Contains(err.Error(), "no folder nowhere") {
		t.Errorf("got %v", err)
	}
	if left := must[[]os.DirEntry](t)(os.ReadDir(".")); len(left) != 2 {
		t.Errorf("the folder holds %v", left)
	}
}

func TestAnOutputHoldsOnlyWhatItShows(t *testing.T) {
	const source = `SELECT if(i < 990, 'k' || i % 7, 'folded' || i) AS k, 'secret' AS note, if(i = 5, 987654, if(i = 6, 876543, i % 10)) AS v FROM range(1000) t(i)`
	db := open(t, "")
	for line, absent := range map[string]string{"pie --x k --agg count": "folded99", "box --y v": "876543", "histogram --x v": "876543"} {
		bundle, err := draw(t, db, source, line)
		if err != nil {
			t.Fatal(err)
		}
		picture, ok := plot.PictureOf(bundle.Data)
		if !ok || !strings.Contains(strings.Join(svgTexts(t, picture.SVG), "|"), picture.Alt) {
			t.Errorf("%s: the picture is %+v", line, picture)
		}
		if output := strings.ReplaceAll(string(checkBundle(t, bundle)), ",", ""); strings.Contains(output, absent) || strings.Contains(output, "secret") {
			t.Errorf("%s: the output holds a value that it does not show", line)
		}
	}
}
