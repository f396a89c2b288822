package freeze

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"scaup/agent/claims"
	"scaup/display"
	"scaup/internal/data/report"
	"scaup/internal/data/report/formula"
)

// part is a placeholder and the stretch of the answer that it takes the place of.
type part struct {
	start, end int
	formula.Placeholder
}

// prose writes a text with placeholders for its values, a line for each passage, and the conditions of each at its end.
func (f *freezer) prose(t text) string {
	var w report.Writer
	done, afterTable := 0, false
	for rest := t.Passages; len(rest) > 0; {
		p := rest[0]
		gap := t.Markdown[done:p.Start]
		if p.Continues && startsLineSafely(t.Markdown[p.Start:]) && t.plot == nil {
			gap = "\n"
		}
		if afterTable && strings.HasPrefix(gap, "\n\n\n") {
			gap = "\n\n" + strings.TrimLeft(gap, "\n")
		}
		afterTable = p.Layout == claims.TableRow
		w.Markdown(gap)
		rows := f.writeRepeated(&w, t, rest)
		if rows == 0 {
			rows = 1
			f.writePassage(&w, t, p)
		}
		done, rest = rest[rows-1].End, rest[rows:]
	}
	w.Markdown(t.Markdown[done:])
	return strings.TrimRight(w.String(), " \n")
}

// startsLineSafely is false of a sentence that would open another block if it began a line.
func startsLineSafely(sentence string) bool {
	first, _ := utf8.DecodeRuneInString(strings.TrimLeft(sentence, `*"“($€£`))
	return unicode.IsLetter(first) || unicode.IsDigit(first)
}

