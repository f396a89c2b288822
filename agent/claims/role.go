package claims

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"scaup/internal/text/lazy"
)

// role is what a figure does in its sentence.
type role int

const (
	// quantity must come from a result.
	quantity role = iota
	// fromTool repeats a number that a tool gave. It is bound like a quantity, but passes if it cannot be.
	fromTool
	// fromQuestionOrSQL repeats a number of the question or of a query. It is bound if a cell is plainly meant, and passes if not.
	fromQuestionOrSQL
	// rankOrID is a rank or an id. It passes too, and is only bound to a label that holds the very same text.
	rankOrID
	// ignored is a threshold, or part of a date, a name or the layout.
	ignored
)

const (
	month = `(?:Jan(?:uary)?|Feb(?:ruary)?|Mar(?:ch)?|Apr(?:il)?|May|June?|July?|Aug(?:ust)?|Sep(?:t|tember)?|Oct(?:ober)?|Nov(?:ember)?|Dec(?:ember)?)\b\.?`
	day   = `(?:[012]?\d|3[01])(?:st|nd|rd|th)?`
	days  = day + `(?:\s?(?:[-–]|to|and)\s?` + day + `)?`
	year  = `(?:1[89]|2[01])\d\d`
	cased = `\p{Lu}\p{Ll}`
)

var (
	// notNumbers matches dates, times, addresses, versions and hashes. A figure must lie wholly inside a match.
	notNumbers = lazy.Regexp(strings.Join([]string{
		`\b\d{4}[-/.]\d\d?[-/.]\d\d?(?:T[\d:.]+(?:Z|[-+][\d:]+)?)?`, `\b\d\d?[-/.]\d\d?[-/.](?:\d{4}|\d\d)\b`,
		`\b` + year + `[-/–](?:W?\d\d|Q\d)\b`, `\b\d\d?/` + year + `\b`, `\b\d\d?:\d\d(?::\d\d(?:\.\d+)?)?(?:[-+]\d\d)?`,
		`\b\d\d?(?:\s?(?:[-–]|to|and)\s?\d\d?)?\s?(?i:[ap]m\b|[ap]\.m\.|Uhr\b)`, `\b` + days + `\.?[ -](?:of )?` + month, `\b` + month + ` ` + days + `\b`,
		`\b\d\d?\.? (?:de )?\pL{3,},? (?:de )?` + year + `\b`, `\d+[年月日時位番]|第\d+`, `\b` + year + `s\b`, `\b24/7\b`,
		`\b\w+://\S+`, `\b\d+(?:\.\d+)*\.\d\d?(?:\.\d+)+\b`, `\b\w{8}(?:-\w{4}){3}-\w{12}\b`,
	}, "|"))
	nameBefore    = lazy.Regexp(`[` + cased + `_][\d.]*$|[` + cased + `]\d*-$`)
	codeBefore    = lazy.Regexp(`\b(?:USD|EUR|GBP|CHF|JPY|CNY|INR|CAD|AUD|Rs\.?|R|kr)$`)
	nameAfter     = lazy.Regexp(`^(?:(?:st|nd|rd|th|er|e)\b|[_ºª]|[` + cased + `]+\d|\p{Lu})`)
	codeAfter     = lazy.Regexp(`^(?:USD|EUR|GBP|CHF|JPY|[KMGT]i?B|[MG]Wh?|X)\b`)
	stepBefore    = lazy.Regexp(`(?i)\b(?:step|table|figure|chart|query|row|column|line|part|option|section|finding|note|version|per|top|bottom)[\s-]$`)
	lineStart     = lazy.Regexp(`(?:^|\n)[ |]*$`)
	markerAfter   = lazy.Regexp(`^[.)]\s+\S`)
	bracketBefore = lazy.Regexp(`(?:^|[:;,.\n]|and|or)\s*\($`)
	idBefore      = lazy.Regexp(`(?i)(?:#|\b(?:no\.|id:?|rank(?:ed|s)?|quarter|week|month|day|hour|year))\s?$`)
	periodBefore  = lazy.Regexp(`(?i)\b(?:last|past|next|previous|prior|trailing|first|final|latest|rolling)\s$`)
	periodAfter   = lazy.Regexp(`^[ -](?:full |complete )?(?:hour|day|week|month|quarter|year)`)
	levelAfter    = lazy.Regexp(`(?i)^\s*(?:CI\b|confidence|credible|prediction|significance)`)
	ratingScale   = lazy.Regexp(`(?:\d\.\d+\W{0,3}(?:out of |of |/ ?)|(?:scale|scored|rated|points|stars) (?:of |out of )?(?:[01] ?(?:-|–|to) ?)?)(?:5|10|100)$`)
	yearLike      = lazy.Regexp(`^` + year + `$`)
	amountBefore  = lazy.Regexp(`(?i)\b(?:there (?:are|were|is|was)|ha(?:s|ve|d)|sold|contains?|total(?:l?ed|s)?(?: of| is| was|:)?|count(?: of| is| was|:)|(?:sum|average|mean) (?:of|is|was))\s+$`)
	statedBefore  = lazy.Regexp(`(?i)\b(?:is|was|are|were)\s+$`)
	limitBefore   = lazy.Regexp(`(?i)(?:[<>≤≥]=?|\b(?:than|over|under|above|below|within|beyond|least|most|exceed\w*|up to|first|last|only the|threshold|cut-?off|target))(?: of| is)?[\s\\$]*$`)
	limitAfter    = lazy.Regexp(`(?i)^\+|^[ -]*(?:\pL+ )?(?:or (?:more|less|fewer|over|under|older|longer|later|higher|lower)|and (?:over|up|under|older|above)|threshold|target|window|cut-?off|limit|mark|SLA)\b`)
)

