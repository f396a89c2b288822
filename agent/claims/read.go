package claims

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"scaup/display"
	"scaup/internal/answer"
	"scaup/internal/data/report/formula"
	"scaup/internal/text/lazy"
)

// maxFigures bounds the work on one text. Numbers past it are untraced.
const maxFigures = 2000

// Text is prose that has been checked.
type Text struct {
	Markdown string
	Passages []*Passage
	// Results are all that it was checked against.
	Results []*Result
}

// reader checks one text.
type reader struct {
	// text is the Markdown with no markup inside a cited value, and wording that with no markup at all.
	text, wording string
	results       results
	scope         *formula.Scope
	citations     []*citation
	conditions    []answer.Condition
	question      string
	asked         []question
	// toolFigures holds the figures that other tools gave.
	toolFigures []figure
	// saved is the prose as it was checked before, when a saved answer is read again.
	saved *answer.Prose

	english bool
	// knowsRanking is set once a superlative has been borne out by a query's own order.
	knowsRanking bool
	passages     []*Passage
	// bound lists the cells that figures have been bound to so far.
	bound []cell
	// searched counts the figures that have been looked for.
	searched int
	// aggregates holds the sums and means of columns that have been worked out.
	aggregates map[string]float64
}

func (t *reader) read(markdown string) *Text {
	t.text = withoutCitedMarkup(markdown, t.citations)
	t.wording, t.scope, t.aggregates = display.Wording(t.text), t.results.scope(), map[string]float64{}
	t.english = isEnglish(t.wording)
	t.passages = passages(t.text, t.wording)
	t.toolFigures = append(slices.Clip(t.toolFigures), t.results.figuresInTexts()...)
	names := t.findNames()
	t.distribute(names, t.findClaims(names))
	for _, p := range t.passages {
		t.findCandidates(p)
	}
	t.voteInTables()
	for _, p := range t.passages {
		t.bind(p)
		t.checkDirections(p)
		t.checkRanks(p)
		t.checkComparisons(p)
		t.checkWordedRatios(p)
		t.checkConditions(p)
		t.collectValues(p, markdown)
		t.decideUnderstood(p)
	}
	for i, p := range t.passages {
		if !p.Understood {
			p.RestsOn = t.restsOn(i)
		}
	}
	return &Text{Markdown: markdown, Passages: t.passages, Results: t.results}
}

// withoutCitedMarkup blanks whatever would be markup in a cited value, and keeps the offsets.
func withoutCitedMarkup(markdown string, citations []*citation) string {
	text := []byte(markdown)
	for _, c := range citations {
		for i := c.Start; i < c.End(); i++ {
			if strings.IndexByte("\r\n|*`[]<>\\#~&", text[i]) >= 0 {
				text[i] = '"'
			}
		}
	}
	return string(text)
}

// figuresInTexts finds the numbers inside lists, structs and longer texts.
func (all results) figuresInTexts() []figure {
	var found []figure
	for _, r := range all {
		for _, row := range r.Table.Cells {
			for j, c := range row {
				if r.Columns[j].Label && r.Columns[j].periods == nil && r.fromData(j, c.Text) && len(found) < maxFigures && strings.ContainsAny(c.Text, "[{ ") {
					found = append(found, figures(c.Text, c.Text)...)
				}
			}
		}
	}
	return found
}

func (t *reader) citationAt(start, end int) *citation {
	i, _ := slices.BinarySearchFunc(t.citations, start, func(c *citation, start int) int { return cmp.Compare(c.End(), start+1) })
	if i < len(t.citations) && t.citations[i].Start < end {
		return t.citations[i]
	}
	return nil
}

// findClaims returns the figures that are no part of a name, with their roles.
func (t *reader) findClaims(names []*name) []*claim {
	all := figures(t.text, t.wording)
	grouped := slices.ContainsFunc(all, func(f figure) bool { return len(f.spellings) > 0 && f.spellings[0].format.Group == "," })
	var claims []*claim
	for _, f := range all {
		for len(names) > 0 && names[0].end <= f.start {
			names = names[1:]
		}
		cited := t.citationAt(f.digitsEnd-1, f.digitsEnd)
		if len(names) > 0 && names[0].start < f.digitsEnd || cited != nil && len(claims) > 0 && claims[len(claims)-1].cited == cited {
			continue
		}
		if len(names) > 0 && names[0].start < f.end {
			f.end = f.digitsEnd
		}
		claims = append(claims, t.newClaim(f, cited, grouped))
	}
	t.assignRoles(claims)
	return t.joinRanges(claims)
}

