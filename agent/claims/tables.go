package claims

import (
	"cmp"
	"slices"
	"strings"
)

// takeHeader gives a figure in a table what the heading of its column says.
func (t *reader) takeHeader(p *Passage, f *claim) {
	if p.Layout == TableHeader && f.role == quantity {
		f.role = fromQuestionOrSQL
	}
	if p.Layout != TableRow {
		return
	}
	start, end := p.header.cellSpan(t.wording, p.CellAt(t.wording, f.start))
	f.header = nameWords(t.wording[start:end])
	for _, n := range p.header.names {
		if start <= n.start && n.start < end {
			f.headerNames = append(f.headerNames, n)
		}
	}
	for _, w := range words().FindAllString(t.wording[start:end], -1) {
		f.physical = cmp.Or(f.physical, physicalUnit().FindString(w))
	}
	if m := headerUnit().FindStringSubmatch(t.wording[start:end]); m != nil && f.unit == "" {
		f.unit, f.points = strings.ToLower(m[1]+m[3]), f.points || m[2] != ""
		f.unitInHeader = f.unit != ""
	} else if m = headerUnit().FindStringSubmatch(t.captionOf(p, f)); m != nil && f.unit == "" {
		f.unit, f.unitInCaption = strings.ToLower(m[1]+m[3]), true
		f.unitInHeader = f.unit != ""
	}
}

// captionOf returns the text that may give a unit to a whole table: its corner, the row's first cell, and the line above.
func (t *reader) captionOf(p *Passage, f *claim) string {
	var caption string
	for _, row := range []*Passage{p, p.header} {
		if start, end := row.cellSpan(t.wording, 0); end <= f.start && !slices.ContainsFunc(row.claims, func(g *claim) bool { return g.start < end && g.unit != "" }) {
			caption += t.wording[start:end] + "\n"
		}
	}
	if i := slices.Index(t.passages, p.header); i > 0 && len(t.passages[i-1].claims) == 0 {
		caption += t.wording[t.passages[i-1].Start:t.passages[i-1].End]
	}
	return caption
}

// voteInTables favours, for each column of a Markdown table, the column of a result that most of its figures are in.
func (t *reader) voteInTables() {
	type place struct {
		header *Passage
		cell   int
	}
	columns := map[place][]*claim{}
	for _, p := range t.passages {
		for _, f := range p.claims {
			if p.Layout == TableRow && f.role <= fromQuestionOrSQL {
				at := place{p.header, p.CellAt(t.wording, f.start)}
				columns[at] = append(columns[at], f)
			}
		}
	}
	for _, figures := range columns {
		column, votes := commonestColumn(figures)
		for _, f := range figures {
			for _, c := range f.candidates {
				if votes > 1 && c.cell.in(0) == column {
					c.score, c.columnNamed = c.score+tableColumn, true
				}
			}
			if votes > 2 && votes == len(figures)-1 {
				f.expected = column
			}
		}
	}
}

func commonestColumn(figures []*claim) (column cell, most int) {
	votes, scores := map[cell]int{}, map[cell]float64{}
	for _, f := range figures {
		voted := map[cell]bool{}
		for _, c := range f.candidates {
			if at := c.cell.in(0); c.row >= 0 && c.calc == nil && c.unitMismatch == "" && !voted[at] {
				voted[at], votes[at], scores[at] = true, votes[at]+1, scores[at]+c.score
				if votes[at] > most || votes[at] == most && scores[at] > scores[column] {
					column, most = at, votes[at]
				}
			}
		}
	}
	return column, most
}
