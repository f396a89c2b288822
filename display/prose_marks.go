package display

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"scaup/internal/answer"
	"scaup/internal/table"
)

// slot is a value in prose, or else the place of a mark.
type slot struct {
	answer.Number
	// doubted is set for a value that a doubt follows, which then stands in for its own mark.
	doubted bool
	// doubt is shown here, and opens is set where an outdated passage starts.
	doubt *answer.Warning
	opens bool
}

// spaced keeps a mark apart from the words, since Markdown reads emphasis by what stands next to it.
func (s slot) spaced(text string) string {
	switch {
	case s.opens:
		return text + " "
	case s.doubt != nil:
		return " " + text
	default:
		return text
	}
}

func slotsOf(p answer.Prose) []slot {
	var slots []slot
	doubted := map[int]bool{}
	for _, w := range p.Warnings {
		if w.End <= 0 || w.End > len(p.Text) || w.Start < 0 || w.Start > w.End || w.Kind == answer.Untraced {
			continue
		}
		if w.Kind == answer.Outdated {
			slots = append(slots, slot{Number: answer.Number{Mention: answer.Mention{Start: w.Start}}, opens: true})
		} else {
			doubted[w.End] = true
		}
		slots = append(slots, slot{Number: answer.Number{Mention: answer.Mention{Start: w.End}}, doubt: &w})
	}
	for _, n := range p.InOrder() {
		slots = append(slots, slot{Number: n, doubted: doubted[n.End()]})
	}
	slices.SortStableFunc(slots, func(a, b slot) int { return cmp.Compare(a.Start, b.Start) })
	// A mark cannot stand inside a value.
	for i := 1; i < len(slots); i++ {
		slots[i].Start = max(slots[i].Start, slots[i-1].End())
	}
	return slots
}

// mark is what must be shown in brackets at a slot, if anything.
func (s slot) mark() string {
	switch {
	case s.doubt != nil && s.doubt.Kind == answer.Outdated:
		return "outdated: " + s.doubt.Text
	case s.doubt != nil:
		return "doubtful: " + s.doubt.Text
	case !s.Traced && !s.doubted && !s.opens:
		return answer.Untraced
	default:
		return s.Caveat
	}
}

// marked is a slot on one line.
func marked(s slot) string {
	line := strings.Join(strings.FieldsFunc(s.Text, func(r rune) bool { return r == '\n' || r == '\r' }), " ")
	if mark := s.mark(); mark != "" {
		return joinFilled([]string{line, "[" + oneLine(mark) + "]"}, " ")
	}
	return line
}

// origin is the hover text of a value.
func (d *document) origin(v answer.Number) string {
	const maxSQL = 600
	var place string
	switch {
	case !v.Traced:
		return "No query result gives this number here."
	case v.Query == "":
		return ""
	case v.Ambiguous:
		place = "Several cells hold " + brief(v.Value) + ", such as one in " + v.Query
	case strings.ContainsAny(v.Formula, "(+*/") || strings.Contains(v.Formula, " - "):
		place = brief(v.Formula) + ": " + brief(v.Value)
	case v.Row == 0:
		place = "The number of rows in " + v.Query
	default:
		place = fmt.Sprintf("%s, row %d, column %s: %s", v.Query, v.Row, brief(v.Column), brief(v.Value))
	}
	if q := d.query(v.Query); q != nil {
		return place + "\n" + Ellipsis(q.SQL, maxSQL)
	}
	return place
}

func (d *document) query(id string) *answer.Query {
	if i := slices.IndexFunc(d.queries, func(q answer.Query) bool { return q.ID == id }); i >= 0 {
		return &d.queries[i]
	}
	return nil
}

// target returns the HTML id that a value links to, or "".
func (d *document) target(m answer.Mention) string {
	if q := d.query(m.Query); q != nil && q.Anchor != "" && q.Result != nil {
		return targetOf(*q, m)
	}
	return ""
}

// targetOf is the id of a value's cell, or of its query if it has no cell among those shown.
func targetOf(q answer.Query, m answer.Mention) string {
	if column := columnOf(q, m); m.Row > 0 && m.Row <= len(q.Result.Cells) && column >= 0 && column < maxColumns {
		// The column's name keeps the id the same however many columns are shown.
		return fmt.Sprintf("%s-%d-%s", q.Anchor, m.Row, strings.TrimPrefix(answer.Anchor(m.Column, fmt.Sprint(m.Position)), "scaup-")[:4])
	}
	return q.Anchor
}

func columnOf(q answer.Query, m answer.Mention) int {
	if m.Position > 0 {
		return m.Position - 1
	}
	return slices.IndexFunc(q.Result.Columns, func(c table.Column) bool { return c.Name == m.Column })
}

// target gives the attributes of an element that a link leads to. A browser opens the fold around it and moves the focus there.
// An untrusted notebook drops the id but keeps the class, by which the JupyterLab extension finds it.
func target(id string) string { return ` id="` + id + `" class="` + id + `" tabindex="-1"` }

// MarkedTitle is one line of plain text with a short mark for each doubt, as the title of a chart has room for.
func MarkedTitle(p answer.Prose) string {
	var b strings.Builder
	end := 0
	for _, s := range slotsOf(p) {
		kind, _, _ := strings.Cut(s.mark(), ":")
		if b.WriteString(p.Text[end:s.Start] + s.Text); kind != "" {
			b.WriteString(" [" + kind + "]")
		}
		end = s.End()
	}
	return b.String() + p.Text[end:]
}
