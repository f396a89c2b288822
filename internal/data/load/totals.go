package load

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"scaup/display"
)

// maxTotals bounds the rows that are remembered as possible totals.
const maxTotals = 100_000

// figure is a number as each of the two decimal marks reads it. It is NaN under a mark that cannot.
type figure [2]float64

// sum is a running sum, and how many numbers are in it.
type sum struct {
	figure
	count int
}

func (s sum) plus(other sum, sign int) sum {
	return sum{figure{s.figure[0] + float64(sign)*other.figure[0], s.figure[1] + float64(sign)*other.figure[1]}, s.count + sign*other.count}
}

// sums are those of all a column's numbers, of the ones up to the latest subtotal, and of the subtotals.
type sums struct{ all, closed, subtotals sum }

// near allows for a total that is rounded to cents.
func near(total, sum float64) bool {
	size := math.Abs(total)
	return math.Abs(total-sum) < min(0.0051, size*1e-3)+size*1e-11
}

func (s *sums) add(v *figure) {
	s.all.figure[0], s.all.figure[1], s.all.count = s.all.figure[0]+v[0], s.all.figure[1]+v[1], s.all.count+1
}

// has reports whether v is a sum of the numbers so far.
func (s *sums) has(v *figure) bool {
	point, comma := v[0]-s.all.figure[0], v[1]-s.all.figure[1]
	return (s.closed.count > 0 || point*point < 1 || comma*comma < 1) && s.search(v)
}

func (s *sums) search(v *figure) bool {
	for w := range 2 {
		// Most numbers are far from all three.
		off, closed, subtotals := v[w]-s.all.figure[w], s.closed.figure[w], s.subtotals.figure[w]
		if off*off < 1 || (off+closed)*(off+closed) < 1 || (off+subtotals)*(off+subtotals) < 1 {
			if above := s.all.figure[w]; near(v[w], above) || near(v[w], above-closed) || near(v[w], above-subtotals) {
				return true
			}
		}
	}
	return false
}

// total is a row that may be the sum of others.
type total struct {
	line, seen int // seen is how many rows came before it
	label      string
	match
	grand bool // it sums the whole table, not just a group
	// named is set if it holds a word for a total, and bare if that word is its whole label.
	named, bare bool
	// odd is set if it differs in shape from the data, and unlabelled if it has no label that a row of data could have.
	odd, unlabelled bool
}

// match is how well the numbers of a row agree with sums of its columns.
type match struct {
	hits, misses int
	// telling is set if the agreement is too close for chance.
	telling bool
}

func (m match) addsUp() bool { return m.hits > 0 }

// totals are the rows of a table that may be totals.
type totals struct {
	found []total
	// opening is the first row, which may sum those below it, and openingFigures its numbers by column.
	opening        total
	openingFigures map[int]figure
	// How many rows of data or totals there have been, and the line and label of the last.
	seen, lastLine int
	lastLabel      []byte
	// endsInTotal is set if a total closes the table, so that what follows is notes.
	endsInTotal bool
}

// Words only back up the sums, and name the totals that do not add up.
var totalWords = []string{"total", "totals", "grand total", "subtotal", "sum", "summe", "gesamt", "gesamtsumme", "gesamtergebnis", "insgesamt", "totaal", "totale", "suma", "合計", "合计", "итого"}

func isTotalWord(text string) bool {
	text = strings.TrimSuffix(text, ":")
	return len(text) <= 14 && slices.ContainsFunc(totalWords, func(word string) bool { return len(word) == len(text) && strings.EqualFold(word, text) })
}

// mayNameTotal is the quick test that the label of every row takes.
func mayNameTotal(label string) bool {
	first := label[0] | 0x20
	return strings.HasSuffix(label, "otal") || (first == 't' || first == 's' || first == 'g' || first == 'i' || first > 0x7f) && isTotalWord(label)
}

