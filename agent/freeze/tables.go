package freeze

import (
	"slices"
	"strconv"
	"strings"

	"scaup/agent/claims"
	"scaup/internal/data/report"
	"scaup/internal/data/report/formula"
	"scaup/internal/table"
	"scaup/internal/table/cellfmt"
	"scaup/internal/text/lazy"
)

var listMarker = lazy.Regexp(`^\s*(?:[-+*]|\d+[.)])\s+`)

// listing is the rows of a Markdown table, or the items of a list, that each show one row of a result.
type listing struct {
	text
	*query
	lines []*claims.Passage
	// rows holds the result's row for each line, from 0.
	rows []int
}

// field is one cell of a line: its placeholders with the text between them, less any emphasis.
type field struct {
	texts []string
	parts []formula.Placeholder
	bold  bool
}

func (c field) isBlank() bool {
	return len(c.parts) == 0 && slices.Contains([]string{"", "-", "–", "—", "n/a", "null"}, strings.ToLower(c.texts[0]))
}

// siblings returns the leading passages that are rows of one table, or whole items of one list.
func siblings(t text, passages []*claims.Passage) []*claims.Passage {
	for i, p := range passages {
		isItem := p.Layout == claims.Sentence && !p.Continues && listMarker().MatchString(t.Markdown[p.Start:p.End]) && (i+1 == len(passages) || !passages[i+1].Continues)
		if p.Layout != passages[0].Layout || p.Layout != claims.TableRow && !isItem {
			return passages[:i]
		}
	}
	return passages
}

// startsGroup reports whether a passage is the first row of its table or the first item of its list.
func startsGroup(t text, p *claims.Passage) bool {
	i := slices.Index(t.Passages, p)
	return i == 0 || len(siblings(t, t.Passages[i-1:])) < 2
}

// listingAt finds the result whose rows the leading passages show, one each.
func (f *freezer) listingAt(t text, passages []*claims.Passage) (l listing) {
	if !startsGroup(t, passages[0]) {
		return l
	}
	for _, v := range passages[0].Values {
		if q := f.query(v.Query); q != nil && v.Row > 0 && len(q.result.Table.Cells) > 1 {
			if found := rowsOf(t, q, siblings(t, passages)); len(found.lines) > len(l.lines) || len(found.lines) == len(l.lines) && !v.IsName && l.query != q && f.quotesOnlyNames(l) {
				l = found
			}
		}
	}
	return l
}

func (f *freezer) quotesOnlyNames(l listing) bool {
	return len(l.lines) > 0 && !slices.ContainsFunc(l.lines[0].Values, func(v claims.Value) bool { return !v.IsName && v.Query == l.ID })
}

func rowsOf(t text, q *query, passages []*claims.Passage) listing {
	l := listing{text: t, query: q}
	for _, p := range passages {
		i := slices.IndexFunc(p.Values, func(v claims.Value) bool { return v.Expr.IsRef() && v.Expr.Name == q.ID })
		if i < 0 || slices.Contains(l.rows, p.Values[i].Expr.Row-1) {
			break
		}
		l.lines, l.rows = append(l.lines, p), append(l.rows, p.Values[i].Expr.Row-1)
	}
	return l
}

// each returns the reference that gives the listing's rows on any data: all of them, or the top few.
func (l listing) each() (formula.Ref, bool) {
	all := len(l.rows) == len(l.result.Table.Cells) && l.Excerpt.Whole
	ref := formula.Ref{Name: l.name, Each: true}
	if !all {
		ref.Row, ref.LastRow = 1, len(l.rows)
	}
	inOrder := slices.IsSorted(l.rows) && l.rows[len(l.rows)-1] == len(l.rows)-1
	if inOrder && (all && l.Excerpt.Ordered || l.result.SortedBy >= 0 || l.lines[0].Values[0].Cited && len(l.rows) > maxBaselineRows) {
		return ref, true
	}
	for _, v := range l.lines[0].Values {
		for _, descending := range []bool{true, false} {
			if !v.Expr.IsRef() || v.Expr.Name != l.ID || v.IsName || !all && len(l.rows) < 3 {
				continue
			}
			o := order{v.Expr.Position - 1, descending}
			ranked := formula.Ranked(l.result.Table, o.column, descending)
			if name := l.sortedAs(o); name != "" && len(ranked) >= len(l.rows) && slices.Equal(ranked[:len(l.rows)], l.rows) {
				ref.Name = name
				return ref, true
			}
		}
	}
	return ref, all && !l.numbered()
}

