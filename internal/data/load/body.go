package load

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"scaup/display"
)

// maxPending bounds a run of rows that could be notes. A longer one is data.
const maxPending = 200

// body tells a table's data from the headings, totals and notes among and under it.
type body struct {
	*block
	totals
	width, lead int    // of the header, and the first column in use
	firstName   string // the header of that column, by which a repeat of the header starts
	kinds       []kind // of each column in the head of the table
	// trailing is set if most rows end in a separator that the header lacks, and clipped if most stop short of its end.
	trailing, clipped bool
	// literal is set if every row is data, as under --range.
	literal bool
	// pending rows are judged when the data goes on, or ends.
	pending []row
	// thinnest is the fewest values that a row of data has had.
	thinnest int

	blanks, comments, repeats, resized, headings, strays, lone tally
}

// row is a record, and how it agrees with the table's columns.
type row struct {
	record
	// Of its values, how many there are, and how many in columns of numbers, dates or the like are of that kind or are not.
	count, fits, misfits int
	// sums is set if one of its numbers is a sum of those above.
	sums bool
}

// readBody profiles rows up to the end of the file or the header of another table, whose title it returns.
func (b *body) readBody(rows *cursor) (nextTitle string) {
	split, skims := rows.recordReader.(*splitter)
	skims = skims && b.lead < b.width && split.standard() && !b.settings.area.given && rows.area.bottom == math.MaxInt && strings.Contains(",;|\t", b.delimiter)
	apart := false
	for next, ok := rows.take(); ok; next, ok = rows.take() {
		apart = apart || next.gap > 0
		if b.skips(next) {
			apart = true
			continue
		}
		r := b.measure(next)
		ordinary := !apart && len(b.pending) == 0 && r.misfits == 0 && b.hasWidth(r.record) && b.isFull(r.count, r.fits > 0)
		if !ordinary && !b.literal && b.endsAt(&r, rows, apart || len(b.pending) > 0 && b.pending[len(b.pending)-1].filled() == 1) {
			rows.ahead = slices.Insert(rows.ahead, 0, r.record)
			b.dropped[r.line] = true
			if n := len(b.pending) - 1; n >= 0 && b.pending[n].filled() == 1 {
				b.drop(b.pending[n].line)
				nextTitle, b.pending = b.pending[n].label(), b.pending[:n]
			}
			break
		}
		b.add(r, ordinary)
		if apart = false; skims && ordinary && len(rows.ahead) == 0 && rows.err == nil {
			b.skim(split)
		}
	}
	b.settleTotals()
	b.settleFooter()
	b.report()
	return nextTitle
}

// skips reports whether r is no data wherever it stands.
func (b *body) skips(r record) bool {
	switch {
	case b.delimiter != "" && len(r.cells) != b.width && !b.settings.Ragged && !b.settings.area.given && r.isComment():
		b.comments.add(r.line, "")
	case !b.literal && len(r.cells) == len(b.header.cells) && r.cells[0] == b.header.cells[0] && slices.Equal(r.cells, b.header.cells):
		b.repeats.add(r.line, "")
		if n := len(b.pending) - 1; n >= 0 && b.pending[n].count == 1 { // words just above a header are a heading
			b.pending[n].gap++
		}
	default:
		return false
	}
	b.dropped[r.line] = true
	return true
}

func (b *body) measure(next record) row {
	r := row{record: next}
	if len(r.cells) > len(b.kinds) {
		b.grow(len(r.cells))
		b.kinds = append(b.kinds, make([]kind, len(r.cells)-len(b.kinds))...)
	}
	for i, value := range r.cells {
		c := b.columns[i]
		k := c.add(value, r.line)
		if c.latest = k; k == kindMissing {
			continue
		}
		if r.count++; k == kindNumber {
			r.sums = r.sums || c.sums.has(&c.value)
			c.sums.add(&c.value)
		}
		switch expected := b.kinds[i]; {
		case expected <= kindText:
		case expected == k:
			r.fits++
		default:
			r.misfits++
		}
	}
	return r
}

// endsAt reports whether r heads another table: it holds labels, and it or the row under it is of another shape.
func (b *body) endsAt(r *row, rows *cursor, apart bool) bool {
	if b.rows == 0 || r.count < 2 || !apart && r.misfits < 2 && len(r.cells) == b.width || !isLabels(r.record) {
		return false
	}
	r.record = r.clone()
	next := rows.peek(1)
	if len(next) == 0 || next[0].filled() < 2 {
		return false
	}
	if r.count == 2 && b.thinnest > 2 && !isTyped(next[0].cells[next[0].first()]) && kindOf(next[0].cells[next[0].span()-1]) != kindNumber {
		return false // names and values, such as a signature and a date
	}
	resized := b.delimiter != "" && !b.hasWidth(r.record) && len(next[0].cells) == len(r.cells) || b.delimiter == "" && r.span() > b.width
	if !resized && r.count < r.span()-r.first() {
		return false // a header has no holes, as a sparse row of data may
	}
	if !isCertainHeader([]record{r.record, next[0]}) {
		return apart && (resized || r.misfits > 0 && isTable(append([]record{r.record}, rows.peek(2)...)))
	}
	if !apart {
		return resized || b.leadMisfits(r.record) && r.misfits > 1
	}
	return resized || r.misfits > 0 || r.fits > 0 || b.isUnlike(next[0])
}