// assignRoles says what each figure of the text does.
func (t *reader) assignRoles(all []*claim) {
	masked := notNumbers().FindAllStringIndex(t.wording, -1)
	constants := t.constants()
	rank := 0
	for _, f := range all {
		lead, tail := before(t.wording, f.start), after(t.wording, f.end)
		inside := func(at []int) bool { return at[0] <= f.digitsEnd-len(f.digits) && f.end <= at[1] && f.currency == "" }
		switch {
		case f.cited != nil:
		case (f.digits == "1" || f.digits == strconv.Itoa(rank+1)) && opensRow(lead, tail):
			f.role = rankOrID
			rank, _ = strconv.Atoi(f.digits)
		case slices.ContainsFunc(masked, inside), inName(f.figure, lead, tail), numbersLayout(f.figure, lead, tail),
			f.percent() && levelAfter().MatchString(tail), f.bare() && ratingScale().MatchString(lead+f.digits):
			f.role = ignored
		case isRankOrID(f.figure, lead, tail):
			f.role = rankOrID
		default:
			f.role = max(t.roleInQuestion(f), roleAsConstant(f, constants, lead, tail), t.roleInTools(f))
		}
	}
	// A query that says score >= 9 gives both ends of "9–10".
	for i := 1; i < len(all); i++ {
		if a, b := all[i-1], all[i]; a.bare() && b.bare() && dash().MatchString(t.wording[min(a.end, b.start):b.start]) && max(a.role, b.role) >= fromQuestionOrSQL {
			a.role, b.role = max(a.role, fromQuestionOrSQL), max(b.role, fromQuestionOrSQL)
		}
	}
}

var dash = lazy.Regexp(`^[–-]$`)

// opensRow reports whether a figure fills the first cell of a row in a table.
func opensRow(lead, tail string) bool {
	return lineStart().MatchString(lead) && strings.HasPrefix(strings.TrimLeft(tail, " ."), "|")
}

func inName(f figure, lead, tail string) bool {
	return f.sign+f.currency == "" && nameBefore().MatchString(lead) && !codeBefore().MatchString(lead) ||
		f.bare() && nameAfter().MatchString(tail) && !codeAfter().MatchString(tail)
}

// numbersLayout reports whether a figure numbers a step, a heading, a day or a list that Markdown does not see.
func numbersLayout(f figure, lead, tail string) bool {
	if !f.bare() {
		return f.percent() && strings.HasSuffix(strings.ToLower(lead), "top ")
	}
	short := len(f.digits) <= 2
	return stepBefore().MatchString(lead) || short && dayBeforeMonth().MatchString(tail) ||
		short && lineStart().MatchString(lead) && markerAfter().MatchString(tail) ||
		short && bracketBefore().MatchString(lead) && strings.HasPrefix(tail, ") ")
}

