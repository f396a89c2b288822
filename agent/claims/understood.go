package claims

import (
	"slices"
	"strings"

	"scaup/internal/data/report/formula"
	"scaup/internal/text/lazy"
)

var (
	// A passage that tells how the figures were made, or that speaks to the reader, is true on any data.
	aboutMethod = lazy.Regexp(`(?i)\b(?:means|defined|definition|exclud\w+|left out|omitted|counts? as|counted as|assum\w+|calculated|computed|measured|` +
		`let me know|would you like|I can|I (?:used|took|treated|read))\b|\?\s*$`)
	judgement = lazy.Regexp(`(?i)\b(?:so|because|which|only|all|no|none|every|most|few|many|but|still|that)\b`)
	openAsked = lazy.Regexp(`(?i)^\s*(?:why|is|are|was|were|do|does|did|has|have|can|should)\b`)
)

const signposts wordSet = "summary findings key notes note caveats caveat takeaways details detail overview results result breakdown " +
	"recommendation recommendations method what how why drove drives means stands next steps below full see chart shown list bottom line"

// decideUnderstood decides whether the values and conditions of a passage are all that it says about data.
func (t *reader) decideUnderstood(p *Passage) {
	// A condition that is false already would mark a report on the very data that it was written for.
	count := len(p.Conditions)
	p.Conditions = slices.DeleteFunc(p.Conditions, func(c formula.Expr) bool { return t.contradiction(c) != "" })
	p.unresolved = p.unresolved || len(p.Conditions) < count
	text := t.wording[p.Start:p.End]
	unknown := t.unknownClauses(p)
	quotes := len(p.Values) > 0 || len(p.Conditions) > 0 || slices.ContainsFunc(p.names, func(n *name) bool { return !n.constant && len(n.picks) > 0 })
	quantifies := slices.ContainsFunc(p.claims, func(f *claim) bool { return f.role < fromQuestionOrSQL || f.match != nil })
	switch {
	case p.Layout == TableHeader:
		p.Understood = true
	case p.Layout == Code:
		p.Understood = !quotes
	case !quantifies && !p.unresolved && aboutMethod().MatchString(text) && !judgement().MatchString(text) && !p.hasDirection() && len(p.Conditions) == 0 &&
		!slices.ContainsFunc(p.names, func(n *name) bool {
			return n.period == period{} && !n.constant || p.says(n.clause, "covers runs spans through")
		}):
		p.Understood = true
	case !quotes && !p.unresolved && !quantifies:
		leadsIn := p.Layout == Heading || strings.HasSuffix(strings.TrimSpace(text), ":") || len(p.words) == 0 || p.says(anyClause, "chart below")
		p.Understood = leadsIn && len(unknown) == 0
	default:
		p.Understood = len(unknown) == 0 && !p.unresolved && len(p.Doubts) == 0 && t.accountsForAll(p)
	}
}

// hasDirection reports whether a passage has a word of direction that is more than part of a threshold.
func (p *Passage) hasDirection() bool {
	for i := range p.words {
		if p.directionOf(i) != 0 && p.word(i+1) != "than" && p.word(i-1) != "or" && p.word(i) != "above" && p.word(i) != "below" {
			return true
		}
	}
	return false
}

// unknownClauses lists the clauses with a word that might state something of the data.
func (t *reader) unknownClauses(p *Passage) []int {
	var asked []string
	if !openAsked().MatchString(t.question) {
		asked = nameWords(t.question)
	}
	p.useUnits(t.wording)
	var clauses []int
	for i, w := range p.words {
		_, ranks := p.superlativeAt(i)
		known := neutral.has(w.text) || w.text == "all" && wordSet("across of for in").has(p.word(i-1)) ||
			signposts.has(w.text) && len(p.Values) == 0 || !ranks && p.directionOf(i) == 0 && !presentTime.has(w.text) && !qualifiers.has(w.text) &&
			(slices.Contains(asked, stem(w.text)) || slices.ContainsFunc(t.results, func(r *Result) bool { return r.speaksOf(w.text) }))
		if !w.used && !known && !slices.Contains(clauses, w.clause) {
			clauses = append(clauses, w.clause)
		}
	}
	return clauses
}

// speaksOf reports whether a word is in the name of one of the query's columns or tables.
func (r *Result) speaksOf(word string) bool {
	return r.hasWord(word) || slices.Contains(r.sqlWords, stem(word))
}

// useUnits accounts for the noun after a figure, and for the words that make a figure a threshold or a bound.
func (p *Passage) useUnits(wording string) {
	const bounds wordSet = "more less fewer than over under above below least most nearly almost top bottom"
	for _, n := range p.names {
		if at := p.wordAt(n.start) - 1; n.constant && wordSet("since before after until").has(p.word(at)) {
			p.words[at].used = true
		}
	}
	for _, f := range p.claims {
		if at := p.wordAt(f.end); at < len(p.words) && strings.TrimSpace(wording[f.end:p.words[at].start]) == "" && p.directionOf(at) == 0 &&
			(strings.HasSuffix(p.word(at), "s") || f.times || f.amount() == 1) {
			p.words[at].used = true
		}
		if f.role == ignored || f.match != nil && f.match.loose {
			for at := p.wordAt(f.start) - 1; bounds.has(p.word(at)); at-- {
				p.words[at].used = true
			}
		}
	}
}

