package load

import (
	"slices"
	"strconv"
	"strings"
)

// sampleRows is how many filled rows the search for the header sees. Types are decided on all rows.
const sampleRows = 200

// firstTable cuts a sample short at the header of a second table.
func (s *settings) firstTable(sample []record) []record {
	for i := 2; i < len(sample) && !s.area.given; i++ {
		r, above := sample[i], sample[i-1]
		apart := r.gap > 0 || above.filled() == 1 || isTyped(above.cells[0]) && !isTyped(r.cells[0])
		if apart && isCertainHeader(sample[i:]) {
			table := sample[s.headerIndex(sample[:i]):i]
			if isTable(table) && !slices.Equal(table[0].cells, r.cells) {
				return sample[:i]
			}
		}
	}
	return sample
}

// withoutLone leaves out the rows with one value, which may be headings or notes.
func withoutLone(rows []record) []record {
	return slices.DeleteFunc(slices.Clone(rows), func(r record) bool { return r.filled() < 2 })
}

// isTable tells a header and its rows from the details of an export, which pair names with values of any kind.
func isTable(rows []record) bool {
	rows = withoutLone(rows)
	switch {
	case len(rows) < 2 || !isLabels(rows[0]) || slices.ContainsFunc(rows, func(r record) bool { return strings.HasSuffix(r.label(), ":") }):
		return false
	case rows[0].filled() > 2:
		return isCertainHeader(rows) || len(rows) > 2 && !slices.ContainsFunc(rows, func(r record) bool { return r.span() != rows[0].span() })
	case !slices.ContainsFunc(rows[1:], func(r record) bool { return !isTyped(r.cells[r.first()]) }):
		return true
	}
	return len(rows) > 2 && !slices.ContainsFunc(rows[1:], func(r record) bool { return kindOf(r.cells[r.span()-1]) != kindNumber })
}

// headerIndex returns the row of the sample at which the table starts.
func (s *settings) headerIndex(sample []record) int {
	if s.Skip != "" || s.area.given {
		return 0
	}
	start := 0
	for start < len(sample)-1 && sample[start].isComment() && !isCertainHeader(sample[start:]) {
		start++
	}
	width := usualWidth(sample[start:])
	for {
		start += findHeader(sample[start:], width)
		next := slices.IndexFunc(sample[start+1:], func(r record) bool { return r.gap > 0 }) + start + 1
		if !isPreamble(sample[start:next], sample[next:], width) {
			break
		}
		start = next
	}
	// The first of two header rows is often too sparse to be taken for one.
	for range s.headerRows - 1 {
		if start > 0 && sample[start].gap == 0 && isCertainHeader(sample[start:]) && sample[start-1].filled() > 1 {
			start--
		}
	}
	return start
}

// isPreamble reports whether a short block, such as the details of an export, only introduces the table after it.
func isPreamble(block, after []record, width int) bool {
	if len(block) == 0 || len(block) > 20 || !isCertainHeader(after) || after[0].filled() < width {
		return false
	}
	return !isCertainHeader(block) || block[0].filled() < after[0].filled()
}

// usualWidth is the most common number of filled cells among the rows that have several.
func usualWidth(sample []record) int {
	counts := map[int]int{}
	width := 1
	for _, r := range sample {
		if n := r.filled(); n > 1 {
			counts[n]++
			if counts[n] > counts[width] || counts[n] == counts[width] && n > width {
				width = n
			}
		}
	}
	return width
}

// findHeader finds the first row as wide as the table. Unless that row is plainly the header,
// a narrower one just above it is: a header with blank names, or one that the rows outgrow.
func findHeader(sample []record, width int) int {
	wide := slices.IndexFunc(sample, func(r record) bool { return r.filled() >= width })
	if wide > 0 && sample[wide].gap == 0 && isIndexHeader(sample[wide-1], width) {
		return wide - 1
	}
	if wide <= 0 || isCertainHeader(withoutLone(sample[wide:])) {
		return max(wide, 0)
	}
	start := wide
	for start > 0 && sample[start].gap == 0 && sample[start-1].filled() > 1 {
		start--
	}
	if start > 0 && !isLabels(sample[start]) {
		above := sample[start-1]
		if isLabels(above) && (above.filled() > 1 || width == 2 && len(above.cells) > 1 && sample[start].gap == 0) {
			start--
		}
	}
	return start
}

// isIndexHeader reports whether a row names every column but the first, as pandas and R write it above row names.
func isIndexHeader(r record, width int) bool {
	return width > 2 && r.first() == 1 && r.span() == width && r.filled() == width-1 && isLabels(r)
}

// isCertainHeader reports whether the first row holds labels and the next holds values under them.
func isCertainHeader(rows []record) bool {
	if len(rows) < 2 || rows[0].filled() < 2 || !isLabels(rows[0]) {
		return false
	}
	header := rows[0].cells
	for i, c := range rows[1].cells {
		if i < len(header) && kindOf(header[i]) != kindMissing && isTyped(c) {
			return !isLabels(rows[1])
		}
	}
	return false
}

// isLabels reports whether a row could name columns: text, and perhaps a run of years.
func isLabels(r record) bool {
	var years []int
	for _, c := range r.cells {
		if isTyped(c) {
			if !isYear(c) {
				return false
			}
			years = append(years, atoi(c.value()))
		}
	}
	if len(years) > 1 && years[0] > years[1] {
		slices.Reverse(years)
	}
	return len(years) != 1 && slices.IsSorted(years) && len(slices.Compact(years)) == len(years)
}

func isYear(c cell) bool {
	year, err := strconv.Atoi(c.value())
	return err == nil && year >= 1800 && year <= 2200
}

var noSettings settings

func kindOf(c cell) kind { return (&profile{settings: &noSettings}).add(c, 0) }

func isTyped(c cell) bool { return kindOf(c) > kindText }

// isData reports whether the first row is like those below it in every column that holds values.
func isData(rows []record) bool {
	if len(rows) < 2 || isLabels(rows[0]) {
		return !isLabels(rows[0]) && rows[0].filled() > 1 && !slices.ContainsFunc(rows[0].cells, isYear) && !isRun(rows[0])
	}
	alike := 0
	for i, c := range rows[0].cells {
		if i >= len(rows[1].cells) || !isTyped(rows[1].cells[i]) {
			continue
		}
		switch kindOf(c) {
		case kindOf(rows[1].cells[i]):
			if !isYear(c) || isYear(rows[1].cells[i]) {
				alike++
			}
		case kindMissing:
			if i == 0 { // the blank corner above an index
				return false
			}
		default:
			return false
		}
	}
	return alike > 0 && !isRun(rows[0])
}

// isRun reports whether a row is a label and then 0, 1, 2... or 1, 2, 3..., as a pivot's header is.
func isRun(r record) bool {
	if len(r.cells) < 4 || isTyped(r.cells[0]) {
		return false
	}
	first, err := strconv.Atoi(r.cells[1].value())
	for i, c := range r.cells[1:] {
		if c.value() != strconv.Itoa(first+i) {
			return false
		}
	}
	return err == nil && first <= 1
}
