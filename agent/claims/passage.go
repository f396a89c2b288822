package claims

import (
	"slices"
	"strings"

	"scaup/internal/answer"
	"scaup/internal/data/report/formula"
	"scaup/internal/text/lazy"
)

// Layout is what a passage is in its Markdown.
type Layout int

// The layouts.
const (
	Sentence Layout = iota
	Heading
	TableHeader
	TableRow
	Code
)

// Passage is a sentence, a heading or a row of a table, with what it claims.
type Passage struct {
	// Start and End take in the markup, and the marker of a list item.
	Start, End int
	Layout     Layout
	// Continues is set for a sentence that follows another in its paragraph or list item.
	Continues bool
	// Values are its figures and names that come from results, or should, in order.
	Values []Value
	// Conditions hold now, and must hold for the passage to stay true. They refer to cells by place.
	Conditions []formula.Expr
	// Understood is set if Values and Conditions are all that it says about data.
	Understood bool
	// RestsOn lists the results that it may otherwise depend on. It is nil if that may be any of them.
	RestsOn []*Result
	Doubts  []answer.Warning

	// checked counts the conditions that the words state, as opposed to those that they imply.
	checked int
	// unresolved is set if it makes a claim that could not be tied to cells.
	unresolved bool
	header     *Passage
	before     *Passage
	words      []word
	// clauses holds the offset at which each starts. In a table, those are its cells.
	clauses []int
	names   []*name
	claims  []*claim
}

// Value is a figure or a name in a passage.
type Value struct {
	answer.Number
	// Expr gives the value, and refers to cells by place. It is empty if no result does.
	Expr formula.Expr
	// IsName is set for a label or a date, and Live if Format writes the value exactly as the text has it.
	IsName, Live bool
}

type word struct {
	start, end int
	// text is in lower case.
	text   string
	clause int
	// used is set once a name, a unit or a condition accounts for the word.
	used bool
}

var (
	clauseBreak = lazy.Regexp(`[,;:()—|]|\s[–-]\s|→|[.!?]\s|(?i:\b(?:and|but|while|whereas|versus|vs|against|compared|then|from|than|though|although)\b)`)
	listGap     = lazy.Regexp(`^\s*(?:%|\pL+)?\s*(?:,|,?\s*(?:and|or|&)|[–-]|to|through)\s*(?:the\s+)?$`)
	nameGap     = lazy.Regexp(`^\s*(?:,|,?\s*(?:and|or|&)|[–-]|to|through)\s*(?:the\s+)?$`)
	valueGap    = lazy.Regexp(`^\s*(?:[:(—–-]|,\s*(?:at|with)?)\s*(?:\p{Sc}\s*)?$`)
	ownerGap    = lazy.Regexp(`^\s*\pL*\s*\(\s*$`)
)

// span is where a name or a figure stands.
type span struct {
	start, end int
	isName     bool
}

// split finds the passage's clauses and words. Names or figures in a list stay in one clause,
// and so does a name with the figure that is set beside it.
func (p *Passage) split(wording string, spans []span) {
	slices.SortFunc(spans, func(a, b span) int { return a.start - b.start })
	joined := slices.Clone(spans)
	for i := 1; i < len(spans); i++ {
		a, b := spans[i-1], spans[i]
		gap := wording[min(a.end, b.start):b.start]
		if a.isName && b.isName && nameGap().MatchString(gap) || !a.isName && !b.isName && listGap().MatchString(gap) ||
			a.isName && !b.isName && valueGap().MatchString(gap) || !a.isName && b.isName && ownerGap().MatchString(gap) {
			joined = append(joined, span{start: a.end, end: b.start})
		}
	}
	p.clauses = []int{p.Start}
	for _, at := range clauseBreak().FindAllStringIndex(wording[p.Start:p.End], -1) {
		start := p.Start + at[0]
		if !slices.ContainsFunc(joined, func(s span) bool { return s.start <= start && start < s.end }) {
			p.clauses = append(p.clauses, start)
		}
	}
	for _, at := range words().FindAllStringIndex(wording[p.Start:p.End], -1) {
		w := word{start: p.Start + at[0], end: p.Start + at[1]}
		w.text, w.clause = strings.ToLower(wording[w.start:w.end]), p.clauseAt(w.start)
		w.used = slices.ContainsFunc(spans, func(s span) bool { return s.start <= w.start && w.start < s.end })
		p.words = append(p.words, w)
	}
}

func (p *Passage) clauseAt(offset int) int {
	i, exact := slices.BinarySearch(p.clauses, offset)
	if exact {
		return i
	}
	return i - 1
}

// wordAt returns the index of the first word that starts at or after an offset.
func (p *Passage) wordAt(offset int) int {
	i, _ := slices.BinarySearchFunc(p.words, offset, func(w word, offset int) int { return w.start - offset })
	return i
}

// word returns the text of a word, or "" past either end.
func (p *Passage) word(i int) string {
	if i < 0 || i >= len(p.words) {
		return ""
	}
	return p.words[i].text
}

// anyClause stands for the whole passage where a clause is asked for.
const anyClause = -1

// says reports whether a clause, or the whole passage, has a word of the set outside its names.
func (p *Passage) says(clause int, set wordSet) bool {
	return slices.ContainsFunc(p.words, func(w word) bool {
		return (clause < 0 || w.clause == clause) && set.has(w.text) && !p.inName(w.start)
	})
}

func (p *Passage) inName(offset int) bool {
	return slices.ContainsFunc(p.names, func(n *name) bool { return n.start <= offset && offset < n.end })
}

// stems returns those of a clause's words, or of all.
func (p *Passage) stems(clause int) []string {
	var stems []string
	for _, w := range p.words {
		if clause < 0 || w.clause == clause {
			stems = append(stems, stem(w.text))
		}
	}
	return stems
}

// CellAt returns which cell of a table's row an offset is in, from 0.
func (p *Passage) CellAt(text string, offset int) int {
	return strings.Count(strings.TrimPrefix(strings.TrimLeft(text[p.Start:offset], " "), "|"), "|")
}

// cellSpan returns the bounds of a cell of a table's row.
func (p *Passage) cellSpan(wording string, cell int) (start, end int) {
	start = p.Start
	if rest, ok := strings.CutPrefix(strings.TrimLeft(wording[p.Start:p.End], " "), "|"); ok {
		start = p.End - len(rest)
	}
	for ; ; cell-- {
		length := strings.IndexByte(wording[start:p.End], '|')
		switch {
		case length < 0 && cell > 0:
			return p.End, p.End
		case length < 0:
			return start, p.End
		case cell == 0:
			return start, start + length
		}
		start += length + 1
	}
}

func (p *Passage) require(condition formula.Expr) {
	if !slices.ContainsFunc(p.Conditions, func(c formula.Expr) bool { return c.String() == condition.String() }) {
		p.Conditions = append(p.Conditions, condition)
	}
}

func (p *Passage) doubt(kind string, r *Result, start, end int, text string) {
	w := answer.Warning{Kind: kind, Text: text, Start: start, End: end}
	if r != nil {
		w.Query = r.ID
	}
	if !slices.ContainsFunc(p.Doubts, func(d answer.Warning) bool { return d.End == end || d.Text == text && kind != answer.Untraced }) {
		p.Doubts = append(p.Doubts, w)
	}
}
