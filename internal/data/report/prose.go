package report

import (
	"context"
	"errors"
	"slices"
	"strings"

	"scaup/display"
	"scaup/internal/answer"
	"scaup/internal/data/report/formula"
	"scaup/internal/text/lazy"
)

const (
	// maxRepeats is how often a line with [*] is repeated, unless tables show more rows than that.
	maxRepeats = 200
	// noValue stands for a row that has gone, and for NULL in a repeated line.
	noValue = "–"
)

// lineMarkers matches what makes a line a list item, a heading, a quotation or a row of a table.
var lineMarkers = lazy.Regexp(`^\s*(?:(?:>|[-+*]\s|\d{1,9}[.)]\s|#{1,6}\s|\|)\s*)*`)

// proseBuilder notes where each value lies in the Markdown, so that it is shown as text whatever it holds.
type proseBuilder struct {
	text     []byte
	values   []answer.Number
	warnings []answer.Warning
}

func (b *proseBuilder) finish() answer.Prose {
	prose := answer.Prose{Text: string(b.text), Numbers: b.values, Warnings: b.warnings}
	*b = proseBuilder{}
	return prose
}

// line is one line of prose, and so one passage: a condition that fails marks all of it.
type line struct {
	number int
	pieces []piece
}

func (l line) repeats() (formula.Ref, bool) {
	for _, p := range l.pieces {
		if p.value == nil {
			continue
		}
		if each, found := p.value.Repeats(); found {
			return each, true
		}
	}
	return formula.Ref{}, false
}

// writeLine writes a line once, or once for each row that its [*] stands for. onTable is called where a whole table stands.
func (r *run) writeLine(ctx context.Context, b *proseBuilder, l line, onTable func(*query) error) error {
	each, repeats := l.repeats()
	if !repeats {
		return atLine(l.number, r.writePassage(ctx, b, l, onTable))
	}
	defer func() { r.scope.Row = 0 }()
	result, err := r.scope.Table(each.Name)
	if err != nil {
		return atLine(l.number, err)
	}
	first, last := max(each.Row, 1), int(result.Rows)
	if each.LastRow > 0 {
		last = min(last, each.LastRow)
	}
	shown := min(last, len(result.Cells), first-1+max(r.TableRows, maxRepeats))
	for r.scope.Row = first; r.scope.Row <= shown; r.scope.Row++ {
		if r.filled += len(l.pieces); r.filled > maxFilled {
			return atLine(l.number, errors.New("its repeated lines hold too many values. Show a query as {{name}}, or with fewer rows"))
		}
		if err := r.writePassage(ctx, b, l, nil); err != nil {
			return atLine(l.number, err)
		}
		if !strings.HasSuffix(l.pieces[len(l.pieces)-1].markdown, "\n") {
			b.text = append(b.text, '\n')
		}
	}
	if shown < last {
		b.text = append(b.text, lineMarkers().FindString(l.pieces[0].markdown)+"and "+display.Count(last-shown, "more row")+"\n"...)
	}
	return nil
}

func (r *run) writePassage(ctx context.Context, b *proseBuilder, l line, onTable func(*query) error) error {
	start, values := len(b.text), len(b.values)
	var reasons []string
	for _, p := range l.pieces {
		if err := ctx.Err(); err != nil {
			return err
		}
		b.text = append(b.text, p.markdown...)
		if q := r.tableOf(p.value); q != nil && onTable != nil {
			if err := onTable(q); err != nil {
				return err
			}
			start, values = 0, 0
		} else if p.value != nil {
			reason, err := r.writePlaceholder(ctx, b, p.value, values)
			if err != nil {
				return err
			}
			reasons = append(reasons, reason)
		}
	}
	if i := slices.IndexFunc(reasons, func(reason string) bool { return reason != "" }); i >= 0 {
		r.markOutdated(b, min(start, len(b.text)), values, reasons[i])
	}
	return nil
}

