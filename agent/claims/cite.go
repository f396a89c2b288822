package claims

import (
	"fmt"
	"slices"
	"strings"

	"scaup/display"
	"scaup/internal/answer"
	"scaup/internal/data/report/formula"
	"scaup/internal/table"
	"scaup/internal/text/lazy"
)

// HowToCite is the system prompt's paragraph on citations.
const HowToCite = `Cite values instead of typing them, and the notebook fills them in. ` +
	`{{q1[region="North"].total}} is the cell of result q1 in the row whose region is North, {{q2.total}} a cell of a one-row result, ` +
	`{{q1[1].region}} the first row's label, and {{q1}} a whole result as a table. ` +
	`Arithmetic works: {{q1[region="North"].total / sum(q1.total):.1%}}. ` +
	`A format follows a colon: ,.0f or $,.2f or .1% (which multiplies by 100) or %B %Y.`

const (
	// maxCitedRows and maxCitedColumns bound a result that is cited as a table.
	maxCitedRows    = 50
	maxCitedColumns = 20
	// unknownValue stands where a citation names no cell.
	unknownValue = "?"
)

// citation is a value that the kernel wrote for the model.
type citation struct {
	answer.Mention
	// expr refers to cells by place. It is empty if the citation failed, and problem then says why.
	expr    formula.Expr
	problem string
	isName  bool
}

var (
	// Braces around anything else, such as a template in a code sample, stay text.
	citationStart = lazy.Regexp(`^\s*(?:(?:abs|sum|avg|min|max|count)\(|[-(\d.*\s])*(?i:q\d)|^\s*while `)
	afterFall     = lazy.Regexp(`(?i)\b(?:` + strings.ReplaceAll(string(falls), " ", "|") + `)\s+(?:by\s+|of\s+)?(?:about\s+|roughly\s+)?[*$€£]*$`)
	beforeLess    = lazy.Regexp(`(?i)^[*%]*\s*(?:\pL+\s+){0,2}(?:lower|less|fewer|below|drop|decline|decrease)\b`)
	unfinished    = lazy.Regexp(`\{(?:\{[^}\n]*\}?)?$`)
)

func (all results) scope() *formula.Scope {
	return &formula.Scope{
		Table: func(id string) (*table.Table, error) {
			if r := all.find(id); r != nil {
				return r.Table, nil
			}
			return nil, fmt.Errorf("there is no result %.20s", id)
		},
		Variable: func(name string) (table.Cell, error) {
			return table.Cell{}, fmt.Errorf("%.20s is not one value. Name a column, as in q1.total", name)
		},
	}
}

// citer writes the values of a text's citations.
type citer struct {
	results
	scope *formula.Scope
	// formatOf gives the format that the user has set for a column, or "".
	formatOf   func(table.Column) string
	out        strings.Builder
	citations  []*citation
	conditions []answer.Condition
}

func fillIn(text string, all results, formatOf func(table.Column) string) *citer {
	c := &citer{results: all, scope: all.scope(), formatOf: formatOf}
	c.scope.Lenient = true
	for {
		lead, rest, found := strings.Cut(text, "{{")
		if c.out.WriteString(lead); !found {
			return c
		}
		if !citationStart().MatchString(rest) || len(c.citations) > maxFigures {
			c.out.WriteString("{{")
			text = rest
			continue
		}
		text = c.cite(rest)
	}
}

// cite writes the citation that text starts with, and returns what follows it.
func (c *citer) cite(text string) string {
	p, rest, err := formula.Parse(text)
	if err != nil {
		line, _, _ := strings.Cut(text, "\n")
		length := len(line)
		if end := strings.Index(line, "}}"); end >= 0 {
			length = end + len("}}")
		}
		c.fail(strings.TrimSuffix(line[:length], "}}"), err)
		return text[length:]
	}
	if r := c.find(p.Name); r != nil && p.IsRef() && !p.IsCell() {
		c.table(r)
		return rest
	}
	for _, condition := range p.While {
		c.conditions = append(c.conditions, answer.Condition{At: len(strings.TrimRight(c.out.String(), " ")), Formula: condition.String()})
	}
	if len(p.While) > 0 {
		return strings.TrimLeft(rest, " ")
	}
	if err := c.value(p, rest); err != nil {
		c.fail(p.String(), err)
	}
	return rest
}

