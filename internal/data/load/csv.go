package load

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"scaup/internal/data/load/workbook"
)

const (
	// maxRecordBytes bounds memory, also when an open quote would swallow the rest of a file.
	maxRecordBytes = 64 << 20
	maxColumns     = workbook.MaxColumns
	// noDelimiter, the ASCII unit separator, stands for the delimiter of a file with one column.
	noDelimiter = "\x1f"
)

// dialect is how a delimited file writes its fields.
type dialect struct {
	delimiter string
	quote     byte // 0 if fields are never quoted
	backslash bool // a backslash escapes the delimiter, the quote and itself
	undoubled bool // a quoted field on one line may hold pairs of quotes as they are
}

// splitter cuts text into records. Neither encoding/csv nor DuckDB's reader would do: the first
// cannot take a stray inch mark without also taking an unclosed quote, and neither tells quoted
// from padded, or takes every mix of line ends.
type splitter struct {
	dialect
	place
	textBuffer
	checkText func(text string) *refusal

	line  int
	cells []cell
	stops [256]bool // the bytes that can end a bare field

	// What was met, which decides whether DuckDB would split the file in the same way.
	lineEnds   lineEnds
	multiline  bool
	strayQuote bool
	guarded    bool
	longest    int
}

type lineEnds struct{ lf, crlf, cr bool }

const quoteFix = "Fix the line, or pass --quote none if quotes are ordinary characters in this file."

func newSplitter(d dialect, where place, input textBuffer, checkText func(string) *refusal) *splitter {
	s := &splitter{dialect: d, place: where, textBuffer: input, checkText: checkText, line: 1}
	s.stops = [256]bool{'\n': true, '\r': true, '\\': d.backslash}
	s.stops[d.delimiter[0]], s.stops[d.quote] = true, true
	return s
}

// next returns the next record, which may be a blank line.
func (s *splitter) next() (record, error) {
	for s.text != "" || !s.atEOF {
		r, err := s.split()
		if err == nil || !errors.Is(err, errNeedMore) {
			return r, err
		}
		if len(s.text) > maxRecordBytes {
			return r, s.refuse(s.line, "the row is longer than 64 MB; a quote may be left open", quoteFix)
		}
		if err := s.fill(s.file); err != nil {
			return r, err
		}
	}
	return record{}, io.EOF
}

func (s *splitter) split() (record, error) {
	cells, rest, quoted := s.cells[:0], s.text, false
	separator, single := s.delimiter[0], len(s.delimiter) == 1
	for len(cells) < maxColumns {
		i := 0
		for i < len(rest) && !s.stops[rest[i]] {
			i++
		}
		if i < len(rest) && rest[i] == separator && single {
			cells, rest = append(cells, cell{text: rest[:i]}), rest[i+1:]
			continue
		}
		field, after, err := s.field(rest, i)
		if err != nil {
			return record{}, err
		}
		// Exports write ="007" to keep Excel from reading a code as a number.
		if inner, found := strings.CutPrefix(field.text, `="`); found && strings.IndexByte(inner, '"') == len(inner)-1 && inner != "" {
			field, s.guarded = cell{inner[:len(inner)-1], quotedCell}, true
		}
		if cells, quoted = append(cells, field), quoted || field.typ == quotedCell; !s.atDelimiter(after) {
			s.cells = cells
			return s.finish(after, quoted)
		}
		rest = after[len(s.delimiter):]
	}
	return record{}, s.refuse(s.line, fmt.Sprintf("more than %d fields", maxColumns), "Check the file's line ends, or pass --delimiter.")
}

func (s *splitter) atDelimiter(text string) bool {
	return text != "" && text[0] == s.delimiter[0] && (len(s.delimiter) == 1 || strings.HasPrefix(text, s.delimiter))
}

