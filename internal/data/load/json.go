package load

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// maxJSONBytes bounds one value: a record, or an object that wraps all the records.
const maxJSONBytes = 512 << 20

// jsonReader gives each top-level key a column, in order of first sight.
type jsonReader struct {
	place
	source   file
	settings *settings
	keys     []string
	indexes  map[string]int
	cells    []cell
	// wrapper is the key under which the file's one object holds the records, beside the keys in skipped.
	wrapper string
	skipped []string
}

// readJSON surveys a JSON list of records, or a sequence of them as in JSONL.
func readJSON(ctx context.Context, f file, s *settings) (*grid, error) {
	j := &jsonReader{place: place{f.path, "record"}, source: f, settings: s, indexes: map[string]int{}}
	g := &grid{place: j.place, source: f, settings: s, records: j.records, keyed: true}
	for r, err := range j.records(ctx) {
		if err != nil {
			return nil, err
		}
		for len(g.columns) < len(j.keys) {
			g.addColumn(strings.TrimSpace(j.keys[len(g.columns)]))
		}
		if err := g.accept(r); err != nil {
			return nil, err
		}
	}
	if g.rows == 0 {
		return nil, &refusal{f.path, "it has no records", "Check the export that made it."}
	}
	if j.wrapper != "" {
		g.note("The rows are the list under %s.", quote(j.wrapper))
	}
	if len(j.skipped) > 0 {
		g.note("Skipped the keys beside it: %s. FROM read_json(...) gives the whole object.", list(j.skipped))
	}
	nameColumns(g.columns, true, &g.remarks)
	return g, nil
}

func (j *jsonReader) records(ctx context.Context) iter.Seq2[record, error] {
	return func(yield func(record, error) bool) {
		n := 0
		for value, err := range j.values() {
			if n++; err == nil {
				err = errors.Join(ctx.Err(), j.split(value, n))
			}
			if !yield(record{n, j.cells}, err) || err != nil {
				return
			}
		}
	}
}

// values yields the items of top-level lists, and other top-level values as they are.
func (j *jsonReader) values() iter.Seq2[string, error] {
	return func(yield func(string, error) bool) {
		input, err := j.source.openText(j.settings.encoding)
		if err != nil {
			yield("", err)
			return
		}
		defer func() { _ = input.Close() }()
		limited := &io.LimitedReader{R: input, N: maxJSONBytes}
		stream := &jsonStream{Decoder: json.NewDecoder(limited), limited: limited}
		for first := true; ; first = false {
			value, err := stream.next()
			switch {
			case errors.Is(err, io.EOF):
				return
			case err != nil:
				yield("", j.explain(stream, err))
				return
			case first && !stream.inList && extension(j.file) == ".json" && !stream.More() && j.unwrap(value):
				more := true
				gjson.Get(value, gjson.Escape(j.wrapper)).ForEach(func(_, item gjson.Result) bool {
					more = yield(item.Raw, nil)
					return more
				})
				if !more {
					return
				}
			case !yield(value, nil):
				return
			}
		}
	}
}

// jsonStream reads one value at a time, stepping into top-level lists.
type jsonStream struct {
	*json.Decoder
	limited *io.LimitedReader
	inList  bool
	raw     json.RawMessage
}

func (s *jsonStream) next() (string, error) {
	s.limited.N = maxJSONBytes
	for {
		more := s.More()
		if s.inList && more || !s.inList && !s.atList() {
			err := s.Decode(&s.raw)
			return string(s.raw), s.endsEarly(err)
		}
		if _, err := s.Token(); err != nil {
			return "", s.endsEarly(err)
		}
		s.inList = !s.inList
	}
}

func (s *jsonStream) atList() bool {
	var next [1]byte
	_, _ = s.Buffered().Read(next[:])
	return next[0] == '['
}

func (s *jsonStream) endsEarly(err error) error {
	if errors.Is(err, io.EOF) && s.inList {
		return io.ErrUnexpectedEOF
	}
	return err
}

