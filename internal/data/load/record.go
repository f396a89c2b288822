package load

import (
	"context"
	"errors"
	"io"
	"slices"
	"strings"
	"unsafe"
)

// cellType says what the file itself states about a cell. The types are bits, so that a column can gather them.
type cellType uint8

const (
	bareCell     cellType = 0         // typed into a sheet, or unquoted
	quotedCell   cellType = 1 << iota // in quotes, so not a comment
	stringCell                        // a JSON string, which differs from NULL even when empty
	numberCell                        // a number in the file's own type system, with a decimal point
	codeCell                          // digits that a sheet's format pads with zeros
	durationCell                      // elapsed time, as H:MM:SS
	errorCell                         // a spreadsheet error such as #DIV/0!
	nestedCell                        // a JSON object or array
)

type cell struct {
	text string
	typ  cellType
}

// value is the cell's text without padding. Quotes do not protect it, since many programs quote every field.
func (c cell) value() string {
	if c.typ == stringCell || c.text == "" || isUnpadded(c.text) {
		return c.text
	}
	return strings.TrimSpace(c.text)
}

func isUnpadded(text string) bool { return text[0]-'!' <= '~'-'!' && text[len(text)-1]-'!' <= '~'-'!' }

func (c cell) blank() bool { return c.typ != stringCell && c.value() == "" }

// record is one row of a file, before anything is known about headers or types.
type record struct {
	line  int
	cells []cell
	gap   int // how many empty rows came just before it
}

func (r record) clone() record {
	r.cells = slices.Clone(r.cells)
	for i, c := range r.cells {
		r.cells[i].text = strings.Clone(c.text)
	}
	return r
}

// first returns the index of the first filled cell, or -1.
func (r record) first() int {
	return slices.IndexFunc(r.cells, func(c cell) bool { return !c.blank() })
}

func (r record) at(i int) (c cell) {
	if i < len(r.cells) {
		c = r.cells[i]
	}
	return c
}

// label is the value of the first filled cell.
func (r record) label() string { return r.cells[r.first()].value() }

func (r record) values() (values []string) {
	for _, c := range r.cells {
		if !c.blank() {
			values = append(values, c.value())
		}
	}
	return values
}

func (r record) filled() int { return len(r.values()) }

// span counts the cells up to the last filled one.
func (r record) span() int {
	n := len(r.cells)
	for n > 0 && r.cells[n-1].blank() {
		n--
	}
	return n
}

func (r record) isComment() bool {
	start := r.cells[0]
	return start.typ == bareCell && strings.HasPrefix(start.text, "#") && (strings.HasPrefix(start.text, "# ") || r.filled() == 1)
}

// String quotes the start of the row for a message.
func (r record) String() string { return quote(strings.Join(r.values(), ", ")) }

// recordReader gives the records of a file, and then io.EOF. A record and its text are valid only until the next is read.
type recordReader interface {
	next() (record, error)
	io.Closer
}

// cursor gives the filled records of an area, and can look ahead.
type cursor struct {
	recordReader
	area      area
	keepEmpty bool
	ahead     []record
	err       error
	// filledBlanks is set once an empty row has held separators or spaces.
	filledBlanks bool
}

func (c *cursor) read() (record, bool) {
	for gap := 0; c.err == nil; {
		var r record
		if r, c.err = c.next(); c.err != nil || r.line < c.area.top {
			continue
		}
		if r.line >= c.area.bottom {
			c.err = io.EOF
		}
		r.cells, r.gap = r.cells[min(c.area.left, len(r.cells)):min(c.area.right, len(r.cells))], gap
		if r.line <= c.area.bottom && (c.keepEmpty || r.first() >= 0) {
			return r, true
		}
		gap, c.filledBlanks = gap+1, c.filledBlanks || len(r.cells) != 1 || r.cells[0] != cell{}
	}
	return record{}, false
}

func (c *cursor) take() (r record, ok bool) {
	if len(c.ahead) == 0 {
		return c.read()
	}
	r, c.ahead = c.ahead[0], c.ahead[1:]
	return r, true
}

// peek returns up to n of the records to come.
func (c *cursor) peek(n int) []record {
	for len(c.ahead) < n {
		r, ok := c.read()
		if !ok {
			break
		}
		c.ahead = append(c.ahead, r.clone())
	}
	return c.ahead[:min(n, len(c.ahead))]
}

// fault is the error that ended the records early, if any.
func (c *cursor) fault() error {
	if errors.Is(c.err, io.EOF) {
		return nil
	}
	return c.err
}

const chunkBytes = 256 << 10

var errNeedMore = errors.New("the record goes on past the text read so far")

// textBuffer holds the text of a file that has been read but not yet split.
type textBuffer struct {
	io.ReadCloser
	ctx   context.Context
	chunk []byte
	text  string
	atEOF bool
}

// fill reads on, over the text that has been split. Collecting a new string for each chunk would take a third of the time.
func (b *textBuffer) fill(file string) (err error) {
	if len(b.chunk) < max(chunkBytes, 2*len(b.text)) {
		b.chunk = make([]byte, max(chunkBytes, 2*len(b.text)))
	}
	chunk := b.chunk
	size := copy(chunk, b.text)
	for n := 0; size < len(chunk) && err == nil; size += n {
		n, err = b.Read(chunk[size:])
	}
	b.text, b.atEOF = unsafe.String(&chunk[0], size), errors.Is(err, io.EOF)
	if err != nil && !b.atEOF {
		return unreadable(file, err)
	}
	return b.ctx.Err()
}
