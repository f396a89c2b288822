package claims

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"scaup/internal/answer"
	"scaup/internal/table/cellfmt"
	"scaup/internal/text/lazy"
)

var dateFormats = []string{
	"%Y-%m-%d %H:%M", "%Y-%m-%d", "%Y-%m", "%B %-d, %Y", "%b %-d, %Y", "%-d %B %Y", "%-d %b %Y", "%d.%m.%Y",
	"%B %-d", "%b %-d", "%-d %B", "%-d %b", "%B %Y", "%b %Y", "%B", "%b", "%Y",
}

var (
	dateLike     = lazy.Regexp(`^\d{4}-\d\d(?:$|-\d\d)`)
	article      = lazy.Regexp(`^(?:A (?:total|further|few|small|large|single)|I [a-z']+)\b`)
	joinedBefore = lazy.Regexp(`[` + cased + `\d_]$|\d[-.,/:]$`)
	wordEnds     = lazy.Regexp(`^(?:s?(?:$|[^` + cased + `\d_]))`)
	numberGoesOn = lazy.Regexp(`^(?:[-.,/:]\d|%|s)`)
	rangeGap     = lazy.Regexp(`^\s*(?:[–-]|to|through)\s*$`)
	nextDay      = lazy.Regexp(`^\s?[–-]\s?(\d\d?)\b`)
)

// name is a stretch of prose that says which rows are meant: a label, a short form of one, or a period.
type name struct {
	start, end int
	clause     int
	picks      []pick
	// cited is the citation that wrote it, if one did.
	cited *citation
	// baseline is set if it is what the subject is compared with.
	baseline bool
	// used is set once a value or a condition accounts for it, and constant if a query filters by it.
	used, constant bool
	period         period
}

// pick is the rows that a name means in one result. It has none if the result lacks what is named.
type pick struct {
	*Result
	column int
	// grain tells the picks on a column that narrow each other down from those that are alternatives.
	grain int
	rows  []int
}

func (n *name) in(r *Result) []pick {
	var picks []pick
	for _, p := range n.picks {
		if p.Result == r {
			picks = append(picks, p)
		}
	}
	return picks
}

// Occurrences finds a value in a text as whole words: as it is, in another case, or as a date is written.
// wording is the text's display.Wording. Longer forms come first, and may overlap shorter ones.
func Occurrences(text, wording, value string) []answer.Mention {
	var found []answer.Mention
	var tried []string
	for _, format := range formatsOf(value) {
		form := written(value, format)
		if strings.TrimSpace(form) == "" || strings.ContainsAny(form, "\r\n|") || slices.Contains(tried, form) {
			continue
		}
		tried = append(tried, form)
		for from := 0; strings.Contains(text[from:], form); {
			m := answer.Mention{Text: form, Start: from + strings.Index(text[from:], form), Value: value, Format: format}
			if from = m.End(); standsAlone(wording, m.Start, m.End()) {
				found = append(found, m)
			}
		}
	}
	return found
}

func formatsOf(value string) []string {
	switch {
	case dateLike().MatchString(value):
		return append([]string{""}, dateFormats...)
	case utf8.RuneCountInString(value) > 2:
		return []string{"", "title", "lower", "upper"}
	default:
		return []string{""}
	}
}

// FormatOf returns the format that writes a label as text, if one does.
func FormatOf(value, text string) (string, bool) {
	formats := formatsOf(value)
	i := slices.IndexFunc(formats, func(format string) bool { return written(value, format) == text })
	return formats[max(i, 0)], i >= 0
}

// written returns "" if the format does not suit the value.
func written(value, format string) string {
	apply, err := cellfmt.Parse(format)
	if err != nil {
		return ""
	}
	text, _ := apply(value)
	return text
}

func standsAlone(wording string, start, end int) bool {
	if wording[start] == ' ' || wording[end-1] == ' ' || end-start == 1 && article().MatchString(wording[start:]) {
		return false
	}
	tail := after(wording, end)
	last, _ := utf8.DecodeLastRuneInString(wording[start:end])
	if (unicode.IsDigit(last) || end-start < 3) && numberGoesOn().MatchString(tail) {
		return false
	}
	return !joinedBefore().MatchString(before(wording, start)) && wordEnds().MatchString(tail)
}