// unwrap reports whether an object is only an envelope: it holds exactly one list of objects.
func (j *jsonReader) unwrap(object string) bool {
	var lists, others []string
	if value := gjson.Parse(object); value.IsObject() {
		value.ForEach(func(key, member gjson.Result) bool {
			if member.IsArray() && member.Get("0").IsObject() {
				lists = append(lists, key.Str)
			} else {
				others = append(others, key.Str)
			}
			return true
		})
	}
	if len(lists) != 1 || lists[0] == "" || slices.Contains(others, lists[0]) {
		return false
	}
	j.wrapper, j.skipped = lists[0], others
	return true
}

func (j *jsonReader) split(text string, n int) error {
	if err := checkText(text, j.settings.Encoding); err != nil {
		return j.refuse(n, err.Error(), encodingFix)
	}
	clear(j.cells)
	value := gjson.Parse(text)
	if !value.IsObject() {
		return j.set("value", value, n)
	}
	var err error
	value.ForEach(func(key, member gjson.Result) bool {
		err = j.set(key.Str, member, n)
		return err == nil
	})
	return err
}

func (j *jsonReader) set(key string, value gjson.Result, n int) error {
	i, known := j.indexes[key]
	if !known {
		if i = len(j.keys); i == maxColumns {
			return j.refuse(n, fmt.Sprintf("more than %d different keys", maxColumns), "If the keys are data, use FROM read_json(...), which makes a MAP.")
		}
		j.indexes[strings.Clone(key)], j.keys, j.cells = i, append(j.keys, strings.Clone(key)), append(j.cells, cell{})
	}
	if j.cells[i] != (cell{}) {
		return j.refuse(n, "the key "+quote(key)+" appears twice", "Remove or rename one of them.")
	}
	switch value.Type {
	case gjson.String:
		j.cells[i] = cell{value.Str, stringCell}
	case gjson.Number:
		j.cells[i] = cell{value.Raw, numberCell}
	case gjson.JSON:
		j.cells[i] = cell{value.Raw, nestedCell}
	case gjson.True, gjson.False:
		j.cells[i] = cell{text: value.Raw}
	case gjson.Null:
	}
	return nil
}

// explain finds the line of a syntax error.
func (j *jsonReader) explain(stream *jsonStream, err error) error {
	lines := place{j.file, "line"}
	offset := stream.InputOffset()
	var syntax *json.SyntaxError
	switch {
	case stream.limited.N <= 0:
		return lines.refuse(j.lineAt(offset), "one value is longer than 512 MB", "Save the records as a top-level list, or as JSONL.")
	case errors.Is(err, io.ErrUnexpectedEOF):
		return lines.refuse(j.lineAt(offset), "the file ends in the middle of the JSON", "Check that it was written to its end.")
	case !errors.As(err, &syntax):
		return unreadable(j.file, err)
	}
	// A decoder's own offsets leave out the brackets and commas that it stepped over, so count again from this value.
	if again := new(json.SyntaxError); errors.As(json.NewDecoder(stream.Buffered()).Decode(new(json.RawMessage)), &again) {
		offset += again.Offset - 1
	}
	return lines.refuse(j.lineAt(offset), "this is not JSON ("+syntax.Error()+")", "Fix the line. JSON has no comments, single quotes, NaN or comma after the last item.")
}

func (j *jsonReader) lineAt(offset int64) int {
	input, err := j.source.openText(j.settings.encoding)
	if err != nil {
		return 1
	}
	defer func() { _ = input.Close() }()
	line := 1
	for before := bufio.NewReader(io.LimitReader(input, offset)); ; {
		chunk, err := before.ReadSlice('\n')
		line += bytes.Count(chunk, []byte("\n"))
		if err != nil && !errors.Is(err, bufio.ErrBufferFull) {
			return line
		}
	}
}
