package plot

import (
	"fmt"
	"testing"
)

func BenchmarkBundle(b *testing.B) {
	f := Figure{Kind: Bar, Title: "Sales by region", X: Field{Name: "region", Title: "region", Scale: Category}, Y: Field{Name: "sales", Title: "sales", Scale: Number}}
	for i := range 8 {
		f.X.Levels, f.Marks = append(f.X.Levels, fmt.Sprint("region ", i)), append(f.Marks, Mark{X: float64(i), Y: float64(1000 * i)})
	}
	for b.Loop() {
		drawing, err := f.Draw(nil)
		if err == nil {
			_, err = drawing.Bundle()
		}
		if err != nil {
			b.Fatal(err)
		}
	}
}
