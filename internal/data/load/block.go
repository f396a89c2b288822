package load

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"scaup/display"
	"scaup/internal/text/suggest"
)

// maxBlocks bounds how many tables of one file are told apart.
const maxBlocks = 200

// textFile is a file whose values are text in rows and columns: delimited text, a sheet or JSON.
type textFile struct {
	place
	source    file
	settings  *settings
	open      func(context.Context) (recordReader, error)
	delimiter string // "" unless the file is delimited text
	// direct returns a query by which DuckDB reads the block from the file itself, or "" if it would read it differently.
	direct func(*block, []*field) string
}

func (f *textFile) cursor(ctx context.Context, within area) *cursor {
	reader, err := f.open(ctx)
	return &cursor{recordReader: reader, area: within, keepEmpty: f.source.format == jsonFormat, err: err}
}

func (c *cursor) close() {
	if c.recordReader != nil {
		_ = c.Close()
	}
}

// block is one table of a text file, and what a pass over all its values has shown.
type block struct {
	*textFile
	remarks
	title       string
	header      record
	names       []string
	first, last int          // the lines between which the data lies
	dropped     map[int]bool // the lines among those that are no data
	rows        int64
	columns     []*column
	// untidy is set if anything but whole rows follows the header.
	untidy bool
	// hollow is set if it has no rows but lines of words.
	hollow bool
	// headerAdvice is what to do if the odd value on the first line of data belongs to the header.
	headerAdvice string
	fault        error
}

// grow gives the block so many columns.
func (b *block) grow(width int) {
	for i := len(b.columns); i < width; i++ {
		c := &column{index: i, profile: profile{settings: b.settings}}
		if i < len(b.names) {
			c.name = b.names[i]
		}
		c.verbatim = slices.ContainsFunc(b.settings.textColumns, func(n string) bool {
			return strings.EqualFold(n, c.name) || c.name == "" && n == fmt.Sprintf("column%d", i+1)
		})
		b.columns = append(b.columns, c)
	}
}

// records opens the block's data.
func (b *block) records(ctx context.Context) (rows *cursor, next func() (record, bool)) {
	within := b.settings.area
	within.top, within.bottom = b.first, b.last
	rows = b.cursor(ctx, within)
	return rows, func() (record, bool) {
		r, ok := rows.read()
		for ok && b.dropped[r.line] {
			r, ok = rows.read()
		}
		return r, ok
	}
}

// profileRows profiles the block's data afresh.
func (b *block) profileRows(ctx context.Context) error {
	rows, next := b.records(ctx)
	defer rows.close()
	b.columns, b.rows = nil, 0
	for r, ok := next(); ok; r, ok = next() {
		b.grow(len(r.cells))
		for i, c := range r.cells {
			b.columns[i].add(c, r.line)
		}
		b.rows++
	}
	b.grow(len(b.names))
	return rows.fault()
}

// survey reads every row of an area, and returns the table that is wanted.
func (f *textFile) survey(ctx context.Context, within area, wanted string) (*block, error) {
	rows := f.cursor(ctx, within)
	defer rows.close()
	var blocks []*block
	for title := ""; len(rows.peek(1)) > 0 && len(blocks) < maxBlocks; {
		b := &block{textFile: f, title: title, dropped: map[int]bool{}}
		title = b.readHead(rows, len(blocks) == 0).readBody(rows)
		b.untidy = b.untidy || rows.filledBlanks || len(rows.ahead) > 0
		blocks = append(blocks, b)
	}
	if err := rows.fault(); err != nil {
		return nil, err
	}
	if len(blocks) == 0 {
		return nil, &refusal{f.file, "there is no data in it", "Check the export that made it, and any --skip or --range."}
	}
	b, err := chooseBlock(blocks, wanted)
	if err != nil {
		return nil, err
	}
	// Every row is profiled as it comes, so the profile is wrong once one turns out to be no data.
	if b.fault == nil && len(b.dropped) > 0 {
		b.fault = b.profileRows(ctx)
	}
	b.noteSideBySide()
	b.columns = slices.DeleteFunc(b.columns, func(c *column) bool { return c.name == "" && c.empty() })
	nameColumns(b.columns, b.header.line > 0, &b.remarks)
	return b, b.fault
}

// chooseBlock returns the wanted table, or else the first that is not just a summary of the next.
func chooseBlock(blocks []*block, wanted string) (*block, error) {
	// A header with no rows is a heading, unless there is nothing else.
	if filled := slices.DeleteFunc(slices.Clone(blocks), func(b *block) bool { return b.hollow }); len(filled) > 0 {
		if first := blocks[0]; first.hollow {
			filled[0].note("Skipped what is above %s, from %s on %s.", first.at(filled[0].header.line), first.header, first.at(first.header.line))
		}
		blocks = filled
	}
	titles, entries := make([]string, len(blocks)), make([]string, len(blocks))
	for i, b := range blocks {
		heading := b.header.String()
		if titles[i] = b.title; b.title != "" {
			heading = quote(b.title)
		}
		entries[i] = fmt.Sprintf("%d (%s at %s, %s)", i+1, heading, b.at(b.first), display.Count(b.rows, "row"))
	}
	if wanted != "" {
		if i := find(titles, wanted); i >= 0 {
			return blocks[i], nil
		}
		return nil, fmt.Errorf("%s has no table %s.%s Its tables are: %s", blocks[0].file, wanted, suggest.Hint(wanted, titles), list(entries))
	}
	i := 0
	for i+1 < len(blocks) && blocks[i].summarises(blocks[i+1]) {
		i++
	}
	if len(blocks) > 1 {
		blocks[i].warn("Loaded table %d of %d. --table picks another: %s.", i+1, len(blocks), list(slices.Delete(entries, i, i+1)))
	}
	return blocks[i], nil
}

// summarises reports whether b is like the balances that a bank puts above a statement.
func (b *block) summarises(next *block) bool {
	return b.rows <= 4 && next.rows >= max(5, 3*b.rows) && b.header.filled() < next.header.filled()
}

// find returns the index of the name that is wanted, in any case or by its position from 1. It is -1 if there is none.
func find(names []string, wanted string) int {
	i := slices.IndexFunc(names, func(name string) bool { return strings.EqualFold(strings.TrimSpace(name), strings.TrimSpace(wanted)) })
	if position, err := strconv.Atoi(wanted); i < 0 && err == nil && position >= 1 && position <= len(names) {
		return position - 1
	}
	return i
}

// noteSideBySide warns of an empty column with rows of another number, or the same header, on its other side.
func (b *block) noteSideBySide() {
	left := map[string]bool{}
	var longest int64
	for i, c := range b.columns[:max(0, len(b.columns)-2)] {
		if c.name != "" || !c.empty() {
			left[c.name], longest = true, max(longest, c.count())
			continue
		}
		right := b.columns[i+1:]
		rightLongest := slices.MaxFunc(right, func(a, b *column) int { return int(a.count() - b.count()) }).count()
		if len(left) > 1 && right[0].name != "" && right[1].name != "" && !b.settings.area.given && (left[right[0].name] || rightLongest != longest) {
			b.warn("An empty column may part two tables, which were loaded as one. --range A%d:%s loads the first, and --range %s%[1]d the rest.",
				b.header.line, columnLetters(i-1), columnLetters(i+1))
			return
		}
	}
}

func columnLetters(index int) string {
	if index < 26 {
		return string(rune('A' + index))
	}
	return columnLetters(index/26-1) + columnLetters(index%26)
}