func hasTotalWord(text string) bool {
	words := strings.Fields(text)
	return len(words) <= 5 && (isTotalWord(words[0]) || isTotalWord(words[len(words)-1])) || strings.HasSuffix(text, "合计") || strings.HasSuffix(text, "合計")
}

// compare matches a row's numbers with a sum of each column, which includes them. A number that only repeats
// one other is a sum only in a row that is marked as a total.
func (b *body) compare(figures map[int]figure, marked bool, of func(*sums) sum) (m match) {
	for i, v := range figures {
		others := of(&b.columns[i].sums).plus(sum{v, 1}, -1)
		w := slices.IndexFunc([]int{0, 1}, func(w int) bool { return near(v[w], others.figure[w]) })
		switch whole := v[0] == math.Trunc(v[0]); {
		case v[0] == 0, others.count == 2 && v[0] == 3 && !marked: // 1, 2, 3 counts the rows
		case w >= 0 && (others.count > 1 || marked):
			digits := len(strings.Trim(strings.ReplaceAll(strconv.FormatFloat(math.Abs(v[w]), 'f', 2, 64), ".", ""), "0"))
			m.hits, m.telling = m.hits+1, m.telling || others.count > 1 && digits+min(others.count, 3) > 4
		case !whole || v[0] < 1900 || v[0] > 2100: // a year is a label
			m.misses++
		}
	}
	m.telling = (m.telling || m.hits > 2) && m.hits >= m.misses
	return m
}

// weigh remembers r if it may be a total. It reports whether r is so likely one that it says nothing of the data's shape.
func (b *body) weigh(r row, ordinary bool) bool {
	label := r.label()
	if ordinary && !r.sums && b.seen > 0 && !mayNameTotal(label) {
		return false
	}
	t := total{line: r.line, seen: b.seen, label: strings.Clone(label), bare: isTotalWord(label), unlabelled: r.first() > b.lead || b.leadMisfits(r.record)}
	figures, misshapen := map[int]figure{}, !b.hasWidth(r.record)
	for i, c := range r.cells {
		if b.columns[i].latest == kindNumber {
			figures[i] = b.columns[i].value
		} else if !t.named && b.columns[i].latest == kindText && hasTotalWord(c.value()) {
			t.named, t.label = true, strings.Clone(c.value())
		}
	}
	t.odd = misshapen || b.leadMisfits(r.record) || b.seen > 0 && (r.count < b.thinnest || r.gap > 0)
	if len(figures) == 0 && !t.bare {
		return false
	}
	if b.seen == 0 {
		b.opening, b.openingFigures = t, figures
	} else if r.sums {
		b.matchAbove(&t, figures, r.count < b.thinnest || b.width == 2)
	}
	switch n := len(b.found); {
	case !t.addsUp() && !t.named && (b.seen > 0 || !misshapen || !t.unlabelled), n == maxTotals:
		return false
	case n > 0 && !b.found[n-1].addsUp() && !b.found[n-1].bare && !b.dropped[b.found[n-1].line]:
		b.found = b.found[:n-1] // a name such as Total Wine matters only in the last row
	}
	b.found = append(b.found, t)
	if misshapen && (t.named || t.telling || t.unlabelled) {
		b.drop(r.line)
		return true
	}
	return !misshapen && (t.bare || t.named && t.addsUp() || t.odd && t.addsUp())
}

// matchAbove looks for the rows that t sums: all before it, all but the subtotals, or those since the last subtotal.
func (b *body) matchAbove(t *total, figures map[int]figure, thin bool) {
	// Excel labels a subtotal with its group's name and a word of the user's language.
	marked := t.named || thin && strings.HasPrefix(t.label, string(b.lastLabel)+" ")
	whole := b.compare(figures, marked, func(s *sums) sum { return s.all })
	net := b.compare(figures, marked, func(s *sums) sum { return s.all.plus(s.subtotals, -1) })
	group := b.compare(figures, marked, func(s *sums) sum { return s.all.plus(s.closed, -1) })
	m := slices.MaxFunc([]match{whole, net, group}, func(a, b match) int { return a.hits - b.hits })
	if !m.addsUp() || m.misses > 0 && !t.named && !t.unlabelled && !m.telling {
		return
	}
	if t.match, t.grand = m, m == whole || m == net; m == whole { // so what seemed to be subtotals were chance
		b.found = slices.DeleteFunc(b.found, func(earlier total) bool { return !earlier.named })
	}
	for i, c := range b.columns {
		if c.sums.closed = c.sums.all; m == whole {
			c.sums.subtotals = sum{}
		}
		if v, isNumber := figures[i]; isNumber {
			c.sums.subtotals = c.sums.subtotals.plus(sum{v, 1}, 1)
		}
	}
}