// numbered reports whether the lines give ranks.
func (l listing) numbered() bool { return isNumbered(l.text, l.lines[0]) }

func isNumbered(t text, p *claims.Passage) bool {
	line := strings.TrimLeft(t.Markdown[p.Start:p.End], "| *")
	first, _, _ := strings.Cut(line, " ")
	_, err := strconv.Atoi(strings.Trim(first, "*.)#"))
	return err == nil && (len(p.Values) == 0 || p.Values[0].Start >= p.End-len(line)+len(first))
}

// writeRepeated writes a table or a list as one line that repeats for each row, so that it shows whichever rows
// the data has. It returns how many passages that line stands for, which is 0 unless they all have the same form.
func (f *freezer) writeRepeated(w *report.Writer, t text, passages []*claims.Passage) int {
	l := f.listingAt(t, passages)
	if len(l.lines) < 2 {
		return 0
	}
	each, ok := l.each()
	if !ok {
		return 0
	}
	var columns [][]field
	for i, p := range l.lines {
		fields, ok := f.fields(l, i, each)
		if !ok || i > 0 && len(fields) != len(columns) || p.Layout != claims.TableRow && !p.Understood {
			return 0
		}
		if i == 0 {
			columns = make([][]field, len(fields))
		}
		for j, c := range fields {
			columns[j] = append(columns[j], c)
		}
	}
	merged := make([]field, len(columns))
	for j, column := range columns {
		if merged[j], ok = merge(column); !ok {
			if merged[j], ok = l.labelsOrRanks(column, each, j); !ok {
				return 0
			}
		}
	}
	f.writeFields(w, l, merged)
	f.repeated = append(f.repeated, l.lines...)
	return len(l.lines)
}

func (f *freezer) writeFields(w *report.Writer, l listing, fields []field) {
	first := l.lines[0]
	isRow := first.Layout == claims.TableRow
	if !isRow {
		w.Markdown(listMarker().FindString(l.Markdown[first.Start:first.End]))
	}
	for _, c := range fields {
		bold := map[bool]string{true: "**"}[c.bold]
		w.Markdown(map[bool]string{true: "| "}[isRow] + bold)
		for i, p := range c.parts {
			w.Markdown(c.texts[i])
			w.Value(p)
			for _, ref := range p.Refs() {
				f.use(ref)
			}
		}
		w.Markdown(c.texts[len(c.parts)] + bold + map[bool]string{true: " "}[isRow])
	}
	w.Markdown(map[bool]string{true: "|"}[isRow])
}

