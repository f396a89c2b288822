package load

import (
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"strings"
	"unicode/utf8"
)

const (
	// maxRecordBytes bounds memory, also when an open quote would swallow the rest of a file.
	maxRecordBytes = 64 << 20
	maxColumns     = 16384
	chunkBytes     = 256 << 10
	// noDelimiter, the ASCII unit separator, stands for the delimiter of a file with one column.
	noDelimiter = "\x1f"
)

// dialect is how a delimited file writes its fields.
type dialect struct {
	delimiter string
	quote     byte // 0 if fields are never quoted
	backslash bool // a backslash escapes the delimiter, the quote and itself
}

// splitter cuts text into records. Neither encoding/csv nor DuckDB's reader would do: the first
// cannot take a stray inch mark without also taking an unclosed quote, and neither tells quoted
// from padded, or takes every mix of line ends.
type splitter struct {
	dialect
	place
	encoding string // as the user named it, if at all

	input io.Reader
	text  string // read but not yet split
	atEOF bool
	line  int
	cells []cell
	stops [256]bool // the bytes that can end a bare field

	// What was met, which decides whether DuckDB would split the file in the same way.
	lineEnds   lineEnds
	multiline  bool
	strayQuote bool
	longest    int
}

type lineEnds struct{ lf, crlf, cr bool }

var (
	errNeedMore = errors.New("the record goes on past the text read so far")
	quoteFix    = "Fix the line, or pass --quote none if quotes are ordinary characters in this file."
)

// split yields the records of input, blank lines too.
func (s *splitter) split(ctx context.Context, input io.Reader) iter.Seq2[record, error] {
	s.input, s.text, s.atEOF, s.line = input, "", false, 1
	s.stops = [256]bool{'\n': true, '\r': true, '\\': s.backslash}
	s.stops[s.delimiter[0]] = true
	if s.quote != 0 {
		s.stops[s.quote] = true
	}
	return func(yield func(record, error) bool) {
		for s.text != "" || !s.atEOF {
			row, err := s.next()
			if errors.Is(err, errNeedMore) {
				if err = s.fill(ctx); err == nil {
					continue
				}
			}
			if !yield(row, err) || err != nil {
				return
			}
		}
	}
}

func (s *splitter) fill(ctx context.Context) error {
	if len(s.text) > maxRecordBytes {
		return s.refuse(s.line, "the row is longer than 64 MB; a quote may be left open", quoteFix)
	}
	var text strings.Builder
	want := max(chunkBytes, len(s.text))
	text.Grow(len(s.text) + want)
	text.WriteString(s.text)
	_, err := io.CopyN(&text, s.input, int64(want))
	s.text, s.atEOF = text.String(), errors.Is(err, io.EOF)
	if err != nil && !s.atEOF {
		return unreadable(s.file, err)
	}
	return ctx.Err()
}

func (s *splitter) next() (record, error) {
	s.cells = s.cells[:0]
	rest := s.text
	for {
		field, after, err := s.field(rest)
		if err != nil {
			return record{}, err
		}
		if len(s.cells) == maxColumns {
			return record{}, s.refuse(s.line, fmt.Sprintf("more than %d fields", maxColumns), "Check the file's line ends, or pass --delimiter.")
		}
		s.cells = append(s.cells, field)
		if !s.atDelimiter(after) {
			return s.finish(after)
		}
		rest = after[len(s.delimiter):]
	}
}

func (s *splitter) atDelimiter(text string) bool {
	return text != "" && text[0] == s.delimiter[0] && (len(s.delimiter) == 1 || strings.HasPrefix(text, s.delimiter))
}

// finish consumes the record that ends where rest starts.
func (s *splitter) finish(rest string) (record, error) {
	if !s.atEOF && len(rest) < 2 {
		return record{}, errNeedMore
	}
	raw := s.text[:len(s.text)-len(rest)]
	if err := checkText(raw, s.encoding); err != nil {
		return record{}, s.refuse(s.line, err.Error(), encodingFix)
	}
	switch {
	case strings.HasPrefix(rest, "\r\n"):
		s.lineEnds.crlf, rest = true, rest[2:]
	case strings.HasPrefix(rest, "\r"):
		s.lineEnds.cr, rest = true, rest[1:]
	case rest != "":
		s.lineEnds.lf, rest = true, rest[1:]
	}
	row := record{s.line, s.cells}
	if breaks := strings.Count(raw, "\n"); breaks > 0 || strings.IndexByte(raw, '\r') >= 0 {
		s.multiline = true
		s.line += breaks
	}
	s.text, s.line, s.longest = rest, s.line+1, max(s.longest, len(raw))
	return row, nil
}

// field reads one field and returns the text after it: a delimiter, a line end or nothing.
func (s *splitter) field(text string) (cell, string, error) {
	escaped := false
	for i := 0; i < len(text); i++ {
		c := text[i]
		switch {
		case !s.stops[c]:
		case c == '\n' || c == '\r' || s.atDelimiter(text[i:]):
			return cell{text: s.unescape(text[:i], escaped)}, text[i:], nil
		case c == s.quote:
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
	escaped, doubled := false, false
	for i := 0; i < len(text); i++ {
		switch {
		case s.escapes(text[i:]):
			escaped = true
			i++
		case text[i] != s.quote:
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
	for !s.atDelimiter(rest) && strings.HasPrefix(rest, " ") {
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
	return !mixedEnds && !s.strayQuote && !s.backslash && s.quote == '"' && len(s.delimiter) == 1
}

const encodingFix = "Name the file's encoding, such as --encoding windows-1252, or set it with %config encoding=windows-1252."

// checkText refuses decoded text that shows its encoding to be wrong.
func checkText(text, encoding string) error {
	switch {
	case !utf8.ValidString(text):
		return errors.New("the text is not UTF-8")
	case encoding != "" && strings.ContainsRune(text, utf8.RuneError):
		return fmt.Errorf("the text is not %s", encoding)
	}
	return nil
}
