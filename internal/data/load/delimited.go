package load

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"
)

// delimiters are in order of preference: a comma is the likeliest to be part of a value.
var delimiters = []string{"\t", ";", "|", ","}

// readDelimited surveys a CSV or TSV file.
func readDelimited(ctx context.Context, f file, s *settings) (*grid, error) {
	d := dialect{delimiter: s.delimiter, quote: s.quote}
	var notes remarks
	if d.delimiter == "" {
		d.delimiter = findDelimiter(ctx, f, s, &notes)
	}
	g, err := surveyDelimited(ctx, f, d, s)
	if refused := new(refusal); errors.As(err, &refused) {
		d.backslash = true
		if escaped, retryErr := surveyDelimited(ctx, f, d, s); retryErr == nil {
			notes.note("Read a backslash as an escape for the separator and the quote.")
			g, err = escaped, nil
		}
	}
	if err != nil {
		return nil, err
	}
	g.remarks = append(notes, g.remarks...)
	return g, nil
}

func surveyDelimited(ctx context.Context, f file, d dialect, s *settings) (*grid, error) {
	g := newDelimitedGrid(f, d, s)
	if err := g.survey(ctx); err != nil {
		return nil, err
	}
	return g, nil
}

func newDelimitedGrid(f file, d dialect, s *settings) *grid {
	where := place{f.path, "line"}
	split := &splitter{dialect: d, place: where, encoding: s.Encoding}
	read := func(ctx context.Context) iter.Seq2[record, error] {
		return func(yield func(record, error) bool) {
			input, err := f.openText(s.encoding)
			if err != nil {
				yield(record{}, err)
				return
			}
			defer func() { _ = input.Close() }()
			split.split(ctx, input)(yield)
		}
	}
	return &grid{place: where, source: f, settings: s, records: s.area.crop(read), splitter: split, ragged: s.Ragged || s.area.given}
}

// findDelimiter picks the delimiter that gives the most rows as wide as their header.
// The survey of the whole file then proves it right or refuses the file.
func findDelimiter(ctx context.Context, f file, s *settings, notes *remarks) string {
	whole := *s
	whole.area.left, whole.area.right = 0, maxColumns
	best, bestScore, present := noDelimiter, 0, ""
	for _, delimiter := range delimiters {
		// A fault ends the sample early; the survey reports it if this delimiter wins.
		sample, _ := newDelimitedGrid(f, dialect{delimiter: delimiter, quote: s.quote}, &whole).sample(ctx)
		if score := scoreDelimiter(sample, &whole); score > bestScore {
			best, bestScore = delimiter, score
		}
		if slices.ContainsFunc(sample, func(r row) bool { return len(r.cells) > 1 }) {
			present = delimiter
		}
	}
	switch {
	case best == noDelimiter && present != "":
		notes.note("Read as one column, though some lines hold %s. Pass --delimiter if it separates fields.", describeDelimiter(present))
	case best != noDelimiter && best != f.usualDelimiter():
		notes.note("Fields are separated by %s.", describeDelimiter(best))
	}
	return best
}

func scoreDelimiter(sample []row, s *settings) int {
	if len(sample) == 0 {
		return 0
	}
	start := s.headerIndex(sample)
	width := len(sample[start].cells)
	if width < 2 || start > 0 && !believableTitle(sample, start) {
		return 0
	}
	score := 0
	for _, r := range sample[start:] {
		if len(r.cells) == width {
			score++
		}
	}
	return score
}

// believableTitle tells a title above a table from a single column whose later values hold a delimiter.
func believableTitle(sample []row, start int) bool {
	header, body := sample[start], len(sample)-start-1
	if header.afterGap && body > 0 || sample[start-1].isComment() || isCertainHeader(sample[start:]) {
		return true
	}
	prose := slices.ContainsFunc(header.cells, func(c cell) bool {
		return c.origin == bareCell && (strings.HasPrefix(c.text, " ") || strings.ContainsAny(c.text, "\t;|,"))
	})
	return body >= start && !prose && isLabels(header.record)
}

func describeDelimiter(delimiter string) string {
	if delimiter == "\t" {
		return "a tab"
	}
	return fmt.Sprintf("'%s'", delimiter)
}