// fields cuts a line into its cells, with its own row as [*]. It reports false if the line says more than its values.
func (f *freezer) fields(l listing, line int, each formula.Ref) ([]field, bool) {
	p := l.lines[line]
	b := &binding{freezer: f, each: each, eachOf: l.query, eachRow: l.rows[line]}
	if len(p.Doubts) > 0 || slices.ContainsFunc(p.Conditions, func(c formula.Expr) bool { return c.Op != "=" && c.Op != "~" }) {
		return nil, false
	}
	from := p.Start
	if p.Layout != claims.TableRow {
		from += len(listMarker().FindString(l.Markdown[p.Start:p.End]))
	}
	fields := []field{{texts: []string{""}}}
	add := func(markdown string) {
		cells := []string{markdown}
		if p.Layout == claims.TableRow {
			cells = strings.Split(markdown, "|")
		}
		last := &fields[len(fields)-1]
		last.texts[len(last.texts)-1] += cells[0]
		for _, text := range cells[1:] {
			fields = append(fields, field{texts: []string{text}})
		}
	}
	for _, v := range p.Values {
		placeholder, live := l.inRow(b, v)
		if !live && !v.IsName {
			return nil, false
		}
		if live {
			add(l.Markdown[from:v.Start])
			last := &fields[len(fields)-1]
			last.parts, last.texts, from = append(last.parts, placeholder), append(last.texts, ""), v.End()-len(v.Unit)
		}
	}
	add(l.Markdown[from:p.End])
	if row := strings.TrimSpace(l.Markdown[p.Start:p.End]); p.Layout == claims.TableRow {
		// The pipes at either end are optional.
		if strings.HasSuffix(row, "|") {
			fields = fields[:len(fields)-1]
		}
		if strings.HasPrefix(row, "|") && len(fields) > 0 {
			fields = fields[1:]
		}
	}
	for i := range fields {
		fields[i].trim()
	}
	return fields, true
}

// inRow returns the placeholder for a value of a repeated line, where even the row's own name is computed.
func (l listing) inRow(b *binding, v claims.Value) (p formula.Placeholder, live bool) {
	if !v.IsName || !v.Expr.IsRef() || formula.IsChoice(v.Format) {
		return b.placeholder(v)
	}
	own := slices.IndexFunc(l.result.Table.Cells[b.eachRow], func(c table.Cell) bool { return c.Text == v.Value })
	if v.Expr.Name == l.ID {
		own = v.Expr.Position - 1
	}
	if own < 0 || v.Expr.Name == l.ID && v.Expr.Row-1 != b.eachRow {
		return b.placeholder(v)
	}
	p = formula.Placeholder{Expr: formula.Expr{Ref: l.column(b.each, own)}, Format: v.Format}
	return p, v.Live
}

// trim takes off the spaces and the emphasis. A cell that alone is bold singles its row out, and that is a claim.
func (c *field) trim() {
	last := len(c.texts) - 1
	c.texts[0] = strings.TrimLeft(c.texts[0], " ")
	c.texts[last] = strings.TrimRight(c.texts[last], " ")
	c.bold = strings.HasPrefix(c.texts[0], "**") && strings.HasSuffix(c.texts[last], "**")
	for i, text := range c.texts {
		c.texts[i] = strings.ReplaceAll(text, "**", "")
	}
}

// merge returns the one form of a column's cells, in a format that suits them all.
func merge(column []field) (field, bool) {
	filled := slices.DeleteFunc(slices.Clone(column), field.isBlank)
	if len(filled) == 0 {
		return column[0], true
	}
	merged := filled[0]
	merged.parts = slices.Clone(merged.parts)
	for _, c := range filled[1:] {
		if !slices.Equal(c.texts, merged.texts) {
			return merged, false
		}
		merged.bold = merged.bold && c.bold
		for i, p := range c.parts {
			format, ok := mergeFormats(merged.parts[i].Format, p.Format)
			if merged.parts[i].Format = format; !ok || p.Expr.String() != merged.parts[i].Expr.String() {
				return merged, false
			}
		}
	}
	// Words that stand in every row, such as "growing", are a claim about each.
	return merged, len(merged.parts) > 0
}

func mergeFormats(a, b string) (string, bool) {
	x, okX := cellfmt.ParseNumber(a)
	y, okY := cellfmt.ParseNumber(b)
	switch {
	case a == b:
		return a, true
	case a == "" || b == "":
		return a + b, true
	case !okX || !okY:
		// May is both the long and the short name of its month.
		return strings.ReplaceAll(a, "%B", "%b"), strings.ReplaceAll(a, "%B", "%b") == strings.ReplaceAll(b, "%B", "%b")
	}
	if x.Sign == "" || y.Sign == "+" {
		x.Sign = y.Sign
	}
	x.Group, x.Places = max(x.Group, y.Group), max(x.Places, y.Places)
	if x.Point == "" || x.Places == y.Places && y.Point == "," {
		x.Point = y.Point
	}
	if x.Group == x.Point {
		x.Group = ""
	}
	return x.String(), x.Shift == y.Shift && x.Percent == y.Percent && x.Currency == y.Currency && x.Negate == y.Negate
}