// finish consumes the record that ends where rest starts.
func (s *splitter) finish(rest string, quoted bool) (record, error) {
	if !s.atEOF && len(rest) < 2 {
		return record{}, errNeedMore
	}
	raw := s.text[:len(s.text)-len(rest)]
	if bad := s.checkText(raw); bad != nil {
		return record{}, s.refuse(s.line, bad.cause, bad.fix)
	}
	switch {
	case strings.HasPrefix(rest, "\r\n"):
		s.lineEnds.crlf, rest = true, rest[2:]
	case strings.HasPrefix(rest, "\r"):
		s.lineEnds.cr, rest = true, rest[1:]
	case rest != "":
		s.lineEnds.lf, rest = true, rest[1:]
	}
	row := record{line: s.line, cells: s.cells}
	if quoted && (strings.IndexByte(raw, '\n') >= 0 || strings.IndexByte(raw, '\r') >= 0) {
		s.multiline = true
		s.line += strings.Count(raw, "\n")
	}
	s.text, s.line, s.longest = rest, s.line+1, max(s.longest, len(raw))
	return row, nil
}

// field reads one field, whose first bytes are ordinary, and returns the text after it: a delimiter, a line end or nothing.
func (s *splitter) field(text string, ordinary int) (cell, string, error) {
	escaped := false
	for i := ordinary; i < len(text); i++ {
		c := text[i]
		switch {
		case !s.stops[c]:
		case c == '\n' || c == '\r' || s.atDelimiter(text[i:]):
			return cell{text: s.unescape(text[:i], escaped)}, text[i:], nil
		case c == s.quote && c != 0:
			s.strayQuote = s.strayQuote || i > 0
			if strings.TrimLeft(text[:i], " ") == "" {
				return s.quoted(text[i+1:])
			}
		case s.escapes(text[i:]):
			escaped = true
			i++
		}
	}
	return cell{text: s.unescape(text, escaped)}, "", nil
}

// quoted reads a field from just after its opening quote.
func (s *splitter) quoted(text string) (cell, string, error) {
	escaped, doubled, inner := false, false, 0
	for i := 0; i < len(text); i++ {
		switch {
		case !s.stops[text[i]]:
		case s.escapes(text[i:]):
			escaped = true
			i++
		case inner > 0 && (text[i] == '\n' || text[i] == '\r'):
			return cell{}, "", s.refuse(s.line, "a quote is opened and never closed", quoteFix)
		case text[i] != s.quote:
		case s.undoubled && (inner%2 == 1 || i+1 < len(text) && !s.stops[text[i+1]]):
			inner++
		case i+1 < len(text) && text[i+1] == s.quote:
			doubled = true
			i++
		default:
			value := text[:i]
			if doubled && !escaped {
				value = strings.ReplaceAll(value, string([]byte{s.quote, s.quote}), string(s.quote))
			}
			rest, err := s.afterQuote(text[i+1:])
			return cell{s.unescape(value, escaped), quotedCell}, rest, err
		}
	}
	if !s.atEOF {
		return cell{}, "", errNeedMore
	}
	return cell{}, "", s.refuse(s.line, "a quote is opened and never closed", quoteFix)
}

func (s *splitter) afterQuote(rest string) (string, error) {
	for !s.atDelimiter(rest) && rest != "" && (rest[0] == ' ' || rest[0] == '\t') {
		rest, s.strayQuote = rest[1:], true
	}
	switch {
	case rest == "" || rest[0] == '\n' || rest[0] == '\r' || s.atDelimiter(rest):
		return rest, nil
	case !s.atEOF && len(rest) < len(s.delimiter):
		return "", errNeedMore
	}
	following, _, _ := strings.Cut(rest, "\n")
	return "", s.refuse(s.line, quote(following)+" follows a closing quote", quoteFix)
}

func (s *splitter) escapes(text string) bool {
	return s.backslash && len(text) > 1 && text[0] == '\\' &&
		(text[1] == '\\' || text[1] == s.quote || text[1] == s.delimiter[0])
}

func (s *splitter) unescape(text string, escaped bool) string {
	if !escaped {
		return text
	}
	var out strings.Builder
	for i := 0; i < len(text); i++ {
		if s.escapes(text[i:]) {
			i++
		}
		out.WriteByte(text[i])
	}
	return out.String()
}

// standard reports whether everything split so far reads the same in any RFC 4180 reader.
func (s *splitter) standard() bool {
	mixedEnds := s.lineEnds.cr || s.lineEnds.lf && s.lineEnds.crlf
	return !mixedEnds && !s.strayQuote && !s.guarded && !s.backslash && !s.undoubled && s.quote == '"' && len(s.delimiter) == 1
}
