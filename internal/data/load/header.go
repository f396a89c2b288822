package load

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// sampleRows is how many filled rows the search for the header sees. Types are decided on all rows.
const sampleRows = 200

// row is a filled record, and whether an empty one came just before it.
type row struct {
	record
	afterGap bool
}

// headerIndex returns the row of the sample at which the table starts.
func (s *settings) headerIndex(sample []row) int {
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
		next := slices.IndexFunc(sample[start+1:], func(r row) bool { return r.afterGap }) + start + 1
		if !isPreamble(sample[start:next], sample[next:], width) {
			break
		}
		start = next
	}
	// The first of two header rows is often too sparse to be taken for one.
	for range s.headerRows - 1 {
		if start > 0 && !sample[start].afterGap && isCertainHeader(sample[start:]) && sample[start-1].filled() > 1 {
			start--
		}
	}
	return start
}

// isPreamble reports whether a short block, such as the details of an export, only introduces the table after it.
func isPreamble(block, after []row, width int) bool {
	if len(block) == 0 || len(block) > 20 || !isCertainHeader(after) || after[0].filled() < width {
		return false
	}
	return !isCertainHeader(block) || block[0].filled() < after[0].filled()
}

// usualWidth is the most common number of filled cells among the rows that have several.
func usualWidth(sample []row) int {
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
func findHeader(sample []row, width int) int {
	wide := slices.IndexFunc(sample, func(r row) bool { return r.filled() >= width })
	if wide > 0 && !sample[wide].afterGap && isIndexHeader(sample[wide-1].record, width) {
		return wide - 1
	}
	if wide <= 0 || isCertainHeader(sample[wide:]) {
		return max(wide, 0)
	}
	start := wide
	for start > 0 && !sample[start].afterGap && sample[start-1].filled() > 1 {
		start--
	}
	if start > 0 && !isLabels(sample[start].record) {
		above := sample[start-1]
		if isLabels(above.record) && (above.filled() > 1 || width == 2 && len(above.cells) > 1 && !sample[start].afterGap) {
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
func isCertainHeader(rows []row) bool {
	if len(rows) < 2 || rows[0].filled() < 2 || !isLabels(rows[0].record) {
		return false
	}
	header := rows[0].cells
	for i, c := range rows[1].cells {
		if i < len(header) && kindOf(header[i]) != kindMissing && isTyped(c) {
			return !isLabels(rows[1].record)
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

func kindOf(c cell) kind {
	var p profile
	return p.add(c, 0, &settings{})
}

func isTyped(c cell) bool { return kindOf(c) > kindText }

// isData reports whether the first row is like those below it in every column that holds values.
func isData(rows []row) bool {
	if len(rows) < 2 || isLabels(rows[0].record) {
		return false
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
	return alike > 0 && !isRun(rows[0].record)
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

// joinHeader gives each column the words above it. In all rows but the last, a word also
// stands for the blank cells to its right, as a merged cell does.
func joinHeader(rows []row) []string {
	var names []string
	for _, r := range rows {
		names = append(names, make([]string, max(0, len(r.cells)-len(names)))...)
	}
	for n, r := range rows {
		word := ""
		for i := range names {
			spreads := n < len(rows)-1 && rows[len(rows)-1].span() > i && isLabels(rows[len(rows)-1].record) && r.filled() < rows[len(rows)-1].filled()
			if i < len(r.cells) && !r.cells[i].blank() {
				word = r.cells[i].text
			} else if !spreads {
				word = ""
			}
			names[i] = strings.Join(strings.Fields(names[i]+" "+norm.NFC.String(word)), " ")
		}
	}
	return names
}

// nameColumns makes the names distinct as DuckDB compares them, without regard to case.
func nameColumns(columns []*column, hasHeader bool, notes *remarks) {
	stated, taken := map[string]bool{}, map[string]bool{}
	for _, c := range columns {
		stated[strings.ToLower(c.name)] = true
	}
	var changes []string
	for _, c := range columns {
		old, base := c.name, c.name
		if old == "" {
			base = fmt.Sprintf("column%d", c.index+1)
		}
		c.name = base
		for n := 2; taken[strings.ToLower(c.name)] || c.name != old && stated[strings.ToLower(c.name)]; n++ {
			c.name = fmt.Sprintf("%s_%d", base, n)
		}
		taken[strings.ToLower(c.name)] = true
		if c.name != old {
			changes = append(changes, c.name)
		}
	}
	if hasHeader && len(changes) > 0 {
		notes.note("Named the blank or repeated headers: %s.", list(changes))
	}
}