// accountsForAll reports whether each figure is live or a threshold, with its row named, and each name is what something is said of.
func (t *reader) accountsForAll(p *Passage) bool {
	for _, f := range p.claims {
		c := f.match
		switch {
		case c == nil && f.role != ignored && (f.role != rankOrID || p.Layout != TableRow):
			return false
		case c == nil:
		case len(f.alike) > 0 || !c.rowNamed && !p.isRanked(c.cell) || f.side != 0 && !c.loose:
			return false
		case len(c.by) == 0 && !c.columnNamed && f.digitCount() < 2 && f.cited == nil && c.calc == nil && len(t.results) > 1:
			return false
		case slices.ContainsFunc(c.by, func(n *name) bool { return n.start < p.Start && p.Layout != TableRow }) && !p.says(0, pronouns):
			return false
		}
	}
	return !slices.ContainsFunc(p.names, func(n *name) bool {
		quoted := slices.ContainsFunc(p.Values, func(v Value) bool {
			c := t.results.cellOf(v.Expr)
			return v.Start == n.start && v.Live && (v.Cited || c.Result != nil && (len(c.Table.Cells) == 1 || !c.identifiesRows(c.column) && p.rowRelevance(c) > 0))
		})
		return !n.used && !n.constant && !quoted || n.used && n.period != (period{}) && p.spansRows(n)
	})
}

func (p *Passage) isRanked(c cell) bool { return c.row >= 0 && p.rowRelevance(c) >= 6 }

// spansRows is true of a period, such as Q1, that a sum of several rows was matched to. Fresh data may add a row to it.
func (p *Passage) spansRows(n *name) bool {
	return slices.ContainsFunc(p.claims, func(f *claim) bool {
		return f.match != nil && f.match.calc != nil && len(rowsMeant(n, f.match.Result, p.names)) > 1
	})
}

// restsOn lists the results that the unknown words of a passage may be about: those that it quotes or, if it quotes
// none, that its paragraph does, and any whose columns or labels it mentions. It returns nil if that may be any.
func (t *reader) restsOn(i int) []*Result {
	p := t.passages[i]
	var all []*Result
	add := func(p *Passage) {
		for _, v := range p.Values {
			for _, ref := range v.Expr.Refs() {
				if r := t.results.find(ref.Name); r != nil && !slices.Contains(all, r) {
					all = append(all, r)
				}
			}
		}
	}
	add(p)
	if !slices.ContainsFunc(p.Values, func(v Value) bool { return !v.IsName && v.Traced }) {
		first, last := i, i
		for first > 0 && t.passages[first].Continues {
			first--
		}
		for last+1 < len(t.passages) && t.passages[last+1].Continues {
			last++
		}
		for _, neighbour := range t.passages[first : last+1] {
			add(neighbour)
		}
	}
	if len(all) == 0 || p.says(anyClause, presentTime) || !t.english && len(t.unknownClauses(p)) > len(p.Values) {
		return nil
	}
	quoted := slices.Clone(all)
	for _, r := range t.results {
		named := slices.ContainsFunc(p.names, func(n *name) bool {
			return !n.used && slices.ContainsFunc(n.in(r), func(k pick) bool { return len(k.rows) > 0 })
		})
		if !slices.Contains(all, r) && (named || slices.ContainsFunc(p.words, func(w word) bool {
			return !w.used && !neutral.has(w.text) && r.mentions(w.text) && !slices.ContainsFunc(quoted, func(own *Result) bool { return own.hasWord(w.text) })
		})) {
			all = append(all, r)
		}
	}
	return all
}

// mentions reports whether a word is in the name of a column, or in what the query filters by or calls its rows.
func (r *Result) mentions(word string) bool {
	return r.hasWord(word) || slices.Contains(nameWords(strings.Join(r.Excerpt.Constants, " ")), stem(word))
}

// AsTitle takes a text that names no row and gives no figure or direction for a caption, which is true of any data.
func (t *Text) AsTitle() *Text {
	for _, p := range t.Passages {
		names := slices.ContainsFunc(p.names, func(n *name) bool { return !n.constant })
		states := p.says(anyClause, "is are was were has have remains stays") || slices.ContainsFunc(p.claims, func(f *claim) bool { return f.role < ignored })
		if !names && !states && !p.unresolved && !p.hasDirection() && (p.says(anyClause, "by per over vs versus monthly weekly daily yearly annual quarterly of") || len(p.words) <= 2) {
			p.Understood = true
		}
	}
	return t
}