// labelsOrRanks takes a column of 1, 2, 3 for the rows' places, and a leading column of other words for their names.
func (l listing) labelsOrRanks(column []field, each formula.Ref, place int) (field, bool) {
	merged := field{texts: []string{"", ""}, bold: !slices.ContainsFunc(column, func(c field) bool { return !c.bold })}
	ranks := true
	wordings := make([]string, len(column))
	for i, c := range column {
		if len(c.parts) > 1 || len(c.parts) == 1 && c.texts[0]+c.texts[1] != "" {
			return merged, false
		}
		wordings[i], ranks = c.texts[0], ranks && c.texts[0] == strconv.Itoa(i+1)
	}
	if ranks {
		merged.parts = []formula.Placeholder{{Expr: formula.Call(formula.RowNumber, formula.Expr{Ref: l.column(each, 0)})}}
		return merged, true
	}
	if len(l.result.Key) != 1 || place > map[bool]int{true: 1}[l.numbered()] || l.lines[0].Layout != claims.TableRow {
		return merged, false
	}
	key := l.result.Key[0]
	merged.parts = []formula.Placeholder{{Expr: formula.Expr{Ref: l.column(each, key)}, Format: formula.Worded}}
	for i, c := range column {
		label := l.result.Table.Cells[l.rows[i]][key]
		if len(c.parts) == 1 {
			wordings[i], _ = formula.Value{Cell: label}.Format(c.parts[0].Format) // It was found in this format.
		}
		if len(c.parts) == 1 && c.parts[0].Expr.String() != merged.parts[0].Expr.String() || wordings[i] != label.Text && !l.reword(key, label.Text, wordings[i]) {
			return merged, false
		}
	}
	return merged, true
}

// completeness returns the condition for the last line of a table or list that could not be made to repeat:
// if it shows every row of a result, then no row has been added.
func (f *freezer) completeness(t text, last *claims.Passage) []formula.Expr {
	end := slices.Index(t.Passages, last)
	start := end
	for start > 0 && len(siblings(t, t.Passages[start-1:])) > end-start+1 {
		start--
	}
	if start == end || len(siblings(t, t.Passages[start:])) > end-start+1 {
		return nil
	}
	var conditions []formula.Expr
	for _, q := range f.queries {
		rows := map[int]bool{}
		for _, p := range t.Passages[start : end+1] {
			for _, ref := range refsOf(p) {
				if ref.Name == q.ID && ref.Row > 0 && !slices.Contains(f.repeated, p) {
					rows[ref.Row] = true
				}
			}
		}
		if len(rows) > 1 && int64(len(rows)) == q.Rows {
			count := formula.Call(formula.Count, formula.Expr{Ref: formula.Ref{Name: q.name}})
			conditions = append(conditions, formula.Call("=", count, formula.Number(float64(q.Rows))))
		}
	}
	return conditions
}

// isRanked reports whether a line that does not repeat gives its row a number.
func (f *freezer) isRanked(t text, p *claims.Passage) bool {
	// A numbered list of remarks ranks nothing, and names its rows further in.
	opensWithName := p.Layout == claims.TableRow || len(p.Values) > 0 && p.Values[0].Start <= p.Start+len("10. **")
	return isNumbered(t, p) && opensWithName && !p.Continues && slices.ContainsFunc(p.Values, func(v claims.Value) bool {
		return v.Row > 0 && len(f.query(v.Query).result.Table.Cells) > 1
	})
}