// nameFinder gathers the names of a text by where they stand.
type nameFinder struct {
	*reader
	// folded is the text with ASCII in lower case and _ as a space, which keeps its offsets.
	folded string
	found  map[[2]int]*name
}

func fold(text string) string {
	folded := []byte(text)
	for i, c := range folded {
		if 'A' <= c && c <= 'Z' {
			folded[i] += 'a' - 'A'
		} else if c == '_' || c == '-' {
			folded[i] = ' '
		}
	}
	return string(folded)
}

// findNames returns the names in the order of the text, the longest where two overlap.
func (t *reader) findNames() []*name {
	f := nameFinder{reader: t, folded: fold(t.text), found: map[[2]int]*name{}}
	f.periods()
	for _, r := range t.results {
		for j, c := range r.Columns {
			if c.Label && c.periods == nil {
				f.labels(r, j)
			}
		}
	}
	for _, c := range t.citations {
		if c.isName {
			f.cite(c)
		}
	}
	var all, kept []*name
	for _, n := range f.found {
		all = append(all, n)
	}
	slices.SortFunc(all, func(a, b *name) int { return cmp.Or((b.end-b.start)-(a.end-a.start), a.start-b.start) })
	taken := make([]bool, len(t.text))
	for _, n := range all {
		if c := t.citationAt(n.start, n.end); (c == nil || c == n.cited) && !slices.Contains(taken[n.start:n.end], true) {
			for i := n.start; i < n.end; i++ {
				taken[i] = true
			}
			kept = append(kept, f.complete(n))
		}
	}
	slices.SortFunc(kept, func(a, b *name) int { return a.start - b.start })
	return kept
}

func (f nameFinder) at(start, end int) *name {
	if f.found[[2]int{start, end}] == nil {
		f.found[[2]int{start, end}] = &name{start: start, end: end}
	}
	return f.found[[2]int{start, end}]
}

func (n *name) add(r *Result, column, grain int, rows ...int) {
	i := slices.IndexFunc(n.picks, func(p pick) bool { return p.Result == r && p.column == column })
	if i < 0 {
		i, n.picks = len(n.picks), append(n.picks, pick{Result: r, column: column, grain: grain})
	}
	for _, row := range rows {
		if !slices.Contains(n.picks[i].rows, row) {
			n.picks[i].rows = append(n.picks[i].rows, row)
		}
	}
}

func (f nameFinder) cite(c *citation) {
	n, at := f.at(c.Start, c.End()), f.results.cellOf(c.expr)
	if n.cited = c; at.Result == nil {
		return
	}
	if len(n.in(at.Result)) == 0 || at.columnInfo().periods != nil {
		n.picks = slices.DeleteFunc(n.picks, func(p pick) bool { return p.Result == at.Result })
		for i, row := range at.Table.Cells {
			if row[at.column].Text == at.text() {
				n.add(at.Result, at.column, 1, i)
			}
		}
	}
}

// complete notes that other results, whose column of the same name lacks the label, have no row for it.
func (f nameFinder) complete(n *name) *name {
	text := f.folded[n.start:n.end]
	for _, r := range f.results {
		n.constant = n.constant || slices.ContainsFunc(r.Excerpt.Constants, func(c string) bool {
			return strings.Contains(fold(c), text) || n.period.day > 0 && periodForms().FindString(c) == c && parsePeriod(c) == n.period
		})
		for j, c := range r.Columns {
			if c.Label && c.periods == nil && len(n.in(r)) == 0 && slices.ContainsFunc(n.picks, func(p pick) bool { return p.Columns[p.column].Name == c.Name }) {
				n.add(r, j, 1)
			}
		}
	}
	return n
}