func (c *citer) fail(source string, err error) {
	problem, _, _ := strings.Cut(err.Error(), ". A value looks like")
	problem, _, _ = strings.Cut(problem, ", and one is needed")
	c.add(&citation{Mention: answer.Mention{Text: unknownValue, Formula: source}, problem: "This value cannot be filled in: " + problem})
}

func (c *citer) add(cited *citation) {
	cited.Start, cited.Cited = c.out.Len(), true
	c.out.WriteString(cited.Text)
	c.citations = append(c.citations, cited)
}

func (c *citer) value(p *formula.Placeholder, rest string) error {
	expr, err := c.resolve(p.Expr, c.scope)
	if err != nil {
		return err
	}
	v, err := c.scope.Eval(expr)
	if err != nil {
		return err
	}
	at := c.cellOf(expr)
	cited := &citation{Mention: c.mention(expr, v), expr: expr}
	cited.isName = formula.IsChoice(p.Format) || formula.ReadableFormat(v.Text) == "" || at.Result != nil && at.columnInfo().Label
	cited.Formula, cited.Format = p.Expr.String(), p.Format
	if p.Format == "" {
		cited.Format = c.defaultFormat(cited, v)
	}
	// "Fell {{change}}" must not read "fell -8.8".
	if saysFall := afterFall().MatchString(before(c.out.String(), c.out.Len())) || beforeLess().MatchString(after(rest, 0)); saysFall &&
		v.Float() < 0 && !cited.isName && !strings.HasPrefix(cited.Format, "+") {
		cited.expr = formula.Call(formula.Abs, expr)
		if v, err = c.scope.Eval(cited.expr); err != nil {
			return err
		}
	}
	if cited.Text, err = v.Format(cited.Format); err != nil {
		return err
	}
	if strings.TrimSpace(cited.Text) != "" {
		c.add(cited)
	}
	return nil
}

func (c *citer) defaultFormat(cited *citation, v formula.Value) string {
	if c.formatOf != nil && cited.expr.IsRef() {
		if format := c.formatOf(v.Column); format != "" {
			if _, err := v.Format(format); err == nil {
				return format
			}
		}
	}
	switch {
	case !cited.isName:
		return formula.ReadableFormat(v.Text)
	case midnight().MatchString(v.Text):
		return "%Y-%m-%d"
	default:
		return ""
	}
}

// resolve rewrites each reference by the place of its cell.
func (all results) resolve(e formula.Expr, scope *formula.Scope) (_ formula.Expr, err error) {
	resolved := e.Map(func(r formula.Ref, whole bool) formula.Ref {
		if found := all.find(r.Name); found != nil {
			r.Name = found.ID
		}
		if whole || !r.IsCell() || err != nil {
			return r
		}
		if t, _ := scope.Table(r.Name); t != nil && len(t.Cells) > 1 && r.Row == 0 && len(r.Where) == 0 && !all.find(r.Name).Excerpt.Ordered {
			err = fmt.Errorf("%s has several rows. Name one, as in %[1]s[%s=…]", r.Name, t.Columns[0].Name)
			return r
		}
		r, _, err = scope.Resolve(r)
		return r
	})
	return resolved, err
}

// mention says where a value came from.
func (all results) mention(e formula.Expr, v formula.Value) answer.Mention {
	m := answer.Mention{Query: v.From.Name, Row: v.From.Row, Column: v.Column.Name, Value: v.String()}
	if r := all.find(m.Query); r != nil && v.From.Position > 0 && !r.Nameable(v.From.Position-1) {
		m.Position = v.From.Position
	}
	if !e.IsRef() && e.Op != formula.Count {
		m.Formula = all.byName(e).String()
	}
	return m
}

