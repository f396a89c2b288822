package load

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"scaup/display"
)

// readHead settles the table's header and shape from its first rows, and leaves the cursor at its data.
func (b *block) readHead(rows *cursor, isFirst bool) *body {
	s, sample := b.settings, rows.peek(sampleRows)
	if b.delimiter != "" && slices.ContainsFunc(sample[0].cells, func(c cell) bool { return strings.Contains(c.text, "\x00") }) {
		rows.err = b.refuse(sample[0].line, "NUL bytes, so this is not UTF-8 text", "If it is UTF-16 with no byte-order mark, pass --encoding utf-16le.")
	}
	start := 0
	if sample = s.firstTable(sample); isFirst {
		start = s.headerIndex(sample)
	}
	if start > 0 && s.Header == "" && sample[start-1].filled() > 1 && b.mergedDown(sample[start-1], sample[start]) {
		start--
	}
	if start > 0 {
		b.note("Skipped %s above the table, from %s on %s. --skip or --range chooses another start.", display.Count(int64(start), b.unit), sample[0], b.at(sample[0].line))
		if above := sample[start-1]; above.filled() == 1 {
			b.title = above.label()
		} else if s.Header == "" && sample[start].gap == 0 && above.span() > max(2, above.filled()) && isLabels(above) && isCertainHeader(sample[start:]) {
			b.warn("The headings on %s may group the columns. --header 2 joins them to the names.", b.at(above.line))
		}
	}
	table, headerRows := sample[start:], s.headerRows
	if s.Header == "" && isData(table) {
		headerRows = 0
		b.note("Found no header: %s looks like data. Pass --header 1 if it names the columns.", b.at(table[0].line))
	}
	headerRows = min(headerRows, len(table))
	b.names, b.first = joinHeader(table[:headerRows]), table[0].line
	y := &body{block: b, width: len(table[0].cells), lead: math.MaxInt, thinnest: math.MaxInt}
	if headerRows > 0 {
		b.header, y.width = table[headerRows-1], len(b.names)
		if s.Header == "" && !s.area.given {
			headerRows += y.findSubheaders(table)
		}
		b.first = table[headerRows-1].line + 1
	}
	for _, r := range table {
		y.lead = min(y.lead, r.first())
	}
	if y.lead < len(b.header.cells) {
		y.firstName = b.header.cells[y.lead].text
	}
	data := table[headerRows:]
	y.kinds, y.literal = b.usualKinds(data, y.width), s.area.given || y.width < 2
	full := withoutLone(data)
	mostly := func(is func(record) bool) bool { return 2*len(slices.DeleteFunc(slices.Clone(full), is)) < len(full) }
	y.trailing = mostly(func(r record) bool { return len(r.cells) == y.width+1 })
	y.clipped = len(full) > 2 && mostly(func(r record) bool { return len(r.cells) < b.header.span() })
	b.grow(y.width)
	if rows.ahead = rows.ahead[start+headerRows:]; headerRows == 0 {
		rows.ahead[0].gap = 0
	}
	return y
}

func (b *block) kindOf(c cell) kind { return (&profile{settings: b.settings}).add(c, 0) }

// usualKinds returns the kind that most values have in each column, leaving out rows that may be headings or notes.
func (b *block) usualKinds(rows []record, width int) []kind {
	profiles := slices.Repeat([]profile{{settings: b.settings}}, width)
	for _, r := range withoutLone(rows) {
		for i, c := range r.cells[:min(width, len(r.cells))] {
			profiles[i].add(c, r.line)
		}
	}
	kinds := make([]kind, width)
	for i := range kinds {
		kinds[i], _ = profiles[i].mainKind()
	}
	return kinds
}

