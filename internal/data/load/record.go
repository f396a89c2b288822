package load

import (
	"context"
	"fmt"
	"iter"
	"slices"
	"strconv"
	"strings"

	"github.com/mattn/go-runewidth"
)

// origin says what the file itself states about a cell.
type origin uint8

const (
	bareCell     origin = iota // typed into a sheet, or unquoted
	quotedCell                 // in quotes, so not a comment
	stringCell                 // a JSON string, which differs from NULL even when empty
	numberCell                 // a number in the file's own type system, with a decimal point
	codeCell                   // digits that a sheet's format pads with zeros
	durationCell               // elapsed time, as H:MM:SS
	errorCell                  // a spreadsheet error such as #DIV/0!
	nestedCell                 // a JSON object or array
)

type cell struct {
	text   string
	origin origin
}

// value is the cell's text without padding. Quotes do not protect it, since many programs quote every field.
func (c cell) value() string {
	if c.origin != stringCell {
		return trim(c.text)
	}
	return c.text
}

// trim is strings.TrimSpace, quicker for the usual value that has nothing to trim.
func trim(text string) string {
	if text == "" || text[0]-'!' <= '~'-'!' && text[len(text)-1]-'!' <= '~'-'!' {
		return text
	}
	return strings.TrimSpace(text)
}

func (c cell) blank() bool { return c.origin != stringCell && c.value() == "" }

// record is one row of a file, before anything is known about headers or types.
type record struct {
	line  int
	cells []cell
}

func (r record) clone() record { return record{r.line, slices.Clone(r.cells)} }

// first returns the index of the first filled cell, or -1.
func (r record) first() int {
	return slices.IndexFunc(r.cells, func(c cell) bool { return !c.blank() })
}

func (r record) filled() int {
	n := 0
	for _, c := range r.cells {
		if !c.blank() {
			n++
		}
	}
	return n
}

// span counts the cells up to the last filled one.
func (r record) span() int {
	n := len(r.cells)
	for n > 0 && r.cells[n-1].blank() {
		n--
	}
	return n
}

func (r record) isComment() bool {
	if len(r.cells) == 0 || r.cells[0].origin != bareCell || !strings.HasPrefix(r.cells[0].text, "#") {
		return false
	}
	return strings.HasPrefix(r.cells[0].text, "# ") || r.filled() == 1
}

// String quotes the start of the row for a message.
func (r record) String() string {
	var values []string
	for _, c := range r.cells {
		if !c.blank() {
			values = append(values, c.value())
		}
	}
	return quote(strings.Join(values, ", "))
}

// records reads a file from its start each time that it is called.
// A record's cells are valid until the next one is read.
type records func(ctx context.Context) iter.Seq2[record, error]

// place names rows in messages: lines of a text file, rows of a sheet, records of JSON.
type place struct{ file, unit string }

func (p place) at(line int) string { return p.unit + " " + strconv.Itoa(line) }

// refusal is a fault in a file, with the step that settles it.
type refusal struct{ where, cause, fix string }

func (r *refusal) Error() string {
	return fmt.Sprintf("%s: %s. Nothing was loaded.\n%s", r.where, r.cause, r.fix)
}

func (p place) refuse(line int, cause, fix string) error {
	return &refusal{p.file + ", " + p.at(line), cause, fix}
}

// quote shows a value from a file in a message.
func quote(value string) string { return strconv.Quote(runewidth.Truncate(value, 60, "…")) }

// tally counts things of one sort and remembers the first.
type tally struct {
	count int64
	line  int
	text  string
}

func (t *tally) add(line int, text string) {
	if t.count == 0 {
		t.line, t.text = line, strings.Clone(text)
	}
	t.count++
}

func (t tally) seen() bool { return t.count > 0 }

// cite gives the first of a tally, such as `"n/a" on line 7`.
func (p place) cite(t tally) string { return quote(t.text) + " on " + p.at(t.line) }