// byName writes references as a person would: by the key of the row and the name of the column.
func (all results) byName(e formula.Expr) formula.Expr {
	return e.Map(func(ref formula.Ref, whole bool) formula.Ref {
		r := all.find(ref.Name)
		if r == nil || ref.Position == 0 {
			return ref
		}
		if r.Nameable(ref.Position - 1) {
			ref.Column, ref.Position = r.Columns[ref.Position-1].Name, 0
		}
		if !whole && (r.Key != nil || len(r.Table.Cells) == 1) {
			ref.Where, ref.Row = r.KeyOf(ref.Row-1), 0
		}
		return ref
	})
}

// KeyOf returns the filters that find a row, from 0, by its key.
func (r *Result) KeyOf(row int) []formula.Filter {
	var key []formula.Filter
	for _, j := range r.Key {
		key = append(key, formula.Filter{Column: r.Columns[j].Name, Text: r.Table.Cells[row][j].TextOrNull()})
	}
	return key
}

// table writes a result as a Markdown table whose every cell is cited.
func (c *citer) table(r *Result) {
	columns := r.Columns[:min(len(r.Columns), maxCitedColumns)]
	if written := c.out.String(); written != "" && !strings.HasSuffix(written, "\n\n") {
		c.out.WriteString("\n\n")
	}
	rule := "|"
	formats := make([]string, len(columns))
	for j, column := range columns {
		c.out.WriteString("| " + display.EscapeMarkdown(strings.Join(strings.Fields(strings.ReplaceAll(column.Name, "_", " ")), " ")) + " ")
		if formats[j] = c.columnFormat(r, j); column.Numeric() && !column.Label {
			rule += "--:|"
		} else {
			rule += "---|"
		}
	}
	c.out.WriteString("|\n" + rule + "\n")
	rows := min(len(r.Table.Cells), maxCitedRows)
	for i := range rows {
		for j := range columns {
			c.out.WriteString("| ")
			at := cell{r, i, j}.expr()
			if r.Table.Cells[i][j].Null || c.value(&formula.Placeholder{Expr: c.byName(at), Format: formats[j]}, "") != nil {
				c.out.WriteString("–")
			}
			c.out.WriteString(" ")
		}
		c.out.WriteString("|\n")
	}
	if int64(rows) < r.Rows || len(columns) < len(r.Columns) {
		c.out.WriteString("\n" + CutTableNote + "\n")
	}
	c.out.WriteString("\n")
}

// CutTableNote follows a cited table that is too large to show whole.
const CutTableNote = "The table shows only the start of its result."

// columnFormat gives every number of a column the same decimals.
func (c *citer) columnFormat(r *Result, column int) string {
	if !r.Columns[column].Numeric() || r.Columns[column].Label || c.formatOf != nil && c.formatOf(r.Columns[column].Column) != "" {
		return ""
	}
	formats := []string{",.0f"}
	for _, row := range r.Table.Cells {
		if text := row[column].Text; r.Columns[column].largest < 1 || !strings.HasPrefix(strings.TrimPrefix(text, "-"), "0.") {
			formats = append(formats, formula.ReadableFormat(text))
		} else {
			formats = append(formats, formula.ReadableFormat("1"+strings.TrimPrefix(text, "-")))
		}
	}
	return slices.Max(formats)
}

// checkConditions tests the conditions that the model attached to a passage.
func (t *reader) checkConditions(p *Passage) {
	for _, c := range t.conditions {
		placeholder, _, err := formula.Parse("while " + c.Formula + "}}")
		if c.At <= p.Start || c.At > p.End || err != nil || placeholder.While[0].Op == formula.Unchanged {
			continue
		}
		t.scope.Lenient = true
		condition, err := t.results.resolve(placeholder.While[0], t.scope)
		if t.scope.Lenient = false; err != nil {
			p.doubt("condition", nil, p.Start, p.End, err.Error())
		} else if facts := t.contradiction(condition); facts != "" {
			p.doubt("condition", nil, p.Start, p.End, facts)
		} else {
			p.require(condition)
		}
	}
}