// findSubheaders counts the rows under the header that belong to it, as a survey's questions or a row of units do.
// They hold only words, though some columns have a number or date in every other row.
func (b *body) findSubheaders(table []record) int {
	if n := countFacts(table[1:]); n > 0 {
		b.note("Skipped %s under the header that describe the columns, from %s on %s. --header 1 keeps them as data.",
			display.Count(int64(n), b.unit), table[1], b.at(table[1].line))
		return n
	}
	const most = 4
	isWords := func(r record) bool {
		return !slices.ContainsFunc(r.cells, isTyped) && kindOf(r.cells[r.first()]) == kindText && (r.filled() > 1 || r.first() > table[0].first())
	}
	n := 0
	for n+1 < len(table) && n <= most && isWords(table[n+1]) {
		n++
	}
	data := withoutLone(table[n+1:])
	if n == 0 || n > most || len(data) == 0 {
		return 0
	}
	if end := slices.IndexFunc(data[1:], func(r record) bool { return 2*r.filled() < data[0].filled() && len(r.cells) < len(data[0].cells) }); end > 2 {
		data = data[:end+1] // numbered footnotes
	}
	b.headerAdvice = fmt.Sprintf("Pass --header %d if that belongs to the header, or --skip if the header is lower.", n+1)
	full, words := 0, map[string]bool{} // how many such columns there are, and the different words above them
	isFull := func(i int) bool { return !slices.ContainsFunc(data, func(r record) bool { return !isTyped(r.at(i)) }) }
	for i := range b.width {
		if isFull(i) {
			if full++; kindOf(table[1].at(i)) == kindText {
				words[table[1].at(i).value()] = true
			}
		}
	}
	lead := data[0].first()
	lacksKey := table[1].at(lead).blank() && (isFull(lead) || len(words) > 0 && table[1].filled() == 1)
	switch fillsNames := slices.Contains(b.names[:table[0].span()], "") || table[0].span() < table[1].span(); {
	case b.mergedDown(table[0], table[1]), fillsNames && (lacksKey && full > 1 || len(words) > 2):
		b.names = joinHeader(table[:n+1])
		b.note("Joined %s into the header. --header 1 takes only the first.", display.Count(int64(n+1), b.unit))
	case len(words) > 2, isFull(lead) && len(words) > 1, len(words) > 0 && (lacksKey || isFull(lead) && n > 1):
		b.note("Skipped %s under the header, from %s on %s. --header %d joins them to the names, and --header 1 keeps them as data.",
			display.Count(int64(n), "header "+b.unit), table[1], b.at(table[1].line), n+1)
	case lacksKey:
		b.warn("Kept %s as data, though its first column is empty: %s. %s", b.at(table[1].line), table[1], b.headerAdvice)
		return 0
	default:
		return 0
	}
	b.headerAdvice = ""
	return n
}

// mergedDown reports whether a sheet's row begins with the cell above it, as it does where one is merged over both.
func (b *block) mergedDown(above, r record) bool {
	return b.delimiter == "" && r.gap == 0 && r.at(r.first()) == above.at(r.first())
}

// countFacts counts the rows above a time series that each name another fact about its columns, such as the unit or a code.
func countFacts(rows []record) int {
	isPeriod := func(r record) bool { // also 2021-01 or 2021 Q1
		year, _ := cutDigits(r.at(0).value())
		return isYear(cell{text: year}) || kindOf(r.at(0)) == kindDate
	}
	n, names, described := slices.IndexFunc(rows, isPeriod), map[string]bool{}, false
	if n < 2 || len(rows) < 3*n || slices.ContainsFunc(rows[n:3*n], func(r record) bool { return !isPeriod(r) }) {
		return 0
	}
	for _, r := range rows[:n] {
		name := r.at(0).value()
		if names[name] || kindOf(r.at(0)) != kindText || hasTotalWord(name) {
			return 0
		}
		// A row of data has the kinds of the series, and no words or codes among its figures.
		for i, c := range r.cells[1:] {
			described = described || kindOf(rows[n].at(i+1)) == kindNumber && (kindOf(c) == kindText || len(c.text) > 4 && c.text[0] == '0' && isDigit(c.text[1]))
		}
		names[name] = true
	}
	if !described {
		return 0
	}
	return n
}

// joinHeader gives each column the words above it. In all rows but the last, a word also
// stands for the blank cells to its right, as a merged cell does.
func joinHeader(rows []record) []string {
	var names []string
	for _, r := range rows {
		names = append(names, make([]string, max(0, len(r.cells)-len(names)))...)
	}
	for n, r := range rows {
		word, last := "", rows[len(rows)-1]
		span, merged := last.span(), r.first() == last.first() && r.label() == last.label()
		spreads := n < len(rows)-1 && isLabels(last) && (merged || r.filled() < last.filled() || r.span() < span && r.first() < last.first())
		for i := range names {
			if i < len(r.cells) && !r.cells[i].blank() {
				word = strings.Join(strings.Fields(norm.NFC.String(r.cells[i].text)), " ")
			} else if !spreads || i >= span || i > 0 && r.at(i-1) == last.at(i-1) && !r.at(i-1).blank() {
				word = ""
			}
			if word != names[i] { // as it is in a cell merged over both rows
				names[i] = strings.TrimSpace(names[i] + " " + word)
			}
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
