package claims

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"scaup/internal/answer"
	"scaup/internal/table"
	"scaup/internal/table/cellfmt"
)

// maxNameLength bounds the cells that prose is searched for.
const maxNameLength = 200

var (
	dateFormats = []string{
		"%Y-%m-%d %H:%M", "%Y-%m-%d", "%Y-%m", "%B %-d, %Y", "%b %-d, %Y", "%-d %B %Y", "%-d %b %Y", "%d.%m.%Y",
		"%B %-d", "%b %-d", "%-d %B", "%-d %b", "%B %Y", "%b %Y", "%B", "%b", "%Y",
	}
	dateLike    = pattern(`^\d{4}-\d\d(?:$|-\d\d)`)
	labelColumn = pattern(`(?i)(?:^|[_ ])(?:id|key|code|zip|postcode|no|year|yr|quarter|month|week|day|dow|hour)$|^(?:year|quarter|month|week|day|hour)(?:\(|_?num)|(?-i:[a-z]I[Dd])$`)
	article     = pattern(`^(?:A (?:total|further|few|small|large|single)|I [a-z']+)\b`)
)

// Labels says which columns name a row rather than measure it: text, dates, ids and parts of dates.
// Failing those, it takes a result of several rows to be grouped by its first column.
func Labels(x *answer.Excerpt) []bool {
	labels := make([]bool, len(x.Columns))
	for i, c := range x.Columns {
		whole := strings.HasSuffix(c.Type, "INT") || strings.HasSuffix(c.Type, "INTEGER")
		if c.Numeric() {
			labels[i] = whole && labelColumn().MatchString(c.Name) && !strings.Contains(c.Name, "per_")
			continue
		}
		// A query may format its own numbers, as 12.5% or $1,200.
		labels[i] = slices.ContainsFunc(x.Cells, func(row []*string) bool {
			return row[i] != nil && (!isFigure(*row[i]) || strings.Trim(*row[i], "0123456789") == "")
		})
	}
	if len(x.Cells) > 1 && len(labels) > 1 && !slices.Contains(labels, true) {
		labels[0] = true
	}
	return labels
}

// Occurrences finds a value in a text as whole words: as it is, in another case, or as a date is written.
// wording is the text's display.Wording. Longer forms come first, and may overlap shorter ones.
func Occurrences(text, wording, value string) []answer.Mention {
	formats := []string{""}
	if dateLike().MatchString(value) {
		formats = append(formats, dateFormats...)
	} else if utf8.RuneCountInString(value) > 2 {
		formats = append(formats, "title", "lower", "upper")
	}
	var found []answer.Mention
	var tried []string
	for _, format := range formats {
		form := written(value, format)
		if strings.TrimSpace(form) == "" || strings.ContainsAny(form, "\r\n|") || slices.Contains(tried, form) {
			continue
		}
		tried = append(tried, form)
		for from := 0; strings.Contains(text[from:], form); {
			m := answer.Mention{Text: form, Start: from + strings.Index(text[from:], form), Value: value, Format: format}
			if from = m.End(); standsAlone(wording, m) {
				found = append(found, m)
			}
		}
	}
	return found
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

var (
	joinedBefore = pattern(`[` + cased + `\d_]$|\d[-.,/:]$`)
	wordEnds     = pattern(`^(?:s?(?:$|[^` + cased + `\d_]))`)
	numberGoesOn = pattern(`^(?:[-.,/:]\d|%|s)`)
)

func standsAlone(wording string, m answer.Mention) bool {
	if wording[m.Start] == ' ' || wording[m.End()-1] == ' ' || len(m.Text) == 1 && article().MatchString(wording[m.Start:]) {
		return false
	}
	tail := after(wording, m.End())
	last, _ := utf8.DecodeLastRuneInString(m.Text)
	if (unicode.IsDigit(last) || len(m.Text) < 3) && numberGoesOn().MatchString(tail) {
		return false
	}
	return !joinedBefore().MatchString(before(wording, m.Start)) && wordEnds().MatchString(tail)
}

// name is a stretch of prose and every cell that it could be quoting.
type name struct {
	answer.Mention
	cells []match
}

// names finds the text and dates of the results in the prose, the longest where two overlap.
func (t *tracer) names() []name {
	var found []name
	index := map[[2]int]int{}
	searched := map[string][]answer.Mention{}
	for _, s := range nameSources(t.results) {
		if _, done := searched[s.text]; !done {
			searched[s.text] = Occurrences(t.text, t.wording, s.text)
		}
		for _, m := range searched[s.text] {
			if !s.identifiedBy(m) {
				continue
			}
			at := [2]int{m.Start, m.End()}
			if _, known := index[at]; !known {
				index[at], found = len(found), append(found, name{Mention: m})
			}
			n := &found[index[at]]
			n.cells = append(n.cells, match{source: s, format: m.Format, exact: m.Format == ""})
		}
	}
	slices.SortStableFunc(found, func(a, b name) int { return cmp.Compare(len(b.Text), len(a.Text)) })
	var kept []name
	for _, n := range found {
		if !overlapsAny(kept, n.Start, n.End()) {
			kept = append(kept, n)
		}
	}
	return kept
}

func overlapsAny(names []name, start, end int) bool {
	return slices.ContainsFunc(names, func(n name) bool { return start < n.End() && n.Start < end })
}

// identifiedBy reports false for a part of a date, such as the year, that other rows share,
// and for a word that only resembles the value and is the column's own name.
func (s source) identifiedBy(m answer.Mention) bool {
	if !strings.Contains(m.Format, "%") {
		return m.Format == "" || !strings.EqualFold(m.Text, s.columnName())
	}
	return !slices.ContainsFunc(s.result.Result.Cells, func(row []table.Cell) bool {
		other := row[s.column].Text
		return other != s.text && written(other, m.Format) == m.Text
	})
}

// nameSources lists the cells that are not numbers. A constant with digits is left out, or it would hide them.
func nameSources(results []*result) []source {
	var all []source
	for _, r := range results {
		for i, row := range r.Result.Cells {
			for j, cell := range row {
				if cell.Null || r.Result.Columns[j].Numeric() || len(cell.Text) > maxNameLength {
					continue
				}
				if !strings.ContainsAny(cell.Text, "0123456789") || r.Columns[j].Varies && !isFigure(cell.Text) {
					all = append(all, source{result: r, row: i + 1, column: j, text: cell.Text})
				}
			}
		}
	}
	return all
}

func isFigure(text string) bool {
	found := figures(text, text)
	return len(found) == 1 && found[0].start == 0 && found[0].end == len(text)
}