func (f *freezer) writePassage(w *report.Writer, t text, p *claims.Passage) {
	b := &binding{freezer: f, follows: p.Layout != claims.TableRow && (p.Understood || f.namesLeadersExactly(p))}
	parts, conditions := b.parts(t, p)
	conditions = append(conditions, f.completeness(t, p)...)
	if !p.Understood || b.unkeyed && !f.isLeaderRow(p) || f.isRanked(t, p) {
		conditions = append(conditions, f.watch(p.RestsOn)...)
	}
	end := p.Start + len(strings.TrimRight(t.Markdown[p.Start:p.End], `\`))
	if p.Layout == claims.TableRow {
		end = p.Start + len(strings.TrimRight(t.Markdown[p.Start:p.End], "| "))
	}
	if len(parts) > 0 {
		end = max(end, parts[len(parts)-1].end)
	}
	if len(conditions) > 0 {
		parts = append(parts, part{end, end, formula.Placeholder{While: conditions}})
	}
	f.write(w, t.Markdown, p.Start, p.End, parts)
}

// namesLeadersExactly reports whether each leader's name in a passage can be computed as it stands.
func (f *freezer) namesLeadersExactly(p *claims.Passage) bool {
	return !slices.ContainsFunc(p.Values, func(v claims.Value) bool {
		_, followed := f.leaders[v.Value]
		return v.IsName && followed && !v.Live
	})
}

// isLeaderRow is true if a passage reads a result with no key only at places that its conditions test.
func (f *freezer) isLeaderRow(p *claims.Passage) bool {
	return !slices.ContainsFunc(p.Values, func(v claims.Value) bool { return v.IsName }) && slices.ContainsFunc(p.Conditions, claims.IsPlace)
}

// write copies a stretch of Markdown with its parts in place, on one line.
func (f *freezer) write(w *report.Writer, markdown string, from, to int, parts []part) {
	unwrap := strings.NewReplacer("\r\n", " ", "\n", " ")
	for _, p := range parts {
		if w.Markdown(unwrap.Replace(markdown[from:max(from, p.start)])); len(p.While) > 0 {
			w.Markdown(" ")
		}
		for _, e := range append([]formula.Expr{p.Expr}, p.While...) {
			for _, ref := range e.Refs() {
				f.use(ref)
			}
		}
		w.Value(p.Placeholder)
		from = max(from, p.end)
	}
	w.Markdown(unwrap.Replace(markdown[from:max(from, to)]))
}

// parts returns a passage's placeholders in order, and the conditions that its claims and its fixed names need.
func (b *binding) parts(t text, p *claims.Passage) (parts []part, conditions []formula.Expr) {
	for _, v := range p.Values {
		if placeholder, live := b.placeholder(v); live {
			parts = append(parts, part{v.Start, v.End() - len(v.Unit), placeholder})
		}
	}
	parts = append(parts, b.variableParts(t, p, parts)...)
	for _, d := range p.Doubts {
		if d.Kind != "untraced" {
			parts = append(parts, part{d.End, d.End, formula.Placeholder{Doubt: d.Text}})
		}
	}
	slices.SortStableFunc(parts, func(x, y part) int { return cmp.Compare(x.start, y.start) })
	// Words that no check understands were written about one name, whichever now has its place.
	for _, value := range slices.Sorted(maps.Keys(b.leaders)) {
		if !p.Understood && b.follows && slices.ContainsFunc(p.Values, func(v claims.Value) bool { return v.IsName && v.Value == value }) {
			conditions = append(conditions, formula.Call("=", formula.Expr{Ref: b.leaders[value].ref()}, formula.Text(value)))
		}
	}
	for _, condition := range slices.Concat(p.Conditions, b.fixedNames(p)) {
		settled := b.follows && slices.ContainsFunc(slices.Collect(maps.Values(b.leaders)), func(l leader) bool { return l.settled == condition.String() })
		if bound := b.bind(condition); !settled && !slices.ContainsFunc(conditions, func(c formula.Expr) bool { return c.String() == bound.String() }) {
			conditions = append(conditions, bound)
		}
	}
	return parts, conditions
}

// placeholder reports false for a value that stays as it is written.
func (b *binding) placeholder(v claims.Value) (p formula.Placeholder, live bool) {
	if !v.Traced {
		return formula.Placeholder{Untraced: v.Text}, true
	}
	p.Format = v.Format
	if !v.IsName || formula.IsChoice(v.Format) || !v.Expr.IsRef() {
		p.Expr = b.bind(v.Expr)
		return p, v.Live
	}
	q, column := b.query(v.Expr.Name), v.Expr.Position-1
	l, followed := b.leaders[v.Value]
	variable, isVariable := b.variables[v.Value]
	switch {
	case isVariable:
		p.Expr = formula.Expr{Ref: formula.Ref{Name: variable}}
		return p, v.Live
	case followed && b.follows:
		if p.Expr = (formula.Expr{Ref: l.ref()}); !v.Live {
			p.Format = formula.Worded
		}
		return p, true
	case !q.result.Columns[column].Label || b.isFact(q, column):
		p.Expr = b.bind(v.Expr)
		return p, v.Live
	default:
		return p, false
	}
}

// isFact reports whether a label tells something of its row, as a region's best day does, rather than which row it is.
func (b *binding) isFact(q *query, column int) bool {
	r := q.result
	if len(r.Table.Cells) == 1 {
		return !q.Excerpt.Limited && isDate(r.Table.Cells[0][column].Text)
	}
	return r.Key != nil && !slices.Contains(r.Key, column)
}

// fixedNames returns the conditions that keep a name which stays as written with the values that are read beside it.
func (b *binding) fixedNames(p *claims.Passage) []formula.Expr {
	if !p.Understood {
		return nil
	}
	read := map[string]bool{}
	for _, ref := range refsOf(p) {
		read[ref.Name] = true
	}
	var conditions []formula.Expr
	for _, other := range b.passages() {
		for _, v := range other.Values {
			if !v.IsName || !v.Expr.IsRef() || !read[v.Expr.Name] {
				continue
			}
			r := b.query(v.Expr.Name).result
			_, isVariable := b.variables[v.Value]
			if _, live := b.placeholder(v); !live && !isVariable && (len(r.Table.Cells) == 1 || other == p && !slices.Contains(r.Key, v.Expr.Position-1)) {
				conditions = append(conditions, formula.Call("=", v.Expr, formula.Text(v.Value)))
			}
		}
	}
	return conditions
}

// variableParts finds where a passage quotes a kept variable that no result holds.
func (b *binding) variableParts(t text, p *claims.Passage, taken []part) []part {
	if len(b.variables) == 0 {
		return nil
	}
	var parts []part
	wording := display.Wording(t.Markdown)
	for _, value := range slices.Sorted(maps.Keys(b.variables)) {
		for _, m := range claims.Occurrences(t.Markdown, wording, value) {
			overlaps := func(other part) bool { return m.Start < other.end && other.start < m.End() }
			if p.Start <= m.Start && m.End() <= p.End && !slices.ContainsFunc(slices.Concat(taken, parts), overlaps) {
				parts = append(parts, part{m.Start, m.End(), formula.Placeholder{Expr: formula.Expr{Ref: formula.Ref{Name: b.variables[value]}}, Format: m.Format}})
			}
		}
	}
	return parts
}
