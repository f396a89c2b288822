package load

import (
	"math"
	"slices"
	"strings"
)

const maxFooterRows = 50

var (
	totalWords = []string{"total", "totals", "grand total", "subtotal", "sum", "summe", "gesamt", "gesamtsumme", "totaal", "totale", "suma", "合計", "合计", "итого"}
	noteStarts = []string{"source:", "sources:", "note:", "notes:", "quelle:", "generated ", "generated:", "exported ", "exported:", "copyright ", "*", "©", "```", "# "}
)

// couldBeFooter is the quick test that every row takes. Only a row that nothing but its like follows is judged further.
func (g *grid) couldBeFooter(r row, inFooter bool) bool {
	if g.settings.area.given || g.width < 2 {
		return false
	}
	if isTotal(r.record) {
		return true
	}
	if r.filled() > max(1, (g.width-g.header.first())/2) {
		return false
	}
	lead := r.cells[r.first()]
	if (r.afterGap || inFooter) && !isTyped(lead) && (g.isShort(r.record) || startsNote(lead.value())) {
		return true
	}
	return !slices.ContainsFunc(r.cells, isTyped)
}

func (g *grid) isShort(r record) bool { return g.splitter != nil && len(r.cells) < g.width }

func isTotal(r record) bool {
	label := r.cells[r.first()].value()
	if len(label) > 12 || label == "" || label[0] <= '9' {
		return false
	}
	label = strings.TrimSuffix(label, ":")
	return slices.ContainsFunc(totalWords, func(word string) bool { return len(word) == len(label) && strings.EqualFold(word, label) })
}

func startsNote(text string) bool {
	lower := strings.ToLower(text)
	return strings.HasSuffix(text, ":") || slices.ContainsFunc(noteStarts, func(start string) bool { return strings.HasPrefix(lower, start) })
}

// settleFooter decides on the rows that were still held when the file ended. They are data up to the first
// total that adds up, or the first block of rows that shows itself to be notes.
func (g *grid) settleFooter(held []row) error {
	for len(held) > 0 {
		if isTotal(held[0].record) && g.addsUp(held[0].record) {
			g.note("Skipped the total on %s, %s, which the rows above add up to. --range keeps it.", g.at(held[0].line), held[0].record)
			g.dropNotes(held[1:])
			return nil
		}
		block := 1
		for block < len(held) && !held[block].afterGap && !isTotal(held[block].record) && !isTotal(held[0].record) {
			block++
		}
		if start := g.notesStart(held[:block]); start < block {
			g.dropNotes(held[start:])
			return g.acceptAll(held[:start])
		}
		if err := g.acceptAll(held[:block]); err != nil {
			return err
		}
		held = held[block:]
	}
	return nil
}

// notesStart returns the first row of the block that is a note, or the block's length.
func (g *grid) notesStart(block []row) int {
	if g.rows == 0 || isTotal(block[0].record) {
		return len(block)
	}
	for i, r := range block {
		lead := r.cells[r.first()].value()
		sentence := strings.Contains(lead, " ")
		switch {
		case startsNote(lead), r.afterGap && (sentence || g.isShort(r.record)), g.isShort(r.record) && sentence && r.filled() == 1:
			return i
		case g.misfits(r.record) && (sentence || !strings.ContainsAny(lead, "0123456789")): // X9 is a code, not a note
			if r.first() > g.header.first() { // scattered words: those just above belong with them
				return 0
			}
			return i
		}
	}
	return len(block)
}

// misfits reports whether a row starts with words in a column that has held only values.
func (g *grid) misfits(r record) bool {
	i := r.first()
	return i < len(g.columns) && kindOf(r.cells[i]) == kindText && !g.columns[i].empty() && !g.columns[i].kinds[kindText].seen()
}

func (g *grid) dropNotes(notes []row) {
	g.trimmed = true
	for _, r := range notes[:min(len(notes), 5)] {
		g.note("Skipped %s under the table: %s.", g.at(r.line), r.record)
	}
	if len(notes) > 5 {
		g.note("Skipped the rest, down to %s.", g.at(notes[len(notes)-1].line))
	}
	if len(notes) > 0 {
		g.note("Pass --range if these are data.")
	}
}

// addsUp reports whether some number in r is the sum of its column.
func (g *grid) addsUp(r record) bool {
	for i, c := range r.cells[:min(len(r.cells), len(g.columns))] {
		var total profile
		if total.add(c, r.line, g.settings) != kindNumber || g.columns[i].kinds[kindNumber].count < 2 {
			continue
		}
		for way, stated := range total.numbers.extents {
			sum := g.columns[i].numbers.extents[way].sum
			if stated.sum != 0 && math.Abs(stated.sum-sum) <= 0.005+math.Abs(sum)*1e-9 {
				return true
			}
		}
	}
	return false
}
