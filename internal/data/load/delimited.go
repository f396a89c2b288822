package load

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// delimiters are in order of preference: a comma is the likeliest to be part of a value.
var delimiters = []string{"\t", ";", "|", ","}

// readDelimited surveys an area of a CSV or TSV file.
func readDelimited(ctx context.Context, f file, s *settings, within area) (*block, error) {
	d := dialect{delimiter: s.delimiter, quote: s.quote}
	var notes remarks
	if d.delimiter == "" {
		d.delimiter = findDelimiter(ctx, f, s, &notes)
	}
	b, err := delimitedFile(f, d, s).survey(ctx, within, f.part)
	retry := func(other dialect) bool {
		if refused := new(refusal); errors.As(err, &refused) {
			if read, again := delimitedFile(f, other, s).survey(ctx, within, f.part); again == nil {
				b, err = read, nil
				return true
			}
		}
		return false
	}
	if retry(dialect{d.delimiter, d.quote, true, false}) {
		notes.note("Read a backslash as an escape for the separator and the quote.")
	} else if retry(dialect{d.delimiter, d.quote, false, true}) {
		notes.warn("Quotes inside a quoted field are not doubled. Each pair was kept as text.")
	}
	if err != nil {
		return nil, err
	}
	b.remarks = append(notes, b.remarks...)
	return b, nil
}

func delimitedFile(f file, d dialect, s *settings) *textFile {
	t := &textFile{place: place{f.name, "line"}, source: f, settings: s, delimiter: d.delimiter}
	t.open = func(ctx context.Context) (recordReader, error) {
		input, err := f.openText(ctx, s.encoding)
		if err != nil {
			return nil, err
		}
		split := newSplitter(d, t.place, input, f.textCheck(ctx, s.Encoding))
		t.direct = split.directQuery
		return split, nil
	}
	return t
}

// findDelimiter picks the delimiter that gives the most rows as wide as their header.
// The survey of the whole file then proves it right or refuses the file.
func findDelimiter(ctx context.Context, f file, s *settings, notes *remarks) string {
	whole := s.area
	whole.left, whole.right = 0, maxColumns
	best, bestScore, present := noDelimiter, 0, ""
	for _, delimiter := range delimiters {
		// A fault ends the sample early; the survey reports it if this delimiter wins.
		rows := delimitedFile(f, dialect{delimiter: delimiter, quote: s.quote}, s).cursor(ctx, whole)
		if split, opened := rows.recordReader.(*splitter); opened {
			split.checkText = func(string) *refusal { return nil } // a wrong encoding says nothing of the delimiter
		}
		sample := rows.peek(sampleRows)
		rows.close()
		if score := scoreDelimiter(sample, s); score > bestScore {
			best, bestScore = delimiter, score
		}
		if slices.ContainsFunc(sample, func(r record) bool { return len(r.cells) > 1 }) {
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

func scoreDelimiter(sample []record, s *settings) int {
	if len(sample) == 0 {
		return 0
	}
	start := s.headerIndex(s.firstTable(sample))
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
func believableTitle(sample []record, start int) bool {
	header, body := sample[start], len(sample)-start-1
	if header.gap > 0 && body > 0 || sample[start-1].isComment() || isCertainHeader(sample[start:]) {
		return true
	}
	prose := slices.ContainsFunc(header.cells, func(c cell) bool {
		return c.typ == bareCell && (strings.HasPrefix(c.text, " ") || strings.ContainsAny(c.text, "\t;|,"))
	})
	return body >= start && !prose && isLabels(header)
}

func describeDelimiter(delimiter string) string {
	if delimiter == "\t" {
		return "a tab"
	}
	return fmt.Sprintf("'%s'", delimiter)
}