// writePlaceholder returns the reason for which the placeholder's passage is outdated, if it is.
func (r *run) writePlaceholder(ctx context.Context, b *proseBuilder, p *formula.Placeholder, firstValue int) (string, error) {
	if p.Doubt != "" {
		b.warnings = append(b.warnings, answer.Warning{Kind: "doubt", Text: p.Doubt, Start: len(b.text), End: len(b.text)})
		if len(b.text) == 0 {
			b.text = append(b.text, '\n')
			b.warnings[0].End++
		}
		return "", nil
	}
	if len(p.While) > 0 {
		if last := len(b.text) - 1; last >= 0 && b.text[last] == ' ' && !b.endsInMark() {
			b.text = b.text[:last]
		}
		return r.failed(p.While, b.values[firstValue:])
	}
	n, v, err := r.fill(ctx, p)
	var reason string
	gone, isGone := errors.AsType[*formula.NoRowError](err)
	switch {
	case isGone && r.baseline != nil:
		n, reason = answer.Number{Mention: answer.Mention{Text: noValue}, Traced: true}, gone.Problem
	case err != nil:
		return "", err
	case v.Null && r.scope.Row > 0:
		n.Text = noValue
	case v.Null && r.baseline != nil:
		n.Text, reason = noValue, r.scope.Describe(p.Expr)+" has no value"
	}
	n.Start = len(b.text)
	b.text, b.values = append(b.text, n.Text...), append(b.values, n)
	return reason, nil
}

func (b *proseBuilder) endsInMark() bool {
	return len(b.values) > 0 && b.values[len(b.values)-1].End() == len(b.text) || len(b.warnings) > 0 && b.warnings[len(b.warnings)-1].End == len(b.text)
}

// failed returns the facts against the first condition that does not hold, or "".
func (r *run) failed(conditions []formula.Expr, quoted []answer.Number) (string, error) {
	for _, condition := range conditions {
		check := r.scope.Check
		if condition.Op == formula.Unchanged {
			check = func(e formula.Expr) (string, error) { return r.changes(e, quoted) }
		}
		facts, err := check(condition)
		if gone, isGone := errors.AsType[*formula.NoRowError](err); isGone {
			return gone.Problem, nil
		}
		if facts != "" || err != nil {
			return facts, err
		}
	}
	return "", nil
}

// markOutdated marks the passage that has just been written, which starts at an offset and with that value.
func (r *run) markOutdated(b *proseBuilder, start, firstValue int, reason string) {
	written := string(b.text[start:])
	markers := lineMarkers().FindString(written)
	from, end := start+len(markers), start+len(strings.TrimRight(written, " |\\\r\n"))
	values := slices.Clone(b.values[firstValue:])
	if len(values) > 0 {
		from, end = min(from, values[0].Start), max(end, values[len(values)-1].End())
	}
	if end <= from {
		return
	}
	text := slices.Clone(b.text[from:end])
	for i, c := range text {
		inValue := slices.ContainsFunc(values, func(v answer.Number) bool { return v.Start <= from+i && from+i < v.End() })
		if c == '|' && strings.Contains(markers, "|") && !inValue {
			text[i] = ' '
		}
	}
	passage := answer.Prose{Text: string(text)}
	for _, v := range values {
		v.Start -= from
		passage.Numbers = append(passage.Numbers, v)
	}
	for _, w := range b.warnings {
		if w.Start, w.End = w.Start-from, w.End-from; w.Start >= 0 {
			passage.Warnings = append(passage.Warnings, w)
		}
	}
	b.warnings = append(b.warnings, answer.Warning{Kind: answer.Outdated, Text: reason, Start: from, End: end})
	r.outdated = append(r.outdated, Outdated{Text: strings.Join(strings.Fields(display.PlainProse(passage)), " "), Reason: reason})
}

// prose fills in a block in which no table can stand.
func (r *run) prose(ctx context.Context, b block) (answer.Prose, error) {
	all, err := lines(b)
	if err != nil {
		return answer.Prose{}, err
	}
	var prose proseBuilder
	for _, l := range all {
		if err := r.writeLine(ctx, &prose, l, nil); err != nil {
			return answer.Prose{}, err
		}
	}
	return prose.finish(), nil
}

// quoted returns the queries whose values the prose holds.
func (r *run) quoted(prose answer.Prose) []answer.Query {
	r.shown = append(r.shown, prose)
	names := map[string]bool{}
	for _, n := range prose.Numbers {
		names[n.Query] = true
	}
	var queries []answer.Query
	for _, q := range r.queries {
		if names[q.name] {
			queries = append(queries, r.describe(q))
		}
	}
	return queries
}

// describe gives a query as an output shows it. Only a frozen report shows results that its values can link to.
func (r *run) describe(q *query) answer.Query {
	described := answer.Query{ID: q.name, SQL: q.sql, Rows: q.result.Rows}
	if r.baseline != nil {
		shown := *q.result
		shown.Cells, shown.Elapsed = shown.Cells[:min(len(shown.Cells), max(r.TableRows, maxRepeats))], 0
		described.Result, described.Anchor = &shown, answer.Anchor(r.anchor, q.name)
	}
	return described
}
