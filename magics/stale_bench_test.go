package magics

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"scaup/display"
	"scaup/internal/duck"
	"scaup/internal/stale"
)

// BenchmarkTracking runs a cell with and without tracking in turn, after a chain of cells that each read the table
// of the one before. The times leave out Jupyter's messages, so a client would see a smaller share.
func BenchmarkTracking(b *testing.B) {
	for _, earlier := range []int{10, 1000} {
		in, err := New(Options{Home: b.TempDir()})
		if err != nil {
			b.Fatal(err)
		}
		b.Cleanup(func() { _ = in.Close() })
		var notebook stale.Notebook
		for i := range earlier {
			run := stale.Run{ID: fmt.Sprint(i), Source: fmt.Sprintf("t%d << SELECT n + 1 AS n FROM t%d", i+1, i)}
			if i == 0 {
				run.Source = "t1 << SELECT 1 AS n"
			}
			timed(b, func() error { return in.ExecuteCell(b.Context(), run, nil, display.Discard{}) })
			notebook.Cells = append(notebook.Cells, stale.Place{ID: run.ID, Source: run.Source})
		}
		for _, cell := range [][2]string{{"constant", "SELECT 41 + 1"}, {"read", fmt.Sprint("FROM t", earlier)}} {
			b.Run(fmt.Sprintf("%s after %d cells", cell[0], earlier), func(b *testing.B) { compare(b, in, cell[1]) })
		}
		b.Run(fmt.Sprintf("marks of %d cells", earlier), func(b *testing.B) {
			for b.Loop() {
				in.Marks(notebook)
			}
		})
	}
}

func compare(b *testing.B, in *Interpreter, source string) {
	var with, without []float64
	for b.Loop() {
		with = append(with, timed(b, func() error {
			return in.ExecuteCell(b.Context(), stale.Run{ID: "measured", Source: source}, nil, display.Discard{})
		}))
		without = append(without, timed(b, func() error { return in.Execute(duck.WithoutLineage(b.Context()), source, display.Discard{}) }))
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(median(without), "µs-untracked")
	b.ReportMetric(median(with), "µs-tracked")
	b.ReportMetric(100*(median(with)/median(without)-1), "%-added")
}

func timed(b *testing.B, run func() error) (microseconds float64) {
	began := time.Now()
	if err := run(); err != nil {
		b.Fatal(err)
	}
	return time.Since(began).Seconds() * 1e6
}

func median(values []float64) float64 {
	slices.Sort(values)
	return values[len(values)/2]
}