// distribute hands each passage its names and figures.
func (t *reader) distribute(names []*name, claims []*claim) {
	for _, p := range t.passages {
		var spans []span
		for ; len(names) > 0 && names[0].start < p.End; names = names[1:] {
			if n := names[0]; n.start >= p.Start {
				p.names, spans = append(p.names, n), append(spans, span{n.start, n.end, true})
			}
		}
		for ; len(claims) > 0 && claims[0].start < p.End; claims = claims[1:] {
			if f := claims[0]; f.start >= p.Start {
				p.claims, spans = append(p.claims, f), append(spans, span{f.start, f.end, false})
			}
		}
		p.split(t.wording, spans)
		for i, n := range p.names {
			n.clause, n.baseline = p.clauseAt(n.start), p.comparesWith(n.start)
			if i > 0 && p.names[i-1].baseline && nameGap().MatchString(t.wording[p.names[i-1].end:n.start]) {
				n.baseline = true
			}
		}
		for _, f := range p.claims {
			f.clause, f.baseline = p.clauseAt(f.start), p.comparesWith(f.start)
			t.takeHeader(p, f)
		}
	}
}

// comparesWith reports whether what stands at an offset follows a word such as "than" or "from".
func (p *Passage) comparesWith(offset int) bool {
	const skipped wordSet = "the a of in with to by that about around roughly just only"
	at := p.wordAt(offset) - 1
	for at >= 0 && skipped.has(p.word(at)) {
		at--
	}
	return at >= 0 && baselines.has(p.word(at)) && p.words[at].clause == p.clauseAt(offset) &&
		!slices.ContainsFunc(p.claims, func(f *claim) bool { return p.words[at].start < f.start && f.end <= offset })
}

// Prose is the text as a reader is shown it.
func (t *Text) Prose() answer.Prose {
	prose := answer.Prose{Text: t.Markdown}
	for _, p := range t.Passages {
		for _, v := range p.Values {
			if v.IsName {
				prose.Names = append(prose.Names, v.Mention)
			} else {
				prose.Numbers = append(prose.Numbers, v.Number)
			}
		}
		for _, f := range p.claims {
			if f.unchecked && f.match == nil {
				prose.Unchecked = append(prose.Unchecked, f.text)
			}
		}
		prose.Warnings, prose.Checked = append(prose.Warnings, p.Doubts...), prose.Checked+p.checked
	}
	return prose
}

// Results reads the queries of a saved answer that have their rows.
func Results(queries []answer.Query) []*Result {
	var all []*Result
	for _, q := range queries {
		if q.Excerpt != nil {
			// The first format did not record a LIMIT.
			if x := *q.Excerpt; x.Traits == nil {
				x.Limited = endsInLimit().FindString(strings.ToUpper(q.SQL)) == fmt.Sprint("LIMIT ", q.Rows)
				q.Excerpt = &x
			}
			r := newResult(q, nil)
			r.overview = strings.HasPrefix(q.ID, overviewPrefix)
			all = append(all, r)
		}
	}
	return all
}

var endsInLimit = lazy.Regexp(`LIMIT \d+`)

// Reread checks the prose of a saved answer again, which needs no database.
func Reread(asked string, prose answer.Prose, all []*Result) *Text {
	t := &reader{results: all, question: asked, asked: []question{newQuestion(asked)}, saved: &prose, conditions: prose.Conditions}
	scope := t.results.scope()
	scope.Lenient = true
	for _, n := range prose.InOrder() {
		if !n.Cited {
			continue
		}
		c := &citation{Mention: n.Mention, isName: slices.Contains(prose.Names, n.Mention), problem: "This value cannot be filled in"}
		if i := slices.IndexFunc(prose.Warnings, func(w answer.Warning) bool { return w.End == n.End() }); i >= 0 {
			c.problem = prose.Warnings[i].Text
		}
		if e, _, err := formula.ParseExpr(n.Formula); err == nil && n.Text != unknownValue {
			if c.expr, err = t.results.resolve(e, scope); err == nil {
				c.problem = ""
			}
		}
		if v, err := scope.Eval(c.expr); err == nil && v.Float() < 0 && !c.isName && !strings.ContainsAny(c.Text, "-−") {
			c.expr = formula.Call(formula.Abs, c.expr)
		}
		t.citations = append(t.citations, c)
	}
	return t.read(prose.Text)
}