// labels finds each label of a column whole, and by a capitalised part that no other label of the column has.
func (f nameFinder) labels(r *Result, column int) {
	rows, owners := map[string][]int{}, map[string][]string{}
	for i, row := range r.Table.Cells {
		value := row[column].Text
		if rows[value] = append(rows[value], i); len(rows[value]) > 1 || strings.TrimSpace(value) == "" {
			continue
		}
		for _, part := range shortForms(value) {
			owners[part] = append(owners[part], value)
		}
	}
	for value, at := range rows {
		_, err := strconv.ParseFloat(value, 64)
		if err == nil {
			f.numbered(r, column, value, at)
		} else if !strings.EqualFold(value, r.Columns[column].Name) && (r.varies(column) || !strings.ContainsAny(value, "0123456789")) {
			// A short code, or a label that is a common word, must be written as it is.
			strict := len(value) <= 3 || isKnownWord(strings.ToLower(value))
			f.search(value, strict, func(n *name) { n.add(r, column, 1, at...) })
			for _, form := range []string{written(value, "upper"), written(value, "title")} {
				if strict && len(value) > 1 && rows[form] == nil && !isKnownWord(strings.ToLower(value)) {
					f.search(form, true, func(n *name) { n.add(r, column, 1, at...) })
				}
			}
		}
	}
	for part, values := range owners {
		if len(values) == 1 && rows[part] == nil && !slices.Contains(r.Columns[column].words, stem(strings.ToLower(part))) {
			f.search(part, true, func(n *name) { n.add(r, column, 1, rows[values[0]]...) })
		}
	}
}

// numbered finds a numeric label after its column's noun or a number sign, as in "store 12".
func (f nameFinder) numbered(r *Result, column int, value string, rows []int) {
	leads := []string{"#"}
	for _, w := range words().FindAllString(r.Columns[column].Name, -1) {
		leads = append(leads, fold(w)+" ")
	}
	f.search(value, true, func(n *name) {
		if slices.ContainsFunc(leads, func(lead string) bool { return strings.HasSuffix(f.folded[:n.start], lead) }) {
			n.add(r, column, 1, rows...)
		} else if len(n.picks) == 0 && n.period == (period{}) {
			delete(f.found, [2]int{n.start, n.end})
		}
	})
}

func (f nameFinder) search(form string, matchCase bool, found func(*name)) {
	text := f.text
	if !matchCase {
		text, form = f.folded, fold(form)
	}
	for from := 0; form != "" && strings.Contains(text[from:], form); {
		start := from + strings.Index(text[from:], form)
		if from = start + len(form); standsAlone(f.wording, start, from) {
			found(f.at(start, from))
		}
	}
}

// shortForms lists the leading words of a label, its initials, and each of its capitalised words: Frontier Airlines, Frontier, Airlines.
func shortForms(label string) []string {
	const mostWords = 8
	parts := strings.Fields(label)
	var forms []string
	if initials := initialsOf(parts); len(initials) >= 3 && len(initials) <= mostWords {
		forms = append(forms, initials)
	}
	for i := 0; i < len(parts) && len(parts) > 1 && len(parts) <= mostWords; i++ {
		part := strings.Trim(parts[i], ".,()&:")
		if first, _ := utf8.DecodeRuneInString(part); !unicode.IsUpper(first) || len(part) < 3 {
			continue
		}
		if lead := strings.TrimRight(strings.Join(parts[:i+1], " "), ",:"); i > 0 && i < len(parts)-1 {
			forms = append(forms, lead)
		}
		if lower := strings.ToLower(part); !isKnownWord(lower) && lower != "new" && periodForms().FindString(part) != part && !slices.Contains(forms, part) {
			forms = append(forms, part)
		}
	}
	return forms
}

func initialsOf(parts []string) (initials string) {
	for _, part := range parts {
		if first, _ := utf8.DecodeRuneInString(part); unicode.IsLetter(first) && !filler.has(strings.ToLower(part)) {
			initials += string(unicode.ToUpper(first))
		}
	}
	return initials
}

func isKnownWord(word string) bool {
	return slices.ContainsFunc([]wordSet{neutral, qualifiers, rises, falls, above, below, highest, lowest, best, worst, "all high low"},
		func(set wordSet) bool { return set.has(word) })
}