// closing returns the total in the last row, if that may be one.
func (b *body) closing() (t total) {
	if n := len(b.found); n > 0 && b.found[n-1].line == b.lastLine {
		t = b.found[n-1]
	}
	return t
}

// settleTotals skips the totals that both add up and look the part, and warns of the rows that only do one.
func (b *body) settleTotals() {
	last := b.closing()
	// A grand total that leaves out the subtotals proves them.
	proved := last.addsUp() && last.grand && (last.named || last.seen > 1 && last.odd && (last.unlabelled || last.telling || len(b.found) > 2))
	chained := last.addsUp() && (last.grand || last.odd || last.telling || len(b.found) > 1 && last.misses == 0)
	b.endsInTotal = last.addsUp() && (last.named || last.odd)
	var skipped, kept []string
	for _, t := range b.withOpening() {
		entry := quote(t.label) + " on " + b.at(t.line)
		switch {
		case b.dropped[t.line]:
			skipped = append(skipped, entry)
		case t.addsUp() && (proved || t.named && (t.odd || t.seen == 0) || t.seen == 0 && t.unlabelled):
			b.drop(t.line)
			skipped = append(skipped, entry)
		case t.bare, t.addsUp() && (t.named || chained || t.telling && (t.odd || t.seen == 0)), t == last && t.named && (t.odd || strings.HasSuffix(t.label, "otal")):
			kept = append(kept, entry)
		}
	}
	if len(skipped) == 1 && proved {
		b.note("Skipped the total on %s, %s, which the rows above add up to. --range A%d keeps it.", b.at(last.line), quote(last.label), b.top())
	} else if len(skipped) > 0 {
		b.note("Skipped %s, which would count twice in a sum: %s. --range A%d keeps every row.", display.Count(int64(len(skipped)), "total"), list(skipped), b.top())
	}
	b.warnOfLevels()
	if len(kept) > 0 {
		b.warn("Kept %s that may be a total and would count twice in a sum: %s. Filter it out, or pass --range.", display.Count(int64(len(kept)), "row"), list(kept))
	}
}

// warnOfLevels is for a table whose first row is a total that the other rows repeat at several levels.
func (b *body) warnOfLevels() {
	for levels := 2.0; levels < 5; levels++ {
		// If all the rows are levels+1 times the first, this part of them is twice the first.
		part := func(s *sums) sum {
			return sum{figure{2 * s.all.figure[0] / (levels + 1), 2 * s.all.figure[1] / (levels + 1)}, s.all.count}
		}
		if m := b.compare(b.openingFigures, false, part); m.telling && m.hits > 1 && b.seen > 9 && !b.dropped[b.opening.line] {
			b.warn("The other rows add up to %g times %s on %s, so they may hold totals beside their parts. Filter them before a sum.", levels, quote(b.opening.label), b.at(b.opening.line))
		}
	}
}

// withOpening returns the possible totals, and among them the first row if it sums those below it.
func (b *body) withOpening() []total {
	t := b.opening
	t.match = b.compare(b.openingFigures, false, func(s *sums) sum { return s.all })
	if !t.addsUp() || !t.named && (t.misses > 0 || !t.telling && !t.unlabelled) {
		return b.found
	}
	return append([]total{t}, slices.DeleteFunc(b.found, func(other total) bool { return other.line == t.line || !other.named })...)
}