// isUnlike reports whether r has a value of another kind than its column's.
func (b *body) isUnlike(r record) bool {
	for i, c := range r.cells[:min(len(r.cells), len(b.kinds))] {
		if k := kindOf(c); k != kindMissing && b.kinds[i] != kindMissing && k != b.kinds[i] {
			return true
		}
	}
	return false
}

// isFull reports whether so many values make a row of data: most of the columns, or with a number or date as many as another row has.
func (b *body) isFull(count int, typed bool) bool {
	return count > max(1, b.width/2) || typed && count >= b.thinnest
}

func (b *body) add(r row, ordinary bool) {
	if r.gap > 0 {
		b.blanks.add(r.line-r.gap, "")
		b.blanks.count += int64(r.gap - 1)
	}
	b.rows, b.last = b.rows+1, r.line
	isTotal := !b.literal && b.weigh(r, ordinary)
	if !isTotal && !ordinary && !b.literal && !b.isData(r) {
		if len(b.pending) == maxPending {
			b.settlePending()
		}
		r.record = r.clone()
		b.pending = append(b.pending, r)
		return
	}
	if !isTotal {
		b.thinnest = min(b.thinnest, r.count)
	}
	b.seen, b.lastLine, b.lastLabel = b.seen+1, r.line, append(b.lastLabel[:0], r.at(b.lead).text...)
	if len(b.pending) > 0 {
		b.settlePending()
	}
	if !isTotal {
		b.keep(r)
	}
}

// isData reports whether r is plainly one of the table's rows.
func (b *body) isData(r row) bool {
	if !b.hasWidth(r.record) || b.leadMisfits(r.record) || r.count < 2 {
		return false
	}
	if (r.gap > 0 || len(b.pending) > 0) && r.count < b.thinnest && b.seen > 0 && !isTyped(r.cells[r.first()]) {
		return false
	}
	return r.fits > 0 || r.misfits == 0 && r.count > b.width/2 && !startsNote(r.label())
}

// leadMisfits reports whether r starts with words in a column of numbers, dates or the like. X9 is a code, not words.
func (b *body) leadMisfits(r record) bool {
	i := r.first()
	if b.kinds[i] <= kindText || r.cells[i].text[0] <= '9' && !strings.Contains(r.label(), " ") || b.kindOf(r.cells[i]) != kindText {
		return false
	}
	return strings.Contains(r.label(), " ") || !strings.ContainsAny(r.label(), "0123456789")
}

// hasWidth lets a row differ from the header only by a separator at the end of either.
// One row with a blank field too many may be a split value that pushed an empty last field out.
func (b *body) hasWidth(r record) bool {
	n := len(r.cells)
	return n == b.width || b.delimiter == "" || b.settings.Ragged || b.settings.area.given ||
		b.trailing && n == b.width+1 && r.span() <= b.width || b.header.line > 0 && n < b.width && (n >= b.header.span() || b.clipped && r.filled() > 1)
}

func (b *body) isShort(r record) bool { return b.delimiter != "" && len(r.cells) < b.width }

// keep counts r as data.
func (b *body) keep(r row) {
	if len(r.cells) == b.width {
		return
	}
	b.resized.add(r.line, "")
	if b.fault == nil && !b.hasWidth(r.record) {
		fix := "Fix the line, or pass --ragged to pad short rows and add columns for long ones."
		if b.settings.delimiter == "" {
			fix += fmt.Sprintf(" Pass --delimiter if %s is not the separator.", describeDelimiter(b.delimiter))
		}
		b.fault = b.refuse(r.line, fmt.Sprintf("%s where the header has %d", display.Count(int64(len(r.cells)), "field"), b.width), fix)
	}
}

func (b *body) drop(line int) { b.dropped[line], b.rows = true, b.rows-1 }

func (b *body) report() {
	b.hollow = b.rows == b.lone.count
	b.untidy = len(b.dropped) > 0 || b.blanks.seen() || b.resized.seen()
	if b.blanks.seen() && b.blanks.line < b.lastLine {
		b.note("Skipped %s, the first at %s.", display.Count(b.blanks.count, "empty "+b.unit), b.at(b.blanks.line))
	}
	if b.comments.seen() {
		b.note("Skipped %s starting with #, the first at %s.", display.Count(b.comments.count, "comment"), b.at(b.comments.line))
	}
	if b.repeats.seen() {
		b.note("Skipped %s of the header, the first at %s.", display.Count(b.repeats.count, "repeat"), b.at(b.repeats.line))
	}
	if b.headings.seen() {
		b.note("Skipped %s among the rows, the first %s. --ragged keeps them.", display.Count(b.headings.count, "heading"), b.cite(b.headings))
	}
	if b.strays.seen() {
		b.warn("Skipped %s of another shape than the rest, the first %s. --ragged keeps them.", display.Count(b.strays.count, "row"), b.cite(b.strays))
	}
	if b.lone.seen() && b.thinnest > 1 {
		b.note("Kept %s with only one value, which may be a heading or a note, the first %s.", display.Count(b.lone.count, "row"), b.cite(b.lone))
	}
	if b.resized.seen() && (b.settings.Ragged || b.clipped) && b.delimiter != "" {
		b.warn("Kept %s of another length than the header, the first at %s.", display.Count(b.resized.count, "row"), b.at(b.resized.line))
	}
}