func isRankOrID(f figure, lead, tail string) bool {
	if !f.bare() || strings.Trim(f.digits, "0123456789") != "" {
		return false
	}
	return len(f.digits) > 1 && f.digits[0] == '0' || idBefore().MatchString(lead) || periodBefore().MatchString(lead) && periodAfter().MatchString(tail)
}

// roleInQuestion leaves alone a number that keeps a neighbour from the question, as in "orders over 500":
// a cell that happens to hold it is not where it came from.
func (t *reader) roleInQuestion(f *claim) role {
	found := quantity
	for _, q := range t.asked {
		for _, a := range q.figures {
			if !sameAmount(a, f.figure) {
				continue
			}
			found = fromQuestionOrSQL
			ours, theirs := neighbours(t.wording, f.figure), neighbours(q.text, a)
			for side, word := range ours {
				if len(word) > 2 && word == theirs[side] && word != "was" && word != "were" && word != "are" && word != "the" {
					return ignored
				}
			}
		}
	}
	return found
}

// roleInTools passes a number that another tool gave, or that stands in a list or a longer text of a result.
func (t *reader) roleInTools(f *claim) role {
	if f.percent() && f.amount() == 100 {
		return fromTool
	}
	if slices.ContainsFunc(t.toolFigures, func(a figure) bool { return sameAmount(a, f.figure) || roundsTo(a, f) }) {
		return fromTool
	}
	return quantity
}

func roundsTo(a figure, f *claim) bool {
	if len(a.spellings) == 0 || len(f.spellings) == 0 || f.digitCount() < 3 {
		return false
	}
	return math.Abs(a.amount()-f.amount()) <= math.Pow10(powers[f.unit]-f.spellings[0].format.Places)/2
}

// constants returns the numbers among the queries' thresholds and names.
func (t *reader) constants() []float64 {
	var all []float64
	for _, r := range t.results {
		if !r.Excerpt.Whole {
			all = append(all, float64(len(r.Table.Cells)))
		}
		for _, text := range r.Excerpt.Constants {
			if dateLike().MatchString(text) {
				continue
			}
			text = strings.ReplaceAll(text, "_000", "000")
			for _, f := range figures(text, text) {
				all = append(all, f.amount())
			}
		}
	}
	return all
}

// roleAsConstant knows a threshold by the words around it, also in a larger unit: 600 minutes as 10 hours.
func roleAsConstant(f *claim, constants []float64, lead, tail string) role {
	holds := func(factors ...float64) bool {
		return slices.ContainsFunc(factors, func(factor float64) bool {
			return slices.ContainsFunc(constants, func(c float64) bool { return math.Abs(c-f.amount()*factor) <= 1e-9*c && c != 0 })
		})
	}
	same := holds(1) || f.percent() && holds(0.01) || (f.time != 0 || periodAfter().MatchString(tail)) && holds(7, 12, 24, 60, 3600, 1.0/60, 1.0/24)
	switch {
	case !same:
		return quantity
	case limitBefore().MatchString(lead) || limitAfter().MatchString(tail):
		return ignored
	case amountBefore().MatchString(lead) || statedBefore().MatchString(lead) && !periodAfter().MatchString(tail) && f.time == 0:
		return quantity
	default:
		return fromQuestionOrSQL
	}
}

func sameAmount(a, b figure) bool {
	if len(a.spellings) == 0 || len(b.spellings) == 0 {
		return a.digits == b.digits
	}
	x, y := a.amount(), b.amount()
	return (a.percent() || !b.percent()) && math.Abs(x-y) <= 1e-9*x
}

// neighbours returns the words before and after a figure.
func neighbours(text string, f figure) [2]string {
	var sides [2]string
	if found := words().FindAllString(before(text, f.start), -1); len(found) > 0 {
		sides[0] = strings.ToLower(found[len(found)-1])
	}
	sides[1] = strings.ToLower(words().FindString(after(text, f.end)))
	return sides
}
